"""The claims about MNIST and CIFAR-10, on planted runs whose verdicts are known."""

from dataclasses import replace

import numpy as np
import pytest

from sims.experiments.images.presets import setups
from sims.experiments.images.results import Run
from sims.experiments.images.settings import Cifar10, Mnist
from theory import judge
from theory.barboni import cifar10, image_runs, mnist

CLAIMS = [
    *(mnist.scratch, mnist.pretrained, mnist.improves, mnist.scratch_gap, mnist.pretrained_gap),
    *(mnist.channels_8, mnist.channels_32, cifar10.accuracy, cifar10.one_layer, cifar10.depth),
]


def as_printed(setup):
    shl = setup.model == "shl"
    if isinstance(setup, Cifar10):
        return 0.88 if setup.layers > 1 else 0.82 + 0.02 * shl
    if setup.channels < 32:
        return {4: 0.9, 8: 0.96}[setup.channels]
    return 0.992 + 0.005 * shl if setup.pretrain else 0.98 + 0.01 * shl


def planted(accuracy=as_printed, runs=3, **changes):
    """Every curve of the three figures. Runs differ a little, and the loss is the error rate."""
    rng = np.random.default_rng(0)
    figures = ((Mnist, "figure1"), (Mnist, "figure2"), (Cifar10, "figure3"))
    wanted = dict.fromkeys(setup for figure in figures for setup in setups(*figure, runs, **changes))
    curves = {setup: np.array([0.98, accuracy(setup) + rng.normal(0, 1e-4)]) for setup in wanted}
    return [Run(setup, "cpu", 1 - curve, curve, np.zeros(2), ()) for setup, curve in curves.items()]


@pytest.fixture
def verdicts(monkeypatch):
    def of(runs, claims=CLAIMS):
        monkeypatch.setattr(image_runs, "load_runs", lambda *_: runs)
        return {judge(claim).verdict for claim in claims}

    return of


def test_the_papers_figures_hold(verdicts):
    assert verdicts(planted()) == {"holds"}


def test_models_that_are_all_alike_and_poor_refute_every_claim(verdicts):
    assert verdicts(planted(lambda setup: 0.7)) == {"refuted"}


def test_a_larger_gap_than_printed_refutes_too(verdicts):
    runs = planted(lambda setup: as_printed(setup) - 0.006 * (setup.model == "rkhs"))
    assert verdicts(runs, [mnist.scratch_gap, mnist.pretrained_gap]) == {"refuted"}


@pytest.mark.parametrize("accuracy", [as_printed, lambda setup: 0.7])
def test_one_run_settles_nothing(accuracy, verdicts):
    assert verdicts(planted(accuracy, runs=1)) == {"inconclusive"}


def test_reduced_runs_and_the_releases_settings_are_no_evidence(verdicts):
    assert verdicts(planted(epochs=[8]) + planted(release=[True])) == {"inconclusive"}


def test_diverged_runs_settle_nothing(verdicts):
    runs = [replace(run, train_loss=np.array([2, np.nan])) if run.setup.run else run for run in planted()]
    assert verdicts(runs) == {"inconclusive"}


@pytest.mark.parametrize(("accuracy", "verdict"), [(as_printed, "holds"), (lambda _: 0.7, "inconclusive")])
def test_one_depth_can_confirm_a_figure_but_not_refute_it(accuracy, verdict, verdicts):
    runs = [run for run in planted(accuracy) if run.setup.layers == 5 or run.setup.run == 0]
    assert verdicts(runs, CLAIMS[:5]) == {verdict}
