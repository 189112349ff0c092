import os
import shutil

import numpy as np
import pytest
from surveys import BROKEN, CAR, LEFT_WALKER, NOTHING, ODD, RIGHT_WALKER, SCENES, WALKERS, names, ranked

from bioviewer.analysis.running import analyse
from bioviewer.labels.project import Decision, IgnoredRegion, ProjectFile, Split
from bioviewer.settings import Settings
from bioviewer.survey.listing import list_survey, redated
from bioviewer.survey.ranking import rank
from bioviewer.survey.reviewing import Order, Shelf, decided, decisions, keys_of, queue, shelves


def test_each_video_has_its_state(survey):
    shutil.copy(survey / CAR, survey / "new.mp4")
    ranking = ranked(survey)
    states = dict(zip(ranking.listing.names, ranking.states, strict=True))
    assert states == dict.fromkeys(WALKERS, "done") | {
        CAR: "empty",
        NOTHING: "empty",
        BROKEN: "failed",
        "new.mp4": "waiting",
    }


@pytest.mark.parametrize(
    ("changes", "slack"),
    [({}, 0.005), ({"extrinsic_on": False, "oscillation_on": False}, 0.1), ({"locomotion_tau": 0.9}, 0.1)],
)
def test_the_brief_scores_as_the_whole_analysis_does(survey, changes, slack):
    listing, (project, _) = list_survey(survey)
    ranking = rank(listing, project.with_settings("", settings := Settings(**changes)))
    for name in SCENES:
        analysis, index = analyse(survey / name), listing.names.index(name)
        scores = analysis.scores(settings)
        assert ranking.best[index] == pytest.approx(scores.score.max(initial=0), abs=slack)
        seconds = len(np.unique(analysis.candidates.frame[scores.detected])) / analysis.video.fps
        assert ranking.seconds[index] == pytest.approx(seconds, abs=6 * slack)


def test_thresholds_and_regions_reach_one_camera_or_all(survey):
    listing, (project, _) = list_survey(survey)

    def detected(project):
        return names(ranking := rank(listing, project), ranking.detected)

    def left_half(**where):
        return project.changed(ignored_regions=(IgnoredRegion(box=(0, 0, 0.5, 1), **where),))

    strict = Settings(locomotion_tau=1, locomotion_k=100)
    assert detected(project.with_settings("south", strict)) == [LEFT_WALKER]
    assert detected(project.with_settings("", strict).with_settings("south", Settings())) == [ODD, RIGHT_WALKER]
    assert detected(left_half(subfolders=True)) == [RIGHT_WALKER]
    assert detected(left_half(folder="north")) == [ODD, RIGHT_WALKER]
    assert detected(left_half(video=project.results[ODD].fingerprint)) == [LEFT_WALKER, RIGHT_WALKER]
    finer = rank(listing, project.with_settings("north", Settings(detail=200)))
    assert names(finer, finer.states == "waiting") == [LEFT_WALKER, NOTHING]


def test_the_queue_has_near_misses_and_drops_what_is_decided(survey):
    listing, (project, _) = list_survey(survey)
    car = rank(listing, project).best[listing.names.index(CAR)]
    project = decided(
        project.with_settings("", Settings(detection_tau=1.2 * car)), keys_of(listing, project, [0]), Decision.REJECTED
    )
    ranking = rank(listing, project)
    among = shelves(ranking, decisions(listing, project))[Shelf.TO_REVIEW]
    assert names(ranking, among) == [ODD, RIGHT_WALKER, CAR]
    assert listing.names[queue(ranking, among, Order.BEST)[-1]] == CAR
    assert listing.names[queue(ranking, among, Order.LEAST_CERTAIN)[0]] == CAR


def test_everything_survives_copying_the_folder_and_renaming_a_camera(survey, cold_cache):
    listing, (project, stored) = list_survey(survey)
    project = decided(project, keys_of(listing, project, [0]), Decision.CONFIRMED)
    project = project.with_settings("north", Settings(detection_tau=0.3)).changed(splits={LEFT_WALKER: Split.TEST})
    ProjectFile(survey).save(stored, project)
    moved = shutil.copytree(survey, survey.with_name("moved"))
    shutil.rmtree(survey)
    (moved / "north").rename(moved / "lake")
    ranking = ranked(moved)
    assert "waiting" not in ranking.states and not cold_cache.exists()
    assert (ranking.listing.names[0], ranking.tau[0]) == ("lake/IMG_0001.mp4", 0.3)
    assert names(ranking, decisions(ranking.listing, ranking.project) != "") == list(ranking.project.splits)


def test_another_video_under_an_old_name_inherits_nothing(survey):
    content = bytearray((survey / LEFT_WALKER).read_bytes())
    content[-1] ^= 1
    (survey / LEFT_WALKER).write_bytes(content)
    shutil.copy(survey / CAR, survey / RIGHT_WALKER)
    for name in (LEFT_WALKER, ODD):
        os.utime(survey / name, (1e9, 1e9))
    listing, (project, _) = list_survey(survey)
    checked = dict(redated(listing, project))
    assert RIGHT_WALKER not in project.results
    assert checked[LEFT_WALKER] is None and checked[ODD].modified == 1e9


def test_a_cards_own_folders_are_one_camera(tmp_path):
    for name in ("lake/DCIM/100MEDIA", "lake/DCIM/101MEDIA", "lake/DCIMs", "dcim/100EK113"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "IMG_0001.AVI").touch()
    listing, _ = list_survey(tmp_path)
    assert list(map(listing.camera_name, range(4))) == [tmp_path.name, "lake", "lake", "lake/DCIMs"]


def test_a_subfolder_opens_as_part_of_its_survey(survey):
    ranking = ranked(survey / "north")
    assert ranking.listing.short_names == ["IMG_0001.mp4", "IMG_0002.mp4"] and list(ranking.states) == ["done", "empty"]


def test_the_thumbnail_is_of_a_moment_when_the_animal_is_wholly_in_view(survey):
    listing, (project, _) = list_survey(survey)
    ranking, index = rank(listing, project), listing.names.index(LEFT_WALKER)
    stretches, best = ranking.stretches_of(index)[0].copy(), ranking.highlight(index)
    stretches["box"][stretches["frame"] == best["frame"], 0] = 0  # as if it were just coming in
    entering = ranking.results[index].model_copy(update={"stretches": stretches.tobytes()})
    ranking = rank(listing, project.changed(results={**project.results, LEFT_WALKER: entering}))
    assert ranking.highlight(index)["box"][0] == 0 < ranking.portrait(index)["box"][0]
    assert ranking.portrait(listing.names.index(NOTHING)) is None
