"""The experiment's jobs: one for each cell, with all its trials."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from sims.experiments.jobs import Context
from sims.experiments.rates.grid import Grid
from sims.experiments.rates.problem import (
    Cell,
    Network,
    Trial,
    diverged,
    draw_trial,
    generalisation_loss,
    training_loss,
)
from sims.experiments.rates.results import EXPERIMENT
from sims.experiments.store import Job
from sims.support.errors import InputError


def plan(grids: Iterable[Grid], device: str = "cpu") -> list[Job]:
    """The jobs of `grids`, for `run_jobs(train_cell, ...)`."""
    if device not in ("cpu", "cuda"):
        raise InputError(f"Expected cpu or cuda for --device, got {device!r}.")
    return [
        Job(
            EXPERIMENT,
            {"cell": asdict(cell), "trials": grid.trials, "device": device},
            # A unit's ReLU and bookkeeping take about as long as ten weights.
            cost=grid.trials * cell.steps * cell.N * cell.draws * (cell.weight_count + 10 * cell.m),
            label=f"dim {cell.dim}, depth {cell.depth}, {cell.loss_kind}, m {cell.m}, N {cell.N}",
        )
        for grid in grids
        for cell in grid.cells()
    ]


def train_cell(settings: dict[str, Any], context: Context) -> dict[str, Any]:
    """Train a cell's trials. The result lists each one's test loss, training loss and whether it diverged."""
    cell, count = Cell(**settings["cell"]), settings["trials"]
    if settings["device"] == "cuda":
        from sims.experiments.rates import batched

        context.hardware["gpu"] = batched.gpu_with_room(cell, count)
        trials = [draw_trial(cell, number) for number in range(count)]
        networks = batched.descend(trials, cell.steps, cell.learning_rate, "cuda")
        outcomes = list(map(_outcome, networks, trials))
    else:
        from sims.experiments.rates import fused

        outcomes = json.loads(context.checkpoint or b"[]")
        for number in range(len(outcomes), count):
            trial = draw_trial(cell, number)
            outcomes.append(_outcome(fused.descend(trial, cell.steps, cell.learning_rate), trial))
            context.save(json.dumps(outcomes).encode(), len(outcomes) / count)
    return {key: [outcome[key] for outcome in outcomes] for key in outcomes[0]}


def _outcome(network: Network, trial: Trial) -> dict[str, Any]:
    return {
        "test_loss": generalisation_loss(network, trial),
        "training_loss": training_loss(network, trial),
        "diverged": diverged(network, trial),
    }
