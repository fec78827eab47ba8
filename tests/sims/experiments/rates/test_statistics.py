import math
from dataclasses import replace

import numpy as np
import pytest

from sims.experiments.rates.grid import TABLES
from sims.experiments.rates.results import CellResult, from_records
from sims.experiments.rates.statistics import fitted_rates, interval, neighbour_rates, table_rows
from sims.experiments.store import Record

CELL = TABLES.cells()[0]


def result(losses, **change):
    return CellResult(replace(CELL, **change), len(losses), "cpu", np.array(losses))


def test_rates_of_the_papers_losses_are_the_papers_rates():
    printed = {(40, 100): 4.30e-4, (40, 150): 2.50e-4, (48, 100): 3.30e-4}
    rows = table_rows(result([loss], m=m, N=N) for (m, N), loss in printed.items())
    assert (rows[1]["n_rate"], rows[1]["previous_N"]) == (pytest.approx(1.34, abs=0.005), 100)
    assert (rows[2]["dof_rate"], rows[2]["previous_m"]) == (pytest.approx(1.45, abs=0.005), 40)
    assert all(map(math.isnan, (rows[0]["n_rate"], rows[1]["n_rate_low"], rows[0]["standard_error"])))


def test_cells_with_other_settings_are_not_neighbours():
    rows = table_rows([result([2, 3], m=40), result([1, 2], m=48, steps=7), result([1, 2, 3], m=56)])
    assert [row["previous_m"] for row in rows] == [None] * 3


def test_an_exact_power_law_is_recovered_across_panels():
    results = [result([c.depth * c.m**-0.8 * c.N**-1.1] * 2, **vars(c)) for c in TABLES.cells()[::3]]
    fits = fitted_rates(results)
    np.testing.assert_allclose(fits["m"], 0.8)
    np.testing.assert_allclose(fits["N"], 1.1)


def test_a_rate_that_the_cells_do_not_determine_is_nan():
    one_width = fitted_rates([result([4], N=10), result([1], N=20)])
    assert np.isnan(one_width["m"][0])
    assert one_width["N"][0] == pytest.approx(2)
    diagonal = fitted_rates([result([4], m=10, N=10), result([1], m=20, N=20)])
    assert np.isnan([diagonal["m"][0], diagonal["N"][0]]).all()


def test_bootstrap_intervals_cover_the_true_rate_and_match_the_delta_method():
    rng = np.random.default_rng(0)
    found = []
    for seed in range(300):
        pair = [result(rng.lognormal(0, 0.3, 20) / m, m=m, seed=seed) for m in (40, 48)]
        found.append(interval(neighbour_rates(pair, "m")[pair[1]][1]))
    assert 0.89 < np.mean([rate.low <= 1 <= rate.high for rate in found]) < 0.98
    delta = math.sqrt(2 * math.expm1(0.3**2) / 20) / math.log(48 / 40)
    assert np.mean([rate.error for rate in found]) == pytest.approx(delta, rel=0.08)


def test_diverged_trials_are_counted_and_not_averaged():
    trials = {"test_loss": [1.0, None, 1e30, 3.0], "diverged": [False, True, True, False]}
    record = Record("rates", {"cell": vars(CELL), "trials": 4, "device": "cpu"}, 0, {}, {}, trials)
    (row,) = table_rows(from_records([record]))
    assert (row["trials"], row["diverged"], row["test_loss"], row["standard_error"]) == (4, 2, 2, 1)
