import errno
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from footage import encode
from hypothesis import given
from hypothesis import strategies as st

from bioviewer import LabelError, load_labels, open_video
from bioviewer.boxes import iou
from bioviewer.labels import edits, keeping
from bioviewer.labels.model import Labels
from bioviewer.labels.project import load_project
from bioviewer.labels.storage import LabelStore, read_labels
from bioviewer.labels.thinning import few_keyframes
from bioviewer.labels.track import Keyframe, Origin, Track
from bioviewer.vocabulary import CameraMotion, Category

VERSION_1 = Path(__file__).parent / "data" / "labels-v1.json"


@pytest.fixture
def video(tmp_path):
    return open_video(encode(tmp_path / "=deer.mp4"))


@pytest.fixture
def labels(video):
    keyframes = [Keyframe(frame=20, box=(10, 10, 20, 20)), Keyframe(frame=24, box=(30, 10, 20, 40))]
    labels = edits.add_track(Labels.empty(video), Category.NONBIO_LOCOMOTION, keyframes)
    return edits.set_camera_motion(labels, CameraMotion.ZOOM)


def fail_with(code, where=lambda path: True):
    write = keeping.write_bytes

    def write_bytes(path, text):
        if where(path):
            raise OSError(code, os.strerror(code))
        write(path, text)

    return write_bytes


def test_a_version_1_file_opens_whole():
    labels = read_labels(VERSION_1)
    assert np.flatnonzero(labels.checked_flags()).tolist() == [*range(21), 50]
    assert (labels.camera_motion, labels.tracks[0].id, labels.tracks[0].category) == (
        "zoom",
        3,
        "bio-oscillation",
    )
    assert [(state.frame, state.box, state.origin, state.occluded) for _, state in labels.visible()] == [
        (10, (0, 0, 20, 40), "accepted", False),
        (11, (2, 1, 21, 40), "interpolated", False),
        (12, (4, 2, 22, 40), "interpolated", False),
        (13, (6, 3, 23, 40), "interpolated", False),
        (20, (50, 50, 20, 40), "imported", True),
    ]


@given(st.integers(0, 999), st.integers(1, 80))
def test_few_keyframes_stay_faithful_and_invent_nothing(seed, count):
    random = np.random.default_rng(seed)
    frames = np.cumsum(random.choice([1, 1, 1, 1, 2, 5], count))
    boxes = np.hstack([np.cumsum(random.normal(2, 2, (count, 2)), axis=0), random.uniform(40, 44, (count, 2))])
    keyframes = few_keyframes(frames, boxes, Origin.ACCEPTED)
    track = Track(id=1, category=Category.BIO_LOCOMOTION, keyframes=keyframes)
    assert [frame for frame in range(500) if not track.at(frame).outside] == frames.tolist()
    assert iou(np.array([track.at(frame).box for frame in frames]), boxes).min() > 0.84


def test_a_straight_path_needs_two_keyframes():
    boxes = np.linspace((0, 0, 10, 10), (300, 90, 20, 10), 200)
    assert [key.frame for key in few_keyframes(np.arange(200), boxes, Origin.ACCEPTED)] == [0, 199]


def test_labels_are_saved_beside_the_video(video, labels):
    LabelStore(video).save(labels)
    assert read_labels(video.path.with_name("=deer.mp4.bioviewer.json")) == labels == load_labels(video)


def test_a_failed_save_leaves_the_file_as_it_was(video, labels, monkeypatch):
    store = LabelStore(video)
    store.save(labels)

    def no_space(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(LabelError, match="No space left"):
        store.save(Labels.empty(video))
    assert load_labels(video) == labels
    assert not list(video.path.parent.glob(".*part*"))


def test_on_a_read_only_card_labels_go_to_the_data_folder(video, labels, monkeypatch):
    monkeypatch.setattr(keeping, "write_bytes", fail_with(errno.EROFS, lambda path: path.parent == video.path.parent))
    LabelStore(video).save(labels)
    assert not list(video.path.parent.glob("*.json"))
    assert load_labels(video) == labels


def test_another_video_of_the_same_name_gets_labels_of_its_own(video, labels):
    (first := LabelStore(video)).save(labels)
    store = LabelStore(other := open_video(encode(video.path, count=30)))
    assert store.load().tracks == ()
    store.save(edits.set_camera_motion(Labels.empty(other), CameraMotion.NONE))
    assert read_labels(first.path) == labels
    assert load_labels(other).camera_motion == "none"


def test_what_someone_else_saved_meanwhile_is_kept(video, labels):
    mine, theirs = LabelStore(video), LabelStore(video)
    empty = mine.load()
    assert theirs.save(labels) is None
    assert read_labels(mine.save(empty)) == labels
    assert mine.save(empty) is None


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda text: text[:200], "not a valid label file"),
        (lambda text: "[" * 100_000, "not a valid label file"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "newer bioviewer"),
        (lambda text: text.replace("bio-oscillation", "deer"), "tracks.0.category"),
        (lambda text: text.replace('"frame": 14', '"frame": 5'), "rising order"),
        (lambda text: text.replace('"frame": 20', '"frame": 100'), "past the video's last frame"),
        (lambda text: text.replace("[0, 0, 20", "[0, 0, -20"), "greater than 0"),
    ],
)
def test_a_bad_label_file_names_its_fault(tmp_path, change, words):
    (tmp_path / "bad.json").write_text(change(VERSION_1.read_text()))
    with pytest.raises(LabelError, match=words):
        read_labels(tmp_path / "bad.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_label_file_saved_by_notepad_reads_the_same(tmp_path, encoding):
    (tmp_path / "edited.json").write_text(VERSION_1.read_text(), encoding, newline="\r\n")
    assert read_labels(tmp_path / "edited.json") == read_labels(VERSION_1)


def test_a_version_1_project_file_opens_whole(video):
    shutil.copy(VERSION_1.with_name("project-v1.json"), video.path.with_name("bioviewer-project.json"))
    project = load_project(video.path.parent)
    assert len(project.ignored_regions) == 2
    assert project.ignored_boxes(video).tolist() == [[64, 0, 64, 24]]


def test_a_tracks_box_alone_is_that_of_its_state():
    keys = [Keyframe(frame=frame, box=(frame, 1, 5, 5), outside=frame == 7) for frame in (2, 5, 7, 10, 13)]
    track = Track(id=1, category="bio-still", keyframes=keys)
    for state in map(track.at, range(16)):
        assert track.box_at(state.frame) == (None if state.outside else state.box)
