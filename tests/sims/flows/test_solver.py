import math

import numpy as np
import pytest
import scipy
from numpy.testing import assert_allclose

from sims.flows import (
    FeatureControl,
    KernelControl,
    LinearControl,
    Problem,
    Solution,
    TimeGrid,
    descend,
    solve,
)
from sims.kernels import Kernel, gaussian
from sims.lifting import lifting_matrices, reduced_lifting_matrices
from sims.random_features import RandomFeatures
from sims.support.errors import InputError

PLANE = Problem(np.eye(2), np.eye(2), [[0, 1]], [[0, 0]])
BUMP = KernelControl(gaussian(), [[0, 0]], [[1, 0]])
SPACES = ["gaussian", "matern", "features", "linear"]


def instance(space, grid, seed=0):
    """A problem with q = 3, and a control that is affine in time."""
    rng = np.random.default_rng(seed)
    problem = Problem(*(rng.standard_normal(shape) for shape in [(3, 2), (2, 3), (4, 2), (4, 2)]))

    def affine(*shape):
        first, second = rng.standard_normal((2, *shape)) / 2
        return first + grid.nodes[:, None, None] * second

    if space == "linear":
        return problem, LinearControl(affine(3, 3), grid)
    if space == "features":
        return problem, FeatureControl(RandomFeatures.sample(gaussian(), 5, 3, rng), affine(3, 10), grid)
    kernel = gaussian(1.3) if space == "gaussian" else Kernel(2.5)
    return problem, KernelControl(kernel, affine(3, 3), affine(3, 3), grid)


def test_flow_adjoint_and_gradient_match_high_precision_values():
    found, direction = solve(PLANE, BUMP), KernelControl(gaussian(), [[0, 1]], [[0, 1]])
    assert_allclose(found.z.end, [[0.573482505753592485, 1]], rtol=1e-13)
    assert_allclose(found.loss, 0.664441092202709619, rtol=1e-13)
    assert_allclose(found.p.start, [[-0.486524052143813472, -0.704908245687149151]], rtol=1e-13)
    assert_allclose(found.gradient.norm() ** 2, 1.00069935173944711, rtol=1e-13)
    assert_allclose(found.gradient.inner(direction), 0.802142553476723554, rtol=1e-13)


@pytest.mark.parametrize("space", SPACES)
def test_flow_agrees_with_runge_kutta(space):
    problem, v = instance(space, TimeGrid.uniform(2))
    field = lambda t, z: v(min(t, 1), z.reshape(4, 3)).ravel()  # noqa: E731
    other = scipy.integrate.solve_ivp(field, (0, 1), problem.starts.ravel(), "DOP853", rtol=1e-12, atol=1e-12)
    assert_allclose(solve(problem, v).z.end.ravel(), other.y[:, -1], atol=1e-10)


@pytest.mark.parametrize("space", SPACES)
def test_the_gradient_is_exact_for_the_computed_loss_even_on_a_coarse_grid(space):
    problem, v = instance(space, TimeGrid.uniform(2, order=2))
    rng = np.random.default_rng(1)
    h = v.representer(*rng.standard_normal((2, 4, 2, 3)))
    ahead, behind = (Solution.on_grid(problem, v + step * h).loss for step in (1e-5, -1e-5))
    assert_allclose(Solution.on_grid(problem, v).gradient.inner(h), (ahead - behind) / 2e-5, rtol=1e-7)


def test_the_gradient_in_features_is_that_of_autograd():
    import torch

    problem, v = instance("features", TimeGrid())
    W = torch.tensor(v.coefficients[0].T, requires_grad=True)
    omega, z = torch.tensor(v.features.frequencies), torch.tensor(problem.starts)

    def field(z):
        return torch.cat([torch.cos(z @ omega.T), torch.sin(z @ omega.T)], 1) @ W.T / math.sqrt(5)

    h = 1 / 100
    for _ in range(100):
        k1 = field(z)
        k2 = field(z + h / 2 * k1)
        k3 = field(z + h / 2 * k2)
        z = z + h / 6 * (k1 + 2 * k2 + 2 * k3 + field(z + h * k3))
    ((z @ torch.tensor(problem.B.T) - torch.tensor(problem.y)).square().sum() / 8).backward()
    gradient = solve(problem, FeatureControl(v.features, W.detach().numpy())).gradient
    assert_allclose(np.tensordot(gradient.grid.weights, gradient.coefficients, 1).T, W.grad, atol=1e-8)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("order", [2, 4, 8])
def test_the_reported_errors_cover_the_true_ones_without_being_idle(space, order):
    for seed in range(3):
        problem, v = instance(space, TimeGrid.uniform(2, order), seed)
        rough, true = Solution.on_grid(problem, v), Solution.on_grid(problem, v.on(TimeGrid.uniform(16)))
        z, p = (true.control.grid.resample(path.inside, v.grid) for path in (true.z, true.p))
        state = np.linalg.norm(rough.z.inside - z, axis=-1).max()
        assert state <= rough.error.state <= 10 * state + 1e-12
        assert np.linalg.norm(rough.p.inside - p, axis=-1).max() <= rough.error.adjoint
        assert abs(rough.loss - true.loss) <= rough.error.loss
        assert (rough.gradient - v.representer(z, -p)).norm() <= rough.error.gradient


def test_a_control_that_is_unbounded_in_time_is_a_change_of_clock():
    grid = TimeGrid((0, *np.geomspace(1e-16, 1, 33)))
    rate = 0.75 * grid.nodes[:, None, None] ** -0.25
    v = KernelControl(gaussian(), [[0, 0]], rate * [[1, 0]], grid)
    assert_allclose(solve(PLANE, v).z.end, solve(PLANE, BUMP).z.end, rtol=1e-10)
    assert_allclose(v.norm() ** 2, 9 / 8, rtol=1e-8)


def test_a_strong_field_gets_a_finer_grid():
    strong = 60.0 * KernelControl(gaussian(), [[-0.5, 0], [0.5, 0]], [[1, -1], [-1, -1]])
    rough, found = Solution.on_grid(PLANE, strong), solve(PLANE, strong)
    assert found.error.state < 1e-8 < np.linalg.norm(rough.z.end - found.z.end) <= rough.error.state
    assert_allclose(found.z.end, Solution.on_grid(PLANE, strong.on(TimeGrid.uniform(200))).z.end, atol=1e-8)


@pytest.mark.parametrize("space", SPACES)
def test_a_minimiser_and_a_zero_control_need_no_more_than_the_flow_does(space):
    problem, v = instance(space, TimeGrid())
    found = solve(problem, v)
    fitted = solve(Problem(problem.A, problem.B, problem.x, found.z.end @ problem.B.T), v)
    assert fitted.loss < 1e-20
    assert len(fitted.control.grid.nodes) <= len(found.control.grid.nodes)
    assert_allclose(solve(problem, 0.0 * v).z.end, problem.starts, rtol=0)


def test_norms_are_those_of_the_rkhs():
    other = KernelControl(gaussian(), [[0, 2]], [[3, 0]], TimeGrid.uniform(3, order=1))
    assert_allclose((BUMP - other).norm() ** 2, 10 - 6 * math.exp(-2), rtol=1e-13)
    assert_allclose((np.float64(2) * BUMP + other)(0.3, [[0, 0]]), [[2 + 3 * math.exp(-2), 0]], rtol=1e-13)
    nearly_zero = BUMP - KernelControl(gaussian(), [[0, 1e-9]], [[1, 0]])
    assert abs(nearly_zero.norm() - 1e-9) <= nearly_zero.norm_rounding()


@pytest.mark.parametrize("space", SPACES)
def test_descent_takes_gradient_steps_and_knows_its_error(space):
    problem, start = instance(space, TimeGrid.uniform(2, order=3))
    run, v = descend(problem, start, 0.02, 5), start.on(TimeGrid.uniform(4))
    for _ in range(5):
        v = v - 0.02 * Solution.on_grid(problem, v).gradient
    assert (np.diff(run.losses) < 0).all()
    assert abs(run.losses[-1] - solve(problem, v).loss) <= run.error.losses[-1] < 1e-2 * run.losses[-1]
    assert abs(run.distances[-1] - (v - start).norm()) <= run.error.distances[-1] < 1e-2 * run.distances[-1]
    assert len(descend(problem, start, 0.02, 5, stop_below=run.losses[2] * 1.0001).losses) == 3


def test_descent_with_reduced_lifting_matrices_is_descent_with_the_full_ones():
    def losses(A, B):
        problem = Problem(A, B, [[-1], [0], [1]], [[1], [-1], [0.5]])
        return descend(problem, KernelControl.zero(gaussian(), len(A)), 0.2, 8).losses

    assert_allclose(
        losses(*reduced_lifting_matrices(9, 1, 1)), losses(*lifting_matrices(9, 1, 1)), rtol=1e-11
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Problem(np.eye(2), np.eye(2), [[0, 1]], [[0, 0], [1, 1]]), "one sample in each row"),
        (lambda: Problem(np.eye(2), np.eye(2), [[0, np.nan]], [[0, 0]]), "finite"),
        (lambda: TimeGrid((0, 0.5, 0.5, 1)), "increase"),
        (lambda: TimeGrid((0, math.nan, 1)), "finite"),
        (lambda: TimeGrid(order=0), "order"),
        (lambda: TimeGrid.uniform(10**12), "at most"),
        (lambda: KernelControl(Kernel(0.5), [[0]], [[1]]), "Lipschitz"),
        (lambda: KernelControl(gaussian(), [[0, 0]], [[1]]), "coefficients of shape"),
        (lambda: LinearControl(np.ones((5, 2, 2))), "each node"),
        (lambda: BUMP + KernelControl.zero(gaussian(2), 2), "one space"),
        (lambda: BUMP.inner(LinearControl(np.eye(2))), "one space"),
        (lambda: math.nan * BUMP, "finite"),
        (lambda: BUMP(2, [[0, 0]]), r"\[0, 1\]"),
        (lambda: solve(PLANE, KernelControl.zero(gaussian(), 3)), r"R\^2"),
        (lambda: solve(PLANE, BUMP, tolerance=0), "tolerance"),
        (lambda: solve(PLANE, LinearControl(1e9 * np.eye(2))), "weaken"),
        (lambda: TimeGrid(("start", "end")), "real numbers"),
        (lambda: KernelControl(2.5, [[0]], [[1]]), "Kernel"),
        (lambda: KernelControl.zero(gaussian(), 10**12), "at most"),
        (lambda: BUMP + 1, "Control"),
        (lambda: PLANE.loss(np.zeros(2)), "end points"),
        (lambda: solve(PLANE, np.eye(2)), "Control"),
        (lambda: Solution.on_grid(PLANE, BUMP, np.zeros(2)), "guess"),
        (lambda: descend(PLANE, BUMP, 1, 10**12), "steps"),
        (lambda: descend(PLANE, BUMP, -1, 3), "step_size"),
        (lambda: descend(PLANE, BUMP, 1, 2.5), "steps"),
        (lambda: descend(PLANE, LinearControl(np.eye(2)), 1e3, 9), "smaller step"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
