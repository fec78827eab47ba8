"""The proof of Proposition 5."""

import math
from typing import Any

import numpy as np

from sims.feature_errors import frequency_draws, sampled_kappas, uniform_errors
from sims.flows import FeatureControl, Problem, solve
from sims.kernels import Kernel
from sims.random_features import RandomFeatures
from sims.support.arrays import Floats
from theory import (
    Array,
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Seed,
    Sweep,
    assume,
    at_most,
    big_o,
    claim,
    equal,
    note,
    probability,
)

NU = Choice(4.5, 8.0, math.inf)
FREQUENCIES: dict[str, Any] = {"r": Integer(1, 5), "q": Integer(1, 3), "omega": Array(("r", "q"), -3, 3)}


def unit(theta: Floats) -> Floats:
    assume(np.linalg.norm(theta) > 1e-6, "a direction", ours=True)
    return theta / np.linalg.norm(theta)


@claim(
    "barboni.proposition5.moments",
    place="Proposition 5(i), the derivatives of the features",
    uses=["barboni.eq30.corrected"],
    evaluations=300,
    mutants=[
        Mutant("the second moment squared", {"(along ** 4).mean()": "(along**2).mean() ** 2"}),
        Mutant("sums for means", {"(along ** 2).mean()": "(along**2).sum()"}),
    ],
    z=Array("q", -3, 3),
    theta=Array("q", -1, 1),
    **FREQUENCIES,
)
def moments(r: int, q: int, omega: Floats, z: Floats, theta: Floats) -> Conclusions:
    r"""The derivatives of the features have the frequencies' empirical moments as squared norms.

    At every $z$, $\|D\varphi\, \theta\|^2$ and $\|D^2\varphi (\theta, \theta)\|^2$ are the means of
    $\langle \omega^j, \theta \rangle^2$ and $\langle \omega^j, \theta \rangle^4$. The other route takes the
    derivatives from Cauchy's integral over a circle of complex points.
    """
    theta, phi = unit(theta), RandomFeatures(omega)
    along = omega @ theta
    assume(abs(along).max() > 0.01, "the features vary along theta", ours=True)
    radius = 1 / abs(along).max()
    circle = z + radius * np.exp(2j * np.pi * np.arange(32) / 32)[:, None] * theta
    taylor = np.fft.fft(phi.value_and_rate(circle)[0], axis=0).real / 32
    return (
        equal(np.square(taylor[1] / radius).sum(), (along**2).mean(), name="first"),
        equal(np.square(2 * taylor[2] / radius**2).sum(), (along**4).mean(), name="second"),
    )


@claim(
    "barboni.proposition5.chebyshev",
    place="Proposition 5(i), Chebyshev's inequality",
    evaluations=40,
    slips=["What then holds with probability 1 − 1/τ is the complement of the displayed event."],
    mutants=[
        Mutant("1/r² for 1/r", {"alpha ** 2 * r)": "alpha**2 * r**2)"}),
        Mutant("no q²", {"q ** 2 * fourth": "fourth"}),
    ],
    nu=NU,
    q=Integer(1, 5),
    r=Integer(1, 32, log=True),
    l=Choice(0, -1),
    deviations=Real(1.05, 2),
    seed=Seed(),
)
def chebyshev(nu: float, q: int, r: int, l: int, deviations: float, seed: int) -> Conclusions:
    r"""An empirical second moment is seldom $\alpha / q$ from its mean.

    The chance is at most $q^2 E[\omega_k^2 \omega_l^2] / \alpha^2 r$. Here $\alpha$ is set so that the bound
    lies between $1/4$ and $0.9$, and $l$ is $k$ or another index.
    """
    kernel = Kernel(nu)
    omega = frequency_draws(kernel, 1000, r, q, np.random.default_rng(seed))
    mean, fourth = (kernel.moment(2), kernel.moment(4)) if l % q == 0 else (0, kernel.moment(4) / 3)
    alpha = deviations * q * math.sqrt(fourth / r)
    far = abs((omega[..., 0] * omega[..., l]).mean(axis=1) - mean) >= alpha / q
    return at_most(probability(far), q**2 * fourth / (alpha**2 * r))


@claim(
    "barboni.proposition5.directions",
    place="Proposition 5(i), from entries to directions",
    evaluations=1000,
    mutants=[
        Mutant("√q for q", {"sum(), q": "sum(), math.sqrt(q)"}),
        Mutant("entries within α/√q", {"alpha = q *": "alpha = math.sqrt(q) *"}),
    ],
    nu=NU,
    theta=Array("q", -1, 1),
    **FREQUENCIES,
)
def directions(nu: float, r: int, q: int, omega: Floats, theta: Floats) -> Conclusions:
    r"""Second moments within $\alpha / q$ of their means control every direction.

    For a unit vector, $\sum_{k,l} |\theta_k \theta_l| \le q$, and so $\|D\varphi\, \theta\|^2$ is within
    $\alpha$ of $-k''(0)$.
    """
    theta, k2 = unit(theta), Kernel(nu).derivative(0, 2)
    alpha = q * abs(omega.T @ omega / r + k2 * np.eye(q)).max()
    squared = np.square(RandomFeatures(omega).jacobian(np.zeros((1, q))) @ theta).sum()
    return (
        at_most(abs(np.outer(theta, theta)).sum(), q, name="Cauchy-Schwarz"),
        at_most(abs(squared + k2), alpha, name="direction"),
    )


@claim(
    "barboni.proposition5.radius",
    place="Proposition 5(ii), how far the flow can go",
    evaluations=150,
    slips=[
        "The proof of (ii) takes this bound from (i), whose hypotheses it lacks. It does not need them: "
        "features of norm 1 give the bound with 1 for κ + 1, surely."
    ],
    mutants=[
        Mutant("R/2", {"start + R": "start + R / 2"}),
        Mutant("0.9 R", {"start + R": "start + 0.9 * R"}),
    ],
    R=Real(0.05, 2, log=True),
    x=Array("q", -1, 1),
    push=Array("q", -1, 1),
    **FREQUENCIES,
)
def radius(r: int, q: int, omega: Floats, R: float, x: Floats, push: Floats) -> Conclusions:
    r"""A control with $\|v\| \le R$ keeps $\|z_t\| \le \|Ax\| + (\kappa + 1) R$.

    The sharper $\|Ax\| + R$ is what is tested, on the flow of a representer at the starting point.
    """
    phi = RandomFeatures(omega)
    flow = solve(
        Problem(np.eye(q), np.eye(q), [x], [x]), FeatureControl(phi, R * np.outer(unit(push), phi([x])))
    )
    start = np.linalg.norm(x)
    return at_most(np.linalg.norm(flow.z.stacked(), axis=-1).max(), start + R, error=flow.error.state)


def offsets(q: int, diameter: float) -> Floats:
    """A grid, finer than the kernel's scale, on the differences of two points of a ball, up to sign."""
    side = np.arange(0, diameter, 0.4)
    grid = np.stack(np.meshgrid(side, *[np.append(side, -side[1:])] * (q - 1)), axis=-1).reshape(-1, q)
    return grid[np.linalg.norm(grid, axis=1) <= diameter]


@claim(
    "barboni.proposition5.uniform",
    place="Proposition 5(ii), the error of the kernel",
    uses=["barboni.eq30.limit"],
    evaluations=4,
    slips=[
        "The tail bound is written for one pair of points, which depend on the frequencies. The argument "
        "needs it for the supremum over a ball, and that form holds.",
        "In the text at hand the sentence that defines h(q, R) is cut off.",
    ],
    mutants=[Mutant("1/r", {"r ** (-0.5)": "1 / r"}), Mutant("r^(−3/4)", {"r ** (-0.5)": "r**-0.75"})],
    nu=NU,
    q=Integer(1, 2),
    diameter=Real(2, 3),
    r=Sweep(8, 2048, integer=True),
    seed=Seed(),
)
def uniform(nu: float, q: int, diameter: float, r: Floats, seed: int) -> Conclusions:
    r"""Over a ball, the largest error of the features' kernel falls like $1/\sqrt r$.

    The supremum of $|\hat k - k|$ is taken over a grid of spacing 0.4, and averaged over 48 draws.
    """
    errors = uniform_errors(Kernel(nu), offsets(q, diameter), r, 48, np.random.default_rng(seed))
    note(r=r, error=errors.mean(axis=1), error_deviation=errors.std(axis=1, ddof=1))
    return big_o(errors, r**-0.5, along=r)


@claim(
    "barboni.proposition5.tail",
    place="Proposition 5(ii), the error of the kernel",
    uses=["barboni.proposition5.uniform"],
    evaluations=12,
    mutants=[
        Mutant("no term in τ", {"h + math.sqrt(2 * tau)": "h"}),
        Mutant("1/r for 1/√r", {"(h + math.sqrt(2 * tau)) / math.sqrt(r)": "(h + math.sqrt(2 * tau)) / r"}),
    ],
    nu=NU,
    q=Integer(1, 2),
    r=Integer(4, 64, log=True),
    tau=Real(0.3, 4),
    seed=Seed(),
)
def tail(nu: float, q: int, r: int, tau: float, seed: int) -> Conclusions:
    r"""That error exceeds $(h + \sqrt{2\tau}) / \sqrt r$ with a chance of at most $e^{-\tau}$.

    The paper gives only the order of $h$. The least value that the cited argument allows stands for it:
    $\sqrt r$ times the mean error, estimated from draws of its own.
    """
    errors = uniform_errors(Kernel(nu), offsets(q, 2.5), np.array([r]), 1000, np.random.default_rng(seed))[0]
    h = math.sqrt(r) * errors[:200].mean()
    return at_most(probability(errors[200:] >= (h + math.sqrt(2 * tau)) / math.sqrt(r)), math.exp(-tau))


@claim(
    "barboni.proposition5.weyl",
    place="Proposition 5(ii), from the kernel to its eigenvalues",
    evaluations=600,
    mutants=[Mutant("without the factor N", {"N * largest": "largest"})],
    nu=NU,
    N=Integer(2, 6),
    z=Array(("N", "q"), -4, 4),
    **FREQUENCIES,
)
def weyl(nu: float, r: int, q: int, omega: Floats, N: int, z: Floats) -> Conclusions:
    r"""Entries within $\epsilon / N$ of the kernel's lower the least Gram eigenvalue by at most $\epsilon$.

    This is where the factor $N^2$ in the number of features comes from.
    """
    kernel, phi = Kernel(nu), RandomFeatures(omega)
    largest = abs(phi.gram(z) - kernel.gram(z)).max()
    solver = N**2 * np.finfo(float).eps  # an eigenvalue is accurate beside the largest, which can reach N
    return at_most(kernel.spectrum(z)[0], phi.spectrum(z)[0] + N * largest, error=solver)


@claim(
    "barboni.proposition5.fourth_moments",
    place="Section D.2, after the proof of Proposition 5",
    evaluations=6,
    mutants=[
        Mutant("no fourth moment", {"kernel.kappa": "Kernel(3).kappa"}, nu=Choice(1.0, 1.25, 1.5)),
        Mutant("the rate 1/r", {"r ** (-0.1)": "1 / r"}),
    ],
    nu=Choice(3.0, 3.5, 4.0),
    r=Sweep(16, 4096, points=13, integer=True),
    seed=Seed(),
)
def fourth_moments(nu: float, r: Floats, seed: int) -> Conclusions:
    r"""Fourth moments alone are enough for $\hat\kappa \to \kappa$.

    No finite run shows a limit. For Matérn kernels without an eighth moment, on the line, medians of
    $|\hat\kappa - \kappa|$ are held to fall at least like $r^{-1/10}$.
    """
    kernel, rng = Kernel(nu), np.random.default_rng(seed)
    gaps = np.array([abs(sampled_kappas(kernel, 120, size, 1, rng) - kernel.kappa) for size in r])
    return big_o(np.median(gaps, axis=1), r**-0.1, along=r)
