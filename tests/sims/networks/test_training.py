"""The losses, gradient descent, and the sampling error of the gradient."""

import itertools

import numpy as np
import pytest
import scipy

from sims.networks import (
    Grid,
    Network,
    continuous_loss,
    gradient_descent,
    iterates,
    kernel_loss,
    monte_carlo_kernel_loss,
    sample_loss,
    spectral_loss,
)
from sims.networks.sampling import frequencies, gradient_deviation, subgaussian_norm
from sims.sphere import angle_between, heat_eigenvalues, heat_kernel, quadrature, uniform
from sims.support.errors import InputError

GRID, TIME = Grid(3, 14), 0.2
SPECTRUM = heat_eigenvalues(np.arange(15), TIME, 3)


def target(x):
    return np.exp(x[:, 0]) - x[:, 2]


def heat(angle):
    return heat_kernel(angle, TIME, 3)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def network(rng):
    return Network.random(3, [6, 5], "gelu", rng)


@pytest.fixture(params=["continuous", "sample", "kernel", "spectral", "monte carlo"])
def loss(request, rng):
    centres = uniform(7, 3, rng)
    return {
        "continuous": continuous_loss(GRID),
        "sample": sample_loss(centres),
        "kernel": kernel_loss(centres, SPECTRUM, GRID),
        "spectral": spectral_loss(SPECTRUM, GRID),
        "monte carlo": monte_carlo_kernel_loss(centres, heat, 5, rng),
    }[request.param]


def test_the_gradient_is_the_derivative_of_the_value(loss, network, rng):
    step = 1e-5 * rng.normal(size=network.theta.shape)
    change = (loss.value(network.moved(step), target) - loss.value(network.moved(-step), target)) / 2
    assert np.sum(loss.gradient(network, target) * step) == pytest.approx(change, rel=1e-7)


def test_descent_follows_the_gradient_and_tracks_the_errors(loss, network):
    run = gradient_descent(network, target, loss, 0.5, 3, GRID, 0.4)
    for _ in range(3):
        network = network.moved(-0.5 * loss.gradient(network, target))
    residual = network(GRID.points) - target(GRID.points)
    np.testing.assert_allclose(run.network.theta, network.theta, atol=1e-14)
    assert not run.diverged
    assert np.all(np.diff(run.loss) < 0)
    assert run.loss[3] == pytest.approx(loss.value(network, target))
    assert run.l2_error[3] ** 2 == pytest.approx(GRID.weights @ residual**2)
    assert run.sobolev_error[3] == pytest.approx(GRID.norm(residual, 0.4))


def test_the_losses_of_a_constant_residual(loss, network):
    assert loss.value(network, lambda x: network(x) + 3) == pytest.approx(4.5)


def test_the_kernel_loss_against_its_integrals(network, rng):
    centres, (points, weights) = uniform(7, 3, rng), quadrature(3, 50)
    products = heat(angle_between(centres[:, None], points)) @ (weights * (network(points) - target(points)))
    value = kernel_loss(centres, SPECTRUM, GRID).value(network, target)
    assert value == pytest.approx(np.mean(products**2) / 2, rel=1e-9)


def test_the_spectral_loss_is_the_mean_over_centres(network):
    points, weights = quadrature(3, 16)
    mean = weights @ [kernel_loss([x], SPECTRUM, GRID).value(network, target) for x in points]
    assert spectral_loss(SPECTRUM, GRID).value(network, target) == pytest.approx(mean)


@pytest.mark.parametrize(("kernel", "spectrum"), [(heat, SPECTRUM), (np.cos, np.eye(15)[1] / 3)])
def test_monte_carlo_tends_to_the_exact_loss_also_for_a_signed_kernel(kernel, spectrum, network, rng):
    centres = uniform(3, 3, rng)
    runs = [monte_carlo_kernel_loss(centres, kernel, 8000, rng).value(network, target) for _ in range(16)]
    exact = kernel_loss(centres, spectrum, GRID).value(network, target)
    assert abs(np.mean(runs) - exact) < np.std(runs) < 0.05 * exact


def test_a_diverging_run_stops_with_finite_numbers(rng):
    network = Network.random(3, [4, 4], "identity", rng)
    run = gradient_descent(network, target, continuous_loss(GRID), 1e6, 1000, GRID, 0.25)
    assert run.diverged
    assert len(run.loss) < 100
    assert np.isfinite([run.loss, run.l2_error, run.sobolev_error]).all()


@pytest.mark.parametrize("count", [1, 2, 4])
def test_the_subgaussian_norm_against_enumeration(count):
    values, weights = np.array([-1.0, 0.2, 4.0]), np.array([0.3, 0.69, 0.01])
    t = subgaussian_norm(values, weights, count)
    draws = np.array(list(itertools.product(range(3), repeat=count)))
    assert weights[draws].prod(axis=1) @ np.exp(values[draws].mean(axis=1) ** 2 / t**2) == pytest.approx(2)


def test_the_subgaussian_norm_of_a_long_mean_is_that_of_a_normal_law():
    assert subgaussian_norm([-1, 1], [0.5, 0.5], 10**6) == pytest.approx((8 / 3e6) ** 0.5, rel=1e-5)


def test_the_subgaussian_norm_ignores_values_that_are_never_drawn():
    assert subgaussian_norm([1, 1e6], [1, 0]) == pytest.approx(np.log(2) ** -0.5)


def test_the_gradient_deviation_needs_networks_that_share_their_features(network, rng):
    with pytest.raises(InputError, match="trained layer alone"):
        gradient_deviation(quadrature(3, 4), target, network, Network.random(3, [6, 5], "gelu", rng))


def test_the_gradient_deviation_against_explicit_gradients(network, rng):
    rule, other = quadrature(3, 4), network.moved(rng.normal(size=network.theta.shape))
    X, X_other = (
        np.array([sample_loss([x]).gradient(f, target) for x in rule.points]) for f in (network, other)
    )
    for ours, raw in ((None, X), (other, X - X_other)):
        expected = np.linalg.norm(raw - np.tensordot(rule.weights, raw, 1), axis=(1, 2))
        np.testing.assert_allclose(gradient_deviation(rule, target, network, ours), expected, rtol=1e-9)


def test_draws_from_the_nodes_vary_like_uniform_points(rng):
    means = [frequencies(GRID, 50, rng) @ GRID.points[:, 2] for _ in range(1000)]
    assert 1e-4 < scipy.special.chdtr(1000, 150 * np.sum(np.square(means))) < 1 - 1e-4


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: sample_loss(np.zeros((0, 3))), "at least one point"),
        (lambda f: sample_loss([[2.0, 0, 0]]), "length 1"),
        (lambda f: kernel_loss(np.eye(3), SPECTRUM[:5], GRID), "each degree"),
        (lambda f: kernel_loss(np.eye(2), SPECTRUM, GRID), "shape"),
        (lambda f: monte_carlo_kernel_loss(np.eye(3), heat, 0, None), "draws"),
        (lambda f: monte_carlo_kernel_loss(np.eye(3), heat, 10**9, None), "limit"),
        (lambda f: monte_carlo_kernel_loss(np.eye(3), np.zeros_like, 2, None), "every angle"),
        (lambda f: sample_loss(np.eye(3)).value(f, lambda x: x), "one value per point"),
        (lambda f: sample_loss(np.eye(3)).value(f, np.ones(3)), "function of the points"),
        (lambda f: gradient_descent(f, target, continuous_loss(GRID), 0, 1, GRID, 0), "learning rate"),
        (lambda f: gradient_descent(f, target, continuous_loss(GRID), 1, -1, GRID, 0), "steps"),
        (lambda f: gradient_descent(f, target, continuous_loss(GRID), 1, 1, GRID, np.nan), "s must"),
        (lambda f: gradient_descent(f, target, continuous_loss(GRID), 1, 1, Grid(2, 3), 0), "shape"),
        (lambda f: gradient_descent(f, target, continuous_loss(GRID), 1, 10**9, GRID, 0), "limit"),
        (lambda f: iterates(f, target, continuous_loss(GRID), -1), "learning rate"),
        (lambda f: monte_carlo_kernel_loss(np.eye(3), SPECTRUM, 2, None), "function of the angles"),
        (lambda f: frequencies(GRID, 10**19, None), "at most"),
        (lambda f: subgaussian_norm([1, 2], [0.5, 0.6]), "sum to 1"),
        (lambda f: subgaussian_norm([1, 2], [1.5, -0.5]), "Weights"),
        (lambda f: subgaussian_norm([], []), "sum to 1"),
    ],
)
def test_bad_input(call, message, network):
    with pytest.raises(InputError, match=message):
        call(network)
