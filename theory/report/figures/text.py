"""Measuring and wrapping text. Lengths are in inches, and sizes in points."""

from functools import lru_cache

from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.font_manager import FontProperties

DPI = 144


@lru_cache(4096)
def width_of(text: str, size: float, weight: str = "normal") -> float:
    font, renderer = FontProperties(size=size, weight=weight), RendererAgg(1, 1, DPI)
    lines = text.splitlines() or [""]
    return max(renderer.get_text_width_height_descent(line, font, False)[0] for line in lines) / DPI


def wrap(text: str, room: float, size: float, weight: str = "normal") -> str:
    """Breaks at spaces, though not round a sign such as =, and inside a word that is too long."""
    if "\n" in text:
        return "\n".join(wrap(line, room, size, weight) for line in text.split("\n"))
    for sign in "=≤≥±×+−":
        text = text.replace(f" {sign} ", f"\N{NO-BREAK SPACE}{sign}\N{NO-BREAK SPACE}")
    lines, used, space = [""], 0.0, width_of("x x", size, weight) - width_of("xx", size, weight)
    for word in text.split(" "):
        for at, piece in enumerate(word if width_of(word, size, weight) > room else [word]):
            gap, length = bool(lines[-1]) and not at, width_of(piece, size, weight)
            if lines[-1] and used + gap * space + length > room:
                lines, used, gap = [*lines, ""], 0.0, False
            lines[-1] += " " * gap + piece
            used += gap * space + length
    return "\n".join(lines)
