"""Counts, Gegenbauer polynomials, quadrature and Funk-Hecke eigenvalues."""

import math

import mpmath
import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from sims import sphere


@pytest.mark.parametrize(("d", "degree", "count"), [(2, 0, 1), (3, 5, 11), (10, 1, 10), (10, 5, 1782)])
def test_counts_match_the_reference(d, degree, count):
    assert sphere.harmonic_count(degree, d) == count


def test_counts_on_the_circle_keep_the_shape_of_the_degrees():
    assert sphere.harmonic_count([[0, 1], [2, 3]], 2).tolist() == [[1, 2], [2, 2]]


def test_counts_stay_exact_past_int64():
    assert sphere.harmonic_count([1, 400], 784).tolist() == [784, math.comb(1183, 783) - math.comb(1181, 783)]


@pytest.mark.parametrize(
    ("degree", "d", "x", "value"),
    [(3, 2, 0.3, -0.792), (50, 3, 0.9, -0.1700376599438368), (400, 784, 0.9, 1.190731964014465e-31)],
)
def test_gegenbauer_where_other_formulas_fail(degree, d, x, value):
    assert_allclose(sphere.gegenbauer(degree, d, x), value, rtol=1e-12)


@pytest.mark.parametrize("d", [2, 3, 4, 10])
def test_gegenbauer_is_the_hypergeometric_polynomial(d):
    degrees, x = np.array([0, 1, 2, 7, 30]), np.array([-1, -0.6, 0.1, 0.99, 1])
    exact = [
        [float(mpmath.hyp2f1(-l, l + d - 2, (d - 1) / 2, (1 - v) / 2)) for v in x] for l in degrees.tolist()
    ]
    assert_allclose(sphere.gegenbauer(degrees[:, None], d, x), exact, atol=1e-13)
    assert_allclose(sphere.gegenbauer(degrees, d, x), np.diag(exact), atol=1e-13)
    assert_allclose(sphere.gegenbauer_table(30, d, x)[degrees], exact, atol=1e-13)


def test_gegenbauer_over_several_blocks_and_any_layout():
    x = np.linspace(-1, 1, 1500).reshape(30, 50).T
    assert_allclose(sphere.gegenbauer(9, 3, x), scipy.special.eval_legendre(9, x), atol=1e-14)
    assert sphere.gegenbauer(9, 3, []).shape == (0,)


def test_a_cosine_that_rounding_pushed_past_one_counts_as_one():
    x = np.ones(3) / np.sqrt(3)
    assert x @ x > 1
    assert sphere.gegenbauer(1000, 3, x @ x) == 1
    assert sphere.angle_between(x, x) == 0


@pytest.mark.parametrize("angle", [1e-12, 1.0, np.pi - 1e-9])
def test_angles_are_accurate_at_both_ends(angle):
    assert_allclose(sphere.angle_between([1, 0], [np.cos(angle), np.sin(angle)]), angle, rtol=1e-14)


@pytest.mark.parametrize(("d", "degree"), [(2, 9), (3, 8), (4, 7), (6, 4), (10, 3)])
def test_quadrature_integrates_monomials(d, degree):
    points, weights = sphere.quadrature(d, degree)
    rng = np.random.default_rng(0)
    assert weights.min() > 0
    for total in range(degree + 1):
        for powers in rng.multinomial(total, np.ones(d) / d, size=10):
            even = np.prod(scipy.special.poch(0.5, powers / 2)) / scipy.special.poch(d / 2, total / 2)
            assert_allclose(
                weights @ np.prod(points**powers, axis=1), even * all(powers % 2 == 0), atol=1e-14
            )


def test_samples_have_the_uniform_heights_of_archimedes():
    points = sphere.uniform(20_000, 3, np.random.default_rng(0))
    heights = np.sort(points @ np.ones(3) / np.sqrt(3))
    assert_allclose(np.linalg.norm(points, axis=1), 1, rtol=1e-15)
    assert np.abs(heights - np.linspace(-1, 1, len(points))).max() < 0.04


@pytest.mark.parametrize("d", [2, 3, 10, 100])
def test_funk_hecke_of_the_von_mises_kernel_is_a_bessel_function(d):
    order = d / 2 - 1
    exact = math.gamma(d / 2) * (2 / 5) ** order * scipy.special.iv(np.arange(301) + order, 5)
    assert_allclose(
        sphere.funk_hecke(lambda a: np.exp(5 * np.cos(a)), d, 300), exact, rtol=1e-13, atol=310e-16 * exact[0]
    )


def test_funk_hecke_of_a_kernel_with_a_cusp():
    eigenvalues = sphere.funk_hecke(lambda a: (np.pi - a) * np.cos(a) / (2 * np.pi), 3, 5)
    assert_allclose(eigenvalues, [1 / 16, 1 / 12, 7 / 256, 0, 7 / 3072, 0], atol=1e-15)


@pytest.mark.parametrize("d", [2, 3, 7])
def test_funk_hecke_inverts_the_zonal_series(d):
    eigenvalues = 0.5 ** np.arange(12)
    found = sphere.funk_hecke(lambda a: sphere.zonal_kernel(eigenvalues, d, a), d, 200)
    assert_allclose(found, np.pad(eigenvalues, (0, 189)), atol=1e-13)


def test_surface_areas():
    assert_allclose([sphere.surface_area(d) for d in (2, 3, 4)], [2 * np.pi, 4 * np.pi, 2 * np.pi**2])
