"""Jobs on a Dask cluster. Data, checkpoints and results travel through the scheduler, never through files."""

import threading
import uuid
from collections.abc import Collection, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import astuple, dataclass
from typing import Any

import distributed

from sims.experiments.checkpoints import Checkpoint, CheckpointFile
from sims.experiments.store import Job, Record
from sims.experiments.workers import TICK, Abandoned, Work, perform
from sims.support.errors import InputError


class Cluster:
    """The workers of the scheduler at `address`, those that join later included."""

    def __init__(self, data: Any, address: str) -> None:
        self._address = address
        self._command = f"paper-checks-{uuid.uuid4().hex}"
        self._tasks: dict[Future[Record], tuple[Any, _SchedulerShelf, CheckpointFile]] = {}
        self._ended = threading.Event()
        self._saved: set[str] = set()
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Expected a Dask scheduler at {address!r} (--scheduler), got: {error}. Give the address"
                " that `dask scheduler` prints."
            ) from error
        with self._connection():
            self._client.subscribe_topic(self._command, lambda event: self._saved.add(event[1]))
            self._client.register_plugin(_SharedData(data), name=self._command)

    def capacity(self) -> int:
        """One job more than can run, so that a cluster that scales with its backlog grows."""
        with self._connection():
            return sum(self._client.nthreads().values()) + 1

    def submit(self, work: Work, job: Job, file: CheckpointFile) -> Future[Record]:
        shelf, last = _SchedulerShelf(self._command, f"{self._command}-{job.name}"), file.load()
        with self._connection():
            self._variable(shelf).set(astuple(last) if last else ())
            task = self._client.submit(_Task(work, job, shelf), key=f"{job.experiment}-{uuid.uuid4().hex}")
            task.add_done_callback(lambda _: self._ended.set())
        future: Future[Record] = Future()
        self._tasks[future] = task, shelf, file
        return future

    def wait(self, running: Collection[Future[Record]]) -> None:
        """Also copies new checkpoints to this machine, where they outlive the cluster."""
        self._ended.wait(TICK)
        self._ended.clear()
        for future in running:
            task, shelf, file = self._tasks[future]
            with self._connection():
                if shelf.name in self._saved:
                    self._saved.discard(shelf.name)
                    file.save(Checkpoint(*self._variable(shelf).get()))
                if task.status == "error":
                    future.set_exception(task.exception())
                elif task.done():
                    future.set_result(task.result())
                else:
                    continue
                task.release()  # Else Dask would run it again when the worker that has its result dies.
                self._variable(shelf).delete()
            del self._tasks[future]
            self._ended.set()
            return  # One at a time, so that it is stored even if the connection fails on the next.

    def close(self) -> None:
        if self._client.status == "running":
            self._client.unregister_worker_plugin(self._command)
            for _, shelf, _ in self._tasks.values():
                self._variable(shelf).delete()
        self._client.close()

    def _variable(self, shelf: "_SchedulerShelf") -> Any:
        return distributed.Variable(shelf.name, self._client)

    @contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, OSError):
                raise
            raise InputError(
                f"Lost the scheduler at {self._address}. Finished jobs are stored: repeat the command when"
                " it is back."
            ) from error


class _SharedData(distributed.WorkerPlugin):
    """The scheduler keeps a plugin and hands it to each worker, whereas scattered data dies with one."""

    def __init__(self, data: Any) -> None:
        self.data = data


@dataclass(frozen=True)
class _SchedulerShelf:
    """A job's checkpoint in the scheduler's memory, where the successor of a dead worker finds it."""

    command: str
    name: str

    def data(self) -> Any:
        if (shared := distributed.get_worker().plugins.get(self.command)) is None:
            raise Abandoned
        return shared.data

    def load(self) -> Checkpoint | None:
        # It is set before the job is submitted. If it is gone the job is over, and must not wait for ever.
        fields = distributed.Variable(self.name, distributed.get_client()).get(timeout=TICK)
        return Checkpoint(*fields) if fields else None

    def save(self, checkpoint: Checkpoint) -> None:
        self.data()  # Dask cannot interrupt a task, so this is where one learns that its command is gone.
        distributed.Variable(self.name, distributed.get_client()).set(astuple(checkpoint))
        distributed.get_worker().log_event(self.command, self.name)


class _Task:
    """A job as one opaque callable: Dask would search arguments for keys, and rebuild dataclasses."""

    def __init__(self, work: Work, job: Job, shelf: _SchedulerShelf) -> None:
        self.work, self.job, self.shelf = work, job, shelf

    def __call__(self) -> Record:
        return perform(self.work, self.job, self.shelf, self.shelf.data())
