import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.feature_errors import (
    eigenvalue_deficits,
    features_needed,
    kappa_failures,
    sampled_kappas,
    uniform_errors,
)
from sims.kernels import Kernel, gaussian
from sims.random_features import RandomFeatures, derivative_bounds
from sims.support.errors import InputError

RNG = np.random.default_rng(0)


def features(r, q, nu=4.5):
    return RandomFeatures.sample(Kernel(nu), r, q, np.random.default_rng(0))


def test_the_gram_matrix_is_the_mean_of_cosines():
    phi, (z, y) = features(7, 3), np.random.default_rng(1).standard_normal((2, 4, 3))
    assert_allclose(phi.gram(z, y), np.cos((z[:, None] - y) @ phi.frequencies.T).mean(axis=-1), atol=1e-14)


def test_the_jacobian_agrees_with_differences():
    phi, z = features(7, 3), np.random.default_rng(1).standard_normal((2, 4, 3))
    differences = np.stack([phi(z + 1e-6 * e) - phi(z - 1e-6 * e) for e in np.eye(3)], axis=-1) / 2e-6
    assert_allclose(phi.jacobian(z), differences, atol=1e-8)


def test_one_frequency_cannot_separate_three_points():
    angles = 2 * np.pi * np.arange(3) / 3
    triangle = 0.4 * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    assert features(1, 2).least_eigenvalue(triangle) < 1e-14
    assert_allclose(features(10**5, 2, math.inf).spectrum(triangle), gaussian().spectrum(triangle), atol=0.01)


def test_the_bounds_are_attained_in_the_plane():
    phi, angles = features(9, 2), np.linspace(0, np.pi, 20001)
    along = phi.frequencies @ [np.cos(angles), np.sin(angles)]
    attained = [math.sqrt((along**power).mean(axis=0).max()) for power in (2, 4)]
    assert_allclose(phi.bounds, [1, *attained], rtol=1e-6)


@pytest.mark.parametrize("bisections", [0, 20])
@pytest.mark.parametrize("q", [3, 6, 20])
def test_no_direction_exceeds_the_bounds(q, bisections):
    w = features(30, q).frequencies
    u = w / np.linalg.norm(w, axis=1, keepdims=True)
    for _ in range(50):  # the power method for the quartic, from every frequency
        u = (u @ w.T) ** 3 @ w
        u /= np.linalg.norm(u, axis=1, keepdims=True)
    attained = math.sqrt(((u @ w.T) ** 4).mean(axis=1).max())
    assert attained <= derivative_bounds(w, bisections)[1] < 1.5 * attained


def test_kappa_hat_tends_to_kappa():
    assert_allclose(features(10**5, 3, math.inf).kappa, gaussian().kappa, rtol=0.02)


def test_one_feature_has_a_known_kappa_hat():
    w = abs(gaussian().frequencies(50, 1, np.random.default_rng(3))[:, 0])
    assert_allclose(sampled_kappas(gaussian(), 50, 1, 1, np.random.default_rng(3)), 1 + w + w**2)


def test_the_size_needed_gives_the_chance_asked_for():
    kernel, rng = gaussian(2), np.random.default_rng(4)
    sizes = 2 ** np.arange(3, 10)
    failures = kappa_failures(kernel, 1, kernel.kappa + 1, sizes, 2000, rng)
    r, out_of_reach = features_needed(sizes, failures, np.array([0.1, 1e-6]))
    assert 0.07 < (sampled_kappas(kernel, 4000, round(r), 1, rng) > kernel.kappa + 1).mean() < 0.13
    assert out_of_reach == math.inf


def test_the_error_at_one_offset_has_the_variance_of_a_mean_of_cosines():
    kernel = Kernel(2.5)
    errors = uniform_errors(kernel, [[0.6, 0.8]], np.array([50]), 5000, np.random.default_rng(5))
    assert_allclose(50 * (errors**2).mean(), (1 + kernel(2)) / 2 - kernel(1) ** 2, rtol=0.1)


def test_too_few_features_lose_the_whole_eigenvalue():
    deficits = eigenvalue_deficits(gaussian(), [[0], [20], [40]], 0.5, 1, 10, np.random.default_rng(6))
    assert_allclose(deficits, 1, rtol=1e-6)


def test_a_steered_flow_gains_what_first_order_theory_predicts():
    """For two far points the shortfall is |k-hat|, whose gradient in each point has length sqrt(q / 2r)."""
    q, r, z0 = 200, 20_000, np.outer([0, 20], np.eye(200)[0])
    still, moved = (
        eigenvalue_deficits(gaussian(), z0, R, r, 2, np.random.default_rng(7)) for R in (1e-9, 0.3)
    )
    assert_allclose(moved - still, 0.3 * math.sqrt(q / r), rtol=0.15)


@pytest.mark.parametrize(
    "call",
    [
        lambda: RandomFeatures([1.0, 2.0]),
        lambda: RandomFeatures(np.ones((2, 2, 2))),
        lambda: features(0, 2),
        lambda: features(3, 2)([[1, 2, 3]]),
        lambda: features(3, 2).gram([[1, math.inf]]),
        lambda: features(10**5, 1)(np.ones((10**5, 1))),
        lambda: RandomFeatures.sample(4.5, 3, 2, RNG),
        lambda: derivative_bounds([[1.0]], 10**9),
        lambda: kappa_failures(gaussian(), 1, math.nan, [4], 5, RNG),
        lambda: kappa_failures(gaussian(), 1, 5, [4, 10**12], 5, RNG),
        lambda: features_needed([8, 4], np.ones((2, 5)), [0.1]),
        lambda: features_needed([4, 8], np.ones((3, 5)), [0.1]),
        lambda: features_needed([4, 8], np.ones((2, 5)), []),
        lambda: uniform_errors(gaussian(), [[1.0]], [], 5, RNG),
        lambda: uniform_errors(gaussian(), np.ones((2, 2, 2)), [4], 5, RNG),
        lambda: eigenvalue_deficits(gaussian(), np.ones((10**5, 1)), 1, 4, 5, RNG),
        lambda: eigenvalue_deficits(gaussian(), [[0], [1]], 1, 2.5, 5, RNG),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError, match="Expected"):
        call()
