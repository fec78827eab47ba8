"""The numerical error at a case, measured in floats, for claims that cannot run in balls.

Rounding makes a smooth function rough. Sixth differences along a line through the case remove the smooth
part and leave the noise; steps of many sizes are needed, because after cancellation a side moves in jumps.
"""

import math
from dataclasses import replace

import numpy as np

from sims.support.arrays import Floats
from theory.checker.comparisons import Comparison
from theory.checker.hypotheses import Trace
from theory.checker.readings import RESOLUTION, ROUNDING, Reading
from theory.checker.statement import Statement, Trial

# Relative steps, each with the multiple of its noise that a gap must exceed. Long ones also see curvature.
_SHORT_STEPS = ((1e-13, 16.0), (1e-8, 16.0))
_LONG_STEPS = ((1e-4, 16.0), (1e-2, 10.0), (0.12, 10.0))
_NOISE_GAIN = math.sqrt(math.comb(12, 6))
# What a side that cannot be probed may carry: `.item()` makes a float64 of single precision.
_HIDDEN_ROUNDING = float(np.finfo(np.float32).eps) ** 0.75


def doubting_libraries(reading: Reading, comparison: Comparison) -> Reading:
    """A quadrature or a special function has a smooth error that no probe shows, of up to half the digits."""
    doubt = comparison.rounding ** (2 / 3) * max(reading.scale, comparison.size)
    if reading.state != "broken" or comparison.error.any() or reading.gap > doubt:
        return reading
    why = "the gap exceeds rounding but not the usual accuracy of library routines: state theirs with error="
    return replace(reading, state="unsettled", why=why)


def examine(statement: Statement, trial: Trial, rng: np.random.Generator) -> None:
    """Settle the suspect readings of a trial: broken if the gap exceeds the noise, and level otherwise."""
    trial.examined = True
    conclusions = statement.call(statement.function, statement.box.arguments(trial.point), Trace())
    for position, reading in enumerate(trial.readings):
        if reading.state != "suspect":
            continue
        comparison = conclusions[position] if position < len(conclusions) else None
        if not isinstance(comparison, Comparison) or comparison.read().gap != reading.gap:
            why = (
                "the sides overflow"
                if math.isnan(reading.gap)
                else "the claim gives other sides when run again: draw random numbers from a Seed"
            )
            trial.readings[position] = replace(reading, state="unsettled", why=why)
        elif math.isinf(reading.gap):
            trial.readings[position] = replace(reading, state="unsettled", why="a side is infinite")
        else:
            trial.readings[position] = _Probe(statement, trial.point, comparison, position, rng).reading()


class _Probe:
    """One comparison near one point."""

    def __init__(
        self, statement: Statement, point: Floats, at: Comparison, position: int, rng: np.random.Generator
    ) -> None:
        self.statement, self.point, self.comparison, self.position = statement, point, at, position
        self.sides = at.sides()
        self.gap = at.excess(*self.sides)
        self.moved = np.zeros(self.sides.shape, dtype=bool)
        box = statement.box
        self.inward = np.where(box.real, box.from_unit(rng.uniform(0.3, 0.7, box.size)) - point, 0)
        self.direction = np.sign(self.inward) * np.abs(point) * rng.uniform(0.5, 1, box.size)

    def reading(self) -> Reading:
        comparison, stated = self.comparison, self.comparison.error.any()
        allowed = comparison.allowance(self.sides)
        noise = np.zeros_like(allowed)
        if self.statement.box.real.any():
            coarse = comparison.rounding > ROUNDING
            for step, margin in _SHORT_STEPS if stated and not coarse else _SHORT_STEPS + _LONG_STEPS:
                found = margin * self._noise(step)
                if np.any((self.gap > allowed + noise) & (self.gap <= allowed + found)):
                    found = np.fmin(found, margin * self._noise(-step))  # a kink lies on one side only
                noise = np.fmax(noise, found)
                if not np.any(self.gap > allowed + noise):
                    break
            else:
                noise = noise if stated else np.maximum(noise, self._cancellation())
        unprobed = ~self.moved.any(axis=0) & (not stated)
        noise = np.maximum(noise, unprobed * comparison.rounding * np.abs(self.sides).max())
        reading = comparison.reading(self.sides, self.gap, allowed + noise, "broken")
        if reading.state != "broken" or stated:
            return reading
        if unprobed.all() and reading.gap < _HIDDEN_ROUNDING * max(reading.scale, 1):
            why = "the gap may be rounding, and no real parameter moves the sides to show it: state error="
        elif reading.gap < _HIDDEN_ROUNDING * reading.scale and self.statement.source.mentions(
            "torch", "float32"
        ):
            why = "the gap may be the rounding of single precision: use float64 throughout, and state error="
        elif 0 in (reading.lhs, reading.rhs) and reading.gap < comparison.rounding:
            why = (
                "one side is zero, perhaps by cancellation, and the other as small as rounding: state error="
            )
        else:
            return doubting_libraries(reading, comparison)
        return replace(reading, state="unsettled", why=why)

    def _sides_at(self, offset: Floats) -> Floats:
        """NaN where the claim gives no comparable sides. It may step past a hypothesis' edge."""
        statement = self.statement
        try:
            arguments = statement.box.arguments(self.point + offset)
            other = statement.call(statement.function, arguments, Trace(lenient=True))[self.position]
        except Exception:
            other = None
        if isinstance(other, Comparison) and other.shape == self.comparison.shape:
            return other.sides()
        return np.full_like(self.sides, np.nan)

    def _noise(self, step: float) -> Floats:
        box, end = self.statement.box, self.point + 6 * step * self.direction
        offset = np.where((box.lo <= end) & (end <= box.hi), step * self.direction, 0)
        if not offset.any():
            return np.full_like(self.gap, np.nan)
        line = np.array([self.sides] + [self._sides_at(count * offset) for count in range(1, 7)])
        if abs(step) < _LONG_STEPS[1][0]:
            self.moved |= np.any(np.abs(line - self.sides) > 0, axis=0)
        plain, relative = (np.abs(np.diff(each, n=6, axis=0)[0]) for each in (line, np.log(line / line[0])))
        # A steep tail is far from a polynomial, but its logarithm is not.
        relative = np.where(np.isfinite(relative), 8 * relative * np.abs(line[0]), np.inf)
        return np.minimum(plain, relative).sum(axis=0) / _NOISE_GAIN

    def _cancellation(self) -> Floats:
        """Noise that hides from nearby probes, because a difference has rounded to exactly zero.

        It shows on the way to the middle of the box: a side that is stuck here is known only to within its
        first move, and a gap that keeps changing sign is noise up to its largest value.
        """
        far = self._sides_at(self.inward)
        stuck = ~self.moved & (np.abs(far - self.sides) > 0)
        tiny = self.gap < RESOLUTION * np.abs(far).max(axis=0)
        if not np.any((stuck.any(axis=0) | tiny) & (self.gap > 0)):
            return np.zeros_like(self.gap)
        fractions = np.logspace(-16, 0, 81 if tiny.any() else 17)
        ladder = np.array([self._sides_at(fraction * self.inward) for fraction in fractions])
        changes = np.nan_to_num(np.abs(ladder - self.sides))
        first = np.take_along_axis(changes, (changes > 0).argmax(axis=0)[None], axis=0)[0]
        self.moved |= first > 0
        near = np.nan_to_num(ladder[fractions <= 1e-2])
        gaps = near[:, 0] - near[:, 1]
        gaps *= np.abs(gaps) > self.comparison.rounding * np.abs(near).max(axis=1)
        flips = np.array([np.count_nonzero(np.diff(np.sign(row[row != 0]))) for row in gaps.T])
        smaller_swing = np.minimum(gaps.max(axis=0), -gaps.min(axis=0))
        return 4 * np.maximum((stuck * first).sum(axis=0) / 2, tiny * (flips >= 3) * smaller_swing)
