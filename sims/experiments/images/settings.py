"""Everything that decides the outcome of one training run. The defaults are the paper's."""

import math
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields, replace
from typing import ClassVar, Self

from sims.experiments.images.tableaux import TABLEAUX
from sims.support.errors import InputError

MODELS = ("rkhs", "shl")
PRECISIONS = ("float32", "bfloat16")
MOST_BYTES = 16 * 2**30
"""The most that the data and the activations of one step may take, by the estimate `Setup.memory`."""


@dataclass(frozen=True, kw_only=True)
class Setup:
    """One run. `run` numbers the repetitions under one `seed`.

    `release` follows the authors' published code where it departs from their paper.
    """

    experiment: ClassVar[str]
    full_epochs: ClassVar[int]
    full_rate_epochs: ClassVar[int]

    model: str = "rkhs"
    layers: int
    channels: int
    epochs: int
    rate: float
    batch: int = 256
    precision: str = "float32"
    release: bool = False
    seed: int = 0
    run: int = 0

    def __post_init__(self) -> None:
        self._one_of("model", MODELS)
        self._one_of("precision", PRECISIONS)
        self._within("layers", 1, 1000)
        self._within("channels", 1, 1024)
        self._within("epochs", 1, 100_000)
        self._within("batch", 1, 60_000)
        if not 0 < self.rate < 1e38:
            raise InputError(f"Expected a positive --rate that float32 can hold, got {self.rate}.")
        if self.memory > MOST_BYTES:
            raise InputError(
                f"Expected a run that fits in {MOST_BYTES >> 30} GiB, got about {self.memory >> 30} GiB."
                " Lower --channels, --layers or --batch."
            )

    @property
    def memory(self) -> int:
        """Roughly the bytes that training holds at once."""
        raise NotImplementedError

    @property
    def cost(self) -> float:
        """Roughly the multiplications for one image, over all epochs."""
        raise NotImplementedError

    @property
    def reduced(self) -> bool:
        """Whether the run is smaller than the paper's."""
        return self.epochs < self.full_epochs

    @property
    def curve(self) -> Self:
        """What the repetitions of this run have in common."""
        return replace(self, seed=0, run=0)

    @property
    def label(self) -> str:
        """The curve in words: the model, its size, and each setting that is not the default."""
        usual = {field.name: field.default for field in fields(self)}
        usual |= {"model": self.model, "layers": self.layers, "channels": self.channels}
        changed = {name: value for name, value in asdict(self.curve).items() if value != usual[name]}
        words = [name if value is True else f"{name} {value}" for name, value in changed.items()]
        size = [self.model.upper(), f"layers {self.layers}", f"channels {self.channels}"]
        return ", ".join(size + words) + (" (reduced)" if self.reduced else "")

    @property
    def decay(self) -> float:
        return 0.1

    def rate_in(self, epoch: int) -> float:
        """The rate of an epoch, counted from 1. It drops after the same share of them as in the paper."""
        late = epoch > math.ceil(self.epochs * self.full_rate_epochs / self.full_epochs)
        return self.rate * self.decay if late else self.rate

    def _one_of(self, name: str, choices: Collection[str]) -> None:
        if (value := getattr(self, name)) not in choices:
            raise InputError(f"Expected {' or '.join(choices)} for --{name}, got {value!r}.")

    def _within(self, name: str, least: int, most: int) -> None:
        if not isinstance(value := getattr(self, name), int) or not least <= value <= most:
            raise InputError(f"Expected a whole number from {least} to {most} for --{name}, got {value!r}.")


@dataclass(frozen=True, kw_only=True)
class Mnist(Setup):
    """A flow of `layers` steps on `channels` channels, after `pretrain` epochs of training A and B."""

    experiment = "mnist"
    full_epochs = 40
    full_rate_epochs = 35

    layers: int = 5
    channels: int = 32
    epochs: int = 40
    rate: float = 0.5
    pretrain: int = 0
    method: str = "midpoint"

    def __post_init__(self) -> None:
        self._one_of("method", TABLEAUX)
        self._one_of("precision", ["float32"])
        self._within("pretrain", 0, 1000)
        super().__post_init__()

    @property
    def extrapolates(self) -> bool:
        return self.release and self.model == "rkhs"

    @property
    def decay(self) -> float:
        return 0.2 if self.release else 0.1

    @property
    def memory(self) -> int:
        maps = 2 * 70_000 + 3 * self.batch * self._fields
        return 4 * (25 * self.channels * maps + 100 * self.channels**2 * self.layers)

    @property
    def cost(self) -> float:
        convolutions = self._fields * (9 if self.model == "shl" else 5)
        return self.epochs * convolutions * 225 * self.channels**2

    @property
    def _fields(self) -> int:
        return self.layers * len(TABLEAUX[self.method].b)


@dataclass(frozen=True, kw_only=True)
class Cifar10(Setup):
    """A first stage of `channels` channels, and `layers` blocks (the paper's D) in the third.

    U has variance 1/C_int, and the RKHS blocks of a stage share it. With `release` each has its own, of
    variance 1/(9C).
    """

    experiment = "cifar10"
    full_epochs = 300
    full_rate_epochs = 260

    layers: int = 10
    channels: int = 64
    epochs: int = 300
    rate: float = 3e-3

    @property
    def reduced(self) -> bool:
        return super().reduced or self.channels < 64

    @property
    def memory(self) -> int:
        maps = self.batch * self.channels * (15_000 + 512 * self.layers)
        return 4 * (maps + 600 * self.channels**2 * (self.layers + 10))

    @property
    def cost(self) -> float:
        convolutions = (2 * self.layers + 10.5) * (3 if self.model == "shl" else 2.5)
        return self.epochs * convolutions * 9 * 32**2 * self.channels**2
