"""The MNIST flow and its backpropagation in float32 on one CPU core, as a chain of compiled convolutions.

The method is run in Shu and Osher's form, x_{i+1} = Σ_{j≤i} α_ij x_j + h β_i v(x_i), where x_0 starts a step
and x_s ends it. No slope is stored, and each state, like each gradient, is written by a single convolution.
"""

import functools
import math
import weakref
from collections import deque
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from sims.experiments.images.tableaux import Tableau
from sims.experiments.images.toom_cook import GATE, RELU, SUM, TILE, convolution, scratch_size
from sims.experiments.simd import aligned_zeros
from sims.support.arrays import Floats

_COARSE = 2.0**-76
"""Adding and subtracting this rounds to multiples of 2^-100, so that no gradient turns subnormal and slow."""
_NOTHING = np.empty(0, np.float32)


def integrate(z: Tensor, tableau: Tableau, U: Sequence[Tensor], W: Sequence[Tensor]) -> Tensor:
    """Compute `flow.integrate` for float32 tensors on the CPU."""
    batch, channels = z.shape[:2]
    together = max(1, TILE // channels)  # narrow images share a vector, under block-diagonal weights
    packed = _padded(z, together * TILE, 0).reshape(-1, together * channels, 5, 5)
    weights = [_padded(_block_diagonal(w, together), TILE, 1, 2) for w in (*U, *W)]
    end = _Integration.apply(tableau, torch.is_grad_enabled(), _padded(packed, TILE, 1), *weights)
    if end.shape == z.shape:  # slicing would cost a copy on the way back
        return end
    return end[:, : together * channels].reshape(-1, channels, 5, 5)[:batch]


def _padded(tensor: Tensor, multiple: int, *axes: int) -> Tensor:
    gaps = [-size % multiple if axis in axes else 0 for axis, size in enumerate(tensor.shape)]
    return pad(tensor, [n for gap in reversed(gaps) for n in (0, gap)]) if any(gaps) else tensor


def _block_diagonal(weights: Tensor, copies: int) -> Tensor:
    if copies == 1:
        return weights
    identity = weights.new_ones(copies).diag()
    return torch.kron(identity[None, :, :, None, None], weights.contiguous())


@functools.cache
def _shu_osher(tableau: Tableau) -> tuple[Floats, Floats]:
    """α (s, s) and β (s,), for a method in which every stage uses the slope of the one before."""
    stages = len(tableau.b)
    A = np.array([[*row, *[0] * (stages - len(row))] for row in (*tableau.a[1:], tableau.b)], float)
    beta = A.diagonal()
    later = (np.eye(stages) - beta[:, None] * np.linalg.inv(A))[:, :-1]  # the weights of x_1 .. x_{s-1}
    return np.column_stack([1 - later.sum(axis=1), later]).round(12).astype(np.float32), beta


class _Recycler:
    """Hands out the same memory again once it is free: fresh pages would cost a good part of a step."""

    def __init__(self) -> None:
        self._free: deque[Floats] = deque(maxlen=1)

    def take(self, size: int) -> Tensor:
        try:
            memory = self._free.pop()
        except IndexError:
            memory = aligned_zeros(size)
        if memory.size < size:
            memory = aligned_zeros(size)
        loan = memory[:size]
        weakref.finalize(loan, self._free.append, memory)
        return torch.from_numpy(loan)


_TAPES, _WORK = _Recycler(), _Recycler()


def _carve(memory: Tensor, shapes: Sequence[tuple[int, ...]]) -> list[Floats]:
    parts = memory.split([math.prod(shape) for shape in shapes])
    return [part.view(shape).numpy() for part, shape in zip(parts, shapes, strict=True)]


def _as_maps(array: Floats) -> Tensor:
    """The view (image, channel, 5, 5) of an array (image, 25, channel)."""
    return torch.from_numpy(array).unflatten(1, (5, 5)).permute(0, 3, 1, 2)


class _Convolver:
    """Calls the compiled convolutions, whose sums draw on a ring of states."""

    def __init__(self, ring: Floats, scratch: Floats) -> None:
        self.ring, self.scratch = ring, scratch

    def state(self, index: int) -> Floats:
        return self.ring[index % len(self.ring)]

    def __call__(
        self,
        x: Floats,
        w: Floats,
        y: Floats,
        finish: int,
        scale: float = 1.0,
        terms: Floats = _NOTHING,
        start: int = 0,
        partner: Floats | None = None,
        dw: Floats = _NOTHING,
    ) -> None:
        """`terms` weighs the states from `start` on. A `partner` asks for the adjoint."""
        (used,) = terms.nonzero()
        sums = (self.ring, (start + used) % len(self.ring), terms[used])
        adjoint = partner is not None
        convolve = convolution(x.shape[2], y.shape[2])
        convolve(x, w, scale, adjoint, y, finish, *sums, partner if adjoint else y, dw, self.scratch)


class _Integration(torch.autograd.Function):
    """`integrate` for sizes that are multiples of TILE. The weights are the stages' U, then their W."""

    @staticmethod
    def forward(ctx: Any, tableau: Tableau, record: bool, z: Tensor, *weights: Tensor) -> Tensor:
        alpha, beta = ctx.method = _shu_osher(tableau)
        s, L, (B, C) = len(beta), len(weights[0]), z.shape[:2]
        widths = [U.shape[1] for U in weights[:s]]
        # Backpropagation needs the hidden maps, and the states only for the gradient of U.
        states = L * s + 1 if record and any(ctx.needs_input_grad[3 : 3 + s]) else s
        ctx.shapes = [(states, B, 25, C), *((L if record else 1, B, 25, width) for width in widths)]
        ctx.scratch = scratch_size(C, max(widths))
        tape = _TAPES.take(sum(map(math.prod, ctx.shapes)))
        ctx.save_for_backward(tape, *weights)
        ring, *hidden = _carve(tape, ctx.shapes)
        convolve = _Convolver(ring, _WORK.take(ctx.scratch).numpy())
        arrays = [w.detach().numpy() for w in weights]

        _as_maps(ring[0]).copy_(z)
        for n in range(L * s):
            k, i = divmod(n, s)
            h = hidden[i][k if record else 0]
            convolve(convolve.state(n), arrays[i][k].ravel(), h, RELU)
            convolve(h, arrays[s + i][k].ravel(), convolve.state(n + 1), SUM, beta[i] / L, alpha[i], k * s)
        return _as_maps(convolve.state(L * s)).clone()

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, end_gradient: Tensor) -> tuple[Tensor | None, ...]:
        (alpha, beta), (tape, *weights) = ctx.method, ctx.saved_tensors
        z_needed, *needed = ctx.needs_input_grad[2:]
        states, *hidden = _carve(tape, ctx.shapes)
        s, L = len(beta), len(weights[0])
        shapes = [(s, *states.shape[1:]), (max(h[0].size for h in hidden),), (ctx.scratch,)]
        ring, spare, scratch = _carve(_WORK.take(sum(map(math.prod, shapes))), shapes)
        convolve = _Convolver(ring, scratch)
        arrays = [w.detach().numpy() for w in weights]
        gradients = [
            np.empty((L, w[0].size * need), np.float32) for w, need in zip(arrays, needed, strict=True)
        ]

        _as_maps(convolve.state(L * s)).copy_(end_gradient).add_(_COARSE).sub_(_COARSE)
        for n in reversed(range(L * s)):
            k, i = divmod(n, s)
            U, W, h, x = arrays[i][k].ravel(), arrays[s + i][k].ravel(), hidden[i][k], states[n % len(states)]
            dh = spare[: h.size].reshape(h.shape)
            convolve(convolve.state(n + 1), W, dh, GATE, beta[i] / L, partner=h, dw=gradients[s + i][k])
            if n > 0 or z_needed or needed[0]:
                convolve(dh, U, convolve.state(n), SUM, 1.0, alpha[i:, i], n + 1, x, gradients[i][k])
        shaped = (
            torch.from_numpy(g).view(w.shape) if g.size else None
            for g, w in zip(gradients, weights, strict=True)
        )
        return None, None, _as_maps(ring[0]).clone() if z_needed else None, *shaped
