"""`paper-checks reproduce rates`: Welper's Tables 1 and 2, and the losses of Figures 1 to 3."""

from pathlib import Path
from typing import Annotated

import typer


def rates(
    out: Annotated[Path, typer.Option(help="Folder for the results.")] = Path("results"),
    jobs: Annotated[int, typer.Option(help="Worker processes.")] = 1,
) -> None:
    """Train Welper's grid of small ReLU networks."""
    from sims.experiments.jobs import run_jobs
    from sims.experiments.rates.grid import FIGURE_3, TABLES
    from sims.experiments.rates.training import plan, train_cell
    from theory.commands.progress import progress_bar

    with progress_bar("Rate tables") as show:
        run_jobs(train_cell, plan([TABLES, FIGURE_3]), out, workers=jobs, on_progress=show)
