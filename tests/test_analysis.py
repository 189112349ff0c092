"""Chunks, the cache, progress and cancelling."""

from itertools import pairwise
from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from footage import encode, truncate
from hypothesis import given
from hypothesis import strategies as st

from bioviewer import Cancelled, ReportSettings, Settings, analyse, open_video
from bioviewer.analysis import assembly, chunks, running
from bioviewer.analysis.methods import METHODS
from bioviewer.video.writing import write_image, write_video


@pytest.fixture(autouse=True)
def two_chunks_in_the_walk(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 2)


@pytest.fixture
def tracked(monkeypatch):
    """Grows by one whenever a chunk is tracked, rather than read from the cache."""
    calls, method = [], METHODS["default"]
    monkeypatch.setitem(METHODS, "default", method._replace(track=lambda *a: calls.append(1) or method.track(*a)))
    return calls


def assert_same(first, second):
    for column in ("frame", "track", "box", "ellipse", "measures"):
        assert np.array_equal(getattr(first.candidates, column), getattr(second.candidates, column))


@given(st.integers(1, 3000), st.floats(0.01, 500), st.integers(0, 99), st.integers(1, 600))
def test_chunks_cover_every_frame_once_and_stay_short(count, fps, seed, gop):
    times = np.cumsum(np.random.default_rng(seed).uniform(0.5, 1.5, count)) / fps
    plan = chunks.plan_chunks(
        SimpleNamespace(times=times - times[0], frame_count=count, seek_points=np.arange(0, count, gop))
    )
    assert (plan[0].start, plan[-1].stop) == (0, count)
    assert all(a.stop == b.start and b.first < a.stop < a.end for a, b in pairwise(plan))
    assert all(times[c.end - 1] - times[c.first] < 4 * chunks.CHUNK_SECONDS or c.end - c.first < 70 for c in plan)


def test_the_same_input_gives_the_same_output_cached_or_not(walk_file, cold_cache, tracked):
    uncached = analyse(walk_file, cache=False)
    assert not list(cold_cache.rglob("*.npz"))
    assert_same(uncached, analyse(walk_file))
    assert len(tracked) == 4
    assert_same(uncached, analyse(walk_file))
    assert len(uncached.trails(50).track) and len(tracked) == 4


def test_a_setting_reruns_only_the_stages_after_it(walk_file, cold_cache, tracked):
    usual = analyse(walk_file)
    tracked.clear()
    assert_same(usual, analyse(walk_file, Settings(extrinsic_tau=0.9)))
    assert not np.array_equal(analyse(walk_file, Settings(window=0.5)).candidates.measures, usual.candidates.measures)
    assert not tracked
    analyse(walk_file, Settings(detail=100))
    assert tracked


def test_a_damaged_cache_is_computed_again(walk_file, cold_cache):
    first = analyse(walk_file)
    trails = first.trails(10).own
    for entry in cold_cache.rglob("*.npz"):
        truncate(entry)
    second = analyse(walk_file)
    assert_same(first, second)
    for entry in cold_cache.rglob("*.npz"):
        entry.unlink()
    assert np.array_equal(second.trails(10).own, trails)


def test_a_long_video_reopens_in_one_piece(walk_file, cold_cache, monkeypatch):
    monkeypatch.setattr(assembly, "MANY_CHUNKS", 2)
    first = analyse(walk_file)
    assert not np.array_equal(analyse(walk_file, Settings(window=0.5)).candidates.measures, first.candidates.measures)
    monkeypatch.delattr(assembly.Stitcher, "add")
    second = analyse(walk_file, ignored=np.array([[0, 0, 640, 360]]))
    assert_same(first, second)
    assert np.array_equal(second.trails(80).track, first.trails(80).track) and second.finished
    assert second.candidates.ignored.all() and not analyse(walk_file).candidates.ignored.any()


def test_a_machine_with_more_cores_than_threads_uses_processes(walk_file, cold_cache, tracked, monkeypatch):
    on_threads, shares = analyse(walk_file, cache=False), []
    tracked.clear()
    monkeypatch.setattr(running, "CORES", 2)
    monkeypatch.setattr(running, "THREADS", 1)
    assert_same(on_threads, analyse(walk_file, on_progress=shares.append))
    assert not tracked and shares == sorted(shares) and shares[-1] == 1


def test_results_come_early_and_tracks_keep_their_numbers(walk_file):
    shares, partials = [], []
    whole = analyse(walk_file, on_progress=shares.append, on_partial=partials.append)
    assert shares == sorted(shares) and shares[-1] == 1
    preview, early = partials
    assert preview.frames == 25 and preview.scores().detected.any()
    assert 0 < early.frames < whole.frames and "in the first" in early.summary(early.scores())
    known = whole.candidates.frame < early.frames
    assert np.array_equal(whole.candidates.track[known], early.candidates.track)
    assert np.array_equal(whole.candidates.box[known], early.candidates.box)


def test_an_object_keeps_one_track_across_chunks(walk_file):
    found = analyse(walk_file).candidates
    assert sum(found.frame[found.rows_of(track)].tolist() == list(range(100)) for track in set(found.track)) == 2


def test_cancelling_stops_the_work(walk_file, cold_cache):
    cancel = Event()
    with pytest.raises(Cancelled):
        analyse(walk_file, cancel=cancel, on_progress=lambda share: cancel.set())
    assert not list(cold_cache.rglob("*answer.npz"))


def test_a_truncated_video_is_never_called_empty(tmp_path):
    analysis = analyse(truncate(encode(tmp_path / "cut.avi", "mjpeg")))
    assert analysis.summary(analysis.scores()).startswith("incomplete video")


def test_damage_in_the_middle_is_noticed(tmp_path, walk):
    for frame in range(20):
        write_image(tmp_path / f"{frame}.png", walk.picture(frame))
    (tmp_path / "9.png").write_bytes(b"")
    assert analyse(open_video(tmp_path, fps=5)).incomplete


@pytest.mark.parametrize(("frames", "fps", "size"), [(1, 25, 64), (2, 25, 64), (30, 1, 64), (3, 25, 2)])
def test_sparse_footage_is_never_called_empty(tmp_path, frames, fps, size):
    write_video(tmp_path / "few.mp4", [np.zeros((size, size, 3), np.uint8)] * frames, fps)
    analysis = analyse(tmp_path / "few.mp4")
    assert "to judge" in analysis.summary(analysis.scores())
    assert not analysis.trails(0).track.any()


@pytest.mark.parametrize("settings", [Settings(), ReportSettings()])
def test_measuring_in_batches_changes_nothing(labelled_folder, monkeypatch, settings):
    whole = analyse(labelled_folder / "clip0.mp4", settings).candidates
    monkeypatch.setattr("bioviewer.analysis.stitching.ROWS_AT_ONCE", 10)
    batched = analyse(labelled_folder / "clip0.mp4", settings).candidates
    assert whole.track.max() > 1 and (batched.track == whole.track).all() and (batched.box == whole.box).all()
    assert np.allclose(batched.measures, whole.measures)
