"""`paper-checks reproduce rates`: Welper's Tables 1 and 2, and the losses of Figures 1 to 3."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from theory.commands.settings import comma_separated, given

MOST_DEFAULT_JOBS = 8
"""A worker takes about 0.2 GB, so the default stays under 2 GB on any machine."""


def rates(
    dim: Annotated[int | None, typer.Option(help="3 (the tables), 7 (Figure 3's grid) or another.")] = None,
    depth: Annotated[str | None, typer.Option(help="Linear layers; 2,5 in the paper.")] = None,
    loss: Annotated[str | None, typer.Option(help="mse, kernel, or mse,kernel as in the paper.")] = None,
    widths: Annotated[str | None, typer.Option(help="Widths m; 32,40,48,56,64 by default.")] = None,
    samples: Annotated[str | None, typer.Option(help="Samples N; 50,100,150,200,250 by default.")] = None,
    trials: Annotated[int | None, typer.Option(help="Trainings in each cell; 20 in the paper.")] = None,
    steps: Annotated[int | None, typer.Option(help="Steps of each training; 20000 in the paper.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="0.05 in the paper.")] = None,
    spread: Annotated[
        float | None, typer.Option(help="Standard deviation of the kernel loss's points; 0.1 by default.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Seed of the data and of the weights.")] = 0,
    quick: Annotated[bool, typer.Option("--quick", help="A reduced run that ends within a minute.")] = False,
    out: Annotated[Path, typer.Option(help="Folder for the stored runs and the tables.")] = Path("results"),
    device: Annotated[str, typer.Option(help="cpu or cuda.")] = "cpu",
    jobs: Annotated[
        int | None, typer.Option(help=f"Cells at once. By default one a core, at most {MOST_DEFAULT_JOBS}.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(help="Address of a Dask scheduler to train on.")] = None,
) -> None:
    """Train small ReLU networks over a grid of widths and sample counts (Welper, Tables 1 and 2).

    With no option that changes the grid, dimension 7 (Figure 3) is trained too.
    """
    import rich.console

    from sims.experiments.jobs import run_jobs
    from sims.experiments.rates.grid import FIGURE_3, QUICK, TABLES
    from sims.experiments.rates.results import from_records
    from sims.experiments.rates.training import plan, train_cell
    from sims.support.provenance import cores
    from theory.commands.progress import progress_bar
    from theory.report.rate_tables import rate_tables, show

    shape = given(
        dim=dim,
        depths=comma_separated("--depth", depth, int),
        loss_kinds=comma_separated("--loss", loss, str),
        widths=comma_separated("--widths", widths, int),
        samples=comma_separated("--samples", samples, int),
    )
    training = given(trials=trials, steps=steps, learning_rate=learning_rate, spread=spread, seed=seed)
    presets = [QUICK] if quick else [FIGURE_3] if dim == 7 else [TABLES] if shape else [TABLES, FIGURE_3]
    grids = [replace(preset, **shape, **training) for preset in presets]
    planned = plan(grids, device)
    if device == "cuda" and scheduler is None:
        from sims.experiments.rates.batched import gpu_with_room

        for grid in grids:
            for cell in grid.cells():
                gpu_with_room(cell, grid.trials)
    if jobs is None:
        jobs = min(cores(), MOST_DEFAULT_JOBS) if device == "cpu" else 1

    with progress_bar("Rate tables") as progress:
        records = run_jobs(train_cell, planned, out, workers=jobs, scheduler=scheduler, on_progress=progress)
    show(rate_tables(from_records(records)), rich.console.Console())
    _write_tables(out)
    typer.echo(f"\nWrote rates.csv, rates_tables.md and rates_tables.tex in {out}")


def _write_tables(out: Path) -> None:
    """Tabulate all that the folder holds, and again if another command stored a cell meanwhile."""
    from sims.experiments.rates.results import load_results
    from sims.experiments.rates.statistics import table_rows
    from sims.experiments.store import writing
    from sims.experiments.tables import write_table
    from sims.support.files import write_atomically
    from theory.report.rate_tables import latex, markdown, rate_tables

    written = 0
    while len(results := load_results(out)) != written:
        write_table(out / "rates.csv", table_rows(results))
        parts = rate_tables(results)
        for name, text in (("rates_tables.md", markdown(parts)), ("rates_tables.tex", latex(parts))):
            with writing(out / name):
                write_atomically(out / name, text)
        written = len(results)
