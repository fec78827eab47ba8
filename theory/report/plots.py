"""What to plot for a result, as plain data. The page draws it as SVG, and the figures with matplotlib."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from theory.checker.readings import Reading, Series
from theory.checker.results import Result
from theory.report import wording

_FEWEST_FOR_CLOUD = 8
_MOST_CATEGORIES = 8


@dataclass(frozen=True)
class Curve:
    """`left` and `right` are the sides of a statement, `cases` a sample, and `marked` its worst case."""

    label: str
    role: Literal["left", "right", "cases", "marked"]
    x: Sequence[float]
    y: Sequence[float]
    joined: bool = True
    intervals: Sequence[tuple[float, float] | None] = ()


@dataclass(frozen=True)
class Band:
    """A stretch of the horizontal axis where the bound fails, or where a hypothesis is not met."""

    role: Literal["fails", "unmet"]
    start: float
    end: float


@dataclass(frozen=True)
class Plot:
    """All text is plain. Values may be NaN or infinite, or not positive on a log axis: leave those out."""

    title: str
    x_label: str
    y_label: str
    curves: list[Curve]
    log_x: bool = False
    log_y: bool = False
    diagonal: bool = False
    """Whether to draw y = x, on axes with the same limits."""
    fails: Literal["above", "below", ""] = ""
    """The side of that diagonal on which the bound fails."""
    categories: Sequence[str] = ()
    """The names of x = 0, 1, ..., if the horizontal axis is a list."""
    bands: list[Band] = field(default_factory=list)


def plot_of(result: Result) -> Plot | None:
    """The one plot that best shows a verdict, or None if nothing was compared.

    A rate shows its sweep. Other claims show both sides in a sample of their cases; failing that, along the
    entries of the worst case; failing that, side by side.
    """
    if not (result.worst and result.worst.conclusions and (worst := result.worst.conclusions[0]).relation):
        return None
    if "~" not in worst.relation and len(set(result.cloud)) >= _FEWEST_FOR_CLOUD:
        return _cloud(result, worst)
    if worst.series:
        return reading_plot(worst)
    named = [(reading.name, reading) for reading in result.worst.conclusions if reading.relation]
    if len(named) == 1:
        named = [(title.lower(), case.conclusions[0]) for title, case in wording.witnesses(result)]
    return _side_by_side(named[:_MOST_CATEGORIES])


def reading_plot(reading: Reading) -> Plot | None:
    """One conclusion along its sweep or its entries, if it has either."""
    if not (series := reading.series):
        return None
    if "~" in reading.relation:
        return _rate(reading, series)
    return both_sides(claimed(reading), series.along, series.x, series.lhs, series.rhs)


def claimed(reading: Reading) -> str:
    """A title that says how the sides should stand."""
    return f"left {wording.SYMBOLS[reading.relation]} right" + f": {reading.name}" * bool(reading.name)


def wants_log(values: Iterable[float], share: float = 1.0) -> bool:
    """Whether this `share` of the values are positive and they span well over a decade."""
    finite = [value for value in values if math.isfinite(value)]
    positive = [value for value in finite if value > 0]
    return bool(positive) and len(positive) >= share * len(finite) and max(positive) > 20 * min(positive)


def both_sides(
    title: str, along: str, x: Sequence[float], lhs: Sequence[float], rhs: Sequence[float]
) -> Plot:
    curves = [Curve("left side", "left", x, lhs), Curve("right side", "right", x, rhs)]
    return Plot(title, along, "value", curves, log_y=wants_log([*lhs, *rhs]))


def _rate(reading: Reading, series: Series) -> Plot:
    """The hidden constant is the best one; where the rate fails, the one that fits the start of the sweep."""
    fit, constant, labels = reading.exponent, 1.0, ["measured", "claimed"]
    if fit:
        start = min(range(len(series.x)), key=lambda index: abs(series.x[index] - fit.start))
        constant = series.lhs[start] / series.rhs[start] if reading.state == "broken" else fit.constant
        labels = [
            f"measured, exponent {round(fit.measured, 2) + 0.0:.3g}",
            f"{constant:.2g} × claimed, exponent {round(fit.claimed, 2) + 0.0:.3g}",
        ]
    curves = [
        Curve(labels[0], "left", series.x, series.lhs),
        Curve(labels[1], "right", series.x, [constant * value for value in series.rhs]),
    ]
    title = f"measured {wording.SYMBOLS[reading.relation]} claimed" + f": {reading.name}" * bool(reading.name)
    return Plot(title, series.along, "value", curves, log_x=True, log_y=True)


def _cloud(result: Result, worst: Reading) -> Plot:
    lhs, rhs = zip(*result.cloud, strict=True)
    curves = [
        Curve("cases", "cases", rhs, lhs, joined=False),
        Curve("worst case", "marked", [worst.rhs], [worst.lhs], joined=False),
    ]
    log = min(worst.lhs, worst.rhs) > 0 and wants_log([*lhs, *rhs], share=0.8)
    plot = Plot(claimed(worst), "right side", "left side", curves, log, log, diagonal=True)
    return (
        plot
        if worst.relation == "=="
        else replace(plot, fails="above" if worst.relation == "<=" else "below")
    )


def _side_by_side(named: list[tuple[str, Reading]]) -> Plot:
    names, readings = zip(*named, strict=True)
    x, lhs, rhs = range(len(named)), [r.lhs for r in readings], [r.rhs for r in readings]
    # An interval belongs to the side that was estimated, which is the left one unless it lies outside.
    on_left = [bool(r.interval and r.interval[0] <= r.lhs <= r.interval[1]) for r in readings]
    left, right = (
        [r.interval if own == side else None for r, own in zip(readings, on_left, strict=True)]
        for side in (True, False)
    )
    curves = [
        Curve("left side", "left", x, lhs, False, left),
        Curve("right side", "right", x, rhs, False, right),
    ]
    alike = len({(reading.name, reading.relation) for reading in readings}) == 1
    if not alike:
        names = tuple(f"{wording.SYMBOLS[reading.relation]} {name}" for name, reading in named)
    title = claimed(readings[0]) if alike else "both sides of each conclusion"
    return Plot(title, "", "value", curves, log_y=wants_log(lhs + rhs), categories=names)
