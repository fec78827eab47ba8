"""Statements with a hidden constant, judged by the exponent of a sweep toward their limit."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from sims.support.arrays import Floats
from sims.support.errors import InputError
from sims.support.exponents import Growth, fit_growth
from theory.checker.comparisons import as_array
from theory.checker.limits import Untestable
from theory.checker.readings import ROUNDING, Conclusion, Exponent, Reading, Series, Settled, State
from theory.checker.spaces import FEWEST_SWEEP_POINTS

_COARSEST_RESOLUTION = 0.25  # half of the smallest usual mistake, a factor of √x
_SMALLEST_EXCESS = 0.005  # what second-order corrections can add to a fitted exponent
_STILL_GROWING = 0.02
_THREE_DECADES = 7.0
_ROUNDING_FLOOR = 1e-7  # where truncation meets rounding in a difference quotient, at the highest
_CONTRADICTION = 5e-3


def big_o(
    measured: Any, claimed: Any, *, along: Any, error: Any = 0.0, resolution: float = 0.1, name: str = ""
) -> Conclusion:
    """measured ≲ claimed as `along` runs toward its limit.

    `measured` has shape (points,) or (points, replicates). Points under the noise floor `error` are left
    out. It is met when growth of the ratio beyond the power `resolution` is excluded.
    """
    return _rate(measured, "<~", claimed, along, error, resolution, name)


def big_omega(
    measured: Any, claimed: Any, *, along: Any, error: Any = 0.0, resolution: float = 0.1, name: str = ""
) -> Conclusion:
    """measured ≳ claimed. See `big_o`."""
    return _rate(measured, ">~", claimed, along, error, resolution, name)


def big_theta(
    measured: Any, claimed: Any, *, along: Any, error: Any = 0.0, resolution: float = 0.1, name: str = ""
) -> Conclusion:
    """measured ≲ claimed and measured ≳ claimed: the rate is sharp. See `big_o`."""
    both = (_rate(measured, side, claimed, along, error, resolution, name).reading for side in ("<~", ">~"))
    worse = max(both, key=lambda r: (r.state == "broken", r.state == "unsettled", r.score))
    return Settled(replace(worse, relation="~"), along)


def suffices(claimed: Any, needed: Any, *, along: Any, resolution: float = 0.1, name: str = "") -> Conclusion:
    """A constant times `claimed` is a large enough size, given the least sizes that were `needed`."""
    return _rate(needed, "<~", claimed, along, 0.0, resolution, name)


def least_size(is_enough: Callable[[int], Any], start: int = 1, limit: int = 10**18) -> int:
    """The least size from `start` on that is enough, by doubling and bisection: larger ones must be too."""
    if not 1 <= start <= limit:
        raise InputError(f"least_size needs 1 <= start <= limit, got {start} and {limit}")
    short, enough = int(start) - 1, int(start)
    while not is_enough(enough):
        if enough >= limit:
            raise Untestable(f"no size up to {limit} is enough")
        short, enough = enough, min(2 * enough, int(limit))
    while enough - short > 1:
        middle = (short + enough) // 2
        short, enough = (short, middle) if is_enough(middle) else (middle, enough)
    return enough


def _rate(
    measured: Any, relation: str, claimed: Any, along: Any, error: Any, resolution: float, name: str
) -> Settled:
    x, replicates, bound = _validated(along, measured, claimed, resolution)
    mean, floor = replicates.mean(axis=1), np.broadcast_to(np.asarray(error, dtype=float), x.shape)
    reading = Reading(name, relation, float(mean[-1]), float(bound[-1]), "unsettled")
    reading.series = Series.thinned("x", x, mean, bound)
    sign = 1 if relation == "<~" else -1
    if np.any(mean < -floor - ROUNDING * np.abs(mean).max()):
        raise InputError(
            f"a rate compares sizes, and the measured side falls to {mean.min():.3g}: "
            "pass its abs, or its np.maximum with 0 if only an excess counts"
        )
    live = mean > floor
    ratio = mean[live] / bound[live]
    if live.sum() >= FEWEST_SWEEP_POINTS:
        toward = 1 if x[-1] > x[0] else -1
        u, repeats = toward * np.log(x[live]), replicates.shape[1]
        spread = (replicates[live] / mean[live, None]).var(axis=1, ddof=1).mean() if repeats > 1 else 0.0
        excess = fit_growth(u, sign * np.log(ratio), float(spread) / repeats, len(u) * (repeats - 1))
        power = float(np.diff(np.log(bound[live]))[-1] / np.diff(np.log(x[live]))[-1])
        low, high = sorted(power + sign * toward * limit for limit in excess.interval())
        ends, constant = x[live][[0, -1]].tolist(), float(ratio.max() if sign > 0 else ratio.min())
        estimate = power + sign * toward * excess.power
        reading.exponent = Exponent("x", ends[0], ends[1], estimate, low, high, power, resolution, constant)
        reading.state, reading.why = _state(excess, resolution, float(u[-1] - u[0]))
        if sign > 0 and reading.state == "broken" and not floor.any() and (clean := _before_rounding(mean)):
            head = replicates[:clean], relation, bound[:clean], x[:clean], 0.0, resolution, name
            if clean < FEWEST_SWEEP_POINTS or _rate(*head).reading.state != "broken":
                reading.state = "unsettled"
                reading.why = (
                    f"the measured side levels off at {mean[clean]:.1g}, which may be rounding: "
                    f"end the sweep before {x[clean]:.3g}, or state the noise floor with error="
                )
        reading.score = reading.gap = excess.power
        reading.sampled, reading.chance = True, excess.chance_of_at_most(_SMALLEST_EXCESS)
        if sign < 0 and not live[-1] and reading.state == "met":
            reading.state, reading.why = "unsettled", "the sweep ends under the noise floor"
    elif sign > 0 and not live.any():
        reading.state, reading.why = "trivial", "the measured side never exceeds zero or its noise floor"
    elif sign > 0 and not live[-1] and floor[-1] / bound[-1] <= ratio.max():
        reading.state = "met"
    else:
        reading.why = f"fewer than {FEWEST_SWEEP_POINTS} points lie above zero and the noise floor"
    return Settled(reading, along)


def _before_rounding(values: Floats) -> int:
    """How many values come before a tiny one with which their fall slackens; 0 if there is none."""
    falls = -np.diff(np.log(np.maximum(values, 5e-324)))
    steepest = np.maximum.accumulate(falls)
    slack = (values[1:] < _ROUNDING_FLOOR) & (steepest > 0) & (falls < steepest / 2)
    return int(slack.argmax()) + 1 if slack.any() else 0


def _state(excess: Growth, resolution: float, span: float) -> tuple[State, str]:
    if excess.chance_of_at_most(_SMALLEST_EXCESS) < _CONTRADICTION:
        return "broken", ""
    growing = _STILL_GROWING * min(1, _THREE_DECADES / span) ** 2  # a logarithm's slope fades like 1/span
    if excess.final.value[0] - excess.quantile(_CONTRADICTION) * excess.final.error[0] > growing:
        return "unsettled", "the ratio of the sides still grows, but its slope may be drifting to zero"
    if excess.final.limits(excess.quantile(0.025))[1] >= resolution:
        return "unsettled", f"the sweep is too short or too noisy to exclude an excess power of {resolution}"
    return "met", ""


def _validated(along: Any, measured: Any, claimed: Any, resolution: float) -> tuple[Floats, Floats, Floats]:
    x, values, bound = (as_array(side).astype(float) for side in (along, measured, claimed))
    if (
        x.ndim != 1
        or len(x) < FEWEST_SWEEP_POINTS
        or not np.all(x > 0)
        or abs(np.sign(np.diff(x)).sum()) < len(x) - 1
    ):
        raise InputError(f"along needs {FEWEST_SWEEP_POINTS} or more positive values in order, got {x}")
    if values.ndim not in (1, 2) or len(values) != len(x) or bound.shape not in ((), x.shape):
        raise InputError(f"the sweep has {len(x)} points, and the sides shapes {values.shape}, {bound.shape}")
    if not (np.isfinite(values).all() and np.isfinite(bound).all()):
        raise FloatingPointError("a side is NaN or infinite along the sweep")
    if not np.all(bound > 0):
        raise InputError(f"the claimed rate must be positive, got {bound}")
    if not 0 < resolution <= _COARSEST_RESOLUTION:
        raise InputError(f"resolution must lie in (0, {_COARSEST_RESOLUTION}], got {resolution}")
    return x, values.reshape(len(x), -1), np.broadcast_to(bound, x.shape)
