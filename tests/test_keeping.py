import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from footage import encode

from bioviewer import LabelError, files, load_labels, open_video
from bioviewer.labels import edits, keeping
from bioviewer.labels.model import Labels
from bioviewer.labels.storage import LabelStore, LabelWriter, read_labels

TESTS = Path(__file__).parent
SCHEMA = json.loads((TESTS.parent / "docs" / "labels.schema.json").read_text())


@pytest.fixture
def video(tmp_path):
    return open_video(encode(tmp_path / "deer.mp4"))


def checked_to(video, frame):
    return edits.set_checked(Labels.empty(video), 0, frame, True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="200 fresh interpreters would take minutes")
def test_after_200_kills_the_file_always_opens_with_all_that_was_saved(video):
    command = [sys.executable, TESTS / "killing.py", video.path, "200", "0.25", "20"]
    rows = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    assert len(rows) == 200 and sum(row["saved"] > 0 for row in rows) > 50
    assert all(row["saved"] <= row["found"] <= row["made"] + 1 for row in rows)


def test_backups_rotate(video, monkeypatch):
    monkeypatch.setattr(keeping, "BACKUP_SECONDS", 0)
    store = LabelStore(video)
    for frame in range(20):
        store.save(checked_to(video, frame))
    assert [read_labels(path).checked[0][1] for path in store.backups()] == list(range(19, 19 - keeping.BACKUPS, -1))


def test_a_file_from_elsewhere_is_backed_up_before_its_first_change(video):
    video.path.with_name("deer.mp4.bioviewer.json").write_bytes(LabelWriter()(checked_to(video, 3)))
    store = LabelStore(video)
    store.load()
    for frame in (4, 5):
        store.save(checked_to(video, frame))
    assert [read_labels(path).checked[0][1] for path in store.backups()] == [5, 3]


def test_when_the_card_is_full_labels_go_elsewhere_and_come_back(video, monkeypatch):
    def full_card(path, content):
        if path.parent == video.path.parent:
            raise OSError(errno.ENOSPC, "No space left on device")
        files.write_bytes(path, content)

    store = LabelStore(video)
    store.save(checked_to(video, 1))
    os.utime(store.path, (0, 0))
    store.load()
    with monkeypatch.context() as patch:
        patch.setattr(keeping, "write_bytes", full_card)
        store.save(checked_to(video, 2))
    assert load_labels(video) == checked_to(video, 2)
    assert store.save(checked_to(video, 3)) is None and store.path.parent == video.path.parent


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(files.MOST_BYTES + 1)
    with pytest.raises(LabelError, match="limit of 256 MB"):
        read_labels(tmp_path / "huge.json")


def test_a_version_2_file_opens_whole_and_is_written_back_the_same():
    path = TESTS / "data" / "labels-v2.json"
    labels = read_labels(path)
    (track,) = labels.tracks
    assert (track.category_at(11), track.category_at(12), track.species) == ("bio-locomotion", "bio-still", "red deer")
    assert track.keyframes[0].mask.cropped().tolist() == [[0, 1, 1], [1, 0, 0]]
    assert [event.stop for event in labels.events] == [2.5, None] and edits.next_id(labels) == 8
    assert json.loads(LabelWriter()(labels)) == json.loads(path.read_text())


def test_the_published_schema_is_current_and_fits_the_files():
    assert Labels.model_json_schema() == SCHEMA, "write Labels.model_json_schema() to docs/labels.schema.json"
    for version in (1, 2):
        jsonschema.validate(json.loads(LabelWriter()(read_labels(TESTS / "data" / f"labels-v{version}.json"))), SCHEMA)
