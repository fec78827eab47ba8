import math

import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from sims.kernels import Kernel, gaussian
from sims.kernels.spectral import (
    plane_wave,
    radial_integral,
    radial_mean,
    student_transform,
    truncated_moments,
)
from sims.support.errors import InputError

SMOOTHNESSES = [0.5, 0.8, 1, 1.5, 2, 2.5, 3.7, 40, math.inf]


@pytest.mark.parametrize(
    ("nu", "k2", "k4", "kappa"),
    [(2.5, -5 / 3, 25, 7.29099444873580563), (4.5, -9 / 7, 6.94285714285714286, 4.76882361598872127)],
)
def test_matern_constants(nu, k2, k4, kappa):
    kernel = Kernel(nu)
    assert_allclose(
        [kernel.derivative(0, 2), kernel.derivative(0, 4), kernel.kappa], [k2, k4, kappa], rtol=1e-14
    )


def test_gaussian_constants():
    kappas = [gaussian(sigma).kappa for sigma in (0.5, 1, 2)]
    assert_allclose(kappas, [1.93301270189221932, 3.73205080756887729, 9.92820323027550917], rtol=1e-14)
    assert_allclose(gaussian(2).beta(10), 1.22387341534040827, rtol=1e-13)
    assert_allclose(gaussian(2)(0.865409191301142669), 0.22360679774997897, rtol=1e-13)


def test_the_best_constant_of_the_unit_gaussian():
    k = gaussian()
    peaks = k.derivative(1, 1), k.derivative(0, 2), k.derivative(math.sqrt(3 - math.sqrt(6)), 3)
    assert_allclose(math.sqrt(5 + 2 * np.abs(peaks).sum()), 3.31259707959582146, rtol=1e-13)

    def negated_norm(s):
        terms = k.derivative(abs(s[0]), 1), k.derivative(abs(s[1]), 2), k.derivative(abs(s[0] - s[1]), 3)
        return -math.sqrt(5 + 2 * np.abs(terms).sum())

    assert_allclose(
        -scipy.optimize.minimize(negated_norm, [0.9, 0.1], tol=1e-8).fun, 3.30489013682658197, rtol=1e-10
    )


def test_moments_and_beta():
    assert_allclose(Kernel(5).moment(8), 2734.375, rtol=1e-14)
    assert Kernel(4).moment(8) == Kernel(2).kappa == math.inf
    assert_allclose(Kernel(2.5).beta(10), 2.64690045466685475, rtol=1e-13)
    assert Kernel(2.5)(3.55359115183951538) < 1 / 20
    assert_allclose(Kernel(0.01)(Kernel(0.01).beta(1)), 1 / 2, rtol=1e-12)


def test_gram_spectrum():
    spectrum = Kernel(2.5).spectrum([[0, 0], [1, 0], [0, 2]])
    assert_allclose(spectrum, [0.474232823235574191, 0.953367348601913422, 1.57239982816251239], rtol=1e-13)


@pytest.mark.parametrize("n", [30, 300])
@pytest.mark.parametrize("nu", [0.5, 3.3])
def test_gram_matrices_have_an_exact_diagonal(nu, n):
    z, kernel = 100 + np.random.default_rng(0).standard_normal((n, 5)).astype(np.float32), Kernel(nu, 0.7)
    gram = kernel.gram(z)
    assert (gram.diagonal() == 1).all()
    assert (gram == gram.T).all()
    assert_allclose(gram, kernel(np.linalg.norm(z.astype(float)[:, None] - z, axis=-1)), rtol=1e-12)
    assert_allclose(kernel.gram(z, z[5:]), gram[:, 5:], rtol=1e-12)
    assert_allclose(kernel.gram(np.stack([z[:4], z[4:8]]), z)[1], gram[4:8], rtol=1e-12)


@pytest.mark.parametrize("nu", SMOOTHNESSES)
def test_derivatives_agree_with_differences(nu):
    kernel, (z, y), h = Kernel(nu, 1.3), np.random.default_rng(1).standard_normal((2, 4, 3)), 1e-5

    def difference(function):
        return np.stack([function(z + h * e, y) - function(z - h * e, y) for e in np.eye(3)], -1) / (2 * h)

    assert_allclose(kernel.gradient(z, y), difference(kernel.gram), atol=1e-8)
    assert_allclose(kernel.hessian(z, y), difference(kernel.gradient), atol=1e-8)
    r = np.array([0.7, 2.0])
    value, slope = kernel.value_and_slope(r**2)
    assert_allclose([value, slope * r], [kernel(r), (kernel(r + h) - kernel(r - h)) / (2 * h)], rtol=1e-7)
    for order in range(1, 5):
        change = kernel.derivative(r + h, order) - kernel.derivative(r - h, order)
        assert_allclose(kernel.derivative(r, order + 1), change / (2 * h), rtol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("nu", "curvature"), [(1.5, -3), (2, -2), (2.5, -5 / 3), (math.inf, -1)])
@pytest.mark.parametrize("gap", [0, 1e-150])
def test_derivatives_at_equal_points(nu, curvature, gap):
    z, y = [[gap, 2.0]], [[0.0, 2.0]]
    assert_allclose(Kernel(nu).gradient(z, y), 0, atol=4 * gap)
    assert_allclose(Kernel(nu).hessian(z, y)[0, 0], curvature * np.eye(2), rtol=1e-13)


def test_the_eigenvalue_floor_is_exact_for_two_points_and_below_the_spectrum_for_more():
    kernel, line = Kernel(3), 2.0 * np.arange(5)[:, None]
    assert_allclose(kernel.eigenvalue_floor(2, 2.0), kernel.spectrum(line[:2])[0], rtol=1e-14)
    assert_allclose(gaussian().eigenvalue_floor(2, 1e-10), 5e-21, rtol=1e-14)
    assert 0 < kernel.eigenvalue_floor(5, 2.0) < kernel.spectrum(line)[0]
    assert kernel.eigenvalue_floor(5, 0.1) == 0


@pytest.mark.parametrize(
    ("kernel", "expected"), [(Kernel(1.5), 0.2978207679296315), (gaussian(0.5), math.exp(-0.25))]
)
def test_frequencies_give_the_kernel_off_the_axes(kernel, expected):
    assert_allclose(kernel(math.sqrt(2)), expected, rtol=1e-13)
    waves = np.cos(kernel.frequencies(200_000, 2, np.random.default_rng(2)).sum(axis=1))
    assert abs(waves.mean() - expected) < 5 * waves.std() / math.sqrt(len(waves))


def test_quadrature_stays_within_its_stated_error():
    mean = radial_mean(lambda w: (1 + w**2 / 3) ** -2.5, 2, plane_wave(math.sqrt(2), 2))
    assert abs(mean.value - 0.2978207679296315) < mean.error < 1e-4
    assert_allclose(radial_integral(lambda w: np.exp(-(w**2)), 3).value, math.pi**1.5, rtol=1e-13)
    assert_allclose(truncated_moments(5, 3, 8, np.array([100.0]))[0], 2734.375, rtol=1e-11)


def test_the_turned_contour_gives_the_kernel_and_its_moments():
    for found, exact in [
        (student_transform(2.5, 1, 0), 0.523994108831820311),
        (student_transform(5, 0, 8), 2734.375),
    ]:
        assert abs(found.value - exact) < found.error < 1e-10 * exact


@pytest.mark.parametrize(
    "call",
    [
        lambda: Kernel(-1),
        lambda: gaussian(0),
        lambda: gaussian(math.inf),
        lambda: gaussian().gram([1, 2, 3]),
        lambda: gaussian().gram([[1, 2], [3]]),
        lambda: gaussian().gram([[1, math.nan]]),
        lambda: gaussian().gram([[1, 2]], [[1, 2, 3]]),
        lambda: gaussian().gram(np.ones((2, 1, 1)), np.ones((3, 1, 1))),
        lambda: gaussian().gram(np.ones((10**5, 1))),
        lambda: gaussian().hessian(np.ones((1, 10**5))),
        lambda: gaussian().beta(0),
        lambda: gaussian().moment(1.5),
        lambda: gaussian().frequencies(10**9, 2, np.random.default_rng(0)),
        lambda: Kernel(0.5).gradient([[1.0]]),
        lambda: Kernel(1).hessian([[1.0]]),
        lambda: Kernel(2).derivative(0, 4),
        lambda: gaussian(1e200),
        lambda: gaussian().moment(10**12),
        lambda: gaussian().derivative(1, 200),
        lambda: gaussian().beta(10**400),
        lambda: gaussian().eigenvalue_floor(3, [1, 2]),
        lambda: gaussian().frequencies(3, 2, 0),
        lambda: radial_integral(np.exp, 1000),
        lambda: student_transform(4, 1, 8),
        lambda: truncated_moments(3, 1, 2, []),
        lambda: truncated_moments(3, 1, 2, [math.inf]),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError, match="Expected"):
        call()
