"""Losses whose Polyak-Łojasiewicz and smoothness constants are known, and gradient descent on them."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.kernels.inputs import MOST_STEPS, as_vector, require_count, require_positive, require_room
from sims.support.arrays import Floats
from sims.support.errors import InputError

_FARTHEST = 100  # beyond it the constants of Eq. 9 leave the range of floats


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
        if not isinstance(well, str) or well not in _WELLS:
            raise InputError(f"Expected a well among {', '.join(_WELLS)}, got {well!r}.")
        self._well, self.weights = _WELLS[well], as_vector("weights", weights, positive=True)
        self._least, self._greatest = float(self.weights.min()), float(self.weights.max())

    def loss(self, v: Floats) -> Floats:
        """L, of shape (...), for v (..., n)."""
        return self._well.value(self._checked(v)) @ self.weights

    def gradient(self, v: Floats) -> Floats:
        """The gradient of L, of the shape of v."""
        return self.weights * self._well.slope(self._checked(v))

    def constants(self, rho: float) -> tuple[float, float, float]:
        """(m, M, beta) on the ball of radius rho: 2 m L <= |gradient|² <= 2 M L, and L is beta-smooth."""
        require_positive("rho", rho, zero=True)
        if rho > _FARTHEST and self._well is _WELLS["exponential"]:
            raise InputError(f"Expected a radius of at most {_FARTHEST} for the exponential well, got {rho}.")
        m, M, beta = self._well.constants(rho)
        return m * self._least, M * self._greatest, beta * self._greatest

    def start(self, direction: Floats, R: float, share: float) -> Floats:
        """The multiple v of `direction` at which sqrt(8 M L(v)) / m = share * R, with rho = |v| + R."""
        require_positive("R", R)
        require_positive("share", share)
        direction = self._checked(as_vector("direction", direction))
        require_positive("the length of direction", length := float(np.linalg.norm(direction)))
        unit = direction / length

        def excess(log_size: float) -> float:
            m, M, _ = self.constants(math.exp(log_size) + R)
            return math.log(math.sqrt(8 * M * self.loss(math.exp(log_size) * unit)) / m / (share * R))

        if share * R < math.exp(-300) or excess(-300) > 0:
            raise InputError(f"Expected a start of norm above 1e-130, got R = {R} and share = {share}.")
        return math.exp(scipy.optimize.brentq(excess, -300, math.log(share * R))) * unit

    def descend(self, start: Floats, step_size: float, steps: int) -> Floats:
        """The iterates of gradient descent, the start among them, of shape (steps + 1, n)."""
        require_positive("step_size", step_size)
        require_count("steps", steps, 0, MOST_STEPS)
        require_room("a run", steps + 1, len(self.weights), remedy="Take fewer steps.")
        path = [self._checked(as_vector("start", start))]
        for _ in range(steps):
            path.append(path[-1] - step_size * self.weights * self._well.slope(path[-1]))
        if not np.isfinite(path[-1]).all():
            raise InputError(f"Expected a run that stays finite, but steps of {step_size} diverge.")
        return np.array(path)

    def _checked(self, v: ArrayLike) -> Floats:
        v = np.asarray(v)
        if v.shape[-1:] != self.weights.shape or v.dtype.kind not in "iufc" or not np.isfinite(v).all():
            raise InputError(
                f"Expected finite points of shape (..., {len(self.weights)}), one entry for each weight, "
                f"got {v.dtype} of shape {v.shape}."
            )
        return v
