import json

import numpy as np
import pytest
from PIL import Image
from samples import boxes_of

from bioviewer import LabelError, import_labels, open_video
from bioviewer.vocabulary import Category


def cvat(body, meta=""):
    return f"<annotations><meta><task>{meta}</task></meta>{body}</annotations>"


def box(frame, x=0, outside=0, more=""):
    return f'<box frame="{frame}" keyframe="1" outside="{outside}" xtl="{x}" ytl="2" xbr="{x + 4}" ybr="8" {more}/>'


def test_cvat_holds_the_last_box_to_the_tasks_end(read):
    labels = read(cvat(f'<track id="3" label="fox">{box(1)}{box(3, 10)}</track>', "<size>6</size>")).labels
    assert boxes_of(labels)[:, :3].tolist() == [[1, 3, 0], [2, 3, 5], [3, 3, 10], [4, 3, 10], [5, 3, 10]]


def test_cvat_invents_no_box_on_frames_that_the_task_stepped_over(read):
    meta = "<start_frame>20</start_frame><stop_frame>40</stop_frame><frame_filter>step=5</frame_filter>"
    labels = read(cvat(f'<track id="1" label="a">{box(20)}{box(25, outside=1)}{box(40)}</track>', meta)).labels
    assert boxes_of(labels)[:, 0].tolist() == [20, 40]


def test_cvat_masks_go_by_rows_and_skeletons_are_skipped(read):
    mask = '<mask frame="0" keyframe="1" outside="0" rle="1, 3, 2" left="5" top="6" width="3" height="2"/>'
    skeleton = f'<skeleton frame="0"/><track id="9" label="paw">{box(0)}</track>'
    labels, remarks = read(cvat(f'<track id="1" label="a">{mask}</track><track id="2" label="b">{skeleton}</track>'))
    (track,) = labels.tracks
    assert track.keyframes[0].box == (5, 6, 3, 2) and "Skipped skeleton tracks: 1." in remarks
    assert track.keyframes[0].mask.cropped().tolist() == [[0, 1, 1], [1, 0, 0]]


def test_a_rotated_cvat_box_becomes_the_box_around_it(read):
    turned = box(0, more='rotation="90" label="a"')
    assert boxes_of(read(cvat(f'<image id="4">{turned}</image>')).labels) == pytest.approx(
        np.array([[4, 1, -1, 3, 6, 4]])
    )


def test_mot_counts_from_1_unless_it_has_a_frame_0(read):
    assert boxes_of(read("frame,id,left,top,w,h\n1,4,11,21,5,6").labels).tolist() == [[0, 4, 10, 20, 5, 6]]
    labels, remarks = read("0,4,11,21,5,6,1,1,1\n1,4,11,21,5,6,1,1,1")
    assert boxes_of(labels)[:, :4].tolist() == [[0, 4, 11, 21], [1, 4, 11, 21]] and "frame 0" in remarks[0]


def test_mot_results_have_no_class_and_loose_boxes_stay_apart(read):
    labels, remarks = read("1,-1,5,5,9,9,0.4,-1,-1,-1\n1,-1,25,5,9,9,0.7,-1,-1,-1\n2,-1,6,5,9,9,0.5,-1,-1,-1")
    assert [(t.class_name, len(t.keyframes)) for t in labels.tracks] == [("", 1)] * 3
    assert "Skipped confidence scores: 3." in remarks


def test_classes_are_mapped_and_their_names_kept(read, tmp_path):
    (tmp_path / "gt").mkdir()
    (tmp_path / "gt/labels.txt").write_text("red deer\nbus\nsign\n")
    (tmp_path / "seqinfo.ini").write_text("[Sequence]\nimwidth = 64\nimheight = 48\nframerate = 10\nseqlength = 9\n")
    rows = "1,1,1,1,5,5,1,1,1\n1,2,1,1,5,5,1,2,1\n1,3,1,1,5,5,1,3,1\n"
    labels, remarks = read(rows, "gt/gt.txt", classes={"red deer": Category.BIO_STILL, "sign": None})
    assert [(t.class_name, t.category) for t in labels.tracks] == [
        ("red deer", "bio-still"),
        ("bus", "nonbio-locomotion"),
    ]
    assert remarks == [
        "Classes not mapped, so guessed: “bus” as nonbio-locomotion.",
        "Skipped boxes of classes left out: 1.",
    ]
    assert (labels.video.width, labels.video.frames, labels.video.fps) == (64, 9, 10)
    with pytest.raises(LabelError, match="no class called “dear”"):
        import_labels(tmp_path, classes={"dear": None})
    with pytest.raises(LabelError, match="no category called plant"):
        import_labels(tmp_path, classes={"sign": "plant"})


def test_two_boxes_of_one_id_in_one_frame_are_both_kept(read):
    assert len(boxes_of(read("1,1,1,1,5,5\n1,1,30,1,5,5\n1,1,1,1,5,5").labels)) == 2


def test_a_gentle_curve_keeps_every_box(read):
    rows = [[frame, 1, round(0.004 * frame**2, 2), 5, 9, 9] for frame in range(1, 200)]
    found = boxes_of(read("\n".join(",".join(map(str, row)) for row in rows)).labels)
    assert found == pytest.approx(np.subtract(rows, [1, 0, 1, 1, 0, 0]), abs=0.011)


def test_yolo_polygons_are_not_read_as_boxes(read):
    text = "0 0.5 0.5 0.2 0.4\n1 0.1 0.1 0.5 0.1 0.5 0.6\n"
    labels = read(text, "clip_0007.txt", size=(100, 50)).labels
    assert boxes_of(labels) == pytest.approx(np.array([[7, 1, 40, 15, 20, 20], [7, 2, 10, 5, 40, 25]]))
    assert labels.tracks[1].keyframes[0].mask.cropped().sum() == pytest.approx(500, abs=5)
    with pytest.raises(LabelError, match="--size"):
        read(text, "clip_0007.txt")


def test_coco_frames_follow_a_folder_of_images_that_counts_from_1(read, tmp_path):
    (tmp_path / "frames").mkdir()
    for number in (1, 2, 3):
        Image.new("RGB", (16, 16)).save(tmp_path / f"frames/im{number}.png")
    images = [{"id": 0, "file_name": "x\\im3.png", "width": 16, "height": 16}, {"id": 9, "file_name": "im1.png"}]
    found = {"image_id": 0, "category_id": 5, "bbox": [1, 2, 3, 4], "track_id": 8}
    document = {"images": images, "annotations": [found], "categories": [{"id": 5, "name": "emu"}]}
    labels = read(json.dumps(document), "a.json", open_video(tmp_path / "frames", fps=5)).labels
    assert boxes_of(labels).tolist() == [[2, 8, 1, 2, 3, 4]] and labels.checked == ((0, 0), (2, 2))


def test_viame_takes_the_best_class_and_places_frames_of_a_lower_rate_by_time(read, video):
    rows = "".join(f"2,,{frame},10,10,30,40,1,-1,cod,0.2,eel,0.7,(kp) head 3 4\n" for frame in (1, 2, 4))
    labels, remarks = read("# 1: Detection or Track-id,2: Video\n# metadata,fps: 5\n" + rows, "a.csv", video)
    assert boxes_of(labels)[:, 0].tolist() == [5, 6, 7, 8, 9, 10, 20] and labels.tracks[0].class_name == "eel"
    assert labels.tracks[0].keyframes[0].box == (10, 10, 20, 30) and "Skipped (kp) entries: 3." in remarks


@pytest.mark.parametrize("separator", ",;\t")
def test_viames_comments_do_not_decide_the_separator(read, separator):
    text = "# 1: Detection or Track-id,2: Video\n# metadata,fps: 12.5\n4,a b.png,3,1,2,5,8,1,-1,sea cod,1\n"
    labels = read(text.replace(",", separator)).labels
    assert boxes_of(labels).tolist() == [[3, 4, 1, 2, 4, 6]] and labels.video.fps == 12.5


def test_a_grey_mask_has_one_object_and_a_palettes_255_is_void(tmp_path):
    ids = np.zeros((8, 10), np.uint8)
    ids[2:5, 3:9] = 255
    Image.fromarray(ids).save(tmp_path / "00003.png")
    assert boxes_of(import_labels(tmp_path).labels).tolist() == [[3, 1, 3, 2, 6, 3]]
    ids[0, 0] = 2
    (image := Image.fromarray(ids)).putpalette(range(256))
    image.save(tmp_path / "00003.png", bits=8)
    assert boxes_of(import_labels(tmp_path).labels).tolist() == [[3, 2, 0, 0, 1, 1]]


CLEAN = "frame,track,x,y,width,height,category\n3,1,1.5,2,30,40,élan\n4,1,2.5,2,30,40,élan\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", ",,\r\n,,,\r\n").encode("utf-8-sig"),
        "My deer, 2031\n\n" + CLEAN.replace("frame,track,x", " Frame , TRACK,X"),
        CLEAN.replace("\n", "\r"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, saved):
    assert read(saved).labels == read(CLEAN).labels


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("2.5", '"2,500"'), "line 3: the comma"),
        (CLEAN.replace("2.5", "2,5"), "line 3: it has 8 cells"),
        (CLEAN.replace("1.5", "nan"), "line 2"),
        ("Deer\n1,1,n/a,1,5,5\n2,1,1,1,5,5", "line 2: “n/a” is not a number"),
        ("video," + CLEAN.replace("\n", "\na,", 2) + "Total,,,4", "line 4: a number is missing"),
        ("frame,id,x1,y1,x2,y2\n1,1,5,5,9,9", "line 1: these are neither MOT's columns"),
        (CLEAN.encode("cp1252"), "UTF-8"),
        ("video,frame,x,y,width,height\na,1,1,1,1,1\nb,1,1,1,1,1", "2 videos"),
        ('{"detection_categories": {}}', "does not read"),
        ("Dear Sam,\nno labels today.", "not in a label format"),
    ],
)
def test_what_cannot_be_read_safely_names_its_cause(read, text, cause):
    with pytest.raises(LabelError, match=cause):
        read(text)


def test_labels_must_fit_the_video(read, video):
    with pytest.raises(LabelError, match="640×360, not 128×96"):
        read(cvat("", "<original_size><width>640</width><height>360</height></original_size>"), "a.xml", video)
    labels, remarks = read("60,1,1,1,5,5\n61,1,1,1,5,5", "a.txt", video)
    assert len(boxes_of(labels)) == 1 and "Skipped boxes past the video's end: 1." in remarks


def test_a_polygon_covers_the_pixels_that_coco_gives_it(read):
    masks = pytest.importorskip("pycocotools.mask")
    square, ell = [10.2, 10.2, 20.2, 10.2, 20.2, 20.2, 10.2, 20.2], [0, 0, 20, 0, 20, 10, 10, 10, 10, 20, 0, 20]
    for corners in (square, ell):
        labels = read("0 " + " ".join(str(each / 50) for each in corners), "clip_0.txt", size=(50, 50)).labels
        theirs = masks.frPyObjects([corners], 50, 50)[0]
        ours = masks.encode(np.asfortranarray(labels.tracks[0].keyframes[0].mask.pixels(50, 50), np.uint8))
        assert ours["counts"] == theirs["counts"]
