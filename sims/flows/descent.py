"""Gradient descent on a control, in the metric of L²([0, 1], V)."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sims.flows.controls import Control
from sims.flows.problem import Problem
from sims.flows.solver import SAFETY, Solution
from sims.kernels.inputs import MOST_STEPS, require_count, require_positive
from sims.support.arrays import Floats


class Curves(NamedTuple):
    """For each iterate from the first, the loss and the distance from the first."""

    losses: Floats
    distances: Floats


@dataclass(frozen=True)
class Descent:
    """A run from `start` to `end`. The curves have one entry more than the run took steps."""

    problem: Problem
    start: Control
    end: Control
    step_size: float
    losses: Floats
    distances: Floats
    _rounding: Curves

    @cached_property
    def error(self) -> Curves:
        """The absolute errors against descent in continuous time, from a second run of twice the order."""
        start = self.start.on(self.start.grid.finer)
        finer = descend(self.problem, start, self.step_size, len(self.losses) - 1)
        return Curves(
            SAFETY * np.abs(self.losses - finer.losses) + self._rounding.losses,
            SAFETY * np.abs(self.distances - finer.distances) + self._rounding.distances,
        )


def descend(
    problem: Problem, start: Control, step_size: float, steps: int, *, stop_below: float = 0.0
) -> Descent:
    """Take `steps` steps v <- v - step_size * gradient, or fewer if the loss falls under `stop_below`.

    The run stays on the grid of `start`. With an exact kernel each step adds N centres to the control, so
    the cost is quadratic in `steps`. A run that blows up raises `UnresolvedFlowError`.
    """
    require_positive("step_size", step_size)
    require_count("steps", steps, 0, MOST_STEPS)
    require_positive("stop_below", stop_below, zero=True)
    flow = Solution.on_grid(problem, start)
    travelled, squared_distance, blur = 0.0 * start, 0.0, 0.0
    rows = [(flow.loss, 0.0, flow.loss_rounding, 0.0)]
    while len(rows) <= steps and flow.loss >= stop_below:
        move = -step_size * flow.gradient
        further = travelled + move
        squared_distance += travelled.inner(move) + further.inner(move)
        travelled, blur = further, blur + move.norm_rounding()
        flow = Solution.on_grid(problem, flow.control + move, flow.z.inside)
        rows.append((flow.loss, math.sqrt(max(squared_distance, 0.0)), flow.loss_rounding, blur))
    losses, distances, *rounding = np.array(rows).T
    return Descent(problem, start, flow.control, step_size, losses, distances, Curves(*rounding))
