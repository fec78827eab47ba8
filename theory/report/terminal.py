"""Results as lines of plain text, for the command line and for pytest."""

import textwrap
from collections.abc import Sequence

from theory.checker.claims import GRADES, Facts
from theory.checker.results import Case, Result
from theory.report import wording


def verdict_line(result: Result, width: int) -> str:
    detail = (
        result.reason if result.verdict in ("error", "vacuous", "inconclusive") else wording.closeness(result)
    )
    surprise = "" if result.as_expected else f"EXPECTED {result.claim.expected}; "
    met = f"{result.met} of {result.cases} cases" if not result.replayed else "stored witness"
    detail = "; ".join(part for part in (met, detail, "certified" * result.certified) if part)
    return f"{result.verdict:<12} {result.id:<{width}}  {surprise}{detail}"


def case_lines(title: str, case: Case, claim: Facts) -> list[str]:
    lines = [f"{title}: {wording.parameters(case, claim)}"]
    lines += [f"  hypothesis  {wording.hypothesis(stated)}" for stated in case.hypotheses]
    lines += [f"  conclusion  {wording.sides(reading)}" for reading in case.conclusions]
    return lines + [f"  note        {name} = {wording.value(entry, 6)}" for name, entry in case.notes.items()]


def details(result: Result) -> str:
    """The statement, the verdict, and the witnesses or the closest case with both sides."""
    claim = result.claim
    about = ", ".join(part for part in (claim.place, claim.kind, claim.source) if part)
    lines = [f"{claim.id} ({about})", f"{claim.file}:{claim.line}", ""]
    lines += [textwrap.indent(claim.statement, "    "), ""] * bool(claim.statement)
    expected = "as expected" if result.as_expected else f"expected {claim.expected}"
    reason = wording.evidence(result) if result.verdict == "refuted" else result.reason
    lines.append(f"Verdict: {result.verdict} ({expected})" + f": {reason}" * bool(reason))
    if result.replayed:
        lines.append("Search: a stored witness was evaluated again")
    elif result.cases:
        lines.append(f"Search: {result.met} of {result.cases} cases met the hypotheses")
    lines += [f"Space: {', '.join(f'{name}={space}' for name, space in claim.spaces.items())}"] * bool(
        claim.spaces
    )
    lines += [f"Grade: {claim.grade}"] * bool(claim.grade) + [f"Why: {claim.why}"] * bool(claim.why)
    if result.simplest and result.worst and result.simplest.params != result.worst.params:
        lines += ["", *case_lines("Simplest witness", result.simplest, claim)]
    if result.worst:
        title = {"refuted": "Worst witness", "holds": "Tightest case"}.get(result.verdict, "Case")
        lines += ["", *case_lines(title, result.worst, claim)]
    return "\n".join(lines)


def failure(result: Result) -> str:
    """For a verdict that is not the expected one."""
    return f"{details(result)}\n\nReplay: {wording.replay_command(result)}"


def printed_failures(results: Sequence[Result]) -> list[str]:
    """So that a green run does not read as "the papers are right"."""
    failing = [result.claim for result in results if wording.fails_as_printed(result)]
    lines = [f"{len(failing)} of these statements fail{'s' * (len(failing) == 1)} as printed:"] * bool(
        failing
    )
    for grade in (*GRADES, ""):
        if ids := [claim.id for claim in failing if claim.grade == grade]:
            text = f"{grade or 'not graded'}: {', '.join(ids)}"
            lines += textwrap.wrap(
                text, 110, initial_indent="  ", subsequent_indent="      ", break_on_hyphens=False
            )
    return lines
