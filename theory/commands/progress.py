"""The progress of stored runs: a bar on a terminal, a line for each finished job in a log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

import rich.console
import rich.progress
import rich.table

from sims.experiments.jobs import Progress


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[Progress], None]]:
    """A callback for `run_jobs` that draws on standard error."""
    console = rich.console.Console(stderr=True)
    status = rich.table.Column(no_wrap=True, overflow="ellipsis", ratio=1)
    columns = (
        rich.progress.BarColumn(bar_width=20),
        rich.progress.TextColumn("{task.description}", markup=False, table_column=status),
    )
    logged = None

    def show(progress: Progress) -> None:
        nonlocal logged
        line = f"{title}: {_describe(progress)}"
        bar.update(task, completed=progress.done, description=line)
        step = (progress.finished, int(100 * progress.done), progress.elsewhere > 0)
        if not console.is_terminal and step != logged:
            console.out(line, highlight=False)
            logged = step

    bar = rich.progress.Progress(
        *columns, console=console, expand=True, refresh_per_second=2, disable=not console.is_terminal
    )
    task = bar.add_task(title, total=1)
    with bar:
        yield show


def _describe(progress: Progress) -> str:
    parts = [f"{progress.finished} of {progress.total} jobs", f"{int(100 * progress.done)}%"]
    if progress.seconds_left:
        parts.append(f"{timedelta(seconds=round(progress.seconds_left))} left")
    if progress.elsewhere:
        parts.append(f"{progress.elsewhere} held by another command")
    if progress.running:
        parts.append("running " + "; ".join(progress.running))
    return ", ".join(parts)
