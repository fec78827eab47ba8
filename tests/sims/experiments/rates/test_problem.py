import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from sims.experiments.jobs import run_jobs
from sims.experiments.rates import fused
from sims.experiments.rates.grid import FIGURE_3, TABLES, Grid, bytes_needed
from sims.experiments.rates.problem import diverged, draw_trial, generalisation_loss
from sims.experiments.rates.training import plan, train_cell
from sims.support.errors import InputError


def test_the_tables_take_two_thousand_trainings():
    assert len(TABLES.cells()) * TABLES.trials == 2000
    assert {(cell.dim, cell.depth, cell.loss_kind) for cell in FIGURE_3.cells()} == {(7, 2, "mse")}


def test_points_labels_and_weights_have_the_papers_distributions():
    cell = replace(TABLES.cells()[-1], N=4000)
    network, x, y, x_test = draw_trial(cell, 0)
    assert (x.shape, x_test.shape) == ((4000, 10, 3), (1000, 3))
    assert x.var(axis=1, ddof=1).mean() == pytest.approx(0.01, rel=0.02)
    assert x.var() == pytest.approx(1 / 3 + 0.01, rel=0.03)
    assert y[5, 7] == pytest.approx(np.exp(-x[5, 7] @ x[5, 7] / 2))
    assert [layer.shape for layer in network] == [(64, 4), (64, 65), (64, 65), (64, 65), (1, 65)]
    assert sum(layer.size for layer in network) == cell.weight_count
    assert [abs(layer).max() for layer in network[:2]] == pytest.approx([3**-0.5, 1 / 8], rel=0.03)


def test_the_test_loss_of_the_zero_network_is_the_integral_of_the_squared_label():
    trial = draw_trial(TABLES.cells()[0], 0)
    loss = generalisation_loss([0 * layer for layer in trial.network], trial)
    assert loss == pytest.approx(0.7468241328**3, rel=0.06)  # the mean of exp(-t^2) on [-1, 1], cubed


@pytest.mark.parametrize(
    ("change", "option"),
    [
        ({"widths": (40, 0)}, "--widths"),
        ({"widths": ()}, "--widths"),
        ({"widths": (1.5,)}, "--widths"),
        ({"widths": (10**200,)}, "--widths"),
        ({"samples": (-1,)}, "--samples"),
        ({"samples": (10**8,)}, "--samples 100000000"),
        ({"depths": (1,)}, "--depth"),
        ({"depths": (10**9,)}, "--depth 1000000000"),
        ({"dim": 10**7}, "--dim 10000000"),
        ({"steps": 0}, "--steps"),
        ({"steps": 10**19}, "--steps"),
        ({"trials": 0}, "--trials"),
        ({"loss_kinds": ("l1",)}, "--loss"),
        ({"learning_rate": np.nan}, "--learning-rate"),
        ({"spread": -0.1}, "--spread"),
    ],
)
def test_a_bad_grid_is_refused_by_its_option(change, option):
    with pytest.raises(InputError, match=option):
        Grid(**change)


@pytest.mark.parametrize(
    "change", [{"m": 500, "N": 5}, {"N": 3000}, {"dim": 400}, {"depth": 300, "m": 2, "N": 5}]
)
def test_the_memory_estimate_is_an_upper_bound(change):
    fused.descend(draw_trial(TABLES.cells()[0], 0), 1, 0.05)  # compiles
    cell = replace(TABLES.cells()[-1], **change)
    tracemalloc.start()
    trial = draw_trial(cell, 0)
    network = fused.descend(trial, 1, 0.05)
    diverged(network, trial)
    generalisation_loss(network, trial)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert bytes_needed(cell) / 6 < peak < bytes_needed(cell)


def test_an_interrupted_cell_trains_only_its_missing_trials(tmp_path, monkeypatch):
    jobs = plan([Grid(3, (2,), ("mse",), (8,), (20,), trials=5, steps=20)])
    (unbroken,) = run_jobs(train_cell, jobs, tmp_path / "unbroken")
    calls, descend = [], fused.descend

    def stop_once(*arguments):
        calls.append(arguments)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return descend(*arguments)

    monkeypatch.setattr(fused, "descend", stop_once)
    with pytest.raises(KeyboardInterrupt):
        run_jobs(train_cell, jobs, tmp_path)
    (resumed,) = run_jobs(train_cell, jobs, tmp_path)
    assert len(calls) == 6
    assert resumed.result == unbroken.result
    assert len(set(resumed.result["test_loss"])) == 5
