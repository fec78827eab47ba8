"""The flow of Barboni's MNIST experiment (appendix A.1): an ODE on 5×5 maps with a convolutional field."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d

from sims.experiments.images.settings import MODELS
from sims.experiments.images.tableaux import TABLEAUX, Tableau
from sims.support.errors import InputError

SIDE = 5


class Flow(nn.Module):
    """The map z(0) ↦ z(1) of z' = v_t(z), in L = `layers` steps of `method`, on (batch, C, 5, 5) tensors.

    The field is W_k ⋆ ReLU(U_k ⋆ z) at t = k/L, for k = 0..L, and affine in t in between. `W` has shape
    (L + 1, C, C, 3, 3) and starts at 0. With "rkhs", `U` is one fixed convolution, of shape (1, C, C, 3, 3),
    Gaussian with variance 1/(3C). With "shl" it has the shape of `W`, is trained, and starts as a torch
    convolution does: uniform with variance 1/(27C).

    `extrapolate` reads the RKHS field as the authors' release does: between t = k/L and (k + 1)/L, for k ≥ 1,
    it continues the line through W_{k-1} and W_k. As in the release, it leaves the SHL field alone.

    Float32 on the CPU runs in compiled kernels, on one core, and can be differentiated once. There, with
    C ≤ 8, images share vector registers, so a NaN in one image spreads to its neighbours in the batch.
    """

    def __init__(
        self,
        model: str,
        layers: int,
        channels: int,
        method: str,
        generator: torch.Generator,
        extrapolate: bool = False,
    ):
        super().__init__()
        for name, choice, choices in (("model", model, MODELS), ("method", method, TABLEAUX)):
            if choice not in choices:
                raise InputError(f"Expected the {name} to be one of {', '.join(choices)}, got {choice!r}.")
        if layers < 1 or channels < 1:
            raise InputError(f"Expected at least 1 layer and 1 channel, got {layers} and {channels}.")
        self.model, self.layers, self.channels, self.extrapolate = model, layers, channels, extrapolate
        self.tableau = TABLEAUX[method]
        shape = (layers + 1, channels, channels, 3, 3)
        self.U: Tensor
        if model == "rkhs":
            self.U = nn.Buffer(torch.randn(1, *shape[1:], generator=generator) / (3 * channels) ** 0.5)
        else:
            bound = (9 * channels) ** -0.5
            self.U = nn.Parameter(torch.empty(shape).uniform_(-bound, bound, generator=generator))
        self.W = nn.Parameter(torch.zeros(shape))

    def forward(self, z: Tensor) -> Tensor:
        """z(1), which need not be contiguous. Channels-last is the fastest memory order for z(0)."""
        if z.shape[1:] != (self.channels, SIDE, SIDE):
            raise InputError(
                f"Expected maps of shape (batch, {self.channels}, {SIDE}, {SIDE}), got {tuple(z.shape)}."
            )
        U, W = zip(*map(self._weights_at, self.tableau.c), strict=True)
        cpu_float32 = all(t.is_cpu and t.dtype == torch.float32 for t in (z, self.W))
        if cpu_float32 and len(z) and not torch.is_autocast_enabled("cpu"):
            from sims.experiments.images import flow_cpu  # loads numba

            return flow_cpu.integrate(z, self.tableau, U, W)
        return integrate(z, self.tableau, U, W)

    def _weights_at(self, fraction: float) -> tuple[Tensor, Tensor]:
        """For k = 0..L-1, the U and the W that make the field at t = (k + fraction)/L a single block."""
        U, W = self.U.expand_as(self.W), self.W
        if fraction in (0, 1):
            return (U[1:], W[1:]) if fraction else (U[:-1], W[:-1])
        if self.model == "shl":
            side_by_side = torch.cat([(1 - fraction) * W[:-1], fraction * W[1:]], dim=2)
            return torch.cat([U[:-1], U[1:]], dim=1), side_by_side
        if self.extrapolate:
            return U[:-1], torch.cat([W[:1].lerp(W[1:2], fraction), W[:-2].lerp(W[1:-1], 1 + fraction)])
        return U[:-1], W[:-1].lerp(W[1:], fraction)


def integrate(z: Tensor, tableau: Tableau, U: Sequence[Tensor], W: Sequence[Tensor]) -> Tensor:
    """Carry z from t = 0 to 1, on any device. Stage i of step k has the field W[i][k] ⋆ ReLU(U[i][k] ⋆ z)."""
    layers = len(W[0])

    def advanced(z: Tensor, coefficients: Sequence[float], slopes: Sequence[Tensor]) -> Tensor:
        for coefficient, slope in zip(coefficients, slopes, strict=True):
            if coefficient:
                z = z.add(slope, alpha=coefficient / layers)
        return z

    stages = [(row, u.unbind(), w.unbind()) for row, u, w in zip(tableau.a, U, W, strict=True)]
    z = z.contiguous(memory_format=torch.channels_last)
    for k in range(layers):
        slopes: list[Tensor] = []
        for row, u, w in stages:
            hidden = conv2d(advanced(z, row, slopes), u[k], padding=1).relu_()
            slopes.append(conv2d(hidden, w[k], padding=1))
        z = advanced(z, tableau.b, slopes)
    return z
