"""Gradient descent on a model that is linear in its weights and diagonal in the harmonics."""

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import inputs
from sims.sphere.spectrum import sobolev_weights
from sims.support.arrays import Floats
from sims.support.errors import InputError


class LinearModel:
    """f_θ = Σ_r θ_r sqrt(μ_r) Y_r, for orthonormal harmonics Y_r of the given degrees on S^(d-1).

    Its empirical NTK is diag(μ) at every θ. A function is its coefficients, of shape (..., modes). The model
    is trained on ½ |κ + noise|², where κ = f_θ - f is the residual: `noise` is the error of the observed
    target, so the gradient differs from that of ½ |κ|² by the same vector at every θ.
    """

    def __init__(self, d: int, degrees: ArrayLike, eigenvalues: ArrayLike, noise: ArrayLike = 0.0) -> None:
        self.weights = np.ravel(sobolev_weights(degrees, d))
        self.eigenvalues = self._per_mode("Eigenvalues", eigenvalues)
        self.noise = self._per_mode("The noise", noise)
        if (self.eigenvalues < 0).any():
            raise InputError(f"Eigenvalues must not be negative, got {self.eigenvalues.min():g}.")

    def _per_mode(self, name: str, values: ArrayLike) -> Floats:
        array = inputs.finite(name, values)
        if array.shape not in ((), self.weights.shape):
            raise InputError(f"{name} must be one number or {len(self.weights)}, got shape {array.shape}.")
        return array + np.zeros_like(self.weights)

    def _functions(self, values: ArrayLike) -> Floats:
        array = np.asarray(values, dtype=float)
        if array.shape[-1:] != self.weights.shape:
            raise InputError(f"Functions must have shape (..., {len(self.weights)}), got {array.shape}.")
        return array

    def inner(self, u: Floats, v: Floats, s: float) -> Floats:
        """The H^s inner product, over the last axis."""
        return (self._functions(u) * self._functions(v)) @ self.weights ** (2 * inputs.real("s", s))

    def norm(self, u: Floats, s: float) -> Floats:
        """The H^s norm, over the last axis."""
        return np.sqrt(self.inner(u, u, s))

    def gradient(self, residual: Floats) -> Floats:
        """The gradient of the training loss in θ."""
        return np.sqrt(self.eigenvalues) * (self._functions(residual) + self.noise)

    def residuals(self, initial: ArrayLike, learning_rate: float, steps: ArrayLike) -> Floats:
        """κ after each number of gradient steps in `steps`, of shape (*steps.shape, modes).

        It is a closed form, so a billion steps cost no more than one.
        """
        start = self._per_mode("The initial residual", initial)
        rate = inputs.real("learning_rate", learning_rate, 0) * self.eigenvalues
        n = inputs.degrees(steps, "A number of steps")[..., None]
        inputs.affordable("These residuals", n.size * len(start), "Ask for fewer steps.")
        # 1 - rate rounds a small rate away, which many steps would magnify.
        small = rate < 0.5
        change = np.where(small, np.expm1(n * np.log1p(-rate * small)), (1 - rate) ** n - 1)
        return start + change * (start + self.noise)
