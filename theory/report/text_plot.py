"""A plot in characters, for a terminal."""

import itertools

from theory.report.plots import Plot
from theory.report.scales import positions, scales

_COLUMNS, _ROWS = 64, 13
_MARKS = {"left": "L", "right": "R", "cases": ".", "marked": "X", "fails": "!", "unmet": "~"}
_BANDS = {"fails": "the bound fails", "unmet": "a hypothesis is not met"}


def text_plot(plot: Plot) -> str:
    across, up = scales(plot)
    grid = [[" "] * _COLUMNS for _ in range(_ROWS)]
    for curve in plot.curves:
        points, mark = list(positions(curve, across, up)), _MARKS[curve.role]
        for a, b in itertools.pairwise(points[:] if curve.joined else ()):
            count = round(abs(b[0] - a[0]) * _COLUMNS) + 1 if a and b else 0
            if a and b:
                points += [
                    (a[0] + (b[0] - a[0]) * i / count, a[1] + (b[1] - a[1]) * i / count) for i in range(count)
                ]
        for x, y in filter(None, points):
            row = grid[_cell(y, _ROWS)]
            row[_cell(x, _COLUMNS)] = mark if row[_cell(x, _COLUMNS)] in (" ", mark) else "*"
    axis = ["-"] * _COLUMNS
    for band in sorted(plot.bands, key=lambda band: band.role == "fails"):
        for column in range(_cell(across(band.start), _COLUMNS), _cell(across(band.end), _COLUMNS) + 1):
            axis[column] = _MARKS[band.role]
    labels = {_cell(y, _ROWS): label for y, label in up.ticks()}
    margin = max(map(len, labels.values()), default=0) + 2
    under = ""
    for x, label in [(across(i), name) for i, name in enumerate(plot.categories)] or across.ticks():
        under = f"{under} ".ljust(margin + 2 + _cell(x, _COLUMNS) - len(label) // 2) + label
    legend = [f"{_MARKS[curve.role]} {curve.label}" for curve in plot.curves] + ["* both"]
    legend += dict.fromkeys(f"{_MARKS[band.role]} {_BANDS[band.role]}" for band in plot.bands)
    rows = [f"{labels.get(at, ''):>{margin}} |{''.join(grid[at])}".rstrip() for at in reversed(range(_ROWS))]
    foot = [f"{'':{margin}} +{''.join(axis)} {plot.x_label}", under, f"{'':{margin}}  {', '.join(legend)}"]
    return "\n".join([plot.title, *rows, *foot])


def _cell(position: float, count: int) -> int:
    return round(position * (count - 1))
