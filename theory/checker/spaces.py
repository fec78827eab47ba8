"""Parameter spaces. One declaration gives the Hypothesis strategy and the optimiser's box."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from numbers import Real as Number
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from sims.support.arrays import Floats
from sims.support.errors import InputError

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

MOST_ENTRIES = 10_000
FEWEST_SWEEP_POINTS = 5


@dataclass(frozen=True)
class Axis:
    """The range of one coordinate of the box. Labels (choices, seeds) have no order to climb along."""

    lo: float
    hi: float
    log: bool = False
    values: Literal["real", "whole", "label"] = "real"


class Space(ABC):
    """The values that one parameter of a claim ranges over."""

    axis: Axis
    shape: tuple[int | str, ...] = ()

    @abstractmethod
    def value(self, coordinates: Floats) -> Any:
        """What the claim receives for these coordinates."""

    def coordinates(self, value: Any) -> Floats:
        """The inverse of `value`."""
        return np.asarray(value, dtype=float)

    def strategy(self, shape: tuple[int, ...]) -> SearchStrategy[Any]:
        """Draws coordinates of this shape."""
        from hypothesis import strategies
        from hypothesis.extra.numpy import arrays

        lo, hi = self.axis.lo, self.axis.hi
        entry: SearchStrategy[Any]
        if self.axis.values != "real":
            entry = strategies.integers(int(lo), int(hi))
        elif self.axis.log:
            entry = strategies.floats(math.log(lo), math.log(hi)).map(math.exp)
        else:
            entry = strategies.floats(lo, hi)
        return arrays(float, shape, elements=entry) if shape else entry


def _axis(space: str, lo: float, hi: float, log: bool) -> Axis:
    if not all(isinstance(end, Number) and math.isfinite(end) for end in (lo, hi)):
        raise InputError(f"{space} needs two finite numbers as its range, got {lo!r} and {hi!r}")
    if lo > hi:
        raise InputError(f"{space} has the reversed range {lo} to {hi}: put the lower end first")
    if log and lo <= 0:
        raise InputError(f"{space} with log=True needs a positive lower end, got {lo}")
    if lo == hi and space != "Integer":
        raise InputError(f"{space} has the empty range {lo} to {hi}: for one value write Choice({lo})")
    return Axis(float(lo), float(hi), log, "whole" if space == "Integer" else "real")


def _ends(axis: Axis) -> str:
    return f"{axis.lo:.10g}, {axis.hi:.10g}" + (", log=True" if axis.log else "")


class Real(Space):
    """A float in [lo, hi]. With `log=True` every decade gets the same attention."""

    def __init__(self, lo: float, hi: float, log: bool = False) -> None:
        self.axis = _axis("Real", lo, hi, log)

    def value(self, coordinates: Floats) -> float:
        return float(coordinates)

    def __repr__(self) -> str:
        return f"Real({_ends(self.axis)})"


class Integer(Space):
    """An int from lo to hi, both included."""

    def __init__(self, lo: int, hi: int, log: bool = False) -> None:
        self.axis = _axis("Integer", lo, hi, log)
        if lo != int(lo) or hi != int(hi) or max(-lo, hi) > 2**53:
            raise InputError(f"Integer needs whole ends of size at most 2**53, got {lo} and {hi}")

    def value(self, coordinates: Floats) -> int:
        return int(coordinates)

    def __repr__(self) -> str:
        return f"Integer({_ends(self.axis)})"


class Array(Space):
    """A NumPy array with entries in [lo, hi]. A length in `shape` may name an Integer parameter."""

    def __init__(self, shape: int | str | Sequence[int | str], lo: float, hi: float, log: bool = False):
        self.axis = _axis("Array", lo, hi, log)
        self.shape = tuple(shape) if isinstance(shape, tuple | list) else (shape,)  # type: ignore[assignment]
        if not self.shape or not all(
            isinstance(length, str) or (isinstance(length, Integral) and length > 0) for length in self.shape
        ):
            raise InputError(f"Array needs positive lengths or parameter names as its shape, got {shape!r}")

    def value(self, coordinates: Floats) -> Floats:
        return coordinates.copy()

    def __repr__(self) -> str:
        return f"Array({self.shape}, {_ends(self.axis)})"


class Choice(Space):
    """One of the listed values."""

    def __init__(self, *values: Any) -> None:
        if not values:
            raise InputError("Choice is empty: list at least one value")
        self.values = values
        self.axis = Axis(0, len(values) - 1, values="label")
        self.labels = [self._label(index) for index in range(len(values))]

    def _label(self, index: int) -> Any:
        """What stands for a value in a result or a witness file, the same in every process."""
        value = self.values[index]
        value = value.item() if isinstance(value, np.generic) else value
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        if value is None or isinstance(value, str | int | float):
            return value
        name = getattr(value, "__name__", None) or repr(value)
        return f"choice {index}" if "<" in name else name

    def value(self, coordinates: Floats) -> Any:
        value = self.values[int(coordinates)]
        return value.copy() if isinstance(value, np.ndarray | list) else value  # a claim may change it

    def coordinates(self, value: Any) -> Floats:
        return np.asarray(self.labels.index(value), dtype=float)

    def __repr__(self) -> str:
        return f"Choice({', '.join(map(repr, self.labels))})"


class Seed(Space):
    """An int for a random generator: the sampling noise of a claim, not its instance."""

    axis = Axis(0, 2**32 - 1, values="label")

    def value(self, coordinates: Floats) -> int:
        return int(coordinates)

    def __repr__(self) -> str:
        return "Seed()"


class Sweep(Space):
    """A geometric sequence from `start` toward a limit. The claim receives all of it, as an array."""

    axis = Axis(0, 0, values="label")

    def __init__(self, start: float, end: float, points: int = 9, integer: bool = False) -> None:
        _axis("Sweep", min(start, end), max(start, end), log=True)
        steps = np.geomspace(start, end, min(max(points, 1), MOST_ENTRIES))
        self.steps = np.array(list(dict.fromkeys(np.rint(steps).astype(int)))) if integer else steps
        if len(self.steps) < FEWEST_SWEEP_POINTS or self.steps.min() <= 0:
            raise InputError(
                f"Sweep needs at least {FEWEST_SWEEP_POINTS} distinct positive points, got {self.steps}"
            )

    def value(self, coordinates: Floats) -> Floats:
        return self.steps.copy()

    def coordinates(self, value: Any) -> Floats:
        return np.zeros(())

    def __repr__(self) -> str:
        return f"Sweep({self.steps[0]:.10g}, {self.steps[-1]:.10g}, points={len(self.steps)})"


def largest_shape(name: str, spaces: Mapping[str, Space]) -> tuple[int, ...]:
    """The shape of parameter `name` when every length that it names is at its greatest."""
    lengths = []
    for length in spaces[name].shape:
        if isinstance(length, str):
            named = spaces.get(length)
            if not isinstance(named, Integer) or named.axis.lo < 1:
                raise InputError(f"the shape of {name} names {length!r}, which is not a positive Integer")
            length = int(named.axis.hi)
        lengths.append(length)
    if math.prod(lengths) > MOST_ENTRIES:
        raise InputError(
            f"{name} has {math.prod(lengths)} entries and the limit is {MOST_ENTRIES}: draw it from a Seed"
        )
    return tuple(lengths)
