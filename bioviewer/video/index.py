"""Which packet holds each frame, and when it is shown.

Reading packets is hundreds of times faster than decoding them, so the order is predicted from their
timestamps and checked against the decoder on the first few. Only if that fails is everything decoded.
"""

from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import numpy as np

from bioviewer.errors import VideoError
from bioviewer.video.container import Container
from bioviewer.video.converting import orientation_of
from bioviewer.video.limits import MOST_FRAMES, check_count

NO_TIME = np.iinfo(np.int64).min
PACKET = np.dtype([("pts", "i8"), ("duration", "i8"), ("size", "i8"), ("key", "?"), ("discard", "?"), ("corrupt", "?")])
FRAMES_CHECKED = 12
LONGEST_REORDERING = 40
PROGRESSIVE = 1
PACKETS_SAMPLED = 100_000


@dataclass(frozen=True, eq=False)
class Index:
    packets: np.ndarray
    """One `PACKET` for each packet, in file order."""
    shown: np.ndarray
    """The packet ordinal of each frame."""
    times: np.ndarray
    orientation: np.ndarray
    """The 2×2 matrix that turns stored (x, y) into upright (x, y)."""
    stored_size: np.ndarray
    stored_aspect: float
    incomplete: bool


def build_index(path: Path) -> Index:
    with closing(Container(path)) as container:
        stream = container.stream
        packets = _list_packets(container, path)
        tick = float(stream.time_base or 0)
        period = 1 / float(stream.guessed_rate or stream.average_rate or 25)
        incomplete = _ends_early(container, packets, path)
        shown = _predict_order(packets, stream, period / tick) if tick else None
        aspect = float(stream.sample_aspect_ratio or 1)

    with closing(Container(path, threads=1)) as container:
        head = list(islice(container.decode(container.packets(), 0), FRAMES_CHECKED))
    if not head:
        Container(path, header_only=True).close()  # The decoder does not say when size is the cause; this does.
        raise VideoError(f"{path.name} has no frame that can be decoded.")
    shown = _confirm(shown, [ordinal for ordinal, _ in head])
    if shown is None:
        shown = _decode_order(path, 0, len(packets) - 1)
    elif incomplete:
        last_key = int(np.flatnonzero(packets["key"][:-1]).max(initial=0))
        tail = _decode_order(path, last_key, len(packets) - 1)
        shown = shown[(shown < len(packets) - 1) | np.isin(shown, tail)]

    first = head[0][1]
    times = _times(packets["pts"][shown], tick, period)
    size = np.array([first.width, first.height])
    return Index(packets, shown, times, orientation_of(first), size, aspect, incomplete)


def _list_packets(container: Container, path: Path) -> np.ndarray:
    described, stream = map(_describe, container.packets()), container.stream
    sample = np.fromiter(islice(described, PACKETS_SAMPLED), PACKET)
    if len(sample) == PACKETS_SAMPLED:
        # A header may lie and a bit rate may rise, so only both together can refuse a file before it is counted.
        seconds = float(sample["duration"].sum() * (stream.time_base or 0))
        stated = stream.frames or (len(sample) * _stated_seconds(container) / seconds if seconds else 0)
        check_count(path.name, min(stated, len(sample) * path.stat().st_size / sample["size"].sum()))
    rest = np.fromiter(islice(described, MOST_FRAMES + 1 - len(sample)), PACKET)
    check_count(path.name, len(sample) + len(rest))
    return np.concatenate([sample, rest])


def _describe(packet: av.Packet) -> tuple[int, int, int, bool, bool, bool]:
    flags = packet.is_keyframe, packet.is_discard, packet.is_corrupt
    return NO_TIME if packet.pts is None else packet.pts, packet.duration or 0, packet.size, *flags


def _predict_order(packets: np.ndarray, stream: av.VideoStream, period: float) -> np.ndarray | None:
    is_frame = ~packets["discard"]
    if stream.cctx.field_order > PROGRESSIVE:
        is_field = (packets["duration"] > 0) & (packets["duration"] < 0.75 * period)
        is_frame &= ~(is_field & (np.cumsum(is_field) % 2 == 0))
    ordinals = np.flatnonzero(is_frame)
    stamps = packets["pts"][ordinals]
    order = np.argsort(stamps, kind="stable")
    moved = np.abs(order - np.arange(len(order))).max(initial=0)
    # Containers such as AVI stamp packets in file order even when the decoder reorders them.
    unordered = stream.cctx.has_b_frames and stream.container.format.name in ("avi", "asf")
    if unordered or moved > LONGEST_REORDERING or NO_TIME in stamps or 0 in np.diff(stamps[order]):
        return None
    return ordinals[order]


def _confirm(predicted: np.ndarray | None, decoded: list[int]) -> np.ndarray | None:
    """The prediction without any undecodable frames at its start, if the decoder agrees with it."""
    if predicted is None or decoded[0] not in predicted:
        return None
    predicted = predicted[np.argmax(predicted == decoded[0]) :]
    return predicted if predicted[:FRAMES_CHECKED].tolist() == decoded else None


def _decode_order(path: Path, first: int, last: int, threads: int = 0) -> np.ndarray:
    with closing(Container(path, threads=threads)) as container:
        frames = container.decode(islice(container.packets(), first, None), first)
        order = np.array(list(dict.fromkeys(ordinal for ordinal, _ in frames)), np.int64)
    # Or a damaged file's length would depend on the number of cores.
    return order if threads == 1 or last in order else _decode_order(path, first, last, 1)


def _times(stamps: np.ndarray, tick: float, period: float) -> np.ndarray:
    """Rising seconds from zero; `period` stands in where stamps are missing or jump back."""
    known = stamps != NO_TIME
    order = np.argsort(stamps, kind="stable")
    if known.all() and np.abs(order - np.arange(len(order))).max() <= LONGEST_REORDERING:
        stamps = stamps[order]
    steps = np.diff(np.where(known, stamps, np.nan)) * tick
    return np.concatenate([[0], np.cumsum(np.where(steps > 0, steps, period))])


def _ends_early(container: Container, packets: np.ndarray, path: Path) -> bool:
    stream = container.stream
    if container.failed or packets["corrupt"][-1:].any():
        return True
    kind = container.av.format.name
    if kind == "mpegts":  # It states no length, but is made of whole blocks.
        return all(path.stat().st_size % block for block in (188, 192, 204))
    stamps = packets["pts"][packets["pts"] != NO_TIME]
    if not len(stamps) or not stream.time_base:
        return False
    if kind == "avi":  # Its count includes dropped frames, which have a stamp but no packet.
        return bool(stamps.max() + 2 < stream.frames * 0.98)
    if "mp4" in kind:
        return len(packets) < len(stream.index_entries)
    lasts = float((stamps.max() + packets["duration"][-1]) * stream.time_base)
    stated = _stated_seconds(container)
    return lasts < stated - max(0.25, 3 * lasts / len(stamps))


def _stated_seconds(container: Container) -> float:
    stream = container.stream
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if tag := stream.metadata.get("DURATION"):  # Matroska: the sound may outlast the pictures.
        try:
            return sum(float(part) * 60**power for power, part in enumerate(reversed(tag.split(":"))))
        except ValueError:
            pass
    return (container.av.duration or 0) / av.time_base
