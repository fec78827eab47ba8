"""Welper's Figures 1 to 3, and the same for any other network whose trainings are stored."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from sims.experiments.rates.grid import FIGURE_3, TABLES, Grid
from sims.experiments.rates.results import CellResult, panels
from sims.experiments.rates.statistics import fitted_rates, interval
from theory.report.figures.chart import BLACK, GREY, Axis, Chart, Line, Panel, Skipped, nth, signed
from theory.report.figures.sources import Store
from theory.report.wording import plural
from theory.welper.printed_rates import TABLE_2, printed
from theory.welper.rate_tolerances import CELL_FACTOR

FIGURES = {(3, 5): 1, (3, 2): 2, (7, 2): 3}
"""The paper's figure for a dimension and a depth."""

_LOSSES = {"mse": "MSE", "kernel": "Kernel loss"}
_SIZES = {"N": "samples N", "m": "width m"}
_MOST_TICKS = 7


def figure(store: Store, dim: int, depth: int) -> Chart:
    number, grid = FIGURES.get((dim, depth)), FIGURE_3 if dim == FIGURE_3.dim else TABLES
    stored = [result for result in store.rates if (result.cell.dim, result.cell.depth) == (dim, depth)]
    if not stored:
        raise store.lacks(
            f"no training of dimension {dim} and depth {depth} is stored",
            f"rates --dim {dim} --depth {depth}",
        )
    chosen = [
        max(same_loss, key=lambda panel: (_is_full(panel[0], grid), len(panel)))
        for kind in _LOSSES
        if (same_loss := panels(result for result in stored if result.cell.loss_kind == kind))
    ]
    results = [result for panel in chosen for result in panel]
    if not (drawn := [panel for panel in chosen if any(len(result.losses) for result in panel)]):
        raise Skipped("every stored trial diverged. Train with a lower --learning-rate.")
    ends = [
        end
        for r in results
        for found in [interval(r.resampled)]
        for end in (found.value, found.low, found.high)
    ]
    loss = Axis("test loss", log=True, including=ends)
    rows = [[_along(panel, "N", "m", loss), _along(panel, "m", "N", loss)] for panel in drawn]
    if all(any(printed(result.cell) for result in panel) for panel in drawn):
        rows = [[*row, _against_paper(panel)] for row, panel in zip(rows, drawn, strict=True)]

    caveats = []
    if any(r.trials < grid.trials or r.cell.steps < grid.steps for r in results):
        caveats.append(f"REDUCED RUN: the paper has {grid.trials} trials of {grid.steps:,} steps.")
    if number:
        caveats += _absent(results, replace(grid, depths=(depth,)))
    if lost := sum(result.diverged for result in results):
        caveats.append(f"{lost} of {sum(r.trials for r in results)} trials diverged and are left out.")
    notes = [
        *dict.fromkeys(_settings(panel[0]) for panel in chosen),
        *(
            f"The kernel loss's points have deviation {p[0].cell.spread:g}."
            for p in chosen
            if p[0].cell.spread
        ),
        "Points are means over the trials. Bars and brackets are 95% bootstrap intervals, and each slope is"
        " that of one power law fitted to all cells of its loss.",
        "Beside the paper's numbers, markers stand for the width." * (len(rows[0]) > 2),
        "The paper prints neither a grid nor a number for this figure." * (number == 3),
        f"Not shown: {plural(len(stored) - len(results), 'cell')} with other settings." * (stored != results),
    ]
    place = f"Welper, Figure {number}" if number else "Welper's experiment"
    title = f"{place}: test loss in dimension {dim} at depth {depth}"
    return Chart(title, rows, " ".join(filter(None, notes)), " ".join(caveats))


def _is_full(result: CellResult, grid: Grid) -> bool:
    return result.trials >= grid.trials and replace(result.cell, m=0, N=0) in {
        replace(cell, m=0, N=0) for cell in grid.cells()
    }


def _settings(result: CellResult) -> str:
    cell = result.cell
    return (
        f"{plural(result.trials, 'trial')} of {cell.steps:,} steps at rate {cell.learning_rate:g},"
        f" seed {cell.seed}, on {result.device.upper()}."
    )


def _absent(results: Sequence[CellResult], grid: Grid) -> list[str]:
    have, sentences = {(r.cell.loss_kind, r.cell.m, r.cell.N) for r in results}, []
    for kind in grid.loss_kinds:
        cells = [(cell.m, cell.N) for cell in grid.cells() if cell.loss_kind == kind]
        if absent := [cell for cell in cells if (kind, *cell) not in have]:
            which = f", (m, N) = {', '.join(map(str, absent))}" * (len(absent) <= 4)
            sentences.append(f"{_LOSSES[kind]}: {len(absent)} of the {len(cells)} cells are missing{which}.")
    return sentences


def _lines(
    results: Sequence[CellResult], size: str, shown: Collection[CellResult]
) -> Iterator[tuple[Line, list[CellResult]]]:
    """For each value of a size, its `shown` cells and their mean losses with intervals. The caller adds x."""
    for at, value in enumerate(sorted({getattr(result.cell, size) for result in results})):
        if not (cells := [result for result in shown if getattr(result.cell, size) == value]):
            continue
        found = [interval(result.resampled) for result in cells]
        y, low, high = np.array([(each.value, each.low, each.high) for each in found]).T
        yield Line(f"{size} = {value}", y=y, spread=(low, high), **nth(at)), cells


def _along(results: Sequence[CellResult], size: str, other: str, loss: Axis) -> Panel:
    lines = [
        replace(line, x=[getattr(r.cell, size) for r in cells])
        for line, cells in _lines(results, other, results)
    ]
    rate, title = interval(fitted_rates(results)[size]), f"{_LOSSES[results[0].cell.loss_kind]} along {size}"
    if math.isfinite(rate.value):
        title += f"\nslope {signed(-rate.value, '.2f')}"
    if math.isfinite(rate.low):
        title += f" [{signed(-rate.high, '.2f')}, {signed(-rate.low, '.2f')}]"
    sizes = sorted({getattr(result.cell, size) for result in results})
    return Panel(title, Axis(_SIZES[size], True, sizes if len(sizes) <= _MOST_TICKS else ()), loss, lines)


def _against_paper(results: Sequence[CellResult]) -> Panel:
    """The cells that the paper prints, in the colours of their widths."""
    theirs = {result: paper.test_loss for result in results if (paper := printed(result.cell))}
    lines = [
        replace(line, x=[theirs[result] for result in cells], dash="none", listed=False)
        for line, cells in _lines(results, "m", theirs.keys())
    ]
    cell = results[0].cell
    both_losses = [paper.test_loss for key, paper in TABLE_2.items() if key[:2] == (cell.dim, cell.depth)]
    ends = np.array([min(both_losses), max(both_losses)])
    guides = [
        Line("equal", ends, ends, BLACK, "dashed"),
        Line(f"a factor {CELL_FACTOR} apart", ends, ends * CELL_FACTOR, GREY, "dotted"),
        Line(f"a factor {CELL_FACTOR} below", ends, ends / CELL_FACTOR, GREY, "dotted", listed=False),
    ]
    title = f"{_LOSSES[cell.loss_kind]} beside\nthe paper's Table 2"
    loss = Axis("test loss", log=True, including=[ends[0] / CELL_FACTOR, ends[1] * CELL_FACTOR])
    return Panel(title, replace(loss, label="the paper's test loss"), loss, guides + lines)
