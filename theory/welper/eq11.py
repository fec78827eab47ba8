"""Eq. 11: is the NTK coercive? The paper leaves it open, so no verdict here accuses it of anything.

The NTK is diagonal in the harmonics, so Eq. 11 says μ_l ≳ w_l^(-2β) for every degree l, whatever S is.
"""

import numpy as np

from sims import ntk
from sims.networks.coercivity import eigenvalue_lower_bounds, series_eigenvalues
from sims.sphere import sobolev_weights
from sims.support.arrays import Floats
from theory import (
    Choice,
    Conclusion,
    Conclusions,
    Integer,
    Mutant,
    Sweep,
    at_least,
    at_most,
    big_o,
    big_theta,
    claim,
    note,
)

DIMENSIONS, DEPTHS = Integer(2, 10), Integer(2, 5)
RESOLVED = 1e-15
"""The absolute error of `ntk.eigenvalues`, for a kernel no larger than 1."""
UNRESOLVED = "Half the eigenvalues are zero up to rounding, which gives no rate: welper.eq11.{} checks those."


def coercive(mu: Floats, d: int, beta: float, half: Floats) -> list[Conclusion]:
    """⟨f, Hf⟩ against the squared H^-β norm of f, for a harmonic f of each parity."""
    conclusions = []
    for name, l in ("even degrees", 2 * half), ("odd degrees", 2 * half + 1):
        w = l + (d - 2) / 2  # within a factor 2 of the Sobolev weight, and the slopes settle sooner
        norm = w**-beta
        conclusions.append(big_theta(np.maximum(mu[l], 0), norm**2, along=w, name=name))
    return conclusions


@claim(
    "welper.eq11",
    place="Eq. 11",
    source="ours",
    evaluations=36,
    mutants=[
        Mutant("β = (d - 1)/2", {"d / 2": "(d - 1) / 2"}),
        Mutant("no square on the norm", {"norm**2": "norm"}),
        Mutant("one hidden layer", depth=Choice(1), survives=UNRESOLVED.format("shallow")),
        Mutant("tanh", activation=Choice("tanh"), survives=UNRESOLVED.format("parity")),
    ],
    slips=["Eq. 11 lacks the square on the norm, which Eq. 25 has. Without it no kernel is coercive."],
    activation=Choice("relu"),
    depth=DEPTHS,
    d=DIMENSIONS,
    half=Sweep(8, 128, points=9, integer=True),
)
def eq11(activation: str, depth: int, d: int, half: Floats) -> Conclusions:
    r"""For ReLU and two or more hidden layers, the trained layer's NTK is coercive with $\beta = d/2$.

    $\langle f, Hf \rangle_S \gtrsim \|f\|_{S-\beta}^2$, and no smaller $\beta$ will do. The paper cites this
    for networks with biases and all layers trained. ReLU does not meet Eq. 8. The rate is followed on the
    degrees 16 to 257, each parity apart, and the lower degrees must be positive.
    """
    mu = ntk.eigenvalues(activation, depth, d, 2 * half[-1] + 1)
    return [*coercive(mu, d, d / 2, half), at_least(mu[:16], RESOLVED, name="low degrees")]


@claim(
    "welper.eq11.quintic",
    place="Eq. 11",
    source="ours",
    uses=["welper.eq8"],
    evaluations=36,
    mutants=[Mutant("β = d/2 + 3.5", {"d / 2 + 5": "d / 2 + 3.5"})],
    depth=DEPTHS,
    d=DIMENSIONS,
    half=Sweep(128, 512, points=9, integer=True),
)
def quintic(depth: int, d: int, half: Floats) -> Conclusions:
    r"""Eqs. 8 and 11 are compatible: $3 x_+^5 / (1 + x^2)^2$ is coercive with $\beta = d/2 + 5$.

    The eigenvalues soon fall below rounding, so lower bounds on them are followed, and a smaller $\beta$ may
    do. The bounds approach their power law like $1 + c/l^2$ with $c$ in the thousands, so the degrees are 256
    to 1025. They must have exactly this rate, which rounding noise would not. The bounds on the lower degrees
    must exceed the last of these, and so be positive.
    """
    mu = eigenvalue_lower_bounds("quintic", depth, d, 2 * half[-1] + 1)
    return [
        *coercive(mu, d, d / 2 + 5, half),
        at_least(mu[:256], mu[-2:].min(), name="low degrees"),
    ]


@claim(
    "welper.eq11.parity",
    place="Eq. 11",
    source="ours",
    evaluations=108,
    mutants=[Mutant("GELU", activation=Choice("gelu"))],
    activation=Choice("tanh", "erf"),
    depth=Integer(1, 5),
    d=DIMENSIONS,
)
def parity(activation: str, depth: int, d: int) -> Conclusions:
    r"""For tanh and erf the NTK is not coercive at any depth: its even eigenvalues vanish.

    Without biases an odd activation gives an odd network, which cannot fit even a constant.
    """
    return at_most(np.abs(ntk.eigenvalues(activation, depth, d, 32)[::2]), RESOLVED)


@claim(
    "welper.eq11.shallow",
    place="Eq. 11",
    source="ours",
    evaluations=27,
    mutants=[Mutant("two hidden layers", depth=Choice(2))],
    activation=Choice("relu", "gelu", "silu"),
    depth=Choice(1),
    d=DIMENSIONS,
)
def shallow(activation: str, depth: int, d: int) -> Conclusions:
    r"""With one hidden layer, ReLU, GELU and SiLU are not coercive: odd eigenvalues vanish from degree 3 on.

    Each is $x/2$ plus an even function, so the odd part of the network is linear.
    """
    return at_most(np.abs(ntk.eigenvalues(activation, depth, d, 33)[3::2]), RESOLVED)


@claim(
    "welper.eq11.analytic",
    place="Eq. 11",
    source="ours",
    evaluations=72,
    mutants=[Mutant("ReLU", {"series_eigenvalues": "ntk.eigenvalues"}, activation=Choice("relu"))],
    activation=Choice("gelu", "silu"),
    depth=DEPTHS,
    d=DIMENSIONS,
    half=Sweep(10, 18, points=9, integer=True),
)
def analytic(activation: str, depth: int, d: int, half: Floats) -> Conclusions:
    r"""For GELU and SiLU the NTK is not coercive with any $\beta < d/2 + 12$, and its decay keeps steepening.

    On the even degrees 20 to 36, $\mu_l \lesssim w_l^{-(d + 24)}$. No sweep excludes every $\beta$, but the
    kernel is infinitely differentiable, so its eigenvalues fall faster than any power.
    """
    mu = series_eigenvalues(activation, depth, d, 2 * half[-1])[2 * half]
    w = sobolev_weights(2 * half, d)
    slopes = np.diff(np.log(mu)) / np.diff(np.log(w))
    return big_o(mu, w ** -(d + 24), along=w, name="even degrees"), at_most(
        slopes[1:], slopes[:-1], name="slopes"
    )


@claim(
    "welper.eq11.spectra",
    place="Eq. 11",
    source="ours",
    mutants=[Mutant("bounds twice as large", {"at_most(bounds": "at_most(2 * bounds"})],
    depth=Choice(2),
    d=Choice(3),
)
def spectra(depth: int, d: int) -> Conclusions:
    r"""The routes to the spectrum agree: lower bounds lie below quadrature, and power series match it.

    The spectra on $S^2$ at depth 2 are recorded up to degree 40, by series for the smooth activations.
    """
    smooth = "erf", "tanh", "gelu", "silu"
    mu = {name: ntk.eigenvalues(name, depth, d, 40) for name in ("relu", "quintic", *smooth)}
    series = {name: series_eigenvalues(name, depth, d, 40) for name in smooth}
    bounds = np.array([eigenvalue_lower_bounds(name, depth, d, 40) for name in mu])
    note(degree=np.arange(41), **(mu | series))
    return (
        at_most(bounds, list(mu.values()), error=RESOLVED, name="lower bounds"),
        at_most([np.abs(series[name] - mu[name]) for name in smooth], RESOLVED, name="series"),
    )
