"""Moving about in a video with few keyframes."""

import numpy as np
import pytest
from footage import encode, number_of

from bioviewer import open_video
from bioviewer.video import browsing
from bioviewer.video.pulse import pulse

SIZE = (128, 96)
LONG = {"g": "100", "keyint_min": "100", "sc_threshold": "0", "bf": "3"}


@pytest.fixture(autouse=True)
def as_if_large(monkeypatch):
    monkeypatch.setattr(browsing, "KEPT_FRAMES", (4, 40))
    monkeypatch.setattr(browsing, "QUICK_PIXELS", 5 * 128 * 96)


def rest(browser, frame):
    assert any(not browser.look_around(frame) for _ in range(1000))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("long.mp4", LONG),
        ("open.ts", {"g": "40", "x264-params": "open-gop=1:bframes=3:b-adapt=0"}),
        ("refresh.mp4", {"g": "40", "x264-params": "intra-refresh=1"}),
        ("bare.h264", LONG),
    ],
)
def test_any_way_of_moving_gives_the_pictures_of_reading_in_order(tmp_path, name, options):
    video, random = open_video(encode(tmp_path / name, count=150, options=options)), np.random.default_rng(0)
    with video.reader() as reader:
        in_order = [reader.picture(frame) for frame in range(150)]
    browser, frame = browsing.browse(video), 0
    for _ in range(120):
        frame = (frame + int(random.choice([-1, -1, 1, -10, 10, 57]))) % 150
        shown = browser.stand_in(frame) if random.random() < 0.3 else frame
        assert np.array_equal(browser.picture(shown, SIZE), in_order[shown])
        for _ in range(random.integers(30)):
            browser.look_around(shown)
        assert len(browser._kept) <= 40
    browser.close()


def test_a_step_either_way_needs_no_decoding_and_resting_needs_little(tmp_path):
    browser = browsing.browse(open_video(encode(tmp_path / "a.mp4", count=250, options=LONG)))
    browser.picture(230, SIZE)
    start = pulse.beats
    for frame in [*range(229, 60, -1), *range(62, 120)]:
        rest(browser, frame + 1)
        before = pulse.beats
        assert number_of(browser.picture(frame, SIZE)) == frame and pulse.beats == before
    assert pulse.beats - start < 6 * 230  # packets; seeking for each step back would read 50 a step
    browser.close()


def test_a_stand_in_is_the_nearest_keyframe_until_decoding_gets_nearer(tmp_path):
    browser = browsing.browse(open_video(encode(tmp_path / "a.mp4", count=250, options=LONG)))
    assert [browser.stand_in(frame) for frame in (30, 180, 140)] == [0, 200, 100]
    for _ in range(25):
        browser.approach(140)
    assert not browser.is_near(140) and 125 <= browser.stand_in(140) <= 126
    browser.close()
