"""The state of an unfinished job: a sealed JSON line, then the job's own bytes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sims.experiments.store import reading, seal, unseal, writing
from sims.support.files import write_atomically

_REMEDY = "Delete it to start its job afresh."


@dataclass(frozen=True)
class Checkpoint:
    """`state` is the job's own; it had done the share `done` of its work in `seconds`."""

    state: bytes
    done: float
    seconds: float


@dataclass(frozen=True)
class CheckpointFile:
    """Where one job keeps its latest checkpoint. The file's stem is the job's name."""

    path: Path
    on_save: Callable[[], None] | None = None

    def save(self, checkpoint: Checkpoint) -> None:
        header = {"done": checkpoint.done, "seconds": checkpoint.seconds, **self._marks(checkpoint.state)}
        with writing(self.path):
            write_atomically(self.path, seal(header) + checkpoint.state)
        if self.on_save:
            self.on_save()

    def load(self) -> Checkpoint | None:
        if not self.path.exists():
            return None
        with reading(self.path, _REMEDY):
            line, _, state = self.path.read_bytes().partition(b"\n")
            header = unseal(line)
            if not self._marks(state).items() <= header.items():
                raise ValueError("its state is damaged, or is another job's")
        return Checkpoint(state, header["done"], header["seconds"])

    def done(self) -> float:
        """The share of the job that is done, from the first line alone."""
        with reading(self.path, _REMEDY):
            try:
                with self.path.open("rb") as stream:
                    return unseal(stream.readline())["done"]
            except (FileNotFoundError, NotADirectoryError):
                return 0.0

    def _marks(self, state: bytes) -> dict[str, Any]:
        return {"job": self.path.stem, "sha256": hashlib.sha256(state).hexdigest()}
