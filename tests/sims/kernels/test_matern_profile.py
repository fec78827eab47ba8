import math

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.kernels import Kernel, matern
from sims.support.errors import InputError


def bessel_form(r, nu):
    nu = mpmath.mpf(nu)
    x = mpmath.sqrt(2 * nu) * r
    return 2 ** (1 - nu) / mpmath.gamma(nu) * x**nu * mpmath.besselk(nu, x)


@pytest.mark.parametrize("copies", [1, 1000])
@pytest.mark.parametrize(
    ("nu", "r", "expected"),
    [
        (2.5, 1, 0.523994108831820311),
        (3, 0.5, 0.839106625774562595),
        (4.5, 2, 0.137181227605792465),
        (4.5, 1e-6, 0.999999999999357143),
        (200, 0.01, 0.99994975001266824),
        (200, 1, 0.6053932407902891),
        (100, 0.001, 0.9999994949496238),
        (1e18, 1, 0.6065306597126334),
        (math.inf, 1, 0.6065306597126334),
    ],
)
def test_reference_values(nu, r, expected, copies):
    assert_allclose(matern(np.full(copies, r), nu), expected, rtol=1e-13)


@pytest.mark.parametrize("nu", [0.01, 0.3, 0.5, 1.001, 1.5, 3.1, 24.5, 24.9, 25.1, 200.3])
def test_every_method_agrees_with_high_precision(nu):
    r = np.geomspace(1e-8, 25, 12)
    with mpmath.workdps(40):
        exact = [bessel_form(distance, nu) for distance in r]
        gaps = np.array([1 - value for value in exact], dtype=float)
    assert_allclose(matern(r, nu), np.array(exact, dtype=float), rtol=1e-12)
    assert_allclose(Kernel(nu).complement(r), gaps, rtol=1e-11)


@pytest.mark.parametrize("nu", [0.01, 0.3, 1, 3.1, 24.9, 25, 1e4])
def test_large_arrays_agree_with_small_ones(nu):
    r = np.geomspace(1e-7, 30, 4000)
    assert_allclose(matern(r, nu), np.concatenate([matern(part, nu) for part in np.split(r, 40)]), rtol=1e-12)


def test_the_complement_keeps_its_digits_near_zero():
    assert_allclose(Kernel(4.5).complement(1e-6), 6.42857142856853571e-13, rtol=1e-12)
    assert_allclose(Kernel(math.inf, 2).complement([0, 1e-100]), [0, 2e-200], rtol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("copies", [1, 100])
@pytest.mark.parametrize("nu", [0.3, 0.5, 2, 2.5, 24.5, 24.9, 200, 1e20, 1e300, math.inf])
def test_the_ends_are_exact(nu, copies):
    values = matern(np.tile([0, 1e-300, 1e200, math.inf], (copies, 1)), nu)
    assert (values[:, [0, 2, 3]] == [1, 0, 0]).all()
    assert_allclose(values[:, 1], 1, rtol=1e-13)


def test_shapes_are_kept():
    assert isinstance(matern(1, 3), float)
    assert matern(np.ones((20, 4, 5), dtype=np.float32), 3).shape == (20, 4, 5)
    assert matern([], 3).shape == (0,)


@pytest.mark.parametrize(
    ("r", "nu"), [(-1, 2), ([1, math.nan], 2), ("far", 2), (1j, 2), (1, 0), (1, math.nan), (1, "2"), (1, [2])]
)
def test_bad_input_is_refused(r, nu):
    with pytest.raises(InputError, match="Expected"):
        matern(r, nu)
