"""A sweep along one parameter, in words and as plots."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Any

from theory.checker.points import Outcome, Status, Steps
from theory.checker.readings import Reading
from theory.report import wording
from theory.report.plots import Band, Plot, both_sides, claimed

_MOST_PLOTS = 3


@dataclass(frozen=True)
class Stretch:
    """Neighbouring values with one status, from `start` to `end`."""

    status: Status
    start: Any
    end: Any
    reason: str


def stretches(steps: Steps) -> list[Stretch]:
    if not steps.ordered:
        return [Stretch(o.status, v, v, o.reason) for v, o in zip(steps.values, steps.outcomes, strict=True)]
    found = []
    for status, run in itertools.groupby(range(len(steps.values)), lambda at: steps.outcomes[at].status):
        at = list(run)
        found.append(Stretch(status, steps.values[at[0]], steps.values[at[-1]], steps.outcomes[at[0]].reason))
    return found


def sentences(steps: Steps) -> list[str]:
    """A line for each stretch, and then where the bound starts to fail."""
    name, found, lines = steps.name, stretches(steps), []
    for stretch in found:
        start, end = (wording.value(value, 7) for value in (stretch.start, stretch.end))
        span = f"{name} = {start}" if start == end else f"{name} from {start} to {end}"
        lines.append(
            f"{span}: {wording.STATUSES[stretch.status]}" + f" ({stretch.reason})" * bool(stretch.reason)
        )
    if not any(stretch.status == "fails" for stretch in found):
        return [*lines, f"The bound fails at none of the {len(steps.values)} values tried."]
    if all(stretch.status == "fails" for stretch in found):
        return [*lines, f"The bound fails at all of the {len(steps.values)} values tried."]
    for before, after in itertools.pairwise(found if steps.ordered else ()):
        if after.status == "fails":
            lines.append(_onset(f"{name} rises", before.end, after.start, before.status))
        elif before.status == "fails":
            lines.append(_onset(f"{name} falls", after.start, before.end, after.status))
    return lines


def _onset(moves: str, last: float, first: float, status: Status) -> str:
    """`first` fails, and its neighbour `last` has `status`. The roundest number between them is named."""
    low, high = sorted((last, first))
    rounded = (float(f"{low / 2 + high / 2:.{digits}g}") for digits in range(1, 18))
    edge = next(value for value in (0.0, *rounded, first) if low <= value <= high)
    where = f"to {first}" if isinstance(first, int) else f"past about {wording.value(edge)}"
    return (
        f"The bound starts to fail as {moves} {where}"
        + ", where the hypotheses are first met" * (status == "unmet")
        + "."
    )


def sweep_plots(steps: Steps) -> list[Plot]:
    """Both sides of the conclusions, failing ones first, and then of a hypothesis that breaks on the way."""
    readings = [r for outcome in steps.outcomes for r in outcome.case.conclusions if r.relation]
    by_name = {r.name: r for r in sorted(readings, key=lambda reading: reading.state != "broken")}
    plots = [
        _plot(steps, *_conclusion(steps.outcomes, reading))
        for reading in list(by_name.values())[:_MOST_PLOTS]
    ]
    stated = [[h for h in outcome.case.hypotheses if h.relation] for outcome in steps.outcomes]
    if broken := next((h for hypotheses in stated for h in hypotheses if not h.met), None):
        same = [next((h for h in hypotheses if h.text == broken.text), None) for hypotheses in stated]
        title = f"hypothesis {broken.text}: left {wording.SYMBOLS[broken.relation]} right"
        plots.append(_plot(steps, title, [(h.lhs, h.rhs) if h else None for h in same]))
    return plots


def _conclusion(outcomes: list[Outcome], like: Reading) -> tuple[str, list[Any]]:
    """Of a rate, the sides are the measured and the claimed exponent."""
    same = [next((r for r in outcome.case.conclusions if r.name == like.name), None) for outcome in outcomes]
    if like.exponent:
        title = (
            f"{like.name}: " * bool(like.name)
            + f"exponent of {like.exponent.along}, measured (left) and claimed"
        )
        return title, [r and r.exponent and (r.exponent.measured, r.exponent.claimed) for r in same]
    return claimed(like), [r and (r.lhs, r.rhs) for r in same]


def _plot(steps: Steps, title: str, sides: list[Any]) -> Plot:
    lhs, rhs = zip(*(pair or (math.nan, math.nan) for pair in sides), strict=True)
    x = steps.values if steps.ordered else range(len(sides))
    plot = both_sides(title, steps.name, x, lhs, rhs)
    if steps.ordered:
        spans = [(stretch.status, stretch.start, stretch.end) for stretch in stretches(steps)]
    else:
        spans = [(outcome.status, at - 0.5, at + 0.5) for at, outcome in enumerate(steps.outcomes)]
        curves = [replace(curve, joined=False) for curve in plot.curves]
        plot = replace(plot, curves=curves, categories=[str(value) for value in steps.values])
    bands = [Band(role, start, end) for role, start, end in spans if role == "fails" or role == "unmet"]
    return replace(plot, log_x=steps.log, bands=bands)
