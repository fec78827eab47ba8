"""One step of one network, on one core: ours beside JAX and beside the plain PyTorch loop.

Run with `pytest tests/benchmarks/test_rates.py -s`. Times are CPU time, the best of ROUNDS.
"""

import os
import statistics
import time

import numpy as np
import pytest
import torch

from sims.experiments.rates import fused
from sims.experiments.rates.problem import Cell, draw_trial

jax = pytest.importorskip("jax")

ROUNDS = 3
SECONDS = 0.1
"""Of one round, so that the set-up of a call is a small part of it."""
RATE = 0.05
BATCHES = (1, 4, 20)
PANELS = [(2, "mse"), (5, "mse"), (2, "kernel"), (5, "kernel")]
SIZES = {"on the grid": (48, 150), "off it, small": (21, 70), "off it, large": (100, 330)}


@pytest.fixture(scope="module", autouse=True)
def one_core():
    """XLA sizes its thread pool by the cores that it may use, and idle threads would count against it."""
    torch.set_num_threads(1)
    if hasattr(os, "sched_setaffinity"):
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {max(cores)})
        jax.devices()
        os.sched_setaffinity(0, cores)


def ours(trial):
    return lambda steps: fused.descend(trial, steps, RATE)[-1]


def with_jax(trials):
    def loss(network, x, y):
        for W, b in network[:-1]:
            x = jax.nn.relu(x @ W + b)
        W, b = network[-1]
        return (((x @ W + b).reshape(y.shape) - y).mean(axis=1) ** 2).mean()

    def train(steps, network, x, y):
        def step(_, network):
            return jax.tree.map(lambda p, g: p - RATE * g, network, jax.grad(loss)(network, x, y))

        return jax.lax.fori_loop(0, steps, step, network)

    each = [([(W[:, 1:].T, W[:, 0]) for W in t.network], t.x.reshape(t.y.size, -1), t.y) for t in trials]
    if len(trials) == 1:
        compiled, arguments = jax.jit(train), jax.device_put(each[0])
    else:
        compiled = jax.jit(jax.vmap(train, in_axes=(None, 0, 0, 0)))
        arguments = jax.device_put(jax.tree.map(lambda *arrays: np.stack(arrays), *each))

    def run(steps):
        W, b = compiled(steps, *arguments)[-1]
        return np.append(np.ravel(b)[0], np.reshape(W, (len(trials), -1))[0])[None]

    return run


def plain(trial):
    x, y = torch.from_numpy(trial.x), torch.from_numpy(trial.y)

    def run(steps):
        model = torch.nn.Sequential()
        for W in map(torch.tensor, trial.network):
            model.extend([linear := torch.nn.Linear(W.shape[1] - 1, len(W)), torch.nn.ReLU()])
            linear.load_state_dict({"weight": W[:, 1:], "bias": W[:, 0]})
        model = model[:-1]
        optimiser = torch.optim.SGD(model.parameters(), RATE)
        for _ in range(steps):
            optimiser.zero_grad()
            (model(x)[..., 0] - y).mean(dim=1).square().mean().backward()
            optimiser.step()
        return torch.column_stack([linear.bias, linear.weight]).detach().numpy()

    return run


def microseconds(run, expected):
    """For one step, after a check that `run` does the same steps as ours."""
    np.testing.assert_allclose(run(2), expected, atol=1e-5)

    def seconds(steps):
        start = time.process_time()
        run(steps)
        return time.process_time() - start

    steps = 2
    while (first := seconds(steps)) < SECONDS / 2:
        steps = int(steps * min(10, SECONDS / max(first, 1e-6)))
    return 1e6 * min(first, *(seconds(steps) for _ in range(ROUNDS - 1))) / steps


def compare(depth, loss_kind, m, N):
    cell = Cell(3, depth, loss_kind, m, N, steps=1, learning_rate=RATE, spread=0.1, seed=0)
    trials = [draw_trial(cell, number) for number in range(max(BATCHES))]
    expected = [ours(trial)(2) for trial in trials[:3]]
    # Our time depends on which units are off, so it is a mean over trials.
    own = statistics.mean(microseconds(ours(t), last) for t, last in zip(trials, expected, strict=False))
    peer, batch = min((microseconds(with_jax(trials[:n]), expected[0]) / n, n) for n in BATCHES)
    return {"ours": own, "jax": peer, "batch": batch, "plain": microseconds(plain(trials[0]), expected[0])}


@pytest.mark.parametrize("size", SIZES)
def test_a_step_beside_jax_and_the_plain_loop(size, benchmark):
    m, N = SIZES[size]
    times = benchmark.pedantic(lambda: [compare(*panel, m, N) for panel in PANELS], rounds=1)
    benchmark.extra_info["microseconds"] = times
    print(f"\nm = {m}, N = {N} ({size}), microseconds a step")
    for (depth, loss_kind), t in zip(PANELS, times, strict=True):
        print(
            f"  depth {depth} {loss_kind:6}  ours {t['ours']:7.1f}"
            f"  JAX {t['jax']:7.1f} ({t['jax'] / t['ours']:4.1f}x, batch {t['batch']:2})"
            f"  plain {t['plain']:7.1f} ({t['plain'] / t['ours']:5.1f}x)"
        )
    over_jax, over_plain = ([t[peer] / t["ours"] for t in times] for peer in ("jax", "plain"))
    means = statistics.geometric_mean(over_jax), statistics.geometric_mean(over_plain)
    print(f"  geometric mean: {means[0]:.1f}x JAX, {means[1]:.1f}x the plain loop")
    print(f"  worst panel: {min(over_jax):.1f}x JAX, {min(over_plain):.1f}x the plain loop")
