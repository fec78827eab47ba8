"""A counterexample as one paragraph of LaTeX, for a referee's report. It needs amsmath and amssymb."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator
from typing import Any

import numpy as np

from theory.checker.claims import Facts
from theory.checker.points import Outcome
from theory.checker.readings import Reading
from theory.checker.results import Case
from theory.report import wording
from theory.report.findings import Related
from theory.report.markup import latex, latex_math, latex_text

_MOST_ENTRIES = 36
_GREEK = {unicodedata.name(chr(code)).split()[-1].lower(): chr(code) for code in range(0x3B1, 0x3CA)}
_OPENINGS = {
    "false statement": "{} is false as stated.",
    "unstated condition": "{} needs a condition that is not stated.",
    "proof step": "{}: one step of the argument fails.",
    "misprint": "{} appears to contain a misprint.",
    "reconstructed": "{} fails as we reconstructed it; the printed statement may differ.",
    "ours": "{}: a variant of our own fails, which is no objection to the paper.",
}


def paragraph(claim: Facts, outcome: Outcome, correction: Related | None) -> str:
    """The case of `outcome` meets the hypotheses and breaks its first conclusion."""
    case = outcome.case
    origin = wording.origin(claim)
    opening = _OPENINGS.get(claim.grade if origin == "printed" else origin, "{} has a counterexample.")
    sentences = [
        rf"\textbf{{{latex_text(opening.format(claim.place or claim.id))}}}",
        latex(claim.why),
        f"The statement tested is this. {latex(claim.statement)}" if claim.statement else "",
        f"Take {', '.join(_parameters(case, claim))}." if case.params else "",
        _hypotheses(case),
        _violation(case.conclusions[0]),
        "This was verified in ball arithmetic." if case.certified else "This is a numerical finding.",
        *(rf"\emph{{{latex_text(wording.outside(name, claim))}}}" for name in outcome.outside),
    ]
    if correction and correction.verdict == "holds":
        sentences.append(
            f"Our search finds no counterexample to this correction. {latex(correction.claim.title)}"
        )
    return textwrap.fill(
        " ".join(filter(None, sentences)), 110, break_long_words=False, break_on_hyphens=False
    )


def _number(text: str) -> str:
    text = re.sub(r"e\+?(-?)0*(\d+)", r"\\times 10^{\1\2}", text).replace("inf", r"\infty")
    return re.sub(r"^1\\times ", "", text)


def _name(name: str) -> str:
    stem, digits = re.fullmatch(r"(.*?)(\d*)", name).groups()  # type: ignore[union-attr]
    letter = _GREEK.get(stem, stem)
    stem = (
        latex_math(letter).strip()
        if letter.isalpha() and len(letter) == 1
        else rf"\textit{{{latex_text(stem)}}}"
    )
    return stem + f"_{{{digits}}}" * bool(digits)


def _value(entry: Any) -> str:
    if isinstance(entry, list):
        return "(" + (r",\allowbreak " if np.size(entry) > 6 else ", ").join(map(_value, entry)) + ")"
    if entry in ("inf", "-inf") or (isinstance(entry, int | float) and not isinstance(entry, bool)):
        return _number(wording.value(entry))
    return rf"\text{{{latex_text(str(entry))}}}"


def _parameters(case: Case, claim: Facts) -> Iterator[str]:
    for name, entry in case.params.items():
        if claim.spaces[name].startswith("Sweep"):
            start, end = (_number(wording.number(entry[at])) for at in (0, -1))
            yield f"${_name(name)}$ from ${start}$ to ${end}$"
        elif np.size(entry) > _MOST_ENTRIES:
            yield f"an array ${_name(name)}$ of {np.size(entry)} entries (too long to print here)"
        else:
            yield f"${_name(name)} = {_value(entry)}$"


def _hypotheses(case: Case) -> str:
    parts = []
    for stated in case.hypotheses:
        parts.append(latex_text(stated.text + ", a condition that we add" * stated.ours))
        if stated.lhs is not None and stated.rhs is not None:
            lhs, rhs = map(_number, wording.pair(stated.lhs, stated.rhs))
            parts[-1] += f": ${lhs}$ against ${rhs}$"
    return f"The hypotheses are met ({'; '.join(dict.fromkeys(parts))})." if parts else ""


def _violation(reading: Reading) -> str:
    conclusion = "the conclusion" + f" ``{latex_text(reading.name)}''" * bool(reading.name)
    if fit := reading.exponent:
        measured, low, high, claimed = (
            _number(wording.number(round(power, 3)))
            for power in (fit.measured, fit.low, fit.high, fit.claimed)
        )
        return (
            f"Over this range {conclusion} is contradicted: the left side goes like"
            f" ${{{_name(fit.along)}}}^{{{measured}}}$"
            rf" (95\% interval for the exponent $[{low}, {high}]$), where the claimed exponent is"
            f" {wording.allowed_side(reading, fit)}${claimed}$."
        )
    lhs, rhs = map(_number, wording.pair(reading.lhs, reading.rhs))
    should = {"<=": "at most", ">=": "at least", "==": "equal to"}[reading.relation]
    return f"In {conclusion}, the left side is then ${lhs}$ and should be {should} the right side, ${rhs}$."
