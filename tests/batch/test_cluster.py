"""`detect --scheduler` against a real Dask scheduler and workers on loopback."""

import json
import socket

import psutil
import pytest

distributed = pytest.importorskip("distributed")

# Dask tries a killed worker for this long, if it held a result.
QUIET = {"DASK_LOGGING__DISTRIBUTED": "critical", "DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "5s"}


def start_cluster(survey, workers):
    file, loopback = survey.home / "scheduler.json", ("--host", "127.0.0.1", "--no-dashboard")
    # Even without a dashboard, each serves a health page, which by default is open to every interface.
    quiet = (*loopback, "--dashboard-address", "127.0.0.1:0", "--scheduler-file", file)
    scheduler = survey.start("dask", "scheduler", "--port", 0, *quiet, **QUIET)
    started = [
        survey.start(
            *("dask", "worker", "--nthreads", 1, "--no-nanny", "--local-directory", survey.home, *quiet),
            BIOVIEWER_CACHE=str(survey.home / f"machine{number}"),
            MALLOC_TRIM_THRESHOLD_="65536",  # as under a nanny
            **QUIET,
        )
        for number in range(workers)
    ]
    survey.wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
    return scheduler, started, json.loads(file.read_text())["address"]


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(survey, tmp_path):
    for name, count in {"a": 20, "crashes": 20, "gated": 170, "z": 30}.items():
        survey.add(f"{name}.mp4", count)
    (survey.folder / "broken.mp4").write_text("not a video")
    scheduler, workers, address = start_cluster(survey, 2)
    survey.gate.touch()
    run = survey.detect("--scheduler", address, "--csv", tmp_path / "cluster.csv")
    survey.wait_until(lambda: len(survey.events("waits")) == 2)
    for process in (scheduler, *workers):
        assert {each.laddr.ip for each in process.net_connections()} == {"127.0.0.1"}
    decoders = [psutil.Process(pid) for pid, _ in survey.events("waits")]
    assert {decoder.ppid() for decoder in decoders} == {worker.pid for worker in workers}
    assert not any("MALLOC_TRIM_THRESHOLD_" in decoder.environ() for decoder in decoders)
    orphans = workers[0].children()
    workers[0].kill()
    survey.wait_for_end(orphans)
    survey.gate.unlink()
    on_cluster = survey.finish(run)
    assert on_cluster[0] == 1 and "3 done, 0 incomplete, 2 failed" in on_cluster[2] and workers[1].poll() is None

    # The results came home, so nothing is tracked again without the cluster.
    tracked = survey.events("tracked")
    assert survey.run()[:2] == on_cluster[:2] and survey.events("tracked") == tracked
    assert survey.run("--no-cache", "--csv", tmp_path / "local.csv")[:2] == on_cluster[:2]
    assert (tmp_path / "cluster.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


def test_a_cluster_without_workers_is_waited_for_and_a_lost_scheduler_ends_the_run(survey):
    survey.add("a.mp4")
    scheduler, _, address = start_cluster(survey, 0)
    run = survey.detect("--scheduler", address)
    assert "Waiting for a worker" in run.stderr.readline()
    scheduler.kill()
    code, _, err = survey.finish(run)
    assert code == 1 and "was lost" in err and "Traceback" not in err
    assert not list(survey.folder.glob("*.json"))  # The video is not to blame.


def test_a_restarted_cluster_blames_neither_the_video_nor_the_installation(survey):
    survey.add("a.mp4")
    *_, address = start_cluster(survey, 0)
    run = survey.detect("--scheduler", address)
    with distributed.Client(address, set_as_default=False) as client:
        survey.wait_until(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
        client.restart()
    code, _, err = survey.finish(run)
    assert code == 1 and "again to resume" in err and not list(survey.folder.glob("*.json"))


def test_an_address_where_nothing_answers_gets_one_sentence(monkeypatch):
    from bioviewer import BioviewerError
    from bioviewer.analysis.parallel import cluster

    monkeypatch.setattr(cluster, "CONNECTING_SECONDS", 0.2)
    with socket.socket() as closed, pytest.raises(BioviewerError, match="No Dask scheduler answers"):
        closed.bind(("127.0.0.1", 0))
        cluster.ClusterPool(f"tcp://127.0.0.1:{closed.getsockname()[1]}")
