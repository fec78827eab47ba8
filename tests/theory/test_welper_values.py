"""Closed forms inside the claims on Welper's appendices, against high-precision values."""

import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from theory import judge, load
from theory.welper import flat_kernels, lemma_b4_dudley, lemma_d4


def test_the_entropy_integral():
    value = lemma_b4_dudley.integral(lambda epsilon: np.sqrt(np.log(3 / epsilon)), 1.0)
    assert_allclose(value, 1.4157348841597912, rtol=1e-13)


@pytest.mark.parametrize(("t", "tail"), [(5, 0.0702182302746142471), (1.90381369444038348, 1)])
def test_the_bernstein_tail(t, tail):
    assert_allclose(lemma_d4.bound(t), tail, rtol=1e-13)


@pytest.mark.parametrize("excess", [0.01, 0.125, 0.25, 0.7, 0.75])
def test_the_binomial_tail_is_the_sum_of_its_terms(excess):
    k = np.arange(17)
    terms = scipy.special.comb(16, k) * 0.25**k * 0.75 ** (16 - k)
    assert_allclose(lemma_d4.upper_tail(16, 0.25, excess), terms[k / 16 > 0.25 + excess].sum(), rtol=1e-12)


@pytest.mark.parametrize(
    ("kernel", "exact"), [(flat_kernels.k_G, 0.265003532344028561), (flat_kernels.k_L, 0.319153824321146142)]
)
def test_the_transforms_of_the_printed_kernels_are_within_their_stated_error(kernel, exact):
    value, error = flat_kernels.transform(kernel, 0.5, 1.0)
    assert abs(value - exact) <= error < 1e-6


@pytest.mark.parametrize("gamma", [0.1, 2.0, 10.0])
def test_the_model_against_lemma_a2_and_theorem_a1_trains_as_they_say(gamma):
    m = 64
    features, theta = np.full(m, m**-0.5), np.full(m, m**-0.5)
    start, total = theta.copy(), 0.0
    for k in range(6):
        kappa = features @ theta
        assert_allclose(kappa, (1 - gamma) ** k)
        theta = theta - gamma * kappa * features
        total += abs(kappa)
        assert_allclose(
            (features @ theta) ** 2 / 2 - kappa**2 / 2, (gamma**2 / 2 - gamma) * kappa**2, atol=1e-12
        )
        assert np.linalg.norm(theta - start) <= gamma * total * (1 + 1e-12)  # Eq. 26, times √m


def test_each_learning_rate_refutes_theorem_a1_on_its_own():
    (theorem,) = (claim for claim in load(["welper.theoremA1"]) if claim.id == "welper.theoremA1")
    assert [reading.state for reading in judge(theorem).worst.conclusions] == ["broken", "broken"]
