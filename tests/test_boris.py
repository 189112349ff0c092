import csv
import json
import math
import random
import shutil
import sys

import pytest
from footage import encode

from bioviewer import LabelError
from bioviewer.analysis.behaviours.scored import change_events, find_scored, import_events, load_ethogram
from bioviewer.cli import main
from bioviewer.ethogram.exchange import export_events, read_boris
from bioviewer.ethogram.observations import fit
from bioviewer.labels.ethogram import Behaviour, Ethogram, ModifierSet, Subject
from bioviewer.labels.model import Event

# One observation over a.mp4 (4 s) and then b.mp4 (6 s), with a time offset of 100 s where the layout has one.
NOW = "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,Modifier #1,Behavior type,"
DAWN = "dawn,player #1:C:\\den\\a.mp4;C:\\den\\b.mp4|player #2:c.mp4,100,4.000;6.000|9.000,"
LAYOUTS = {
    "aggregated.csv": f"""{NOW}Start (s),Stop (s),Duration (s),Media file name,Comment start,Comment stop
{DAWN}No focal subject,dig,deep,STATE,101.000,105.000,4.000,a.mp4,wet,
{DAWN}vixen,bark,None,POINT,107.500,107.500,NA,b.mp4,,
""",
    "tabular.csv": f"""{NOW}Time,Media file name,Comment
{DAWN},dig,deep,START,101.000,a.mp4,wet
{DAWN},dig,deep,STOP,105.000,b.mp4,
{DAWN}vixen,bark,,POINT,107.500,b.mp4,
""",
    "old-aggregated.tsv": """Observation id,Media file,Total length,Subject,Behavior,Modifiers,Behavior type,\
Start (s),Stop (s),Comment start
dawn,b.mp4,10.000,vixen,bark,,POINT,7.500,7.500,
dawn,a.mp4,10.000,No focal subject,dig,deep,STATE,1.000,5.000,wet
""".replace(",", "\t"),
    "old-tabular.csv": """Observation id,dawn,,
,,,
Time offset (s),100.0,,
Time,Media file path,Total length,Subject,Behavior,Modifier 1,Comment,Status
101.000,/den/a.mp4,10.000,,dig,deep,wet,START
105.000,/den/b.mp4,10.000,,dig,deep,,STOP
107.500,/den/b.mp4,10.000,vixen,bark,,,POINT
""",
    "den.boris": json.dumps(
        {
            "behaviors_conf": {
                "0": {"code": "dig", "type": "State event", "modifiers": {"0": {"values": ["deep (d)"]}}},
                "1": {"code": "bark", "type": "Point event", "modifiers": ""},
            },
            "observations": {
                "dawn": {
                    "time offset": 100,
                    "file": {"1": ["den/A.MP4", "den/b.mp4"], "2": []},
                    "media_info": {"length": {"den/A.MP4": 4.0}},
                    "events": [
                        [101, "", "dig", "deep", "wet", 25],
                        [105, "", "dig", "deep", ""],
                        [107.5, "vixen", "bark", "None", "", "NA"],
                    ],
                },
                "stills": {"type": "IMAGES", "events": [[math.nan, "", "bark", "", "", 3, "x.jpg"]]},
            },
        }
    ),
}
EXPECTED = [
    [("dig", 1, 4, "", ("deep",), "wet")],
    [("dig", 0, 1, "", ("deep",), "wet"), ("bark", 3.5, None, "vixen", (), "")],
]


@pytest.fixture(scope="module")
def rendered_den(tmp_path_factory):
    folder = tmp_path_factory.mktemp("den")
    encode(folder / "a.mp4", count=100), encode(folder / "b.mp4", count=150)
    return folder


@pytest.fixture
def den(rendered_den, tmp_path):
    return shutil.copytree(rendered_den, tmp_path / "den")


def saved(folder, name, text=None):
    (folder / name).write_text(text or LAYOUTS[name], encoding="utf-8")
    return folder / name


def held(folder):
    return [
        [
            (e.behaviour, round(e.start, 2), e.stop and round(e.stop, 2), e.subject, e.modifiers, e.comment)
            for e in each.events
        ]
        for each in find_scored(folder)
    ]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_events_and_importing_twice_adds_none(den, name):
    for _ in range(2):
        import_events(saved(den, name), find_scored(den))
        assert held(den) == EXPECTED
    ethogram = load_ethogram(den)
    assert ethogram.behaviour("bark").point and ethogram.behaviour("dig").modifiers[0].values == ("deep",)


@pytest.mark.parametrize("name", ["aggregated.csv", "old-aggregated.tsv", "den.boris"])
def test_a_later_video_gets_its_own_times_without_the_earlier_one(den, name):
    (den / "a.mp4").unlink()
    import_events(saved(den, name), find_scored(den))
    assert held(den) == EXPECTED[1:]


def test_a_spreadsheets_way_of_saving_reads_the_same(den):
    text = "\ufeffFoxes;;\n\n" + LAYOUTS["old-aggregated.tsv"].replace("\t", ";").replace(".000", ",000").upper()
    import_events(saved(den, "excel.csv", text.replace("7.500", "0:07,5")), find_scored(den))
    assert [[row[:3] for row in rows] for rows in held(den)] == [[("DIG", 1, 4)], [("DIG", 0, 1), ("BARK", 3.5, None)]]


def test_a_state_never_stopped_lasts_to_the_end_and_is_reported(den):
    text = "Time,Behavior,Status\n1,dig,START\n50,bark,POINT\n"
    summary = import_events(saved(den, "open.csv", text), find_scored(den / "a.mp4")).summary()
    assert held(den)[0] == [("dig", 1, 4, "", (), "")]
    assert "outside the videos here: 1" in summary and "to the end: 1" in summary


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,x\n1,2\n", "no line with the columns Behavior"),
        ("Time,Behavior,Status\n1,dig,STOP\n2,dig,START\n", "do not alternate"),
        ("Time,Behavior\n1,dig\n", "line 2: its behaviour type"),
        ("Behavior,Start (s),Stop (s)\ndig,soon,2\n", "line 2: “soon” is not a number"),
        ("Behavior,Start (s),Stop (s)\ndig,3,2\n", "stops before it starts"),
        ("Media file,Total length,Behavior,Start (s),Stop (s)\nb.mp4,10,dig,5,6\n", "does not say when each begins"),
        ("Observation id,Media file,Behavior,Start (s),Stop (s)\nx,a.mp4,dig,1,2\ny,a.mp4,dig,1,3\n", "“x”, “y”"),
        ("Media file,Behavior,Start (s),Stop (s)\nz.mp4,dig,1,2\n", "names none of these videos"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named_and_changes_nothing(den, text, cause):
    with pytest.raises(LabelError, match=cause):
        import_events(saved(den, "bad.csv", text), find_scored(den))
    assert held(den) == [[], []]


@pytest.mark.parametrize("name", LAYOUTS)
def test_damaged_files_are_read_or_refused_cleanly(den, name):
    rng, refused, videos = random.Random(0), 0, find_scored(den)
    junk = ["", "-", "NaN", "1e999", "null", "[]", "{}", '"', ",", "\n", "\0", ";", "|", ":", "9" * 400, "é"]
    for _ in range(120):
        text = LAYOUTS[name]
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(junk) + text[at + rng.randrange(6) :]
        try:
            study = read_boris(saved(den, name, text))
            fit(study.observations, [each.video for each in videos], videos[0].video)
        except LabelError:
            refused += 1
    assert 0 < refused < 120


@pytest.mark.parametrize("name", ["out.csv", "out.boris"])
def test_exports_come_back_whole_into_folders_with_repeated_names(den, tmp_path, name):
    (den / "north").mkdir()
    (den / "b.mp4").rename(den / "north" / "a.mp4")
    copy = shutil.copytree(den, tmp_path / "elsewhere" / "den")
    ethogram = Ethogram(
        behaviours=(Behaviour(name="=dig", key="d", modifiers=(ModifierSet(values=("x",)),) * 2, excludes=("nap",)),),
        subjects=(Subject(name="Zoë", key="1"),),
    )
    events = (
        Event(behaviour="=dig", start=0, stop=1, subject="Zoë", modifiers=("", "x"), comment='a "b",\nc'),
        Event(behaviour="nap", start=1, stop=2),
        Event(behaviour="nap", start=2, stop=3),
        Event(behaviour="bark", start=2.5),
    )
    for count, each in enumerate(find_scored(den)):
        change_events(each.video, lambda _, count=count: events[count:])
    export_events(find_scored(den), den / name, ethogram)
    import_events(den / name, find_scored(copy))
    assert held(copy) == held(den)
    if name == "out.boris":
        assert load_ethogram(copy).behaviours[0] == ethogram.behaviours[0]
    else:
        assert ",'=dig," in (den / name).read_text(encoding="utf-8")


def test_boris_gets_marks_that_pair_even_when_two_animals_do_one_thing(den):
    spans = ((0, 2), (1, 3), (2, 4))
    change_events(find_scored(den)[0].video, lambda _: tuple(Event(behaviour="nap", start=a, stop=b) for a, b in spans))
    export_events(find_scored(den), den / "out.boris")
    marks = json.loads((den / "out.boris").read_text())["observations"]["a.mp4"]["events"]
    assert [mark[:2] for mark in marks] == [[0, ""], [1, "animal 2"], [1.999, ""], [2, ""], [3, "animal 2"], [4, ""]]


def test_the_command_imports_budgets_and_exports(den, monkeypatch, capsys):
    outputs = ["--budget", den / "budget.csv", "--csv", den / "events.csv", "--boris", den / "out.boris"]
    arguments = ["bioviewer", "events", den, "--import", saved(den, "den.boris"), *outputs]
    monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == 0 and "40.0%" in capsys.readouterr().out
    rows = list(csv.reader((den / "budget.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert rows[1:] == [["dig", "", "2", "4.000", "2.000", "1.414", "0.4000"], ["bark", "", "1", "", "", "", ""]]
    assert [len(read_boris(den / name).observations) for name in ("events.csv", "out.boris")] == [2, 2]
