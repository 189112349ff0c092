import wave
from pathlib import Path

import av
import numpy as np
import pytest
from footage import encode, number_of, numbered, truncate

from bioviewer import VideoError, open_video
from bioviewer.video import find_videos
from bioviewer.video.file import first_picture
from bioviewer.video.writing import write_image, write_video

KINDS = {
    "b-frames.mp4": ("libx264", {"bf": "3"}),
    "b-frames.avi": ("libx264", {"bf": "3"}),
    "open-gop.ts": ("libx264", {"x264-params": "open-gop=1:bframes=3:b-adapt=0"}),
    "intra-refresh.mp4": ("libx264", {"x264-params": "intra-refresh=1"}),
    "no-container.h264": ("libx264", {"bf": "3"}),
    "program-stream.mpg": ("mpeg2video", {"bf": "2"}),
    "mpeg4.avi": ("mpeg4", {"bf": "2"}),
    "trail-camera.AVI": ("mjpeg", {}),
    "vp9.webm": ("libvpx-vp9", {"deadline": "realtime"}),
}


@pytest.mark.parametrize("name", KINDS)
def test_a_frame_is_the_same_picture_however_it_is_reached(tmp_path, name):
    codec, options = KINDS[name]
    video = open_video(encode(tmp_path / name, codec, options=options))
    assert (video.frame_count, video.incomplete) == (60, False)
    assert video.times == pytest.approx(np.arange(60) / 25)
    with video.reader() as reader:
        in_order = [reader.picture(frame) for frame in range(60)]
        assert [number_of(picture) for picture in in_order] == list(range(60))
        for frame in np.random.default_rng(0).permutation(60):
            assert np.array_equal(reader.picture(frame), in_order[frame])
        assert not reader.damaged


def test_times_come_from_timestamps(tmp_path):
    stamps = [*range(20), *range(20, 100, 4)]
    video = open_video(encode(tmp_path / "dusk.mp4", stamps=stamps))
    assert video.times == pytest.approx(np.array(stamps) / 25)
    assert video.frame_at(25 / 25) == 21


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path):
    video = open_video(encode(tmp_path / "trimmed.mp4", stamps=list(range(-7, 33))))
    with video.reader() as reader:
        assert (video.frame_count, number_of(reader.picture(0)), video.incomplete) == (33, 7, False)


def test_recordings_joined_end_to_end_keep_all_their_frames(tmp_path):
    path = encode(tmp_path / "joined.ts")
    path.write_bytes(path.read_bytes() * 2)
    video = open_video(path)
    assert video.times == pytest.approx(np.arange(120) / 25)
    with video.reader() as reader:
        assert [number_of(reader.picture(frame)) for frame in (100, 5, 119)] == [40, 5, 59]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarter_turns", range(4))
def test_rotation_and_mirror_tags_are_honoured(tmp_path, quarter_turns, mirrored):
    def tag(stream):
        stream.set_display_rotation(90 * quarter_turns, hflip=mirrored)

    video = open_video(encode(tmp_path / "phone.mp4", count=2, prepare=tag))
    upright = np.rot90(numbered(1), quarter_turns)[:, :: -1 if mirrored else 1]
    assert (video.height, video.width) == upright.shape[:2]
    with video.reader() as reader:
        assert np.abs(reader.picture(1) - upright.astype(float)).mean() < 8
        assert np.array_equal(first_picture(video.path), reader.picture(0))
        assert reader.picture(1, (30, 20)).shape == (20, 30, 3)


@pytest.mark.parametrize("name", ["cut.mp4", "cut.avi", "cut.mkv", "cut.ts"])
def test_a_truncated_file_gives_its_frames_and_says_so(tmp_path, name):
    muxing = {"movflags": "faststart"} if name.endswith("mp4") else None
    video = open_video(truncate(encode(tmp_path / name, options={"bf": "0"}, muxing=muxing), 0.71))
    assert video.incomplete
    assert 20 < video.frame_count < 60
    with video.reader() as reader:
        whole = range(video.frame_count - 1)
        assert [number_of(reader.picture(frame)) for frame in whole] == list(whole)


def write_sound(path):
    with wave.open(str(path), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("gone.mp4", lambda path: None, "does not exist"),
        ("empty.mp4", lambda path: path.touch(), "is empty"),
        ("notes.txt", lambda path: path.write_text("Seen at dawn.\n" * 500), "not a video"),
        ("noise.mp4", lambda path: path.write_bytes(np.random.default_rng(0).bytes(9000)), "not a video"),
        ("song.wav", write_sound, "sound but no pictures"),
        ("headless.mp4", lambda path: truncate(encode(path)), "header is missing"),
        ("folder", lambda path: path.mkdir(), "without numbered images"),
    ],
)
def test_a_bad_file_gets_one_clear_sentence(tmp_path, name, make, words):
    make(tmp_path / name)
    with pytest.raises(VideoError, match=rf"^{name} .*{words}.*\.$"):
        open_video(tmp_path / name)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "private.mp4")
    (tmp_path / "playlist.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(VideoError):
        open_video(tmp_path / "playlist.mp4")


def test_images_play_in_the_order_of_their_numbers(tmp_path):
    for number in range(12):
        write_image(tmp_path / f"é{number}.PNG", numbered(number))
    (tmp_path / "._é0.PNG").write_bytes(b"a macOS companion file")
    with pytest.raises(VideoError, match="--fps"):
        open_video(tmp_path)
    video = open_video(tmp_path, fps=4)
    assert video.times[-1] == 11 / 4
    with video.reader() as reader:
        assert [number_of(reader.picture(frame)) for frame in range(12)] == list(range(12))


def test_a_video_is_known_by_its_content(tmp_path):
    first = open_video(encode(tmp_path / "a.mp4")).fingerprint
    (tmp_path / "a.mp4").rename(tmp_path / "50%d b.mp4")
    assert open_video(tmp_path / "50%d b.mp4").fingerprint == first
    assert open_video(encode(tmp_path / "a.mp4", count=59)).fingerprint != first


def test_folders_are_searched_for_videos_only(tmp_path):
    for name in ("card/B.AVI", "a.mp4", "truth.json", "._a.mp4", ".trash/c.mp4"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_videos(tmp_path) == [tmp_path / "a.mp4", tmp_path / "card/B.AVI"]


def test_a_written_video_states_its_colours_and_may_have_a_colon_in_its_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("10:30").mkdir()
    write_video(Path("10:30/red.mp4"), [np.full((720, 1280, 3), (200, 40, 40), np.uint8)] * 2, 25)
    with av.open(str(tmp_path / "10:30/red.mp4")) as container:
        frame = next(container.decode(video=0))
    assert frame.colorspace == 5 and frame.to_ndarray(format="rgb24")[9, 9] == pytest.approx([200, 40, 40], abs=3)


def test_a_title_that_is_not_utf8_does_not_stop_a_video(tmp_path):
    path = encode(tmp_path / "a.avi", "mjpeg", prepare=lambda stream: stream.metadata.update(title="cafQ"))
    path.write_bytes(path.read_bytes().replace(b"cafQ", b"caf\xe9"))
    assert open_video(path).frame_count == 60


@pytest.mark.parametrize("name", ["microscope.avi", "microscope.mov"])
def test_a_palette_holds_wherever_reading_starts(tmp_path, name):
    greys = np.column_stack([np.full(256, 255), *[np.arange(256)[::-1]] * 3]).astype(np.uint8)
    with av.open(tmp_path / name, "w") as container:
        stream = container.add_stream("rawvideo", 25, width=128, height=96, pix_fmt="pal8")
        for number in range(12):
            container.mux(stream.encode(av.VideoFrame.from_ndarray((~numbered(number)[..., 1], greys), "pal8")))
    video = open_video(tmp_path / name)
    for frame in (0, 1, 9):
        with video.reader() as reader:
            assert np.array_equal(reader.picture(frame)[..., 1], numbered(frame)[..., 1])


def test_the_end_of_a_cut_file_is_the_same_on_any_number_of_cores(tmp_path):
    video, read = open_video(truncate(encode(tmp_path / "cut.mp4", muxing={"movflags": "faststart"}), 0.71)), []
    for threads in (1, 2, 8):
        with video.reader(threads=threads) as reader:
            read.append(([number_of(reader.picture(frame)) for frame in range(video.frame_count)], reader.damaged))
    assert read[0] == read[1] == read[2] and len(set(read[0][0])) == video.frame_count


@pytest.mark.parametrize("matrix", [1, 5, *range(8, 15)])
def test_any_colour_matrix_can_be_read(tmp_path, matrix):
    video = open_video(encode(tmp_path / "a.mp4", count=6, options={"x264-params": f"colormatrix={matrix}"}))
    with video.reader() as reader:
        assert number_of(reader.picture(5)) == number_of(np.dstack([reader.grey(5, (128, 96))] * 3)) == 5
