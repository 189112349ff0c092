import json
import random
import re
import subprocess
import sys

import pytest
from PIL import Image
from samples import exported

from bioviewer import LabelError, export_labels, import_labels
from bioviewer.files import MOST_BYTES
from bioviewer.labels.formats import FORMATS
from bioviewer.labels.model import Labels

WORDS = [
    b"",
    b"-1",
    b"0",
    b"1e309",
    b"1e300",
    b"NaN",
    b"9" * 5000,
    b"4000000000",
    b"0.5",
    b"1e-320",
    b"null",
    b"[]",
    b"{}",
]
WORDS += [b'"', b'""', b"true", b"<a>", b"&", b"\x00", b"\xff", b"\n", b",", "²٣".encode(), b"\\ud800", b"\xed\xa0\x80"]
ROUNDS = 120


def damaged(content, chance):
    for _ in range(chance.choice([1, 1, 2, 4])):
        words = list(re.finditer(chance.choice([rb"-?[\d.]+", rb'"[^"]*"', rb"\w+", rb"[^\n]+", rb"(?s)."]), content))
        if words:
            start, end = chance.choice(words).span()
            new = chance.choice([chance.choice(WORDS)] * 3 + [chance.choice(words)[0], chance.randbytes(end - start)])
            content = content[:start] + new + (content[end:] if chance.random() < 0.95 else b"")
    return content


def foreign_shapes(path, name):
    """What other tools write, and bioviewer does not."""
    if name == "cvat":
        shapes = '<polygon frame="1" points="1,1;9,2;5,8"/>'
        shapes += '<mask frame="2" rle="1,3,2" left="5" top="6" width="3" height="2"/>'
        more = f'<track id="0" label="a">{shapes}</track>'
        more += '<image id="3"><box xtl="1" ytl="1" xbr="4" ybr="4" rotation="9"/></image>'
        path.write_bytes(path.read_bytes().replace(b"</annotations>", more.encode() + b"</annotations>"))
    elif name == "coco":
        document = json.loads(path.read_text())
        for shape in ([[1, 1, 9, 2, 5, 8]], {"size": [4, 4], "counts": "52203"}):
            document["annotations"].append({"image_id": 34, "segmentation": shape, "score": 0.5})
        path.write_text(json.dumps(document, indent=0))
    elif name == "viame":
        path.write_bytes(path.read_bytes() + b"0,a.png,3,1,1,9,8,0.5,-1,cod,0.5,(poly) 1 1 9 2 5 8\n")
    elif name == "yolo":
        (path / "labels/000033.txt").write_text("0 0.5 0.5 0.1 0.1\n1 0.1 0.1 0.5 0.1 0.5 0.6\n")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", [name for name, kind in FORMATS.items() if kind.read])
def test_any_damage_gives_labels_or_a_clear_error(labels, video, tmp_path, name):
    path = exported(labels.model_copy(update={"checked": ((32, 33),)}), video, tmp_path, name, keyframes=True)
    foreign_shapes(path, name)
    files = sorted(p for p in path.rglob("[!.]*.*") if p.suffix != ".jpg") if path.is_dir() else [path]
    outcomes = set()
    for seed in range(ROUNDS):
        chance = random.Random(seed)
        file = chance.choice(files)
        sound = file.read_bytes()
        file.write_bytes(damaged(sound, chance))
        try:
            found = import_labels(path, chance.choice([video, None]), format=chance.choice([name, None])).labels
            assert Labels.model_validate_json(found.model_dump_json()) == found
            if found.video.frames < 10_000:
                export_labels(found, None, tmp_path / f"{seed}", chance.choice(["csv", "cvat", "viame"]))
            outcomes.add("labels")
        except LabelError as error:
            assert len(str(error)) < 600
            outcomes.add("error")
        file.write_bytes(sound)
    assert outcomes == {"labels", "error"}


UNDER_A_CAP = """
import resource, sys
from pathlib import Path
from bioviewer import LabelError, import_labels
in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**29,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        print(path.name, "was read:", import_labels(path, size=(8000, 8000) if path.is_dir() else None).remarks)
    except LabelError as error:
        print(path.name, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_files_past_the_limits_are_refused_under_a_cap_on_memory_and_time(labels, tmp_path):
    def track(*shapes):
        return f'<annotations><track id="1" label="a">{"".join(shapes)}</track></annotations>'

    def coco(*masks):
        return json.dumps([{"image_id": 1, "segmentation": mask} for mask in masks])

    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    box = '<box frame="{}" keyframe="1" xtl="1" ytl="1" xbr="5" ybr="5"/>'.format
    mask = '<mask frame="{0}" rle="0,{2}" left="0" top="0" width="{1}" height="{1}"/>'.format
    own = json.loads(labels.model_dump_json())
    own["tracks"][1]["keyframes"][0]["mask"] = {"crop": [0, 0, 32768, 32768], "runs": [0, 2**30]}
    files = {
        "laughs.xml": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><annotations>&e12;</annotations>', "DOCTYPE"),
        "entity.xml": ('<!DOCTYPE a [<!ENTITY e SYSTEM "deep.xml">]><annotations>&e;</annotations>', "DOCTYPE"),
        "deep.xml": ("<annotations>" + "<a>" * 10**6, "32 levels"),
        "deep.json": ('{"annotations":' + "[" * 10**6, "recursion limit"),
        "deep own.json": ('{"format":"bioviewer-labels","tracks":' + "[" * 10**6, "recursion limit"),
        "far.txt": (f"{10**15},1,1,1,5,5", "the limit is 0 to 99,999,999"),
        "long.xml": (track(box(0), box(99_999_999)), "20,000,000 boxes"),
        "mask.xml": (track(mask(0, 30_000, 30_000**2)), "30000×30000"),
        "masks.xml": (track(*(mask(n, 8000, 8000**2) for n in range(1000))), "pixels of masks"),
        "mask.json": (coco({"size": [10**6, 10**6], "counts": [0, 10**12]}), "1000000×1000000"),
        "stripes.json": (coco({"size": [8000, 8000], "counts": [8000] * 8000}), "runs of masks"),
        "polygon.json": (coco([[0, 0, 30_000, 0, 0, 30_000]]), "30000×30000"),
        "own.json": (json.dumps(own), "32768×32768"),
        "large.csv": ("", "256 MB"),
        "00000.png": ("", "9000×9000"),
    }
    for name, (text, _) in files.items():
        (tmp_path / name).write_text(text)
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(MOST_BYTES + 1)
    Image.new("1", (9000, 9000)).save(tmp_path / "00000.png")
    command = [sys.executable, "-X", "utf8", "-c", UNDER_A_CAP, tmp_path]
    answers = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.splitlines()
    for (_, (_, cause)), answer in zip(sorted(files.items()), answers, strict=True):
        assert cause in answer
