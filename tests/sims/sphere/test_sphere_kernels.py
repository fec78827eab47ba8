"""Heat, Gaussian and Laplace kernels, against high-precision values and second routes."""

import math

import mpmath
import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from sims import sphere


@pytest.mark.parametrize(
    ("d", "t", "angle", "value"),
    [
        (2, 0.1, 0, 5.6049912163979287),
        (2, 0.001, 0.05, 30.0013560532554808),
        (3, 0.1, 0, 10.3401302801941533),
        (3, 0.001, 0.05, 535.551463024696122),
        (4, 0.1, 1, 1.51066804600766035),
        (4, 0.5, 3, 0.268603886554421725),
        (10, 0.1, 1, 4.67612793260178793),
        (10, 0.001, 0.05, 4950211599.03184514),
    ],
)
def test_heat_kernel_matches_the_reference(d, t, angle, value):
    assert_allclose([sphere.heat_kernel(angle, t, d), sphere.heat_series(angle, t, d)], value, rtol=1e-11)


def test_heat_kernel_at_the_antipode_where_the_series_cancels():
    peak, antipode = sphere.heat_kernel([0, np.pi], 0.01, 3) / sphere.surface_area(3)
    assert_allclose(peak, 7.984326131395421, rtol=1e-13)
    assert f"{antipode:.3e}" == "3.088e-105"


def precise_series(angle, t, d):
    with mpmath.workdps(150):
        x, t = mpmath.cos(angle), mpmath.mpf(t)
        total, before, now = 1, 1, x
        for l in range(1, int(math.sqrt(500 / t)) + 9):
            count = math.comb(l + d - 1, d - 1) - (math.comb(l + d - 3, d - 1) if l > 1 else 0)
            total += count * mpmath.exp(-l * (l + d - 2) * t) * now
            before, now = now, ((2 * l + d - 2) * x * now - l * before) / (l + d - 2)
        return float(total)


@pytest.mark.parametrize("d", [2, 3, 4, 5, 10, 100])
def test_heat_kernel_is_accurate_in_relative_terms(d):
    switch = math.log(2 * d) / (d - 1)
    angles = [0, 0.4, 1.6, 2.5, 3, 3.14, math.pi]
    for t in 0.01, 0.05, 0.1, 0.999 * switch, switch, 30:
        exact = [precise_series(angle, t, d) for angle in angles]
        assert_allclose(sphere.heat_kernel(angles, t, d), exact, rtol=1e-12)


@pytest.mark.parametrize("d", [2, 3, 10])
@pytest.mark.parametrize("t", [1e-14, 1e-6, 1e-3, 0.3])
def test_heat_kernel_is_a_falling_density_with_the_right_spectrum(t, d):
    values = sphere.heat_kernel(np.linspace(0, np.pi, 2001), t, d)
    assert values.min() >= 0
    assert (np.diff(values) <= 0).all()
    found = sphere.funk_hecke(lambda angle: sphere.heat_kernel(angle, t, d), d, 40, width=math.sqrt(t))
    assert_allclose(found, sphere.heat_eigenvalues(np.arange(41), t, d), atol=1e-12)


@pytest.mark.parametrize(("t", "d"), [(1e-3, 2), (0.01, 3), (0.01, 30), (5.0, 3)])
def test_the_cutoff_bounds_the_tail_and_wastes_little(t, d):
    cutoff, levels = sphere.heat_cutoff(t, d), np.arange(1000)
    terms = sphere.harmonic_count(levels, d).astype(float) * sphere.heat_eigenvalues(levels, t, d)
    assert terms[cutoff + 1 :].sum() <= 2.0**-60 * terms.max() < terms[cutoff - 1 :].sum()


@pytest.mark.parametrize(
    ("d", "t", "s", "square"),
    [
        (2, 0.01, 0.25, 26.6654593057915371),
        (3, 0.05, 0, 10.3401302801941533),
        (3, 0.01, 0.25, 131.464035822266743),
        (3, 0.0001, 0.4, 135666.535439680149),
        (4, 0.01, 0.25, 467.356789447485085),
        (10, 0.01, 0.25, 62557.5458168246501),
    ],
)
def test_heat_norm_matches_the_reference(d, t, s, square):
    assert_allclose(sphere.heat_norm(t, d, s) ** 2, square, rtol=1e-12)


@pytest.mark.parametrize(
    ("d", "limit"),
    [
        (2, 0.728637130707380868),
        (3, 0.381095296866518961),
        (4, 0.136619462007633913),
        (10, 1.52874153857826034e-5),
    ],
)
def test_heat_norm_approaches_the_sharp_constant(d, limit):
    assert_allclose(sphere.heat_norm_constant(d, 0.25), limit, rtol=1e-13)
    assert_allclose(sphere.heat_norm(1e-8, d, 0.25) ** 2 * 1e-8 ** (0.25 + (d - 1) / 2), limit, rtol=3e-4)


@pytest.mark.parametrize(
    ("kernel", "printed_mass", "transform"),
    [(sphere.gaussian, 2**-0.5, 0.265003532344028561), (sphere.laplace, 1, 0.319153824321146142)],
)
def test_transforms_on_the_line_match_the_reference_and_quadrature(kernel, printed_mass, transform):
    assert_allclose(
        printed_mass * kernel.line_eigenvalues(1, 0.5) / np.sqrt(2 * np.pi), transform, rtol=1e-14
    )
    for omega in 0, 1, 7:
        half, _ = scipy.integrate.quad(kernel.on_line, 0, 25, args=(0.5,), weight="cos", wvar=omega)
        assert_allclose(2 * half, kernel.line_eigenvalues(omega, 0.5), rtol=1e-10)


@pytest.mark.parametrize("d", [2, 3, 10])
@pytest.mark.parametrize("t", [1e-3, 0.1, 2.0])
def test_gaussian_eigenvalues_on_the_sphere_are_bessel_ratios(t, d):
    bessel = scipy.special.ive(np.arange(61) + d / 2 - 1, 2 / t**2)
    assert_allclose(sphere.gaussian.sphere_eigenvalues(60, t, d), bessel / bessel[0], atol=1e-12)


@pytest.mark.parametrize("t", [1e-5, 0.1, 3.0])
def test_laplace_density_on_the_usual_sphere(t):
    mass = t * t / 2 * scipy.special.gammainc(2, 2 / t)
    assert_allclose(sphere.laplace.on_sphere([0, np.pi / 3], t, 3) * mass, [1, np.exp(-1 / t)], rtol=1e-12)
