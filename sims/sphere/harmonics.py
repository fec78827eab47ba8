"""An explicit real orthonormal basis of spherical harmonics, in any dimension."""

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import inputs
from sims.sphere.measure import Rule
from sims.sphere.spectrum import harmonic_count, sobolev_norm
from sims.support.arrays import Floats


class Harmonics:
    """The harmonics of S^(d-1) up to `max_degree`, ordered by degree."""

    def __init__(self, d: int, max_degree: int) -> None:
        self.d, self.max_degree = inputs.dimension(d), inputs.whole("max_degree", max_degree)
        levels = np.arange(max_degree + 1)
        self.degrees = levels.repeat(harmonic_count(levels, d))
        self.size = len(self.degrees)

    def __call__(self, points: ArrayLike) -> Floats:
        """Values of shape (..., size)."""
        points = inputs.unit_vectors(points, self.d)
        x = points.reshape(-1, self.d).T
        lower, m, r2 = np.stack([np.ones(x.shape[1]), x[0]]), np.arange(2), x[0] ** 2
        for k in range(2, self.d + 1):
            r2 = r2 + x[k - 1] ** 2
            blocks, scale, old = [lower[:1]], 1.0, np.zeros((0, 1))
            for l in range(1, self.max_degree + 1):
                scale *= ((k + 2 * l - 2) / (k + 2 * l - 3)) ** 0.5
                n, D = l - m[m < l], k + 2 * m[m < l]
                beta = np.sqrt(
                    np.where(n == 1, 1, n * (n + D - 3) / np.maximum(2 * n + D - 4, 1)) / (2 * n + D - 2)
                )[:, None]
                new = x[k - 1] * blocks[-1]
                if l > 1:
                    new[: len(old)] -= old * r2 * blocks[-2]
                blocks.append(np.concatenate([new / beta, scale * lower[m == l]]))
                old = beta
            lower, m = np.concatenate(blocks), np.arange(len(blocks)).repeat([len(b) for b in blocks])
        return lower.T.reshape(*points.shape[:-1], self.size)

    def analyse(self, values: ArrayLike, rule: Rule) -> Floats:
        """Coefficients from values at the rule's points."""
        return (self(rule.points).T * rule.weights) @ values

    def synthesise(self, coefficients: ArrayLike, points: ArrayLike) -> Floats:
        """Values from coefficients."""
        return self(points) @ coefficients

    def sobolev_norm(self, coefficients: ArrayLike, s: float) -> Floats:
        """The H^s norm."""
        return sobolev_norm(coefficients, self.degrees, self.d, s)
