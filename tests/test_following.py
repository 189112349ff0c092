from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bioviewer.boxes import iou
from bioviewer.errors import Cancelled
from bioviewer.following import cues, pictures
from bioviewer.following.follower import Follower
from bioviewer.following.outline import first_mask
from bioviewer.following.views import Shelf, View
from bioviewer.scenes import actors, animals
from bioviewer.scenes.scene import Camera, Scene
from bioviewer.scenes.sprites import mottled
from bioviewer.video import open_video
from bioviewer.video.writing import write_video


def grey(picture, _):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def true_boxes(scene):
    return np.array([scene.box(scene.actors[0], frame) for frame in range(scene.frame_count)])


def follower_of(frames, folder, fps=30):
    write_video(folder / "clip.mp4", frames, fps)
    return Follower(open_video(folder / "clip.mp4"))


def filmed(scene, folder):
    return follower_of(map(scene.picture, range(scene.frame_count)), folder, scene.fps), true_boxes(scene)


BOUNCE = Scene([actors.bouncing_ball(300 + 440j, 120, 30)], seconds=1)
SCENES = {
    "a bouncing ball": BOUNCE,
    "a walker": Scene([actors.walker(250 + 440j, 150)], seconds=1),
    "an approach": Scene([actors.approaching(480 + 400j, 0.4)], seconds=1),
    "grey, with a shaky pan": Scene([animals.quadruped(300 + 470j, 120)], 1, Camera(60, shake=12), effects=[grey]),
    "at rest": Scene([animals.quadruped(400 + 490j, 1, colour=(135, 112, 90))], seconds=1, effects=[grey]),
    "bare, at 120 frames a second": Scene([animals.mouse(200 + 200j, 150 + 30j)], 0.6, fps=120, bare=(200, 200, 200)),
    "tiny, at 1080p": Scene([animals.bird(200 + 150j, 150 + 20j, span=14)], seconds=0.5, size=(1920, 1080)),
}


@pytest.mark.parametrize("name", SCENES)
def test_an_object_is_followed_between_two_boxes_and_both_ways_from_one(name, tmp_path):
    follower, truth = filmed(SCENES[name], tmp_path)
    last, middle = len(truth) - 1, len(truth) // 2 + 1
    found = follower.between(0, truth[0], last, truth[last])
    assert found.frames.tolist() == list(range(last + 1))
    assert (found.boxes[[0, -1]] == truth[[0, -1]]).all() and not found.doubt[[0, -1]].any()
    assert iou(found.boxes, truth).min() > 0.65
    for until, frames in ((last, range(middle, last + 1)), (0, range(middle + 1))):
        found = follower.onward(middle, truth[middle], until)
        assert found.frames.tolist() == list(frames)
        assert np.median(iou(found.boxes, truth[found.frames])) > 0.7
        assert found.doubt[found.frames == middle] == 0 and 0 < found.doubt.max() <= 1


def test_doubt_points_to_where_the_object_is_hidden_and_a_correction_there_helps_its_neighbours(tmp_path):
    def screen(picture, _):
        picture[:, 215:270] = (60, 90, 60)
        return picture

    scene = Scene([actors.bouncing_ball(240 + 440j, 280, 22)], seconds=0.9, effects=[screen])
    follower, truth = filmed(scene, tmp_path)
    last = len(truth) - 1
    found = follower.between(0, truth[0], last, truth[last])
    key = int(found.doubt.argmax())
    assert 215 - truth[key, 2] < truth[key, 0] < 270
    before, after = follower.between(0, truth[0], key, truth[key]), follower.between(key, truth[key], last, truth[last])
    beside = [key - 1, key + 1]
    corrected = np.array([before.boxes[-2], after.boxes[1]])
    assert iou(corrected, truth[beside]).mean() > iou(found.boxes[beside], truth[beside]).mean()


def test_following_stops_where_the_object_leaves(tmp_path):
    follower, truth = filmed(Scene([actors.toy_car(820 + 440j, 400)], seconds=1.4), tmp_path)
    gone = np.flatnonzero(truth[:, 2] == 0)[0]
    assert gone - 6 <= follower.onward(0, truth[0], len(truth) - 1).frames[-1] <= gone


@pytest.mark.parametrize("colour", [lambda picture, _: picture, grey], ids=["colour", "grey"])
def test_following_stops_where_the_object_vanishes(colour, tmp_path):
    scene = Scene([animals.quadruped(300 + 470j, 120)], effects=[colour])
    empty = replace(scene, actors=[])
    follower = follower_of([(scene if frame < 10 else empty).picture(frame) for frame in range(40)], tmp_path)
    assert 8 <= follower.onward(0, scene.box(scene.actors[0], 0), 39).frames[-1] <= 11


def test_following_stops_at_a_cut_from_either_side(tmp_path):
    frames = [BOUNCE.picture(frame) for frame in range(12)]
    follower = follower_of(frames[:6] + [picture[::-1].copy() for picture in frames[6:]], tmp_path)
    truth = true_boxes(BOUNCE)
    assert follower.onward(0, truth[0], 11).frames[-1] == 5
    x, y, width, height = truth[11]
    assert follower.onward(11, np.array([x, 360 - y - height, width, height]), 0).frames[0] == 6


def test_following_goes_on_where_only_the_background_is_unrecognisable(tmp_path):
    scene = Scene([actors.toy_car(400 + 300j, 30, 160)], seconds=0.3, bare=(0, 0, 0))
    frames = [scene.picture(frame) for frame in range(scene.frame_count)]
    frames = [np.where(p > 0, p, mottled(640, 360, (70, 110, 160), seed, 40)) for seed, p in enumerate(frames)]
    assert follower_of(frames, tmp_path).onward(0, true_boxes(scene)[0], 8).frames[-1] == 8


def test_a_correction_measures_nothing_again_and_a_small_cache_changes_little(tmp_path, monkeypatch):
    follower, truth = filmed(replace(SCENES["a walker"], seconds=0.4), tmp_path)
    whole = follower.between(0, truth[0], 11, truth[11])
    with monkeypatch.context() as patch:
        patch.setattr(cues, "dense_flow", None)
        follower.between(0, truth[0], 6, truth[6])
    monkeypatch.setattr(cues, "KEPT_PIXELS", 100_000)
    monkeypatch.setattr(pictures, "KEPT_PIXELS", 200_000)
    cramped = Follower(open_video(tmp_path / "clip.mp4")).between(0, truth[0], 11, truth[11])
    assert cramped.boxes == pytest.approx(whole.boxes, abs=2)


def test_the_shelf_drops_what_was_used_longest_ago():
    view, shelf = View(np.zeros(2), 1, (10, 10)), Shelf(250, np.array([50, 50]))
    shelf.keep("a", view, 1)
    shelf.keep("b", view, 2)
    shelf.find("a", view)
    shelf.keep("c", view, 3)
    assert [key for key in "abc" if shelf.find(key, view)] == ["a", "c"]
    assert not shelf.find("a", View(np.array([20, 0]), 1, (10, 10)))


def test_a_cancelled_follower_can_be_used_again(tmp_path):
    follower, truth = filmed(replace(BOUNCE, seconds=0.3), tmp_path)
    calls = iter(range(5))

    def check():
        if next(calls, None) is None:
            raise Cancelled

    with pytest.raises(Cancelled):
        follower.between(0, truth[0], 8, truth[8], check)
    follower.close()
    assert iou(follower.between(0, truth[0], 8, truth[8]).boxes, truth).min() > 0.7


@pytest.fixture(scope="module", params=[(16, 16), (400, 18), (96, 160)], ids=str)
def noise(request, tmp_path_factory):
    width, height = request.param
    frames = np.random.default_rng(0).integers(0, 256, (6, height, width, 3), np.uint8)
    frames[3:] = 0
    return follower_of(frames, tmp_path_factory.mktemp("noise"))


BOXES = st.tuples(*[st.floats(-50, 200)] * 2, *[st.floats(0, 500)] * 2).map(np.array)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=15)
@given(BOXES, BOXES, st.integers(0, 5), st.integers(0, 5))
def test_any_boxes_give_usable_boxes(noise, box, other, frame, until):
    first, last = sorted((frame, until))
    for found in (noise.between(first, box, last, other), noise.onward(frame, box, until)):
        assert len(found.frames) == len(found.boxes) == len(found.doubt) > 0
        assert np.isfinite(found.boxes).all() and (found.boxes[1:-1, 2:] > 0).all()
        assert ((found.doubt >= 0) & (found.doubt <= 1)).all()


def test_impossible_requests_are_named(noise):
    box = np.array([2, 2, 8, 8])
    with pytest.raises(IndexError, match="frames 0 to 5"):
        noise.onward(0, box, 6)
    with pytest.raises(ValueError, match="before the first"):
        noise.between(4, box, 1, box)
    with pytest.raises(ValueError, match="finite"):
        noise.onward(0, box * np.nan, 3)


@pytest.mark.parametrize("actor", [actors.walker(300 + 470j), animals.quadruped(400 + 470j), animals.bird(300 + 200j)])
def test_the_first_mask_is_the_animal(actor):
    scene = Scene([actor], size=(1280, 720))
    on_black, on_white = (replace(scene, bare=(level,) * 3).picture(5)[..., 0] for level in (0, 255))
    truth, mask = on_white - on_black.astype(int) < 128, first_mask(scene.picture(5), scene.box(actor, 5))
    assert (mask & truth).sum() / (mask | truth).sum() > 0.85
    assert (mask == first_mask(scene.picture(5), scene.box(actor, 5))).all()


@settings(max_examples=15)
@given(BOXES, st.sampled_from([0, 255]))
def test_a_first_mask_is_never_empty_and_stays_in_its_box(box, level):
    mask = first_mask(np.full((90, 120, 3), level, np.uint8), box)
    rows, columns = np.nonzero(mask)
    assert mask.shape == (90, 120) and mask.dtype == bool and len(rows)
    for places, start, size, limit in ((columns, box[0], box[2], 120), (rows, box[1], box[3], 90)):
        assert min(start, limit - 1) - 1 <= places.min() and places.max() <= max(start + size, start + 1, 1)
