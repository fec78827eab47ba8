"""Gaussian and Laplace kernels of width t and mass 1, on the line and on the sphere."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import inputs
from sims.sphere.zonal import funk_hecke
from sims.support.arrays import Floats
from sims.support.errors import InputError


@dataclass(frozen=True)
class RadialKernel:
    """The kernels proportional to shape(|x - y| / t). On the sphere |x - y| is the chord, not the angle.

    `shape` has mass 1 on the line, and `symbol(ω)` is ∫ shape(|x|) exp(-iωx) dx.
    """

    shape: Callable[[Floats], Floats]
    symbol: Callable[[Floats], Floats]

    def on_line(self, offset: ArrayLike, t: float) -> Floats:
        """The density at x - y = offset, for Lebesgue measure."""
        t = inputs.width("t", t)
        return self.shape(np.abs(inputs.finite("Offsets", offset)) / t) / t

    def line_eigenvalues(self, omega: ArrayLike, t: float) -> Floats:
        """What convolution multiplies exp(iωx) by: sqrt(2π) times the unitary Fourier transform."""
        return self.symbol(inputs.finite("Frequencies", omega) * inputs.width("t", t))

    def on_sphere(self, angle: ArrayLike, t: float, d: int) -> Floats:
        """The density at each angle, for the uniform probability measure."""
        mass = self._moments(0, t, d)[0]
        return self._profile(inputs.angles(angle), t) / mass

    def sphere_eigenvalues(self, max_degree: int, t: float, d: int) -> Floats:
        """Eigenvalues for degrees 0..max_degree, with the absolute error of `funk_hecke`. The first is 1."""
        moments = self._moments(max_degree, t, d)
        return moments / moments[0]

    def _profile(self, angle: Floats, t: float) -> Floats:
        return self.shape(2 * np.sin(angle / 2) / t)

    def _moments(self, max_degree: int, t: float, d: int) -> Floats:
        t = inputs.width("t", t)
        moments = funk_hecke(lambda angle: self._profile(angle, t), d, max_degree, width=t)
        if moments[0] < 1e-280:
            raise InputError(f"The kernel at t = {t:g}, d = {d} overflows float64. Take a larger t.")
        return moments


gaussian = RadialKernel(lambda r: np.exp(-(r**2)) / math.sqrt(math.pi), lambda omega: np.exp(-(omega**2) / 4))
"""Proportional to exp(-|x - y|² / t²)."""

laplace = RadialKernel(lambda r: np.exp(-r) / 2, lambda omega: 1 / (1 + omega**2))
"""Proportional to exp(-|x - y| / t)."""
