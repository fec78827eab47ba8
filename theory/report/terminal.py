"""Results as lines of plain text, for the command line and for pytest."""

import textwrap
from collections.abc import Sequence

from theory.checker.claims import GRADES, Facts
from theory.checker.points import Outcome
from theory.checker.results import Case, Result
from theory.report import wording
from theory.report.findings import Related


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


def heading(claim: Facts) -> str:
    """The id, the file and the statement."""
    head = f"{claim.id} ({wording.about(claim)})\n{wording.nearby(claim)}:{claim.line}"
    return head + f"\n\n{textwrap.indent(claim.statement, '    ')}" * bool(claim.statement)


def _labelled(label: str, text: str) -> list[str]:
    wrapped = textwrap.wrap(f"{label}: {text}", 110, subsequent_indent="    ", break_on_hyphens=False)
    return wrapped if text else []


def details(result: Result) -> str:
    """The statement, the verdict, and the witnesses or the closest case with both sides."""
    claim, standing = result.claim, wording.standing(result)
    lines = [heading(claim), "", f"Verdict: {wording.verdict(result)}"]
    if standing and standing != "not graded":
        label = "Grade" if wording.fails_as_printed(result) else "Source"
        lines += _labelled(label, f"{standing}. {wording.STANDINGS[standing]}")
    lines += _labelled("Why", wording.explanation(result))
    lines += _labelled("Search", wording.search(result) * bool(result.cases))
    lines += _labelled("Best found", wording.best_constants(result))
    lines += _labelled("Space", wording.space(claim))
    lines += [line for slip in claim.slips for line in _labelled("Slip", slip)]
    for title, case in wording.witnesses(result):
        lines += ["", *case_lines(title, case, claim)]
    if result.verdict == "holds" and len(result.closest) > 1:
        lines += ["", "Each conclusion at its own tightest:"]
        lines += [f"  conclusion  {wording.sides(reading)}" for reading in result.closest]
    return "\n".join(lines)


def related_lines(correction: Related | None, dependents: Sequence[Related]) -> list[str]:
    """A verdict that was not measured in this run says where it comes from."""

    def outcome(other: Related) -> str:
        through = f" (through {other.through})" * bool(other.through)
        return f"{other.claim.id}{through} {other.outcome}" + " [ledger]" * other.recorded

    lines = [""]
    if correction:
        lines += [
            f"Correction: {outcome(correction)}",
            *[f"    {correction.claim.title}"] * bool(correction.claim.title),
        ]
    lines.append("Used by:" if dependents else "Used by: no other result that is checked")
    lines += [f"    {outcome(user)}" for user in dependents]
    if any(other and other.recorded for other in (correction, *dependents)):
        lines.append(
            "[ledger]: recorded in paper_checks.md and not judged in this run; --cold judges it anew."
        )
    return lines


def outcome_lines(outcome: Outcome, claim: Facts) -> list[str]:
    """What a point that the reader chose shows, and what it does not."""
    line = f"Here {wording.STATUSES[outcome.status]}" + f" ({outcome.reason})" * bool(outcome.reason)
    if outcome.status == "unmet":
        line += ", so the statement says nothing about this point"
    elif outcome.status == "fails":
        line += ", and the hypotheses are met" * bool(outcome.case.hypotheses and not outcome.outside)
        line += ": certified in ball arithmetic" * outcome.case.certified
    return [f"{line}.", *(wording.outside(name, claim) for name in outcome.outside)]


def tally(results: Sequence[Result]) -> str:
    """The last line of a run."""
    surprises = ", ".join(result.id for result in results if not result.as_expected)
    return f"{wording.counts(results)}. " + (
        f"Not as expected: {surprises}" if surprises else "All as expected."
    )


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
