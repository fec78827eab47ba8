"""Gradient descent on a model that is linear in its weights and diagonal in the harmonics."""

import math

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import inputs
from sims.sphere.spectrum import sobolev_weights, squared_powers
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
        array = inputs.rectangular("Functions", values)
        if array.dtype.kind not in "biuf" or np.isnan(array).any():
            raise InputError(f"Functions must be real numbers, got NaN or an array of {array.dtype}.")
        if array.shape[-1:] != self.weights.shape:
            raise InputError(f"Functions must have shape (..., {len(self.weights)}), got {array.shape}.")
        return array.astype(float, copy=False)

    def inner(self, u: Floats, v: Floats, s: float) -> Floats:
        """The H^s inner product, over the last axis."""
        u, v = self._functions(u), self._functions(v)
        if u.shape != v.shape:
            shape = inputs.common_shape(u.shape, v.shape, "For all pairs, pass u[:, None] and v.")
            inputs.affordable("These products", math.prod(shape), "Pass the functions in batches.")
        return (u * v) @ squared_powers(self.weights, s)

    def norm(self, u: Floats, s: float) -> Floats:
        """The H^s norm, over the last axis."""
        return np.sqrt(self.inner(u, u, s))

    def gradient(self, residual: Floats) -> Floats:
        """The gradient of the training loss in θ."""
        return np.sqrt(self.eigenvalues) * (self._functions(residual) + self.noise)

    def residuals(self, initial: ArrayLike, learning_rate: float, steps: ArrayLike) -> Floats:
        """κ after each number of gradient steps in `steps`, of shape (*steps.shape, modes).

        It is a closed form, so a billion steps cost no more than one. A mode that diverges overflows to ±inf.
        """
        start = self._per_mode("The initial residual", initial)
        rate = inputs.real("learning_rate", learning_rate, 0) * self.eigenvalues
        n = inputs.degrees(steps, "A number of steps")[..., None]
        inputs.affordable("These residuals", n.size * len(start), "Ask for fewer steps.")
        # 1 - rate rounds a small rate away, which many steps would magnify.
        small = rate < 0.5
        with np.errstate(over="ignore"):
            change = np.where(small, np.expm1(n * np.log1p(-rate * small)), (1 - rate) ** n - 1)
            return start + np.where(start + self.noise == 0, 0, change) * (start + self.noise)
