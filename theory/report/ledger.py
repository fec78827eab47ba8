"""paper_checks.md: what is wrong in each paper, and then every claim. The same run gives the same file."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from sims.support.errors import InputError
from theory.checker.claims import VERDICTS, Facts
from theory.checker.loading import PACKAGE
from theory.checker.results import Result
from theory.report import wording
from theory.report.findings import Report
from theory.report.markup import markdown, markdown_text

NAME = "paper_checks.md"
FORMAT = 1

_MARK = "<!-- Written by `paper-checks report`, format {}. -->"
_ROW = re.compile(rf"^\| \[`(.+?)`\]\(\S+\) \| .*? \| \w+ \| \**({'|'.join(VERDICTS)})\b", re.MULTILINE)
_DIGITS = 6


def committed() -> Path:
    """The ledger of the papers that ship with the project: that of the checkout, or its copy in the wheel."""
    return PACKAGE / NAME if (PACKAGE / NAME).exists() else PACKAGE.parent / NAME


def recorded_verdicts(file: Path) -> dict[str, str]:
    """The verdict of each id in a ledger; nothing if there is no such file."""
    if not file.exists():
        return {}
    text = file.read_text(encoding="utf-8", errors="replace")
    if _MARK.format(FORMAT) not in text:
        raise InputError(
            f"{file} is not a ledger of format {FORMAT}: it is newer or foreign, so move it away"
        )
    return dict(_ROW.findall(text))


def ledger(report: Report) -> str:
    blocks = [*_first_screen(report), *_failures(report), *_unsettled(report), *_rows(report)]
    return (
        "\n\n".join([*filter(None, blocks), *_slips(report), *_survivors(report), _MARK.format(FORMAT)])
        + "\n"
    )


def _first_screen(report: Report) -> Iterator[str]:
    yield "# What fails, and what holds"
    yield _bullets(
        f"**Not as expected:** `{r.id}` gave {r.verdict}, and its claim expects {r.claim.expected}."
        for r in report.surprises
    )
    for paper in report.papers:
        yield f"## {markdown(paper.title)}"
        yield _bullets(_headline(result, report) for result in paper.headlines)
        lesser = ", ".join(f"[{count}](#{grade.replace(' ', '-')})" for grade, count in paper.lesser.items())
        sentences = [paper.summary, f"Lesser findings: {lesser}." * bool(lesser), markdown(paper.caveats)]
        yield " ".join(filter(None, sentences))
    yield "## Verdicts"
    header, *rows = ([markdown_text(cell) for cell in row] for row in report.verdict_counts)
    yield _table(header, rows)
    yield _bullets(f"**{verdict}:** {meaning}" for verdict, meaning in wording.MEANINGS.items())
    yield f"{wording.settings(report.results)} `paper-checks inspect ID` shows one claim in full."


def _headline(result: Result, report: Report) -> str:
    claim = result.claim
    anchor = quote(claim.id.lower().replace(".", ""))  # as GitHub makes it from a heading
    name = markdown_text(claim.place or claim.id)
    opening = f"**[{name}](#{anchor}) {wording.headline(result)}.**"
    return " ".join(
        filter(
            None, (opening, markdown(claim.why or claim.title), markdown_text(report.consequences(result)))
        )
    )


def _failures(report: Report) -> Iterator[str]:
    if refuted := [result for result in report.results if result.verdict == "refuted"]:
        certified = sum(result.certified for result in refuted)
        yield "## Failures"
        yield (
            f"Certified: {certified}. Numerical: {len(refuted) - certified}. A certified witness was proved"
            " in ball arithmetic. A numerical one breaks the bound by more than its estimated error, or"
            f" contradicts a rate over the range swept. Witnesses are rounded to {_DIGITS} digits here."
        )
    for standing, meaning in wording.STANDINGS.items():
        if failing := [result for paper in report.papers for result in paper.graded(standing)]:
            yield f"### {standing.capitalize()}"
            yield meaning
            for result in failing:
                yield f"#### `{result.id}`"
                yield _bullets(_failure(result, report))


def _failure(result: Result, report: Report) -> Iterator[str]:
    claim = result.claim
    place = markdown_text(claim.place or "Statement")
    yield f"**{place}:** {markdown(claim.title)} ({_link(claim, report, 'file')})"
    label = "Grade" if wording.fails_as_printed(result) else "Source"
    yield f"**{label}:** {wording.standing(result)}. {markdown(claim.why)}".strip()
    case = wording.witnesses(result)[0][1]
    yield f"**Witness:** {markdown_text(wording.parameters(case, claim, _DIGITS))}"
    evidence = "certified" if result.certified else "numerical"
    yield f"**Sides ({evidence}):** {markdown_text(wording.sides(case.conclusions[0]))}"
    if mended := report.correction(result):
        outcome = f"{_link(mended.claim, report)} {mended.outcome}"
        yield f"**Correction:** {markdown(mended.claim.title)} ({outcome})"
    if users := [user for user in report.dependents(result) if not user.through]:
        yield "**Used by:** " + "; ".join(f"`{user.claim.id}`, which {user.outcome}" for user in users)
    if wording.standing(result) in wording.GRAVE:
        command = report.command(result)
        yield f"**Replay:** {markdown_text(command) if '`' in command else f'`{command}`'}"


def _unsettled(report: Report) -> Iterator[str]:
    for verdict in VERDICTS[2:]:
        if found := [result for result in report.results if result.verdict == verdict]:
            yield f"## {verdict.capitalize()} ({len(found)})"
            yield _bullets(
                f"{_named(result.claim, report)} {markdown(wording.explanation(result))}".strip()
                + f" *This run:* {markdown(wording.reason(result))}"
                for result in found
            )


def _rows(report: Report) -> Iterator[str]:
    yield "## Every claim"
    yield (
        "Place: a statement is the paper's own unless it is marked as reconstructed or as ours. Cases: those"
        " that met the hypotheses, of those tried. Tightness: the ratio of the sides in the worst case, where"
        " 1 is tight; or a measured exponent with its 95% interval, beside the claimed one."
    )
    for paper in report.papers:
        yield f"### {markdown_text(paper.name)}"
        header = ["Claim", "Place", "Kind", "Verdict", "Cases", "Tightness"]
        yield _table(header, (_row(result, report) for result in paper.results))


def _row(result: Result, report: Report) -> list[str]:
    claim, origin = result.claim, wording.origin(result.claim)
    verdict = result.verdict if result.verdict == "holds" else f"**{result.verdict}**"
    remarks = [claim.grade] * (wording.standing(result) == claim.grade != "")
    remarks += ["certified" if result.certified else "numerical"] * (result.verdict == "refuted")
    remarks += [f"expected {claim.expected}"] * (not result.as_expected)
    return [
        _link(claim, report),
        markdown_text(f"{claim.place} ({origin})".strip() if origin != "printed" else claim.place),
        claim.kind,
        f"{verdict} ({', '.join(remarks)})" if remarks else verdict,
        wording.cases(result),
        markdown_text(wording.closeness(result)),
    ]


def _slips(report: Report) -> list[str]:
    slips = [f"{_named(r.claim, report)} {markdown(slip)}" for r in report.results for slip in r.claim.slips]
    return ["## Slips of the pen", "These change no result.", _bullets(slips)] if slips else []


def _survivors(report: Report) -> list[str]:
    if not (total := sum(map(len, report.mutants.values()))):
        return []
    surviving = [
        f"{_named(result.claim, report)} “{markdown(mutant.name)}”. {markdown(mutant.survives)}"
        for result in report.results
        for mutant in report.mutants[result.id]
        if mutant.survives
    ]
    summary = (
        f"The claims name {wording.plural(total, 'wrong variant')} that the same search must refute;"
        f" `paper-checks mutants` runs them, and fails if one survives that is not explained here."
        f" Declared to survive: {len(surviving)}."
    )
    return ["## Mutants", summary, *[_bullets(surviving)] * bool(surviving)]


def _link(claim: Facts, report: Report, text: str = "") -> str:
    return f"[{text or f'`{claim.id}`'}]({quote(report.path(claim))}#L{claim.line})"


def _named(claim: Facts, report: Report) -> str:
    return _link(claim, report) + (f" ({markdown_text(claim.place)}):" if claim.place else ":")


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))
