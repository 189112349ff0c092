"""Files that claim too much, or point elsewhere."""

import os
import socket
import struct
import subprocess
import sys
import zlib

import pytest
from footage import encode, numbered

from bioviewer import VideoError, open_video
from bioviewer.video import find_videos, index, limits
from bioviewer.video.writing import write_image

HUGE = 16_000
CAPPED = """
import resource, sys
from bioviewer import VideoError, open_video
resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
for path in sys.argv[1:]:
    try:
        open_video(path, fps=25)
    except VideoError as error:
        print(error)
"""


def write_oversized(folder):
    avi = encode(folder / "wide.avi", "mjpeg", count=2)
    content = avi.read_bytes().replace(struct.pack(">BHH", 8, 96, 128), struct.pack(">BHH", 8, HUGE, HUGE))
    avi.write_bytes(content.replace(struct.pack("<II", 128, 96), struct.pack("<II", HUGE, HUGE)))
    (folder / "wide.y4m").write_bytes(b"YUV4MPEG2 W%d H%d F25:1 C420\nFRAME\n" % (HUGE, HUGE) + bytes(999))
    for side in (12_000, 30_000):
        (folder / str(side)).mkdir()
        write_image(image := folder / str(side) / "1.png", numbered(0))
        header, content = b"IHDR" + struct.pack(">II5B", side, side, 8, 2, 0, 0, 0), image.read_bytes()
        image.write_bytes(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
    return [avi, folder / "wide.y4m", folder / "12000", folder / "30000"]


def write_endless(path, count=80_000_000):
    content = bytearray(encode(path, "mpeg4", count=3).read_bytes())
    for box, offset, values in ((b"stsz", 8, (1, count)), (b"stts", 12, (count, 1)), (b"stsc", 16, (count, 1))):
        struct.pack_into(">II", content, content.index(box) + offset, *values)
    path.write_bytes(content)
    return path


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_videos_past_the_limits_are_refused_in_little_time_and_memory(tmp_path):
    paths = [*write_oversized(tmp_path), write_endless(tmp_path / "endless.mp4")]
    said = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True).stdout
    *sizes, count = said.splitlines()
    assert len(sizes) == 4 and all("120 megapixels" in line for line in sizes)
    assert "endless.mp4 has more frames than the limit of 10,000,000" in count


@pytest.mark.parametrize("name", ["long.avi", "long.mkv", "long.h264"])
def test_frames_are_counted_no_further_than_needed_to_refuse(tmp_path, monkeypatch, name):
    path, read, describe = encode(tmp_path / name, count=200, options={"g": "1"}), [], index._describe
    monkeypatch.setattr(index, "_describe", lambda packet: read.append(1) or describe(packet))
    monkeypatch.setattr(index, "PACKETS_SAMPLED", 20)
    for module in (index, limits):
        monkeypatch.setattr(module, "MOST_FRAMES", 100)
    with pytest.raises(VideoError, match="more frames than the limit"):
        open_video(path, cache=False)
    assert len(read) == (101 if name == "long.h264" else 20)  # A bare stream states no length.


def test_a_count_that_only_the_header_claims_is_no_reason_to_refuse(tmp_path, monkeypatch):
    content = bytearray((path := encode(tmp_path / "a.avi", "mjpeg")).read_bytes())
    struct.pack_into("<I", content, content.index(b"strh") + 40, 2**30)
    path.write_bytes(content)
    monkeypatch.setattr(index, "PACKETS_SAMPLED", 20)
    assert open_video(path, cache=False).frame_count == 60


HLS = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.4,\n{}\n#EXT-X-ENDLIST\n"
PLAYLISTS = [
    HLS,
    "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{}\n",
    "ffconcat version 1.0\nfile '{}'\n",
    '<?xml version="1.0"?><MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>'
    '<AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>{}</BaseURL></Representation>'
    "</AdaptationSet></Period></MPD>",
]


@pytest.mark.parametrize("name", ["playlist.mp4", "playlist.m3u8"])
@pytest.mark.parametrize("playlist", PLAYLISTS, ids=["hls", "hls-master", "concat", "dash"])
def test_a_playlist_opens_no_file_and_no_connection(tmp_path, monkeypatch, playlist, name):
    monkeypatch.chdir(tmp_path)
    private = encode(tmp_path / "private.ts", count=5)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        for target in (private.name, private.as_uri(), f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"):
            (tmp_path / name).write_text(playlist.format(target))
            with pytest.raises(VideoError, match="not a video"):
                open_video(tmp_path / name, cache=False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid these names")
@pytest.mark.parametrize("name", ["concat:a.mp4|b.mp4", "100%d.mp4", "pipe:0", os.fsdecode(b"caf\xe9.mp4")], ids=ascii)
def test_a_name_is_never_taken_for_an_instruction(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "draft.mp4", count=7).rename(name)
    assert open_video(name, cache=False).frame_count == 7


def test_a_subfolder_that_cannot_be_read_is_not_passed_over_in_silence(tmp_path, monkeypatch):
    for name in ("card", "locked", "System Volume Information"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.AVI").touch()

    def scandir(folder, scandir=os.scandir):
        if folder.endswith("locked"):
            raise PermissionError(13, "Permission denied", folder)
        return scandir(folder)

    monkeypatch.setattr(os, "scandir", scandir)
    found = find_videos(tmp_path)
    monkeypatch.undo()
    assert found == [tmp_path / "card/a.AVI", tmp_path / "locked"]
