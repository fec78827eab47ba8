"""The instances of RKHS-NODE over which the estimates of section C are searched.

A few numbers set the regime, and a seed fills in the rest. Random fields stay far from the bounds, so two
of the three shapes of field are those that attain them: a bump moves a point the fastest, and a dipole
pulls two neighbours apart the fastest.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sims.flows import KernelControl, Problem, Solution, TimeGrid
from sims.kernels import Kernel
from sims.support.arrays import Floats
from sims.support.seeds import generator
from theory import Choice, Integer, Real, Seed

SHAPES = ("bump", "dipole", "random")

FLOWS: dict[str, Any] = {
    "q": Integer(1, 3),
    "N": Integer(1, 4),
    "nu": Choice(math.inf, 2.5),
    "sigma": Real(0.01, 2, log=True),
    "shape": Choice(*SHAPES),
    "size": Real(0.01, 1, log=True),
    "spread": Real(0.01, 4, log=True),
    "gain": Real(0.3, 3, log=True),
    "skew": Real(1, 3, log=True),
    "misfit": Real(0.01, 100, log=True),
    "seed": Seed(),
}
"""The spaces of the arguments of `build`."""

SEVERAL: dict[str, Any] = FLOWS | {"N": Integer(2, 4)}
"""The same, for a statement about the distance between two inputs."""

PAIRS: dict[str, Any] = FLOWS | {"change": Choice(*SHAPES), "gap": Real(0.01, 2, log=True)}
"""The spaces of the arguments of `two_flows`."""


class Instance(NamedTuple):
    kernel: Kernel
    problem: Problem
    v: KernelControl
    rng: np.random.Generator

    def field(self, shape: str, size: float) -> KernelControl:
        """A further control of that norm, near the first input."""
        return _field(self.kernel, self.problem.starts[0], shape, size, self.rng)

    def solve(self) -> Solution:
        return Solution.on_grid(self.problem, self.v)


class Pair(NamedTuple):
    """The flows of two controls of norm at most R that are `distance` apart."""

    kernel: Kernel
    flow: Solution
    other: Solution
    R: float
    distance: float


def build(
    *,
    q: int,
    N: int,
    nu: float,
    sigma: float,
    shape: str,
    size: float,
    spread: float,
    gain: float,
    skew: float,
    misfit: float,
    seed: int,
    offset: float | None = None,
) -> Instance:
    """N inputs about `spread` kernel lengths apart, and a control of norm `size`.

    A and B have random ranks and condition numbers up to `skew`, and B has norm `gain`. The targets lie
    `misfit` from the outputs of the zero control. An `offset` makes A and B square, moves the inputs that
    far from the origin, and puts the targets near Ax instead.
    """
    rng, kernel = generator(seed, "flow"), Kernel(nu, sigma)
    d, d_out = rng.integers(1, q + 1, 2) if offset is None else (q, q)
    A, B = _tall(q, d, skew, rng) * rng.uniform(0.8, 1.25), _tall(q, d_out, skew, rng).T * gain
    x = separated_inputs(N, d, spread / sigma, rng) + (offset or 0)
    signs = {"bump": np.ones(N), "dipole": (-1.0) ** np.arange(N)}
    errors = np.outer(signs[shape], _unit(d_out, rng)) if shape in signs else rng.standard_normal((N, d_out))
    y = (x @ A.T @ B.T if offset is None else x @ A.T) + misfit * errors
    return Instance(kernel, Problem(A, B, x, y), _field(kernel, A @ x[0], shape, size, rng), rng)


def two_flows(*, change: str, gap: float, **flow: Any) -> Pair:
    """The instance of `build`, and a second control that differs by a field `gap` times as large."""
    instance = build(**flow)
    distance = gap * flow["size"]
    other = instance.v + instance.field(change, distance)
    R = max(flow["size"], other.norm())
    return Pair(instance.kernel, instance.solve(), Solution.on_grid(instance.problem, other), R, distance)


def separated_inputs(N: int, d: int, delta: float, rng: np.random.Generator) -> Floats:
    """A crooked chain of N points in R^d, from the origin, whose links are one to two times `delta` long."""
    links = np.column_stack([rng.uniform(1, 1.3, N), rng.uniform(-1, 1, (N, d - 1))])
    return delta * (np.cumsum(links, axis=0) - links[0])


def lengths(vectors: Floats) -> Floats:
    """Euclidean norms along the last axis."""
    return np.linalg.norm(vectors, axis=-1)


def _field(kernel: Kernel, at: Floats, shape: str, size: float, rng: np.random.Generator) -> KernelControl:
    grid, q = TimeGrid(), len(at)
    direction = _unit(q, rng)
    if shape == "bump":
        offsets, coefficients = rng.uniform(-1, 1, (1, q)) ** 3, direction[None]
    elif shape == "dipole":
        offsets = np.outer([0.05, -0.05], _unit(q, rng))
        coefficients = np.outer([1, -1], direction)
    else:
        offsets = rng.standard_normal((3, q))
        coefficients = np.einsum("tk,kmq->tmq", np.vander(2 * grid.nodes - 1, 3), rng.normal(size=(3, 3, q)))
    v = KernelControl(kernel, at + offsets / kernel.sigma, coefficients, grid)
    return size / v.norm() * v


def _unit(q: int, rng: np.random.Generator) -> Floats:
    vector = rng.standard_normal(q)
    return vector / lengths(vector)


def _tall(q: int, d: int, skew: float, rng: np.random.Generator) -> Floats:
    """A matrix (q, d) whose singular values fall from 1 to 1 / skew."""
    return np.linalg.qr(rng.standard_normal((q, d))).Q * skew ** -(np.arange(d) / max(d - 1, 1))
