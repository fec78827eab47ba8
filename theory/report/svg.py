"""A plot as a small SVG. It needs no plotting library, so a page can hold hundreds."""

from collections.abc import Iterator, Sequence
from html import escape

from theory.report.plots import Curve, Plot
from theory.report.scales import Scale, positions, scales

_WIDTH, _HEIGHT = 420, 290
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 408, 44, 250
_MOST_LABELLED = 3
_LETTER = 6.2
"""The usual width of a character."""

# Okabe and Ito's colours, which colour-blind readers tell apart. The sides differ in their stroke too.
_COLOURS = {"left": "#0072b2", "right": "#e69f00", "cases": "#0072b2", "marked": "#d55e00"}
_DOTS = {"left": 6, "right": 10, "cases": 4, "marked": 9}
_BANDS = {"fails": ("#fbe0cf", "fails"), "unmet": ("#e8e8e8", "hypothesis unmet")}


def svg(*plots: Plot) -> str:
    """The plots one under another. It stands alone as a file, and inline in a page."""
    height = _HEIGHT * len(plots)
    panels = "".join(
        f'<g transform="translate(0 {_HEIGHT * at})">{"".join(_panel(plot))}</g>'
        for at, plot in enumerate(plots)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="plot" viewBox="0 0 {_WIDTH} {height}"'
        f' width="{_WIDTH}" role="img" font-family="sans-serif" font-size="11" fill="#333"'
        ' text-anchor="middle">'
        f'<title>{escape(plots[0].title)}</title><rect width="100%" height="100%" fill="#fff"/>{panels}</svg>'
    )


def _x(position: float) -> int:
    return round(_LEFT + position * (_RIGHT - _LEFT))


def _y(position: float) -> int:
    return round(_BOTTOM - position * (_BOTTOM - _TOP))


def clipped(text: str, width: float) -> str:
    """Escaped, and cut to fit."""
    most = max(int(width / _LETTER), 2)
    return escape(text if len(text) <= most else text[: most - 1] + "…")


def _panel(plot: Plot) -> Iterator[str]:
    across, up = scales(plot)
    for band in plot.bands:
        start, end = _x(across(band.start)), _x(across(band.end))
        outline = f"M{start} {_TOP}H{max(end, start + 2)}V{_BOTTOM}H{start}"
        yield f'<path d="{outline}" fill="{_BANDS[band.role][0]}"/>'
    if plot.fails:
        corner = f"{_LEFT} {_TOP}" if plot.fails == "above" else f"{_RIGHT} {_BOTTOM}"
        outline = f"M{_LEFT} {_BOTTOM}L{corner}L{_RIGHT} {_TOP}"
        yield f'<path d="{outline}" fill="{_BANDS["fails"][0]}" opacity=".6"/>'
    x_ticks = [(across(at), name) for at, name in enumerate(plot.categories)] or across.ticks()
    lines = [f"M{_x(at)} {_TOP}V{_BOTTOM}" for at, _ in x_ticks] + [
        f"M{_LEFT} {_y(at)}H{_RIGHT}" for at, _ in up.ticks()
    ]
    yield f'<path d="{"".join(lines)}" stroke="#0001"/>'
    frame = f"M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}" + f"M{_LEFT} {_BOTTOM}L{_RIGHT} {_TOP}" * plot.diagonal
    yield f'<path d="{frame}" fill="none" stroke="#888"/>'
    room = (_RIGHT - _LEFT) / len(plot.categories) if plot.categories else _WIDTH
    yield from (
        f'<text x="{_x(at)}" y="{_BOTTOM + 15}">{clipped(label, room)}</text>' for at, label in x_ticks
    )
    y_labels = "".join(f'<text x="{_LEFT - 5}" y="{_y(at) + 4}">{label}</text>' for at, label in up.ticks())
    yield f'<g text-anchor="end">{y_labels}</g>'
    yield f'<text x="{_x(0.5)}" y="{_HEIGHT - 7}">{clipped(plot.x_label, _WIDTH)}</text>'
    yield f'<text transform="translate(12 {_y(0.5)})rotate(-90)">{escape(plot.y_label)}</text>'
    yield f'<text x="{_WIDTH // 2}" y="15" font-weight="bold">{clipped(plot.title, _WIDTH - 40)}</text>'
    for curve in sorted(plot.curves, key=lambda curve: curve.role != "right"):
        yield from _curve(curve, across, up)
    if 0 < len(plot.categories) <= _MOST_LABELLED:
        yield from (label for curve in plot.curves for label in _values(curve, across, up))
    bands = [band.role for band in plot.bands] + ["fails"] * bool(plot.fails)
    keys = [(_COLOURS[curve.role], curve.label) for curve in plot.curves]
    yield _legend(keys + [_BANDS[role] for role in dict.fromkeys(bands)], plot.diagonal)


def _values(curve: Curve, across: Scale, up: Scale) -> Iterator[str]:
    """Each side's number stands on that side of its dot."""
    shift, anchor = (-9, "end") if curve.role == "left" else (9, "start")
    for value, spot in zip(curve.y, positions(curve, across, up), strict=True):
        if spot:
            x, y = _x(spot[0]) + shift, _y(spot[1]) + 4
            yield f'<text x="{x}" y="{y}" text-anchor="{anchor}">{value:.4g}</text>'


def _curve(curve: Curve, across: Scale, up: Scale) -> Iterator[str]:
    points = [spot and f"{_x(spot[0])} {_y(spot[1])}" for spot in positions(curve, across, up)]
    stroke = f'fill="none" stroke="{_COLOURS[curve.role]}" stroke-linecap="round"'
    if curve.joined:
        path = "".join(
            f"{'L' if before else 'M'}{point}h0"
            for before, point in zip([None, *points], points, strict=False)
            if point
        )
        dashes = ' stroke-dasharray="6 5"' * (curve.role == "right")
        yield f'<path d="{path}" {stroke} stroke-width="2"{dashes}/>'
    if not curve.joined or (curve.role == "left" and len(points) <= 16):
        dots = "".join(dict.fromkeys(f"M{point}h0" for point in points if point))
        faint = ' stroke-opacity=".55"' * (curve.role == "cases")
        yield f'<path d="{dots}" {stroke} stroke-width="{_DOTS[curve.role]}"{faint}/>'
    for x, interval in zip(curve.x, curve.intervals, strict=False):
        if interval:
            low, high = (_y(up(end)) for end in interval)
            yield f'<path d="M{_x(across(x))} {low}V{high}" {stroke} stroke-width="2"/>'


def _legend(keys: Sequence[tuple[str, str]], diagonal: bool) -> str:
    entries = [f'<tspan fill="{colour}" font-size="14">●</tspan> {escape(label)}' for colour, label in keys]
    return f'<text x="{_WIDTH // 2}" y="33">{"&#8195;".join(entries + ["╱ equal sides"] * diagonal)}</text>'
