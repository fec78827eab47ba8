"""The fused and the batched step against each other and against a plain PyTorch loop."""

import contextlib
import os
import platform
import subprocess
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch

from sims.experiments.rates import batched, fused
from sims.experiments.rates.problem import Cell, diverged, draw_trial, generalisation_loss, training_loss
from sims.support.errors import InputError


def cell(dim=3, depth=5, loss_kind="kernel", m=13, N=21):
    return Cell(dim, depth, loss_kind, m, N, steps=1, learning_rate=0.05, spread=0.1, seed=0)


def by_autograd(trial, steps, learning_rate):
    """The network after the steps, and the last loss on the way, in float64."""
    layers = [torch.tensor(layer, dtype=torch.float64, requires_grad=True) for layer in trial.network]
    for _ in range(steps):
        f = torch.from_numpy(trial.x).double()
        for i, layer in enumerate(layers):
            f = torch.nn.functional.linear(f.relu() if i else f, layer[:, 1:], layer[:, 0])
        loss = torch.nn.functional.mse_loss(f[..., 0].mean(1), torch.from_numpy(trial.y).double().mean(1))
        gradients = torch.autograd.grad(loss, layers)
        layers = [layer - learning_rate * gradient for layer, gradient in zip(layers, gradients, strict=True)]
    return [layer.detach().numpy() for layer in layers], loss.item()


def assert_same_change(network, expected, trial):
    for ours, theirs, initial in zip(network, expected, trial.network, strict=True):
        assert ours.dtype == np.float32
        np.testing.assert_allclose(ours - initial, theirs - initial, rtol=1e-4, atol=3e-7)


SHAPES = [(3, 2, 40, 100), (3, 5, 64, 250), (7, 3, 13, 81), (1, 2, 1, 1), (2, 6, 2, 9), (30, 4, 5, 160)]


@pytest.mark.parametrize("loss_kind", ["mse", "kernel"])
@pytest.mark.parametrize(("dim", "depth", "m", "N"), SHAPES)
def test_fused_steps_match_autograd(dim, depth, loss_kind, m, N):
    trial = draw_trial(cell(dim, depth, loss_kind, m, N), 0)
    assert_same_change(fused.descend(trial, 3, 0.2), by_autograd(trial, 3, 0.2)[0], trial)


@pytest.mark.parametrize("loss_kind", ["mse", "kernel"])
def test_batched_steps_match_autograd(loss_kind):
    trials = [draw_trial(cell(loss_kind=loss_kind), number) for number in range(3)]
    for network, trial in zip(batched.descend(trials, 3, 0.2, "cpu"), trials, strict=True):
        assert_same_change(network, by_autograd(trial, 3, 0.2)[0], trial)


def test_the_training_loss_is_the_one_that_is_descended():
    trial = draw_trial(cell(), 0)
    assert training_loss(trial.network, trial) == pytest.approx(by_autograd(trial, 1, 0)[1], rel=1e-5)


def test_both_paths_reach_the_same_test_loss():
    trial = draw_trial(cell(depth=3, m=24), 0)
    loss = generalisation_loss(fused.descend(trial, 400, 0.05), trial)
    assert loss < generalisation_loss(trial.network, trial) / 10
    assert generalisation_loss(batched.descend([trial], 400, 0.05, "cpu")[0], trial) == pytest.approx(
        loss, rel=1e-3
    )


def test_pauses_for_ctrl_c_change_no_bit(monkeypatch):
    trial = draw_trial(cell(), 0)
    whole = fused.descend(trial, 7, 0.05)
    monkeypatch.setattr(fused, "BURST", 1)
    assert all(map(np.array_equal, fused.descend(trial, 7, 0.05), whole))


def test_a_diverged_trial_is_noticed_and_leaves_the_others_alone():
    good = draw_trial(cell(depth=2), 0)
    bad = good._replace(x=1e3 * good.x)
    assert diverged(fused.descend(bad, 50, 0.05), bad)
    networks = batched.descend([bad, good], 50, 0.05, "cpu")
    assert [diverged(networks[0], bad), diverged(networks[1], good)] == [True, False]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize(
    ("processor", "features", "lanes"), [("haswell", "+avx,+avx2,+fma", 8), ("x86-64", "", 4)]
)
def test_narrower_registers_give_the_same_steps(processor, features, lanes, tmp_path):
    if lanes > fused.LANES:
        pytest.skip("this processor lacks the instructions")
    script = f"""
import numpy as np
from sims.experiments.rates.fused import LANES, descend
from sims.experiments.rates.problem import Cell, draw_trial
assert LANES == {lanes}
np.savez({str(tmp_path / "network")!r}, *descend(draw_trial({cell()!r}, 0), 3, 0.2))
"""
    environment = os.environ | {"NUMBA_CPU_NAME": processor, "NUMBA_CPU_FEATURES": features}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)
    trial = draw_trial(cell(), 0)
    with np.load(tmp_path / "network.npz") as network:
        assert_same_change(network.values(), by_autograd(trial, 3, 0.2)[0], trial)


def test_a_graph_does_the_right_number_of_steps(monkeypatch):
    done, recorded = [], []
    into = [done]

    @contextlib.contextmanager
    def record(graph):
        into.append(recorded)
        yield
        into.pop()

    cuda = mock.MagicMock(graph=record)
    cuda.CUDAGraph().replay = lambda: done.extend(recorded)
    monkeypatch.setattr(batched.torch, "cuda", cuda)
    batched.repeat_as_graph(lambda: into[-1].append("step"), 20)
    assert (len(done), len(recorded)) == (20, 1)


@pytest.mark.parametrize("device", ["cuda", "cuda:1"])
def test_every_name_of_a_gpu_trains_by_a_graph_on_that_gpu(device, monkeypatch):
    monkeypatch.setattr(torch.Tensor, "to", lambda tensor, _: tensor)
    monkeypatch.setattr(torch.cuda, "device", select := mock.MagicMock())
    monkeypatch.setattr(batched, "repeat_as_graph", repeat := mock.Mock())
    batched.descend([draw_trial(cell(), 0)], 20, 0.05, device)
    select.assert_called_once_with(device)
    repeat.assert_called_once_with(mock.ANY, 20)


def test_a_cell_too_large_for_the_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(
        torch.cuda, "get_device_properties", lambda: SimpleNamespace(name="X", total_memory=8e9)
    )
    assert batched.gpu_with_room(cell(m=64, N=250), 20) == "X"
    with pytest.raises(InputError, match="--trials 5000"):
        batched.gpu_with_room(cell(m=64, N=250), 5000)
