import numpy as np
import pytest
from footage import encode
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from bioviewer.ethogram.agreement import compare_events
from bioviewer.ethogram.budget import time_budget
from bioviewer.ethogram.events import Difference, Scored, frames_of, put, time_after
from bioviewer.labels.ethogram import Behaviour, Ethogram, Subject
from bioviewer.labels.model import Event
from bioviewer.video import open_video

GAITS = Ethogram(behaviours=(Behaviour(name="walk", excludes=("run",)), Behaviour(name="run"), Behaviour(name="eat")))


def event(behaviour, start, stop=None, **fields):
    return Event(behaviour=behaviour, start=start, stop=stop, **fields)


def spans(events):
    return [(e.behaviour, e.start, e.stop) for e in events]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return open_video(encode(tmp_path_factory.mktemp("events") / "ten.mp4", count=250))


def test_a_state_takes_its_time_from_rivals_only_and_joins_its_like():
    events = (event("walk", 0, 6), event("eat", 0, 6), event("walk", 0, 6, subject="cub"), event("run", 3, 4))
    events, new = put(events[:3], events[3], GAITS)
    assert spans(events) == [("eat", 0, 6), ("walk", 0, 3), ("walk", 0, 6), ("run", 3, 4), ("walk", 4, 6)]
    events, new = put(events, event("walk", 3, 4), GAITS)
    assert spans(events) == [("eat", 0, 6), ("walk", 0, 6), ("walk", 0, 6)] and new.stop == 6


def test_an_edit_leaves_alone_two_animals_discovered_together():
    both = (event("walk", 0, 4, box=(0, 0, 9, 9)), event("walk", 1, 5, box=(50, 0, 9, 9)))
    assert set(both) < set(put(both, event("run", 2, 3), GAITS)[0])
    assert spans(put(both[:1], event("run", 2, 9), GAITS)[0]) == [("walk", 0, 2), ("run", 2, 9)]


@given(st.lists(st.tuples(st.sampled_from(["walk", "run"]), st.integers(0, 20), st.integers(1, 8)), max_size=12))
def test_exclusive_states_match_painting_them_in_turn_and_every_edit_can_be_taken_back(strokes):
    events, painted = (), [""] * 30
    for name, start, length in strokes:
        before, events = events, put(events, event(name, start, start + length), GAITS)[0]
        assert (-Difference.between(before, events)).applied(events) == before
        painted[start : start + length] = [name] * length
    assert ["".join(e.behaviour for e in events if e.start <= t < e.stop) for t in range(30)] == painted


def test_frames_survive_rounding_to_thousandths(tmp_path):
    video = open_video(encode(tmp_path / "uneven.mp4", stamps=[0, 1, 2, 7, 8, 20, 21]))
    for first in range(7):
        for last in range(first, 7):
            start, stop = round(video.times[first], 3), round(time_after(last, video), 3)
            assert frames_of(event("walk", start, stop), video) == (first, last)


def test_an_ethogram_gives_newcomers_their_own_keys_and_colours():
    mine = Ethogram(behaviours=(Behaviour(name="walk", key="w"),))
    both = mine.including([Behaviour(name="wave", key="w"), Behaviour(name="walk")], [Subject(name="cub", key="1")])
    assert [entry.key for entry in both.entries] == ["w", "", "1"]
    assert both.behaviours[0].colour != both.behaviours[1].colour and both.free_key("wave") == "a"


def test_the_time_budget(video):
    first = (event("walk", 0, 1), event("walk", 2, 5, subject="cub"), event("call", 3))
    videos = [Scored(video, first), Scored(video, (event("walk", 0, 2),)), Scored(video, ())]
    rows = {row.behaviour: row for row in time_budget(videos, GAITS)}
    walk = rows["walk"]
    assert (walk.count, walk.total, walk.mean, walk.deviation, walk.share) == pytest.approx((3, 6, 2, 1, 0.3))
    assert (rows["run"].count, rows["run"].total, rows["run"].mean) == (0, 0, None)
    assert (rows["call"].count, rows["call"].total) == (1, None)
    apart = time_budget(videos, by_subject=True)
    assert [(row.subject, row.count, row.total) for row in apart if row.behaviour == "walk"] == [
        ("", 2, 3),
        ("cub", 1, 3),
    ]


@pytest.mark.parametrize("rate", [10, 25, 60])
def test_near_identical_coders_agree_at_any_rate(rate):
    mine = [event("walk", t, t + 4) for t in range(0, 60, 10)] + [event("call", t + 5.0) for t in range(0, 60, 10)]
    yours = [event(e.behaviour, e.start + 0.1, e.stop and e.stop + 0.1) for e in mine]
    agreement = compare_events(mine, yours, np.arange(60 * rate) / rate)
    assert agreement.kappa == pytest.approx(0.955, abs=0.01) and agreement.event_f1 == 1
    assert compare_events(mine, yours, np.arange(60 * rate) / rate, tolerance=0.05).event_f1 == 0


def test_kappa_is_cohens_and_events_match_one_to_one():
    mine, yours = [event("walk", 0, 4), event("run", 4, 7)], [event("walk", 0, 2), event("run", 2, 9)]
    expected = cohen_kappa_score(list("wwwwrrr..."), list("wwrrrrrrr."))
    assert compare_events(mine, yours, np.arange(10.0)).kappa == pytest.approx(expected)
    calls = [[event("call", t) for t in times] for times in ((1, 1.4, 1.5), (0.6, 1.1))]
    (row,) = compare_events(*calls, np.arange(10.0)).behaviours
    assert (row.kappa, row.matched, row.only_first, row.only_second) == (None, 2, 1, 0)
