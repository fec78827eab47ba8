"""Quantities known only up to sampling error: frequencies, and means over runs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from sims.support.errors import InputError
from theory.checker.readings import AGREEMENT, CHANCE, ROUNDING, Reading, Settled, State

# A search compares fewer than a million frequencies, so it raises a false alarm with chance under 1e-6.
_FALSE_ALARM = 1e-12
_FALSE_PASS = 1e-3
_LEAST_CHANCE = 1e-6  # of a mean: Student's law is not trusted further into its tail


@dataclass(frozen=True)
class Estimate:
    """A measured value and an interval that the true value lies in. Use it as a side of a comparison."""

    value: float
    low: float
    high: float

    def __post_init__(self) -> None:
        if math.isnan(self.value) or not self.low <= self.high:
            raise InputError(f"an Estimate needs a value and an interval with low <= high, got {self}")

    def wide(self) -> tuple[float, float]:
        """The interval that a bound must miss to be refuted."""
        return self.low, self.high

    def advice(self) -> str:
        return "more runs would narrow it" if math.isfinite(self.high - self.low) else "one run gives none"


@dataclass(frozen=True)
class Frequency(Estimate):
    """How often an event happened in independent trials."""

    count: int
    trials: int

    def wide(self) -> tuple[float, float]:
        return _clopper_pearson(self.count, self.trials, _FALSE_ALARM)

    def advice(self) -> str:
        return f"{self.count} of {self.trials} trials are too few to tell"


@dataclass(frozen=True)
class Mean(Estimate):
    """A mean over runs. `skew` is the sign of a tail too heavy for their number, or 0."""

    runs: int
    skew: int

    def wide(self) -> tuple[float, float]:
        return -math.inf if self.skew < 0 else self.low, math.inf if self.skew > 0 else self.high

    def advice(self) -> str:
        if self.skew:
            return "a few runs carry the mean, so it takes many more to bound it"
        return "equal runs give none" if self.runs > 1 and self.high == math.inf else super().advice()


@dataclass(frozen=True)
class ExactProbability:
    """A probability in closed form. It is compared like any number, but a bound of 1 on it is trivial."""

    value: Any


def _clopper_pearson(count: int, trials: int, tail: float) -> tuple[float, float]:
    low = scipy.special.betaincinv(count, trials - count + 1, tail) if count else 0.0
    high = scipy.special.betainccinv(count + 1, trials - count, tail) if count < trials else 1.0
    return float(low), float(high)


def probability(events: Any = None, *, exact: Any = None) -> Frequency | ExactProbability:
    """The chance of an event, from one bool for each independent trial, or given `exact`ly."""
    if (events is None) == (exact is None):
        raise InputError("probability takes either the outcomes of trials or exact=, and not both")
    if events is None:
        return ExactProbability(exact)
    events = np.asarray(events)
    if events.dtype != bool or events.ndim != 1 or not events.size:
        raise InputError(f"expected one bool for each trial, got {events.dtype} of shape {events.shape}")
    count, trials = int(events.sum()), events.size
    return Frequency(count / trials, *_clopper_pearson(count, trials, _FALSE_PASS), count, trials)


def mean_of(runs: Any) -> Estimate:
    """The mean over independent runs with its 95% Student interval, unbounded unless the runs differ."""
    runs = np.asarray(runs, dtype=float)
    if runs.ndim != 1 or not runs.size or not np.isfinite(runs).all():
        raise InputError(f"expected one finite number for each run, got {runs}")
    mean, deviation, count = float(runs.mean()), float(runs.std()), runs.size
    if deviation <= ROUNDING * abs(mean):
        return Mean(mean, -math.inf, math.inf, count, 0)
    reach = float(scipy.special.stdtrit(count - 1, 1 - CHANCE)) * deviation / math.sqrt(count - 1)
    skewness = float(np.mean(((runs - mean) / deviation) ** 3))
    heavy = skewness**2 > max(4, count / 25)  # Cochran's rule for trusting the normal approximation
    return Mean(mean, mean - reach, mean + reach, count, heavy * int(np.sign(skewness)))


def compare_estimates(lhs: Any, relation: str, rhs: Any, error: float, name: str) -> Settled:
    """Met when the intervals lie on the right side of each other, broken when on the wrong side."""
    left, right = (_as_estimate(side) for side in (lhs, rhs))
    shown = left if isinstance(lhs, Estimate) else right
    small, large = (right, left) if relation == ">=" else (left, right)
    gap, why = small.value - large.value, ""
    broken = small.wide()[0] > large.wide()[1] + error
    met = small.high <= large.low
    if relation == "==":
        gap, broken = abs(gap), broken or large.wide()[0] > small.wide()[1] + error
        reach = max(small.high - large.low, large.high - small.low)
        met = reach <= max(error, AGREEMENT * (abs(small.value) + abs(large.value)))
    state: State = "broken" if broken else "met" if met else "unsettled"
    counted = isinstance(shown, Frequency)
    if counted and relation != "==" and (large.low >= 1 if shown is small else small.high <= 0):
        state, why = "trivial", "every probability meets the bound"
    elif state == "unsettled":
        fault = "is too wide to show equality within error=" if relation == "==" else "does not settle it"
        why = f"the interval [{shown.low:.3g}, {shown.high:.3g}] {fault}: {shown.advice()}"
    score = gap / (abs(small.value) + abs(large.value) or 1)
    reading = Reading(name, relation, left.value, right.value, state, score, gap, why=why, sampled=True)
    reading.interval = shown.low, shown.high
    if broken:
        reading.chance = _FALSE_ALARM if counted else _chance_of_gap(left, right, error)
    return Settled(reading)


def _chance_of_gap(left: Estimate, right: Estimate, error: float) -> float:
    """How often noise parts two sides so far. A user's own 95% interval is read as a normal one."""
    lower, upper = sorted((left, right), key=lambda side: side.value)
    reach = (lower.high - lower.value) + (upper.value - upper.low)
    if reach <= 0:
        return _LEAST_CHANCE
    freedom = min(side.runs - 1 if isinstance(side, Mean) else math.inf for side in (left, right))
    t = scipy.special.stdtrit(freedom, CHANCE) * (upper.value - lower.value - error) / reach
    return float(np.clip(scipy.special.stdtr(freedom, t), _LEAST_CHANCE, CHANCE))


def _as_estimate(side: Any) -> Estimate:
    if isinstance(side, Estimate):
        return side
    value = float(side.value if isinstance(side, ExactProbability) else side)
    if math.isnan(value):
        raise FloatingPointError("a side is NaN")
    return Estimate(value, value, value)
