"""Eq. 16: kernels whose eigenvalues are of unit size up to a degree L."""

import math

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import (
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Sweep,
    at_least,
    at_most,
    big_omega,
    big_theta,
    claim,
    least_size,
    note,
)


@claim(
    "welper.eq16",
    place="Eq. 16, section 2.4",
    uses=["welper.eq19"],
    evaluations=50,
    mutants=[
        Mutant("0.4 for 1/e", {"math.exp(-1)": "0.4"}),
        Mutant("the band l² t ≤ 1", {"l * (l + d - 2) * t": "l * l * t"}),
    ],
    d=Integer(2, 10),
    t=Real(1e-4, 0.1, log=True),
)
def eq16(d: int, t: float) -> Conclusions:
    r"""The heat kernel's eigenvalues lie in $[1/e, 1]$ while $l(l+d-2)t \le 1$, and never exceed 1.

    They are measured from the kernel's values by the Funk-Hecke integral, up to degree $3/\sqrt t$.
    """
    l = np.arange(math.ceil(3 / math.sqrt(t)) + 1)
    eigenvalues = sphere.funk_hecke(lambda angle: sphere.heat_kernel(angle, t, d), d, l[-1], math.sqrt(t))
    band = l * (l + d - 2) * t <= 1
    shown = slice(None, None, len(l) // 64 + 1)
    note(degree=l[shown], eigenvalue=eigenvalues[shown], L=l[band][-1])
    return (
        at_least(eigenvalues[band], math.exp(-1), name="on the band"),
        at_most(eigenvalues[1:], 1, name="beyond degree 0"),
    )


def last_unit_degree(t: float, d: int) -> int:
    return least_size(lambda l: sphere.heat_eigenvalues(l, t, d) < math.exp(-1)) - 1


@claim(
    "welper.eq16.cutoff",
    place="Section 2.4",
    uses=["welper.eq16"],
    evaluations=9,
    mutants=[
        Mutant("L = 1/t", {"t ** (-1 / 2)": "1 / t"}),
        Mutant("L = t^-0.55", {"t ** (-1 / 2)": "t ** -0.55"}),
    ],
    slips=["L = c t^(-1/2) with c free of d needs t ≲ 1/d²: for t > 1/(d - 1) the band is l = 0 alone."],
    d=Integer(2, 10),
    t=Sweep(1e-5, 1e-13),
)
def eq16_cutoff(d: int, t: Floats) -> Conclusions:
    r"""The last degree at which the heat kernel's eigenvalue reaches $1/e$ is $L \sim t^{-1/2}$."""
    return big_theta([last_unit_degree(each, d) for each in t], t ** (-1 / 2), along=t)


@claim(
    "welper.eq16.gaussian_laplace",
    place="Section 2.4",
    source="ours",
    evaluations=18,
    mutants=[Mutant("L = t^-1.1", {"1 / top": "top ** (-1 / 1.1)"})],
    name=Choice("gaussian", "laplace"),
    d=Integer(2, 10),
    L=Sweep(64, 2048, points=6, integer=True),
)
def eq16_on_the_sphere(name: str, d: int, L: Floats) -> Conclusions:
    r"""On the sphere too, Gaussian and Laplace kernels of width $t$ meet Eq. 16 with $L = 1/t$.

    The paper shows this on the line and leaves the sphere open. The kernels are functions of the chord
    $|x - y|$, scaled to mass 1. The least eigenvalue up to degree $L$ stays away from 0 as $t \to 0$.
    """
    spectra = [getattr(sphere, name).sphere_eigenvalues(top, 1 / top, d) for top in L]
    return (
        big_omega([spectrum.min() for spectrum in spectra], 1, along=L, name="least eigenvalue"),
        at_most([spectrum[1:].max() for spectrum in spectra], 1, name="largest beyond degree 0"),
    )
