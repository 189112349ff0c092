"""Give the regions of successive steps lasting identities."""

from dataclasses import replace
from itertools import compress

import numpy as np

from bioviewer.boxes import iou, share_inside
from bioviewer.detection.default.regions import LEAST_AREA, Field, Region
from bioviewer.detection.default.tracks import Track

LEAST_OVERLAP = 0.15
LONGEST_ABSENCE = 0.5  # seconds
LONGEST_CROSSING = 2.0
INSIDE = 0.6
FAINTEST_PART = 0.5  # of the rest's evidence
WIDEST_GAP = 0.4  # of an object's length


class Linker:
    def __init__(self, first_identity: int) -> None:
        self.next_identity = first_identity
        self._tracks: list[Track] = []

    def link(self, time: float, regions: list[Region], field: Field) -> dict[int, Region]:
        """This step's objects by identity."""
        self._tracks = [track for track in self._tracks if time - track.last_seen <= LONGEST_ABSENCE]
        for region in self._match(self._without_crossings(regions, time, field), time, field):
            self._tracks.append(Track.begin(self.next_identity, region, time))
            self.next_identity += 1
        return {track.identity: track.region for track in self._tracks if track.last_seen == time}

    def _match(self, regions: list[Region], time: float, field: Field) -> list[Region]:
        """Continue each track with the region that best overlaps it. Returns the regions left over."""
        tracks = [track for track in self._tracks if track.last_seen < time]
        if not tracks or not regions:
            return regions
        expected = np.array([track.expected(time) for track in tracks])[:, None]
        boxes = np.array([region.box for region in regions])
        overlaps, inside = iou(expected, boxes), share_inside(boxes, expected) > INSIDE
        # An old track wins a close contest with one that a stray fragment began a moment ago.
        claims = np.where(overlaps > LEAST_OVERLAP, overlaps * [[1 + min(track.age, 1)] for track in tracks], 0)
        is_settled = np.array([track.is_settled for track in tracks])
        free = set(range(len(regions)))
        while claims.any():
            which, best = map(int, np.unravel_index(claims.argmax(), claims.shape))
            track, main, claims[which] = tracks[which], regions[best], 0
            is_disputed = (claims[is_settled] > 2 * LEAST_OVERLAP).any(axis=0)
            is_unclaimed = ~claims[is_settled].any(axis=0)
            # A part is either where the whole was expected, or has just come out on the far side of something.
            may_be_part = np.where(inside[which], ~is_disputed, is_unclaimed & track.are_ahead(boxes))
            others = [n for n in sorted(free - {best}) if may_be_part[n]]
            parts = [best] + [n for n in others if _is_cut_off(regions[n], main, expected[which, 0, 3])]
            track.see(field.region(np.concatenate([regions[n].pixels for n in parts])) if parts[1:] else main, time)
            claims[:, parts] = 0
            free -= set(parts)
        return [regions[number] for number in sorted(free)]

    def _without_crossings(self, regions: list[Region], time: float, field: Field) -> list[Region]:
        """Share out each region that is two objects passing each other. Returns the others."""
        able = [track for track in self._tracks if track.is_settled and time < track.last_alone + LONGEST_CROSSING]
        if len(able) < 2 or not regions:
            return regions
        expected, boxes = np.array([track.expected(time) for track in able]), np.array([r.box for r in regions])
        single = []
        for region, holds in zip(regions, share_inside(expected, boxes[:, None]) > INSIDE, strict=True):
            within = [track for track in compress(able, holds) if track.last_seen < time]
            pair = sorted(within, key=lambda track: -track.usual_size.prod())[:2]
            if len(pair) == 2 and pair[0].is_passing(pair[1]):
                _share_out(region, pair, time, field)
            else:
                single.append(region)
        return single


def _share_out(region: Region, pair: list[Track], time: float, field: Field) -> None:
    """Let each track coast on with its share of the pixels."""
    boxes, costs = [track.coasted(time, region.box) for track in pair], []
    for track, box in zip(pair, boxes, strict=True):
        is_outside = ((region.pixels < box[:2]) | (region.pixels > box[:2] + box[2:])).any(axis=1)
        unlikeness = np.linalg.norm(field.velocities(region.pixels) - track.usual_velocity, axis=1)
        costs.append(np.where(is_outside, np.inf, unlikeness))
    for number, (track, box) in enumerate(zip(pair, boxes, strict=True)):
        if len(pixels := region.pixels[np.argmin(costs, axis=0) == number]) >= LEAST_AREA:
            track.see(replace(field.region(pixels), box=box, velocity=track.usual_velocity), time, alone=False)


def _is_cut_off(part: Region, main: Region, former_height: float) -> bool:
    """Whether a part may be the same animal behind a post: beside it, not below it as a shadow is, and as clear."""
    ends = np.minimum(part.box[:2] + part.box[2:], main.box[:2] + main.box[2:])
    across, down = np.maximum(part.box[:2], main.box[:2]) - ends
    return bool(
        across < WIDEST_GAP * max(*main.box[2:], former_height)  # Little may be left of the main region.
        and -down > INSIDE * part.box[3]
        and part.strength > FAINTEST_PART * main.strength
    )
