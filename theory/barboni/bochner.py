"""Section D.2: a kernel as the Fourier transform of its frequencies, and the features drawn from them."""

import math
from typing import Any

import numpy as np

from sims.feature_errors import uniform_errors
from sims.kernels import Kernel, matern
from sims.kernels.spectral import plane_wave, radial_mean, student_transform
from sims.random_features import RandomFeatures
from sims.support.arrays import Floats
from theory import Array, Choice, Conclusions, Integer, Mutant, Real, Seed, Sweep, big_o, claim, equal

FEATURES: dict[str, Any] = {
    "r": Integer(1, 6),
    "q": Integer(1, 3),
    "omega": Array(("r", "q"), -3, 3),
    "z": Array("q", -3, 3),
}


@claim(
    "barboni.bochner",
    place="Eq. 29",
    evaluations=80,
    slips=[
        "Bochner's theorem needs a continuous kernel, which the section does not ask for before Assumption 4."
    ],
    mutants=[
        Mutant("ν degrees of freedom for 2ν", {"freedom = 2 * nu": "freedom = nu"}),
        Mutant("the exponent of one dimension", {"(freedom + q) / 2": "(freedom + 1) / 2"}),
    ],
    nu=Real(1.5, 50, log=True),
    q=Integer(1, 6),
    r=Real(0, 4),
)
def bochner(nu: float, q: int, r: float) -> Conclusions:
    r"""The Matérn kernel is the Fourier transform of a multivariate t distribution, in every dimension.

    $k(\|z\|) = \int e^{i \langle z, \omega \rangle} d\mu_q$ with section D.3's density, proportional to
    $(1 + \|\omega\|^2 / 2\nu)^{-(\nu + q/2)}$. Quadrature stands against the Bessel form.
    """
    freedom = 2 * nu
    transform = radial_mean(lambda w: (1 + w**2 / freedom) ** -((freedom + q) / 2), q, plane_wave(r, q))
    return equal(transform.value, matern(r, nu), error=transform.error)


@claim(
    "barboni.bochner.derivatives",
    place="Section D.2, after Assumption 4",
    uses=["barboni.bochner"],
    evaluations=200,
    slips=["The direction θ lies on the sphere of R^q, not of R^d."],
    mutants=[
        Mutant("−i for i", {"mean.value": "(-1) ** l * mean.value"}),
        Mutant("one degree of freedom more", {"student_transform(nu,": "student_transform(nu + 0.5,"}),
    ],
    nu=Real(4.25, 50, log=True),
    l=Integer(1, 8),
    r=Choice(0.0, 0.1, 0.5, 1.0, 2.0, 4.0),
)
def derivatives(nu: float, l: int, r: float) -> Conclusions:
    r"""Under Assumption 4 the kernel has eight derivatives, and the odd ones vanish at 0.

    $k^{(l)}(r) = E[(i\omega_1)^l e^{i r \omega_1}]$ for $l \le 8$. Quadrature against Student's density
    stands against derivatives of the Bessel form.
    """
    mean = student_transform(nu, r, l)
    return equal(mean.value, Kernel(nu).derivative(r, l), error=mean.error)


def squared_length(omega: Floats, z: Floats) -> float:
    r"""$\sum_j |e^{i \langle z, \omega^j \rangle}|^2$."""
    phases = (omega * z).sum(axis=1)
    return (np.cos(phases) ** 2 + np.sin(phases) ** 2).sum()


@claim(
    "barboni.eq30",
    place="Eq. 30",
    expected="refuted",
    grade="misprint",
    why="The feature map lacks its factor 1/√r, so that its kernel is r times too large and has no limit. "
    "The proof of Proposition 5 uses the map with the factor.",
    evaluations=300,
    **FEATURES,
)
def eq30(r: int, q: int, omega: Floats, z: Floats) -> Conclusions:
    r"""The $r$ features $e^{i \langle z, \omega^j \rangle}$ have $\hat k(z, z) = k(0) = 1$.

    The left side does not depend on the frequencies, so the limit $\hat k \to k$ needs this.
    """
    return equal(squared_length(omega, z), 1)


@claim(
    "barboni.eq30.corrected",
    place="Eq. 30",
    evaluations=300,
    slips=[
        "The proof of Proposition 5 multiplies complex features by a real matrix, which gives a complex "
        "field. Cosines and sines as separate features give a real one with the same constants."
    ],
    mutants=[
        Mutant("no 1/√r", {"squared_length(omega, z) / r": "squared_length(omega, z)"}),
        Mutant("1/r for 1/√r", {"squared_length(omega, z) / r": "squared_length(omega, z) / r**2"}),
        Mutant("the real part alone", {"np.cos(phases) ** 2 + np.sin(phases) ** 2": "np.cos(phases) ** 2"}),
    ],
    **FEATURES,
)
def eq30_corrected(r: int, q: int, omega: Floats, z: Floats) -> Conclusions:
    r"""With the factor $1/\sqrt r$, the features have $\hat k(z, z) = \|\varphi(z)\|^2 = 1$."""
    return (
        equal(squared_length(omega, z) / r, 1, name="complex"),
        equal(RandomFeatures(omega).gram([z]), 1, name="real"),
    )


@claim(
    "barboni.eq30.limit",
    place="Section D.2, after Eq. 30",
    uses=["barboni.bochner", "barboni.eq30.corrected"],
    evaluations=6,
    mutants=[Mutant("the rate r^(−3/4)", {"r ** (-0.5)": "r ** (-0.75)"})],
    nu=Choice(1.5, 4.5, math.inf),
    q=Integer(1, 3),
    distance=Real(0.5, 3),
    r=Sweep(4, 2048, integer=True),
    seed=Seed(),
)
def limit(nu: float, q: int, distance: float, r: Floats, seed: int) -> Conclusions:
    r"""The features' kernel tends to the exact one as $r \to \infty$.

    No finite run shows a limit, so the error at one pair of points is held to the rate $r^{-1/2}$. The pair
    lies along a diagonal: along an axis, frequencies with independent coordinates would pass as well.
    """
    offset = np.full((1, q), distance / math.sqrt(q))
    errors = uniform_errors(Kernel(nu), offset, r, 128, np.random.default_rng(seed))
    return big_o(errors, r**-0.5, along=r)
