import numpy as np
from footage import encode, number_of
from PySide6.QtCore import QPoint

from bioviewer.video import browsing


def number_shown(shown):
    return number_of(np.array(shown.image.bits()).reshape(shown.image.height(), shown.image.width(), 4))


def test_scrubbing_shows_nearby_frames_as_themselves_and_a_jump_does_not(new_user, tmp_path, monkeypatch):
    monkeypatch.setattr(browsing, "KEPT_FRAMES", (4, 10))
    monkeypatch.setattr(browsing, "QUICK_PIXELS", 0)
    options = {"g": "50", "keyint_min": "50", "sc_threshold": "0"}
    user = new_user().open(encode(tmp_path / "numbers.mp4", count=120, options=options))
    playback, timeline, seen = user.session.playback, user.workspace.transport.timeline, []
    playback.frame_shown.connect(lambda: seen.append(playback.shown))
    user.click(timeline, QPoint(round(float(timeline.x_of(90))), 10))
    assert (seen[0].frame, seen[-1].frame, playback.wanted) == (100, 90, 90)
    for shown in seen:
        assert number_shown(shown) == shown.frame
        assert np.array_equal(shown.trails.seen, shown.request.analysis.trails(shown.frame).seen)
    seen.clear()
    playback.seek(40)
    user.settle()
    assert [shown.frame for shown in seen] == [40]


def test_the_picture_does_not_wait_for_trails_that_the_cache_has_lost(cold_cache, user, qtbot):
    trails, video = user.session.detections.analysis.trails(30).seen, user.session.video
    user.session.set_video(None)
    for entry in cold_cache.rglob("*-tracked.npz"):
        entry.unlink()
    playback, seen = user.session.playback, []
    playback.frame_shown.connect(lambda: seen.append(playback.shown))
    user.session.visit(video, 30, None)
    qtbot.waitUntil(lambda: bool(seen and seen[-1].trails and seen[-1].request.analysis.finished), timeout=120_000)
    assert any(shown.request.analysis and not shown.trails for shown in seen)
    assert user.frame == 30 and np.array_equal(seen[-1].trails.seen, trails)
