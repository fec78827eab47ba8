"""Gauss-Legendre collocation on [0, 1].

Run backward, the method is its own discrete adjoint, so a gradient that is computed with it is both an
approximation of the continuous gradient and the exact gradient of the computed loss.
"""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sims.kernels.inputs import as_floats, as_vector, require_count
from sims.support.arrays import Floats
from sims.support.errors import InputError

ROUNDING = 64 * float(np.finfo(float).eps)
"""The relative accuracy to which the collocation equations are solved."""

MOST_NODES = 2**14
MOST_ORDER = 128
_MOST_ITERATIONS = 80

Field: TypeAlias = Callable[[Floats], Floats]
"""Maps states at the nodes of one piece, (order, N, q), to velocities of the same shape."""


class UnresolvedFlowError(InputError):
    """The vector field is too strong, or too rough, for the time grid."""


@dataclass(frozen=True)
class TimeGrid:
    """`order` Gauss nodes between each two `breaks`. Values at the nodes define a piecewise polynomial."""

    breaks: tuple[float, ...] = (0.0, 1.0)
    order: int = 12

    def __post_init__(self) -> None:
        require_count("order", self.order)
        breaks = tuple(as_vector("breaks", self.breaks).tolist())
        if breaks[:1] + breaks[-1:] != (0, 1) or not all(a < b for a, b in itertools.pairwise(breaks)):
            raise InputError(f"Expected breaks that increase from 0 to 1, got {self.breaks}.")
        _require_size(len(breaks) - 1, self.order)
        object.__setattr__(self, "breaks", breaks)

    @classmethod
    def uniform(cls, pieces: int, order: int = 12) -> "TimeGrid":
        """Pieces of equal length."""
        require_count("pieces", pieces)
        _require_size(pieces, 1)
        return cls(tuple(np.arange(pieces + 1) / pieces), order)

    @cached_property
    def lengths(self) -> Floats:
        """The length of each piece."""
        return np.diff(self.breaks)

    @cached_property
    def nodes(self) -> Floats:
        """The times of all the nodes, ascending."""
        return (np.array(self.breaks[:-1])[:, None] + self.lengths[:, None] * _rule(self.order).nodes).ravel()

    @cached_property
    def weights(self) -> Floats:
        """The quadrature weight of each node."""
        return (self.lengths[:, None] * _rule(self.order).weights).ravel()

    @cached_property
    def pieces(self) -> list[slice]:
        """Where the nodes of each piece lie in `nodes`."""
        return [slice(i * self.order, (i + 1) * self.order) for i in range(len(self.lengths))]

    @cached_property
    def finer(self) -> "TimeGrid":
        """The same pieces with twice the order."""
        return TimeGrid(self.breaks, 2 * self.order)

    @cached_property
    def split(self) -> "TimeGrid":
        """Each piece cut in two."""
        return TimeGrid(tuple(np.union1d(self.breaks, self.breaks[1:] - self.lengths / 2)), self.order)

    def join(self, other: "TimeGrid") -> "TimeGrid":
        """The coarsest grid that holds the piecewise polynomials of both."""
        return TimeGrid(tuple(np.union1d(self.breaks, other.breaks)), max(self.order, other.order))

    def interpolate(self, values: Floats, times: ArrayLike) -> Floats:
        """The piecewise polynomial through `values` (nodes, ...) at `times`, continuous from the right."""
        t = np.atleast_1d(as_floats("times", times))
        if t.ndim != 1 or not ((t >= 0) & (t <= 1)).all():
            raise InputError(f"Expected a time, or a list of times, in [0, 1], got {times!r}.")
        return _combine(values, *_stencils(self, t))

    def resample(self, values: Floats, onto: "TimeGrid") -> Floats:
        """`interpolate` at the nodes of another grid."""
        return _combine(values, *_node_stencils(self, onto))


class Path(NamedTuple):
    """The solution of an ODE: `start` and `end` (N, q) at times 0 and 1, `inside` (nodes, N, q) between."""

    start: Floats
    inside: Floats
    end: Floats

    def stacked(self) -> Floats:
        """All three in order of time, of shape (nodes + 2, N, q)."""
        return np.concatenate([self.start[None], self.inside, self.end[None]])


def integrate(
    grid: TimeGrid,
    field_on: Callable[[slice], Field],
    given: Floats,
    *,
    backward: bool = False,
    guess: Floats | None = None,
    noise: float = 0.0,
) -> Path:
    """Solve dz/dt = f(z) with z = `given` at time 0, or, if `backward`, dz/dt = -f(z) from time 1.

    `field_on(piece)` is f at the nodes of that piece. `guess` (nodes, N, q) only saves iterations.
    `noise` is how far rounding inside f can move a point.
    """
    rule = _rule(grid.order)
    integrals = rule.weights - rule.integrals if backward else rule.integrals
    inside = np.empty((len(grid.nodes), *given.shape))
    edge = given
    with np.errstate(over="ignore", invalid="ignore"):
        for piece, length in list(zip(grid.pieces, grid.lengths, strict=True))[:: -1 if backward else 1]:
            shift = np.zeros_like(inside[piece]) if guess is None else guess[piece] - edge
            floor = shift.size * (noise + ROUNDING * np.abs(edge).max()) ** 2
            inside[piece], velocity = _fixed_point(field_on(piece), length * integrals, edge, shift, floor)
            edge = edge + (length * rule.weights @ velocity).reshape(edge.shape)
    return Path(edge, inside, given) if backward else Path(given, inside, edge)


def _fixed_point(
    field: Field, integrals: Floats, edge: Floats, shift: Floats, floor: float
) -> tuple[Floats, Floats]:
    """Picard iteration at all the nodes of a piece at once, until it settles or stalls under `floor`."""
    previous = math.inf
    for _ in range(_MOST_ITERATIONS):
        velocity = field(edge + shift).reshape(len(shift), -1)
        better = (integrals @ velocity).reshape(shift.shape)
        shift -= better
        change, size = float(np.vdot(shift, shift)), float(np.vdot(better, better))
        if not math.isfinite(change + size):
            break
        if change <= ROUNDING**2 * size or previous <= change <= floor + ROUNDING**2 * size:
            return edge + better, velocity
        shift, previous = better, change
    raise UnresolvedFlowError(
        "Expected a flow that the time grid resolves, but the iteration on one piece does not settle. "
        "Use more pieces or, in a descent, a smaller step."
    )


class _Rule(NamedTuple):
    nodes: Floats
    weights: Floats
    to_legendre: Floats  # from values at the nodes to Legendre coefficients
    integrals: Floats  # from values at the nodes to integrals from 0 to each node


@cache
def _rule(order: int) -> _Rule:
    legendre = np.polynomial.legendre
    x, w = legendre.leggauss(order)
    to_legendre = np.linalg.inv(legendre.legvander(x, order - 1))
    integrals = legendre.legvander(x, order) @ legendre.legint(to_legendre, lbnd=-1, scl=0.5)
    return _Rule((x + 1) / 2, w / 2, to_legendre, integrals)


def _stencils(grid: TimeGrid, bases: Floats, offsets: Floats | float = 0.0) -> tuple[Floats, Floats]:
    """For each time `bases + offsets`, the index of its piece and the weights of that piece's nodes.

    The two parts stay apart, because their sum has too few digits to place a node in a very short piece.
    """
    piece = np.searchsorted(grid.breaks[1:-1], bases + offsets, side="right")
    x = 2 * (bases - np.take(grid.breaks, piece) + offsets) / grid.lengths[piece] - 1
    return piece, np.polynomial.legendre.legvander(x, grid.order - 1) @ _rule(grid.order).to_legendre


@lru_cache(maxsize=32)
def _node_stencils(grid: TimeGrid, onto: TimeGrid) -> tuple[Floats, Floats]:
    offsets = np.outer(onto.lengths, _rule(onto.order).nodes).ravel()
    return _stencils(grid, np.repeat(onto.breaks[:-1], onto.order), offsets)


def _combine(values: Floats, piece: Floats, weights: Floats) -> Floats:
    order = weights.shape[1]
    by_piece = values.reshape(len(values) // order, order, values[0].size)
    flat = weights @ by_piece[0] if len(by_piece) == 1 else weights[:, None] @ by_piece[piece]
    return flat.reshape(len(piece), *values.shape[1:])


def _require_size(pieces: int, order: int) -> None:
    if order > MOST_ORDER or pieces * order > MOST_NODES:
        raise InputError(
            f"Expected an order of at most {MOST_ORDER} and at most {MOST_NODES} nodes, got {pieces} pieces "
            f"of order {order}. An error estimate doubles the order: start from a coarser grid."
        )
