"""Losses whose Polyak-Łojasiewicz and smoothness constants are known, and gradient descent on them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.kernels.inputs import require_count, require_positive
from sims.support.arrays import Floats
from sims.support.errors import InputError


class _Well(NamedTuple):
    """f with 2 m f <= f'² <= 2 M f and f'' <= beta on [-rho, rho]; `constants` maps rho to (m, M, beta)."""

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    constants: Callable[[float], tuple[float, float, float]]


_WELLS = {
    "quadratic": _Well(lambda u: u * u / 2, lambda u: u, lambda rho: (1, 1, 1)),
    # Not convex. The least value of f'² / 2f is 0.17553, near u = 2.2.
    "wavy": _Well(
        lambda u: u * u + 3 * np.sin(u) ** 2, lambda u: 2 * u + 3 * np.sin(2 * u), lambda rho: (0.1755, 8, 8)
    ),
    # Flat far to the left, so that its constants are only local, like those of a flow.
    "exponential": _Well(
        lambda u: np.expm1(u) ** 2 / 2,
        lambda u: np.exp(u) * np.expm1(u),
        lambda rho: (math.exp(-2 * rho), math.exp(2 * rho), 2 * math.exp(2 * rho) - math.exp(rho)),
    ),
}


class Landscape:
    """L(v) = sum of weights_i f(v_i), least at v = 0, where the well f is quadratic, wavy or exponential."""

    def __init__(self, well: str, weights: ArrayLike) -> None:
        if well not in _WELLS:
            raise InputError(f"Expected a well among {', '.join(_WELLS)}, got {well!r}.")
        self._well, self.weights = _WELLS[well], np.asarray(weights, dtype=float)
        if self.weights.ndim != 1 or not self.weights.size:
            raise InputError(f"Expected weights of shape (n,), got {self.weights.shape}.")
        self._least, self._greatest = float(self.weights.min()), float(self.weights.max())
        require_positive("the least weight", self._least)
        require_positive("the greatest weight", self._greatest)

    def loss(self, v: Floats) -> Floats:
        """L, of shape (...), for v (..., n)."""
        return self._well.value(v) @ self.weights

    def gradient(self, v: Floats) -> Floats:
        return self.weights * self._well.slope(v)

    def constants(self, rho: float) -> tuple[float, float, float]:
        """(m, M, beta) on the ball of radius rho: 2 m L <= |gradient|² <= 2 M L, and L is beta-smooth."""
        require_positive("rho", rho, zero=True)
        m, M, beta = self._well.constants(rho)
        return m * self._least, M * self._greatest, beta * self._greatest

    def start(self, direction: Floats, R: float, share: float) -> Floats:
        """The multiple v of `direction` at which sqrt(8 M L(v)) / m = share * R, with rho = |v| + R."""
        require_positive("R", R)
        require_positive("share", share)
        require_positive("the length of direction", length := float(np.linalg.norm(direction)))
        unit = direction / length

        def excess(log_size: float) -> float:
            m, M, _ = self.constants(math.exp(log_size) + R)
            return math.log(math.sqrt(8 * M * self.loss(math.exp(log_size) * unit)) / m / (share * R))

        return math.exp(scipy.optimize.brentq(excess, -300, math.log(share * R))) * unit

    def descend(self, start: Floats, step_size: float, steps: int) -> Floats:
        """The iterates of gradient descent, the start among them, of shape (steps + 1, n)."""
        require_positive("step_size", step_size)
        require_count("steps", steps, 0)
        if np.shape(start) != self.weights.shape:
            raise InputError(f"Expected a start of shape {self.weights.shape}, got {np.shape(start)}.")
        path = [start]
        for _ in range(steps):
            path.append(path[-1] - step_size * self.gradient(path[-1]))
        return np.array(path)
