"""Known answers on rendered scenes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from bioviewer import Measure, Settings, analyse, explain, load_labels, open_video
from bioviewer.boxes import iou
from bioviewer.detection.default.cues import Cue, part_cues
from bioviewer.detection.default.looks import Look
from bioviewer.detection.default.misfit import misfit
from bioviewer.detection.default.slip import slip
from bioviewer.detection.scores import confidence
from bioviewer.motion.camera import SPARSE, CameraFitter, texture
from bioviewer.motion.flow import dense_flow
from bioviewer.motion.shots import split_into_shots
from bioviewer.motion.steps import Step
from bioviewer.motion.trajectories import SUBPIXELS, Trajectories
from bioviewer.scenes import actors, animals, nuisances
from bioviewer.scenes.demo import demo_scene, demo_video, true_camera_motion
from bioviewer.scenes.scene import Camera, Scene
from bioviewer.video.writing import write_video


def rows_on(analysis, scene, actor, overlap=0.5):
    found = analysis.candidates
    truth = np.array([scene.box(actor, frame) for frame in range(scene.frame_count)])
    return np.flatnonzero(iou(found.box, truth[found.frame]) >= overlap)


def assert_only_the_walker_is_detected(analysis, scene):
    walker = next(actor for actor in scene.actors if actor.name == "walker")
    detected = np.flatnonzero(analysis.scores().detected)
    assert len(np.intersect1d(detected, rows_on(analysis, scene, walker))) >= 0.9 * scene.frame_count
    assert len(set(analysis.candidates.track[detected])) == 1


def test_in_the_demo_all_five_are_found_and_only_the_walker_is_detected():
    scene, video = demo_scene(), open_video(demo_video())
    analysis = analyse(video)
    assert_only_the_walker_is_detected(analysis, scene)
    reasons, suggestions = {}, {}
    for actor in scene.actors:
        rows = rows_on(analysis, scene, actor, 0.4)
        assert len(rows) >= 0.8 * scene.frame_count, actor.name
        suggestions[actor.name] = analysis.suggested_category(analysis.candidates.track[rows[0]])
        reasons[actor.name] = explain(analysis.scores(), rows[len(rows) // 2])
    assert reasons["walker"].startswith("Detected: travels")
    assert "travels, but moves as one rigid piece" in reasons["toy car"]
    assert suggestions.pop("pendulum").endswith("oscillation") and suggestions.pop("walker") == "bio-locomotion"
    assert set(suggestions.values()) == {"nonbio-locomotion"}
    assert "stays in one place" in reasons["pendulum"]
    assert [track.category for track in load_labels(video).tracks] == [a.category for a in scene.actors]


@pytest.mark.parametrize("camera", [Camera(pan=90), Camera(zoom=0.08), Camera(roll=0.06)], ids=["pan", "zoom", "roll"])
def test_the_camera_is_measured_and_discounted(tmp_path, walk, camera):
    scene = replace(walk, camera=camera, seconds=2.4)
    analysis = analyse(scene.write(tmp_path / "scene.mp4"))
    assert_only_the_walker_is_detected(analysis, scene)
    assert analysis.suggested_camera_motion == true_camera_motion(camera)
    turn, shift = analysis.camera_poses(0, scene.frame_count)[-1]
    for landmark in (300 + 200j, 700 + 400j):
        first, last = (a * landmark + b for a, b in map(scene.view, (0, scene.frame_count - 1)))
        assert abs(turn * last + shift - first) < 6 < abs(last - first)


@pytest.mark.parametrize(("fps", "size"), [(12, (640, 360)), (100, (640, 360)), (25, (320, 180))])
def test_the_same_settings_serve_other_rates_and_sizes(tmp_path, walk, fps, size):
    scene = replace(walk, fps=fps, size=size, seconds=2.4)
    assert_only_the_walker_is_detected(analyse(scene.write(tmp_path / "scene.mp4")), scene)


def test_walking_on_the_spot_is_not_locomotion(tmp_path):
    analysis = analyse(Scene([actors.walker(400 + 440j, speed=0)]).write(tmp_path / "treadmill.mp4"))
    assert len(analysis.candidates) > 60
    assert not analysis.scores().detected.any()


HARD_CASES = {
    "a bare mouse in a bare arena": Scene([animals.mouse(250 + 150j, 80 + 20j)], bare=(190, 190, 186)),
    "tall against a bare wall": Scene(
        [actors.walker(200 + 520j, 260, 480)], 2, bare=(130, 130, 130), effects=[nuisances.grain]
    ),
    "small": Scene([actors.walker(300 + 470j, 35, 60)]),
    "slow and large": Scene([animals.quadruped(420 + 520j, 30, 640)], seconds=4),
    "coming closer": Scene([actors.approaching(480 + 440j)]),
    "behind a post": Scene([animals.quadruped(300 + 470j), nuisances.post(440 + 560j)]),
    "beside foliage": Scene([actors.walker(300 + 470j), nuisances.foliage(800 + 130j)]),
    "beside water": Scene([actors.walker(300 + 470j)], effects=[nuisances.water]),
    "in changing light": Scene([actors.walker(300 + 470j)], effects=[nuisances.shadows, nuisances.flicker]),
    "under a clock, shaken": Scene([actors.walker(300 + 470j)], camera=Camera(shake=6), effects=[nuisances.clock]),
    "in repeated frames": Scene([actors.walker(300 + 470j)], repeats=3),
}


@pytest.mark.parametrize("name", HARD_CASES)
def test_the_animal_alone_is_detected(tmp_path, name):
    scene = HARD_CASES[name]
    analysis = analyse(scene.write(tmp_path / "scene.mp4"))
    detected = np.flatnonzero(analysis.scores().detected)
    right = np.intersect1d(detected, rows_on(analysis, scene, scene.actors[0]))
    assert len(right) >= 0.8 * max(scene.frame_count, len(detected))


def test_walkers_keep_their_identities_as_they_cross(tmp_path):
    scene = Scene([actors.walker(330 + 470j, 85), actors.walker(640 + 490j, -85, 180, seed=7)], seconds=4)
    analysis = analyse(scene.write(tmp_path / "crossing.mp4"))
    found = analysis.candidates
    for actor in scene.actors:
        rows = rows_on(analysis, scene, actor)
        assert len(set(found.track[rows[np.abs(found.frame[rows] - 55) > 20]])) == 1
        assert len(set(found.frame[rows])) > 0.9 * scene.frame_count


def test_a_walker_all_but_hidden_by_a_post_keeps_its_identity(tmp_path):
    scene = Scene([actors.walker(660 + 470j, -83, 215, 1), nuisances.post(520 + 560j, seed=1)], seed=1)
    analysis = analyse(scene.write(tmp_path / "post.mp4"))
    detected = analysis.scores().detected
    assert len(set(analysis.candidates.track[detected])) == 1 and detected.sum() > 0.9 * scene.frame_count


def test_a_still_scene_costs_no_flow_and_a_visit_is_not_missed(tmp_path, monkeypatch, walk):
    flows, empty = [], replace(walk, actors=[]).picture(0)
    monkeypatch.setattr("bioviewer.motion.shots.dense_flow", lambda *pair, solver: flows.append(1) or dense_flow(*pair))
    write_video(
        tmp_path / "visit.mp4", [empty] * 450 + [walk.picture(frame) for frame in range(50)] + [empty] * 100, 25
    )
    analysis = analyse(tmp_path / "visit.mp4", cache=False)
    detected = analysis.candidates.frame[analysis.scores().detected]
    assert len(detected) > 40 and 445 <= detected.min() < detected.max() <= 505
    assert len(flows) < 80


def test_a_moving_camera_alone_finds_nothing(tmp_path):
    analysis = analyse(Scene([], 2, Camera(80, 0.05, 0.05)).write(tmp_path / "empty.mp4"))
    assert analysis.summary(analysis.scores()) == "nothing found"


def test_no_track_crosses_a_change_of_shot(tmp_path, walk):
    other = replace(walk, seed=7, camera=Camera(roll=1.0), actors=[])
    pictures = [walk.picture(frame) for frame in range(60)]
    for frame in range(30, 60):
        pictures[frame] = other.picture(40)
        for piece in walk._pieces(walk.actors[0], frame):
            piece.draw(pictures[frame])
    write_video(tmp_path / "edited.mp4", pictures, 25)
    analysis = analyse(tmp_path / "edited.mp4")
    found = analysis.candidates
    assert analysis.cuts.tolist() == [30]
    before, after = set(found.track[found.frame < 30]), set(found.track[found.frame >= 30])
    assert before and after and not before & after


def test_the_ellipse_and_trails_lie_on_the_walker(walk, walk_file):
    analysis = analyse(walk_file)
    row = rows_on(analysis, walk, walk.actors[0])[40]
    frame, track = analysis.candidates.frame[row], analysis.candidates.track[row]
    x, y, width, height = walk.box(walk.actors[0], frame)
    centre_x, centre_y, long, short, angle = analysis.candidates.ellipse[row]
    assert (centre_x, centre_y) == pytest.approx((x + width / 2, y + height / 2), abs=15)
    assert long > 1.5 * short and abs(angle) == pytest.approx(90, abs=12)

    trails = analysis.trails(frame)
    own = trails.own[trails.track == track]
    assert len(own) > 50
    assert ((own[:, -1] > (x - 10, y - 10)) & (own[:, -1] < (x + width + 10, y + height + 10))).mean() > 0.97
    assert np.median(own[:, -1, 0] - own[:, 0, 0]) > 10
    assert np.median(np.ptp(trails.own[trails.track == 0], axis=1)) < 0.5


def test_a_turning_rigid_body_has_no_loose_parts_and_a_hinged_one_does():
    places = np.random.default_rng(0).normal(size=(80, 2)) @ (1, 1j)
    times = np.linspace(-0.2, 0.2, 11)
    rigid = 20 * places[:, None] * (np.exp((0.1 + 2j) * times) - 1) + 30 * times
    hinged = rigid + 3j * (np.abs(places.real) > 0.7)[:, None] * np.sin(12 * times)
    solid, jointed = (part_cues(places, moves, times) for moves in (rigid, hinged))
    assert solid[Cue.NONRIGID] < 0.01 * solid[Cue.RELATIVE]
    assert solid[Cue.SWING] < 0.01
    assert solid[Cue.GROWTH] == pytest.approx(0.1 * 20, rel=0.1)
    assert jointed[Cue.NONRIGID] > 1 and jointed[Cue.SWING] > 1


def test_a_body_bobs_across_its_path_and_surges_along_it():
    places, times = np.random.default_rng(0).normal(size=(30, 2)) @ (1, 1j), np.linspace(-0.2, 0.2, 11)
    heading, ones = np.exp(0.7j), np.ones((30, 1))
    bobbing, braking = (part_cues(places, ones * heading * (30 * times + way * times**2), times) for way in (20j, -20))
    assert bobbing[Cue.BOB] == pytest.approx(braking[Cue.SURGE]) and bobbing[Cue.BOB] > 1
    assert (bobbing[Cue.SURGE], braking[Cue.BOB]) == pytest.approx((0, 0), abs=1e-6)


@pytest.mark.parametrize("limb_lag", [0, 3])
def test_only_a_limb_spoils_the_rigid_fit_and_only_in_places(limb_lag):
    picture = cv2.blur(np.random.default_rng(0).integers(0, 256, (60, 80), np.uint8), (3, 3))
    pictures = [np.roll(picture, 4 * step, axis=1) for step in (-1, 0, 1)]
    for other in pictures[::2]:
        other[35:] = np.roll(other[35:], limb_lag, axis=1)
    pixels = np.argwhere(np.ones((20, 20))) + 20
    points = np.array([pixels[::7] + np.array([4 * step, 0]) for step in (-1, 0, 1)])
    trajectories = Trajectories(points * SUBPIXELS, None, None)
    mean, median = misfit(Look(0, 0, 1, 2, np.arange(points.shape[1])), pixels, pictures, trajectories)
    assert median < 0.1 and (mean > 4 if limb_lag else mean < 0.1)


def test_flow_that_spills_over_faint_ground_is_not_taken_for_the_camera():
    random = np.random.default_rng(0)
    before = cv2.blur(random.integers(100, 125, (160, 284), np.uint8), (3, 3))
    flow = np.full((160, 284, 2), (3, 0), np.float32)
    for after, expected in ((before, 0), (np.roll(before, 3, axis=1), 3)):
        camera, _ = CameraFitter(before.shape).fit(before, after, flow, texture(before))
        assert camera[0] == pytest.approx((expected, 0), abs=0.01)


def test_texture_is_opencvs_smaller_eigenvalue():
    picture = cv2.blur(np.random.default_rng(0).integers(90, 140, (64, 88), np.uint8), (3, 3))
    corners = cv2.cornerMinEigenVal(picture, 5)[SPARSE].ravel()
    assert texture(picture) == pytest.approx(corners / (corners + 1e-4), abs=0.01)


@pytest.mark.parametrize("ground", [(-30, 4), (0, 0)])
def test_slip_is_the_grounds_velocity_and_not_the_animals(ground):
    velocity = np.random.default_rng(0).normal(ground, 4, (80, 142, 2)).astype(np.float32)
    velocity[20:60, 50:90] = 60
    assert slip(velocity, 3)[0] == pytest.approx(ground, abs=1)


def test_a_change_of_exposure_is_no_error_of_the_camera():
    picture = cv2.blur(np.random.default_rng(0).integers(60, 200, (160, 284), np.uint8), (3, 3))
    steps = [Step(n, n / 25, cv2.convertScaleAbs(picture, alpha=gain), False) for n, gain in enumerate((1, 1.2))]
    [shot] = split_into_shots(steps)
    assert shot.errors[0][0].mean() < 1


def test_confidence_is_equation_25():
    assert confidence(np.array([0, 2.7, 1e6]), 2.7, np.log(99) / 2.7) == pytest.approx([0.01, 0.5, 1])


def test_the_score_is_the_product_of_the_measures_that_count(walk_file):
    analysis = analyse(walk_file)
    everything = analysis.scores(Settings(horizontal_tau=0))
    assert everything.score == pytest.approx(everything.confidences.prod(axis=1))
    for measure in Measure:
        without = analysis.scores(Settings(horizontal_tau=0, **{f"{measure}_on": False}))
        assert without.score * everything.confidences[:, measure.column] == pytest.approx(everything.score)


def test_asymmetry_is_left_out_on_a_steep_path(tmp_path):
    scene = Scene([actors.toy_car(400 + 250j)], seconds=1.5)
    write_video(tmp_path / "falling.mp4", [np.rot90(scene.picture(f)).copy() for f in range(45)], 30)
    scores = analyse(tmp_path / "falling.mp4").scores()
    assert len(scores.score) and not scores.counted[:, Measure.ASYMMETRY.column].any()
