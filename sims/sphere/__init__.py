"""Analysis on the sphere S^(d-1) in R^d, for any d >= 2.

The measure is the uniform probability measure, harmonics are orthonormal for it, and angles are in radians.
"""

from sims.sphere.harmonics import Harmonics
from sims.sphere.heat import (
    heat_cutoff,
    heat_eigenvalues,
    heat_kernel,
    heat_norm,
    heat_norm_constant,
    heat_series,
)
from sims.sphere.linear_model import LinearModel
from sims.sphere.measure import Rule, angle_between, angle_rule, quadrature, uniform
from sims.sphere.radial import RadialKernel, gaussian, laplace
from sims.sphere.spectrum import (
    harmonic_count,
    laplace_eigenvalues,
    sobolev_norm,
    sobolev_weights,
    surface_area,
)
from sims.sphere.zonal import funk_hecke, gegenbauer, gegenbauer_table, zonal_kernel

__all__ = [
    "Harmonics",
    "LinearModel",
    "RadialKernel",
    "Rule",
    "angle_between",
    "angle_rule",
    "funk_hecke",
    "gaussian",
    "gegenbauer",
    "gegenbauer_table",
    "harmonic_count",
    "heat_cutoff",
    "heat_eigenvalues",
    "heat_kernel",
    "heat_norm",
    "heat_norm_constant",
    "heat_series",
    "laplace",
    "laplace_eigenvalues",
    "quadrature",
    "sobolev_norm",
    "sobolev_weights",
    "surface_area",
    "uniform",
    "zonal_kernel",
]
