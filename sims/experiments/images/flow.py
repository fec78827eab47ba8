"""The flow of Barboni's MNIST experiment (appendix A.1): an ODE on 5×5 maps with a convolutional field."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d

from sims.experiments.images.tableaux import TABLEAUX
from sims.support.errors import InputError

MODELS = ("rkhs", "shl")
SIDE = 5


class Flow(nn.Module):
    """The map z(0) ↦ z(1) of z' = v_t(z), in L = `layers` steps of `method`, on (batch, C, 5, 5) tensors.

    The field is W_k ⋆ ReLU(U_k ⋆ z) at t = k/L, for k = 0..L, and affine in t in between. `W` has shape
    (L + 1, C, C, 3, 3) and starts at 0. With "shl", `U` has that shape too and is trained; with "rkhs" it is
    one fixed convolution, of shape (1, C, C, 3, 3). Its entries are Gaussian with variance 1/(3C).
    """

    def __init__(self, model: str, layers: int, channels: int, method: str, generator: torch.Generator):
        super().__init__()
        for name, choice, choices in (("model", model, MODELS), ("method", method, TABLEAUX)):
            if choice not in choices:
                raise InputError(f"Expected the {name} to be one of {', '.join(choices)}, got {choice!r}.")
        if layers < 1 or channels < 1:
            raise InputError(f"Expected at least 1 layer and 1 channel, got {layers} and {channels}.")
        self.model, self.layers, self.channels, self.method = model, layers, channels, method
        shape = (channels, channels, 3, 3)
        U = torch.randn(layers + 1 if model == "shl" else 1, *shape, generator=generator)
        U /= (3 * channels) ** 0.5
        self.U = nn.Parameter(U) if model == "shl" else nn.Buffer(U)
        self.W = nn.Parameter(torch.zeros(layers + 1, *shape))

    def forward(self, z: Tensor) -> Tensor:
        if z.shape[1:] != (self.channels, SIDE, SIDE):
            raise InputError(
                f"Expected maps of shape (batch, {self.channels}, {SIDE}, {SIDE}), got {tuple(z.shape)}."
            )
        return self.with_convolutions(z)

    def with_convolutions(self, z: Tensor) -> Tensor:
        """The flow by torch's own convolutions, for any device and dtype."""
        a, b, c = TABLEAUX[self.method]
        fields = [self._weights_at(fraction) for fraction in c]
        z = z.contiguous(memory_format=torch.channels_last)
        for k in range(self.layers):
            slopes: list[Tensor] = []
            for row, (U, W) in zip(a, fields, strict=True):
                hidden = conv2d(self._advanced(z, row, slopes), U[k], padding=1).relu_()
                slopes.append(conv2d(hidden, W[k], padding=1))
            z = self._advanced(z, b, slopes)
        return z.contiguous()

    def _advanced(self, z: Tensor, coefficients: Sequence[float], slopes: Sequence[Tensor]) -> Tensor:
        for coefficient, slope in zip(coefficients, slopes, strict=True):
            if coefficient:
                z = z.add(slope, alpha=coefficient / self.layers)
        return z

    def _weights_at(self, fraction: float) -> tuple[Sequence[Tensor], Sequence[Tensor]]:
        """For k = 0..L-1, the U and the W that make the field at t = (k + fraction)/L a single block."""
        U, W = self.U, self.W
        if self.model == "rkhs":
            return [U[0]] * self.layers, torch.lerp(W[:-1], W[1:], fraction).unbind()
        if fraction in (0, 1):
            used = slice(1, None) if fraction else slice(-1)
            return U[used].unbind(), W[used].unbind()
        side_by_side = torch.cat([(1 - fraction) * W[:-1], fraction * W[1:]], dim=2)
        return torch.cat([U[:-1], U[1:]], dim=1).unbind(), side_by_side.unbind()
