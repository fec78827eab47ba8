"""A training set, with the fixed matrices on either side of the flow."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sims.kernels.inputs import as_matrix, require_room
from sims.lifting import Gains, separation
from sims.support.arrays import Floats
from sims.support.errors import InputError


class Problem:
    """Fit B z_1 to y, where z flows from z_0 = A x. The loss is half the mean squared distance.

    A is (q, d) and B is (d_out, q). Samples are rows: x is (N, d) and y is (N, d_out).
    """

    def __init__(self, A: ArrayLike, B: ArrayLike, x: ArrayLike, y: ArrayLike) -> None:
        self.A, self.B = as_matrix("A", A), as_matrix("B", B)
        self.x, self.y = as_matrix("x", x), as_matrix("y", y)
        self.N, self.q, d, d_out = len(self.x), len(self.A), self.A.shape[1], len(self.B)
        shapes = self.A.shape, self.B.shape, self.x.shape, self.y.shape
        if shapes != ((self.q, d), (d_out, self.q), (self.N, d), (self.N, d_out)):
            raise InputError(
                f"Expected A (q, d), B (d_out, q), x (N, d) and y (N, d_out), got {shapes}. "
                "Put one sample in each row of x and y."
            )
        require_room("states", self.N, self.q, remedy="Use fewer samples.")

    @cached_property
    def starts(self) -> Floats:
        """z_0, of shape (N, q)."""
        return self.x @ self.A.T

    @cached_property
    def gains(self) -> Gains:
        """The extreme singular values of A and Bᵀ."""
        return Gains.of(self.A, self.B)

    @cached_property
    def delta(self) -> float:
        """The least distance between two inputs."""
        return separation(self.x)

    def residuals(self, ends: Floats) -> Floats:
        """B z_1 - y, of shape (N, d_out), for z_1 (N, q)."""
        if np.shape(ends) != (self.N, self.q):
            raise InputError(f"Expected end points of shape {self.N, self.q}, got {np.shape(ends)}.")
        return ends @ self.B.T - self.y

    def loss(self, ends: Floats) -> float:
        """The loss for z_1 (N, q)."""
        residuals = self.residuals(ends)
        return float(np.vdot(residuals, residuals)) / (2 * self.N)

    def loss_gradient(self, ends: Floats) -> Floats:
        """The gradient of the loss in z_1, of shape (N, q). The adjoint at time 1 is its negative."""
        return self.residuals(ends) @ self.B / self.N
