"""One panel on matplotlib's axes. Values go through `Scale`, as on the page, so that none can overflow."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from sims.support.arrays import Floats
from theory.report.figures.chart import Axis, Line, Panel, scientific
from theory.report.figures.text import DPI, width_of
from theory.report.scales import Scale

_FEWEST_TICKS, _MOST_DECADES = 4, 7
_SHADE = 0.13
_OVERHANG = 0.25  # inches


def scales_of(panel: Panel) -> tuple[Scale, Scale]:
    columns = [line.columns for line in panel.lines]
    xs = [value for x, *_ in columns for value in x]
    ys = [value for _, *rest in columns for part in rest for value in part]
    return _scale(panel.x, xs), _scale(panel.y, ys)


def _scale(axis: Axis, values: list[float]) -> Scale:
    if axis.names:
        return Scale([-0.5, len(axis.names) - 0.5], False, 0)
    return Scale([*values, *axis.including], axis.log)


def ticks_of(axis: Axis, scale: Scale) -> list[tuple[float, str]]:
    """Positions from 0 to 1, with their labels."""
    if axis.names:
        width = max(24 // len(axis.names), 4)
        short = (textwrap.fill(name, width, max_lines=4, placeholder="…") for name in axis.names)
        return [(scale(at), name) for at, name in enumerate(short)]
    inside = [(scale(value), f"{value:g}") for value in axis.ticks if 0 < scale(value) < 1]
    if inside and len(inside) >= min(len(axis.ticks), _FEWEST_TICKS):
        return inside
    ticks = scale.ticks()
    if axis.log and 2 <= scale.hi - scale.lo <= _MOST_DECADES:
        powers = (10.0**power for power in range(math.ceil(scale.lo), math.floor(scale.hi) + 1))
        ticks = [(scale(value), f"{value:.4g}") for value in powers if scale.shows(value)]
    if any("e" in label or "0.000" in label for _, label in ticks):
        return [(at, scientific(float(label), 15)) for at, label in ticks]
    return [(at, label.replace("-", "−")) for at, label in ticks]


def _spaced(
    ticks: list[tuple[float, str]], room: float, need: Callable[[str], float]
) -> list[tuple[float, str]]:
    """Without the labels that would touch a later one, or reach far beyond the axis."""
    spaced, free = [], room + _OVERHANG
    for at, label in sorted(ticks, reverse=True):
        start, end = (at * room + side * need(label) / 2 for side in (-1, 1))
        spaced.append((at, label if end <= free else ""))
        free = start if end <= free else free
    return spaced


def _look(line: Line) -> dict[str, Any]:
    face = "none" if line.hollow else line.colour
    look = {"color": line.colour, "linestyle": line.dash, "marker": line.marker or "none", "mfc": face}
    return look | ({"zorder": 3} if line.dash == "none" else {})


def keys_of(panel: Panel) -> dict[str, Artist]:
    """The legend's entries."""
    keys: dict[str, Artist] = {
        line.label: Line2D([], [], **_look(line)) for line in panel.lines if line.listed
    }
    return keys | {r.label: Patch(color=r.colour, alpha=2 * _SHADE, lw=0) for r in panel.regions if r.label}


def draw_panel(axes: Axes, panel: Panel, font: float) -> None:
    across, up = scales_of(panel)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    width, height, em = axes.bbox.width / DPI, axes.bbox.height / DPI, font / 72
    for side, ticks in (
        (axes.xaxis, _spaced(ticks_of(panel.x, across), width, lambda label: width_of(label, font) + em / 4)),
        (axes.yaxis, _spaced(ticks_of(panel.y, up), height, lambda _: 1.1 * em)),
    ):
        side.set_ticks([at for at, _ in ticks], [label for _, label in ticks])
    for region in panel.regions:
        span, scale = (axes.axvspan, across) if region.axis == "x" else (axes.axhspan, up)
        start, end = scale(region.start), scale(region.end)
        widening = max(0.01 - (end - start), 0) / 2  # a single value must still show
        span(start - widening, end + widening, color=region.colour, alpha=_SHADE, lw=0)
    for line in panel.lines:
        x, y, low, high = line.columns
        at = _placed(x, across)
        axes.plot(at, _placed(y, up), **_look(line))
        if line.spread:
            low, high = ([math.nan if math.isnan(end) else up(end) for end in ends] for ends in (low, high))
            if line.marker:
                axes.vlines(at, low, high, color=line.colour, lw=font / 9)
            else:
                axes.fill_between(at, low, high, color=line.colour, alpha=0.2, lw=0)
    for remark in panel.remarks:
        axes.text(across(remark.x), up(remark.y), remark.text, color=remark.colour, ha="center", va="center")


def _placed(values: list[float], scale: Scale) -> Floats:
    return np.array([scale(value) if scale.shows(value) else math.nan for value in values])
