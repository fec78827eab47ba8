"""Where a value lies along an axis, and round values to label the axis with."""

import math
from collections.abc import Iterable, Iterator

from theory.report.plots import Curve, Plot

_LARGEST = 1e300
_TICKS = 5


class Scale:
    """Maps the values that an axis can show to [0, 1], with a margin at both ends."""

    def __init__(self, values: Iterable[float], log: bool, margin: float = 0.04) -> None:
        self.log = log
        shown = [self._warp(value) for value in values if self.shows(value)] or [0.0]
        lo, hi = min(shown), max(shown)
        flat = hi - lo <= 1e-12 * max(abs(lo), abs(hi)) + 1 / _LARGEST
        pad = margin * (hi - lo) if not flat else abs(hi) / 2 if abs(hi) > 1 / _LARGEST and not log else 1.0
        self.lo, self.hi = lo - pad, hi + pad

    def shows(self, value: float) -> bool:
        return abs(value) < _LARGEST and (value > 0 or not self.log)

    def _warp(self, value: float) -> float:
        return math.log10(value) if self.log else value

    def __call__(self, value: float) -> float:
        """A value that the axis cannot show goes to the nearer end."""
        if not self.shows(value):
            return float(value > 0)
        return min(max((self._warp(value) - self.lo) / (self.hi - self.lo), 0.0), 1.0)

    def ticks(self) -> list[tuple[float, str]]:
        """Positions with their labels."""
        if not self.log:
            values = _round_values(self.lo, self.hi)
        elif self.hi - self.lo >= 2:
            values = [10.0**power for power in _round_values(max(self.lo, -300), min(self.hi, 300), 1)]
        elif self.hi - self.lo >= 0.8:
            powers = range(math.floor(self.lo), math.ceil(self.hi))
            values = [digit * 10.0**power for power in powers for digit in (1, 2, 5)]
        else:
            values = _round_values(10**self.lo, 10**self.hi)
        values = [value for value in values if self.shows(value) and self.lo <= self._warp(value) <= self.hi]
        digits = next((d for d in range(4, 15) if len({f"{v:.{d}g}" for v in values}) == len(values)), 15)
        labels = (
            f"{v:.{digits}g}".replace("e+0", "e").replace("e+", "e").replace("e-0", "e-") for v in values
        )
        return list(zip(map(self, values), labels, strict=True))


def _round_values(lo: float, hi: float, least_step: float = 0.0) -> list[float]:
    rough = max((hi - lo) / _TICKS, least_step, 1e-320)
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * digit for digit in (1, 2, 5, 10, 20) if unit * digit >= rough)
    return [count * step for count in range(math.ceil(lo / step), math.floor(hi / step) + 1)]


def scales(plot: Plot) -> tuple[Scale, Scale]:
    """The horizontal and the vertical axis."""
    xs, ys = [x for c in plot.curves for x in c.x], [y for c in plot.curves for y in c.y]
    ys += [end for curve in plot.curves for interval in curve.intervals for end in interval or ()]
    if plot.diagonal:
        return (both := Scale(xs + ys, plot.log_y)), both
    if plot.log_y and (positive := [y for y in ys if 0 < y < _LARGEST]):  # so that a constant looks flat
        middle = min(positive) ** 0.5 * max(positive) ** 0.5
        ys = [*ys, middle / 2, middle * 2]
    if plot.categories:
        ys = [*ys, 0.0]
        return Scale([-0.5, len(plot.categories) - 0.5], False, 0), Scale(ys, plot.log_y, 0.12)
    return Scale(xs, plot.log_x), Scale(ys, plot.log_y)


def positions(curve: Curve, across: Scale, up: Scale) -> Iterator[tuple[float, float] | None]:
    """Each point in the unit square, or None where it cannot be shown."""
    for x, y in zip(curve.x, curve.y, strict=True):
        yield (across(x), up(y)) if across.shows(x) and up.shows(y) else None
