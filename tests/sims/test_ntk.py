"""The infinite-width kernels against high-precision values, closed forms and each other."""

import math

import numpy as np
import pytest
import scipy

from sims import ntk
from sims.networks import ACTIVATIONS, Activation
from sims.networks.coercivity import eigenvalue_lower_bounds, series_eigenvalues
from sims.sphere import angle_between, harmonic_count
from sims.support.errors import InputError

KERNEL = [
    (1, 1, 0.184159370191206255),
    (2, 0, 0.25),
    (2, 1, 0.11442759559685441),
    (2, 2, 0.0188025197079140091),
    (3, 1, 0.0657844909829562003),
]
EIGENVALUES = [
    ("relu", 1, 3, 0, 0.0625),
    ("relu", 1, 3, 2, 0.02734375),
    ("relu", 1, 3, 4, 0.00227864583333333333),
    ("relu", 2, 2, 0, 0.0798945985391431888),
    ("relu", 2, 2, 2, 0.0176250994177299617),
    ("relu", 2, 2, 10, 0.000268847049795787366),
    ("relu", 2, 3, 0, 0.0677742471376028507),
    ("relu", 2, 3, 2, 0.00862862932780992786),
    ("relu", 2, 3, 10, 0.0000374926050580340713),
    ("relu", 2, 10, 0, 0.0533017284580443206),
    ("relu", 2, 10, 2, 0.000921660858881396178),
    ("relu", 3, 3, 0, 0.0490812315809928603),
    ("relu", 3, 3, 2, 0.00361649107639837008),
    ("erf", 2, 3, 1, 0.105743175378600845),
    ("erf", 2, 3, 3, 0.00408019057542854219),
    ("erf", 2, 3, 11, 3.91797061045318439e-7),
]
COVARIANCES = {
    ("relu", 1): [0.5, 0.25, 0.125],
    ("relu", 0.5): [0.304498890522114679, 0.170976412724676493, 0.0922660240376250654],
    ("erf", 1): [0.464559054397539979, 0.319909009680630624, 0.255171840475481253],
    ("erf", 0.5): [0.21634689593878546, 0.14401659491389272, 0.112405070002689202],
    ("sin", 1): [0.432332358381693654, 0.28940362608823233, 0.219716708724557283],
    ("sin", 0.5): [0.191700249782101797, 0.125175648676727451, 0.093965194474583729],
    ("gelu", 1): [0.425221482570298675, 0.156495676580193466, 0.048387428770123786],
    ("gelu", 0.5): [0.227294915021991535, 0.0854277882940532211, 0.0264763398391457595],
    ("tanh", 1): [0.394294490397841174, 0.236450410499295939, 0.166656353801938756],
}
ANGLES = np.array([0, 1e-9, 0.3, 1.5, 2.9, np.pi])


@pytest.mark.parametrize(("depth", "angle", "value"), KERNEL)
def test_relu_kernel(depth, angle, value):
    assert ntk.kernel("relu", depth, angle) == pytest.approx(value, rel=1e-10)


@pytest.mark.parametrize(("activation", "depth", "d", "degree", "value"), EIGENVALUES)
def test_eigenvalues(activation, depth, d, degree, value):
    assert ntk.eigenvalues(activation, depth, d, degree)[-1] == pytest.approx(value, rel=1e-10, abs=1e-14)


@pytest.mark.parametrize(("activation", "cosine"), COVARIANCES)
def test_covariances(activation, cosine):
    values = [ntk.covariance(activation, layer, math.acos(cosine)) for layer in (1, 2, 3)]
    np.testing.assert_allclose(values, COVARIANCES[activation, cosine], rtol=1e-10)


def test_equal_points_whose_product_exceeds_one():
    x = np.ones(3) / np.sqrt(3)
    assert x @ x > 1
    assert ntk.kernel("relu", 2, angle_between(x, x)) == pytest.approx(0.25, rel=1e-15)


def test_the_cusp_keeps_its_slope_through_the_layers():
    assert (1 / 32 - ntk.kernel("relu", 5, 1e-9)) / 1e-9 == pytest.approx(1 / (32 * np.pi), rel=1e-5)


def test_the_quadrature_for_a_users_kink_matches_the_closed_form():
    own = Activation(lambda x: np.maximum(x, 0), lambda x: 1.0 * (x > 0))
    np.testing.assert_allclose(ntk.kernel(own, 3, ANGLES), ntk.kernel("relu", 3, ANGLES), atol=1e-14)


def test_a_bare_function_is_differentiated():
    expected = np.cos(ANGLES) * np.exp(-1) * np.cosh(np.cos(ANGLES))
    np.testing.assert_allclose(ntk.kernel(np.sin, 1, ANGLES), expected, atol=1e-9)


@pytest.mark.parametrize("name", ["tanh", "silu", "quintic"])
def test_the_kernel_against_a_product_rule(name):
    z, weights = scipy.special.roots_hermitenorm(400)
    u, v = z[:, None], np.cos(1) * z[:, None] + np.sin(1) * z
    derivative = ACTIVATIONS[name].derivative
    expected = np.cos(1) * weights @ (derivative(u) * derivative(v)) @ weights / (2 * np.pi)
    assert ntk.kernel(name, 1, 1.0) == pytest.approx(expected, rel=1e-4 if name == "quintic" else 1e-12)


@pytest.mark.parametrize("d", [2, 3, 10])
def test_the_eigenvalues_add_up_to_the_diagonal(d):
    trace = series_eigenvalues("gelu", 3, d, 64) @ harmonic_count(np.arange(65), d)
    assert trace == pytest.approx(ntk.kernel("gelu", 3, 0), rel=1e-12)


def test_series_reach_far_below_rounding():
    """For sin at depth 1 on the circle, Γ = u cosh(u) / e, whose eigenvalues are Bessel functions."""
    l = np.arange(1, 22, 2)
    expected = (scipy.special.iv(l - 1, 1) + scipy.special.iv(l + 1, 1)) / (2 * math.e)
    assert expected[-1] < 1e-24
    np.testing.assert_allclose(series_eigenvalues("sin", 1, 2, 21)[l], expected, rtol=1e-3)


@pytest.mark.parametrize("depth", [2, 4])
def test_lower_bounds_lie_below_and_are_exact_for_a_linear_network(depth):
    bounds = eigenvalue_lower_bounds("relu", depth, 5, 30)
    assert np.all((bounds > 0) & (bounds < ntk.eigenvalues("relu", depth, 5, 30)))
    np.testing.assert_allclose(eigenvalue_lower_bounds("identity", depth, 5, 2), [0, 1 / 5, 0], atol=1e-14)


@pytest.mark.parametrize("d", [2, 3, 10])
def test_lower_bounds_keep_the_power_law_far_below_rounding(d):
    """For x₊⁵ the even eigenvalues of Σ¹ are squares whose ratios are known in closed form."""
    power = Activation(lambda x: np.maximum(x, 0) ** 5, lambda x: 5 * np.maximum(x, 0) ** 4)
    l, bounds = np.array([10, 100, 300]), eigenvalue_lower_bounds(power, 2, d, 302)
    np.testing.assert_allclose(bounds[l + 2] / bounds[l], ((l - 5) / (l + d + 5)) ** 2, rtol=1e-3)


def test_an_activation_that_vanishes_has_a_zero_kernel():
    assert not ntk.eigenvalues(np.zeros_like, 3, 3, 4).any()


def test_a_kink_away_from_zero_is_reported():
    with pytest.warns(RuntimeWarning, match="kink only at 0"):
        ntk.kernel(lambda x: np.clip(x, -1, 1), 1, 0.5)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ntk.eigenvalues("swish", 2, 3, 4), "one of relu"),
        (lambda: ntk.eigenvalues("relu", 0, 3, 4), "depth"),
        (lambda: ntk.eigenvalues("relu", 2, 1, 4), "dimension"),
        (lambda: ntk.eigenvalues("relu", 2, 3, -1), "degree"),
        (lambda: ntk.kernel("relu", 2, np.nan), "finite"),
        (lambda: ntk.kernel("relu", 2, 90), "radians"),
        (lambda: ntk.kernel(math.tanh, 2, 1), "each entry"),
        (lambda: ntk.kernel(np.sum, 2, 1), "shape"),
        (lambda: ntk.kernel(Activation(np.sin, np.sin), 2, 1), "slope"),
        (lambda: ntk.kernel(lambda x: np.exp(2 * x * x), 2, 1), "finite"),
        (lambda: series_eigenvalues("relu", 2, 3, 4), "smooth"),
        (lambda: series_eigenvalues("gelu", 2, 3, 65), "at most 64"),
        (lambda: eigenvalue_lower_bounds("gelu", 1, 3, 4), "depth"),
        (lambda: eigenvalue_lower_bounds("gelu", 2, 3, 10**5), "limit"),
        (lambda: ntk.kernel("relu", 10**9, 1), "at most 1000"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
