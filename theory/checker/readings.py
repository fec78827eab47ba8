"""What one conclusion says in one case."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from sims.support.arrays import Floats
from sims.support.errors import InputError

State: TypeAlias = Literal["met", "level", "trivial", "suspect", "unsettled", "broken"]
"""`level`: violated by less than the numerical error. `suspect`: violated, and the error is not known yet."""

ROUNDING = float(np.finfo(float).eps) ** 0.75
"""The relative error that any float64 computation is granted before its own error has been looked at."""

AGREEMENT = 0.1
"""However large a stated error or an interval is, sides that may differ by this share are not shown equal."""

RESOLUTION = 1e-6
"""An apparent violation within the numerical error is equality if it is this small beside the sides."""

CHANCE = 0.025
"""The level of a one-sided test: that of a 95% interval."""

_LONGEST_SERIES = 400


@dataclass(frozen=True)
class Series:
    """Both sides along a sweep, or along the entries of an array."""

    along: str
    x: list[float]
    lhs: list[float]
    rhs: list[float]

    @classmethod
    def thinned(cls, along: str, x: Floats, lhs: Floats, rhs: Floats) -> "Series":
        every = math.ceil(len(x) / _LONGEST_SERIES)
        return cls(along, *(np.asarray(values[::every], dtype=float).tolist() for values in (x, lhs, rhs)))


@dataclass(frozen=True)
class Exponent:
    """A measured power of the variable `along`, with its 95% interval, beside the claimed power."""

    along: str
    start: float
    end: float
    measured: float
    low: float
    high: float
    claimed: float
    resolution: float
    constant: float
    """The best constant that the sweep allows."""


@dataclass(slots=True)
class Reading:
    """One conclusion in one case. Of an array, it shows the entry `index` that comes closest to failing."""

    name: str
    relation: str
    """How lhs should stand to rhs: <=, >=, ==, or for rates <~, >~, ~. Empty if nothing was compared."""
    lhs: float
    rhs: float
    state: State
    score: float = -1.0
    """What the search climbs: the excess relative to the sides, in [-1, 1], or the excess of an exponent."""
    gap: float = 0.0
    """The excess in absolute terms. Positive when the conclusion looks violated."""
    scale: float = 0.0
    error: float = 0.0
    index: tuple[int, ...] = ()
    why: str = ""
    sampled: bool = False
    """Whether the state rests on a statistical test, which other random draws may answer otherwise."""
    chance: float = 0.0
    """Of a broken one: at most how often noise alone would break it as clearly."""
    interval: tuple[float, float] | None = None
    exponent: Exponent | None = None
    series: Series | None = None

    @property
    def ratio(self) -> float | None:
        """Of an inequality between sides of one sign: 1 is tight, and above 1 it fails."""
        if self.relation not in ("<=", ">=") or not math.isfinite(self.lhs + self.rhs):
            return None
        small, large = (self.lhs, self.rhs) if self.relation == "<=" else (self.rhs, self.lhs)
        if small >= 0 and large > 0:
            return small / large
        return large / small if small < 0 and large <= 0 else None


class Conclusion(ABC):
    """What a claim returns."""

    name: str

    @abstractmethod
    def read(self) -> Reading: ...

    def __bool__(self) -> bool:
        raise TypeError("a comparison has no truth value: return several as a tuple, not joined by and/or")


class Settled(Conclusion):
    """A conclusion that is judged where it is made, with no question of rounding."""

    def __init__(self, reading: Reading, swept: Any = None) -> None:
        self.name, self.reading, self.swept = reading.name, reading, swept

    def read(self) -> Reading:
        return self.reading


Conclusions: TypeAlias = (
    Conclusion | Sequence["Conclusions"] | Iterator[Conclusion] | Mapping[str, Conclusion]
)


def flatten(returned: Conclusions) -> list[Conclusion]:
    """The conclusions that a claim returned, in order."""
    if isinstance(returned, Conclusion):
        return [returned]
    if isinstance(returned, Iterator):
        returned = list(returned)
    if isinstance(returned, Mapping):
        for name, part in returned.items():
            for conclusion in flatten(part):
                conclusion.name = str(name)
        returned = list(returned.values())
    if isinstance(returned, tuple | list) and returned:
        return [conclusion for part in returned for conclusion in flatten(part)]
    if isinstance(returned, bool | np.bool_):
        got = "a bool, which hides how close the sides are"
    else:
        got = "nothing" if returned is None or isinstance(returned, tuple | list) else type(returned).__name__
    raise InputError(f"the claim returned {got}: return a comparison such as at_most(lhs, rhs)")
