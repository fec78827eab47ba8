"""A claim's text in Markdown and in LaTeX. Only $formulas$ and `code` are markup; the rest stays text."""

import html
import itertools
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
_NAMED = """
    ≤le ≥ge ≲lesssim ≳gtrsim ≍asymp ≈approx ≃simeq ≠ne ∼sim ≪ll ≫gg ≡equiv ∝propto ⪯preceq ⪰succeq ⊥perp
    ±pm ×times ·cdot ∗ast ∘circ ⊗otimes ⊕oplus ⊙odot √surd ∑sum ∏prod ∫int ∂partial ∇nabla ∞infty ⋯cdots
    →to ←leftarrow ↦mapsto ⇒Rightarrow ⇔Leftrightarrow ∀forall ∃exists ∈in ∉notin ⊂subset ⊆subseteq ∪cup ∩cap
    ∅emptyset ‖Vert ∥Vert ⟨langle ⟩rangle ⌈lceil ⌉rceil ⌊lfloor ⌋rfloor ⊤top ♯sharp ♭flat †dagger ℓell
    ϑvartheta ϕphi φvarphi ϵepsilon εvarepsilon ςvarsigma λlambda ΛLambda
"""
_LATEX_MATH = {pair[0]: "\\" + pair[1:] for pair in _NAMED.split()} | {"′": "'", "″": "''"}
_LATEX_MATH |= zip("<>|−οΑΒΕΖΗΙΚΜΝΟΡΤΧ", "<>|-oABEZHIKMNOPTX", strict=True)
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0307": "dot"}
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)$")

# A list of numbers is no link unless a bracket or a colon follows. An underscore inside a word is inert.
_MARKDOWN_SIGN = re.compile(
    r"(?P<numbers>\[-?(?:\d|inf)(?:[-+\d., …e]|inf)*\](?![(:\[]))|[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])"
)
_ON_GITHUB = {r"\|": r"\Vert ", "|": r"\vert ", "<": r"\lt ", ">": r"\gt "}
_ON_GITHUB |= {r"\operatorname*": r"\mathrm", r"\operatorname": r"\mathrm"}  # which GitHub refuses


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


def _escaped(text: str) -> str:
    text = _MARKDOWN_SIGN.sub(lambda sign: sign["numbers"] or "\\" + sign[0], text)
    return html.escape(text, quote=False)


def _no_list(line: str) -> str:
    return re.sub(r"^(\d*)([-+.)=])(?=[-= ]|$)", r"\1\\\2", line)


def markdown_text(text: str) -> str:
    """On one line, and inert also in a table cell or at the start of a line."""
    return _no_list(_escaped(" ".join(text.split())))


def markdown(text: str) -> str:
    """One paragraph, with its formulas in the form that GitHub typesets."""
    done, plain = "", ""
    for kind, piece in pieces(text):
        if kind == "code" and not re.search("[<|]", piece):
            done, plain = f"{done}{_escaped(plain) or ' ' * bool(done)}`{piece}`", ""
        elif kind in ("formula", "display") and "`" not in piece:
            for sign, name in _ON_GITHUB.items():
                piece = piece.replace(sign, name)
            gap = " " * (plain[-1:].isalnum() or bool(done and not plain))  # or GitHub shows the source
            done, plain = f"{done}{_escaped(plain)}{gap}$`{piece.strip()}`$", ""
        else:
            plain += piece
    return _no_list(done + _escaped(plain))


def _symbol(letter: str) -> str:
    """The mathematical form of a character that pdfLaTeX cannot set as text, or nothing."""
    if letter in _LATEX_MATH:
        return _LATEX_MATH[letter]
    if "DOUBLE-STRUCK" in unicodedata.name(letter, ""):
        return rf"\mathbb{{{unicodedata.normalize('NFKC', letter)}}}"
    kind, _, plain = unicodedata.decomposition(letter).partition(" ")
    if kind in ("<sub>", "<super>"):
        plain = unicodedata.normalize("NFKC", letter)
        return ("{}_{%s}" if kind == "<sub>" else "{}^{%s}") % (_symbol(plain) or plain)
    if greek := _GREEK.match(unicodedata.name(letter, "")):
        return "\\" + (greek[2].lower() if greek[1] == "SMALL" else greek[2].capitalize())
    return ""


def _letters(text: str) -> Iterator[tuple[str, str]]:
    """Each character with its accent, and its mathematical form if it needs one."""
    for letter, accent in re.findall(f"(.)([{''.join(_ACCENTS)}]?)", re.sub(r"\s+", " ", text)):
        if accent and letter.isalpha():
            yield letter, rf"\{_ACCENTS[accent]}{{{_symbol(letter) or letter}}}"
        else:
            yield letter, _symbol(letter)


def latex_text(text: str) -> str:
    """Needs amssymb. A character that has no form here is left for the engine."""
    parts = []
    for mathematical, run in itertools.groupby(_letters(text), lambda pair: bool(pair[1])):
        if mathematical:
            parts.append(f"${' '.join(symbol for _, symbol in run)}$")
        else:
            parts += [_LATEX_TEXT.get(letter, letter) for letter, _ in run]
    return "".join(parts)


def latex_math(formula: str) -> str:
    """For use between dollar signs."""
    formula = re.sub(r"\\.|[%#]", lambda sign: "\\" * (len(sign[0]) == 1) + sign[0], formula)
    return "".join(
        f"{symbol} " if symbol and symbol != letter else letter for letter, symbol in _letters(formula)
    )


def _paired(formula: str) -> bool:
    signs = re.findall(r"\\.|[{}]", formula)
    depths = [0, *itertools.accumulate((sign == "{") - (sign == "}") for sign in signs)]
    return min(depths) == depths[-1] == 0


def latex(text: str) -> str:
    """All of `text` as one paragraph. A formula whose braces do not pair is set as text."""
    parts = []
    for kind, piece in pieces(text):
        if kind in ("formula", "display") and _paired(piece):
            parts.append(f"${latex_math(piece)}$" if kind == "formula" else rf"\[{latex_math(piece)}\]")
        else:
            parts.append(rf"\texttt{{{latex_text(piece)}}}" if kind == "code" else latex_text(piece))
    return "".join(parts)
