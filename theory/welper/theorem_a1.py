"""Theorem A.1: the abstract convergence result under Theorems 2.2 and 2.3."""

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import (
    Array,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Sweep,
    assume,
    at_least,
    at_most,
    big_o,
    big_theta,
    claim,
    note,
)


@claim(
    "welper.theoremA1",
    place="Theorem A.1",
    uses=["welper.lemmaA2", "welper.lemmaD5", "welper.eq24"],
    expected="refuted",
    grade="false statement",
    why="Eq. 27 admits learning rates of order h√m, which grow with the width, while descent is unstable "
    "beyond 2/‖H‖. One step then multiplies the error without bound, whatever the constants. Add γ ≤ 1/‖H‖; "
    "nothing here speaks against the theorem at such rates.",
    slips=[
        "The proof's recursions have κ⁰ for κⁿ, and its induction hypothesis has κᵏ for κ⁰.",
        "Eq. 29 equates c_h m^(-α/(2(1+α))) with h^α, whose constant is c_h^α.",
    ],
    evaluations=6,
    m=Sweep(1e36, 1e60),
    alpha=Real(0.5, 0.75),
)
def theorem_a1(m: Floats, alpha: float) -> Conclusions:
    r"""Above an error floor, gradient descent contracts at every learning rate that Eq. 27 allows.

    Assume Eq. 24, coercivity (25) with $\beta > 2s > 0$, the weight bound (26), the step bound (27)
    $\gamma \|\nabla \ell\|_* \lesssim h = c_h m^{-1/(2(1+\alpha))}$, a Hölder (28) and concentrated (29) NTK,
    and a gradient gap $\Delta$ (30). While (31)
    $\|\kappa^k\|_0^2 \ge c_a (m^{-\alpha/(2(1+\alpha))} + \Delta)^{s/\beta} \|\kappa^0\|_s^2$ for $k \le n$,
    $\|\kappa^{n+1}\|_0^2 \le C e^{-\gamma (h^\alpha + \Delta)(n+1)} \|\kappa^0\|_0^2$ and
    $\|\kappa^{n+1}\|_s^2 \le C \|\kappa^0\|_s^2$, with $C$ free of $m$.

    The model is exact: every space is the real line, $f_\theta = \theta$, $f = 0$, $\ell = \ell_0$, $H = 1$
    and $\|\theta\|_* = |\theta|/\sqrt m$. So (24) to (26) hold with constant 1 for any $s$ and $\beta$, and
    the left sides of (28) to (30) are 0. The hidden constants are set in the theorem's favour, $1/100$ in
    (27) and $c_a = 100$; any others only move the sweep. With both at 1 and $\alpha = 1/2$, one step
    multiplies the squared error by 81 at $m = 10^6$ and by 9801 at $m = 10^{12}$.
    """
    s, beta, c_a, kappa = 0.4, 1.0, 100, 1.0
    h = m ** (-1 / (2 * (1 + alpha)))
    gamma = h * np.sqrt(m) / 200
    assume(at_most(gamma * kappa / np.sqrt(m), h / 100), "Eq. 27")
    assume(at_least(kappa**2, c_a * (h**alpha) ** (s / beta) * kappa**2), "Eq. 31 at k = 0")
    after = kappa - gamma * kappa
    note(m=m, learning_rate=gamma, growth=(after / kappa) ** 2)
    return (
        big_o(after**2, np.exp(-gamma * h**alpha) * kappa**2, along=m, name="the error decays"),
        big_o(after**2, kappa**2, along=m, name="the H^s norm stays bounded"),
    )


@claim(
    "welper.theoremA1.corrected",
    place="Theorem A.1",
    uses=["welper.lemmaA2.corrected", "welper.lemmaD5", "welper.eq24.corrected"],
    evaluations=1500,
    mutants=[
        Mutant("the floor's exponent doubled", {"(6 * b) ** (s / beta)": "(6 * b) ** (2 * s / beta)"}),
        Mutant("a floor of (b/10)^(s/β)", {"(6 * b) **": "(b / 10) **"}),
        Mutant("γ up to 2.2/‖H‖", {"gamma * mu.max() <= 1": "gamma * mu.max() <= 2.2"}),
    ],
    d=Integer(2, 10),
    s=Real(0.05, 0.5),
    rho=Real(2.01, 20, log=True),
    alpha=Real(0.1, 1),
    m=Real(1e4, 1e30, log=True),
    Delta=Real(1e-9, 0.1, log=True),
    gamma=Real(0.02, 2.5),
    top=Integer(5, 10**4, log=True),
    initial=Array(6, 1e-4, 1, log=True),
    drift=Array(6, -1, 1),
    noise=Array(6, -1, 1),
)
def theorem_a1_corrected(
    d: int,
    s: float,
    rho: float,
    alpha: float,
    m: float,
    Delta: float,
    gamma: float,
    top: int,
    initial: Floats,
    drift: Floats,
    noise: Floats,
) -> Conclusions:
    r"""With $\gamma \le 1/\|H\|$ the theorem holds for linear models, with $C = 1$ and $c_a = 6^{s/\beta}$.

    $H$ has the eigenvalue $w_l^{-2\beta}$ on degree $l$, where $\beta = \rho s$ and $w_l$ is the weight of
    Eq. 5. Six harmonics of degrees 0 to `top` carry the residual. The model's own NTK differs from $H$ by as
    much as (29) allows (`drift`) and keeps a norm of at most 1; the observed target is off by as much as (30)
    allows (`noise`). The constants are those that Lemma D.5 then gives. The theorem has not been proved again
    for nonlinear models.

    Descent is solved in closed form, and checked at 48 step counts on a geometric scale. Since the distance
    to the observed target never grows, one lower bound at step $n$ secures (31) at every step before it.
    """
    beta, h_alpha = rho * s, m ** (-alpha / (2 * (1 + alpha)))
    b, degrees = h_alpha + Delta, np.arange(6) + np.rint((top - 4) ** np.linspace(0, 1, 6)).astype(int) - 1
    w = sphere.sobolev_weights(degrees, d)
    mu = w ** (-2 * beta)
    assume(gamma * mu.max() <= 1, "γ ≤ 1/‖H‖", ours=True)
    x0, y0 = initial @ initial, w ** (2 * s) @ initial**2
    floor = (6 * b) ** (s / beta) * y0
    error = Delta * np.sqrt(floor / 6) * noise / w**s
    model = sphere.LinearModel(d, degrees, np.clip(mu + drift * h_alpha / w**s, 0, 1), error)

    n = np.append(0, np.unique(((10 / (gamma * b)) ** np.linspace(0, 1, 47)).astype(np.int64)))
    kappa, after = model.residuals(initial, gamma, [n, n + 1])
    least = np.minimum.accumulate(model.norm(kappa + error, 0)) - model.norm(error, 0)
    assume(least[0] >= np.sqrt(floor), "Eq. 31 at k = 0")
    above = least >= np.sqrt(floor)
    loss, guaranteed = model.inner(after, after, 0), np.exp(-gamma * b * (n + 1)) * x0
    note(step=n + 1, loss=loss, guaranteed=guaranteed, floor=floor, last_step=n[above][-1] + 1)
    rate = np.log(x0 / loss[above]) / (gamma * (n[above] + 1))
    return (
        at_least(rate, b, name="the error decays at the rate h^α + Δ"),
        at_most(model.inner(after, after, s)[above] - y0, 0, name="the H^s norm does not grow"),
    )


@claim(
    "welper.theoremA1.floor",
    place="Theorem A.1, Eq. 31",
    source="ours",
    mutants=[Mutant("exponent 2s/β", {"b ** (s / beta), along": "b ** (2 * s / beta), along"})],
    b=Sweep(1e-8, 1e-16),
    d=Integer(2, 10),
    s=Real(0.1, 0.49),
    beta=Real(1, 1.5),
)
def theorem_a1_floor(b: Floats, d: int, s: float, beta: float) -> Conclusions:
    r"""The floor's exponent $s/\beta$ is sharp.

    Write $b = h^\alpha + \Delta$, and let $H$ have eigenvalues $w_l^{-2\beta}$. Among the harmonics that
    descent at $\gamma = 1$ reduces more slowly than $e^{-bn}$, the largest $\|\kappa\|_0^2 / \|\kappa\|_s^2$
    is of order $b^{s/\beta}$: no lower floor would do. The notes follow one rough residual down to the floor,
    at $b = 10^{-8}$.
    """
    degrees = np.unique(np.geomspace(1, 1e9, 4000).astype(np.int64)) - 1
    w = sphere.sobolev_weights(degrees, d)
    model = sphere.LinearModel(d, degrees, w ** (-2 * beta))
    steps = (1 / b).astype(np.int64)
    slow = model.residuals(1.0, 1.0, steps) ** 2 > np.exp(-b * steps)[:, None]

    rough, n = w ** (-s - 0.5), np.unique(np.geomspace(1, 10 / b[0], 32).astype(np.int64))
    x0, y0 = model.inner(rough, rough, 0), model.inner(rough, rough, s)
    loss = model.norm(model.residuals(rough, 1.0, n), 0) ** 2
    note(step=n, loss=loss, guaranteed=np.exp(-b[0] * n) * x0, floor=(6 * b[0]) ** (s / beta) * y0)
    return big_theta((slow * w ** (-2 * s)).max(axis=1), b ** (s / beta), along=b)
