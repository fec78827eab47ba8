"""The phrases that every report uses for numbers, cases and verdicts. Plain text: each report escapes it."""

import math
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from theory.checker.claims import VERDICTS, Facts
from theory.checker.hypotheses import Hypothesis
from theory.checker.loading import is_shipped
from theory.checker.readings import Exponent, Reading
from theory.checker.results import Case, Result

SYMBOLS = {"<=": "≤", ">=": "≥", "==": "=", "<~": "≲", ">~": "≳", "~": "≍"}
_LONGEST_LIST = 12


def number(value: float | None, digits: int = 6) -> str:
    return "undefined" if value is None or math.isnan(value) else f"{value + 0.0:.{digits}g}"


def value(entry: Any, digits: int | None = None) -> str:
    """A parameter or a note. Without `digits`, numbers are exact and lists whole."""
    if isinstance(entry, list):
        shown = entry if digits is None or len(entry) <= _LONGEST_LIST else [*entry[:3], "…", *entry[-2:]]
        return f"[{', '.join(value(part, digits) for part in shown)}]"
    if isinstance(entry, float):
        return repr(entry).removesuffix(".0") if digits is None else number(entry, digits)
    return str(entry)


def parameters(case: Case, claim: Facts, digits: int | None = None) -> str:
    """Sweeps are given by their ends."""
    parts = [
        f"{name} from {number(entry[0])} to {number(entry[-1])}"
        if claim.spaces.get(name, "").startswith("Sweep")
        else f"{name} = {value(entry, digits)}"
        for name, entry in case.params.items()
    ]
    return ", ".join(parts) or "no parameters"


def pair(lhs: float, rhs: float) -> tuple[str, str]:
    """Both sides with enough digits to tell them apart."""
    digits = next((count for count in range(6, 17) if number(lhs, count) != number(rhs, count)), 6)
    return number(lhs, digits), number(rhs, digits)


def exponent(fit: Exponent) -> str:
    measured, low, high, claimed = (
        number(round(x, 3)) for x in (fit.measured, fit.low, fit.high, fit.claimed)
    )
    return f"exponent of {fit.along}: {measured} [{low}, {high}], claimed {claimed}"


def tightness(reading: Reading) -> str:
    """How close one conclusion came, in a few words."""
    if reading.exponent:
        coarse = reading.exponent.resolution
        return exponent(reading.exponent) + (f", resolution {coarse}" if coarse != 0.1 else "")
    if not reading.relation or reading.state == "trivial" or "~" in reading.relation:
        return "trivial" if reading.state == "trivial" else ""
    if reading.relation == "==":
        return f"difference {number(reading.gap, 2)} (relative {number(abs(reading.score), 2)})"
    if reading.state == "level":
        return "equality"
    if reading.ratio is not None and not reading.interval:
        return (
            f"ratio {pair(reading.ratio, 1.0)[0] if reading.state == 'broken' else number(reading.ratio, 4)}"
        )
    if reading.interval:
        low, high = (number(limit, 3) for limit in reading.interval)
        return f"{number(reading.lhs, 3)} against {number(reading.rhs, 3)}, interval [{low}, {high}]"
    return f"margin {number(-reading.gap, 3)}"


def closeness(result: Result) -> str:
    """The tightness of every rate in a claim, and of its worst other conclusion."""
    if not (result.worst and result.worst.conclusions):
        return ""
    shown = [reading for reading in result.closest if reading.exponent]
    if not (worst := result.worst.conclusions[0]).exponent:
        shown.insert(0, worst)
    several = len(shown) > 1
    return "; ".join(f"{r.name}: " * several + tightness(r) for r in shown if tightness(r))


def sides(reading: Reading) -> str:
    """A conclusion with the values of both sides."""
    label = reading.name + (f" at entry {list(reading.index)}" if reading.index else "")
    label = f"{label.strip()}: " if label else ""
    if not reading.relation:
        return label + reading.why
    if fit := reading.exponent:
        span = f"{number(fit.start)} to {number(fit.end)}"
        return f"{label}{exponent(fit)}, over {span}; best constant {number(fit.constant, 3)}"
    lhs, rhs = pair(reading.lhs, reading.rhs)
    comment = f", {tightness(reading)}" if tightness(reading) else ""
    relation = "should be " * (reading.state == "broken") + SYMBOLS[reading.relation]
    return f"{label}lhs {lhs} {relation} rhs {rhs}{comment}"


def hypothesis(stated: Hypothesis) -> str:
    text = stated.text + " (ours)" * stated.ours
    if stated.lhs is not None and stated.rhs is not None:
        lhs, rhs = pair(stated.lhs, stated.rhs)
        text += f": {lhs} {SYMBOLS.get(stated.relation, '')} {rhs}, margin {number(stated.margin, 3)}"
    return text if stated.met else f"{text} is NOT MET"


def evidence(result: Result) -> str:
    """What a refutation rests on."""
    if result.certified:
        return "certified in ball arithmetic"
    return result.reason or "numerical"


def fails_as_printed(result: Result) -> bool:
    """A reconstructed statement, or one of our own, is never held against the authors."""
    return result.verdict == "refuted" and result.claim.source == "printed"


def counts(results: Sequence[Result]) -> str:
    found = Counter(result.verdict for result in results)
    parts = ", ".join(f"{found[verdict]} {verdict}" for verdict in VERDICTS if found[verdict])
    return f"{len(results)} claim{'s' * (len(results) != 1)}: {parts}"


def target(claim: Facts) -> str:
    """What names a claim on the command line, from the current folder."""
    if is_shipped(claim.file):
        return claim.id
    file = Path(claim.file)
    file = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
    return f"{shlex.quote(str(file))} {claim.id}"


def replay_command(result: Result) -> str:
    options = f" --seed {result.seed}" * (result.seed != 0) + f" --effort {result.effort}" * (
        result.effort != "standard"
    )
    return f"paper-checks inspect {target(result.claim)}{options}"
