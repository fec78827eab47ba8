"""A claim's text as HTML, with its formulas in MathML."""

import html
import itertools
from functools import cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup, escape

from theory.report.markup import pieces

# A formula may not link, style or name an element.
_DROPPED = ("href", "style", "class", "id", "xmlns")
_BEFORE_SIGN = set("=<>≤≥≲≳∼≈→([,")


def typeset(text: str) -> Markup:
    """One paragraph."""
    return Markup().join(_piece(kind, piece) for kind, piece in pieces(text))


@cache
def _piece(kind: str, piece: str) -> Markup:
    if kind == "text":
        return escape(piece)
    if kind != "code":
        try:
            formula = convert_to_element(piece, display="block" if kind == "display" else "inline")
            return _written(_spaced(formula))
        except Exception:  # the converter's errors share no narrower class; the source is shown instead
            pass
    return Markup("<code>{}</code>").format(piece)


def _spaced(formula: Element) -> Element:
    """As TeX has it: no space round a slash or after a sign, and ∼ is a relation."""
    for parent in formula.iter():
        for before, child in itertools.pairwise([None, *parent]):
            assert child is not None
            text = html.unescape(child.text or "")
            after_operator = before is not None and html.unescape(before.text or "") in _BEFORE_SIGN
            if (child.tag, text) == ("mi", "~"):
                child.tag, child.text = "mo", "∼"
            elif child.tag == "mo" and (text == "/" or (text == "−" and after_operator)):
                child.attrib |= {"lspace": "0", "rspace": "0"}
    return formula


def _written(element: Element) -> Markup:
    """The converter's own output lets the tags in a \\text{...} through, so its tree is written here."""
    attributes = Markup().join(
        Markup(' {}="{}"').format(name, html.unescape(value))
        for name, value in element.items()
        if name not in _DROPPED
    )
    content = escape(html.unescape(element.text or "")) + Markup().join(map(_written, element))
    return Markup("<{0}{1}>{2}</{0}>").format(element.tag, attributes, content)
