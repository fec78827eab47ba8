import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sims.flows import KernelControl, Problem, descend
from sims.kernels import Kernel, gaussian
from sims.lifting import (
    Gains,
    convergence_condition,
    lifting_matrices,
    reduced_lifting_matrices,
    scaling_matrices,
    separation,
    threshold,
)
from sims.support.errors import InputError

RADIUS = 1 / (3 * gaussian().kappa)


def test_the_lifting_matrices_entry_by_entry():
    A, B = lifting_matrices(5, 2, 1)
    assert_allclose(A * 5**0.25, [[1, 0], [0, 1], [1, 0], [0, 1], [0, 0]])
    assert_allclose(B / 5**0.25, [[1, 0, 0, 0, 0]])


@pytest.mark.parametrize(("q", "d", "d_out"), [(9, 1, 1), (3, 2, 3), (11, 2, 3), (7, 3, 1)])
def test_descent_is_the_same_in_the_reduced_basis(q, d, d_out):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((3, d)), rng.standard_normal((3, d_out))
    losses = []
    for build in (lifting_matrices, reduced_lifting_matrices):
        A, B = build(q, d, d_out)
        assert_allclose(Gains.of(A, B), Gains.lifted(q, d))
        losses.append(descend(Problem(A, B, x, y), KernelControl.zero(gaussian(), len(A)), 0.1, 3).losses)
    assert_allclose(*losses, rtol=1e-10)


def test_eq15_for_scaled_data():
    A, B = scaling_matrices(320, 1, 1)
    condition = convergence_condition(
        gaussian(), Gains.of(A, B), 3, separation([[-1], [0], [1]]), 0.375, RADIUS
    )
    expected = [0.0441393959642090032, 0.0893163974770409022, 17524.6376629791412]
    assert_allclose(condition[:3], expected, rtol=1e-13)
    assert condition.met
    assert not (B @ A).any()


def test_eq15_term_by_term():
    kernel, kappa, rho = Kernel(2.5), 2.0, 0.3
    floor = 1 - 3 * kernel(5 * 0.8 * math.exp(-kappa * rho))
    expected = 2 * math.sqrt(2) * 3 * math.sqrt(4 * 4 * 0.7) * math.exp(3 * kappa * rho) / (2**2 * floor)
    arguments = kernel, Gains(5, 2, 3), 4, 0.8, 0.7, 0.1, 0.2
    assert_allclose(convergence_condition(*arguments, kappa=kappa).lhs, expected)
    assert_allclose(convergence_condition(*arguments, kappa=kappa, floor=floor / 2).lhs, 2 * expected)


@pytest.mark.parametrize(
    ("gains", "delta", "R"), [((0, 9, 9), 1, 1), ((9, 0, 9), 1, 1), ((9, 9, 9), 0, 1), ((9, 9, 9), 1, 1e4)]
)
def test_degenerate_problems_do_not_meet_eq15(gains, delta, R):
    assert convergence_condition(gaussian(), Gains(*gains), 2, delta, 1e-9, R).lhs == math.inf


def test_huge_gains_do_not_overflow():
    conditions = [convergence_condition(gaussian(), Gains(b, b, b), 2, 1, 1, 1) for b in (1e100, 1e200)]
    assert_allclose(conditions[1].lhs, 1e-100 * conditions[0].lhs)


def test_a_matrix_with_a_null_space_has_no_least_gain():
    assert Gains.of([[1, 2]], [[3], [4]]) == pytest.approx((0, 0, 5))


def test_threshold():
    assert 3e40 <= threshold(lambda size: size >= 3e40) <= 3.0004e40
    assert threshold(lambda size: True, 7) == 7
    assert threshold(lambda size: False) == math.inf


@pytest.mark.parametrize(
    "call",
    [
        lambda: lifting_matrices(2, 3, 1),
        lambda: lifting_matrices(10**12, 1, 1),
        lambda: reduced_lifting_matrices(2.5, 1, 1),
        lambda: scaling_matrices(0, 1, 1),
        lambda: scaling_matrices(1, 10**6, 1),
        lambda: reduced_lifting_matrices(10**7, 10**6, 1),
        lambda: Gains.lifted(10**400, 1),
        lambda: convergence_condition(gaussian(), (1, 1, 1), 2, 1, 1, 1),
        lambda: convergence_condition(gaussian(), Gains(1, 2, 1), 2, 1, 1, 1),
        lambda: threshold(bool, 1e305),
        lambda: separation([1, 2]),
        lambda: Gains.of(np.eye(2), np.eye(3)),
        lambda: convergence_condition(Kernel(2), Gains(1, 1, 1), 2, 1, 1, 1),
        lambda: convergence_condition(gaussian(), Gains(1, 1, 1), 2, 1, math.nan, 1),
    ],
)
def test_bad_input_is_refused(call):
    with pytest.raises(InputError, match="Expected"):
        call()


def test_the_example_of_the_manual_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "kernels.md").read_text(encoding="utf-8")
    exec(page.split("```python")[1].split("```")[0], {})
    assert [line.split()[-1] for line in capsys.readouterr().out.splitlines()[-2:]] == ["False", "True"]
