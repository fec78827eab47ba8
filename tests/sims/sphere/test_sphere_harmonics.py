"""The explicit basis, against quadrature, the addition theorem and SciPy."""

import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from sims import sphere


@pytest.mark.parametrize(("d", "degree"), [(2, 0), (2, 40), (3, 0), (3, 12), (4, 5), (6, 3), (10, 2)])
def test_the_basis_is_orthonormal(d, degree):
    basis, rule = sphere.Harmonics(d, degree), sphere.quadrature(d, 2 * degree)
    assert_allclose(basis.analyse(basis(rule.points), rule), np.eye(basis.size), atol=1e-12)


@pytest.mark.parametrize(("d", "degree"), [(2, 3000), (3, 300), (5, 12), (10, 6), (200, 2)])
def test_each_degree_meets_the_addition_theorem(d, degree):
    basis, levels = sphere.Harmonics(d, degree), np.arange(degree + 1)
    x, y = sphere.uniform(2, d, np.random.default_rng(1))
    for z in x, y, np.eye(d)[-1], -np.eye(d)[0]:
        sums = np.bincount(basis.degrees, basis(x) * basis(z)) / sphere.harmonic_count(levels, d)
        assert_allclose(sums, sphere.gegenbauer(levels, d, 1.0 if z is x else x @ z), atol=2e-12)


def test_the_basis_on_the_usual_sphere_is_scipys_made_real():
    polar, azimuth, l = 0.7, 2.1, 6
    point = [np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)]
    m = np.arange(l + 1)
    theirs = scipy.special.sph_harm_y(l, m, polar, azimuth) * (-1.0) ** m * np.sqrt(4 * np.pi)
    expected = [theirs[0].real, *np.sqrt(2) * theirs[1:].view(float)]
    assert_allclose(sphere.Harmonics(3, l)(point)[l * l :], expected, atol=1e-14)


def test_analysis_undoes_synthesis_over_several_batches():
    basis, rule = sphere.Harmonics(3, 40), sphere.quadrature(3, 80)
    coefficients = np.random.default_rng(2).normal(size=(basis.size, 2))
    values = basis.synthesise(coefficients, rule.points)
    assert_allclose(basis.analyse(values, rule), coefficients, atol=1e-11)
    assert_allclose(basis.analyse(values[:, 0], rule), coefficients[:, 0], atol=1e-11)
    assert_allclose(basis.sobolev_norm(coefficients, 0) ** 2, rule.weights @ values**2, rtol=1e-12)


def test_a_basis_begins_every_larger_one_and_keeps_the_shape_of_the_points():
    points = sphere.uniform(6, 4, np.random.default_rng(3)).reshape(2, 3, 4)
    small, large = sphere.Harmonics(4, 2), sphere.Harmonics(4, 5)
    assert_allclose(small(points), large(points)[..., : small.size], atol=1e-15)
    assert small.synthesise(np.ones(small.size), points).shape == (2, 3)


@pytest.mark.parametrize("s", [-1.5, 0.25, 2])
def test_sobolev_norm_of_a_coordinate(s):
    basis, rule = sphere.Harmonics(5, 2), sphere.quadrature(5, 4)
    norm = basis.sobolev_norm(basis.analyse(rule.points[:, 2], rule), s)
    assert_allclose(norm, 3**s / np.sqrt(5), rtol=1e-13)
