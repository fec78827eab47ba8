"""The closed form of gradient descent, against descent on the model itself."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims import sphere


@pytest.mark.parametrize("learning_rate", [0.1, 1.0, 3.0])
def test_residuals_are_those_of_descent_on_the_weights(learning_rate):
    basis, rule = sphere.Harmonics(3, 2), sphere.quadrature(3, 4)
    target, noise = np.random.default_rng(0).normal(size=(2, basis.size))
    model = sphere.LinearModel(3, basis.degrees, sphere.sobolev_weights(basis.degrees, 3) ** -2, noise)
    features = basis(rule.points) * np.sqrt(model.eigenvalues)
    observed = basis.synthesise(target - noise, rule.points)
    theta = np.zeros(basis.size)
    for residual in model.residuals(-target, learning_rate, np.arange(6)):
        gradient = features.T @ (rule.weights * (features @ theta - observed))
        assert_allclose(residual, basis.analyse(features @ theta, rule) - target, atol=1e-12)
        assert_allclose(model.gradient(residual), gradient, atol=1e-12)
        assert_allclose(model.norm(residual, 0.3), basis.sobolev_norm(residual, 0.3))
        theta -= learning_rate * gradient


def test_a_tiny_rate_survives_many_steps():
    assert_allclose(sphere.LinearModel(2, [0], 1e-18).residuals(1.0, 1.0, 10**18), np.exp(-1), rtol=1e-14)


def test_a_diverged_mode_is_infinite_and_one_at_rest_stays_there():
    assert sphere.LinearModel(2, [0, 1], 1).residuals([1.0, 0.0], 3.0, 2000).tolist() == [np.inf, 0]
