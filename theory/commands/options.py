"""What the commands that read claims have in common."""

import functools
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal

import typer

from sims.support.errors import InputError
from sims.support.provenance import cores
from theory.checker.results import Result

Targets = Annotated[
    list[str] | None,
    typer.Argument(metavar="[ID, PREFIX or FILE.py]...", help="Default: both papers.", show_default=False),
]
SeedOption = Annotated[int, typer.Option("--seed", help="The same seed gives the same verdicts.")]
Effort = Annotated[
    Literal["quick", "standard", "deep"], typer.Option(help="¼, 1 or 8 times the evaluations.")
]
Jobs = Annotated[int, typer.Option(min=1, help="Worker processes.", show_default="one for each core")]
Cold = Annotated[bool, typer.Option("--cold", help="Ignore stored witnesses and search anew.")]
TimeLimit = Annotated[
    float | None, typer.Option("--timeout", help="Seconds before a claim counts as hung.", show_default="300")
]
CORES = cores()


def refusing_bad_input(command: Callable[..., None]) -> Callable[..., None]:
    """A wrong call or an unreadable file gets one line and exit status 2."""

    @functools.wraps(command)
    def guarded(*args: Any, **kwargs: Any) -> None:
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            typer.echo(f"error: {error}", err=True)
            raise typer.Exit(2) from None

    return guarded


@contextmanager
def counting(title: str, total: int) -> Iterator[Callable[[Result], None]]:
    """A progress bar on a terminal. Yields the function to call with each finished result."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
    )
    with bar:
        task = bar.add_task(title, total=total)
        yield lambda _: bar.advance(task)
