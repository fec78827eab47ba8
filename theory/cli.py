"""The `paper-checks` command."""

import typer

from theory.commands import checking, figures, images, inspecting, rates, reporting
from theory.commands.options import refusing_bad_input

app = typer.Typer(
    help="Check the statements of a paper numerically.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
reproduce = typer.Typer(help="Train the papers' models and store the results.", no_args_is_help=True)
app.add_typer(reproduce, name="reproduce")

for group, name, command in (
    (app, "run", checking.run),
    (app, "list", checking.list_claims),
    (app, "inspect", inspecting.inspect),
    (app, "mutants", checking.mutants),
    (app, "report", reporting.report),
    (app, "figures", figures.figures),
    (reproduce, "rates", rates.rates),
    (reproduce, "mnist", images.mnist),
    (reproduce, "cifar10", images.cifar10),
):
    group.command(name)(refusing_bad_input(command))
