"""Whatever happens to a label file, there is a way forward and nothing is overwritten unseen."""

import errno
import os

import pytest
from footage import encode

from bioviewer import load_labels
from bioviewer.labels import edits, keeping
from bioviewer.labels.storage import LabelStore, read_labels
from bioviewer.vocabulary import CameraMotion


@pytest.fixture
def labelled(user):
    user.press("A")
    labels = user.labels
    user.press("Ctrl+W")
    return labels


def take_way(user, words):
    (way,) = [way for way in user.window.banner.ways if words in way.text()]
    user.click(way)


def test_a_damaged_file_is_kept_and_its_backup_offered(user, labelled, walk_file):
    walk_file.with_name("walk.mp4.bioviewer.json").write_bytes(b"\0" * 99)
    take_way(user.open(walk_file), "Restore the backup")
    user.session.labelling.save()
    assert load_labels(user.session.video) == user.labels == labelled
    assert [path.read_bytes() for path in walk_file.parent.glob("*unreadable*")] == [b"\0" * 99]


def test_a_newer_file_is_never_swapped_for_an_older_backup(user, labelled, walk_file):
    walk_file.with_name("walk.mp4.bioviewer.json").write_text('{"version": 99}')
    assert "upgrade" in user.open(walk_file).window.banner.message.text()
    assert [way.text() for way in user.window.banner.ways] == ["Set it aside and start afresh"]
    take_way(user, "afresh")
    user.press("A")
    assert user.labels.tracks and next(walk_file.parent.glob("*unreadable*")).read_text() == '{"version": 99}'


@pytest.mark.parametrize("place", ["videos/renamed.mp4", "moved.mp4"])
def test_a_renamed_or_moved_video_finds_its_labels(user, labelled, walk_file, tmp_path, place, monkeypatch):
    if "renamed" in place:
        monkeypatch.setenv("BIOVIEWER_DATA", str(tmp_path / "another computer"))
    assert user.open(walk_file.rename(tmp_path / place)).labels.tracks == ()
    take_way(user, "Use those labels")
    assert user.labels.tracks == labelled.tracks


def test_another_video_of_the_same_name_leaves_the_file_alone(user, labelled, walk_file):
    user.open(encode(walk_file)).press("J")
    assert "another video of this name" in user.window.banner.message.text()
    take_way(user, "anyway")
    assert "another size or length" in user.window.banner.message.text()
    user.press("Ctrl+W")
    assert read_labels(walk_file.with_name("walk.mp4.bioviewer.json")) == labelled


def test_two_windows_see_each_others_edits(user, new_user, walk_file, qtbot):
    other = new_user().open(walk_file)
    other.press("A")
    qtbot.waitUntil(lambda: user.labels == other.labels)
    assert "another window" in user.window.banner.message.text()
    take_way(user, "Undo")
    qtbot.waitUntil(lambda: other.labels.tracks == ())
    assert not list(walk_file.parent.glob("*conflict*"))


def test_edits_at_the_same_moment_are_both_kept(user):
    theirs = edits.set_camera_motion(user.labels, CameraMotion.ZOOM)
    user.session.labelling.edit("ours", edits.set_camera_motion(user.labels, CameraMotion.NONE))
    LabelStore(user.session.video).save(theirs)
    user.session.labelling.save()
    take_way(user, "Use theirs")
    assert user.labels == theirs
    user.press("Ctrl+Z")
    assert user.labels.camera_motion == "none"


def test_with_every_disk_full_a_copy_can_be_saved_elsewhere(user, monkeypatch, file_dialog, tmp_path):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(keeping, "write_bytes", full)
        user.press("A", "Ctrl+W")
        file_dialog(tmp_path / "copy.json")
        take_way(user, "Save a copy")
    assert read_labels(tmp_path / "copy.json") == user.labels


def test_going_back_to_a_backup(user, labelled, walk_file, monkeypatch):
    user.open(walk_file).press("Alt+Down", "Delete", "Ctrl+W")
    monkeypatch.setattr("bioviewer.gui.actions.dialogs.ask_to_choose", lambda *arguments: arguments[-1][-1])
    user.open(walk_file).window.commands["backups"].trigger()
    assert user.labels == labelled
