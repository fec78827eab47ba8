"""The sizes that the error floors of Theorems 2.2 and 2.3 would need, against the theorems' own formulas."""

import pytest

from theory.welper import theorem2_2, theorem2_3


def test_the_width_halves_the_floor_and_the_samples_make_delta_one():
    s, alpha, beta = 0.5, 0.5, 4
    _, m, power = theorem2_2.needed_sizes(s, alpha, beta)
    h = m ** (-1 / (2 * (1 + alpha)))
    assert m == pytest.approx(2**48)
    assert (h**alpha) ** (s / beta) == pytest.approx(0.5)
    assert m**1.5 * (m**power) ** -0.5 * h ** (1 - alpha * s / (2 * beta)) == pytest.approx(1)


def test_the_kernel_and_the_samples_make_delta_one():
    s, d = 0.25, 3
    t, ratio, least = theorem2_3.needed_sizes(s, d)
    C_k_squared, L = t ** (-s - d + 1.5), t**-0.5
    assert C_k_squared * ratio**-0.5 + ratio**0.5 / C_k_squared * L**-s + L**-s == pytest.approx(1)
    assert least == pytest.approx((0.381095 * t ** (-s - 1)) ** 2 * L**s, rel=0.01)
