"""An explicit real orthonormal basis of spherical harmonics, in any dimension."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import compiled, inputs
from sims.sphere.measure import Rule
from sims.sphere.spectrum import sobolev_norm
from sims.support.arrays import Floats
from sims.support.errors import InputError

MAX_DEGREE = 1500
"""For d > 2. From about degree 1900, sin^m underflows at latitudes where the harmonic is not small."""


class Harmonics:
    """The spherical harmonics of S^(d-1) up to `max_degree`, orthonormal for the probability measure.

    There are `size` of them, ordered by degree; `degrees` has the degree of each. On the circle they are 1,
    √2 cos φ, √2 sin φ, √2 cos 2φ, ... For d > 2 the first of each degree is zonal about the last axis. A
    basis is the beginning of every larger one.
    """

    def __init__(self, d: int, max_degree: int) -> None:
        self.d, self.max_degree = inputs.dimension(d), inputs.whole("max_degree", max_degree)
        if self.d > 2 and self.max_degree > MAX_DEGREE:
            raise InputError(f"For d > 2, max_degree must be at most {MAX_DEGREE}, got {max_degree}.")
        # They span the homogeneous polynomials of the two highest degrees.
        top = self.max_degree + self.d - 1
        self.size = math.comb(top, self.d - 1) + math.comb(top - 1, self.d - 1)
        inputs.affordable(
            f"A basis of degree {max_degree} in dimension {d}",
            self.size + self.d * (self.max_degree + 1),
            "Lower the degree; zonal functions need only funk_hecke and zonal_kernel.",
        )
        self._ends = [2 * np.arange(self.max_degree + 1) + 1]
        for _ in range(2, self.d):
            self._ends.append(self._ends[-1].cumsum())
        self.degrees = np.arange(self.max_degree + 1).repeat(np.diff(self._ends[-1], prepend=0))

    def __call__(self, points: ArrayLike) -> Floats:
        """The values at points of shape (..., d), of shape (..., size)."""
        points = inputs.unit_vectors(points, self.d)
        count = math.prod(points.shape[:-1])
        inputs.affordable(
            f"{self.size} harmonics at {count} points",
            count * self.size,
            "Use analyse and synthesise, which work in batches.",
        )
        return self._values(points.reshape(count, self.d)).T.reshape(*points.shape[:-1], self.size)

    def _values(self, points: Floats) -> Floats:
        """Shape (size, points), built one coordinate at a time."""
        loops, x = compiled.loops(), np.ascontiguousarray(points.T)
        values = np.empty((self._ends[0][-1], len(points)))
        loops.circle_harmonics(x[0], x[1], values)
        r2 = (x * x).cumsum(axis=0)
        for k in range(3, self.d + 1):
            lower, values = values, np.empty((self._ends[k - 2][-1], len(points)))
            loops.lift(k, lower, self._ends[k - 3], x[k - 1], r2[k - 1], values)
        return values

    def _batches(self, points: Floats) -> Iterator[tuple[slice, Floats]]:
        length = max(2**19 // self.size, 1)
        for start in range(0, len(points), length):
            batch = slice(start, start + length)
            yield batch, self._values(points[batch])

    def analyse(self, values: ArrayLike, rule: Rule) -> Floats:
        """Coefficients, of shape (size,) or (size, functions), from `values` at the rule's points, one a row.

        They are exact for a function of degree n if the rule is exact to degree n + max_degree.
        """
        if not isinstance(rule, Rule):
            raise InputError(
                f"rule must be a Rule(points, weights), got {type(rule).__name__}. See quadrature."
            )
        points = inputs.unit_vectors(rule.points, self.d).reshape(-1, self.d)
        weights = inputs.finite("The rule's weights", rule.weights)
        if weights.shape != (len(points),):
            raise InputError(f"The rule must have one weight a point, ({len(points)},), got {weights.shape}.")
        if len(points) < self.size:
            raise InputError(
                f"{len(points)} points cannot tell {self.size} harmonics apart. "
                f"Use quadrature({self.d}, {2 * self.max_degree}) or a finer rule."
            )
        weighted = (inputs.rows("Values", values, len(points)).T * weights).T
        coefficients = np.zeros((self.size, *weighted.shape[1:]))
        for batch, basis in self._batches(points):
            coefficients += basis @ weighted[batch]
        return coefficients

    def synthesise(self, coefficients: ArrayLike, points: ArrayLike) -> Floats:
        """Values at points of shape (..., d), from coefficients of shape (size,) or (size, functions)."""
        coefficients = inputs.rows("Coefficients", coefficients, self.size)
        points = inputs.unit_vectors(points, self.d)
        shape = points.shape[:-1] + coefficients.shape[1:]
        inputs.affordable(f"A result of shape {shape}", math.prod(shape), "Pass the points in batches.")
        flat = points.reshape(-1, self.d)
        values = np.empty((len(flat), *coefficients.shape[1:]))
        for batch, basis in self._batches(flat):
            values[batch] = basis.T @ coefficients
        return values.reshape(shape)[()]

    def sobolev_norm(self, coefficients: ArrayLike, s: float) -> Floats:
        """The H^s norm of each function, from coefficients of shape (size,) or (size, functions)."""
        return sobolev_norm(coefficients, self.degrees, self.d, s)
