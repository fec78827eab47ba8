"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from sims.support.files import write_atomically
from theory.checker.loading import load
from theory.checker.runs import Settings, run_claims
from theory.commands.options import CORES, Cold, Effort, Jobs, SeedOption, Targets, TimeLimit, counting
from theory.report import terminal


def report(
    targets: Targets = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Folder for the two files.")] = Path(),
    seed: SeedOption = 0,
    effort: Effort = "standard",
    jobs: Jobs = CORES,
    cold: Cold = False,
    time_limit: TimeLimit = None,
) -> None:
    """Judge claims, and write the ledger paper_checks.md and the page report.html."""
    from theory.report import ledger, page
    from theory.report.findings import Report

    claims = load(targets or ())
    ledger.recorded_verdicts(out / ledger.NAME)  # refuses a file that is not ours to replace
    out.mkdir(parents=True, exist_ok=True)
    with counting("Judging", len(claims)) as advance:
        results = run_claims(claims, Settings(seed, effort, jobs, cold, time_limit), advance)
    findings = Report(claims, results, out)
    write_atomically(out / ledger.NAME, ledger.ledger(findings))
    write_atomically(out / page.NAME, page.page(findings))
    for result in findings.surprises:
        print(terminal.verdict_line(result, 0))
    print(*terminal.printed_failures(results), terminal.tally(results), sep="\n")
    print(f"Wrote {out / ledger.NAME} and {out / page.NAME}")
    raise typer.Exit(1 if findings.surprises else 0)
