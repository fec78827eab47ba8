import copy
import csv
import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch import nn

from sims.experiments.images.presets import setups
from sims.experiments.images.reproduce import reproduce
from sims.experiments.images.results import load_runs, repetitions
from sims.experiments.images.settings import Cifar10, Mnist
from sims.experiments.images.sgd import Examples, Sgd
from sims.experiments.images.training import Training
from sims.support.errors import InputError

CPU = torch.device("cpu")
DIGITS = Mnist(layers=2, epochs=3, batch=16, pretrain=1, rate=0.002)
PICTURES = Cifar10(layers=3, channels=2, epochs=3, batch=16, rate=0.01)
SMALL = [DIGITS, replace(DIGITS, model="shl"), PICTURES, replace(PICTURES, model="shl", precision="bfloat16")]


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text())))


def test_an_epoch_is_torchs_sgd():
    draws = torch.Generator().manual_seed(0)
    x, y = torch.randn(11, 3, generator=draws), torch.randint(4, (11,), generator=draws)
    ours = nn.Sequential(nn.Linear(3, 5), nn.BatchNorm1d(5), nn.Linear(5, 4))
    theirs = copy.deepcopy(ours)
    sgd = Sgd(ours, Examples(x, y), batch=4)
    optimiser, total = torch.optim.SGD(theirs.parameters(), lr=0.3), 0
    for part in np.split(np.random.default_rng(1).permutation(11), [4, 8]):
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(theirs(x[part]), y[part])
        loss.backward()
        optimiser.step()
        total += loss.item() * len(part)
    assert sgd.epoch(0.3, np.random.default_rng(1)) == pytest.approx(total / 11)
    assert sgd.evaluate(x, y)[1] == np.mean((theirs.eval()(x).argmax(1) == y).numpy())
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("setup", SMALL, ids=lambda setup: setup.label)
def test_a_resumed_run_ends_with_the_same_weights(setup, small_data):
    data = small_data[setup.experiment]
    unbroken = Training(setup, data, CPU)
    start = copy.deepcopy(unbroken.network.state_dict())
    unbroken.advance()
    resumed = Training(setup, data, CPU, unbroken.checkpoint())
    for training in (unbroken, resumed):
        while not training.over:
            training.advance()
    end = unbroken.network.state_dict()
    torch.testing.assert_close(resumed.network.state_dict(), end, rtol=0, atol=0)
    assert resumed.history["train_loss"] == unbroken.history["train_loss"]
    assert unbroken.history["train_loss"][3] < unbroken.history["train_loss"][1]
    moved = {name for name in end if not torch.equal(start[name], end[name])}
    assert any(name.endswith(".U") for name in moved) == (setup.model == "shl")
    assert setup.experiment == "cifar10" or moved <= {"flow.U", "flow.W"}


def test_a_newer_checkpoint_is_refused(small_data):
    torch.save({"format": 2}, stream := io.BytesIO())
    with pytest.raises(InputError, match="format 1, got 2"):
        Training(DIGITS, small_data["mnist"], CPU, stream.getvalue())


def test_an_interrupted_command_resumes_and_keeps_its_table(small_data, tmp_path):
    wanted, data = [DIGITS, replace(DIGITS, run=1)], small_data["mnist"]

    def interrupt(progress):
        if progress.done > 0.6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        reproduce(wanted, data, tmp_path, on_progress=interrupt)
    assert {row["run"] for row in rows(tmp_path / "mnist.csv")} == {"0"}
    shares = []
    first, second = reproduce(
        wanted, data, tmp_path, on_progress=lambda progress: shares.append(progress.done)
    )
    assert shares[0] == pytest.approx(4 / 6)
    assert np.array_equal(second.train_loss, reproduce(wanted[1:], data, tmp_path / "whole")[0].train_loss)
    assert not np.array_equal(first.train_loss, second.train_loss)


def test_a_narrower_command_loses_no_rows(small_data, tmp_path):
    reproduce([PICTURES, replace(PICTURES, layers=1)], small_data["cifar10"], tmp_path)
    before = rows(tmp_path / "cifar10.csv")
    reproduce([PICTURES], small_data["cifar10"], tmp_path)
    assert rows(tmp_path / "cifar10.csv") == before
    assert [(row["layers"], row["epoch"]) for row in before] == [(D, e) for D in "13" for e in "0123"]
    assert {(row["reduced"], row["published_data"]) for row in before} == {("True", "False")}


def test_a_diverged_run_stops_and_the_next_goes_on(small_data, tmp_path):
    wild, tame = reproduce([replace(DIGITS, rate=1e30), DIGITS], small_data["mnist"], tmp_path)
    assert (wild.diverged, len(wild.train_loss), tame.diverged, len(tame.train_loss)) == (True, 2, False, 4)
    last = [row for row in rows(tmp_path / "mnist.csv") if row["diverged"] == "True"][-1]
    assert (last["epoch"], last["train_loss"], last["test_accuracy"]) == ("1", "", "")


def test_repetitions_are_independent_runs_of_one_curve(small_data, tmp_path):
    reproduce([DIGITS, replace(DIGITS, seed=1), replace(DIGITS, release=True)], small_data["mnist"], tmp_path)
    runs = load_runs(tmp_path, "mnist")
    again = [replace(run, device="cuda") for run in runs]
    assert list(repetitions(runs + again, DIGITS)) == [(0, 0), (1, 0)]


@pytest.mark.parametrize(
    ("setup", "last_full", "later"),
    [(Mnist(), 35, 0.05), (Mnist(release=True), 35, 0.1), (Cifar10(), 260, 3e-4)],
)
def test_schedules(setup, last_full, later):
    assert (setup.rate_in(last_full), setup.rate_in(last_full + 1)) == pytest.approx((setup.rate, later))


def test_presets():
    figure1 = setups(Mnist, "figure1", runs=2)
    assert [setup.run for setup in figure1] == [0] * 12 + [1] * 12
    assert len(set(figure1) & set(setups(Mnist, "figure2"))) == 1
    assert len(setups(Mnist, "figure1", layers=[5, 5])) == 4
    assert not any(setup.reduced for setup in figure1 + setups(Cifar10, "figure3"))
    assert all(setup.label.endswith("(reduced)") for setup in setups(Cifar10, "reduced", epochs=[300]))


def test_reading_results_needs_no_torch():
    modules = "sims.experiments.images.presets, sims.experiments.images.results, theory.commands.images"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; sys.exit('torch' in sys.modules)"], check=True
    )
