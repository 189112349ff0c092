import numpy as np
import pytest
from footage import encode
from hypothesis import given
from hypothesis import strategies as st

from bioviewer.behaviour.discovery import Interval
from bioviewer.ethogram.drafting import Draft, modifiers_as_text, modifiers_from_text
from bioviewer.ethogram.naming import Namer
from bioviewer.labels.ethogram import Behaviour, Ethogram, Subject
from bioviewer.labels.model import Event
from bioviewer.video import open_video

GAITS = Ethogram(behaviours=(Behaviour(name="walk", excludes=("run",)), Behaviour(name="run")))


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    """Two animals that pass each other in 12 s: their tracks, and four intervals of each."""
    video = open_video(encode(tmp_path_factory.mktemp("naming") / "pair.mp4", count=300))
    paths = {1: [(x / 3, 10, 20, 20) for x in range(300)], 2: [(100 - x / 3, 35, 20, 20) for x in range(300)]}

    def interval(track, first, stop):
        return Interval(video, track, first, stop - 1, np.array(paths[track][first:stop]), 1, None, None)

    return [interval(t, 0, 300) for t in paths], [interval(t, f, f + 75) for t in paths for f in range(0, 300, 75)]


@given(st.lists(st.tuples(st.integers(0, 7), st.sampled_from(["walk", "run", ""])), max_size=16))
def test_each_interval_keeps_its_last_name_through_saving(pair, namings):
    (tracks, intervals), events, names = pair, (), [""] * 8
    for row, name in namings:
        (namer := Namer(events, tracks)).rename(intervals[row], name, GAITS)
        events, names[row] = namer.events, name
    assert [Namer(events, tracks).name_of(interval) for interval in intervals] == names
    bouts = sum(bool(name) and (row % 4 == 0 or names[row - 1] != name) for row, name in enumerate(names))
    assert len(events) == bouts and sum(e.stop - e.start for e in events) == pytest.approx(3 * sum(map(bool, names)))


def test_naming_leaves_what_was_scored_by_hand(pair):
    tracks, intervals = pair
    own = (Event(behaviour="run", start=0, stop=1, comment="sure"), Event(behaviour="call", start=2))
    namer = Namer(own, tracks)
    assert namer.name_of(intervals[0]) == ""
    namer.rename(intervals[0], "walk", GAITS)
    spans = [(e.behaviour, e.start, e.stop and round(e.stop, 3)) for e in namer.events]
    assert spans == [("run", 0, 1), ("walk", 1, 3), ("call", 2, None)]
    assert set(own) < set(namer.events) and namer.name_of(intervals[0]) == "walk"


def test_a_draft_follows_renamings_and_names_what_is_wrong():
    draft = Draft(GAITS)
    draft.rename(0, "run")
    assert draft.problem() == "The name “run” is used twice."
    draft.rename(1, "walk")
    draft.add(Subject), draft.add(Behaviour), draft.rename(3, "nap")
    assert draft.renamings(Behaviour) == {"walk": "run", "run": "walk"} and not draft.problem()
    assert [(b.name, b.key, b.excludes) for b in draft.finished().behaviours][1:] == [
        ("walk", "", ("run",)),
        ("nap", "n", ()),
    ]
    draft.change(2, key="n")
    assert "the same key" in draft.problem()


def test_modifiers_are_typed_a_question_a_line():
    sets = modifiers_from_text("side: left , right,\n\nfood (several): seed, leaf\nheight:\nup, down")
    assert [(s.name, len(s.values), s.several) for s in sets] == [
        ("side", 2, False),
        ("food", 2, True),
        ("height", 0, False),
        ("", 2, False),
    ]
    assert modifiers_from_text(modifiers_as_text(sets)) == sets
