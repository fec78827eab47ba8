"""Functions on the sphere as values at quadrature nodes and as harmonic coefficients."""

import numpy as np
from numpy.typing import ArrayLike

from sims.networks.network import Network
from sims.sphere import Harmonics, inputs, quadrature, sobolev_weights
from sims.support.arrays import Floats
from sims.support.errors import InputError


class Grid:
    """The harmonics up to `max_degree`, with the n nodes on which they are orthonormal.

    Higher degrees are aliased: raise `max_degree` until a result stops changing.
    `points` is (n, d), `weights` (n,), `harmonics` (n, size), `analysis` (size, n), and `sobolev` (size,)
    holds each harmonic's weight w_l.
    """

    def __init__(self, d: int, max_degree: int) -> None:
        self.basis = Harmonics(d, max_degree)
        self.points, self.weights = quadrature(d, 2 * max_degree)
        self.harmonics = self.basis(self.points)
        self.analysis = self.harmonics.T * self.weights
        self.sobolev = sobolev_weights(self.basis.degrees, d)

    def coefficients(self, values: ArrayLike) -> Floats:
        """Harmonic coefficients, from values at the nodes of shape (n,) or (n, functions)."""
        return self.analysis @ inputs.rows("Values", values, len(self.points))

    def norm(self, values: ArrayLike, s: float = 0) -> Floats:
        """The H^s norm, from values at the nodes."""
        return self.basis.sobolev_norm(self.coefficients(values), s)

    def tangent_operator(self, network: Network, other: Network | None = None) -> Floats:
        """The matrix of Σ_r ∂_r f ⟨∂_r g, ·⟩ in the harmonics, for f = `network` and g = `other` (or f)."""
        return self.analysis @ network.tangent_kernel(self.points, other=other) @ self.analysis.T

    def probe(self, network: Network, values: ArrayLike, s: float) -> Floats:
        """⟨κ, ∂_r f⟩ in H^s for every r, of the shape of θ, from κ's values at the nodes."""
        if np.ndim(values) != 1:
            raise InputError(
                f"Expected one function, of shape ({len(self.points)},), got {np.shape(values)}."
            )
        weighted = self.sobolev ** (2 * inputs.real("s", s)) * self.coefficients(values)
        return network.gradient(self.points, weighted @ self.analysis)


def circle_jacobian(network: Network, max_degree: int) -> Floats:
    """The coefficients of every ∂_r f on the circle, of shape (2 max_degree + 1, weights), by FFT.

    The rows follow `Harmonics(2, max_degree)`. It reaches degrees in the thousands for a narrow network.
    """
    if network.d != 2:
        raise InputError(f"Expected a network on the circle, d = 2, got d = {network.d}. Use Grid.probe.")
    count = 4 * inputs.whole("max_degree", max_degree, 1)
    inputs.affordable("This Jacobian", count * network.theta.size, "Take a narrower network.")
    features = network.features(quadrature(2, count - 1).points)
    jacobian = (network.linearise(features)[1][:, :, None] * features[:, None]).reshape(count, -1)
    modes = np.fft.rfft(jacobian, axis=0)[: max_degree + 1] / count
    pairs = np.sqrt(2) * np.stack([modes[1:].real, -modes[1:].imag], axis=1)
    return np.concatenate([modes[:1].real, pairs.reshape(2 * max_degree, -1)])
