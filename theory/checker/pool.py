"""Worker processes, so that a claim that crashes or hangs costs only its own verdict."""

import os
import pickle
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from theory.checker.judge import EFFORTS
from theory.checker.results import Result
from theory.checker.user_files import original_path
from theory.checker.worker import Task

TIME_LIMIT = 300.0
"""Seconds for one claim at standard effort. It only guards against a hang."""

# One thread each: the number of threads changes the last digits of LAPACK's results.
_ENVIRONMENT = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "VECLIB_MAXIMUM")
} | {"PYTHONHASHSEED": "0"}
_SERVE = "import sys; sys.path[:] = sys.argv[1:]; from theory.checker.worker import serve; serve()"


class Pool:
    """A context manager. Leaving it, by Ctrl-C too, ends every worker."""

    def __init__(self, jobs: int, time_limit: float | None = None) -> None:
        self._threads = ThreadPoolExecutor(jobs)
        self._workers: dict[int, subprocess.Popen[bytes]] = {}
        self._time_limit, self._closed, self._lock = time_limit, False, threading.Lock()

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers.values():
            _end(worker)

    def submit(self, task: Task) -> Future[Result]:
        return self._threads.submit(self._run, task)

    def _run(self, task: Task) -> Result:
        with self._lock:
            if self._closed:
                return task.failed("interrupted")
            if (thread := threading.get_ident()) not in self._workers:
                command, pipe = [sys.executable, "-c", _SERVE, *original_path()], subprocess.PIPE
                self._workers[thread] = subprocess.Popen(
                    command, stdin=pipe, stdout=pipe, env=os.environ | _ENVIRONMENT
                )
            worker = self._workers[thread]
        assert worker.stdin
        assert worker.stdout
        limit = self._time_limit or TIME_LIMIT * max(EFFORTS[task.effort], 1)
        started, timer = time.monotonic(), threading.Timer(limit, worker.kill)
        timer.start()
        try:
            pickle.dump(task, worker.stdin)
            worker.stdin.flush()
            return pickle.load(worker.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            with self._lock:
                del self._workers[thread]
            status, seconds = _end(worker), time.monotonic() - started
            cause = f"the claim's process crashed with status {status}"
            if seconds >= limit:
                cause = f"timed out after {limit:g} s: if it is only slow, give the claim fewer evaluations="
            result = task.failed(f"{task.claim.file}:{task.claim.line}: {cause}")
            result.seconds = seconds
            return result
        finally:
            timer.cancel()


def _end(worker: subprocess.Popen[bytes]) -> int:
    with suppress(subprocess.TimeoutExpired):
        worker.wait(1)  # one that is going down has its own status to tell
    worker.kill()
    with suppress(OSError), worker:  # closes the pipes
        pass
    return worker.wait()
