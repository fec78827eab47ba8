"""The phrases that every report uses for numbers, cases and verdicts. Plain text: each report escapes it."""

import math
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from theory.checker.claims import GRADES, VERDICTS, Facts
from theory.checker.hypotheses import Hypothesis
from theory.checker.loading import is_shipped
from theory.checker.readings import Exponent, Reading
from theory.checker.results import Case, Result

SYMBOLS = {"<=": "≤", ">=": "≥", "==": "=", "<~": "≲", ">~": "≳", "~": "≍"}
_LONGEST_LIST = 12
_ROUNDING = 1e-10

CORRECTED = ".corrected"
GRAVE = ("false statement", "not graded")
"""The standings that make a headline."""
LESSER_GRADES = GRADES[1:]
STANDINGS = {
    "false statement": "A result of the paper is false as it stands.",
    "not graded": "The statement fails, and its claim gives no grade.",
    "unstated condition": "The statement is true under a condition that the paper leaves out.",
    "proof step": "A step of a proof fails, and the result that it serves survives.",
    "misprint": "A formula is wrong as printed, and what was meant is clear.",
    "reconstructed": "A statement fails as we reconstructed it. The printed one may well be right.",
    "ours": "A statement of our own fails: a stand-in, a stronger form or a correction. It accuses no one.",
}
"""What a refutation can mean for the authors, the gravest first."""

MEANINGS = {
    "holds": "No counterexample was found in the space searched: evidence, not proof.",
    "refuted": "A witness meets every hypothesis and breaks the conclusion by more than the numerical error.",
    "inconclusive": "An apparent violation is within the error, or the statement is out of reach.",
    "vacuous": "No case met the hypotheses, or the bound was trivial in all that did.",
    "error": "The claim raised, timed out or gave NaN.",
}
STATUSES = {
    "holds": "the bound holds",
    "fails": "the bound fails",
    "unmet": "a hypothesis is not met",
    "inconclusive": "the comparison is inconclusive",
    "trivial": "the bound is trivial",
    "error": "the claim gives an error",
}
"""At one point."""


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


def exponent(reading: Reading, fit: Exponent) -> str:
    """The measured power with its interval, and the side of the claimed one on which it should lie."""
    measured, low, high, claimed = (
        number(round(x, 3)) for x in (fit.measured, fit.low, fit.high, fit.claimed)
    )
    return (
        f"exponent of {fit.along}: {measured} [{low}, {high}], claimed {allowed_side(reading, fit)}{claimed}"
    )


def allowed_side(reading: Reading, fit: Exponent) -> str:
    """Toward zero, a smaller quantity has a larger exponent."""
    if reading.relation == "~":
        return ""
    return "at most " if (reading.relation == "<~") == (fit.end > fit.start) else "at least "


def tightness(reading: Reading) -> str:
    """How close one conclusion came, in a few words."""
    if fit := reading.exponent:
        return exponent(reading, fit) + f", resolution {fit.resolution}" * (fit.resolution != 0.1)
    if not reading.relation or reading.state == "trivial" or "~" in reading.relation:
        return "trivial" if reading.state == "trivial" else ""
    if reading.interval:
        return f"{number(reading.lhs, 3)} against {number(reading.rhs, 3)}, {_interval(reading.interval)}"
    if reading.relation == "==":
        return _difference(reading)
    if reading.state == "level":
        return "equality"
    if reading.ratio is not None:
        return (
            f"ratio {pair(reading.ratio, 1.0)[0] if reading.state == 'broken' else number(reading.ratio, 4)}"
        )
    return f"margin {number(-reading.gap, 3)}"


def _interval(limits: tuple[float, float]) -> str:
    low, high = (number(limit, 3) for limit in limits)
    return f"interval [{low}, {high}]" if any(map(math.isfinite, limits)) else "too few runs for an interval"


def _difference(reading: Reading) -> str:
    """Of an identity. One that is more than rounding, and is met, shows the error that covers it."""
    text = f"difference {number(reading.gap, 2)}"
    if not (reading.gap and (size := max(abs(reading.lhs), abs(reading.rhs)))):
        return text
    text += f" (relative {number(reading.gap / size, 2)})"
    covered = reading.state != "broken" and _ROUNDING * size < reading.gap <= reading.error
    return text + f", within the error of {number(reading.error, 2)}" * covered


def best_constants(result: Result) -> str:
    """Of a claim that holds: how far each bound could be sharpened, going by the cases tried."""
    found = []
    for reading in result.closest if result.verdict == "holds" else ():
        if fit := reading.exponent:
            text = f"exponent {number(round(fit.measured, 3))} of {fit.along}"
            text += f", and the constant {number(fit.constant, 3)} for the claimed rate"
        elif reading.state == "level" and reading.relation != "==":
            text = "the bound is attained"
        elif (ratio := reading.ratio) and reading.rhs and not reading.interval:
            factor = f"the right side times {number(reading.lhs / reading.rhs, 4)}"
            text = "the bound is attained" if number(ratio, 4) == "1" else f"{factor} would just do"
        else:
            continue
        found.append(f"{reading.name}: " * bool(reading.name) + text)
    return "; ".join(found)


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
        span, constant = f"{number(fit.start)} to {number(fit.end)}", number(fit.constant, 3)
        if reading.state == "broken":  # no constant is the best one
            return f"{label}{exponent(reading, fit)}, over {span}"
        return f"{label}{exponent(reading, fit)}, over {span}; best constant {constant}"
    lhs, rhs = pair(reading.lhs, reading.rhs)
    comment = _interval(reading.interval) if reading.interval else tightness(reading)
    relation = "should be " * (reading.state in ("broken", "unsettled")) + SYMBOLS[reading.relation]
    return f"{label}lhs {lhs} {relation} rhs {rhs}" + f", {comment}" * bool(comment)


def hypothesis(stated: Hypothesis) -> str:
    text = stated.text + " (ours)" * stated.ours + " is NOT MET" * (not stated.met)
    if stated.lhs is not None and stated.rhs is not None:
        lhs, rhs = pair(stated.lhs, stated.rhs)
        relation = "should be " * (not stated.met) + SYMBOLS.get(stated.relation, "")
        text += f": {lhs} {relation} {rhs}, margin {number(stated.margin, 3)}"
    return text


def outside(name: str, claim: Facts) -> str:
    """A failure out there is not yet a counterexample."""
    return (
        f"{name} lies outside {claim.spaces[name]}, the range that the claim is written for."
        " A range can stand for a hypothesis: check that the statement allows this."
    )


def evidence(result: Result) -> str:
    """What a refutation rests on."""
    if result.certified:
        return "certified in ball arithmetic"
    return f"numerical, {result.reason}" if result.reason else "numerical"


def reason(result: Result) -> str:
    """Why a claim is inconclusive, vacuous or an error, without the folder of its file."""
    return result.reason.replace(result.claim.file, Path(result.claim.file).name)


def explanation(result: Result) -> str:
    """The claim's own account of its verdict. It is not shown beside a verdict that it is not about."""
    return result.claim.why if result.as_expected or result.verdict == "refuted" else ""


def verdict(result: Result) -> str:
    """With whether it was expected, and what it rests on."""
    expected = "as expected" if result.as_expected else f"expected {result.claim.expected}"
    grounds = evidence(result) if result.verdict == "refuted" else reason(result)
    return f"{result.verdict} ({expected})" + f": {grounds}" * bool(grounds)


def headline(result: Result) -> str:
    """What follows the name of a false statement, or of a refuted one that has no grade."""
    return "is false as printed" if standing(result) == "false statement" else "is refuted"


def about(claim: Facts) -> str:
    return ", ".join(filter(None, (claim.place, claim.kind, origin(claim))))


def space(claim: Facts) -> str:
    return ", ".join(f"{name}={declared}" for name, declared in claim.spaces.items())


def search(result: Result) -> str:
    if result.replayed:
        return "a stored witness was evaluated again; --cold searches anew"
    return f"{cases(result)} cases met the hypotheses"


def cases(result: Result) -> str:
    return "stored witness" if result.replayed else f"{result.met} of {result.cases}"


def settings(results: Sequence[Result]) -> str:
    """The seed and the effort. A report that is put together from several runs names each."""
    runs = Counter((result.seed, result.effort) for result in results).most_common()
    parts = (
        f"seed {seed} at {effort} effort" + f" ({plural(count, 'claim')})" * (len(runs) > 1)
        for (seed, effort), count in runs
    )
    return f"Judged with {' and '.join(parts)}."


def origin(claim: Facts) -> str:
    """Printed, reconstructed or ours. A correction is never the paper's own."""
    return "ours" if claim.id.endswith(CORRECTED) else claim.source


def standing(result: Result) -> str:
    """Of a refuted claim, its key in STANDINGS. Only a printed statement is held against its authors."""
    if result.verdict != "refuted":
        return ""
    return origin(result.claim) if origin(result.claim) != "printed" else result.claim.grade or "not graded"


def fails_as_printed(result: Result) -> bool:
    return result.verdict == "refuted" and origin(result.claim) == "printed"


def witnesses(result: Result) -> list[tuple[str, Case]]:
    """The cases to show, each with its title: the simplest witness first, if it is not also the worst."""
    if not result.worst:
        return []
    if result.simplest and result.simplest.params != result.worst.params:
        return [("Simplest witness", result.simplest), ("Worst witness", result.worst)]
    titles = {"refuted": "Simplest and worst witness", "holds": "Tightest case"}
    return [(titles.get(result.verdict, "Case"), result.worst)]


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def counts(results: Sequence[Result]) -> str:
    found = Counter(result.verdict for result in results)
    parts = ", ".join(f"{found[verdict]} {verdict}" for verdict in VERDICTS if found[verdict])
    return f"{plural(len(results), 'claim')}: {parts}"


def nearby(claim: Facts) -> str:
    """The claim's file, from the current folder if it lies under that."""
    file = Path(claim.file)
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def replay_command(result: Result, file: str = "") -> str:
    """`file` is the path by which to name a user's file."""
    claim = result.claim
    words = ["paper-checks", "inspect", *[file or nearby(claim)] * (not is_shipped(claim.file)), claim.id]
    words += ["--seed", str(result.seed)] * (result.seed != 0)
    return shlex.join(words + ["--effort", result.effort] * (result.effort != "standard"))
