"""The constants in the claims of sections C and E, against values computed at high precision."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.flows import KernelControl, LinearControl, Problem, TimeGrid, descend, solve
from sims.flows.linear import compress, exact_flow, least_loss
from sims.kernels import Kernel, gaussian
from theory import judge
from theory.barboni import lemma1, lemma2, linear_node, matern, property1, property3, theorem2, theorem4
from theory.checker.hypotheses import TRACE, Trace


def test_the_linear_polyak_lojasiewicz_bounds(monkeypatch):
    problem = Problem([[1, 0], [0.5, 1]], [[1, -2]], [[1, 0], [0, 1], [1, -1]], [[1], [-1], [0.5]])
    W = np.array([[[0.5, -1], [0.25, 0]], [[0, 0.75], [-0.5, -0.25]]])
    monkeypatch.setattr(linear_node, "random_problem", lambda *_: problem)
    bounds = [float(part.rhs) for part in linear_node.polyak_lojasiewicz(2, 3, 2, W, 1, 0)]
    assert_allclose(bounds, [0.215298768995737687, 113.983041126061822], rtol=1e-12)
    excess = 0.983028119134186407 - 0.125
    assert_allclose(np.divide(bounds, 2 * excess), [0.12546137136682071, 66.4215068155803034], rtol=1e-12)


def hypotheses_and_conclusion(claim, *arguments, **keywords):
    token = TRACE.set(trace := Trace(lenient=True))
    try:
        conclusion = claim(*arguments, **keywords)
    finally:
        TRACE.reset(token)
    return [assumption.describe(0) for assumption in trace.assumptions], conclusion


@pytest.mark.parametrize(("N", "met"), [(1064, False), (1065, True)])
def test_the_printed_condition_admits_a_reflection_from_1065_samples(N, met):
    (condition,), _ = hypotheses_and_conclusion(theorem4.theorem4, N, A=1, B=1, x=1, y=-1, W0=0, R=1 / 3)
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
    assert 267 <= N < 1000
    assert math.sqrt(8 * excess) * greatest / least**2 <= R * math.exp(-3 * (R + abs(W0))) * (1 + 1e-12)
    losses = [exact_flow(problem, [[w]]).loss for w in np.linspace(-20, 3, 24)]
    assert (np.diff([y**2 / 2, *losses]) > 0).all()


@pytest.mark.parametrize("family", ["scaled", "lifted", "near"])
@pytest.mark.parametrize("d", [1, 2])
def test_each_family_for_theorem_2_lies_just_inside_its_condition(family, d):
    start = theorem2.built_start(family, 4, d, 2.5, delta=0.5, kappa_R=1 / 3, room=1.01, seed=0)
    assert 0.95 < start.condition().lhs / start.R < 1


def test_the_example_in_the_statement_of_theorem_4():
    (condition,), exists = hypotheses_and_conclusion(theorem4.theorem4, 625, 1, 1, 1, -0.5, 0, 1 / 3)
    assert_allclose([condition.lhs, condition.rhs, exists.lhs], [0.12, 1 / (3 * math.e), -0.5], rtol=1e-14)


def test_descent_in_the_plane_stays_on_dilations_although_a_half_turn_fits():
    angles = 2 * np.pi * np.arange(2200) / 2200
    x = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    problem = Problem(np.eye(2), np.eye(2), x, -x)
    (_, condition), reach = hypotheses_and_conclusion(theorem4.with_minimiser, 2200, -1, 1 / 3)
    least, greatest = linear_node.extreme_gains(problem)
    assert condition.met
    assert_allclose(condition.lhs, math.sqrt(8 * problem.loss(x)) * greatest / least**2, rtol=1e-12)
    assert exact_flow(problem, [[0, -np.pi], [np.pi, 0]]).loss < 1e-25
    run = descend(compress(problem), LinearControl(np.zeros((2, 2))), 0.2, 30)
    w = run.end.W[0, 0, 0]
    assert_allclose(run.end.W - w * np.eye(2), 0, atol=1e-11)
    assert_allclose(run.losses[-1], (math.exp(w) + 1) ** 2 / 2, rtol=1e-10)
    assert run.losses[-1] > reach.lhs == 0.5


# The certified errata are written in closed form. These tests solve the same instances.


def dipole(at, across, along, c):
    """c <z - at, across> exp(-|z - at|² / 2) along, to within 1e-8."""
    offsets = 1e-4 * np.outer([1, -1], across)
    return KernelControl(gaussian(), at + offsets, c / 2e-4 * np.outer([1, -1], along))


@pytest.mark.parametrize("c", [-0.1, 0.1])
def test_the_closed_form_against_lemma_1(c):
    v = dipole(0, [1], [1], c)
    flow = solve(Problem([[1]], [[1]], [[0]], [[1]]), v, 1e-6)
    _, upper = lemma1.part_two(c)
    expected = [flow.p.start.item(), math.exp(gaussian().kappa * v.norm() ** 2)]
    assert_allclose([upper.lhs, upper.rhs], expected, rtol=1e-6)


def test_the_closed_form_against_lemma_2():
    problem, v = Problem([[1]], [[0.5]], [[100]], [[100]]), dipole(100, [1], [1], 0.01)
    flow, other = solve(problem, v, 1e-6), solve(problem, 0.0 * v)
    closed = lemma2.part_two(0.5, 100, 100, 0.01)
    assert_allclose([closed.lhs, 0.01], [abs(flow.p.start - other.p.start).item(), v.norm()], rtol=1e-6)
    assert_allclose([closed.lhs, closed.rhs], [0.25125, 0.01005], rtol=1e-3)


def test_the_closed_form_against_the_adjoint_equation():
    y, e, v = np.array([0.3, -0.8]), np.array([0.5, 0.9]), dipole(0, [0, 1], [1, 0], 0.7)
    problem, h = Problem(np.eye(2), np.eye(2), [[0, 0]], [y]), KernelControl(gaussian(), [[0, 0]], [e])
    slope, _ = property1.slope_of_loss(solve(problem, v, 1e-6), h)
    untransposed = solve(problem, dipole(0, [1, 0], [0, 1], 0.7), 1e-6).gradient.inner(h)
    closed = property1.adjoint(0.7, y, e)
    assert_allclose([closed.lhs, closed.rhs], [untransposed, slope], rtol=1e-6)


def test_the_closed_form_against_the_sum_of_squares():
    c, y, grid = 1.5, -0.7, TimeGrid()
    problem = Problem([[1]], [[1]], [[0]], [[y]])
    v = KernelControl(gaussian(), c * grid.nodes[:, None, None], [[c]], grid)
    pair = property3.Pair(gaussian(), solve(problem, v), solve(problem, 0.0 * v), c, c)
    first, second = property3.terms(pair)
    closed = property3.sum_of_terms(c, y)
    expected = [(first + second).norm() ** 2, first.norm() ** 2 + second.norm() ** 2]
    assert_allclose([closed.lhs, closed.rhs], expected, rtol=1e-8)


@pytest.mark.parametrize("p", [2, 7])
def test_the_closed_form_against_the_sign_of_the_matern_curvature(p):
    assert_allclose(matern.derivatives(p).lhs, Kernel(p + 0.5).derivative(0, 2), rtol=1e-13)
