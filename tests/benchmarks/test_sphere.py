"""Zonal kernels and harmonics beside SciPy's and GeometricKernels'. Run with -s to see the ratios."""

import math
import time
import timeit

import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from sims import sphere
from sims.sphere.heat import series_terms
from sims.sphere.heat_tails import log_prefactor_table


@pytest.fixture
def race(benchmark, request):
    """Times two calls in alternation, in CPU time, and prints the ratio of their best rounds."""

    def seconds(call, number):
        return timeit.timeit(call, timer=time.process_time, number=number) / number

    def run(ours, theirs):
        calls = [(call, math.ceil(0.02 / seconds(call, 1))) for call in (ours, theirs)]
        mine, peer = np.min([[seconds(*call) for call in calls] for _ in range(3)], axis=0)
        benchmark.extra_info["speed-up"] = peer / mine
        benchmark.pedantic(ours, rounds=3)
        print(f"\n{request.node.name}: {1e3 * mine:.3g} ms against {1e3 * peer:.3g} ms, {peer / mine:.1f}x")

    return run


@pytest.fixture
def geometric(monkeypatch):
    # Its dependency geomstats imports numpy.trapz, which NumPy 2.4 knows by its new name only.
    monkeypatch.setattr(np, "trapz", np.trapezoid, raising=False)
    pytest.importorskip("geometric_kernels.spaces")
    pytest.importorskip("geometric_kernels.kernels")
    return pytest.importorskip("geometric_kernels")


def points(count, d):
    return sphere.uniform(count, d, np.random.default_rng(0))


@pytest.mark.parametrize("d", [3, 10])
@pytest.mark.parametrize(("count", "degree"), [(100, 20), (100_000, 200)])
def test_gegenbauer_scipy(race, count, degree, d):
    x, at_one = np.linspace(-1, 1, count), math.comb(degree + d - 3, degree)

    def theirs():
        if d == 3:
            return scipy.special.eval_legendre(degree, x)
        return scipy.special.eval_gegenbauer(degree, d / 2 - 1, x) / at_one

    assert_allclose(sphere.gegenbauer(degree, d, x), theirs(), atol=1e-12)
    race(lambda: sphere.gegenbauer(degree, d, x), theirs)


@pytest.mark.parametrize(("count", "t"), [(100, 0.1), (50_000, 0.001)])
def test_heat_kernel_scipy(race, count, t):
    angle, l = np.linspace(0, np.pi, count), np.arange(math.ceil(math.sqrt(30 / t)))
    terms = (2 * l + 1) * np.exp(-l * (l + 1) * t)

    def theirs():
        return terms @ scipy.special.legendre_p_all(len(l) - 1, np.cos(angle))[0]

    assert_allclose(sphere.heat_kernel(angle, t, 3), theirs(), atol=1e-12 / t)
    race(lambda: sphere.heat_kernel(angle, t, 3), theirs)


@pytest.mark.parametrize(("count", "degree"), [(30, 8), (2000, 40)])
def test_harmonics_scipy(race, count, degree):
    x, basis = points(count, 3), sphere.Harmonics(3, degree)
    polar, azimuth = np.arccos(x[:, 2]), np.arctan2(x[:, 1], x[:, 0])

    def theirs():
        return scipy.special.sph_harm_y_all(degree, degree, polar, azimuth)

    last = theirs()[degree, 1 : degree + 1].T * (-1.0) ** np.arange(1, degree + 1) * np.sqrt(8 * np.pi)
    assert_allclose(basis(x)[:, degree**2 + 1 :: 2], last.real, atol=1e-11)
    race(lambda: basis(x), theirs)


@pytest.mark.parametrize(
    ("route", "new_time"), [("heat_kernel", False), ("heat_series", True), ("heat_kernel", True)]
)
@pytest.mark.parametrize(("count", "d"), [(10, 3), (400, 3), (400, 10)])
def test_heat_gram_geometric_kernels(race, geometric, count, d, route, new_time):
    """heat_series has the peer's accuracy, relative to k_t(0). heat_kernel builds a table to do better."""
    x, t = points(count, d), 0.1
    kernel = geometric.kernels.MaternGeometricKernel(geometric.spaces.Hypersphere(d - 1), num=16)
    parameters = {"nu": np.array([np.inf]), "lengthscale": np.array([math.sqrt(2 * t)])}

    def ours():
        if new_time:
            log_prefactor_table.cache_clear()
            series_terms.cache_clear()
        k = getattr(sphere, route)
        return k(sphere.angle_between(x[:, None], x), t, d) / k(0.0, t, d)

    assert_allclose(ours(), kernel.K(parameters, x), atol=1e-10)
    race(ours, lambda: kernel.K(parameters, x))


@pytest.mark.parametrize(("count", "d", "degree"), [(30, 3, 8), (2000, 3, 15), (2000, 5, 6)])
def test_harmonics_geometric_kernels(race, geometric, count, d, degree):
    x, basis = points(count, d), sphere.Harmonics(d, degree)
    theirs = geometric.spaces.Hypersphere(d - 1).get_eigenfunctions(degree + 1)
    # The two bases differ by a rotation within each degree, so their reproducing kernels are compared.
    mine, peer = basis(x[:30]), theirs(x[:30])
    assert_allclose(mine @ mine.T, peer @ peer.T, atol=1e-8 * basis.size)
    race(lambda: basis(x), lambda: theirs(x))
