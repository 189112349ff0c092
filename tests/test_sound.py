"""A clip cut from a video keeps its sound, in step with its pictures."""

from fractions import Fraction

import av
import numpy as np
import pytest
from footage import encode, number_of, numbered, truncate

from bioviewer import open_video
from bioviewer.survey.events import Event
from bioviewer.survey.exports.clips import cut_clip
from bioviewer.survey.watch import Watch

CALL_FRAME = 60  # at 10 frames a second
KINDS = {
    "phone.mp4": ("libx264", "aac", 44_100, "stereo"),
    "trail-camera.avi": ("mjpeg", "pcm_u8", 8000, "mono"),
    "b-frames.avi": ("libx264", "pcm_s16le", 22_050, "mono"),
    "camcorder.ts": ("libx264", "ac3", 48_000, "5.1(side)"),
    "bats.mkv": ("libx264", "flac", 192_000, "mono"),
}


def with_call(path, pictures, sounds, rate, layout, late=0):
    """Ten seconds, silent but for a call that begins with one frame. The clock starts `late` seconds in."""
    with av.open(path, "w") as container:
        pixels = "yuvj420p" if pictures == "mjpeg" else "yuv420p"
        video = container.add_stream(pictures, 10, {"g": "12"}, width=128, height=96, pix_fmt=pixels)
        audio = container.add_stream(sounds, rate, layout=layout)
        tone = 0.5 * np.sin(2 * np.pi * 1000 * np.arange(rate // 10, dtype=np.float32) / rate)
        for number in range(100):
            picture = av.VideoFrame.from_ndarray(numbered(number), "rgb24")
            sound = av.AudioFrame.from_ndarray(tone[None] * (CALL_FRAME <= number < CALL_FRAME + 3), "flt", "mono")
            picture.pts, picture.time_base = number + 10 * late, Fraction(1, 10)
            sound.pts, sound.time_base, sound.rate = picture.pts * len(tone), Fraction(1, rate), rate
            container.mux([*video.encode(picture), *audio.encode(sound)])
        container.mux([*video.encode(), *audio.encode()])
    return path


def cut(source, start, stop):
    cut_clip(open_video(source), Event(start, stop, 1, 1), path := source.with_name("clip.mp4"), Watch())
    with av.open(path) as container:
        frames = list(container.decode(audio=0)) if container.streams.audio else []
    times = [frame.time + np.arange(frame.samples) / frame.rate for frame in frames]
    loud = [time[np.abs(frame.to_ndarray()[0]) > 0.1] for time, frame in zip(times, frames, strict=True)]
    return open_video(path), np.concatenate([[], *times]), np.concatenate([[], *loud])


@pytest.mark.parametrize("start", [1, 6.05])
@pytest.mark.parametrize("name", KINDS)
def test_the_call_begins_with_its_frame(tmp_path, name, start):
    clip, times, loud = cut(with_call(tmp_path / name, *KINDS[name], late=30 * name.endswith("ts")), start, 7)
    with clip.reader() as reader:
        first = number_of(reader.picture(0))
    assert loud[[0, -1]] == pytest.approx(clip.times[CALL_FRAME - first] + np.array([0, 0.3]), abs=0.03)
    assert times[[0, -1]] == pytest.approx([0, clip.duration], abs=0.15)


def test_a_clip_has_whatever_sound_can_be_placed(tmp_path):
    assert len(cut(truncate(with_call(tmp_path / "cut.ts", *KINDS["camcorder.ts"]), 0.8), 6, 7)[2])
    joined = with_call(tmp_path / "joined.ts", *KINDS["camcorder.ts"])
    joined.write_bytes(joined.read_bytes() * 2)
    for source in (joined, encode(tmp_path / "mute.mp4", count=200)):
        clip, times, _ = cut(source, 3, 4)
        assert clip.duration == pytest.approx(5, abs=0.2) and not len(times)
