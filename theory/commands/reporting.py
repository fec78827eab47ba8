"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from sims.support.files import write_atomically
from theory.checker.loading import load
from theory.checker.results import Result
from theory.checker.runs import Settings, run_claims
from theory.commands.options import CORES, Cold, Effort, Jobs, SeedOption, Targets, TimeLimit, counting
from theory.report import terminal


def report(
    targets: Targets = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Folder for the two files.")] = Path(),
    saved: Annotated[
        list[Path] | None,
        typer.Option("--from", help="Reuse a file of `run --json`, and judge the rest. May be repeated."),
    ] = None,
    seed: SeedOption = 0,
    effort: Effort = "standard",
    jobs: Jobs = CORES,
    cold: Cold = False,
    time_limit: TimeLimit = None,
) -> None:
    """Judge claims, and write the ledger paper_checks.md and the page report.html."""
    from theory.report import ledger, page
    from theory.report.findings import Report
    from theory.report.saved import saved_results

    claims, settings = load(targets or ()), Settings(seed, effort, jobs, cold, time_limit)
    ledger.recorded_verdicts(out / ledger.NAME)  # these two refuse a file that is not ours to replace
    page.check_replaceable(out / page.NAME)
    known: dict[str, Result] = {}
    for file in saved or ():
        known |= saved_results(file, claims)
    out.mkdir(parents=True, exist_ok=True)
    rest = [claim for claim in claims if claim.id not in known]
    if saved:
        print(f"Results reused: {len(known)}. Claims judged now: {len(rest)}.", flush=True)
    with counting("Judging", len(rest)) as advance:
        known |= {result.id: result for result in run_claims(rest, settings, advance)}
    results = [known[claim.id] for claim in claims]
    findings = Report(claims, results, out)
    write_atomically(out / ledger.NAME, ledger.ledger(findings))
    write_atomically(out / page.NAME, page.page(findings))
    for result in findings.surprises:
        print(terminal.verdict_line(result, 0))
    print(*terminal.printed_failures(results), terminal.tally(results), sep="\n")
    print(f"Wrote {out / ledger.NAME} and {out / page.NAME}")
    raise typer.Exit(1 if findings.surprises else 0)
