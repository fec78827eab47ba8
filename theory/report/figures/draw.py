"""A chart as PNG, PDF or SVG. It is laid out from the top down, in inches, so that no text can overlap."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D
from PIL import Image, PngImagePlugin

from theory.report.figures.chart import BLACK, Chart, Panel
from theory.report.figures.files import MAKER
from theory.report.figures.panels import draw_panel, keys_of, scales_of, ticks_of
from theory.report.figures.text import DPI, width_of, wrap


@dataclass(frozen=True)
class Style:
    """Lengths are in inches, and the font's size in points."""

    font: float
    width: float
    single_width: float
    """Of a figure with one panel in a row."""
    panel_height: float
    """The least height of the axes."""
    height: float = 0.0
    """If given, the panels grow to fill it, or else the text shrinks a little to fit."""


STYLES = {"paper": Style(9.5, 9.6, 6.4, 2.3), "talk": Style(15, 40 / 3, 40 / 3, 1.7, 7.5)}

# Without dates, the same chart gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"Creator": MAKER, "Producer": None, "CreationDate": None},
    "svg": {"Creator": MAKER, "Date": None},
}
_LEADING = 1.3
_SMALLEST_FONT = 10
_WARNING = "#A34400"


def render(chart: Chart, style: str, formats: Iterable[str]) -> dict[str, bytes]:
    """The file's content in each format. A user's matplotlibrc has no effect."""
    with composed(chart, STYLES[style]) as figure:
        return {form: _encoded(figure, form) for form in formats}


def _encoded(figure: Figure, form: str) -> bytes:
    content = io.BytesIO()
    if form == "png":  # a palette makes it a third of the size
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()
        picture, info = Image.frombytes("RGBA", size, pixels).convert("RGB"), PngImagePlugin.PngInfo()
        info.add_text("Software", MAKER)
        picture = picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        picture.save(content, "png", pnginfo=info, dpi=(DPI, DPI))
    else:
        figure.savefig(content, format=form, metadata=_METADATA[form])
    return content.getvalue()


def _settings(font: float) -> dict[Any, Any]:
    return {
        "font.size": font,
        "text.parse_math": False,
        "text.hinting": "no_hinting",
        "text.color": BLACK,
        "lines.linewidth": font / 6,
        "lines.markersize": font / 2.1,
        "lines.markeredgewidth": font / 10,
        "xtick.major.pad": 0.42 * font,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#E6E6E6",
        "grid.linewidth": 0.6,
        "legend.frameon": False,
        "legend.borderpad": 0,
        "legend.borderaxespad": 0,
        "legend.labelspacing": 0.3,
        "legend.handlelength": 2.2,
        "legend.handletextpad": 0.5,
        "legend.columnspacing": 1.3,
        "pdf.fonttype": 42,
        "svg.hashsalt": MAKER,
    }


@contextmanager
def composed(chart: Chart, style: Style) -> Iterator[Figure]:
    """The figure, under the settings that it must be drawn with."""
    while True:
        with matplotlib.style.context(["default", _settings(style.font)]):
            sheet = _Sheet(chart, style, style.panel_height)
            if not (0 < style.height < sheet.depth and style.font > _SMALLEST_FONT):
                if (spare := style.height - sheet.depth) > 0:
                    sheet = _Sheet(chart, style, style.panel_height + spare / len(chart.rows))
                yield sheet.finished()
                return
        style = replace(style, font=style.font - 1)


class _Sheet:
    """`depth` is how far down the sheet is filled. Positions are measured from its top left corner."""

    def __init__(self, chart: Chart, style: Style, panel_height: float) -> None:
        self.font, self.em, self.panel_height = style.font, style.font / 72, panel_height
        self.width = style.width if max(map(len, chart.rows)) > 1 else style.single_width
        self.figure = Figure((self.width, 1), DPI)
        self.flip = Affine2D()
        self.inches = self.flip + self.figure.dpi_scale_trans
        self.boxes: list[tuple[Panel, float, float, float]] = []
        self.depth = self.em
        self.paragraph(chart.title, 1.3, weight="bold")
        self.paragraph(chart.caveat, 1.0, _WARNING, "bold")
        letters = [f"({letter}) " for letter, _ in chart.lettered()]
        prefixes = iter(letters if len(letters) > 1 else [""])
        legends, gutter = [_legends(row) for row in chart.rows], self.gutter(chart)
        for at, row in enumerate(chart.rows):
            self.row(row, [next(prefixes) + panel.title for panel in row], gutter)
            if at + 1 == len(legends) or list(map(list, legends[at])) != list(map(list, legends[at + 1])):
                self.legends(legends[at])
        self.depth += 0.4 * self.em
        self.paragraph(chart.note, 0.85, "#4A4A4A")
        self.depth += 0.4 * self.em

    def finished(self) -> Figure:
        """Now that the depth is known, the panels can be placed."""
        self.figure.set_size_inches(self.width, self.depth)
        self.flip.scale(1, -1).translate(0, self.depth)
        for panel, left, top, width in self.boxes:
            bottom = 1 - (top + self.panel_height) / self.depth
            box = (left / self.width, bottom, width / self.width, self.panel_height / self.depth)
            draw_panel(self.figure.add_axes(box), panel, self.font)
        return self.figure

    def text(self, text: str, x: float, y: float, size: float = 1.0, **look: Any) -> float:
        """Returns the height of the text."""
        look.setdefault("va", "top")
        self.figure.text(
            x, y, text, transform=self.inches, size=size * self.font, linespacing=_LEADING, **look
        )
        return (text.count("\n") + 1) * size * self.em * _LEADING if text else 0.0

    def paragraph(self, text: str, size: float, colour: str = BLACK, weight: str = "normal") -> None:
        if text:
            wrapped = wrap(text, self.width - 2.4 * self.em, size * self.font, weight)
            self.depth += self.text(wrapped, self.em, self.depth, size, color=colour, weight=weight)
            self.depth += 0.4 * self.em

    def upright_label(self, panel: Panel) -> str:
        return wrap(panel.y.label, self.panel_height + 0.5 * self.em, self.font)

    def gutter(self, chart: Chart) -> float:
        """The room that the widest vertical axis needs for its labels."""
        return max(
            (self.upright_label(panel).count("\n") + 1) * _LEADING * self.em + self.tick_room(panel)
            for _, panel in chart.lettered()
        )

    def tick_room(self, panel: Panel) -> float:
        labels = [label for _, label in ticks_of(panel.y, scales_of(panel)[1])]
        return max((width_of(label, self.font) for label in labels), default=0) + self.em

    def row(self, panels: list[Panel], titles: list[str], gutter: float) -> None:
        share = (self.width - self.em) / len(panels)
        width, lefts = share - gutter - 1.2 * self.em, [self.em + at * share for at in range(len(panels))]
        self.depth += 0.5 * self.em
        heights = [
            self.text(wrap(title, share - self.em, self.font, "bold"), left, self.depth, weight="bold")
            for title, left in zip(titles, lefts, strict=True)
        ]
        top, below = self.depth + max(heights) + 0.5 * self.em, []
        for panel, left in zip(panels, (left + gutter for left in lefts), strict=True):
            self.boxes.append((panel, left, top, width))
            beside = left - self.tick_room(panel), top + self.panel_height / 2
            self.text(self.upright_label(panel), *beside, rotation=90, ha="right", va="center", ma="center")
            ticks = ticks_of(panel.x, scales_of(panel)[0])
            under = (max((label.count("\n") for _, label in ticks), default=0) * _LEADING + 2.1) * self.em
            label = wrap(panel.x.label, width + 2 * self.em, self.font)
            below.append(
                under + self.text(label, left + width / 2, top + self.panel_height + under, ha="center")
            )
        self.depth = top + self.panel_height + max(below) + 0.6 * self.em

    def legends(self, legends: list[dict[str, Artist]]) -> None:
        """Side by side, each in as many columns as fit."""
        share, heights = (self.width - self.em) / len(legends), [0.0]
        room = share + (0.5 if len(legends) == 1 else -2) * self.em  # neighbours must not read as one
        for at, keys in enumerate(legends):
            if not keys:
                continue
            labels = [wrap(label, room - 4.5 * self.em, self.font) for label in keys]
            widths = [width_of(label, self.font) + 4 * self.em for label in labels]
            rows = next(n for n in range(1, len(keys) + 1) if n == len(keys) or _fit(widths, n, room))
            legend = self.figure.legend(
                list(keys.values()),
                [""] * len(keys),  # matplotlib would drop a label that starts with an underscore
                loc="upper center",
                ncols=-(-len(keys) // rows),
                bbox_to_anchor=(self.em / 2 + (at + 0.5) * share, self.depth),
                bbox_transform=self.inches,
            )
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set_text(label)
            heights.append(legend.get_window_extent(RendererAgg(1, 1, DPI)).height / DPI + 0.5 * self.em)
        self.depth += max(heights)


def _fit(widths: list[float], rows: int, room: float) -> bool:
    """Whether entries of these widths fit into `rows` rows, filled column by column as matplotlib does."""
    columns = -(-len(widths) // rows)
    size, longer = divmod(len(widths), columns)
    starts = [at * size + min(at, longer) for at in range(columns + 1)]
    return sum(max(widths[starts[at] : starts[at + 1]]) for at in range(columns)) <= room


def _legends(row: list[Panel]) -> list[dict[str, Artist]]:
    """One for the row if that of some panel serves them all, and otherwise one for each."""
    each = [keys_of(panel) for panel in row]
    longest = max(each, key=len)
    return [longest] if all(keys and keys.keys() <= longest.keys() for keys in each) else each
