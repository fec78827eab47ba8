"""What a job sees while it runs, and the places on this machine where it can run."""

import os
import signal
import threading
import time
from collections.abc import Callable, Collection
from concurrent import futures
from dataclasses import replace
from typing import Any, Protocol, TypeAlias

from sims.experiments.checkpoints import Checkpoint, CheckpointFile
from sims.experiments.store import Job, Record
from sims.support.errors import InputError
from sims.support.provenance import machine, versions

TICK = 0.25
"""Seconds between two looks at jobs that run elsewhere."""

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Abandoned(Exception):
    """Ends a job at its next checkpoint, where its command has stopped and cannot interrupt it."""


class Shelf(Protocol):
    """Where a running job finds and leaves its checkpoint."""

    def load(self) -> Checkpoint | None: ...
    def save(self, checkpoint: Checkpoint) -> None: ...


class Context:
    """What a job has besides its settings.

    `data` is what the caller shared with all jobs, `checkpoint` the state that this job saved last (None
    at a fresh start), and `hardware` goes into the record, with whatever the job adds to it.
    """

    def __init__(self, data: Any, shelf: Shelf) -> None:
        last = shelf.load()
        self.data = data
        self.checkpoint = last.state if last else None
        self.hardware: dict[str, Any] = machine()
        self._shelf = shelf
        self._start = time.perf_counter() - (last.seconds if last else 0.0)

    @property
    def seconds(self) -> float:
        return round(time.perf_counter() - self._start, 3)

    def save(self, state: bytes, done: float) -> None:
        """Keep `state` to resume from, and report that the share `done` of the job is finished."""
        if not 0 <= done <= 1:
            raise InputError(f"Expected the share of the job that is done in [0, 1], got {done}.")
        self._shelf.save(Checkpoint(state, float(done), self.seconds))


Work: TypeAlias = Callable[[dict[str, Any], Context], dict[str, Any]]
"""Computes a job's result from its settings."""


def perform(work: Work, job: Job, shelf: Shelf, data: Any) -> Record:
    """Do one job on one thread, because the last digits of a product depend on the number of threads."""
    from threadpoolctl import threadpool_limits

    context = Context(data, shelf)
    with threadpool_limits(1):
        result = work(dict(job.settings), context)
    software = versions("numpy", "numba", "torch")
    return Record(job.experiment, dict(job.settings), context.seconds, software, context.hardware, result)


class Pool(Protocol):
    """A place where jobs run."""

    def capacity(self) -> int:
        """How many jobs it should hold at once."""

    def submit(self, work: Work, job: Job, file: CheckpointFile) -> futures.Future[Record]: ...

    def wait(self, running: Collection[futures.Future[Record]]) -> None:
        """Return when one of the futures `running` is done, or after a tick."""

    def close(self) -> None:
        """Stop whatever still runs."""


class ThisProcess:
    """Runs a job at once, and calls `on_save` after each of its checkpoints."""

    def __init__(self, data: Any, on_save: Callable[[], None]) -> None:
        self._data, self._on_save = data, on_save

    def capacity(self) -> int:
        return 1

    def submit(self, work: Work, job: Job, file: CheckpointFile) -> futures.Future[Record]:
        future: futures.Future[Record] = futures.Future()
        future.set_result(perform(work, job, replace(file, on_save=self._on_save), self._data))
        return future

    def wait(self, running: Collection[futures.Future[Record]]) -> None:
        pass

    def close(self) -> None:
        pass


class Threads:
    """Threads of this process, for jobs that share one GPU."""

    def __init__(self, data: Any, count: int) -> None:
        from threadpoolctl import threadpool_limits

        self._data, self._count, self._closed = data, count, False
        self._limit = threadpool_limits(1)  # Else the first job to end would lift the others' limit.
        self._executor = futures.ThreadPoolExecutor(count)

    def capacity(self) -> int:
        return self._count

    def submit(self, work: Work, job: Job, file: CheckpointFile) -> futures.Future[Record]:
        return self._executor.submit(perform, work, job, replace(file, on_save=self._go_on), self._data)

    def wait(self, running: Collection[futures.Future[Record]]) -> None:
        futures.wait(running, TICK, futures.FIRST_COMPLETED)

    def close(self) -> None:
        self._closed = True
        self._executor.shutdown()
        self._limit.restore_original_limits()

    def _go_on(self) -> None:
        if self._closed:
            raise Abandoned


class Processes:
    """joblib's worker processes. Its executor, unlike `Parallel`, takes a job only when it can start."""

    def __init__(self, data: Any, count: int) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self._count = count
        self._executor = ProcessPoolExecutor(
            count, initializer=_settle, initargs=(data, os.getpid()), env=dict.fromkeys(_THREAD_COUNTS, "1")
        )

    def capacity(self) -> int:
        return self._count

    def submit(self, work: Work, job: Job, file: CheckpointFile) -> futures.Future[Record]:
        return self._executor.submit(_perform_in_worker, work, job, file)

    def wait(self, running: Collection[futures.Future[Record]]) -> None:
        futures.wait(running, TICK, futures.FIRST_COMPLETED)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


_worker_data: Any = None


def _settle(data: Any, command: int) -> None:
    """Prepare a worker. It leaves Ctrl-C to the command, and ends itself when the command is killed."""
    global _worker_data
    _worker_data = data
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with, args=(command,), daemon=True).start()


def _end_with(command: int) -> None:
    while os.getppid() == command:
        time.sleep(TICK)
    os._exit(1)


def _perform_in_worker(work: Work, job: Job, file: CheckpointFile) -> Record:
    return perform(work, job, file, _worker_data)
