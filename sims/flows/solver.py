"""The flow of a control, its adjoint and the gradient of the loss, with an estimate of their errors."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from sims.flows.collocation import MOST_NODES, ROUNDING, Path, UnresolvedFlowError, integrate
from sims.flows.controls import Control
from sims.flows.problem import Problem
from sims.kernels.inputs import require_instance, require_positive, require_room
from sims.support.arrays import Floats
from sims.support.errors import InputError

SAFETY = 4
"""An error is reported as this many times the change that doubling the order makes, plus rounding."""


class Errors(NamedTuple):
    """Absolute errors: Euclidean for one point's state and adjoint, in V for the gradient, at any node."""

    state: float
    adjoint: float
    loss: float
    gradient: float


@dataclass(frozen=True)
class Solution:
    """The flow of `control` on its own grid. Everything but `z` is computed when first asked for."""

    problem: Problem
    control: Control
    z: Path

    @classmethod
    def on_grid(cls, problem: Problem, control: Control, guess: Floats | None = None) -> "Solution":
        """Solve dz/dt = v_t(z) from z_0 = A x without refining the grid; `guess` is a nearby `z.inside`."""
        require_instance("problem", problem, Problem)
        require_instance("control", control, Control)
        if problem.q != control.q:
            raise InputError(f"Expected a control on R^{problem.q}, where A maps to, got R^{control.q}.")
        shape = len(control.grid.nodes), problem.N, problem.q
        require_room("states", *shape, remedy="Use fewer samples.")
        if guess is not None and np.shape(guess) != shape:
            raise InputError(f"Expected a guess of shape {shape}, got {np.shape(guess)}.")
        z = integrate(control.grid, control.field, problem.starts, guess=guess, noise=control.flow_rounding())
        return cls(problem, control, z)

    @cached_property
    def p(self) -> Path:
        """The adjoint: dp/dt = -Dv_t(z)ᵀ p, with p_1 = -Bᵀ (B z_1 - y) / N."""
        return integrate(
            self.control.grid,
            lambda piece: self.control.pullback(piece, self.z.inside[piece]),
            -self.problem.loss_gradient(self.z.end),
            backward=True,
        )

    @cached_property
    def residuals(self) -> Floats:
        """B z_1 - y, of shape (N, d_out)."""
        return self.problem.residuals(self.z.end)

    @cached_property
    def loss(self) -> float:
        return self.problem.loss(self.z.end)

    @cached_property
    def gradient(self) -> Control:
        """The gradient of the loss in L²([0, 1], V): -sum_i K(., z_i) p_i."""
        return self.control.representer(self.z.inside, -self.p.inside)

    @cached_property
    def loss_rounding(self) -> float:
        """What rounding in the residuals, where outputs and targets cancel, can do to the loss."""
        blur = ROUNDING * np.abs(self.z.end) + self.control.flow_rounding()
        blur = blur @ np.abs(self.problem.B.T) + ROUNDING * np.abs(self.problem.y)
        return float(np.vdot(blur, np.abs(self.residuals) + blur)) / self.problem.N

    @cached_property
    def error(self) -> Errors:
        """The errors against the flow in continuous time, from a second solution of twice the order."""
        finer, grid = self._finer, self.control.grid
        gap = self.gradient - finer.gradient.on(grid)
        quadrature = abs(self.gradient.norm() - finer.gradient.norm())
        return Errors(
            state=self._path_error(self.z, finer.z) + self.control.flow_rounding(),
            adjoint=self._path_error(self.p, finer.p),
            loss=SAFETY * abs(self.loss - finer.loss) + self.loss_rounding,
            gradient=SAFETY * (float(gap.pointwise_norms().max()) + quadrature)
            + self.gradient.norm_rounding(),
        )

    def _is_within(self, tolerance: float) -> bool:
        """Whether the errors are that small beside how far the points move, and beside the adjoint."""
        z, p, finer = self.z.stacked(), self.p.stacked(), self._finer
        allowed = tolerance * _longest(z - z[0]) + _noise(z) + self.control.flow_rounding()
        if self._path_error(self.z, finer.z) > allowed:
            return False
        # The adjoint cannot be known better than the residuals, which at a minimiser are all error.
        inherited = 2 * SAFETY * _longest(self.p.end - finer.p.end) / (_longest(self.p.end) or math.inf)
        allowed = (tolerance + inherited) * _longest(p) + _noise(p)
        return not p.any() or self._path_error(self.p, finer.p) <= allowed

    @cached_property
    def _finer(self) -> "Solution":
        grid = self.control.grid
        guess = grid.resample(self.z.inside, grid.finer)
        return Solution.on_grid(self.problem, self.control.on(grid.finer), guess)

    def _path_error(self, path: Path, finer: Path) -> float:
        grid, values = self.control.grid, path.stacked()
        better = finer._replace(inside=grid.finer.resample(finer.inside, grid)).stacked()
        return SAFETY * _longest(values - better) + ROUNDING * _longest(values)


def solve(problem: Problem, control: Control, tolerance: float = 1e-9) -> Solution:
    """The flow of `control`, on a grid whose pieces are halved until the relative errors are `tolerance`."""
    require_positive("tolerance", tolerance)
    while True:
        try:
            solution = Solution.on_grid(problem, control)
            if solution._is_within(tolerance):
                return solution
        except UnresolvedFlowError:
            pass  # shorter pieces make the iteration contract
        if 4 * len(control.grid.nodes) > MOST_NODES:
            raise UnresolvedFlowError(
                f"Expected to reach a tolerance of {tolerance:g} with {len(control.grid.nodes)} nodes, and "
                "did not. Loosen the tolerance, raise the order of the grid or weaken the control."
            )
        control = control.on(control.grid.split)


def _longest(vectors: Floats) -> float:
    return math.sqrt(np.einsum("...k,...k->...", vectors, vectors).max())


def _noise(vectors: Floats) -> float:
    """The least error that refining can reach."""
    return (1 + SAFETY) * ROUNDING * _longest(vectors)
