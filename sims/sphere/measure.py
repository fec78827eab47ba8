"""The uniform probability measure on S^(d-1): samples, distances and quadrature."""

import functools
import math
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.sphere import inputs
from sims.support.arrays import Floats
from sims.support.errors import InputError


class Rule(NamedTuple):
    """A quadrature rule: the mean of f is `weights @ f(points)`. The weights are positive and sum to 1."""

    points: Floats
    weights: Floats


def uniform(count: int, d: int, rng: np.random.Generator) -> Floats:
    """Independent uniform points, of shape (count, d)."""
    count, d = inputs.whole("count", count), inputs.dimension(d)
    inputs.affordable(f"{count} points in dimension {d}", count * d, "Draw them in batches.")
    if not isinstance(rng, np.random.Generator):
        raise InputError(f"rng must be a generator, got {rng!r}. Pass numpy.random.default_rng(seed).")
    points = rng.standard_normal((count, d))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def angle_between(x: ArrayLike, y: ArrayLike) -> Floats:
    """The geodesic distance of points of shape (..., d), which broadcast. Accurate near 0 and π too."""
    x = inputs.unit_vectors(x)
    y = inputs.unit_vectors(y, x.shape[-1])
    remedy = "For all pairs, pass x[:, None] and y."
    entries = math.prod(inputs.common_shape(x.shape, y.shape, remedy))
    inputs.affordable("The differences of these points", entries, "Pass them in batches.")
    return 2 * np.arctan2(inputs.lengths(x - y), inputs.lengths(x + y))


def quadrature(d: int, degree: int) -> Rule:
    """A product rule that is exact for polynomials up to `degree`.

    It has (degree + 1) (degree // 2 + 1)^(d - 2) points. On the circle they are equispaced, anticlockwise
    from (1, 0); each further coordinate takes the Gauss nodes of its marginal law.
    """
    d, degree = inputs.dimension(d), inputs.whole("degree", degree)
    latitudes = degree // 2 + 1
    inputs.affordable(
        f"A product rule of degree {degree} in dimension {d}",
        d * (degree + 1) * latitudes ** (d - 2),
        "Lower the degree, or average over uniform points.",
    )
    longitude = 2 * np.pi * np.arange(degree + 1) / (degree + 1)
    points, weights = np.column_stack([np.cos(longitude), np.sin(longitude)]), np.ones(degree + 1)
    for k in range(3, d + 1):
        height, mass = scipy.special.roots_jacobi(latitudes, (k - 3) / 2, (k - 3) / 2)
        rings = np.kron(np.sqrt((1 - height) * (1 + height))[:, None], points)
        points, weights = np.column_stack([rings, height.repeat(len(weights))]), np.kron(mass, weights)
    return Rule(points, weights / weights.sum())


@functools.cache
def _legendre_panel() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(32)


def angle_rule(d: int, degree: int, width: float = 1.0) -> Rule:
    """A rule for the angle between two uniform points: `points` are angles in (0, π).

    Gauss-Legendre panels in the angle resolve a polynomial of `degree` times a kernel that is smooth as a
    function of the angle, which admits a cusp at 0 or π. Near 0 the panels shrink to the kernel's `width`.
    """
    d, degree, width = inputs.dimension(d), inputs.whole("degree", degree), inputs.width("width", width)
    inputs.affordable(f"A rule of degree {degree}", 4 * degree, "Lower the degree.")
    panels = 2 * math.ceil(2 + degree / 20 + math.sqrt(d) / 4)
    edges = np.linspace(0, np.pi, panels + 1)
    halvings = np.arange(math.ceil(math.log2(edges[1] / width)), 0, -1)
    edges = np.concatenate([[0], edges[1] * 0.5**halvings, edges[1:]])
    nodes, mass = _legendre_panel()
    lengths = np.diff(edges)[:, None]
    angle = (edges[:-1, None] + lengths * (nodes + 1) / 2).ravel()
    weights = (lengths * mass).ravel() * np.sin(angle) ** (d - 2)
    return Rule(angle, weights / weights.sum())
