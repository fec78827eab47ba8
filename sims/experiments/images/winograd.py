"""3×3 convolutions of small, wide maps on the CPU, with a quarter of the products between channels.

Winograd's F(4×4, 3×3) evaluates each 6×6 patch and each filter at 36 points, mixes the channels point by
point, and interpolates 4×4 outputs. Each of these steps is a matrix product on channels-last maps. NumPy
computes them, because the BLAS in torch's wheels runs at a third of its speed on AMD processors.
"""

from functools import cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import conv2d

from sims.support.arrays import Floats

POINTS = (0, 1, -1, 0.5, -2)  # And ∞. These round less than 0, ±1, ±2.
TILE = 4
SPECTRUM = (TILE + 2) ** 2
TILES_AT_ONCE = 256
"""Enough rows for a full-speed product, and few enough for the transformed maps to stay in the cache."""


def convolve(x: Tensor, weight: Tensor) -> Tensor:
    """`conv2d(x, weight, padding=1)`, by Winograd's method where that is the faster one."""
    batch, channels, height, width = x.shape
    pays = height == width in (4, 8) and channels >= 128 and batch * height * width >= 1024
    exact = x.device.type == "cpu" and x.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    return winograd(x, weight) if pays and exact else conv2d(x, weight, padding=1)


def winograd(x: Tensor, weight: Tensor) -> Tensor:
    """`conv2d(x, weight, padding=1)` for float32 square maps whose side is a multiple of 4."""
    return _Winograd.apply(x, weight)


class _Winograd(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        patches, outputs, _ = _transforms(x.shape[-1])
        y = _empty(x, len(weight))
        maps, results, spectra = _pixels(x), _pixels(y), _spectra(weight).transpose(0, 2, 1)
        with np.errstate(all="ignore"):
            for part in _parts(x):
                _mix(_by_point(patches @ maps[part]), spectra, outputs, results[part])
        return y

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor, Tensor | None]:  # type: ignore[override]
        x, weight = ctx.saved_tensors
        patches, outputs, filters = _transforms(x.shape[-1])
        dx, trained = _empty(x, x.shape[1]), ctx.needs_input_grad[1]
        maps, dmaps, dresults, spectra = _pixels(x), _pixels(dx), _pixels(dy), _spectra(weight)
        dtaps = np.zeros((9, spectra[0].size), np.float32)
        with np.errstate(all="ignore"):
            for part in _parts(x):
                dmixed = _by_point(outputs.T @ dresults[part])
                _mix(dmixed, spectra, patches.T, dmaps[part])
                if trained:
                    dspectra = dmixed.transpose(0, 2, 1) @ _by_point(patches @ maps[part])
                    dtaps += filters.T @ dspectra.reshape(SPECTRUM, -1)
        dweight = torch.from_numpy(dtaps).view(3, 3, *weight.shape[:2]).permute(2, 3, 0, 1)
        return dx, dweight if trained else None


def _mix(points: Floats, spectra: Floats, transform: Floats, out: Floats) -> None:
    """Multiply (36, tiles, C) by (36, C, C'), and transform each image's share into `out`."""
    mixed = np.empty((len(out), transform.shape[1], out.shape[2]), np.float32)
    np.matmul(points, spectra, out=_by_point(mixed))
    np.matmul(transform, mixed, out=out)


def _by_point(transformed: Floats) -> Floats:
    """(images, tiles of an image × 36, C) seen as (36, tiles, C)."""
    return transformed.reshape(-1, SPECTRUM, transformed.shape[2]).transpose(1, 0, 2)


def _spectra(weight: Tensor) -> Floats:
    """The filters at the 36 points: (36, C', C)."""
    taps = weight.detach().permute(2, 3, 0, 1).reshape(9, -1).numpy()
    with np.errstate(all="ignore"):
        return (_transforms(TILE)[2] @ np.ascontiguousarray(taps)).reshape(SPECTRUM, *weight.shape[:2])


def _pixels(x: Tensor) -> Floats:
    """(batch, pixels, C); a view if `x` is channels-last."""
    return x.detach().permute(0, 2, 3, 1).contiguous().flatten(1, 2).numpy()


def _empty(x: Tensor, channels: int) -> Tensor:
    return torch.empty(len(x), channels, *x.shape[2:], memory_format=torch.channels_last)


def _parts(x: Tensor) -> list[slice]:
    images = max(1, TILES_AT_ONCE // (x.shape[-1] // TILE) ** 2)
    return [slice(start, start + images) for start in range(0, len(x), images)]


@cache
def _transforms(side: int) -> tuple[Floats, Floats, Floats]:
    """From a map's pixels to its tiles' points, from those to the output's pixels, and from taps to points.

    A correlation is the transpose of a product of polynomials, which Toom and Cook compute by evaluating
    both factors and interpolating. The padding's zeros are columns that the first matrix leaves out.
    """

    def evaluation(terms: int) -> Floats:
        return np.vstack([np.vander(POINTS, terms, increasing=True), np.eye(terms)[-1]])

    def in_both_directions(by_tile: Floats) -> Floats:
        return np.einsum("spy,tqx->stpqyx", by_tile, by_tile).reshape(-1, side**2).astype(np.float32)

    starts = range(0, side, TILE)
    interpolation = np.linalg.inv(evaluation(TILE + 2)).T
    patches = np.stack([interpolation @ np.eye(TILE + 2, side, start - 1) for start in starts])
    outputs = np.stack([evaluation(TILE) @ np.eye(TILE, side, start) for start in starts])
    filters = np.kron(evaluation(3), evaluation(3)).astype(np.float32)
    return in_both_directions(patches), in_both_directions(outputs).T, filters
