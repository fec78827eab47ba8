"""Linear-NODE, dU/dt = W_t U, solved exactly for a piecewise-constant W, and the ResNet that tends to it."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from sims.flows.problem import Problem
from sims.kernels.inputs import as_points, require_instance, require_room
from sims.support.arrays import Floats
from sims.support.errors import InputError

_TERMS = 19  # of a series whose term k is at most 1 / k!: the rest is below rounding
_HILBERT = 1 / (1 + np.add.outer(np.arange(_TERMS), np.arange(_TERMS)))


@dataclass(frozen=True)
class LinearFlow:
    """The flow for matrices `W` (pieces, q, q), each of which acts for an equal share of [0, 1]."""

    problem: Problem
    W: Floats
    U: Floats
    """U_1, of shape (q, q)."""
    outputs: Floats
    """B U_1 A x, of shape (N, d_out)."""
    loss: float

    @property
    def norm(self) -> float:
        """The L² norm of W."""
        return math.sqrt(np.vdot(self.W, self.W) / len(self.W))

    def gradient_at(self, t: float) -> Floats:
        """The L² gradient at time t, of shape (q, q). It varies within a piece."""
        if not (isinstance(t, Real) and 0 <= t <= 1):
            raise InputError(f"Expected a time in [0, 1], got {t}.")
        count = len(self._series)
        part = min(int(t * count), count - 1)
        return np.tensordot((t * count - part) ** np.arange(_TERMS), self._series[part], 1)

    @property
    def gradient_norm(self) -> float:
        """The L² norm of the gradient."""
        terms = self._series.reshape(len(self._series), _TERMS, -1)
        return math.sqrt(np.vdot(terms, _HILBERT @ terms) / len(terms))

    @property
    def partial_derivatives(self) -> Floats:
        """The derivative of the loss in each matrix of W: the integral of the gradient over its piece."""
        integrals = np.tensordot(self._series, _HILBERT[0], (1, 0)) / len(self._series)
        return integrals.reshape(len(self.W), -1, *self.U.shape).sum(axis=1)

    @cached_property
    def _series(self) -> Floats:
        """The gradient's Taylor coefficients (parts, terms, q, q), on parts of [0, 1] over which W is small.

        On a piece the gradient solves dG/dt = G Wᵀ - Wᵀ G.
        """
        cuts = 1 + int(2 * np.linalg.norm(self.W, axis=(1, 2)).max() / len(self.W))
        require_room("a series", cuts, self.W.size, _TERMS, remedy="Use a smaller W.")
        steps = np.repeat(self.W, cuts, axis=0) / (cuts * len(self.W))
        before, after = _partial_products(scipy.linalg.expm(steps))
        terms = [after[:-1].mT @ _flow_gradient(self.problem, self.U) @ before[:-1].mT]
        for k in range(1, _TERMS):
            terms.append((terms[-1] @ steps.mT - steps.mT @ terms[-1]) / k)
        return np.stack(terms, axis=1)


class ResNet(NamedTuple):
    """Outputs (N, d_out), the loss, and its exact derivative in each layer's matrix, (depth, q, q)."""

    outputs: Floats
    loss: float
    partial_derivatives: Floats


def exact_flow(problem: Problem, W: ArrayLike) -> LinearFlow:
    """Linear-NODE by matrix exponentials, for W (pieces, q, q), or (q, q) when constant."""
    W = _as_layers(problem, W)
    U = _partial_products(scipy.linalg.expm(W / len(W)))[0][-1]
    ends = problem.starts @ U.T
    return LinearFlow(problem, W, U, ends @ problem.B.T, problem.loss(ends))


def resnet(problem: Problem, W: ArrayLike) -> ResNet:
    """The network B (Id + W_D / D) ... (Id + W_1 / D) A x, for W (D, q, q), and its backpropagation."""
    W = _as_layers(problem, W)
    before, after = _partial_products(np.eye(problem.q) + W / len(W))
    ends = problem.starts @ before[-1].T
    derivatives = after[1:].mT @ _flow_gradient(problem, before[-1]) @ before[:-1].mT / len(W)
    return ResNet(ends @ problem.B.T, problem.loss(ends), derivatives)


def least_loss(problem: Problem) -> float:
    """L*: the least loss of B U A x over all matrices U, also those that no flow reaches."""
    require_instance("problem", problem, Problem)
    inputs, outputs = scipy.linalg.orth(problem.starts), scipy.linalg.orth(problem.B)
    misfit = problem.y - inputs @ (inputs.T @ problem.y @ outputs) @ outputs.T
    return float(np.vdot(misfit, misfit)) / (2 * problem.N)


def compress(problem: Problem) -> Problem:
    """A problem of at most d samples on which a linear model has the same gradient, whatever N is.

    Its loss is lower by a constant, which is L* when A is injective and B is onto.
    """
    require_instance("problem", problem, Problem)
    span = scipy.linalg.orth(problem.x)
    if not span.size:
        raise InputError("Expected inputs that are not all zero: a linear model cannot be trained on them.")
    mix = math.sqrt(span.shape[1] / problem.N) * span.T
    return Problem(problem.A, problem.B, mix @ problem.x, mix @ problem.y)


def _flow_gradient(problem: Problem, U: Floats) -> Floats:
    """The gradient of the loss in U_1."""
    return problem.loss_gradient(problem.starts @ U.T).T @ problem.starts


def _partial_products(factors: Floats) -> tuple[Floats, Floats]:
    """Entry k of each is the product of the first k factors, and of the others. The first acts first."""
    identity = np.eye(factors.shape[-1])
    with np.errstate(over="ignore", invalid="ignore"):
        before = np.array([*itertools.accumulate(factors, lambda U, F: F @ U, initial=identity)])
        after = np.array([*itertools.accumulate(factors[::-1], np.matmul, initial=identity)])[::-1]
    if not np.isfinite(before).all():
        raise InputError("Expected a flow within the range of float64, but it overflows. Use a smaller W.")
    return before, after


def _as_layers(problem: Problem, W: ArrayLike) -> Floats:
    require_instance("problem", problem, Problem)
    W, q = as_points("W", W), problem.q
    if W.ndim > 3 or W.shape[-2:] != (q, q):
        raise InputError(f"Expected W of shape (layers, {q}, {q}) or ({q}, {q}), got {W.shape}.")
    return W.reshape(-1, q, q)
