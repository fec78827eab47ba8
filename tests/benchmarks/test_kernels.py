"""Matérn Gram matrices beside scikit-learn's. Run with -s to see the ratios."""

import time
import timeit

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.kernels import Kernel

peer = pytest.importorskip("sklearn.gaussian_process.kernels")


@pytest.mark.parametrize("nu", [1.5, 2.5, 4.5, 3.3])
@pytest.mark.parametrize("n", [30, 1500])
def test_matern_gram(benchmark, n, nu):
    z = np.random.default_rng(0).standard_normal((n, 5))
    calls = {"ours": lambda: Kernel(nu).gram(z), "scikit-learn": lambda: peer.Matern(nu=nu)(z)}
    assert_allclose(calls["ours"](), calls["scikit-learn"](), rtol=1e-12)

    number = 200 if n < 100 else 1
    rounds = [
        [timeit.timeit(call, timer=time.process_time, number=number) / number for call in calls.values()]
        for _ in range(4)
    ]
    ours, theirs = np.min(rounds, axis=0)
    benchmark.extra_info["speed-up"] = theirs / ours
    benchmark.pedantic(calls["ours"], rounds=3, iterations=number)
    print(f"\nn = {n}, nu = {nu}: {1e3 * ours:.3g} ms against {1e3 * theirs:.3g} ms, {theirs / ours:.1f}x")
