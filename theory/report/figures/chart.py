"""A figure as plain data. The picture and its table of numbers are both made from this."""

import math
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
)
BLACK, GREY = "#1A1A1A", "#6B6B6B"
_MARKERS = "os^Dv"
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

COLUMNS = ("panel", "series", "x", "y", "low", "high")

Dash = Literal["solid", "dashed", "dotted", "dashdot", "none"]


class Skipped(Exception):
    """The results for a figure are not there. The message says why, and what makes them."""


@dataclass(frozen=True)
class Line:
    """A series. One without points is only a key in the legend."""

    label: str
    x: ArrayLike = ()
    y: ArrayLike = ()
    colour: str = BLUE
    dash: Dash = "solid"
    marker: str = ""
    hollow: bool = False
    spread: tuple[ArrayLike, ArrayLike] | None = None
    """The low and the high ends: bars on a line with markers, and otherwise a band."""
    listed: bool = True

    @property
    def columns(self) -> list[list[float]]:
        """x, y, low and high."""
        ends = self.spread or [np.full(np.shape(self.x), math.nan)] * 2
        return [np.asarray(values, float).tolist() for values in (self.x, self.y, *ends)]


@dataclass(frozen=True)
class Region:
    """A shaded stretch of one axis. An infinite end is the edge of the panel."""

    axis: Literal["x", "y"]
    start: float
    end: float
    colour: str
    label: str = ""


@dataclass(frozen=True)
class Remark:
    """Text centred on a point of the data."""

    text: str
    x: float
    y: float
    colour: str = BLACK


@dataclass(frozen=True)
class Axis:
    label: str
    log: bool = False
    ticks: Sequence[float] = ()
    """In place of round values. Those outside the data are left out."""
    names: Sequence[str] = ()
    """Of the positions 0, 1, ..., if the axis is a list."""
    including: Sequence[float] = ()
    """Values to show even if no line reaches them."""


@dataclass(frozen=True)
class Panel:
    title: str
    x: Axis
    y: Axis
    lines: list[Line]
    regions: list[Region] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)


@dataclass(frozen=True)
class Chart:
    """All text is plain, so nothing in a user's claim is read as markup."""

    title: str
    rows: list[list[Panel]]
    note: str
    """What was run, and at what scale."""
    caveat: str = ""
    """What is reduced or missing. It stands out under the title."""

    def lettered(self) -> Iterator[tuple[str, Panel]]:
        panels = [panel for row in self.rows for panel in row]
        for at, panel in enumerate(panels):
            yield string.ascii_lowercase[at % 26] * (at // 26 + 1), panel

    def table(self) -> list[dict[str, Any]]:
        """A row for each point, with the keys of COLUMNS."""
        return [
            dict(zip(COLUMNS, (letter, line.label, *(float(f"{n:.12g}") for n in numbers)), strict=True))
            for letter, panel in self.lettered()
            for line in panel.lines
            for numbers in zip(*line.columns, strict=True)
        ]


def nth(index: int) -> dict[str, Any]:
    """A colour and a marker for one of several lines. The first thirty pairs all differ."""
    return {"colour": COLOURS[index % len(COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def level(
    label: str, x: ArrayLike, y: float, colour: str = BLACK, dash: Dash = "dotted", **rest: Any
) -> Line:
    """A constant over the range of `x`."""
    return Line(label, [np.min(x), np.max(x)], [y, y], colour, dash, **rest)


def slope(
    label: str, x: ArrayLike, start: float, power: float, colour: str = BLACK, dash: Dash = "dashed"
) -> Line:
    """A power of `x` that has the value `start` at its first entry."""
    x = np.asarray(x, float)
    return Line(label, x, start * (x / x[0]) ** power, colour, dash)


def signed(value: float, form: str = ".3g") -> str:
    """With a proper minus sign."""
    return format(value + 0.0, form).replace("-", "−")


def scientific(value: float, digits: int = 2) -> str:
    """As in 4.5×10⁻⁷, 10³, 20 and 1."""
    mantissa, power = f"{value:.{digits - 1}e}".split("e")
    if int(power) in (0, 1):
        return signed(value, f".{max(digits, 2)}g")
    factor = signed(float(mantissa), f".{digits}g")
    return f"{factor}×" * (factor != "1") + "10" + str(int(power)).translate(_RAISED)
