"""Eq. 19, the heat kernel's series, and Eq. 17, its norm about any centre."""

import numpy as np

from sims import sphere
from theory import Conclusions, Integer, Mutant, Real, Seed, claim, equal

EPS = float(np.finfo(float).eps)


def affordable_time(stretch: float, d: int) -> float:
    """A time at which the harmonics that matter number at most a few hundred thousand."""
    return stretch * d**2 / 400


@claim(
    "welper.eq19",
    place="Eq. 19",
    evaluations=40,
    mutants=[
        Mutant("exp(-l² t)", {"l * (l + d - 2)": "l * l"}),
        Mutant("d - 1 for d - 2", {"l + d - 2": "l + d - 1"}),
    ],
    d=Integer(2, 10),
    stretch=Real(1, 8, log=True),
    seed=Seed(),
)
def eq19(d: int, stretch: float, seed: int) -> Conclusions:
    r"""The heat kernel is $k_t(x, y) = \sum_{l,j} e^{-l(l+d-2)t} Y_l^j(x) Y_l^j(y)$.

    The sum runs over an explicit basis, at $t = d^2/400$ times `stretch`, for $y = x$ and random $y$. It is
    compared with the method of images on the circle and with a contour integral in higher dimensions, or, for
    $t \ge \log(2d)/(d-1)$, with the Gegenbauer series. The measure is the uniform probability measure.
    """
    t = affordable_time(stretch, d)
    basis, points = (
        sphere.Harmonics(d, sphere.heat_cutoff(t, d)),
        sphere.uniform(4, d, np.random.default_rng(seed)),
    )
    l, Y = basis.degrees, basis(points)
    series = Y @ (np.exp(-l * (l + d - 2) * t) * Y[0])
    return equal(series, sphere.heat_kernel(sphere.angle_between(points[0], points), t, d))


@claim(
    "welper.eq19.heat_equation",
    place="Eq. 19",
    evaluations=100,
    mutants=[
        Mutant("exp(-l² t)", {"l * (l + d - 2)": "l * l"}),
        Mutant(
            "the surface measure's density", {"np.ones(len(l))": "np.ones(len(l)) / sphere.surface_area(d)"}
        ),
    ],
    d=Integer(2, 10),
    t=Real(0.02, 1, log=True),
)
def eq19_heat_equation(d: int, t: float) -> Conclusions:
    r"""The series solves $\partial_t k_t = \Delta k_t$ and starts from the Dirac delta.

    As a function of $z = x \cdot y$ the cut series is a polynomial, on which
    $\Delta = (1 - z^2) \partial_z^2 - (d - 1) z \partial_z$ is applied through its Chebyshev coefficients. At
    $t = 0$ its first five degrees must integrate $z^n$ to 1, the value at $x = y$, for each $n \le 4$.
    """
    l = np.arange(max(sphere.heat_cutoff(t, d), 4) + 1)
    decay, start = l * (l + d - 2), np.ones(len(l))
    eigenvalues = start * np.exp(-decay * t)
    k = np.polynomial.Chebyshev.interpolate(
        lambda z: sphere.zonal_kernel(eigenvalues, d, np.arccos(z)), l[-1]
    )
    angle = np.linspace(0, np.pi, 17)
    z = np.cos(angle)
    laplacian = (1 - z**2) * k.deriv(2)(z) - (d - 1) * z * k.deriv()(z)
    nodes, weights = sphere.angle_rule(d, 8)
    moments = np.cos(nodes) ** np.arange(5)[:, None] @ (weights * sphere.zonal_kernel(start[:5], d, nodes))
    # By Markov's inequality, two derivatives magnify a coefficient's rounding by up to degree⁴.
    noise = d * len(l) ** 4 * EPS * abs(k(1.0))
    return (
        equal(
            sphere.zonal_kernel(-decay * eigenvalues, d, angle), laplacian, error=noise, name="heat equation"
        ),
        equal(moments, 1.0, name="initial value"),
    )


@claim(
    "welper.eq17",
    place="Eq. 17",
    uses=["welper.eq5", "welper.eq19"],
    evaluations=100,
    mutants=[
        Mutant("ν² for ν", {"basis(x)": "np.sqrt(sphere.harmonic_count(np.arange(L + 1), d))[basis.degrees]"})
    ],
    d=Integer(2, 10),
    stretch=Real(1, 8, log=True),
    s=Real(0, 1),
    seed=Seed(),
)
def eq17(d: int, stretch: float, s: float, seed: int) -> Conclusions:
    r"""The heat kernel meets $\sup_x \|k_t(x, \cdot)\|_{H^s} \le C_k$, with equality at every $x$.

    Eq. 17 is a hypothesis on the kernel. The norm about a random centre, in an explicit basis, is compared
    with $C_k^2 = \sum_l \nu(l) w_l^{2s} e^{-2l(l+d-2)t}$, where $w_l$ is the weight of Eq. 5. Lemma D.1
    bounds that sum.
    """
    t = affordable_time(stretch, d)
    L = sphere.heat_cutoff(2 * t, d)
    basis, (x,) = sphere.Harmonics(d, L), sphere.uniform(1, d, np.random.default_rng(seed))
    coefficients = sphere.heat_eigenvalues(basis.degrees, t, d) * basis(x)
    return equal(basis.sobolev_norm(coefficients, s), sphere.heat_norm(t, d, s))
