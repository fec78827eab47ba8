"""The infinite-width limit of Welper's network: the Σ recursion, the trained layer's NTK and its spectrum.

`depth` is the paper's L, the number of hidden layers. Angles are in radians, and eigenvalues refer to the
uniform probability measure on S^(d-1). An activation is a name, a function or an `Activation`; none is
rescaled, so ReLU has Σ^l(1) = 2^-l.
"""

import numpy as np
from numpy.typing import ArrayLike

from sims.networks.activations import ActivationLike, as_activation
from sims.networks.wide_layer import Moments, checked_depth, moments
from sims.sphere import funk_hecke, inputs
from sims.support.arrays import Floats


def _layers(activation: ActivationLike, depth: int, angle: ArrayLike) -> list[Moments]:
    """The last two of the input and the `depth` layers after it."""
    sigma, angle = as_activation(activation), inputs.angles(angle)
    layers = [Moments(1.0, angle, np.ones_like(angle))]
    for _ in range(depth):
        layers = [layers[-1], moments(sigma, layers[-1].variance, layers[-1].angle)]
    return layers


def covariance(activation: ActivationLike, layer: int, angle: ArrayLike) -> Floats:
    """Σ^layer at points that lie `angle` apart: Σ^0 = cos(angle), and Σ^(l+1) = E σ(u) σ(v) under Σ^l."""
    return _layers(activation, checked_depth("layer", layer, 0), angle)[-1].covariance


def kernel(activation: ActivationLike, depth: int, angle: ArrayLike) -> Floats:
    """The NTK Γ = Σ^(L-1) E σ'(u) σ'(v) of Eq. 10, with (u, v) under Σ^(L-1).

    For points, take `angle` from `sims.sphere.angle_between`.
    """
    before, last = _layers(activation, checked_depth("depth", depth, 1), angle)
    return before.covariance * last.derivative


def eigenvalues(activation: ActivationLike, depth: int, d: int, max_degree: int) -> Floats:
    """The NTK's eigenvalues for degrees 0..max_degree, to an absolute error near 1e-15 Γ(x, x).

    `sims.networks.coercivity` reaches smaller ones.
    """
    return funk_hecke(lambda angle: kernel(activation, depth, angle), d, max_degree)
