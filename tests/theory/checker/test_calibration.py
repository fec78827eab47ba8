"""Rates and probabilities on synthetic laws with known answers, over three decades."""

from collections import Counter

import numpy as np
import pytest

from theory import at_most, big_o, probability

T = np.geomspace(1e-1, 1e-4, 13)
CORRECTIONS = {
    "none": lambda c: 1 + 0 * T,
    "order 1/2": lambda c: 1 + c * np.sqrt(T),
    "order 1": lambda c: 1 + 5 * c * T,
}


def sweeps(correction, noise, count=400):
    rng = np.random.default_rng(0)
    for _ in range(count):
        yield correction(rng.uniform(-1, 1)) / T * (1 + noise * rng.standard_normal(len(T)))


def states(laws, excess):
    return Counter(big_o(law, T ** (excess - 1), along=T).read().state for law in laws)


@pytest.mark.parametrize("noise", [0.001, 0.005, 0.02])
@pytest.mark.parametrize("correction", CORRECTIONS)
def test_power_laws(correction, noise):
    laws = list(sweeps(CORRECTIONS[correction], noise))
    fits = [big_o(law, 1 / T, along=T).read().exponent for law in laws]
    covered, right, wrong = sum(fit.low <= -1 <= fit.high for fit in fits), states(laws, 0), states(laws, 0.1)
    print(
        f"{correction}, noise {noise}: covered {covered}, true rate {dict(right)}, wrong by 0.1 {dict(wrong)}"
    )
    assert covered >= 369  # the lower 1% point of 400 trials at 95%
    assert right["met"] >= 390
    assert wrong["met"] <= 10
    # At 2% a lower-order term can pass for a logarithm, and the verdict is then inconclusive.
    assert wrong["broken"] >= (380 if noise < 0.02 or correction == "none" else 200)


@pytest.mark.parametrize("noise", [0, 0.005])
@pytest.mark.parametrize("drift", [np.log(1 / T), 1 + np.log(1 / T) ** 2, 1 / (1 + T / 3e-4), 1 - T**0.1])
def test_a_drifting_slope_is_inconclusive(drift, noise):
    assert states(sweeps(lambda _: drift, noise, 100), 0)["unsettled"] >= 95


def test_a_stray_last_point_within_the_replicates_noise_is_no_growth():
    x, rng = np.geomspace(24, 384, 7), np.random.default_rng(0)
    falling = (1 / x + 1 / 200)[:, None]
    sweeps = (falling * rng.lognormal(0, 0.4, (7, 3)) for _ in range(1000))
    assert not any(big_o(sweep, 1, along=x).read().state == "broken" for sweep in sweeps)


def test_growth_and_decay_beyond_any_power():
    assert big_o(np.exp(1e-3 / T), 1 / T, along=T).read().state == "broken"
    assert big_o(np.exp(-1e-2 / T), T**2, along=T).read().state == "met"


@pytest.mark.parametrize("chance", [1e-1, 1e-2, 1e-3, 1e-4])
def test_frequencies(chance):
    rng, trials = np.random.default_rng(0), round(100 / chance)
    frequencies = [probability(np.arange(trials) < count) for count in rng.binomial(trials, chance, 100)]

    def outcomes(bound):
        return Counter(at_most(frequency, bound).read().state for frequency in frequencies)

    assert outcomes(chance)["broken"] == 0
    assert outcomes(0.99 * chance)["met"] <= 1
    assert outcomes(2 * chance) == {"met": 100}
    assert outcomes(chance / 4) == {"broken": 100}
