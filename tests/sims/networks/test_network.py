"""The network and its derivatives against autograd."""

import numpy as np
import pytest
import torch

from sims import ntk
from sims.networks import Grid, Network, RestrictedNetwork, gradient_descent, sample_loss
from sims.networks.grid import circle_jacobian
from sims.sphere import Harmonics, angle_between, quadrature, uniform
from sims.support.errors import InputError

TORCH = {
    "relu": torch.relu,
    "erf": torch.erf,
    "tanh": torch.tanh,
    "gelu": torch.nn.functional.gelu,
    "silu": torch.nn.functional.silu,
    "sin": torch.sin,
    "identity": torch.clone,
    "quintic": lambda x: 3 * torch.relu(x) ** 5 / (1 + x**2) ** 2,
}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def by_autograd(network, names, x):
    """The outputs, and their derivatives in θ, of shape (n, *θ.shape)."""

    def outputs(theta):
        weights = [*map(torch.tensor, network.weights[:-2]), theta, torch.tensor(network.weights[-1])]
        f = weights[0] @ torch.tensor(x).T
        for name, matrix in zip(names, weights[1:], strict=True):
            f = matrix @ TORCH[name](f) / len(f) ** 0.5
        return f[0]

    theta = torch.tensor(network.theta)
    return outputs(theta).numpy(), torch.autograd.functional.jacobian(outputs, theta).numpy()


@pytest.mark.parametrize("names", [*([name] * 2 for name in TORCH), ["gelu"], ["relu", "tanh", "silu"]])
def test_outputs_and_derivatives(names, rng):
    network, x = Network.random(3, [7, 5, 6][: len(names)], names, rng), uniform(4, 3, rng)
    direction, multipliers = rng.normal(size=network.theta.shape), rng.normal(size=4)
    other, y = network.moved(direction), uniform(2, 3, rng)
    (outputs, jacobian), (_, other_jacobian) = by_autograd(network, names, x), by_autograd(other, names, y)
    for ours, theirs in [
        (network(x), outputs),
        (network.layers(x)[-1][:, 0], outputs),
        (network.gradient(x, multipliers), np.tensordot(multipliers, jacobian, 1)),
        (network.slope(x, direction), np.tensordot(jacobian, direction)),
        (network.tangent_kernel(x), np.einsum("aij,bij", jacobian, jacobian)),
        (network.tangent_kernel(x, y, other), np.einsum("aij,bij", jacobian, other_jacobian)),
    ]:
        np.testing.assert_allclose(ours, theirs, atol=1e-13)


def test_the_star_norm_divides_by_the_width_that_feeds_the_trained_layer(rng):
    assert Network.random(2, [4, 9], "tanh", rng).star_norm(np.ones((9, 4))) == pytest.approx(3)


def test_the_jacobian_on_the_circle_gives_the_tangent_operator_and_the_probe(rng):
    network, grid = Network.random(2, [3, 4], "gelu", rng), Grid(2, 48)
    jacobian, kappa = circle_jacobian(network, 48), np.exp(grid.points[:, 1])
    np.testing.assert_allclose(jacobian @ jacobian.T, grid.tangent_operator(network), atol=1e-12)
    expected = (grid.sobolev * grid.coefficients(kappa)) @ jacobian
    np.testing.assert_allclose(grid.probe(network, kappa, 0.5).ravel(), expected, atol=1e-12)


def test_the_grid_measures_the_norm_of_a_harmonic():
    grid = Grid(3, 4)
    assert grid.norm(Harmonics(3, 2)(grid.points)[:, -1], 0.3) == pytest.approx((1 + 6**0.5) ** 0.3)


def test_a_restricted_network_trains_like_a_whole_one(rng):
    grid = Grid(2, 2)

    def summary(network):
        run = gradient_descent(network, lambda x: 2 + x[:, 0], sample_loss(grid.points), 3.0, 2, grid, 0)
        return *run.l2_error, network.star_norm(run.network.theta - network.theta)

    whole = np.array([summary(Network.random(2, [12, 12], "gelu", rng)) for _ in range(300)])
    restricted = np.array([summary(RestrictedNetwork(grid.points, 12, "gelu", rng)) for _ in range(300)])
    error = np.sqrt((whole.var(axis=0) + restricted.var(axis=0)) / 300)
    assert np.all(np.abs(whole.mean(axis=0) - restricted.mean(axis=0)) < 4 * error)


def test_a_very_wide_network_has_the_limit_kernel(rng):
    x = quadrature(2, 4).points
    limit = ntk.kernel("quintic", 2, angle_between(x[:, None], x))
    network = RestrictedNetwork(x, 200_000, "quintic", rng)
    np.testing.assert_allclose(network.tangent_kernel(x), limit, atol=0.04 * limit.max())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f, rng: Network.random(1, [4], "relu", rng), "dimension"),
        (lambda f, rng: Network.random(3, 4, "relu", rng), "list the hidden layers"),
        (lambda f, rng: Network.random(3, [4, 0], "relu", rng), "width"),
        (lambda f, rng: Network.random(3, [10**5] * 2, "relu", rng), "limit"),
        (lambda f, rng: Network.random(3, [4, 4], ["relu"], rng), "list of 2"),
        (lambda f, rng: Network([np.ones((4, 3)), np.ones((1, 5))], "relu"), "shapes"),
        (lambda f, rng: f([[1.0, 1.0, 0.0]]), "length 1"),
        (lambda f, rng: f([[1.0, 0.0]]), "shape"),
        (lambda f, rng: f([1.0, 0.0, 0.0]), "shape"),
        (lambda f, rng: f([[np.nan, 0.0, 0.0]]), "finite"),
        (lambda f, rng: f.moved(np.ones(4)), "shape"),
        (lambda f, rng: f.gradient(np.eye(3), [1.0]), "Multipliers"),
        (lambda f, rng: f.gradient(np.eye(3), np.ones((3, 2))), "Multipliers"),
        (lambda f, rng: RestrictedNetwork(np.eye(3), 9, "relu", rng)(-np.eye(3)), "its own points"),
        (lambda f, rng: RestrictedNetwork([1.0, 0.0], 9, "relu", rng), "at least one point"),
        (lambda f, rng: RestrictedNetwork(uniform(20_000, 2, rng), 2, "relu", rng), "limit"),
        (lambda f, rng: Network(np.eye(3), "relu"), "list of weight matrices"),
        (lambda f, rng: f.head(np.eye(3)), "features of shape"),
        (lambda f, rng: f.linearise(np.full((1, 4), np.nan)), "finite"),
        (lambda f, rng: circle_jacobian(f, 4), "circle"),
        (lambda f, rng: Grid(3, 1).probe(f, np.ones((6, 4)), 0), "one function"),
        (lambda f, rng: Grid(3, 1).norm(np.ones(5)), "shape"),
        (lambda f, rng: Grid(3, 1000), "limit"),
    ],
)
def test_bad_input(call, message, rng):
    with pytest.raises(InputError, match=message):
        call(Network.random(3, [4, 4], "relu", rng), rng)
