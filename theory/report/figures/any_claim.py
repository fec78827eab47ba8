"""The figure of a claim that has none of its own, made of the plots that `inspect` and the page show."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from theory.checker.claims import Claim
from theory.checker.points import along
from theory.checker.results import Case, Result
from theory.checker.spaces import Array, Integer, Real
from theory.report import wording
from theory.report.figures.chart import BLUE, GREY, RED, Axis, Chart, Line, Panel, Region, Skipped
from theory.report.plots import Curve, Plot, plot_of
from theory.report.scales import scales
from theory.report.sweeps import sweep_plots

_MOST_TRIED, _MOST_SWEEPS = 4, 2
_CHEAP = 40
"""A claim that declares fewer evaluations is too slow to sweep."""

_LOOKS: dict[str, dict[str, Any]] = {
    "left": {"colour": BLUE, "marker": "o"},
    "right": {"colour": RED, "dash": "dashed", "marker": "s", "hollow": True},
    "cases": {"colour": BLUE, "marker": "."},
    "marked": {"colour": RED, "marker": "D"},
}
_BANDS = {"fails": RED, "unmet": GREY}
_MOST_MARKED = 32


def figure(claim: Claim, result: Result) -> Chart:
    """A refutation is shown from its witnesses alone, so that a replay and a search give one figure."""
    refuted = result.verdict == "refuted"
    plot = None if result.verdict == "error" else plot_of(replace(result, cloud=[]) if refuted else result)
    if not (plot and result.worst):
        raise Skipped(
            f"{claim.id} has no sides to draw, its verdict is {wording.verdict(result)}."
            f" See `{wording.replay_command(result)}`."
        )
    title, shown = wording.witnesses(result)[0]
    sweeps = _sweeps(claim, shown, result.seed) if refuted and claim.evaluations >= _CHEAP else []
    notes = [
        f"{title}: {_short(wording.parameters(shown, claim.facts, 6))}.",
        *(f"There, {_short(wording.sides(reading))}." for reading in shown.conclusions[:1]),
        "Along a parameter the others keep these values, and shading joins the values tried." * bool(sweeps),
        f"Verdict: {_short(wording.verdict(result))}.",
        f"In the search, {wording.search(result)}." * (not refuted),
        f"Seed {result.seed}, {result.effort} effort.",
        _short(wording.explanation(result)),
    ]
    name = _short(claim.id + f" ({claim.facts.place})" * bool(claim.facts.place), 120)
    headline = f"{name} {wording.headline(result)}" if refuted else f"{name}: {result.verdict}"
    plots = sweeps if sweeps and plot.categories else [*sweeps, plot]
    return Chart(headline, [list(map(_panel, plots))], " ".join(filter(None, notes)))


def _short(text: str, most: int = 400) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[:most] + "…"


def _sweeps(claim: Claim, witness: Case, seed: int) -> list[Plot]:
    """Along a few numbers and first entries of arrays, preferring those on which the failure depends."""
    names = [name for name, space in claim.spaces.items() if isinstance(space, Real | Integer)]
    names += [
        f"{name}[{','.join('0' * len(space.shape))}]"
        for name, space in claim.spaces.items()
        if isinstance(space, Array) and space.shape and np.size(witness.params[name])
    ]
    tried = [along(claim, witness.params, name, seed=seed) for name in names[:_MOST_TRIED]]
    statuses = {steps.name: {outcome.status for outcome in steps.outcomes} for steps in tried}
    tried.sort(key=lambda steps: ("holds" not in statuses[steps.name], len(statuses[steps.name]) == 1))
    return [plot for steps in tried if len(steps.values) > 1 for plot in sweep_plots(steps)[:1]][
        :_MOST_SWEEPS
    ]


def _panel(plot: Plot) -> Panel:
    lines = list(map(_line, plot.curves))
    if plot.diagonal:
        scale = scales(plot)[0]
        values = [value for c in plot.curves for value in (*c.x, *c.y) if scale.shows(value)]
        ends = [min(values, default=0), max(values, default=1)]
        lines.insert(
            0,
            Line(
                "equal sides" + f"; the bound fails {plot.fails}" * bool(plot.fails),
                ends,
                ends,
                GREY,
                "dotted",
            ),
        )
    regions = [Region("x", b.start, b.end, _BANDS[b.role], wording.STATUSES[b.role]) for b in plot.bands]
    title = "Claim: " * plot.title.startswith(("left", "measured")) + _short(plot.title, 120)
    across = Axis(_short(plot.x_label or "case", 80), plot.log_x, names=plot.categories)
    return Panel(title, across, Axis(plot.y_label, plot.log_y), lines, regions)


def _line(curve: Curve) -> Line:
    line = Line(_short(curve.label), curve.x, curve.y, **_LOOKS[curve.role])
    if any(curve.intervals):
        low, high = zip(*(interval or (math.nan, math.nan) for interval in curve.intervals), strict=True)
        line = replace(line, spread=(low, high))
    if not curve.joined:
        return replace(line, dash="none")
    return line if len(curve.x) <= _MOST_MARKED else replace(line, marker="")
