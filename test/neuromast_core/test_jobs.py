import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest

from neuromast_core import workers
from neuromast_core.errors import InputError
from neuromast_core.jobs import open_study
from neuromast_core.workers import Workers
from own_jobs import score_seed
from trials import environment, wait_until

HERE = Workers(1)


def study(out, where, jobs, plan=None):
    with open_study(out, plan or {}, where) as begun:
        return begun.run(jobs)


def scores(folder=None):
    return {f"seed {seed}": partial(score_seed, seed, folder) for seed in range(4)}


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    results = study(tmp_path_factory.mktemp("alone") / "study", HERE, scores())
    assert len({str(result) for result in results.values()}) == 4
    return results


@contextmanager
def scheduler():
    from distributed import LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": True}
    with LocalCluster(n_workers=0, **options) as cluster:
        yield cluster.scheduler_address


def test_local_cores_give_the_single_process_result(tmp_path, alone):
    assert study(tmp_path / "study", Workers(2), scores()) == alone
    assert not list((tmp_path / "study").iterdir())


def test_a_cluster_gives_the_single_process_result_though_a_worker_is_killed(tmp_path, alone):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", "--no-nanny", "--no-dashboard"]
    options = ["--nthreads", "1", "--host", "127.0.0.1", "--local-directory", tmp_path / "dask"]
    with scheduler() as address, ThreadPoolExecutor(1) as background:
        pair = [subprocess.Popen([*command, address, *options], env=environment()) for _ in "ab"]
        try:
            where = Workers(cluster=address)
            result = background.submit(study, tmp_path / "study", where, scores(tmp_path))
            wait_until(lambda: any(tmp_path.glob("?.[0-9]*")) or result.done())
            seed, victim = next(tmp_path.glob("?.[0-9]*")).name.split(".")
            assert int(victim) in [worker.pid for worker in pair]
            os.kill(int(victim), signal.SIGKILL)
            (tmp_path / "go").touch()
            assert result.result(120) == alone
            assert len(list(tmp_path.glob(f"{seed}.*"))) == 2  # the other took its job over
        finally:
            (tmp_path / "go").touch()
            for worker in pair:
                worker.kill()
                worker.wait()


def interrupt():
    raise KeyboardInterrupt


def test_an_interrupted_study_resumes_without_repeating_a_job(tmp_path):
    out, plan = tmp_path / "study", {"--seeds": 2}
    with pytest.raises(KeyboardInterrupt):
        study(out, HERE, {"a": lambda: 1, "b": interrupt}, plan)
    with pytest.raises(InputError, match="unfinished study with another --seeds"):
        study(out, HERE, {}, {"--seeds": 3})
    assert study(out, HERE, {"a": interrupt, "b": lambda: 2}, plan) == {"a": 1, "b": 2}
    with pytest.raises(InputError, match="never overwritten"):
        study(out, HERE, {}, plan)


def test_a_damaged_result_is_found_again(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        study(tmp_path / "study", HERE, {"a": lambda: [1, 2], "b": interrupt})
    [kept] = tmp_path.glob("study/*/job_*")
    kept.write_bytes(bytes(kept.stat().st_size))
    assert study(tmp_path / "study", HERE, {"a": lambda: [1, 2]}) == {"a": [1, 2]}


def test_two_processes_cannot_share_a_study(tmp_path):
    with open_study(tmp_path / "study", {}, HERE), pytest.raises(InputError, match="at work"):
        study(tmp_path / "study", HERE, {})


def test_a_cluster_that_is_absent_or_empty_is_named_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "CLUSTER_PATIENCE", 1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            study(tmp_path / "study", Workers(cluster=address), scores())
    monkeypatch.setattr(workers, "CLUSTER_PATIENCE", 3)
    with scheduler() as address, pytest.raises(InputError, match="has no workers"):
        study(tmp_path / "study", Workers(cluster=address), scores())
    assert not list(tmp_path.iterdir())
