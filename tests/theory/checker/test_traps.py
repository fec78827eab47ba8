"""Natural ways to write a claim that invite a wrong verdict."""

import math

import numpy as np
import pytest
import scipy

from theory import (
    Array,
    Choice,
    Integer,
    Real,
    Seed,
    Sweep,
    assume,
    at_least,
    at_most,
    big_o,
    claim,
    equal,
    for_some,
    judge,
    loewner_at_most,
    mean_of,
    probability,
)

CASES = []
softplus = lambda x: math.log(1 + math.exp(x))  # noqa: E731
tail = lambda t: scipy.stats.norm.sf(t)  # noqa: E731
CANCELLED = 1 - math.cos(1e-5)


def gives(verdict, reason="", evaluations=200, **spaces):
    def register(function):
        declare = claim("test", evaluations=evaluations, **spaces)
        CASES.append(pytest.param(declare, function, verdict, reason, id=function.__name__))

    return register


@gives("inconclusive", "state error=", x=Real(1, 2))
def a_foreign_zero_is_not_exact(x):
    return at_least(softplus(-50) * x, math.exp(-51))


@gives("inconclusive", "single precision", x=Array(4, -1, 1))
def a_hidden_float32(x):
    rotation = np.linalg.qr(np.vander([1.0, 2, 3, 4])).Q.astype(np.float32)
    return equal(np.linalg.norm(rotation @ x), np.linalg.norm(x))


@gives("error", "integers overflow", n=Integer(1, 25))
def a_product_that_wraps_around(n):
    return at_least(np.prod(np.arange(1, n + 1)), 1)


@gives("error", "integers overflow", n=Sweep(10, 1e5, integer=True))
def a_sweep_that_wraps_around(n):
    return big_o((n * (n + 1) / 2) ** 2, n**4, along=n)


@gives("inconclusive", "floor", n=Integer(1, 100))
def a_floor_on_its_jump(n):
    p = 1
    p /= n
    return equal(math.floor(p * n), 1)


@gives("inconclusive", "no real parameter", 3, seed=Seed())
def a_residual_that_nothing_moves(seed):
    a = np.random.default_rng(seed).normal(size=(200, 200))
    return equal(np.linalg.norm(a @ np.linalg.solve(a, a[0]) - a[0]) + 1e-11, 0)


@gives("inconclusive", "may be rounding", h=Sweep(1e-1, 1e-8))
def a_difference_quotient_at_its_floor(h):
    return big_o(np.abs((np.sin(1 + h) - np.sin(1 - h)) / (2 * h) - np.cos(1)), h**2, along=h)


@gives("refuted", h=Sweep(1e-1, 1e-8, points=22))
def a_wrong_order_before_the_floor(h):
    return big_o(np.abs((np.sin(1 + h) - np.sin(1 - h)) / (2 * h) - np.cos(1)), h**3, along=h)


@gives("holds", x=Real(0.5, 12))
def mills_ratio_by_subtraction(x):
    return at_least(1 - scipy.stats.norm.cdf(x), x / (1 + x * x) * scipy.stats.norm.pdf(x))


@gives("refuted", t=Real(0, 8))
def a_tail_that_fails_where_it_is_tiny(t):
    return at_most(scipy.stats.norm.sf(t), math.exp(-0.55 * t * t))


@gives("refuted", t=Real(0, 8))
def the_same_tail_in_floats(t):
    return at_most(tail(t), math.exp(-0.55 * t * t))


@gives("inconclusive", "equal runs", 4, seed=Seed())
def a_rare_event_that_never_came(seed):
    return at_least(mean_of(np.random.default_rng(seed).random(200) < 1e-6), 1e-7)


@gives("inconclusive", "few runs carry", 4, seed=Seed())
def a_heavy_tailed_mean(seed):
    return at_least(mean_of(np.exp(4 * np.random.default_rng(seed).normal(size=200))), math.exp(8))


@gives("refuted", "", 4, model=Choice("a", "b", "c"))
def a_clear_gap_in_one_of_several_cases(model):
    return at_most(mean_of(np.array([1.0, 1.1, 0.9, 1.05, 0.95]) + (model == "c")), 1.5)


@gives("inconclusive", "than noise can", 4, model=Choice("a", "b", "c"))
def a_bare_gap_in_one_of_several_cases(model):
    return at_most(mean_of(np.array([1.0, 1.1, 0.9, 1.05, 0.95]) + 0.61 * (model == "c")), 1.5)


@gives("inconclusive", "equation", 1000, a=Real(0, 1), b=Real(0, 1), c=Real(0, 1))
def an_equation_met_only_at_corners(a, b, c):
    assume(a + b + c == 1)
    return at_most(a * b * c, 1 / 28)


@gives("inconclusive", "only 1 of", 1000, x=Array(3, -1, 1))
def a_hypothesis_met_at_one_point(x):
    assume(np.linalg.norm(x) >= 2 * np.abs(x).sum())
    return at_most(1 + x.sum(), 1)


@gives("inconclusive", "none of the alternatives", c=Real(0.1, 5))
def ascent_with_ever_smaller_steps(c):
    return for_some(at_most((1 + 2.0**-k * c) ** 2, 1) for k in range(70))


@gives("error", "pass its abs", n=Sweep(10, 1e4))
def a_rate_of_a_negative_quantity(n):
    return big_o(np.where(n < 100, 1 / n, -np.sqrt(n)), 1 / n, along=n)


@gives("inconclusive", "still grows", n=Sweep(1e2, 1e12))
def a_missing_logarithm_over_ten_decades(n):
    return big_o(np.sqrt(np.log(n) / n), n**-0.5, along=n)


@gives("inconclusive", "too wide", 4, seed=Seed())
def equality_within_a_wide_interval(seed):
    return equal(probability(np.random.default_rng(seed).random(50) < 0.5), 0.3)


@gives("inconclusive", "only the error", x=Real(1, 2))
def equality_within_a_huge_error(x):
    return equal(x, 2 * x, error=10)


@gives("holds", "", x=Real(0, 20))
def equality_whose_tail_is_below_its_error(x):
    return equal(math.exp(-x * x) + 1e-17, math.exp(-x * x), error=1e-15)


@gives("error", "neither returned nor assumed", x=Real(0, 1))
def a_comparison_that_is_dropped(x):
    at_most(2, x)
    return at_most(x, 1)


@gives("error", "of a generator", x=Array(3, -1, 1))
def numpy_all_of_a_generator(x):
    assume(np.all(entry > 5 for entry in x))
    return at_most(x.sum(), 3)


@gives("error", "between 0 and 1", t=Real(0, 3))
def a_probability_above_one(t):
    return at_least(probability(exact=1 + t), 0.5)


@gives("holds", x=Real(-1, 1))
def a_swallowed_hypothesis(x):
    try:  # noqa: SIM105
        assume(x >= 0)
    except:  # noqa: E722
        pass
    return at_least(x, 0)


@gives("holds", x=Real(0, 1), a=Choice(np.ones(2)))
def a_choice_that_is_changed_in_place(x, a):
    a *= 2
    return at_most(x * a.sum(), 4)


@gives("holds", a=Array((4, 2), -1, 1))
def a_singular_gram_matrix(a):
    yield at_least(np.linalg.eigvalsh(a @ a.T)[0], 0)
    yield loewner_at_most(0, a @ a.T)


@pytest.mark.parametrize(("declare", "function", "verdict", "reason"), CASES)
def test_trap(declare, function, verdict, reason):
    result = judge(declare(function))
    assert (result.verdict, reason in result.reason) == (verdict, True), result.reason


def test_a_constant_from_outside_is_never_certified():
    @claim("test", x=Real(1, 3), evaluations=100)
    def statement(x):
        return at_most(CANCELLED * x, x * 1e-10 / 2)

    assert not judge(statement).certified
