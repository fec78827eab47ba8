"""Welper's Tables 1 and 2 with our numbers beside the paper's: for the terminal, Markdown and LaTeX."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import rich.box
import rich.console
import rich.table

from sims.experiments.rates.grid import TABLES
from sims.experiments.rates.results import CellResult, panels
from sims.experiments.rates.statistics import (
    AXES,
    Interval,
    fitted_rates,
    interval,
    neighbour_rates,
    power_law,
)
from theory.welper.printed_rates import SPACING, printed

Panel = Sequence[CellResult]


@dataclass(frozen=True)
class Table:
    """Rows of text in groups, with a rule between two groups."""

    title: str
    header: list[str]
    groups: list[list[list[str]]]


def rate_tables(results: Sequence[CellResult]) -> list[str | Table]:
    """Paragraphs and tables, for results in the order of `from_records`."""
    parts: list[str | Table] = []
    for settings, group in itertools.groupby(results, _settings):
        run = list(group)
        parts.append(settings)
        if any(printed(result.cell) for result in run):
            parts.append("The paper's numbers (Welper, Tables 1 and 2) are in parentheses.")
        if diverged := sum(result.diverged for result in run):
            total = sum(result.trials for result in run)
            parts.append(f"{diverged} of {total} trials DIVERGED. Means and rates are those of the others.")
        for panel in panels(run):
            if (panel[0].cell.dim, panel[0].cell.depth) == (3, 5) and len(panel) > 1:
                rates = [_rate_rows(panel, axis, intervals=True) for axis in AXES]
                parts.append(_panel_table("Table 1", panel, rates))
        for panel in panels(run):
            groups = [_loss_rows(panel), _diverged_rows(panel), *(_rate_rows(panel, axis) for axis in AXES)]
            parts.append(
                _panel_table({3: "Table 2", 7: "Figure 3"}.get(panel[0].cell.dim, "Losses"), panel, groups)
            )
        for dim, cells in itertools.groupby(run, lambda result: result.cell.dim):
            if len(finite := [result for result in cells if len(result.losses)]) > 1:
                parts.append(_fit_table(dim, finite))
    return parts


def _settings(result: CellResult) -> str:
    cell = result.cell
    text = (
        f"Trials: {result.trials}. Steps: {cell.steps:,}. Learning rate: {cell.learning_rate}."
        f" Seed: {cell.seed}. Device: {result.device}."
    )
    if result.trials < TABLES.trials or cell.steps < TABLES.steps:
        return f"{text} REDUCED RUN: the paper has {TABLES.trials} trials of {TABLES.steps:,} steps."
    return text


def _name(panel: Panel) -> str:
    cell = panel[0].cell
    return f"depth {cell.depth}, " + (f"kernel loss (s.d. {cell.spread})" if cell.spread else "MSE")


def _samples(panel: Panel) -> list[int]:
    return sorted({result.cell.N for result in panel})


def _panel_table(place: str, panel: Panel, groups: list[list[list[str]]]) -> Table:
    header = ["", "m", *(f"N={N}" for N in _samples(panel))]
    return Table(
        f"{place}: dimension {panel[0].cell.dim}, {_name(panel)}", header, list(filter(None, groups))
    )


def _rows(label: str, panel: Panel, *lines: dict[CellResult, str]) -> list[list[str]]:
    """For each width, one row from each of `lines` that has a text there."""
    rows: list[list[str]] = []
    for m in sorted({result.cell.m for result in panel}):
        for i, line in enumerate(lines):
            texts = {result.cell.N: text for result, text in line.items() if result.cell.m == m}
            if any(texts.values()):
                head = ["" if rows else label, "" if i else str(m)]
                rows.append(head + [texts.get(N, "") for N in _samples(panel)])
    return rows


def _beside(ours: float, paper: float | None, form: str = ".2f") -> str:
    text = format(ours, form) if math.isfinite(ours) else "n/a"
    return text if paper is None or math.isnan(paper) else f"{text} ({paper:{form}})"


def _brackets(found: Interval) -> str:
    return f"[{found.low:.2f}, {found.high:.2f}]" if math.isfinite(found.low) else ""


def _loss_rows(panel: Panel) -> list[list[str]]:
    means = [result.mean for result in panel if result.mean > 0]
    power = math.floor(math.log10(np.median(means))) if means else 0
    texts = {}
    for result in panel:
        paper = printed(result.cell)
        texts[result] = _beside(result.mean / 10**power, paper and paper.test_loss / 10**power, "#.3g")
    return _rows(f"loss/1e{power}", panel, texts)


def _diverged_rows(panel: Panel) -> list[list[str]]:
    return _rows("diverged", panel, {r: f"{r.diverged} of {r.trials}" for r in panel if r.diverged})


def _rate_rows(panel: Panel, axis: str, intervals: bool = False) -> list[list[str]]:
    values, brackets = {}, {}
    for result, (smaller, resampled) in neighbour_rates(panel, axis).items():
        paper = printed(result.cell)
        comparable = paper and getattr(result.cell, axis) - smaller == SPACING[axis]
        values[result] = _beside(resampled[0], getattr(paper, AXES[axis]) if comparable else None)
        brackets[result] = _brackets(interval(resampled)) if intervals else ""
    return _rows(f"{axis} rate", panel, values, brackets)


def _fit_table(dim: int, results: Panel) -> Table:
    groups = [list(_fit_rows(results, beside=False))]
    if len(shared := [result for result in results if printed(result.cell)]) > 1:
        groups.append(list(_fit_rows(shared, beside=True)))
    title = f"One power law, dimension {dim}, with 95% bootstrap intervals"
    return Table(title, ["", "cells", "m rate", "N rate"], groups)


def _fit_rows(results: Panel, beside: bool) -> Iterator[list[str]]:
    """Each panel and all together; or else, `beside` the paper, the cells that it prints."""
    fits = [] if beside else [(_name(panel), panel) for panel in panels(results)]
    if len(fits) != 1:
        fits.append(("printed cells" if beside else "all panels", list(results)))
    for name, cells in fits:
        ours = {axis: interval(resampled) for axis, resampled in fitted_rates(cells).items()}
        yield [
            name,
            str(len(cells)),
            *(f"{_beside(r.value, None)} {_brackets(r)}".strip() for r in ours.values()),
        ]
    if beside:
        losses = np.array([paper.test_loss for result in results if (paper := printed(result.cell))])
        theirs = power_law([result.cell for result in results], losses)
        yield ["the paper's losses", str(len(results)), *(_beside(float(p), None) for p in theirs.values())]


def show(parts: Sequence[str | Table], console: rich.console.Console) -> None:
    for part in parts:
        console.print()
        if isinstance(part, str):
            console.print(part, markup=False, highlight=False)
            continue
        table = rich.table.Table(
            box=rich.box.HORIZONTALS, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False
        )
        for name in part.header:
            table.add_column(name, justify="right" if name else "left", overflow="fold")
        for group in part.groups:
            for row in group:
                table.add_row(*row)
            table.add_section()
        console.print(part.title, style="bold", highlight=False)
        console.print(table)


def markdown(parts: Sequence[str | Table]) -> str:
    lines = []
    for part in parts:
        if isinstance(part, str):
            lines += [part, ""]
            continue
        rows = [part.header, ["---", *["--:"] * (len(part.header) - 1)], *itertools.chain(*part.groups)]
        lines += [f"### {part.title}", "", *(f"| {' | '.join(row)} |" for row in rows), ""]
    return "\n".join(lines)


def latex(parts: Sequence[str | Table]) -> str:
    """A fragment to `\\input`. It needs no package."""

    def line(row: list[str]) -> str:
        return " & ".join(row) + r" \\"

    lines = []
    for part in parts:
        if isinstance(part, str):
            lines += [part, ""]
            continue
        columns = "l" + "r" * (len(part.header) - 1)
        lines += [r"\begin{center}", rf"\textbf{{{part.title}}}\\*[1ex]", rf"\begin{{tabular}}{{{columns}}}"]
        for group in ([part.header], *part.groups):
            lines += [r"\hline", *map(line, group)]
        lines += [r"\hline", r"\end{tabular}", r"\end{center}", ""]
    return "\n".join(lines).replace("%", r"\%").replace("-", "$-$")
