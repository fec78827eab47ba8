"""`inspect`."""

import ast
from pathlib import Path
from typing import Annotated, Any

import typer

from sims.support.errors import InputError
from sims.support.files import write_atomically
from theory.checker.runs import Settings
from theory.commands.options import CORES, Effort, Jobs, SeedOption, TimeLimit


def inspect(
    targets: Annotated[list[str], typer.Argument(metavar="[FILE.py] ID", help="An id, a prefix or a file.")],
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Evaluate another point. May be repeated."),
    ] = None,
    sweep: Annotated[
        str | None, typer.Option(metavar="NAME[=LO:HI]", help="Plot both sides along a parameter.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write that plot as an SVG file.")
    ] = None,
    script: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a Python file that prints both sides.")
    ] = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print the counterexample as LaTeX.")] = False,
    seed: SeedOption = 0,
    effort: Effort = "standard",
    jobs: Jobs = CORES,
    cold: Annotated[bool, typer.Option("--cold", help="Ignore stored witnesses and the ledger.")] = False,
    time_limit: TimeLimit = None,
) -> None:
    """Show a claim: its hypotheses, witness or tightest case, correction, and what rests on it."""
    from theory.inspection import inspections, named, the_one
    from theory.report import terminal

    claims, values = named(targets), dict(map(_assignment, changes or ()))
    swept = _range(sweep) if sweep is not None else None
    if values or swept or script or latex:
        the_one(claims)
    if plot and not (swept and plot.suffix.lower() == ".svg"):
        raise InputError(f"--plot takes the name of an .svg file and goes with --sweep, got {plot}")
    if script and script.is_file() and script.stat().st_size and not _is_exported(script):
        raise InputError(f"{script} exists and is not an exported script: choose another name")

    settings = Settings(seed, effort, jobs, cold, time_limit)
    found = inspections(claims, settings, related=latex or not (values or swept))
    subject = found[0].at(values) if values else found[0]
    shown: list[object] = list(found)
    if values or swept:
        shown = [terminal.heading(claims[0].facts), *[subject] * bool(values)]
    if swept:
        shown.append(scan := subject.sweep(*swept))
        if plot:
            write_atomically(plot, scan.svg())
    print(*([subject.latex()] if latex else shown), sep="\n\n")
    if script:
        write_atomically(script, subject.script())
    for file in filter(None, (plot, script)):
        typer.echo(f"Wrote {file}", err=True)
    raise typer.Exit(0 if all(each.result.as_expected for each in found) else 1)


def _is_exported(file: Path) -> bool:
    from theory.report.script import MARK

    return MARK.encode() in file.read_bytes().partition(b"\n")[0]


def _assignment(text: str) -> tuple[str, Any]:
    """A value is a Python literal, or else a word."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as N=100 or 'x=[0, 0.5]', got {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError):
        return name, value


def _range(text: str) -> tuple[str, tuple[float, float] | None]:
    name, equals, ends = text.partition("=")
    try:
        start, end = map(float, ends.split(":")) if equals else (0.0, 0.0)
    except ValueError:
        raise InputError(f"--sweep takes NAME or NAME=LO:HI, such as N=1:1000, got {text!r}") from None
    return name.strip(), (start, end) if equals else None
