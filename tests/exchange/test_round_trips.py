import csv
import json
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from footage import encode, number_of, truncate
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from samples import AWKWARD, boxes_of, exported

from bioviewer import LabelError, export_remarks, import_labels, open_video
from bioviewer.labels.formats import FORMATS, recognise
from bioviewer.labels.formats.importing import merge
from bioviewer.labels.model import Labels
from bioviewer.labels.track import Keyframe, Track
from bioviewer.vocabulary import Category

WITH_KEYFRAMES = ["csv", "cvat", "coco", "viame", "bioviewer"]


def flags(labels):
    return [
        (t.id, [(key.frame, key.outside, key.occluded and not key.outside) for key in t.keyframes])
        for t in labels.tracks
    ]


@pytest.mark.parametrize("keyframes", [False, True])
@pytest.mark.parametrize("name", WITH_KEYFRAMES)
def test_ids_keyframes_absences_and_words_survive(labels, video, tmp_path, name, keyframes):
    back, remarks = import_labels(exported(labels, video, tmp_path, name, keyframes=keyframes), video)
    assert flags(back) == flags(labels) and not remarks
    assert boxes_of(back) == pytest.approx(boxes_of(labels), abs=0.02)
    for ours, theirs in zip(labels.tracks, back.tracks, strict=True):
        assert ours.model_dump(exclude={"keyframes"}) == theirs.model_dump(exclude={"keyframes"})
        assert [k.origin for k in ours.keyframes if not k.outside] == [
            k.origin for k in theirs.keyframes if not k.outside
        ]
    assert back.tracks[0].species == AWKWARD


@st.composite
def tracks(draw):
    frames = sorted(draw(st.sets(st.integers(0, 59), min_size=1, max_size=7)))
    box = st.tuples(*[st.floats(-50, 100)] * 2, *[st.floats(1, 90)] * 2)
    keys = [Keyframe(frame=f, box=draw(box), outside=draw(st.booleans()), occluded=draw(st.booleans())) for f in frames]
    return Track(id=draw(st.integers(1, 10**6)), category=draw(st.sampled_from(Category)), keyframes=keys)


@pytest.mark.parametrize("name", ["csv", "cvat", "coco", "viame", "mot"])
@settings(max_examples=25)
@given(st.lists(tracks(), min_size=1, max_size=3, unique_by=lambda track: track.id), st.booleans())
def test_any_tracks_come_back_box_for_box(labels, tmp_path_factory, name, some, keyframes):
    labels = labels.model_copy(update={"tracks": tuple(some)})
    path = exported(labels, None, tmp_path_factory.mktemp("any"), name, keyframes=keyframes and name != "mot")
    back = import_labels(path, format=name).labels
    assert boxes_of(back) == pytest.approx(boxes_of(labels), abs=0.04)
    assert [s.occluded for _, s in sorted(back.visible(), key=lambda p: (p[1].frame, p[0].id))] == [
        s.occluded for _, s in sorted(labels.visible(), key=lambda p: (p[1].frame, p[0].id))
    ]


def test_mot_keeps_ids_and_absences_and_does_not_make_every_box_a_keyframe(labels, video, tmp_path):
    back = import_labels(exported(labels, video, tmp_path, "mot"), video).labels
    assert boxes_of(back) == pytest.approx(boxes_of(labels), abs=0.02)
    assert [key.frame for key in back.track(7).keyframes] == [5, 12, 19, 20, 30, 34]
    assert back.track(7).category_changes == labels.track(7).category_changes
    assert number_of(cv2.imread(str(tmp_path / "mot/img1/000013.jpg"))) == 12


def test_yolo_has_only_checked_frames_each_with_its_own_picture(labels, video, tmp_path):
    folder = exported(labels, video, tmp_path, "yolo")
    assert sorted(int(path.stem) for path in (folder / "labels").iterdir()) == list(range(10, 45))
    assert [number_of(cv2.imread(str(path))) for path in sorted((folder / "images").iterdir())] == list(range(10, 45))
    assert not (folder / "labels/000025.txt").read_text()
    back = import_labels(folder).labels  # the size comes from the images
    assert back.checked == labels.checked and (back.video.width, back.video.height) == (128, 96)
    ours = boxes_of(labels)
    assert np.delete(boxes_of(back), 1, 1) == pytest.approx(np.delete(ours[ours[:, 0] >= 10], 1, 1), abs=0.001)
    with pytest.raises(LabelError, match="only checked frames"):
        exported(labels.model_copy(update={"checked": ()}), video, tmp_path, "yolo")


def test_davis_masks_have_ids_in_a_palette(labels, video, tmp_path):
    folder = exported(labels, video, tmp_path, "davis")
    with Image.open(folder / "00033.png") as image:
        assert image.mode == "P" and image.getpalette()[:12] == [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0]
    back, shape = import_labels(folder).labels, labels.track(42).keyframes[0].mask
    assert back.track(42).keyframes[0].mask == shape
    assert back.track(42).at(40).mask.cropped().sum() == 4 * shape.cropped().sum()
    assert boxes_of(back) == pytest.approx(boxes_of(labels), abs=1)


def test_no_format_passes_an_unchecked_frame_off_as_empty(labels, video, tmp_path):
    known = list(range(5, 45))
    coco, mega = (json.loads(exported(labels, video, tmp_path, name).read_text()) for name in ("coco", "megadetector"))
    assert [image["frame"] for image in coco["images"]] == mega["images"][0]["frames_processed"] == known
    assert sorted(int(path.stem) for path in exported(labels, video, tmp_path, "davis").glob("*.png")) == known
    mot = exported(labels, video, tmp_path, "mot")
    assert sorted(int(path.stem) - 1 for path in (mot / "img1").iterdir()) == known
    assert "seqLength=45" in (mot / "seqinfo.ini").read_text()
    for name in ("csv", "cvat", "coco", "viame", "mot", "yolo"):
        flags = import_labels(exported(labels, video, tmp_path, name), video).labels.checked_flags()
        assert not (flags & ~labels.checked_flags()).any()
    blank = labels.model_copy(update={"tracks": ()})
    (entry,) = json.loads(exported(blank, video, tmp_path, "megadetector").read_text())["images"]
    assert entry["detections"] is None and "35 of 60" in entry["failure"]


def test_a_keyframes_image_still_has_every_object_in_it(labels, video, tmp_path):
    folder = exported(labels, video, tmp_path, "yolo", keyframes=True)
    assert len((folder / "labels/000033.txt").read_text().splitlines()) == 2
    assert not (folder / "labels/000031.txt").exists()


def test_cvat_is_told_where_tracks_end_and_of_every_attribute(labels, video, tmp_path):
    root = ElementTree.parse(exported(labels, video, tmp_path, "cvat", keyframes=True)).getroot()
    assert [(track[-1].get("frame"), track[-1].get("outside")) for track in root.iter("track")] == [
        ("35", "1"),
        ("41", "1"),
    ]
    declared = {name.text for name in root.iterfind("meta//attribute/name")}
    assert {one.get("name") for one in root.iterfind("track/box/attribute")} == declared
    for number, track in enumerate(root.iter("track")):
        track.set("id", str(number))  # as CVAT does
    ElementTree.ElementTree(root).write(tmp_path / "back.xml")
    assert flags(import_labels(tmp_path / "back.xml").labels) == flags(labels)


def test_csv_keeps_its_columns_and_runs_no_formula(labels, video, tmp_path):
    with exported(labels, video, tmp_path, "csv").open(encoding="utf-8") as file:
        row = next(row for row in csv.DictReader(file) if row["frame"] == "31")
    assert list(row.items())[:13] == list({
        "video": "'" + video.path.name, "frame": "31", "track": "7", "x": "62.0", "y": "40.0", "width": "20.0",
        "height": "20.0", "category": "bio-still", "time": "1.24", "keyframe": "0", "occluded": "0",
        "origin": "interpolated", "camera_motion": "zoom",
    }.items())  # fmt: skip
    for name in ("csv", "viame"):
        with exported(labels, None, tmp_path, name).open(encoding="utf-8") as file:
            assert not [cell for row in csv.reader(file) for cell in row if cell.startswith(("=", "+", "@"))]


def test_times_come_from_timestamps_and_the_count_from_decoding(tmp_path):
    stamps = [*range(30), *range(30, 150, 4)]
    video = open_video(truncate(encode(tmp_path / "dusk.mkv", stamps=stamps), 0.9))
    last = video.frame_count - 1
    track = Track(id=1, category=Category.BIO_STILL, keyframes=[Keyframe(frame=f, box=(1, 1, 5, 5)) for f in (0, last)])
    labels = Labels(video=Labels.empty(video).video, tracks=(track,))
    with exported(labels, video, tmp_path, "csv").open() as file:
        times = [float(row["time"]) for row in csv.DictReader(file)]
    assert 35 < len(times) == video.frame_count < 60 and times[:35] == pytest.approx(np.divide(stamps[:35], 25))
    assert f"<size>{video.frame_count}</size>" in exported(labels, video, tmp_path, "cvat").read_text()


def test_a_portrait_video_is_exported_upright(tmp_path):
    video = open_video(encode(tmp_path / "phone.mp4", count=3, prepare=lambda stream: stream.set_display_rotation(90)))
    labels = Labels(video=Labels.empty(video).video, checked=((1, 1),))
    (image,) = json.loads(exported(labels, video, tmp_path, "coco").read_text())["images"]
    picture = cv2.imread(str(tmp_path / image["file_name"]))
    assert picture.shape[:2] == (image["height"], image["width"]) == (128, 96)
    assert number_of(np.rot90(picture, -1)) == 1


@pytest.mark.parametrize("name", FORMATS)
def test_each_export_is_recognised(labels, video, tmp_path, name):
    assert recognise(exported(labels, video, tmp_path, name)) == name


def test_losses_are_those_of_these_very_labels(labels, video):
    assert export_remarks(labels, video, "bioviewer") == []
    assert export_remarks(labels, video, "cvat") == [
        "CVAT for video cannot carry: masks; the camera's motion; which frames are checked."
    ]
    plain = Labels(video=labels.video, tracks=labels.tracks[:1])
    assert export_remarks(plain, video, "cvat") == []
    assert "Frames left out because nobody has checked them: 25." in export_remarks(labels, video, "yolo")


def test_merging_keeps_what_is_there_and_adds_nothing_twice(labels, video, tmp_path):
    again = import_labels(exported(labels, video, tmp_path, "csv"), video).labels
    assert merge(labels, again) == (labels, ["Skipped tracks that were here already: 2."])
    other = labels.tracks[1].model_copy(update={"id": 7, "category": Category.BIO_STILL})
    merged = merge(labels, Labels(video=labels.video, tracks=(other,), checked=((45, 50),))).labels
    assert merged.tracks == (*labels.tracks, other.model_copy(update={"id": 43})) and merged.checked == ((10, 50),)


def test_merging_tells_apart_tracks_that_start_alike(labels):
    def track(identity, end, **flags):
        keyframes = [Keyframe(frame=0, box=(1, 1, 9, 9)), Keyframe(frame=9, box=(end, 1, 9, 9), **flags)]
        return Track(id=identity, category=Category.BIO_LOCOMOTION, keyframes=keyframes)

    twins = Labels(video=labels.video, tracks=(track(1, 20), track(2, 50)))
    assert merge(twins, twins).labels == twins
    assert len(merge(twins, Labels(video=labels.video, tracks=(track(1, 20, occluded=True),))).labels.tracks) == 3
