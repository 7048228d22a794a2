"""Where jobs run: this process, the local cores, or a Dask cluster."""

import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Executor, Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing import Pipe, get_context
from multiprocessing.connection import Connection
from typing import Any

import neuromast_core
from neuromast_core.errors import InputError
from neuromast_core.extras import require
from neuromast_core.threads import cores, one_thread

CLUSTER_PATIENCE = 10  # s for a scheduler to answer, and then for a first worker to join it

Job = Callable[[], Any]
"""A `functools.partial` of a module's function. It draws only on its own seed, and since it may
run on another host, it writes no file of the study and returns all that it found as JSON data."""

Arguments = tuple[object, ...]
KILLED = "its process crashed, or was killed"
_OUT_OF_MEMORY = "a worker was killed, perhaps for memory; run this again, with fewer --workers"

_turn = threading.Lock()


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """Local processes; by default one a core."""
    cluster: str | None = None
    """The address of a Dask scheduler, to use in their place."""

    def finish(self, jobs: Mapping[str, Job]) -> Generator[tuple[str, Any], None, None]:
        """Each job's name and result, as it ends."""
        count = min(self.count or cores(), len(jobs))
        if not jobs or (count == 1 and not self.cluster):
            for name, job in jobs.items():
                yield name, _perform(job, neuromast_core.__version__)
            return
        with closing(self._ended(jobs, count)) as ended:
            for name, future in ended:
                if self._lost_its_worker(future):
                    raise ChildProcessError(_OUT_OF_MEMORY)
                yield name, future.result()

    def outlast(
        self, jobs: Mapping[str, Callable[[Any], Any]], shared: object
    ) -> Generator[tuple[str, Any], None, None]:
        """As `finish`, for jobs that may crash their process, and then give `KILLED` as a result.

        Each is called with `shared`, which a cluster is sent only once.
        """
        waiting, suspects = dict(jobs), 0
        while waiting:
            # A crash ends the whole local pool, so the jobs that it had begun are tried singly.
            batch = dict(islice(waiting.items(), 1 if suspects else None))
            count, suspects = min(self.count or cores(), len(batch)), max(suspects - 1, 0)
            with closing(self._ended(batch, count, shared)) as ended:
                for name, future in ended:
                    killed = self._lost_its_worker(future)
                    if killed and not self.cluster and len(batch) > 1:
                        suspects = count
                        break
                    del waiting[name]
                    yield name, KILLED if killed else future.result()

    def _ended(
        self, jobs: Mapping[str, Callable[..., Any]], count: int, *shared: object
    ) -> Generator[tuple[str, Future[Any]], None, None]:
        place = _cluster(self.cluster, shared) if self.cluster else _local(count, shared)
        with place as (executor, arguments):
            names = {
                executor.submit(_perform, job, neuromast_core.__version__, *arguments): name
                for name, job in jobs.items()
            }
            for future in as_completed(names):
                yield names.pop(future), future  # so that results do not pile up in memory

    def _lost_its_worker(self, future: Future[Any]) -> bool:
        if not self.cluster:
            return isinstance(future.exception(), BrokenProcessPool)
        from distributed import KilledWorker

        return isinstance(future.exception(), KilledWorker)


def _perform(job: Callable[..., Any], version: str, *shared: object) -> Any:
    if version != neuromast_core.__version__:
        raise InputError(
            f"a worker has neuromast {neuromast_core.__version__}; install {version} on every one"
        )
    # torch has one generator a process, which the threads of a Dask worker would share.
    with _turn, one_thread():
        return job(*shared)


@contextmanager
def _local(count: int, shared: Arguments) -> Iterator[tuple[Executor, Arguments]]:
    workers_end, own_end = Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, get_context("spawn"), _follow_parent, (workers_end,))
    try:
        with one_thread():  # workers start as jobs are given out
            yield pool, shared
    except BrokenProcessPool:  # while jobs were still being given out
        raise ChildProcessError(_OUT_OF_MEMORY) from None
    finally:
        own_end.close()  # `shutdown` alone would wait for the jobs that have begun
        pool.shutdown(cancel_futures=True)
        workers_end.close()


def _follow_parent(pipe: Connection) -> None:
    """Leave Ctrl-C to the parent, and end when it closes the pipe, as it does however it ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def wait() -> None:
        pipe.poll(None)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def _cluster(address: str, shared: Arguments) -> Iterator[tuple[Executor, Arguments]]:
    require("cluster")
    from distributed import Client

    try:
        client = Client(address, timeout=CLUSTER_PATIENCE, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"no Dask scheduler answers at {address}; give the address that `dask scheduler` "
            "printed, such as tcp://HOST:8786, or leave out --cluster"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CLUSTER_PATIENCE)
        except TimeoutError:
            raise InputError(
                f"the scheduler at {address} has no workers; start some with "
                f"`dask worker {address} --nthreads 1 --nworkers N`"
            ) from None
        # As the results of tasks, which unlike scattered data outlive the workers that hold them.
        sent = tuple(client.submit(partial(copy, each), pure=False) for each in shared)
        yield client.get_executor(pure=False), sent
