import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.flows import LinearControl, Problem, TimeGrid, descend, solve
from sims.flows.linear import compress, exact_flow, least_loss, resnet
from sims.support.errors import InputError

W = np.array([[[0.5, -1], [0.25, 0]], [[0, 0.75], [-0.5, -0.25]]])
PROBLEM = Problem([[1, 0], [0.5, 1]], [[1, -2]], [[1, 0], [0, 1], [1, -1]], [[1], [-1], [0.5]])
GRADIENT_AT_A_QUARTER = [
    [1.25601277422696706, -1.12823169538881839],
    [-1.41590945555467853, 1.27186120900777013],
]


def scalar(y, N=1):
    return Problem([[1]], [[1]], np.ones((N, 1)), np.full((N, 1), y))


def test_flow_matches_high_precision_values():
    flow = exact_flow(PROBLEM, W)
    U = [[1.24033559270958986, -0.201783735458692848], [-0.170540748599488458, 0.94132653229481556]]
    assert_allclose(flow.U, U, rtol=1e-13)
    assert_allclose(
        flow.outputs.T, [[0.539198689884404793, -2.08443680004832397, 2.62363548993272876]], 1e-13
    )
    assert_allclose([flow.loss, flow.norm], [0.983028119134186407, 1.04582503316759443], rtol=1e-13)
    assert_allclose(least_loss(PROBLEM), 0.125, rtol=1e-13)


def test_gradient_matches_high_precision_values():
    flow = exact_flow(PROBLEM, W)
    first = [[0.626035995536816107, -0.561720283466656319], [-0.694431687712992907, 0.63790099608055249]]
    second = [[0.614577226280913776, -0.469117444095593169], [-0.825374649631557664, 0.649359765336454821]]
    assert_allclose(flow.gradient_at(0.25), GRADIENT_AT_A_QUARTER, rtol=1e-13)
    assert_allclose(flow.partial_derivatives, [first, second], rtol=1e-13)
    assert_allclose(flow.gradient_norm**2, 6.70062659903499784, rtol=1e-13)


def test_the_general_solver_reaches_the_same_values():
    grid = TimeGrid.uniform(2)
    found = solve(PROBLEM, LinearControl(np.repeat(W, grid.order, axis=0), grid))
    assert abs(found.loss - 0.983028119134186407) <= found.error.loss < 1e-12
    assert_allclose(found.gradient(0.25, np.eye(2)).T, GRADIENT_AT_A_QUARTER, rtol=1e-10)
    assert_allclose(found.gradient.norm() ** 2, 6.70062659903499784, rtol=1e-12)


def test_the_gradient_of_a_strong_rotation_is_exact_too():
    strong = np.array([[0.3, -25], [20, -0.1]])
    exact, found = exact_flow(PROBLEM, strong), solve(PROBLEM, LinearControl(strong))
    assert len(found.control.grid.breaks) > 2
    assert_allclose(found.gradient.norm(), exact.gradient_norm, rtol=1e-9)
    assert_allclose(found.gradient(1, np.eye(2)).T, exact.gradient_at(1), rtol=1e-6)


def test_resnet_matches_exact_dyadic_values():
    network = resnet(PROBLEM, np.repeat(W, 2, axis=0))
    assert network.outputs.T.tolist() == [[0.5958251953125, -2.10272216796875, 2.69854736328125]]
    assert_allclose(network.loss, 1.03549399351080259, rtol=1e-15)


def test_resnet_backpropagates_through_its_own_layers():
    network = resnet(scalar(0), np.ones((10, 1, 1)))
    assert_allclose(network.partial_derivatives.sum() / network.outputs.item(), 2.357947691, rtol=1e-13)

    layers, direction = np.random.default_rng(0).standard_normal((2, 5, 2, 2))
    ahead, behind = (resnet(PROBLEM, layers + step * direction).loss for step in (1e-6, -1e-6))
    slope = np.vdot(resnet(PROBLEM, layers).partial_derivatives, direction)
    assert_allclose(slope, (ahead - behind) / 2e-6, rtol=1e-7)


def test_four_layers_break_a_bound_that_the_flow_keeps():
    assert resnet(scalar(0), np.full((4, 1, 1), -2)).outputs.item() ** 2 < math.exp(-4) / 4
    assert_allclose(exact_flow(scalar(0), [[-2]]).outputs ** 2, math.exp(-4), rtol=1e-14)
    assert_allclose(solve(scalar(0), LinearControl([[-2]])).z.end ** 2, math.exp(-4), rtol=1e-13)


def test_the_default_grid_solves_the_exponential():
    assert_allclose(solve(scalar(0), LinearControl([[1]])).z.end, math.e, rtol=1e-14)


def test_least_loss_counts_what_the_matrices_cannot_reach():
    narrow = Problem([[1, 0]], [[1], [0]], np.eye(2), [[1, 2], [3, 4]])
    assert_allclose(least_loss(narrow), (4 + 9 + 16) / 4)


def test_compression_keeps_the_gradient_and_removes_the_least_loss():
    rng = np.random.default_rng(0)
    x = np.outer(rng.standard_normal(500), [1, 2])
    problem = Problem(PROBLEM.A, PROBLEM.B, x, rng.standard_normal((500, 1)))
    full, small = exact_flow(problem, W), exact_flow(compress(problem), W)
    assert small.problem.N == 1
    assert_allclose(small.partial_derivatives, full.partial_derivatives, rtol=1e-11)
    assert_allclose(small.loss, full.loss - least_loss(problem), rtol=1e-12)


def test_descent_toward_a_reflection_runs_away_and_stalls_above_one_half():
    problem = scalar(-1, N=1065)
    run = descend(compress(problem), LinearControl([[0]], TimeGrid(order=14)), 0.1, 300)
    w = 0.0
    for _ in range(300):
        w -= 0.1 * math.exp(w) * (math.exp(w) + 1)
    assert least_loss(problem) < 1e-25
    assert_allclose(run.end.W, w, rtol=1e-9)
    assert_allclose([run.distances[-1], run.losses[-1]], [-w, (math.exp(w) + 1) ** 2 / 2], rtol=1e-9)


@pytest.mark.parametrize("function", [exact_flow, resnet])
@pytest.mark.parametrize(
    ("layers", "message"),
    [(np.eye(3), "shape"), ([[np.nan, 0], [0, 0]], "finite"), (np.full((200, 2, 2), 1e4), "overflows")],
)
def test_bad_layers_are_refused(function, layers, message):
    with pytest.raises(InputError, match=message):
        function(PROBLEM, layers)


def test_other_bad_input_is_refused():
    with pytest.raises(InputError, match=r"\[0, 1\]"):
        exact_flow(PROBLEM, W).gradient_at(1.5)
    with pytest.raises(InputError, match="not all zero"):
        compress(Problem([[1]], [[1]], [[0]], [[1]]))
