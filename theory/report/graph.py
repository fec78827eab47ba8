"""A paper's proof graph as SVG. A box is a numbered result, with a dot for each of its parts."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from statistics import fmean

from theory.checker.results import Result
from theory.report import wording
from theory.report.svg import clipped

_BOX, _GAP, _ROW, _DOT = 112, 76, 12, 12
_DOTS_IN_ROW = 8
_FEWEST_COLUMNS = 6


def tone(result: Result) -> str:
    """The style of a verdict. A false statement stands out, and what accuses no one stands back."""
    if standing := wording.standing(result):
        grave = standing in wording.GRAVE
        return "false" if grave else "refuted" if wording.fails_as_printed(result) else "unblamed"
    return result.verdict


def _result_of(id: str) -> str:
    return ".".join(id.removesuffix(wording.CORRECTED).split(".")[:2])


def proof_graph(results: Sequence[Result]) -> str:
    """Arrows run from a result to those whose proofs use it. Results that have neither come last."""
    parts: dict[str, list[Result]] = {}
    for result in results:
        parts.setdefault(_result_of(result.id), []).append(result)
    uses = {
        name: sorted({_result_of(used) for r in own for used in r.claim.uses} & parts.keys() - {name})
        for name, own in parts.items()
    }
    linked = {name for name, used in uses.items() if used}.union(*uses.values())
    depths = _depths({name: used for name, used in uses.items() if name in linked})
    routes = {
        (used, name): [used, *(f"{used} {at}" for at in range(depths[used] + 1, depths[name])), name]
        for name in parts
        for used in uses[name]
    }
    columns = _columns(depths, routes.values())
    heights = {
        name: 24 + _DOT * -(-sum(r.id != name for r in own) // _DOTS_IN_ROW) for name, own in parts.items()
    }
    spans = [sum(heights.get(name, -_ROW // 2) + _ROW for name in column) for column in columns]
    bottom, corners = max(spans, default=0), {}
    for at, (column, span) in enumerate(zip(columns, spans, strict=True)):
        y = 2 + (bottom - span) / len(column) / 2
        for name in column:
            corners[name] = (2 + at * (_BOX + _GAP), round(y - 15 * (name not in parts)))
            y += heights.get(name, -_ROW // 2) + _ROW + (bottom - span) / len(column)
    alone, across = [name for name in parts if name not in linked], max(len(columns), _FEWEST_COLUMNS)
    bottom += 2 + 2 * _ROW * bool(columns and alone)
    for first in range(0, len(alone), across):
        row = alone[first : first + across]
        corners |= {name: (2 + at * (_BOX + _GAP), bottom) for at, name in enumerate(row)}
        bottom += max(heights[name] for name in row) + _ROW
    arrows = [_arrow(route, corners) for route in routes.values()]
    boxes = ["".join(_box(name, own, corners[name], heights[name])) for name, own in parts.items()]
    width = across * (_BOX + _GAP) - _GAP + 4
    return (
        f'<svg class="graph" viewBox="0 0 {width} {bottom}" width="{width}">{"".join(arrows + boxes)}</svg>'
    )


def _depths(uses: dict[str, list[str]]) -> dict[str, int]:
    """The column of each result: to the right of all that it uses. A cycle is cut where it closes."""
    depths: dict[str, int] = {}

    def depth(name: str) -> int:
        if name not in depths:
            depths[name] = -1
            depths[name] = 1 + max(map(depth, uses[name]), default=-1)
        return depths[name]

    for name in sorted(uses, key=depth, reverse=True):  # toward its users, to keep the arrows short
        nearest = min((depths[user] for user in uses if name in uses[user]), default=0)
        depths[name] = max(depths[name], nearest - 1)
    return depths


def _columns(depths: dict[str, int], routes: Iterable[list[str]]) -> list[list[str]]:
    """Boxes, and the lanes by which an arrow passes a column, each near its neighbours."""
    depths, neighbours = dict(depths), defaultdict(list)
    for route in routes:
        depths |= {lane: depths[route[0]] + at for at, lane in enumerate(route[:-1])}
        for start, end in itertools.pairwise(route):
            neighbours[start].append(end)
            neighbours[end].append(start)
    columns = [[name for name in depths if depths[name] == at] for at in sorted(set(depths.values()))]
    for column in (columns + columns[::-1]) * 6:
        level = {name: (at + 0.5) / len(each) for each in columns for at, name in enumerate(each)}
        column.sort(
            key={name: fmean(map(level.__getitem__, neighbours[name])) for name in column}.__getitem__
        )
    return columns


def _arrow(route: list[str], corners: dict[str, tuple[int, int]]) -> str:
    """It passes between the boxes, since one that ran behind a box would seem to end there."""
    (x, y), bend = corners[route[0]], _GAP // 2
    path = f"M{x + _BOX} {y + 12}"
    for (x0, y0), (x1, y1) in itertools.pairwise(corners[stop] for stop in route):
        path += f"H{x0 + _BOX}C{x0 + _BOX + bend} {y0 + 12} {x1 - bend - 6} {y1 + 12} {x1 - 6} {y1 + 12}"
    ends = escape(f"{route[0]} {route[-1]}")
    return f'<path class="arrow" data-ends="{ends}" d="{path}h5l-5-3m5 3l-5 3"/>'


def _box(name: str, own: list[Result], corner: tuple[int, int], height: int) -> Iterator[str]:
    whole = next((result for result in own if result.id == name), None)
    yield f'<g class="node" data-name="{escape(name)}" transform="translate({corner[0]} {corner[1]})">'
    label = f'<text x="7" y="16">{clipped(name.partition(".")[2] or name, _BOX - 10)}</text>'
    box = f'<rect class="{tone(whole) if whole else "group"}" width="{_BOX}" height="{height}" rx="4"/>'
    yield _linked(whole, box + label) if whole else box + label
    for at, part in enumerate(result for result in own if result is not whole):
        row, column = divmod(at, _DOTS_IN_ROW)
        yield _linked(
            part, f'<circle class="{tone(part)}" cx="{12 + column * _DOT}" cy="{27 + row * _DOT}" r="4.5"/>'
        )
    yield "</g>"


def _linked(result: Result, shape: str) -> str:
    standing = f" ({wording.standing(result)})" if wording.standing(result) else ""
    title = f"<title>{escape(result.id)}: {result.verdict}{standing}</title>"
    return f'<a href="#{escape(result.id)}">{title}{shape}</a>'
