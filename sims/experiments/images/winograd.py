"""Padded 3×3 convolutions on the CPU, with a quarter of the products between channels.

Winograd's F(4×4, 3×3) evaluates each 6×6 patch and each filter at 36 points, mixes the channels point by
point, and interpolates a tile of 4×4 outputs. On channels-last maps each of these steps is a batch of matrix
products whose rows are scattered in memory, so one compiled product does them all.
"""

from typing import Any, NamedTuple, no_type_check

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor
from torch.autograd.function import once_differentiable

from sims.experiments import simd
from sims.experiments.simd import LANES, fma, listed, load, scalars, store, zeros
from sims.support.arrays import Floats

TILE = 4
CHANNEL_MULTIPLE = 64
TILES_AT_ONCE = 128
"""Enough rows for a full-speed product, and few enough for the transformed maps to stay in the cache."""

_ROWS, _VECTORS = 4, simd.REGISTERS // 8


def _evaluation(terms: int) -> Floats:
    """From a polynomial's coefficients to its values at five points and at ∞."""
    return np.vstack([np.vander([0, 1, -1, 1 / 2, -2], terms, increasing=True), np.eye(terms)[-1]])


# A correlation is the transpose of a product of polynomials: evaluate both factors, then interpolate.
_PATCH, _FILTER, _TILE = (
    np.kron(matrix, matrix).astype(np.float32)
    for matrix in (np.linalg.inv(_evaluation(TILE + 2)).T, _evaluation(3), _evaluation(TILE))
)
_POINTS = len(_PATCH)


def suits(x: Tensor, weight: Tensor) -> bool:
    """Whether `convolve` takes these maps and filters."""
    sizes_fit = not any([*(n % TILE for n in x.shape[2:]), *(n % CHANNEL_MULTIPLE for n in weight.shape[:2])])
    plain_floats = all(tensor.is_cpu and tensor.dtype == torch.float32 for tensor in (x, weight))
    return sizes_fit and plain_floats and x.numel() > 0 and weight.shape[1:] == (x.shape[1], 3, 3)


def convolve(x: Tensor, weight: Tensor) -> Tensor:
    """`conv2d(x, weight, padding=1)` in channels-last order, on one core."""
    if not suits(x, weight):
        raise ValueError(f"Expected float32 sizes that `suits` accepts, got {x.shape} and {weight.shape}.")
    return _Convolution.apply(x, weight)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return _convolved(x, weight)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor, Tensor | None]:
        x, weight = ctx.saved_tensors
        dweight = _filter_gradient(x, dy) if ctx.needs_input_grad[1] else None
        return _convolved(dy, weight.flip(2, 3).transpose(0, 1)), dweight


class _Matrices(NamedTuple):
    """Row i of matrix b starts at `values[rows[b, i]]`, and its entries are `step` apart."""

    values: Floats
    rows: np.ndarray
    width: int
    step: int = 1

    @classmethod
    def blank(cls, count: int, height: int, width: int) -> "_Matrices":
        """Zeros. A spare cache line after each row and each matrix spreads them over the cache's sets."""
        pitch = width + 16
        rows = np.add.outer(np.arange(count) * (height * pitch + 16), np.arange(height) * pitch)
        return cls(simd.aligned_zeros(rows[-1, -1] + pitch), rows, width)

    @classmethod
    def within(cls, array: Floats) -> "_Matrices":
        """The matrices of a contiguous array of three dimensions."""
        rows = np.arange(0, array.size, array.shape[2]).reshape(array.shape[:2])
        return cls(array.reshape(-1), rows, array.shape[2])

    def at(self, rows: np.ndarray) -> "_Matrices":
        return self._replace(rows=rows)

    def regrouped(self) -> "_Matrices":
        """Matrix i is made of the rows i of all the matrices."""
        return self.at(self.rows.T)

    def transposed(self) -> "_Matrices":
        """For evenly spaced rows."""
        columns = self.rows[:, :1] + np.arange(self.width)
        return _Matrices(self.values, columns, self.rows.shape[1], int(np.ptp(self.rows[0, :2])))


def _convolved(x: Tensor, weight: Tensor) -> Tensor:
    outputs, inputs = weight.shape[:2]
    y = torch.empty(len(x), outputs, *x.shape[2:], memory_format=torch.channels_last)
    taps = _Matrices.within(weight.detach().permute(2, 3, 1, 0).contiguous().flatten(0, 1).numpy())
    filters = _Matrices.blank(_POINTS, inputs, outputs)
    _multiply(_constant(_FILTER), taps.regrouped(), filters.regrouped())
    patches, tiles = _Patches(x), _windows(y, 0)
    mixed = _Matrices.blank(_POINTS, TILES_AT_ONCE, outputs)
    for part in patches.parts:
        points = patches.at_points(part)
        products = mixed.at(mixed.rows[:, : points.rows.shape[1]])
        _multiply(points, filters, products)
        _multiply(_constant(_TILE.T), products.regrouped(), tiles.at(tiles.rows[part]))
    return y


def _filter_gradient(x: Tensor, dy: Tensor) -> Tensor:
    inputs, outputs = x.shape[1], dy.shape[1]
    patches, tiles = _Patches(x), _windows(dy, 0)
    dmixed, dfilters = (_Matrices.blank(_POINTS, height, outputs) for height in (TILES_AT_ONCE, inputs))
    for part in patches.parts:
        points = patches.at_points(part)
        dproducts = dmixed.at(dmixed.rows[:, : points.rows.shape[1]])
        _multiply(_constant(_TILE), tiles.at(tiles.rows[part]), dproducts.regrouped())
        _multiply(points.transposed(), dproducts, dfilters, add=True)
    dtaps = torch.empty(9, inputs, outputs)
    _multiply(_constant(_FILTER.T), dfilters.regrouped(), _Matrices.within(dtaps.numpy()).regrouped())
    return dtaps.view(3, 3, inputs, outputs).permute(3, 2, 0, 1)


class _Patches:
    """The 6×6 patches of some maps, to be transformed a few at a time."""

    def __init__(self, x: Tensor):
        self._pixels = _windows(x, 1)
        self._points = _Matrices.blank(_POINTS, TILES_AT_ONCE, x.shape[1])
        count = len(self._pixels.rows)
        self.parts = [slice(start, start + TILES_AT_ONCE) for start in range(0, count, TILES_AT_ONCE)]

    def at_points(self, part: slice) -> _Matrices:
        """For each point, a matrix (patches, channels). The next call overwrites it."""
        pixels = self._pixels.at(self._pixels.rows[part])
        points = self._points.at(self._points.rows[:, : len(pixels.rows)])
        _multiply(_constant(_PATCH), pixels, points.regrouped())
        return points


def _windows(x: Tensor, margin: int) -> _Matrices:
    """For each tile with its margin, a matrix (pixels, channels). A pixel of the padding has position -1."""
    maps = x.detach().permute(0, 2, 3, 1).contiguous().numpy()
    positions = np.arange(0, maps.size, maps.shape[3]).reshape(maps.shape[:3])
    padded = np.pad(positions, [(0, 0), (margin, margin), (margin, margin)], constant_values=-1)
    side = TILE + 2 * margin
    windows = sliding_window_view(padded, (side, side), (1, 2))[:, ::TILE, ::TILE]
    return _Matrices(maps.reshape(-1), windows.reshape(-1, side**2).copy(), maps.shape[3])


def _constant(matrix: Floats) -> _Matrices:
    return _Matrices.within(np.ascontiguousarray(matrix)[None])


def _multiply(a: _Matrices, b: _Matrices, c: _Matrices, add: bool = False) -> None:
    """c = a @ b, or c += a @ b. One matrix in `a` serves all those of `b`."""
    height = c.rows.shape[1]
    whole_blocks = np.minimum(np.arange(height + -height % _ROWS), height - 1)  # The last row is repeated.
    a_rows, c_rows = (m.rows.take(whole_blocks, axis=1) for m in (a, c))
    b_rows = np.ascontiguousarray(b.rows)
    _products(a.values, a_rows, a.step, b.values, b_rows, c.values, c_rows, c.width, add)


@simd.kernel
@no_type_check
def _products(a, a_rows, a_step, b, b_rows, c, c_rows, width, add):
    count, height = c_rows.shape
    for n in range(count):
        for j in range(0, width, _VECTORS * LANES):
            for i in range(0, height, _ROWS):
                left = listed(a_rows, n % len(a_rows) * height + i, _ROWS, 0, 1)
                target = listed(c_rows, n * height + i, _ROWS, 0, 1)
                sums = load(c, target, j, _VECTORS) if add else zeros(_ROWS, _VECTORS)
                for k in range(b_rows.shape[1]):
                    row = b_rows[n, k]
                    if row >= 0:
                        sums = fma(scalars(a, left, k * a_step), load(b, row, j, _VECTORS), sums)
                store(c, target, j, sums)
