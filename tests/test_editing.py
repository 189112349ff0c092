import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from typer.testing import CliRunner

from bioviewer import LabelError
from bioviewer.cli import app
from bioviewer.evaluation.agreement import Kind, cohens_kappa, compare_labels
from bioviewer.evaluation.truth import Truth
from bioviewer.labels import edits, splicing
from bioviewer.labels.arrays import boxes_in
from bioviewer.labels.mask import Mask
from bioviewer.labels.model import LabelledVideo, Labels
from bioviewer.labels.storage import LabelWriter
from bioviewer.labels.stretches import Stretch, followed_keyframes
from bioviewer.labels.track import Keyframe
from bioviewer.vocabulary import Category

EMPTY = Labels(video=LabelledVideo(name="a", fingerprint="", frames=60, width=200, height=100))
SEEDS = st.integers(0, 9999)


def with_random_track(labels, seed):
    random = np.random.default_rng(seed)
    frames = np.unique(random.integers(0, 60, 6)).tolist()
    flags = random.random((6, 2)) < 0.25
    keys = [
        Keyframe(frame=frame, box=random.uniform(5, 50, 4), outside=outside, occluded=occluded)
        for frame, (outside, occluded) in zip(frames, flags.tolist(), strict=False)
    ]
    labels = edits.add_track(labels, Category.BIO_LOCOMOTION, keys)
    return edits.set_category(labels, labels.tracks[-1], Category.BIO_STILL, int(random.integers(60)), onward=True)


def seen(track):
    return {k.frame: (np.round(k.box, 6).tolist(), k.occluded, track.category_at(k.frame)) for k in track.visible()}


def line(first, last, x=0, category=Category.BIO_LOCOMOTION, labels=EMPTY):
    return edits.add_track(labels, category, [Keyframe(frame=frame, box=(x, 0, 10, 10)) for frame in (first, last)])


@given(SEEDS, st.integers(0, 59))
def test_splitting_and_merging_back_changes_no_box(seed, frame):
    labels = with_random_track(EMPTY, seed)
    (track,) = labels.tracks
    assume(splicing.can_split(track, frame))
    before, after = (split := splicing.split(labels, track, frame)).tracks
    assert max(seen(before)) < frame <= min(seen(after)) and seen(before) | seen(after) == seen(track)
    assert seen(splicing.merge(split, before, after).tracks[0]) == seen(track)


@given(SEEDS, SEEDS)
def test_a_merge_keeps_every_frame_and_invents_none(seed, other_seed):
    labels = with_random_track(with_random_track(EMPTY, seed), other_seed)
    merged = Labels.model_validate_json(splicing.merge(labels, *labels.tracks).model_dump_json())
    assert seen(merged.tracks[0]) == seen(labels.tracks[1]) | seen(labels.tracks[0])


def test_the_id_of_a_deleted_track_is_never_used_again():
    labels = line(0, 5, labels=line(0, 5))
    assert [track.id for track in line(0, 5, labels=edits.delete_track(labels, labels.tracks[1])).tracks] == [1, 3]


def test_an_animal_that_stops_is_no_target_from_then_on():
    labels = edits.set_checked(line(0, 9), 0, 9, True)
    labels = edits.set_category(labels, labels.tracks[0], Category.BIO_STILL, 6, onward=True)
    assert Truth.from_labels(labels).is_target.tolist() == [True] * 6 + [False] * 4
    assert edits.set_category(labels, labels.tracks[0], Category.BIO_LOCOMOTION, 8).tracks[0].category_changes == ()


@given(SEEDS)
def test_a_mask_keeps_every_pixel(seed):
    pixels = np.random.default_rng(seed).random((7, 9)) < 0.3
    assume(pixels.any())
    assert (Mask.of(pixels).pixels(9, 7) == pixels).all()


def test_a_mask_moves_with_its_box_and_is_the_truth():
    labels = edits.set_checked(line(0, 9), 0, 0, True)
    labels = edits.set_mask(labels, labels.tracks[0], 0, Mask.of(np.eye(10)))
    labels = edits.set_keyframe(labels, labels.tracks[0], 0, box=(30, 20, 10, 10))
    assert np.argwhere(Truth.from_labels(labels).mask(0)).tolist() == [[20 + n, 30 + n] for n in range(10)]
    assert labels.tracks[0].at(1).mask is None


def test_following_fills_only_a_stretch_that_is_still_there():
    labels = line(10, 20)
    stretch = Stretch.beside(labels.tracks[0], 10, 1)
    keys = followed_keyframes(np.arange(30), np.full((30, 4), 7), np.zeros(30))
    filled = stretch.filled(labels, keys, whole=True).tracks[0]
    assert [key.origin for key in filled.keyframes] == ["drawn", *["followed"] * 9, "drawn"]
    changed = edits.set_keyframe(labels, labels.tracks[0], 15)
    assert stretch.filled(changed, keys, whole=True) is changed


def test_following_never_enters_an_absent_span():
    labels = line(10, 20)
    labels = edits.set_keyframe(labels, labels.tracks[0], 15, outside=True)
    assert Stretch.beside(labels.tracks[0], 20, -1) is None and Stretch.beside(labels.tracks[0], 15, 1) is None


@given(SEEDS)
def test_kappa_is_scikit_learns(seed):
    first, second = np.random.default_rng(seed).integers(0, 3, (2, 40))
    assert cohens_kappa(np.array([first, second])) == pytest.approx(cohen_kappa_score(first, second))


def test_comparison_names_each_kind_of_disagreement():
    ours = line(0, 9, 100, labels=line(0, 9, 50, labels=line(0, 19)))
    theirs = line(5, 9, 150, labels=line(0, 9, 56, labels=line(0, 19)))
    theirs = edits.set_category(theirs, theirs.tracks[0], Category.BIO_STILL, 15, onward=True)
    agreement = compare_labels(ours, theirs)
    assert (agreement.boxes, agreement.matched, agreement.mean_iou) == ((40, 35), 20, 1)
    assert {(d.kind, d.first_frame, d.last_frame, d.tracks) for d in agreement.disagreements} == {
        (Kind.CATEGORY, 15, 19, (1, 1)),
        (Kind.BOX, 0, 9, (2, 2)),
        (Kind.ONLY_FIRST, 0, 9, (3, None)),
        (Kind.ONLY_SECOND, 5, 9, (None, 3)),
    }


def test_coders_one_frame_apart_agree_nearly_wholly():
    labels = line(0, 59)
    ours, theirs = (edits.set_category(labels, labels.tracks[0], Category.BIO_STILL, f, onward=True) for f in (30, 31))
    assert compare_labels(ours, theirs).kappa == pytest.approx(29 / 30)
    assert compare_labels(labels, labels).kappa is None


def test_frames_that_one_has_not_looked_at_are_no_disagreement():
    ours, theirs = edits.set_checked(line(0, 59), 0, 59, True), edits.set_checked(line(0, 9), 0, 9, True)
    assert compare_labels(ours, theirs).disagreements == []
    with pytest.raises(LabelError, match="No frame is checked in both"):
        compare_labels(edits.set_checked(EMPTY, 20, 30, True), theirs)


def test_the_compare_command_lists_disagreements(tmp_path):
    for name, labels in {"a.json": line(0, 19), "b.json": line(0, 14)}.items():
        (tmp_path / name).write_bytes(LabelWriter()(labels))
    result = CliRunner().invoke(app, ["compare", str(tmp_path / "a.json"), str(tmp_path / "b.json")])
    assert "15 boxes match, of 20 and 15" in result.output
    assert result.output.endswith("frames 15–19: only in the first, track 1\n")


def test_following_leaves_checked_frames_as_they_were_vouched_for():
    labels = edits.set_checked(edits.set_checked(line(10, 20), 4, 4, True), 25, 30, True)
    keys = followed_keyframes(np.arange(60), np.full((60, 4), 7), np.zeros(60))
    for frame, direction in ((10, -1), (20, 1)):
        labels = Stretch.beside(labels.tracks[0], frame, direction).filled(labels, keys, whole=True)
    assert labels.tracks[0].present_spans() == [(5, 24)]


@pytest.mark.parametrize("seed", range(10))
def test_the_arrays_hold_the_visible_boxes(seed):
    random, labels = np.random.default_rng(seed), EMPTY
    for _ in range(seed % 5):
        frames = np.unique(random.integers(0, 60, random.integers(1, 8))).tolist()
        keys = [Keyframe(frame=f, box=random.uniform(1, 50, 4).tolist(), outside=random.random() < 0.3) for f in frames]
        labels = edits.add_track(labels, Category.BIO_LOCOMOTION, keys)
        labels = edits.set_category(labels, labels.tracks[-1], Category.BIO_STILL, 30, onward=True)
    wanted = random.random(labels.video.frames) < 0.8
    rows = [[k.frame, t.id, t.category_at(k.frame).number, *k.box] for t, k in labels.visible() if wanted[k.frame]]
    assert np.column_stack(boxes_in(labels, wanted)).tolist() == rows


def test_boxes_that_overlap_several_are_paired_for_the_most_matches():
    def row(*lefts):
        labels = EMPTY
        for left in lefts:
            labels = edits.add_track(labels, Category.BIO_STILL, [Keyframe(frame=0, box=(left, 0, 100, 9))])
        return labels

    assert compare_labels(row(0, 30), row(5, -30)).matched == 2
    assert compare_labels(row(), row()).disagreements == []
