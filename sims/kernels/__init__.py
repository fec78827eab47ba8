"""Gaussian and Matérn kernels: derivatives, admissibility constants, Gram matrices and frequencies."""

from sims.kernels.profile import matern
from sims.kernels.radial import Bounds, Kernel, gaussian

__all__ = ["Bounds", "Kernel", "gaussian", "matern"]
