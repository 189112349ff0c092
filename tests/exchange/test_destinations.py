from threading import Event

import pytest
from samples import exported

from bioviewer import Cancelled, LabelError, export_labels
from bioviewer.labels.formats.folders import LIST

WITH_FOLDERS = {"yolo": "yolo", "mot": "mot", "davis": "davis", "coco": "coco-images"}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def fewer(labels):
    return labels.model_copy(update={"tracks": labels.tracks[1:], "checked": ((33, 35),)})


@pytest.mark.parametrize("name", WITH_FOLDERS)
def test_exporting_again_leaves_nothing_stale_and_keeps_the_users_files(labels, fewer, video, tmp_path, name):
    exported(labels, video, tmp_path / "twice", name)
    (notes := tmp_path / "twice" / WITH_FOLDERS[name] / "notes.md").write_text("mine")
    exported(fewer, video, tmp_path / "twice", name)
    exported(fewer, video, tmp_path / "once", name)
    assert contents(tmp_path / "twice") == contents(tmp_path / "once") | {
        notes.relative_to(tmp_path / "twice"): b"mine"
    }


@pytest.mark.parametrize("name", WITH_FOLDERS)
def test_a_folder_of_the_users_own_is_refused(fewer, video, tmp_path, name):
    (tmp_path / WITH_FOLDERS[name]).mkdir()
    (tmp_path / WITH_FOLDERS[name] / "000033.jpg").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(LabelError, match="holds other files"):
        exported(fewer, video, tmp_path, name)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("file", ["labels/000033.txt", "labels/000020.txt"])
def test_a_file_that_the_user_corrected_or_added_is_never_replaced(labels, fewer, video, tmp_path, file):
    (exported(fewer, video, tmp_path, "yolo") / file).write_text("0 0.5 0.5 0.1 0.1")
    before = contents(tmp_path)
    with pytest.raises(LabelError, match="will not be replaced"):
        exported(labels, video, tmp_path, "yolo")
    assert contents(tmp_path) == before


def test_a_coco_export_of_an_earlier_release_is_replaced(labels, fewer, video, tmp_path):
    exported(labels, video, tmp_path, "coco")
    (tmp_path / "coco-images" / LIST).unlink()
    exported(fewer, video, tmp_path, "coco")
    assert len(list((tmp_path / "coco-images").glob("*.jpg"))) == 8


def test_a_list_cannot_name_files_outside_its_folder(fewer, video, tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    (exported(fewer, video, tmp_path, "davis") / LIST).write_text('["0 ../mine.txt"]')
    with pytest.raises(LabelError):
        exported(fewer, video, tmp_path, "davis")
    assert (tmp_path / "mine.txt").exists()


@pytest.mark.parametrize("file", ["budget.csv", "clip.mp4", "clip.mp4.bioviewer.json"])
@pytest.mark.parametrize("name", ["csv", "coco", "bioviewer", "mot"])
def test_an_unrelated_file_is_not_replaced(fewer, video, tmp_path, file, name):
    content = fewer.model_dump_json() if file.endswith("json") else "item,cost\nlens,200"
    (tmp_path / file).write_text(content)
    with pytest.raises(LabelError):
        export_labels(fewer, video, tmp_path / file, name)
    assert list(contents(tmp_path).values()) == [content.encode()]


@pytest.mark.parametrize("name", ["csv", "cvat", "coco", "yolo"])
def test_a_cancelled_export_leaves_the_earlier_one(labels, fewer, video, tmp_path, name):
    path, cancel = exported(fewer, video, tmp_path, name), Event()
    before = contents(tmp_path)
    with pytest.raises(Cancelled):
        export_labels(labels, video, path, name, on_progress=lambda _: cancel.set(), cancel=cancel)
    assert contents(tmp_path) == before
