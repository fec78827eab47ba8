"""`figures`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from sims.support.errors import InputError
from sims.support.files import write_atomically
from theory.checker.claims import Claim
from theory.checker.runs import Settings, run_claims
from theory.commands.options import CORES, Effort, Jobs, SeedOption, TimeLimit, counting
from theory.commands.settings import comma_separated
from theory.report import terminal

FORMATS = ("png", "pdf", "svg")


def figures(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME, PAPER, ID or FILE.py]...",
            help="Default: every figure of both papers, and the gallery README.md.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="Folder for the figures.")] = Path("figures"),
    runs: Annotated[
        Path | None,
        typer.Option("--from", exists=True, file_okay=False, help="Your own runs: the --out of `reproduce`."),
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option("--format", help="png, pdf or svg; several with commas.", show_default="png,pdf"),
    ] = None,
    style: Annotated[Literal["paper", "talk"], typer.Option(help="talk: 16:9, with large text.")] = "paper",
    list_names: Annotated[bool, typer.Option("--list", help="Print the names and draw nothing.")] = False,
    seed: SeedOption = 0,
    effort: Effort = "standard",
    jobs: Jobs = CORES,
    time_limit: TimeLimit = None,
) -> None:
    """Draw figures without training, each with its numbers as CSV.

    A claim without a figure of its own is judged first, under --seed, --effort, --jobs and --timeout.
    """
    from sims.experiments.tables import write_table
    from theory.report.figures import any_claim, catalogue, files, gallery
    from theory.report.figures.chart import Chart, Skipped
    from theory.report.figures.sources import Store

    forms, store, settings = _formats(formats), Store(runs), Settings(seed, effort, jobs, False, time_limit)
    chosen = catalogue.choose(targets or (), store)
    if list_names:
        print(*chosen, sep="\n")
        return
    from theory.report.figures.draw import render

    paths = {name: {form: out / f"{name}.{form}" for form in (*forms, "csv")} for name in chosen}
    files.check_replaceable(path for each in paths.values() for path in each.values())
    out.mkdir(parents=True, exist_ok=True)
    claims = [subject for subject in chosen.values() if isinstance(subject, Claim)]
    with counting("Judging", len(claims)) as advance:
        results = {result.id: result for result in run_claims(claims, settings, advance)} if claims else {}

    made: dict[str, Chart | Skipped] = {}
    for name, subject in chosen.items():
        try:
            chart = (
                any_claim.figure(subject, results[subject.id]) if isinstance(subject, Claim) else subject()
            )
        except Skipped as skipped:
            made[name], older = skipped, any(path.exists() for path in paths[name].values())
            print(
                f"skipped  {name}: {skipped}" + " Its older files are left as they were." * older, flush=True
            )
            continue
        for form, content in render(chart, style, forms).items():
            write_atomically(paths[name][form], content)
        write_table(paths[name]["csv"], chart.table())
        made[name] = chart
        print(f"drew     {name}" + f": {chart.caveat}" * bool(chart.caveat), flush=True)

    if not targets and files.is_foreign(out / gallery.NAME):
        print(f"No gallery: {out / gallery.NAME} was not written by paper-checks, and is left as it is.")
    elif not targets:
        write_atomically(out / gallery.NAME, gallery.gallery(catalogue.sections(store), made, forms))
    surprises = [result for result in results.values() if not result.as_expected]
    for result in surprises:
        print(terminal.verdict_line(result, 0))
    drawn = sum(isinstance(chart, Chart) for chart in made.values())
    print(f"Wrote {drawn} of {len(made)} figures to {out}, as {', '.join(forms)} and csv")
    raise typer.Exit(1 if surprises else 0)


def _formats(given: list[str] | None) -> list[str]:
    text = ",".join(given or FORMATS[:2])
    forms = list(dict.fromkeys(comma_separated("--format", text, str) or ()))
    if not set(forms) <= set(FORMATS):
        raise InputError(f"Expected png, pdf or svg for --format, got {text!r}. The CSV is always written.")
    return forms
