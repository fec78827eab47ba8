"""Rounding never refutes, and a tolerance never hides: in balls, and where a claim cannot run in them."""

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
    assume,
    at_least,
    at_most,
    claim,
    equal,
    judge,
    loewner_at_most,
)

# Balls cannot enter a lambda from outside the claim, so these take the route through floats.
versine = lambda x: 1 - math.cos(x)  # noqa: E731
sine_defect = lambda x: x - math.sin(x)  # noqa: E731
decay = lambda x: math.exp(-x)  # noqa: E731


def verdict(function, seed=0, **spaces):
    return judge(claim("test", evaluations=600, **spaces)(function), seed=seed)


@pytest.mark.parametrize("space", [Real(-1, 1), Real(1e-200, 1, log=True), Real(1e-9, 1e-7)])
def test_cancellation_holds_in_balls(space):
    def statement(x):
        return at_most(1 - math.cos(x), x * x / 2), at_least(1 - np.cos(x), x * x / 2 - x**4 / 24)

    assert verdict(statement, x=space).verdict == "holds"


@pytest.mark.parametrize("seed", range(3))
def test_cancellation_holds_in_floats(seed):
    def statement(x):
        return (
            at_most(versine(x), x * x / 2),
            at_least(versine(x), x * x / 2 - x**4 / 24),
            at_least(sine_defect(x) + x**4, x**3 / 6),
        )

    assert verdict(statement, seed, x=Real(0, 1)).verdict == "holds"


def test_a_space_that_is_all_noise_is_inconclusive():
    def statement(x):
        return at_most(versine(x), x * x / 2)

    result = verdict(statement, x=Real(1e-9, 1e-7))
    assert result.verdict == "inconclusive"
    assert "numerical error" in result.reason


def test_a_small_mistake_beside_cancellation_is_refuted_in_floats():
    def statement(x):
        return at_most(versine(x), 0.999 * x * x / 2)

    result = verdict(statement, x=Real(-1, 1))
    assert (result.verdict, result.certified) == ("refuted", False)
    assert result.tightness == pytest.approx(1.001, abs=2e-4)


def test_tiny_sides_hide_nothing():
    def in_balls(x):
        return at_most(1.001 * math.exp(-x), math.exp(-x))

    def in_floats(x):
        return at_most(1.001 * decay(x), decay(x))

    results = [verdict(statement, x=Real(450, 470)) for statement in (in_balls, in_floats)]
    assert [(r.verdict, r.certified) for r in results] == [("refuted", True), ("refuted", False)]
    assert verdict(in_balls, x=Real(900, 990)).verdict == "refuted"  # both sides underflow
    assert verdict(in_floats, x=Real(900, 990)).verdict == "vacuous"


def test_six_sixths():
    def statement(x):
        return at_most(x.min(), sum(entry / 6 for entry in x))

    assert verdict(statement, x=Array(6, 0, 1)).verdict == "holds"


def test_a_decimal_end_stands_for_the_number_meant():
    def decimal(x):
        return at_most(3 * x, 0.3)

    def rounded_constant(x):
        return at_least(math.sin(x), 0.6366197723675814 * x)

    assert verdict(decimal, x=Real(0, 0.1)).verdict == "holds"
    assert verdict(rounded_constant, x=Real(0, math.pi / 2)).verdict == "holds"


def test_integer_parameters_are_exact_in_balls():
    def statement(n):
        return at_most((1 + 1 / n) ** n, math.e)

    assert verdict(statement, n=Integer(1, 10**15, log=True)).verdict == "holds"


def test_a_multiple_of_a_constant_is_exact_in_balls():
    def large_enough(n):
        return at_most(2 * math.pi * n, 6.2831853071796 * n)

    def slightly_small(n):
        return at_most(2 * math.pi * n, 6.2831853071 * n)

    assert verdict(large_enough, n=Integer(1, 9)).verdict == "holds"
    result = verdict(slightly_small, n=Integer(1, 9))
    assert (result.verdict, result.certified) == ("refuted", True)


@pytest.mark.parametrize("nearest", [round, np.rint])
def test_the_nearest_integer_is_exact_in_balls(nearest):
    def too_near(x):
        return at_most(abs(x - int(nearest(x))), 0.49)

    def ties(n):
        return at_most(int(nearest(n + 0.5)), n)

    result = verdict(too_near, x=Real(-9, 9))
    assert (result.verdict, result.certified) == ("refuted", True)
    assert [verdict(ties, n=Choice(n)).verdict for n in (2, 3)] == ["holds", "refuted"]


def test_overflow_is_settled_in_balls():
    def statement(x):
        return at_most(math.cosh(x), math.exp(x))

    assert verdict(statement, x=Real(0, 2000)).verdict == "holds"


def test_a_library_routine_is_never_certified():
    def statement(x):
        return at_most(scipy.special.kv(0.5, x), 0.999 * math.sqrt(math.pi / 2 / x) * math.exp(-x))

    result = verdict(statement, x=Real(0.1, 10))
    assert (result.verdict, result.certified) == ("refuted", False)


def test_a_stated_error_decides():
    def within(x):
        return at_most(decay(x) + 1e-3, decay(x), error=2e-3)

    def negligible(x):
        return at_most(decay(x) + 1e-10, decay(x), error=1e-9)

    def beyond(x):
        return at_most(decay(x) + 1e-10, decay(x), error=1e-11)

    def unstated(x):
        return equal(decay(x) + 1e-10, decay(x))

    found = [verdict(each, x=Real(0, 1)).verdict for each in (within, negligible, beyond, unstated)]
    assert found == ["inconclusive", "holds", "refuted", "inconclusive"]


def test_a_witness_must_meet_its_hypotheses_exactly():
    def statement(x):
        assume(1 - math.cos(x) > x * x / 2)  # only rounding meets this
        return at_most(1, 0)

    assert verdict(statement, x=Real(1e-9, 1e-7)).verdict == "vacuous"


def test_loewner_order():
    def statement(a):
        return loewner_at_most(a @ a.T, np.sum(a * a) * np.eye(3))

    def too_small(a):
        return loewner_at_most(a @ a.T, 0.99 * np.sum(a * a) * np.eye(3))

    assert verdict(statement, a=Array((3, 3), -1, 1)).verdict == "holds"
    assert verdict(too_small, a=Array((3, 3), -1, 1)).certified


def test_single_precision_tensors():
    import torch

    def triangle(x):
        a, b = torch.tensor(x, dtype=torch.float32, requires_grad=True)
        return at_most((a + b).norm(), a.norm() + b.norm())

    def too_small(x):
        a, b = torch.tensor(x, dtype=torch.float32)
        return at_most((a + b).norm(), 0.99 * (a.norm() + b.norm()))

    assert verdict(triangle, x=Array((2, 3), -1, 1)).verdict == "holds"
    assert verdict(too_small, x=Array((2, 3), -1, 1)).verdict == "refuted"


def test_a_claim_that_is_not_repeatable_refutes_nothing():
    def unseeded(x):
        return at_most(decay(x) + np.random.default_rng().random(), 0.5)

    def seeded(x, seed):
        return at_most(decay(x) + np.random.default_rng(seed).random(), 0.5)

    assert verdict(unseeded, x=Real(0, 1)).verdict == "inconclusive"
    assert judge(claim("test", x=Real(0, 1), seed=Seed())(seeded)).verdict == "refuted"
