"""The tables of the experiments that were reproduced, from the stored runs that ship with the project."""

import numpy as np

from sims.experiments.images.results import Run, load_runs
from sims.experiments.rates.results import load_results
from sims.support.files import published_results
from theory.checker.results import Result
from theory.report.findings import Paper
from theory.report.rate_tables import Table, rate_tables

_IMAGES = {"mnist": "MNIST", "cifar10": "CIFAR-10"}


def reproduced(paper: Paper) -> list[str | Table | Result]:
    """Paragraphs and tables, each experiment with the claims that judge it. A missing one is named."""

    def claims(prefix: str) -> list[Result]:
        return [result for result in paper.results if result.id.startswith(f"{paper.name}.{prefix}")]

    if paper.shipped and paper.name == "welper":
        tables = rate_tables(load_results(published_results()))
        return [*claims("table"), *(tables or [_missing("the rate tables", "rates")])]
    if paper.shipped and paper.name == "barboni":
        parts: list[str | Table | Result] = []
        for experiment in _IMAGES:
            parts += [*_images(experiment), *claims(experiment)]
        return parts
    return []


def _missing(what: str, experiment: str) -> str:
    return f"No run of {what} is stored: `paper-checks reproduce {experiment}` makes one."


def _images(experiment: str) -> list[str | Table]:
    if not (runs := load_runs(published_results(), experiment)):
        return [_missing(_IMAGES[experiment], experiment)]
    curves = dict.fromkeys(run.setup.curve for run in runs)
    rows = [
        [curve.label, *_last_epoch([run for run in runs if run.setup.curve == curve])] for curve in curves
    ]
    header = ["", "runs", "diverged", "test accuracy (%)", "training loss"]
    parts: list[str | Table] = [
        Table(
            f"{_IMAGES[experiment]} after the last epoch: mean ± standard deviation over runs", header, [rows]
        )
    ]
    if any(curve.reduced for curve in curves):
        parts.append(
            "A reduced run is narrower or shorter than the paper's, and does not reproduce its figures."
        )
    if unpublished := sorted({name for run in runs for name in run.unpublished}):
        parts.append(f"These data files differ from the published ones: {', '.join(unpublished)}.")
    return parts


def _last_epoch(runs: list[Run]) -> list[str]:
    finished = [run for run in runs if not run.diverged]
    accuracies, losses = (
        [100 * run.test_accuracy[-1] for run in finished],
        [run.train_loss[-1] for run in finished],
    )
    return [
        str(len(runs)),
        str(len(runs) - len(finished)),
        _spread(accuracies, ".2f"),
        _spread(losses, ".2g"),
    ]


def _spread(values: list[float], form: str) -> str:
    if len(values) < 2:
        return format(values[0], form) if values else "n/a"
    return f"{np.mean(values):{form}} ± {np.std(values, ddof=1):{form}}"
