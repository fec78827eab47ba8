"""`run`, `list` and `mutants`."""

import json
import os
from pathlib import Path
from typing import Annotated

import typer

from sims.support.errors import InputError
from sims.support.files import write_atomically
from theory.checker.loading import load
from theory.checker.results import Result, run_document
from theory.checker.runs import Settings, run_claims, run_mutants
from theory.commands.options import CORES, Cold, Effort, Jobs, SeedOption, Targets, TimeLimit, counting
from theory.report import terminal, wording


def run(
    targets: Targets = None,
    seed: SeedOption = 0,
    effort: Effort = "standard",
    jobs: Jobs = CORES,
    cold: Cold = False,
    json_file: Annotated[
        Path | None, typer.Option("--json", dir_okay=False, help="Write the results here.")
    ] = None,
    time_limit: TimeLimit = None,
    store: Annotated[
        bool, typer.Option("--store", help="Replace stored witnesses, the papers' too.")
    ] = False,
) -> None:
    """Judge claims. Exit status 0 means that every verdict is the expected one."""
    claims = load(targets or ())
    if json_file:
        json_file.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(json_file.parent, os.W_OK):
            raise InputError(f"--json {json_file}: its folder cannot be written to")
    width = max(len(claim.id) for claim in claims)
    with counting("Judging", len(claims)) as advance:

        def show(result: Result) -> None:
            print(terminal.verdict_line(result, width), flush=True)
            advance(result)

        results = run_claims(claims, Settings(seed, effort, jobs, cold, time_limit, store), show)
    for result in results:
        if not result.as_expected:
            print(f"\n{terminal.failure(result)}")
        elif result.verdict == "refuted" and len(results) <= 5:
            print(f"\n{terminal.details(result)}")
    print("", *terminal.printed_failures(results), sep="\n")
    print(terminal.tally(results))
    if json_file:
        write_atomically(json_file, json.dumps(run_document(results, seed, effort), allow_nan=False) + "\n")
    raise typer.Exit(0 if all(result.as_expected for result in results) else 1)


def list_claims(targets: Targets = None) -> None:
    """Show the ids, kinds, expected verdicts and places of claims."""
    claims = [claim.facts for claim in load(targets or ())]
    width = max(len(claim.id) for claim in claims)
    for claim in claims:
        print(f"{claim.id:<{width}}  {claim.kind:<11}  {claim.expected:<12}  {claim.place}".rstrip())


def mutants(
    targets: Targets = None,
    seed: SeedOption = 0,
    effort: Effort = "standard",
    jobs: Jobs = CORES,
    time_limit: TimeLimit = None,
) -> None:
    """Run the wrong variants of claims. Exit status 1 means that one survived with no reason declared."""
    claims = load(targets or ())
    if not (total := sum(len(claim.mutants) for claim in claims)):
        raise InputError("these claims declare no mutants: add mutants=[Mutant(name, {old: new})] to @claim")
    with counting("Mutants", total) as advance:
        outcomes = run_mutants(claims, Settings(seed, effort, jobs, time_limit=time_limit), advance)
    for outcome in outcomes:
        result, label = outcome.result, "killed" if outcome.killed else "survived"
        line = f"{label:<9} {result.id}: {outcome.mutant.name}"
        if not outcome.killed:
            found = "; ".join(
                filter(None, (result.reason, wording.closeness(result), outcome.mutant.survives))
            )
            line += f" ({result.verdict}: {found})"
        print(line)
    for claim in claims:
        if claim.facts.expected == "holds" and not claim.mutants:
            print(f"{'none':<9} {claim.id} has no mutant")
    print(f"killed {sum(outcome.killed for outcome in outcomes)} of {total}")
    excused = [o.killed or (o.mutant.survives and o.result.verdict != "error") for o in outcomes]
    raise typer.Exit(0 if all(excused) else 1)
