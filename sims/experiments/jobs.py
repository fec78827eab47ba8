"""Run the jobs that a folder lacks, and store each one as it ends."""

import importlib.util
import math
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sims.experiments.checkpoints import CheckpointFile
from sims.experiments.store import Job, Record, read_record, write_record, writing
from sims.experiments.workers import TICK, Context, Pool, Processes, ThisProcess, Threads, Work
from sims.support.errors import InputError

__all__ = ["Context", "Progress", "run_jobs"]


@dataclass(frozen=True)
class Progress:
    """`finished` of `total` jobs are stored, and the share `done` of their cost is behind us.

    `running` has the labels of the jobs in hand; `elsewhere` counts those that another command holds.
    `seconds_left` is None until this command has seen some work done.
    """

    finished: int
    total: int
    done: float
    seconds_left: float | None
    running: tuple[str, ...]
    elsewhere: int


def run_jobs(
    work: Work,
    jobs: Iterable[Job],
    out: Path,
    *,
    data: Any = None,
    workers: int = 1,
    threads: bool = False,
    scheduler: str | None = None,
    start_within: float = math.inf,
    on_progress: Callable[[Progress], None] | None = None,
) -> list[Record]:
    """The records of `jobs`, in their order: from the folder `out`, or else from `work(settings, context)`.

    Jobs start in their order: in this process, in `workers` processes (or `threads`), or on the Dask
    cluster at the address `scheduler`. Each worker gets `data` once. No job starts after `start_within`
    seconds, and those left undone are left out of the answer. Nor does one start after another has raised:
    those that are running are finished and stored, and then the error is raised.
    """
    if workers < 1:
        raise InputError(f"Expected at least 1 for --jobs, got {workers}.")
    if not start_within >= 0:
        raise InputError(f"Expected at least 0 seconds to start jobs within, got {start_within}.")
    if scheduler == "":
        raise InputError("Expected an address such as tcp://host:8786 for --scheduler, got an empty one.")
    if scheduler is not None and not importlib.util.find_spec("distributed"):
        raise InputError("--scheduler needs Dask. Install paper-checks[cluster], here and on the workers.")
    jobs, last_start = list(jobs), time.monotonic() + start_within
    batch = _Batch(jobs, Path(out), on_progress)
    batch.report()
    if batch.waiting:
        pool: Pool
        if scheduler is not None:
            from sims.experiments.cluster import Cluster

            pool = Cluster(data, scheduler)
        elif (count := min(workers, len(batch.waiting))) > 1:
            pool = (Threads if threads else Processes)(data, count)
        else:
            pool = ThisProcess(data, batch.report)
        with batch.locks, closing(pool):  # The workers stop before their jobs are given up.
            batch.run(work, pool, last_start)
    return [batch.records[job.name] for job in jobs if job.name in batch.records]


class _Batch:
    """The jobs of one command, by name. Each is waiting, in hand (this command has its lock), or stored."""

    def __init__(self, jobs: list[Job], out: Path, on_progress: Callable[[Progress], None] | None) -> None:
        self.out, self.on_progress = out, on_progress
        self.jobs = {job.name: job for job in jobs}
        self.records: dict[str, Record] = {}
        self.waiting = [job for job in self.jobs.values() if not self._recall(job)]
        self.in_hand: dict[str, Any] = {}
        self.elsewhere: set[str] = set()
        self.locks = ExitStack()
        for job in self.waiting:
            self._checkpoint(job).load()  # A damaged one is named now, not hours into the run.
        self.shares = {job.name: self._checkpoint(job).done() for job in self.waiting}
        self.first = self.latest = (time.monotonic(), self._done())

    def run(self, work: Work, pool: Pool, last_start: float) -> None:
        running: dict[Future[Record], Job] = {}
        failure: BaseException | None = None

        def more_to_start() -> bool:
            return bool(self.waiting) and not failure and time.monotonic() < last_start

        while running or more_to_start():
            while more_to_start() and len(running) < pool.capacity() and (job := self._take()):
                self.report()
                running[pool.submit(work, job, self._checkpoint(job))] = job
            if running:
                pool.wait(running)
            elif self.waiting:
                time.sleep(TICK)
            for future in [future for future in running if future.done()]:
                job = running.pop(future)
                if error := future.exception():
                    error.add_note(f"In the job {job.label or job.settings}.")
                    failure = failure or error
                    self.in_hand.pop(job.name).release()
                else:
                    self._store(job, future.result())
            self.report()
        if failure:
            raise failure

    def report(self) -> None:
        if self.on_progress is None:
            return
        for name in (*self.in_hand, *self.elsewhere):
            self.shares[name] = max(self.shares[name], self._checkpoint(self.jobs[name]).done())
        now, done = time.monotonic(), self._done()
        if done > self.latest[1]:
            self.latest = (now, done)
        (start, done_at_start), (then, _) = self.first, self.latest
        left = None
        if done > done_at_start:
            left = max(0.0, (1 - done) * (then - start) / (done - done_at_start) - (now - then))
        labels = tuple(self.jobs[name].label or name for name in self.in_hand)
        self.on_progress(Progress(len(self.records), len(self.jobs), done, left, labels, len(self.elsewhere)))

    def _done(self) -> float:
        left = sum(job.cost * (1 - self.shares[n]) for n, job in self.jobs.items() if n not in self.records)
        return 1 - left / sum(job.cost for job in self.jobs.values()) if left else 1.0

    def _take(self) -> Job | None:
        """Lock the first waiting job that no other command holds. The system frees a dead command's locks."""
        from filelock import FileLock, Timeout

        for job in list(self.waiting):
            path = job.path(self.out, ".lock")
            lock = FileLock(path)
            with writing(path):
                try:
                    lock.acquire(blocking=False)
                except Timeout:
                    self.elsewhere.add(job.name)
                    continue
            self.locks.callback(lock.release)
            self.in_hand[job.name] = lock
            self.waiting.remove(job)
            self.elsewhere.discard(job.name)
            if not self._recall(job):
                return job
            self._tidy(job)
        return None

    def _store(self, job: Job, record: Record) -> None:
        if not job.path(self.out).exists():  # It may have been copied in meanwhile.
            write_record(self.out, record)
        self._recall(job)
        self._tidy(job)

    def _recall(self, job: Job) -> bool:
        if stored := (path := job.path(self.out)).exists():
            self.records[job.name] = read_record(path)
        return stored

    def _tidy(self, job: Job) -> None:
        """Clear up after a stored job. Its lock may go, since whoever takes it next finds the record."""
        for leftover in (self._checkpoint(job).path, *job.path(self.out).parent.glob(f".{job.name}.*.tmp")):
            leftover.unlink(missing_ok=True)
        self.in_hand.pop(job.name).release()
        job.path(self.out, ".lock").unlink(missing_ok=True)

    def _checkpoint(self, job: Job) -> CheckpointFile:
        return CheckpointFile(job.path(self.out, ".checkpoint"))
