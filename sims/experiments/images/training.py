"""One run from start to finish, as a stored job that resumes from its last epoch."""

import io
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import torch

from sims.experiments.datasets import Dataset
from sims.experiments.images.cifar10 import Cifar10Network
from sims.experiments.images.mnist import MnistNetwork
from sims.experiments.images.results import CURVES, setup_of
from sims.experiments.images.settings import Cifar10, Mnist, Setup
from sims.experiments.images.sgd import Sgd, not_capturing
from sims.experiments.jobs import Context
from sims.support.errors import InputError
from sims.support.seeds import generator

CHECKPOINT_FORMAT = 1
FIRST_LOSS_IMAGES = 10_000
CUDA_EPOCHS_A_CHECKPOINT = 10


class Training:
    """A run in progress. `history` has an entry for each epoch so far; epoch 0 is before training."""

    def __init__(self, setup: Setup, data: Dataset, device: torch.device, checkpoint: bytes | None = None):
        start = time.perf_counter()
        self.setup = setup
        self.history: dict[str, list[float]] = {name: [] for name in CURVES}
        with not_capturing:
            self.network = _network(setup).to(device)
            if checkpoint is None:
                self.network.pretrain(data)
            else:
                self._restore(checkpoint)
            examples, self._test = self.network.examples(data)
            self.sgd = Sgd(self.network, examples, setup.batch, setup.precision)
        if checkpoint is None:
            first = slice(FIRST_LOSS_IMAGES)
            self._record(self.sgd.evaluate(examples.inputs[first], examples.labels[first])[0], start)

    @property
    def epoch(self) -> int:
        return len(self.history["seconds"]) - 1

    @property
    def diverged(self) -> bool:
        return not math.isfinite(self.history["train_loss"][-1])

    @property
    def over(self) -> bool:
        return self.diverged or self.epoch == self.setup.epochs

    def advance(self) -> None:
        """Train and test for one more epoch. Its order depends on the seed, the run and its number alone."""
        start, setup, epoch = time.perf_counter(), self.setup, self.epoch + 1
        rng = generator(setup.seed, setup.experiment, setup.run, "epoch", epoch)
        self._record(self.sgd.epoch(setup.rate_in(epoch), rng), start)

    def checkpoint(self) -> bytes:
        stream = io.BytesIO()
        with not_capturing:
            state = {
                "format": CHECKPOINT_FORMAT,
                "weights": self.network.state_dict(),
                "history": self.history,
            }
            torch.save(state, stream)
        return stream.getvalue()

    def _restore(self, checkpoint: bytes) -> None:
        state = torch.load(io.BytesIO(checkpoint), map_location="cpu", weights_only=True)
        if state.get("format") != CHECKPOINT_FORMAT:
            raise InputError(
                f"Expected a checkpoint of format {CHECKPOINT_FORMAT}, got {state.get('format')!r}. Use the"
                " paper-checks that wrote it, or delete this run's .checkpoint file to start it afresh."
            )
        self.network.load_state_dict(state["weights"])
        self.history = state["history"]

    def _record(self, train_loss: float, start: float) -> None:
        test_loss, accuracy = self.sgd.evaluate(self._test.inputs, self._test.labels)
        finite = math.isfinite(train_loss + test_loss)  # An epoch's last step shows in the test alone.
        seconds = self.history["seconds"]
        self.history["train_loss"].append(train_loss if finite else math.nan)
        self.history["test_accuracy"].append(accuracy if finite else math.nan)
        seconds.append(round((seconds[-1] if seconds else 0) + time.perf_counter() - start, 3))


def train(settings: dict[str, Any], context: Context) -> dict[str, Any]:
    """The work of a job. `context.data` is the data set and the name of the device."""
    data, name = context.data
    setup, device = setup_of(data.name, settings), usable_device(name)
    interval = 1
    if device.type == "cuda":
        context.hardware["gpu"] = torch.cuda.get_device_name(device)
        interval = CUDA_EPOCHS_A_CHECKPOINT
    with alone_on(device):
        training = Training(setup, data, device, context.checkpoint)
        while not training.over:
            training.advance()
            if training.epoch % interval == 0:
                context.save(training.checkpoint(), training.epoch / setup.epochs)
    source = {"images": len(data.train_labels), "checksums": data.checksums, "unpublished": data.unpublished}
    return training.history | source


def usable_device(name: str) -> torch.device:
    """The device called `name`, if this machine has it."""
    names = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
    if (full_name := "cuda:0" if name == "cuda" else name) not in names:
        raise InputError(
            f"Expected a --device of this machine ({', '.join(names)}), got {name!r}. CUDA needs a GPU and"
            " a build of torch for it."
        )
    return torch.device(full_name)


@contextmanager
def alone_on(device: torch.device) -> Iterator[None]:
    """Give this thread one core, or a CUDA stream of its own, so that runs in other threads overlap it."""
    if device.type == "cuda":
        torch.backends.cudnn.benchmark = True
        with torch.cuda.device(device), torch.cuda.stream(_stream_of(threading.current_thread(), device)):
            yield
        return
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@cache
def _stream_of(thread: threading.Thread, device: torch.device) -> torch.cuda.Stream:
    """torch deals out 32 streams in turn, so with a new one for each run two threads could come to share."""
    return torch.cuda.Stream(device)


def _network(setup: Setup) -> MnistNetwork | Cifar10Network:
    if isinstance(setup, Mnist):
        return MnistNetwork(setup)
    assert isinstance(setup, Cifar10)
    return Cifar10Network(setup)
