"""Section 2.4: the heat, Gaussian and Laplace kernels of flat space."""

import math
from collections.abc import Callable
from typing import Any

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
    big_theta,
    claim,
    equal,
)

PLACE = "Section 2.4"
WIDTH = Real(0.01, 10, log=True)


def k_G(x: Floats, t: Any) -> Floats:
    return np.exp(-(x**2) / t**2) / (math.sqrt(2 * math.pi) * t)


def k_L(x: Floats, t: Any) -> Floats:
    return np.exp(-np.abs(x) / t) / (2 * t)


def transform(kernel: Callable[..., Floats], t: float, omega: float) -> tuple[Any, Any]:
    """The unitary Fourier transform of an even kernel by Simpson's rule, and a bound on the rule's error.

    In units of t the rule covers [0, 40] in steps of 1/40, and errs by at most step⁴/72 times the integral of
    the fourth derivative, which for these kernels is below (2 + ωt)⁴.
    """
    j = np.arange(1601)
    simpson = np.where(j % 1600 == 0, 1, 2 + 2 * (j % 2)) * t / 120
    integral = 2 * np.sum(simpson * kernel(j * t / 40, t) * np.cos(omega * j * t / 40))
    return integral / math.sqrt(2 * math.pi), (2 + omega * t) ** 4 / 40**4 / 72


def heat_equation(k: Callable[[Floats, Any], Floats], d: int, t: float) -> Any:
    """∂k/∂t against the Laplacian of the radial function k(r, t), by differences at two step sizes."""
    scale = min(t, math.sqrt(t))
    r = scale * np.arange(1, 13) / 4

    def sides(step: float) -> tuple[Floats, Floats]:
        dr, dt = step * scale, step * t
        ahead, behind = k(r + dr, t), k(r - dr, t)
        laplacian = (ahead - 2 * k(r, t) + behind) / dr**2 + (d - 1) / r * (ahead - behind) / (2 * dr)
        return (k(r, t + dt) - k(r, t - dt)) / (2 * dt), laplacian

    fine, coarse = sides(0.005), sides(0.01)
    error = np.sum(np.abs(fine[0] - coarse[0]) + np.abs(fine[1] - coarse[1]))
    return equal(*fine, error=error, name="heat equation")


@claim(
    "welper.section2_4.flat_heat",
    place=PLACE,
    expected="refuted",
    grade="misprint",
    why="The heat kernel of flat space is a Gaussian, but (4πt)^(-d/2) exp(-|x - y|²/(4t)): the printed "
    "one has another width and normalisation. Nothing depends on it.",
    evaluations=100,
    d=Integer(1, 10),
    t=WIDTH,
)
def flat_heat(d: int, t: float) -> Conclusions:
    r"""On $R^d$ the heat kernel is $(2\pi)^{-1/2} t^{-1} e^{-|x-y|^2/t^2}$: it solves the heat equation."""
    return heat_equation(k_G, d, t)


@claim(
    "welper.section2_4.flat_heat.corrected",
    place=PLACE,
    evaluations=200,
    mutants=[
        Mutant("2t for 4t", {"/ (4 * t)": "/ (2 * t)"}),
        Mutant("the prefactor of the line", {"(-d / 2)": "(-1 / 2)"}),
        Mutant("2π for 4π", {"4 * math.pi": "2 * math.pi"}),
    ],
    d=Integer(1, 10),
    t=WIDTH,
)
def flat_heat_corrected(d: int, t: float) -> Conclusions:
    r"""On $R^d$, $(4\pi t)^{-d/2} e^{-|x-y|^2/(4t)}$ solves the heat equation and has mass 1."""

    def k(r: Floats, t: float) -> Floats:
        return (4 * math.pi * t) ** (-d / 2) * np.exp(-(r**2) / (4 * t))

    r = math.sqrt(t) * np.exp(np.arange(-800, 80) / 20)
    shells = sphere.surface_area(d) if d > 1 else 2
    mass = shells * np.sum(k(r, t) * r**d) / 20
    return heat_equation(k, d, t), equal(mass, 1.0, error=math.exp(-40), name="mass")


def unit_mass(kernel: Callable[..., Floats], t: float) -> Any:
    value, error = transform(kernel, t, 0.0)
    return equal(math.sqrt(2 * math.pi) * value, 1.0, error=math.sqrt(2 * math.pi) * error)


@claim(
    "welper.section2_4.gaussian_mass",
    place="Sections 2.3 and 2.4",
    expected="refuted",
    grade="misprint",
    why="The printed Gaussian has mass 1/√2, so its kernel loss tends to half the sample loss. The "
    "prefactor 1/(√π t) is the proper normalisation that the introduction asks for.",
    evaluations=10,
    t=WIDTH,
)
def gaussian_mass(t: float) -> Conclusions:
    r"""The kernel $k_G(x) = e^{-x^2/t^2}/(\sqrt{2\pi} t)$ tends to the Dirac delta, so it has mass 1.

    The paper does not state the mass. Section 2.3 says that the Gaussian kernel tends to the delta as it
    narrows, section 2.4 gives this formula, and its mass is the same for every $t$.
    """
    return unit_mass(k_G, t)


@claim(
    "welper.section2_4.gaussian_mass.corrected",
    place=PLACE,
    evaluations=50,
    mutants=[Mutant("the printed prefactor", {"sphere.gaussian.on_line": "k_G"})],
    t=WIDTH,
)
def gaussian_mass_corrected(t: float) -> Conclusions:
    r"""The kernel $e^{-x^2/t^2}/(\sqrt\pi t)$ has mass 1, and so has the printed Laplace kernel."""
    return unit_mass(sphere.gaussian.on_line, t), unit_mass(k_L, t)


@claim(
    "welper.section2_4.gaussian_transform",
    place=PLACE,
    evaluations=300,
    mutants=[
        Mutant("the transform of a kernel of mass 1", {"2 * math.sqrt(math.pi)": "math.sqrt(2 * math.pi)"}),
        Mutant("2 for 4", {"** 2 / 4": "** 2 / 2"}),
    ],
    t=WIDTH,
    omega_t=Real(0, 6),
)
def gaussian_transform(t: float, omega_t: float) -> Conclusions:
    r"""The Fourier transform of $k_G$ is $e^{-\omega^2 t^2/4}/(2\sqrt\pi)$.

    This is right in the unitary convention. The eigenvalues of the convolution are $\sqrt{2\pi}$ times as
    large.
    """
    value, error = transform(k_G, t, omega_t / t)
    return equal(value, math.exp(-(omega_t**2) / 4) / (2 * math.sqrt(math.pi)), error=error)


@claim(
    "welper.section2_4.laplace_transform",
    place=PLACE,
    expected="refuted",
    grade="misprint",
    why="In the unitary convention, which makes the Gaussian's transform right, this one is twice too large. "
    "The bounds drawn from it are unaffected.",
    evaluations=30,
    t=WIDTH,
    omega_t=Real(0, 6),
)
def laplace_transform(t: float, omega_t: float) -> Conclusions:
    r"""The Fourier transform of $k_L(x) = e^{-|x|/t}/(2t)$ is $\sqrt{2/\pi}/(1 + \omega^2 t^2)$.

    The paper names no convention. Only the unitary one fits the Gaussian's transform in the same display, so
    no convention makes both right.
    """
    value, error = transform(k_L, t, omega_t / t)
    return equal(value, math.sqrt(2 / math.pi) / (1 + omega_t**2), error=error)


@claim(
    "welper.section2_4.laplace_transform.corrected",
    place=PLACE,
    evaluations=300,
    mutants=[Mutant("the printed factor", {"1 / math.sqrt(2 * math.pi)": "math.sqrt(2 / math.pi)"})],
    t=WIDTH,
    omega_t=Real(0, 6),
)
def laplace_transform_corrected(t: float, omega_t: float) -> Conclusions:
    r"""The unitary Fourier transform of $k_L$ is $(2\pi)^{-1/2}/(1 + \omega^2 t^2)$."""
    value, error = transform(k_L, t, omega_t / t)
    return equal(value, 1 / math.sqrt(2 * math.pi) / (1 + omega_t**2), error=error)


@claim(
    "welper.section2_4.flat_bounds",
    place=PLACE,
    evaluations=400,
    mutants=[
        Mutant("the band ω ≤ 1/t²", {"omega = band / t": "omega = band / t ** 2"}, t=Real(0.1, 10, log=True)),
        Mutant("the band ω ≤ 1.05/t", {"omega = band / t": "omega = 1.05 * band / t"}),
        Mutant("at most 0.39", {"1 / math.sqrt(2 * math.pi)": "0.39"}),
    ],
    name=Choice("gaussian", "laplace"),
    t=WIDTH,
    band=Real(0, 1),
    beyond=Real(0, 10),
)
def flat_bounds(name: str, t: float, band: float, beyond: float) -> Conclusions:
    r"""Both transforms are $\gtrsim 1$ for $|\omega| \le 1/t$ and $\lesssim 1$ everywhere, whatever $t$ is.

    The constants are ours: at least $(8\pi)^{-1/2}$ on the band, which the Laplace kernel attains, and at
    most $(2\pi)^{-1/2}$.
    """
    kernel = k_G if name == "gaussian" else k_L
    omega = band / t
    (inside, inside_error), (anywhere, error) = transform(kernel, t, omega), transform(kernel, t, beyond / t)
    return (
        at_least(inside, 1 / math.sqrt(8 * math.pi), error=inside_error, name="on the band"),
        at_most(anywhere, 1 / math.sqrt(2 * math.pi), error=error, name="everywhere"),
    )


@claim(
    "welper.section2_4.flat_norms",
    place=PLACE,
    mutants=[
        Mutant("bounded uniformly in t", {"t ** (-1 - 2 * s)": "1"}),
        Mutant("s for 2s", {"-1 - 2 * s": "-1 - s"}),
        Mutant("s beyond 3/2, where the Laplace kernel's norm is infinite", {}, s=Real(1.6, 2)),
    ],
    name=Choice("gaussian", "laplace"),
    s=Real(0, 0.49),
    t=Sweep(0.1, 1e-5),
)
def flat_norms(name: str, s: float, t: Floats) -> Conclusions:
    r"""For $s < 1/2$, each Gaussian and Laplace kernel has a finite norm in $H^s(R)$.

    The paper claims no more. The squared norm is of order $t^{-1-2s}$, by the trapezoidal rule in
    $\log \omega$.
    """
    omega = np.exp(np.arange(-200, 200) / 5)
    symbols = np.array([getattr(sphere, name).line_eigenvalues(omega, each) for each in t])
    return big_theta(symbols**2 @ ((1 + omega**2) ** s * omega) / (5 * math.pi), t ** (-1 - 2 * s), along=t)
