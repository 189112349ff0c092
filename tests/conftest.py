import os
import shutil
import signal

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["TERMINAL_WIDTH"] = "500"  # so that no message is wrapped in mid-phrase

import pytest
from hypothesis import settings

from bioviewer.labels.storage import LabelStore
from bioviewer.scenes import actors
from bioviewer.scenes.demo import true_labels
from bioviewer.scenes.scene import Scene
from bioviewer.video import open_video

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")
# A shell starts background jobs deaf to Ctrl+C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, shared_cache, monkeypatch):
    monkeypatch.setenv("BIOVIEWER_CACHE", str(shared_cache))
    monkeypatch.setenv("BIOVIEWER_DATA", str(tmp_path / "data"))


@pytest.fixture
def cold_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BIOVIEWER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def walk():
    """A walker and a toy car."""
    return Scene([actors.walker(250 + 440j, 90), actors.toy_car(800 + 130j, -90)], seconds=4, fps=25)


@pytest.fixture(scope="session")
def rendered_walk(walk, tmp_path_factory):
    return walk.write(tmp_path_factory.mktemp("walk") / "walk.mp4")


@pytest.fixture
def walk_file(rendered_walk, tmp_path):
    """A copy of its own, so that each test starts without labels."""
    (tmp_path / "videos").mkdir()
    return shutil.copyfile(rendered_walk, tmp_path / "videos" / "walk.mp4")


@pytest.fixture(scope="session")
def rendered_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("labelled")
    for seed in range(4):
        walker = actors.walker(200 + 30 * seed + 480j, 170 + 15 * seed, 290 - 10 * seed, seed)
        scene = Scene([walker, actors.toy_car(800 + 110j, -200 - 10 * seed, 200, seed)], seconds=1.6, seed=seed)
        video = open_video(scene.write(folder / f"clip{seed}.mp4"))
        LabelStore(video).save(true_labels(scene, video))
    return folder


@pytest.fixture
def labelled_folder(rendered_folder, tmp_path):
    """Four clips of a walker and a car, every frame labelled and checked."""
    return shutil.copytree(rendered_folder, tmp_path / "labelled")
