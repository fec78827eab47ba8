"""Welper's network on the sphere, its losses and gradient descent. Its infinite-width limit is `sims.ntk`.

The measure is the uniform probability measure, and `d` is the ambient dimension.
"""

from sims.networks.activations import ACTIVATIONS, Activation, as_activation
from sims.networks.descent import History, gradient_descent, iterates
from sims.networks.grid import Grid
from sims.networks.losses import (
    Loss,
    Target,
    continuous_loss,
    kernel_loss,
    monte_carlo_kernel_loss,
    sample_loss,
    spectral_loss,
)
from sims.networks.network import Network
from sims.networks.restricted import RestrictedNetwork

__all__ = [
    "ACTIVATIONS",
    "Activation",
    "Grid",
    "History",
    "Loss",
    "Network",
    "RestrictedNetwork",
    "Target",
    "as_activation",
    "continuous_loss",
    "gradient_descent",
    "iterates",
    "kernel_loss",
    "monte_carlo_kernel_loss",
    "sample_loss",
    "spectral_loss",
]
