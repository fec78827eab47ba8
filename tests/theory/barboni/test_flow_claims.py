"""The constants in the claims of sections C and E, against values computed at high precision."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.flows import Problem
from sims.flows.linear import exact_flow, least_loss
from theory import judge
from theory.barboni import linear_node, theorem2, theorem4
from theory.checker.hypotheses import TRACE, Trace


def test_the_linear_polyak_lojasiewicz_bounds(monkeypatch):
    problem = Problem([[1, 0], [0.5, 1]], [[1, -2]], [[1, 0], [0, 1], [1, -1]], [[1], [-1], [0.5]])
    W = np.array([[[0.5, -1], [0.25, 0]], [[0, 0.75], [-0.5, -0.25]]])
    monkeypatch.setattr(linear_node, "random_problem", lambda *_: problem)
    bounds = [float(part.rhs) for part in linear_node.polyak_lojasiewicz(2, 3, 2, W, 1, 0)]
    assert_allclose(bounds, [0.215298768995737687, 113.983041126061822], rtol=1e-12)
    excess = 0.983028119134186407 - 0.125
    assert_allclose(np.divide(bounds, 2 * excess), [0.12546137136682071, 66.4215068155803034], rtol=1e-12)


@pytest.mark.parametrize(("N", "met"), [(1064, False), (1065, True)])
def test_the_printed_condition_admits_a_reflection_from_1065_samples(N, met):
    token = TRACE.set(trace := Trace(lenient=True))
    try:
        theorem4.theorem4(N, A=1, B=1, x=1, y=-1, W0=0, R=1 / 3)
    finally:
        TRACE.reset(token)
    condition = trace.assumptions[0].describe(0)
    assert condition.met is met
    expected = [0.122570282607179118 * math.sqrt(1065 / N), 0.122626480390480774]
    assert_allclose([condition.lhs, condition.rhs], expected, rtol=1e-13)


def test_the_witness_against_theorem_4_is_one_for_the_simulated_network():
    witness = judge(theorem4.theorem4, seed=0).worst
    N, A, B, x, y, W0, R = (witness.params[name] for name in ("N", "A", "B", "x", "y", "W0", "R"))
    problem = Problem([[A]], [[B]], np.full((N, 1), x), np.full((N, 1), y))
    least, greatest = linear_node.extreme_gains(problem)
    excess = exact_flow(problem, [[W0]]).loss - least_loss(problem)
    assert witness.certified
    assert N >= 267
    assert math.sqrt(8 * excess) * greatest / least**2 <= R * math.exp(-3 * (R + abs(W0))) * (1 + 1e-12)
    losses = [exact_flow(problem, [[w]]).loss for w in np.linspace(-20, 3, 24)]
    assert (np.diff([y**2 / 2, *losses]) > 0).all()


@pytest.mark.parametrize("family", ["scaled", "lifted", "near"])
@pytest.mark.parametrize("d", [1, 2])
def test_each_family_for_theorem_2_lies_just_inside_its_condition(family, d):
    start = theorem2.built_start(family, 4, d, 2.5, delta=0.5, kappa_R=1 / 3, room=1.01, seed=0)
    assert 0.95 < start.condition().lhs / start.R < 1
