"""A claim's text in Markdown and in LaTeX. Only $formulas$ and `code` are markup; the rest stays text."""

import re
import unicodedata
from collections.abc import Iterator

# As in Pandoc, a formula neither starts nor ends with a space and no digit follows it, so "$5 or $6" is text.
_MARKED = re.compile(
    r"\$\$(?P<display>[^$]+)\$\$|(?<!\\)\$(?P<formula>[^$\s](?:[^$]*[^$\s\\])?)\$(?!\d)|`(?P<code>[^`]+)`"
)

_LATEX_TEXT = {letter: "\\" + letter for letter in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "Ł": r"\L{}",
}
_LATEX_MATH = {"<": "<", ">": ">", "|": "|", "−": "-", "′": "'", "″": "''", "ℝ": r"\mathbb{R}"} | {
    pair[0]: "\\" + pair[1:]
    for pair in re.findall(
        r"\S+",
        "≤le ≥ge ≲lesssim ≳gtrsim ≍asymp ≈approx ≠ne ∼sim ≪ll ≫gg ≡equiv ∝propto ±pm ×times ·cdot ∘circ √surd "
        "∞infty →to ↦mapsto ⇒Rightarrow ∈in ∉notin ⊂subset ∑sum ∏prod ∫int ∂partial ∇nabla ℓell ‖Vert ⟨langle "
        "⟩rangle ⌈lceil ⌉rceil ⌊lfloor ⌋rfloor ⊗otimes ⊤top ⊥perp ⪯preceq ⪰succeq ϑvartheta ϕphi ϵepsilon "
        "λlambda ΛLambda",
    )
}
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)$")


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """The parts of one paragraph, each with its kind: text, formula, display or code."""
    text, done = " ".join(text.split()), 0
    for match in _MARKED.finditer(text):
        yield "text", text[done : match.start()]
        yield str(match.lastgroup), match[str(match.lastgroup)].strip()
        done = match.end()
    yield "text", text[done:]


def paragraphs(text: str) -> list[str]:
    return [part for part in re.split(r"\n\s*\n", text) if part.strip()]


def markdown_text(text: str) -> str:
    """On one line, and inert also in a table cell or at the start of a line."""
    text = re.sub(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", re.sub(r"\s+", " ", text))
    text = re.sub(r"^(\d*)([-+.)=])(?=[-= ]|$)", r"\1\\\2", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def markdown(text: str) -> str:
    """One paragraph, with its formulas in the form that GitHub typesets."""
    parts = []
    for kind, piece in pieces(text):
        if kind == "code" and not re.search("[<|]", piece):
            parts.append(f"`{piece}`")
        elif kind in ("formula", "display") and "`" not in piece:
            for sign, name in ((r"\|", r"\Vert "), ("|", r"\vert "), ("<", r"\lt "), (">", r"\gt ")):
                piece = piece.replace(sign, name)
            parts.append(f"$`{piece.strip()}`$")
        else:
            parts.append(markdown_text(piece))
    return "".join(parts)


def _symbol(letter: str) -> str:
    """The mathematical form of a character that pdfLaTeX cannot set as text, or nothing."""
    if letter in _LATEX_MATH:
        return _LATEX_MATH[letter]
    kind, _, plain = unicodedata.decomposition(letter).partition(" ")
    if kind in ("<sub>", "<super>"):
        plain = unicodedata.normalize("NFKC", letter)
        return ("{}_{%s}" if kind == "<sub>" else "{}^{%s}") % (_symbol(plain) or plain)
    if greek := _GREEK.match(unicodedata.name(letter, "")):
        return "\\" + (greek[2].lower() if greek[1] == "SMALL" else greek[2].capitalize())
    return ""


def latex_text(text: str) -> str:
    """Needs amssymb. A character that has no form here is left for the engine."""

    def spell(match: re.Match[str]) -> str:
        letter, accent = match.groups()
        if accent:
            return rf"\ensuremath{{\{_ACCENTS[accent]}{{{_symbol(letter) or letter}}}}}"
        return (
            rf"\ensuremath{{{{{_symbol(letter)}}}}}" if _symbol(letter) else _LATEX_TEXT.get(letter, letter)
        )

    return re.sub(f"(.)([{''.join(_ACCENTS)}]?)", spell, re.sub(r"\s+", " ", text))


def latex(text: str) -> str:
    """All of `text` as one paragraph. A formula whose braces do not pair is set as text."""
    parts = []
    for kind, piece in pieces(text):
        braces = re.sub(r"\\.", "", piece)
        if kind in ("formula", "display") and braces.count("{") == braces.count("}"):
            piece = re.sub(r"(?<!\\)[%#]", r"\\\g<0>", piece)
            piece = "".join(each if each.isascii() else f"{_symbol(each) or each} " for each in piece)
            parts.append(f"${piece}$" if kind == "formula" else rf"\[{piece}\]")
        else:
            parts.append(rf"\texttt{{{latex_text(piece)}}}" if kind == "code" else latex_text(piece))
    return "".join(parts)
