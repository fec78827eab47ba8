import numba
import numpy as np
import pytest

from sims.experiments import simd
from sims.experiments.simd import LANES


def normal(*shape):
    return np.random.default_rng(shape).standard_normal(shape, np.float32)


def test_a_blocked_product_with_its_epilogue_matches_numpy():
    @numba.njit
    def product(A, B, bias, C):
        K, N = B.shape
        c = simd.zeros(3, 2)
        for k in range(K):
            c = simd.fma(simd.scalars(A, simd.strided(0, K, 3), k), simd.load(B, k * N, 1, 2), c)
        c = simd.relu(simd.add(c, simd.scalars(bias, (0, 1, 2), 0)))
        simd.store(C, simd.strided(0, N, 3), 1, c)

    A, B, bias = normal(3, 7), normal(7, 2 * LANES + 1), normal(3, 1)
    C = np.zeros((3, 2 * LANES + 1), np.float32)
    product(A, B, bias, C)
    np.testing.assert_allclose(C[:, 1:], np.maximum(A @ B + bias, 0)[:, 1:], atol=1e-5)
    assert not C[:, 0].any()


def test_totals_land_at_their_listed_rows_and_columns():
    @numba.njit
    def dots(A, B, rows, out):
        a, b = simd.load(A, simd.strided(0, LANES, 3), 0, 1), simd.load(B, simd.strided(0, LANES, 7), 0, 1)
        products = simd.multiply(a, simd.transposed(b))
        simd.add_totals(out, simd.listed(rows, 1, 3, 0, 7), simd.strided(0, 1, 7), products)

    A, B, out = normal(3, LANES), normal(7, LANES), np.ones((3, 7), np.float32)
    dots(A, B, np.array([9, 2, 0, 1], np.int32), out)
    np.testing.assert_allclose(out[[2, 0, 1]], 1 + A @ B.T, atol=1e-5)


def test_relu_keeps_nan_and_its_gradient_is_zero_at_zero():
    @numba.njit
    def both_ways(x, gradient):
        rows = simd.strided(0, LANES, 3)
        a = simd.relu(simd.load(x, rows, 0, 1))
        simd.store(x, rows, 0, a)
        simd.store(gradient, rows, 0, simd.where_positive(a, simd.load(gradient, rows, 0, 1)))
        return simd.nonzero_rows(a)

    x, gradient = np.full((3, LANES), -1, np.float32), np.ones((3, LANES), np.float32)
    x[:, -1] = 0, 1e-30, np.nan
    assert both_ways(x, gradient) == (0, 1, 1)
    assert np.isnan(x[2, -1])
    assert np.argwhere(gradient).tolist() == [[1, LANES - 1]]


def test_another_dtype_does_not_compile():
    @numba.njit
    def copy(x):
        simd.store(x, 0, 0, simd.load(x, 0, 0, 1))

    with pytest.raises(TypeError, match="float32"):
        copy(np.zeros(LANES))


def test_aligned_arrays_start_on_a_cache_line():
    assert {simd.aligned_zeros(n, 3).ctypes.data % 64 for n in range(1, 20)} == {0}


def test_kernels_are_cached_outside_the_package(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    @simd.kernel
    def double(x):
        return 2 * x

    assert double(2) == 4
    assert list(tmp_path.glob("paper-checks/**/*.nbc"))
    assert numba.config.CACHE_DIR == ""
