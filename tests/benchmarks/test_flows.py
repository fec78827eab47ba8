"""A flow and its gradient beside torchdiffeq's, at equal accuracy. Run with -s to see the ratios.

Each side takes the fastest of its settings that is within ACCURACY of a reference. For torchdiffeq these are
two adaptive methods, with backpropagation or the adjoint, each at its loosest tolerance that is enough.
"""

import functools
import itertools
import time
import timeit

import numpy as np
import pytest
import torch

from sims.flows import FeatureControl, KernelControl, Problem, Solution, TimeGrid
from sims.kernels import gaussian
from sims.random_features import RandomFeatures

torchdiffeq = pytest.importorskip("torchdiffeq")

ACCURACY = 1e-8


class Case:
    """A control of norm 1 that is constant in time, with M centres or frequencies."""

    def __init__(self, space, N, q, M):
        rng = np.random.default_rng(0)
        self.space, self.points = space, rng.standard_normal((M, q))
        self.problem = Problem(np.eye(q), np.eye(q), *rng.standard_normal((2, N, q)))
        self.a = rng.standard_normal((M if space == "kernel" else 2 * M, q))
        self.a /= self.control(TimeGrid()).norm()

    def control(self, grid):
        if self.space == "kernel":
            return KernelControl(gaussian(), self.points, self.a, grid)
        return FeatureControl(RandomFeatures(self.points), self.a.T, grid)

    def ours(self, grid, wanted):
        found = Solution.on_grid(self.problem, self.control(grid))
        if wanted == "flow":
            return found.z.end
        g = found.gradient
        at_nodes = g.coefficients
        if self.space == "kernel":  # the derivative in a coefficient is the gradient's value at its centre
            at_nodes = g.field(slice(None))(found.control.centres)
        return np.tensordot(grid.weights, at_nodes, 1)

    def theirs(self, method, adjoint, tolerance, wanted):
        a, points = torch.tensor(self.a, requires_grad=wanted != "flow"), torch.from_numpy(self.points)

        def field(_, z):
            if self.space == "kernel":
                return torch.exp(-0.5 * (z[:, None] - points).square().sum(-1)) @ a
            phases = z @ points.T
            return torch.cat([phases.cos(), phases.sin()], 1) @ a / len(points) ** 0.5

        odeint = torchdiffeq.odeint
        if adjoint:
            odeint = functools.partial(torchdiffeq.odeint_adjoint, adjoint_params=[a])
        times, start = torch.tensor([0.0, 1.0], dtype=torch.float64), torch.from_numpy(self.problem.starts)
        end = odeint(field, start, times, method=method, rtol=tolerance, atol=tolerance)[-1]
        if wanted == "flow":
            return end.numpy()
        ((end - torch.from_numpy(self.problem.y)).square().sum() / (2 * len(end))).backward()
        return a.grad.numpy()


def fastest(ladders, reference):
    """The time and the call of the fastest among each ladder's first call that is accurate enough."""

    def is_accurate(call):
        return np.abs(call() - reference).max() <= ACCURACY * np.abs(reference).max()

    calls = [call for ladder in ladders if (call := next(filter(is_accurate, ladder), None))]
    seconds = [min(timeit.repeat(call, timer=time.process_time, number=1, repeat=5)) for call in calls]
    return min(seconds), calls[np.argmin(seconds)]


@pytest.mark.parametrize("wanted", ["flow", "gradient"])
@pytest.mark.parametrize(
    "size",
    [("kernel", 6, 2, 10), ("features", 8, 4, 16), ("kernel", 100, 3, 100), ("features", 200, 16, 64)],
    ids=str,
)
def test_beside_torchdiffeq(benchmark, size, wanted):
    case = Case(*size)
    reference = case.ours(TimeGrid.uniform(4), wanted)
    grids = ([TimeGrid.uniform(pieces, order) for order in range(2, 17)] for pieces in (1, 2))
    ours, call = fastest(
        ([functools.partial(case.ours, grid, wanted) for grid in row] for row in grids), reference
    )
    settings = itertools.product(["dopri5", "dopri8"], [False] if wanted == "flow" else [False, True])
    ladders = (
        [functools.partial(case.theirs, *setting, 10.0**-digits, wanted) for digits in range(5, 13)]
        for setting in settings
    )
    theirs, _ = fastest(ladders, reference)
    benchmark.extra_info["speed-up"] = theirs / ours
    benchmark.pedantic(call, rounds=3)
    print(f"\n{wanted}, {size}: {1e3 * ours:.3g} ms against {1e3 * theirs:.3g} ms, {theirs / ours:.1f}x")
