from dataclasses import replace

import numpy as np
import pytest

from sims.experiments.images.presets import setups
from sims.experiments.images.settings import Cifar10, Mnist
from sims.experiments.rates.grid import FIGURE_3, QUICK, TABLES
from theory.report.figures import catalogue, image_runs, rate_runs
from theory.report.figures.chart import Skipped


def lines(panel):
    return {line.label: line for line in panel.lines}


def test_figure_1_has_the_mean_and_the_spread_beside_the_papers_number(runs, clashes):
    runs.images(setups(Mnist, "figure1", runs=3))
    chart = image_runs.figure1(runs.store)
    scratch, pretrained = (lines(errors) for _, errors in chart.rows)
    _, mean, low, high = scratch["SHL, L = 10 (3 runs): 3.00%"].columns
    assert [mean[0], mean[-1], low[-1], high[-1]] == pytest.approx([90, 3, 2, 4])
    assert (scratch["paper, RKHS: down to 2%"].y, pretrained["paper, RKHS: under 1%"].y) == ([2, 2], [1, 1])
    assert len(scratch) == len(pretrained) == 7
    assert not chart.caveat
    assert not clashes(chart)


def test_a_partial_figure_names_what_is_missing_and_what_diverged(runs):
    runs.images([Mnist(layers=20, channels=4), Mnist(layers=20, channels=4, release=True)])
    runs.images([Mnist(layers=20, channels=4, run=1), Mnist(layers=20, channels=8)], diverged=True)
    chart = image_runs.figure2(runs.store)
    assert list(lines(chart.rows[0][1])) == ["C = 4 (2 runs, 1 diverged): 2.00%", "C = 8 (1 run, 1 diverged)"]
    assert chart.caveat == "Missing, because no run is stored: C = 32."
    assert "Not shown: 1 other stored run" in chart.note


def test_a_reduced_run_says_so_and_gives_way_to_a_full_one(runs, clashes):
    runs.images(setups(Cifar10, "reduced"))
    chart = image_runs.figure3(runs.store)
    assert chart.caveat.startswith("REDUCED RUN")
    assert "channels 16 (paper: 64)" in chart.caveat
    assert "Missing" not in chart.caveat
    assert not clashes(chart)
    runs.images([Cifar10(), Cifar10(precision="bfloat16", run=1)])
    chart = image_runs.figure3(runs.store)
    assert "REDUCED" not in chart.caveat
    assert "D = 10 (2 runs): 2.50%" in lines(chart.rows[0][1])


def test_a_users_own_settings_are_drawn_and_named(runs):
    runs.images([Mnist(layers=2, channels=4, epochs=1)])
    assert "channels 4 (paper: 32), epochs 1 (paper: 40)" in image_runs.figure1(runs.store).caveat
    with pytest.raises(Skipped, match="reproduce mnist --preset figure2"):
        image_runs.figure2(runs.store)


def test_nothing_is_drawn_from_runs_that_all_diverged(runs):
    runs.images([Mnist()], diverged=True)
    runs.rates(QUICK, diverged=QUICK.trials)
    for figure in (image_runs.figure1, lambda store: rate_runs.figure(store, 3, 2)):
        with pytest.raises(Skipped, match="diverged"):
            figure(runs.store)


def test_the_rates_have_their_slopes_and_the_papers_losses(runs, clashes):
    runs.rates(replace(QUICK, depths=(5,)))
    runs.rates(replace(TABLES, depths=(5,)))
    chart = rate_runs.figure(runs.store, 3, 5)
    along_n, along_m, against = chart.rows[0]
    assert "slope −0.50" in along_n.title
    assert "slope −1.00" in along_m.title
    x, y, low, high = (np.array(column) for column in lines(against)["m = 40"].columns)
    assert x.tolist() == [2.68e-4, 1.55e-4, 1.25e-4, 1.02e-4]
    assert y == pytest.approx(1 / 40 / np.sqrt([100, 150, 200, 250]))
    assert np.all((low < y) & (y < high))
    assert not chart.caveat
    assert "Not shown: 18 cells" in chart.note
    assert not clashes(chart)


def test_reduced_partial_and_diverged_rates_are_flagged(runs):
    runs.rates(replace(FIGURE_3, widths=(16,), samples=(100, 200), trials=3), diverged=2)
    chart = rate_runs.figure(runs.store, 7, 2)
    for part in ("REDUCED RUN", "23 of the 25 cells are missing", "4 of 6 trials diverged"):
        assert part in chart.caveat
    assert max(row["y"] for row in chart.table()) == pytest.approx(1 / 160)
    assert "slope" not in chart.rows[0][1].title


def test_another_network_gets_a_figure_of_its_own(runs):
    runs.rates(replace(QUICK, dim=4, depths=(3,)))
    chart = catalogue.choose([], runs.store)["welper_dim4_depth3"]()
    assert "dimension 4 at depth 3" in chart.title
    assert "missing" not in chart.caveat
