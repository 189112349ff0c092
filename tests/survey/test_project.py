import errno
import json
import random
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from surveys import LEFT_WALKER, ODD, RIGHT_WALKER, WALKERS, names, ranked

from bioviewer.analysis.methods import METHODS
from bioviewer.analysis.running import analyse
from bioviewer.errors import LabelError
from bioviewer.labels import keeping
from bioviewer.labels.ethogram import Behaviour, Ethogram
from bioviewer.labels.project import NAME, Decision, IgnoredRegion, Project, ProjectFile, Split, load_project, storage
from bioviewer.labels.project.merging import carried
from bioviewer.settings import LearnedSettings, Settings
from bioviewer.survey.briefs import analysis_key
from bioviewer.survey.listing import list_survey
from bioviewer.survey.ranking import rank
from bioviewer.survey.recording import Recorder
from bioviewer.survey.reviewing import decided

DATA = Path(__file__).parents[1] / "data"
LEFT_HALF = '{"format": "bioviewer-project", "version": 1, "ignored_regions": [{"box": [0, 0, 0.5, 1]}]}'
WRITER = """
import sys
from pathlib import Path
from bioviewer.labels.project import ProjectFile, Split
file = ProjectFile(Path(sys.argv[1]))
project = file.load()
print(flush=True), input()
for number in range(25):
    before, project = project, project.changed(splits=project.splits | {f"{sys.argv[2]}{number}": Split.TEST})
    file.save(before, project)
"""


def reread(folder):
    storage._latest.clear()
    return load_project(folder)


def detected(folder):
    ranking = ranked(folder)
    return names(ranking, ranking.detected)


def decide(folder, fingerprint, decision=Decision.CONFIRMED):
    project = load_project(folder)
    ProjectFile(project.root).save(project, decided(project, [("a.mp4", fingerprint)], decision))


def test_a_version_2_file_opens_whole_and_saves_unchanged(tmp_path):
    shutil.copy(DATA / "project-v2.json", tmp_path / NAME)
    listing_folder = tmp_path / "north"
    listing_folder.mkdir()
    project = load_project(listing_folder)
    assert project.settings_of(listing_folder / "a.mp4").detection_tau == 0.4
    assert project.settings_of(tmp_path / "a.mp4").detection_tau == 0.7
    assert [review.decision for review in project.reviews.values()] == ["confirmed"]
    assert project.splits == {LEFT_WALKER: "test"} and project.ethogram.behaviours[0].name == "walk"
    (tmp_path / LEFT_WALKER).write_bytes(bytes(project.results[LEFT_WALKER].size))
    listing, loaded = list_survey(tmp_path)
    current = project.results[LEFT_WALKER].model_copy(update={"analysed_with": analysis_key(Settings())})
    assert rank(listing, loaded.project.changed(results={LEFT_WALKER: current})).seconds == pytest.approx([2])
    ProjectFile(tmp_path).replace(project)
    assert reread(tmp_path) == project


def test_a_version_1_file_speaks_only_for_the_videos_directly_in_its_folder(survey):
    (survey / NAME).write_text(LEFT_HALF)
    shutil.copy(survey / LEFT_WALKER, survey / "top.mp4")
    assert not analyse(survey / "top.mp4").scores().detected.any()
    assert analyse(survey / LEFT_WALKER).scores().detected.any()
    assert (survey / NAME).read_text() == LEFT_HALF
    with Recorder(survey) as recorder:
        for name in ("top.mp4", LEFT_WALKER):
            recorder.record(survey / name, analyse(survey / name))
    assert detected(survey) == [LEFT_WALKER]


def test_a_version_1_file_in_a_subfolder_keeps_its_effect_until_its_region_is_removed(survey):
    (survey / "south" / NAME).write_text(LEFT_HALF)
    assert not analyse(survey / ODD).scores().detected.any()
    assert detected(survey) == [LEFT_WALKER, RIGHT_WALKER]
    _, (project, stored) = list_survey(survey)
    ProjectFile(survey).save(stored, project.changed(ignored_regions=()))
    assert analyse(survey / ODD).scores().detected.any()
    assert detected(survey) == list(WALKERS)
    assert (survey / "south" / NAME).read_text() == LEFT_HALF


def test_a_survey_takes_in_a_smaller_one_with_its_thresholds_results_and_decisions(survey):
    project = load_project(survey)
    ProjectFile(survey).save(project, project.with_settings("north", Settings(detection_tau=1)))
    decide(survey, "f" * 32)
    ranking = ranked(survey.parent)
    assert names(ranking, ranking.detected) == [f"survey/{ODD}", f"survey/{RIGHT_WALKER}"]
    assert ranking.project.reviews["f" * 32].video == "survey/a.mp4"


def test_writers_at_once_lose_nothing_of_each_other(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, tmp_path, name], **pipes) for name in "ab"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0, 0]
    assert len(reread(tmp_path).splits) == 50 and not list(tmp_path.glob("*conflict*"))


def test_a_running_command_keeps_decisions_made_meanwhile(survey):
    with Recorder(survey) as recorder:
        decide(survey, "f" * 32)
        recorder.record(survey / "new.mp4", None, "Gone.")
    project = reread(survey)
    assert "f" * 32 in project.reviews and project.results["new.mp4"].reason == "Gone."


def test_results_never_make_the_file_too_large_to_open(survey, monkeypatch):
    limit = (survey / NAME).stat().st_size - 500
    monkeypatch.setattr(storage, "MOST_BYTES", limit)
    decide(survey, "f" * 32)
    project = reread(survey)
    assert (survey / NAME).stat().st_size <= limit and project.reviews and 0 < len(project.results) < 6


SPLITS = st.dictionaries(st.sampled_from("abcd"), st.sampled_from(Split))


@given(SPLITS, SPLITS, SPLITS)
def test_carrying_changes_only_what_changed(before, after, theirs):
    merged = carried(*(Project(splits=splits) for splits in (before, after, theirs))).splits
    for key in "abcd":
        assert merged.get(key) == (theirs if before.get(key) == after.get(key) else after).get(key)


def test_a_read_only_folder_keeps_its_project_elsewhere(tmp_path, monkeypatch):
    def refuse(path, content, write=keeping.write_bytes):
        if path.parent == card:
            raise OSError(errno.EROFS, "Read-only file system")
        write(path, content)

    (card := tmp_path / "card").mkdir()
    monkeypatch.setattr(keeping, "write_bytes", refuse)
    decide(card, "f" * 32)
    assert "f" * 32 in reread(card).reviews and not list(card.iterdir())


def test_a_file_damaged_meanwhile_is_set_aside_but_a_newer_one_is_left_alone(tmp_path):
    decide(tmp_path, "a" * 32)
    project, file = load_project(tmp_path), ProjectFile(tmp_path)
    (tmp_path / NAME).write_text("{")
    assert file.save(project, project.changed(survey=True)).read_text() == "{"
    assert "a" * 32 in reread(tmp_path).reviews
    (tmp_path / NAME).write_text('{"version": 3}')
    with pytest.raises(LabelError, match="newer"):
        file.save(project, project.changed(survey=True))
    assert (tmp_path / NAME).read_text() == '{"version": 3}'


def test_any_value_in_any_place_gives_a_ranking_or_a_clear_error(tmp_path):
    text, chance = (DATA / "project-v2.json").read_text(), random.Random(0)
    (tmp_path / "north").mkdir()
    (tmp_path / LEFT_WALKER).write_bytes(bytes(json.loads(text)["results"][LEFT_WALKER]["size"]))
    odd = [None, -1, 0, 1e308, 10**30, "", "../x", "A" * 136, "_" * 136, [], {}, True, [[]]]
    refused = 0
    for _ in range(300):
        place = document = json.loads(text)
        while True:
            key = chance.choice(list(place) if isinstance(place, dict) else range(len(place)))
            if not (place[key] and isinstance(place[key], dict | list)) or chance.random() < 0.1:
                break
            place = place[key]
        place[key] = chance.choice(odd)
        (tmp_path / NAME).write_text(json.dumps(document))
        storage._latest.clear()
        refused += 1
        with suppress(LabelError):
            assert ranked(tmp_path).states[0] in ("done", "empty", "waiting")
            refused -= 1
    assert 100 < refused < 300


def with_own_rules(survey, folder):
    project = load_project(survey)
    ruled = project.with_settings(folder, Settings(detection_tau=1))
    everything = IgnoredRegion(box=(0, 0, 1, 1), folder=folder)
    ProjectFile(survey).save(project, ruled.changed(ignored_regions=(everything,)))


@pytest.mark.parametrize("home", ["south", ""])
def test_videos_that_join_another_folder_do_not_bring_it_their_rules(survey, home):
    with_own_rules(survey, "north")
    for video in (survey / "north").iterdir():
        video.rename(survey / home / f"north-{video.name}")
    assert {ODD, RIGHT_WALKER} < set(detected(survey))


def test_a_camera_that_is_divided_keeps_its_rules_in_each_part(survey):
    with_own_rules(survey, "south")
    (survey / "south").rename(survey / "may")
    (survey / "june").mkdir()
    (survey / "may/IMG_0001.mp4").rename(survey / "june/IMG_0001.mp4")
    project = ranked(survey).project
    assert set(project.thresholds) == {region.folder for region in project.ignored_regions} == {"may", "june"}


def test_changing_the_ethogram_keeps_another_writers_changes_to_it():
    def having(*behaviours):
        return Project(ethogram=Ethogram(behaviours=behaviours))

    walk, run, rest, fly = (Behaviour(name=name) for name in ("walk", "run", "rest", "fly"))
    keyed = Behaviour(name="walk", key="w")
    merged = carried(having(walk, run), having(walk, run, rest), having(keyed, fly)).ethogram
    assert [(each.name, each.key) for each in merged.behaviours] == [("walk", "w"), ("rest", ""), ("fly", "")]


def test_results_wait_again_once_the_method_or_its_model_changes(survey, monkeypatch, tmp_path):
    monkeypatch.setitem(METHODS, "default", METHODS["default"]._replace(version=0))
    assert set(ranked(survey).states) == {"waiting", "failed"}
    learned = LearnedSettings(model=str(model := tmp_path / "model.npz"))
    before = analysis_key(learned)
    model.write_bytes(b"trained anew")
    assert analysis_key(learned) != before


@pytest.mark.parametrize("opened", ["", "west"])
def test_a_renamed_camera_keeps_its_rules_whichever_command_meets_it_first(survey, run, opened):
    with_own_rules(survey, "north")
    project = load_project(survey)
    ProjectFile(survey).save(project, project.changed(splits={LEFT_WALKER: Split.TEST}))
    (survey / "north").rename(survey / "west")
    copy = shutil.copytree(survey, survey.with_name("copy"))
    run("detect", survey / opened, "--workers", 1)
    assert detected(survey) == [ODD, RIGHT_WALKER]
    run("train", copy / opened, "--out", copy / "model.npz")
    assert load_project(copy).splits == load_project(survey).splits == {"west/IMG_0001.mp4": "test"}
