import os
import time
from dataclasses import dataclass

import numpy as np
import pytest
from typer.testing import CliRunner

from bioviewer.analysis.cache.records import Cache
from bioviewer.analysis.cache.shelf import CacheSettings, Shelf
from bioviewer.analysis.jobs import Tracked
from bioviewer.cli import app


@dataclass
class Noise:
    values: np.ndarray


def noise(size):
    return Noise(np.frombuffer(np.random.default_rng(0).bytes(size), np.uint8))


def size_on_disk(folder):
    return sum(path.stat().st_size for path in folder.rglob("*.npz"))


def grow_older(folder, seconds):
    for path in folder.rglob("*.npz"):
        os.utime(path, (time.time(), path.stat().st_mtime - seconds))


def test_the_cache_stays_under_its_limit_and_keeps_what_is_in_use(cold_cache):
    CacheSettings(limit=10**6).save()
    for key in range(30):
        Cache().store(noise(100_000), key)
        grow_older(cold_cache, 10)
        assert Cache().load(Noise, 0) and size_on_disk(cold_cache) <= 10**6
    assert [key for key in range(30) if Cache().load(Noise, key)][-7:] == list(range(23, 30))


def test_trajectories_go_before_results(cold_cache):
    CacheSettings(limit=10**6).save()
    cache = Cache()
    for key in range(30):
        cache.store(Tracked(noise(100_000), False), key)
        cache.store(noise(5000), key)
        grow_older(cold_cache, 10)
    assert all(cache.load(Noise, key) for key in range(30))
    assert not cache.load(Tracked, 0, record=Noise) and cache.load(Tracked, 29, record=Noise)


def test_storing_does_not_list_a_cache_that_has_room(cold_cache, monkeypatch):
    Cache().store(noise(10), "first")
    monkeypatch.setattr(Shelf, "entries", lambda _: pytest.fail("listed"))
    Cache().store(noise(10), "second")
    assert Cache().load(Noise, "second")


def test_no_wrong_byte_gives_a_wrong_record(cold_cache):
    cache, record = Cache(), noise(200)
    cache.store(record, 0)
    (path,) = cold_cache.rglob("*.npz")
    whole, misses = path.read_bytes(), 0
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :])
        loaded = cache.load(Noise, 0)
        misses += loaded is None
        assert loaded is None or np.array_equal(loaded.values, record.values)
    assert misses > 200


def test_the_command_shows_limits_and_clears(cold_cache):
    def command(*options):
        result = CliRunner().invoke(app, ["cache", *options])
        return result.exit_code, " ".join(result.stdout.split())

    assert "entries 0" in command("--clear")[1]
    for key in range(5):
        Cache().store(noise(400_000), key)
    (cold_cache / "mine.txt").write_text("not the cache's")
    assert command() == (0, f"folder {cold_cache} entries 5 size 2.0 MB limit 10.0 GB")
    assert "entries 3" in command("--limit", "1.5 mb")[1] and "limit 1.5 MB" in command()[1]
    assert [command("--limit", size)[0] for size in ("20", "1,5GB", "lots", "-3GB")] == [2] * 4
    assert "entries 0" in command("--clear")[1] and not size_on_disk(cold_cache)
    assert (cold_cache / "mine.txt").exists()
