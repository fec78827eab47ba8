"""Time and peak memory of the library when one size grows tenfold. Run with -s to see the factors."""

import time
import timeit
import tracemalloc

import numpy as np
import pytest

from sims import ntk, sphere
from sims.experiments.jobs import run_jobs
from sims.experiments.rates.grid import Grid
from sims.experiments.rates.training import plan, train_cell
from sims.kernels import Kernel
from sims.random_features import RandomFeatures

RNG = np.random.default_rng(0)
POINTS = RNG.standard_normal((3000, 5))


def features(count):
    return RandomFeatures.sample(Kernel(4.5), r=count, q=5, rng=RNG).least_eigenvalue(POINTS[:50])


def trials(count, folder):
    grid = Grid(depths=(2,), loss_kinds=("mse",), widths=(48,), samples=(150,), trials=count, steps=2000)
    return run_jobs(train_cell, plan([grid]), folder.mktemp("runs"), workers=1)


# The call, its usual size, and the factor by which the job itself grows.
JOBS = {
    "Gram matrix, points": (lambda n, _: Kernel(3.3).gram(POINTS[:n]), 300, 100),
    "random features": (lambda r, _: features(r), 3000, 10),
    "heat kernel, angles": (lambda n, _: sphere.heat_kernel(np.linspace(0, 3, n), 0.05, 4), 10_000, 10),
    "Gegenbauer, degree": (lambda l, _: sphere.gegenbauer(l, 4, np.linspace(-1, 1, 5000)), 100, 10),
    "NTK eigenvalues, degrees": (lambda l, _: ntk.eigenvalues("relu", 3, 3, l), 40, 100),
    "rate tables, trials": (trials, 4, 10),
}


def cost(call):
    call()
    seconds = min(timeit.repeat(call, timer=time.process_time, number=1, repeat=3))
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


@pytest.mark.parametrize("name", JOBS)
def test_tenfold(benchmark, tmp_path_factory, name):
    call, size, growth = JOBS[name]
    usual, large = (cost(lambda n=n: call(n, tmp_path_factory)) for n in (size, 10 * size))
    benchmark.pedantic(call, (10 * size, tmp_path_factory))
    seconds, memory = large / usual
    print(f"\n{name}, {size} to {10 * size}: job {growth}x, time {seconds:.1f}x, memory {memory:.1f}x")
    assert memory < 1.5 * growth
