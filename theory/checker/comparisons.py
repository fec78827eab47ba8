"""Inequalities and identities between numbers, arrays or symmetric matrices."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from sims.support.arrays import Floats
from sims.support.errors import InputError
from theory.checker.estimates import Estimate, ExactProbability, compare_estimates
from theory.checker.readings import RESOLUTION, ROUNDING, Conclusion, Reading, Series, State

UNDERFLOW = 1e-300


def as_array(side: Any) -> Floats:
    """A number, sequence, array or torch tensor as an array, in its own precision."""
    if isinstance(side, list | tuple) and side and hasattr(side[0], "detach"):
        side = [as_array(entry) for entry in side]
    array = np.asarray(side.detach().cpu() if hasattr(side, "detach") else side)
    if array.dtype.kind not in "fiuO" or side is None:
        raise InputError(f"a side must be a real number or an array of them, got {type(side).__name__}")
    return array


def floats(side: Floats) -> Floats:
    """An array as float64; of balls, their midpoints."""
    if side.dtype == object:
        side = np.array([getattr(entry, "midpoint", entry) for entry in side.flat]).reshape(side.shape)
    return side.astype(float, copy=False)


class Comparison(Conclusion):
    """Two sides and the relation between them, entry by entry."""

    def __init__(self, lhs: Any, relation: str, rhs: Any, error: Any, name: str) -> None:
        self.relation, self.name = relation, name
        self.probability = isinstance(lhs, ExactProbability), isinstance(rhs, ExactProbability)
        lhs, rhs = (side.value if isinstance(side, ExactProbability) else side for side in (lhs, rhs))
        self.lhs, self.rhs, self.error = as_array(lhs), as_array(rhs), floats(as_array(error))
        self.size = 0.0
        """The size of what the sides were computed from, where that is known to exceed them."""
        for side, is_probability in zip((self.lhs, self.rhs), self.probability, strict=True):
            if is_probability and np.any(np.abs(floats(side) - 0.5) > 0.5 + RESOLUTION):
                raise InputError(f"a probability lies between 0 and 1, got {floats(side)}")
        shapes = {array.shape for array in (self.lhs, self.rhs, self.error)} - {()}
        if len(shapes) > 1:
            raise InputError(
                f"the sides have different shapes, {self.lhs.shape} and {self.rhs.shape}"
                + (f", and the error has shape {self.error.shape}" if self.error.ndim else "")
            )
        self.shape = shapes.pop() if shapes else ()
        if not (self.error >= 0).all():
            raise InputError(f"error must be a size, not negative and not NaN, got {self.error}")

    @property
    def rounding(self) -> float:
        """ROUNDING for the coarser precision of the two sides."""
        coarse = [s.dtype for s in (self.lhs, self.rhs) if s.dtype.kind == "f" and s.dtype.itemsize < 8]
        return max((float(np.finfo(dtype).eps) ** 0.75 for dtype in coarse), default=ROUNDING)

    def sides(self) -> Floats:
        """Shape (2, entries)."""
        both = np.empty((2, *self.shape))
        both[0], both[1] = floats(self.lhs), floats(self.rhs)
        return both.reshape(2, -1)

    def excess(self, lhs: Any, rhs: Any) -> Any:
        """Positive where the relation fails."""
        return lhs - rhs if self.relation == "<=" else rhs - lhs if self.relation == ">=" else abs(lhs - rhs)

    def read(self) -> Reading:
        if not self.shape and self.lhs.dtype == self.rhs.dtype == float and not any(self.probability):
            lhs, rhs = float(self.lhs), float(self.rhs)
            gap, total = self.excess(lhs, rhs), abs(lhs) + abs(rhs)
            if -math.inf < gap < 0 and total < math.inf:  # the common case, at a tenth of the cost
                scale, error = max(abs(lhs), abs(rhs), self.size), float(self.error)
                return Reading(self.name, self.relation, lhs, rhs, "met", gap / total, gap, scale, error)
        sides = self.sides()
        if np.isnan(sides).any():
            raise FloatingPointError(f"the {'left' if np.isnan(sides[0]).any() else 'right'} side is NaN")
        return self.reading(sides, self.excess(*sides), self.allowance(sides), "suspect")

    def allowance(self, sides: Floats) -> Floats:
        """The stated error plus the least rounding, for each entry."""
        sizes = np.where(np.isfinite(sides), np.abs(sides), 0).max(axis=0)
        if self.relation == "==":  # an entry that should be zero inherits the rounding of the others
            sizes = np.maximum(sizes, sizes.max(initial=0) / 100)
        return self.error.ravel() + self.rounding * np.maximum(sizes, self.size) + UNDERFLOW

    def reading(self, sides: Floats, gap: Floats, error: Floats, beyond: State) -> Reading:
        """The entry that comes closest to failing. `beyond` is the state of a gap that exceeds `error`."""
        if not gap.size:
            return Reading(self.name, self.relation, math.nan, math.nan, "trivial", why="the sides are empty")
        sizes = np.abs(sides)
        scale = max(float(sizes.max(initial=0, where=np.isfinite(sizes))), self.size)
        score = np.where(np.isfinite(gap), gap / np.maximum(sizes.sum(axis=0), 5e-324), np.sign(gap))
        score[np.isnan(score)] = 0  # both sides overflowed
        trivial, why = self._trivial(sides, gap)
        state: State
        if (chosen := ~(gap <= error) & ~trivial).any():
            state = beyond
        elif trivial.all():
            chosen, state = trivial, "trivial"
        elif self.relation == "==":
            chosen, state = sizes.sum(axis=0) >= min(RESOLUTION * scale, sizes.max()), "met"
        elif (chosen := gap > RESOLUTION * scale).any():
            state = "level"
        elif (chosen := (gap < -self.rounding * sizes.max(axis=0)) & ~trivial).any():
            state = "met"  # entries that tie, such as the first of two sequences, would hide the slope
        else:
            chosen = ~trivial
            state = "level" if (gap > 0).any() else "met"
        at = int(np.where(chosen, score, -np.inf).argmax())
        return Reading(
            self.name,
            self.relation,
            float(sides[0, at]),
            float(sides[1, at]),
            state,
            float(score[at]),
            float(gap[at]),
            float(sizes[:, at].max()) if state == beyond else scale,
            float(error[at]),
            tuple(map(int, np.unravel_index(at, self.shape))) if self.shape else (),
            why if state == "trivial" else "",
        )

    def _trivial(self, sides: Floats, gap: Floats) -> tuple[Floats, str]:
        if self.relation == "==":
            return np.broadcast_to(np.isinf(self.error).ravel(), gap.shape), "the stated error is infinite"
        small, large = (0, 1) if self.relation == "<=" else (1, 0)
        if self.probability[small] != self.probability[large]:
            empty = sides[large] >= 1 if self.probability[small] else sides[small] <= 0
            return empty, "every probability meets the bound"
        if (gap == -np.inf).any():
            return gap == -np.inf, "the bound is infinite"
        counts = self.lhs.dtype.kind in "iu" and self.rhs.dtype.kind in "iu"
        return ~sides.any(axis=0) & (gap == 0) & (not counts), "both sides are zero"

    def series(self) -> Series | None:
        if len(self.shape) != 1 or self.shape[0] < 2:
            return None
        return Series.thinned("entry", np.arange(self.shape[0]), *self.sides())


def _compare(lhs: Any, relation: str, rhs: Any, error: Any, name: str) -> Conclusion:
    if isinstance(lhs, Estimate) or isinstance(rhs, Estimate):
        return compare_estimates(lhs, relation, rhs, float(error), name)
    return Comparison(lhs, relation, rhs, error, name)


def at_most(lhs: Any, rhs: Any, *, error: Any = 0.0, name: str = "") -> Conclusion:
    """lhs ≤ rhs, entry by entry. `error` is a solver's own absolute error; rounding needs none."""
    return _compare(lhs, "<=", rhs, error, name)


def at_least(lhs: Any, rhs: Any, *, error: Any = 0.0, name: str = "") -> Conclusion:
    """lhs ≥ rhs, entry by entry."""
    return _compare(lhs, ">=", rhs, error, name)


def equal(lhs: Any, rhs: Any, *, error: Any = 0.0, name: str = "") -> Conclusion:
    """Two independent routes to one value agree, entry by entry."""
    return _compare(lhs, "==", rhs, error, name)


def loewner_at_most(lhs: Any, rhs: Any, *, error: float = 0.0, name: str = "") -> Conclusion:
    """rhs − lhs is positive semidefinite, and a number c stands for cI.

    The sides shown are the two quadratic forms where that is worst.
    """
    pair = as_array(lhs), as_array(rhs)
    if {pair[0].ndim, pair[1].ndim} == {0, 2}:
        identity = np.eye(len(max(pair, key=np.ndim)), dtype=int)
        pair = (
            pair[0] if pair[0].ndim else pair[0] * identity,
            pair[1] if pair[1].ndim else pair[1] * identity,
        )
    if pair[0].ndim != 2 or not pair[0].shape == pair[1].shape == pair[0].shape[::-1]:
        raise InputError(f"expected two square matrices of one size, got {pair[0].shape} and {pair[1].shape}")
    both = np.stack([floats(matrix) for matrix in pair])
    size, rounding = float(np.abs(both).max()), Comparison(pair[0], "<=", pair[1], 0, "").rounding
    if not math.isfinite(size):
        raise FloatingPointError("a matrix has an entry that is NaN or infinite")
    if np.abs(both - both.mT).max() > math.sqrt(rounding) * size:
        raise InputError("the Loewner order compares symmetric matrices, and one of these is not")
    worst = np.linalg.eigh(both[1] - both[0]).eigenvectors[:, 0]
    if any(matrix.dtype == object for matrix in pair):
        worst = np.array([Fraction(entry) for entry in worst])  # any exact vector keeps balls rigorous
    comparison = Comparison(worst @ pair[0] @ worst, "<=", worst @ pair[1] @ worst, error, name)
    comparison.size = size * rounding / ROUNDING
    return comparison
