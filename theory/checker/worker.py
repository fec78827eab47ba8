"""A process that judges claims one after another. It is handed a file, an id and a seed."""

import os
import pickle
import queue
import signal
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from sims.support.errors import InputError
from theory.checker.claims import Facts
from theory.checker.judge import judge
from theory.checker.loading import claims_in
from theory.checker.results import Result


@dataclass(frozen=True)
class Task:
    claim: Facts
    seed: int
    effort: str
    mutant: int | None = None
    witnesses: tuple[dict[str, Any], ...] = ()

    def failed(self, reason: str) -> Result:
        return Result(self.claim, "error", reason, self.seed, self.effort)

    def run(self) -> Result:
        try:
            declared = {found.id: found for found in claims_in(Path(self.claim.file))}
        except InputError as error:
            return self.failed(str(error))
        if self.claim.id not in declared:
            return self.failed(f"importing {self.claim.file} does not declare {self.claim.id}")
        claim = declared[self.claim.id]
        mutant = None if self.mutant is None else claim.mutants[self.mutant]
        return judge(claim, seed=self.seed, effort=self.effort, mutant=mutant, witnesses=self.witnesses)


def serve() -> None:
    """Read tasks from standard input and write results to standard output, both pickled."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a claim prints must not land among the results
    tasks: queue.SimpleQueue[Task] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, tasks), daemon=True).start()
    while True:
        result = tasks.get().run()
        sys.stdout.flush()
        pickle.dump(result, outgoing)
        outgoing.flush()


def _listen(incoming: BinaryIO, tasks: queue.SimpleQueue[Task]) -> None:
    try:
        while True:
            tasks.put(pickle.load(incoming))
    finally:
        os._exit(0)  # the parent is gone, so leave even in the middle of a claim
