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
    uses=[
        "welper.lemmaA2",
        "welper.lemmaD5",
        "welper.theoremA1.interpolation",
        "welper.theoremA1.thresholds",
        "welper.theoremA1.decay",
        "welper.theoremA1.sum",
        "welper.theoremA1.radius",
    ],
    expected="refuted",
    grade="false statement",
    why="No hypothesis makes descent stable: Eq. 27 admits learning rates up to order h√m, which grows with "
    "the width. At γ = 2/‖H‖ a linear model meets every hypothesis at every step, and its error never falls. "
    "At γ ~ h√m one step multiplies the error without bound. Add γ ≤ 1/‖H‖, and let Eq. 30 bound the size of "
    "the gradient gap.",
    slips=["The proof's recursions have κ⁰ for κⁿ, and its induction hypothesis has κᵏ for κ⁰."],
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

    Take the linear model $f_\theta = m^{-1/2} \sum_{r \le m} \theta_r$ of width $m$, with every space the
    real line, $\ell = \ell_0$ and $\|\theta\|_* = |\theta|/\sqrt m$. Then $H = 1$ and
    $\kappa^k = (1 - \gamma)^k \kappa^0$. Eqs. 24 to 26 hold with constant 1, the left sides of (28) to (30)
    are 0, and (27) reads $\gamma |\kappa^k| \lesssim h \sqrt m$, whose right side grows with $m$.

    At $\gamma = 2$ the residual only changes sign. So (27) and (31) hold at every step once $m$ is large, and
    the error stays at 1 while its bound tends to 0: it is $C/m$ after $\log m / (2 h^\alpha)$ steps. At
    $\gamma \sim h \sqrt m$ they hold for $n = 0$, and that step multiplies both squared norms by
    $(1 - \gamma)^2$, which is unbounded in $m$.

    The widths are huge only because the hidden constants are set in the theorem's favour, $1/100$ in (27) and
    $c_a = 100$; any others move the sweep. With all at 1 and $\alpha = 1/2$, $m = 64$ admits $\gamma = 2$.
    """
    s, beta, c_a, kappa = 0.4, 1.0, 100, 1.0
    h = m ** (-1 / (2 * (1 + alpha)))
    assume(at_least(kappa**2, c_a * (h**alpha) ** (s / beta) * kappa**2), "Eq. 31, for a residual of size 1")

    gamma, steps = 2.0, np.ceil(np.log(m) / (2 * h**alpha))
    last = abs(1 - gamma) ** steps * kappa
    assume(at_most(gamma * last / np.sqrt(m), h / 100), "Eq. 27 at γ = 2, at every step")

    large = h * np.sqrt(m) / 200
    after = kappa - large * kappa
    assume(at_most(large * kappa / np.sqrt(m), h / 100), "Eq. 27 at γ = h√m/200, for n = 0")
    note(m=m, steps=steps, learning_rate=large, growth=(after / kappa) ** 2)
    return (
        big_o(last**2, np.exp(-gamma * h**alpha * steps) * kappa**2, along=m, name="the error decays"),
        big_o(after**2, kappa**2, along=m, name="the H^s norm stays bounded"),
    )


@claim(
    "welper.theoremA1.corrected",
    place="Theorem A.1",
    uses=[
        "welper.lemmaA2.stable_steps",
        "welper.lemmaA2.bounded_gap",
        "welper.lemmaD5",
        "welper.theoremA1.interpolation",
        "welper.theoremA1.eq31.corrected",
    ],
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
    r"""Linear models obey the theorem, given $\gamma \le 1/\|H\|$, a bounded gap and $h^\alpha$ in (31).

    $H$ has the eigenvalue $w_l^{-2\beta}$ on degree $l$, where $\beta = \rho s$ and $w_l$ is the weight of
    Eq. 5. Six harmonics of degrees 0 to `top` carry the residual. The model's own NTK differs from $H$ by as
    much as (29) allows (`drift`) and keeps a norm of at most 1. The observed target is off (`noise`) by up to
    $\Delta$ times the root of the floor in $H^s$: this hypothesis is ours, and stronger than (30). Lemma D.5
    then gives $C = 1$ and $c_a = 6^{s/\beta}$. The theorem has not been proved again for nonlinear models.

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
    "welper.theoremA1.eq31",
    place="Theorem A.1, Eq. 31",
    expected="refuted",
    grade="misprint",
    why="The floor should have h^α for m^(-α/(2(1+α))), as the proof of Theorem 2.2 quotes it. The two "
    "differ by c_h^α, which grows with the initial error, and c_a may not depend on that. It matters only "
    "for large initial errors. Theorems 2.2 and 2.3 print the same floor.",
    slips=["Eq. 29 equates c_h m^(-α/(2(1+α))) with h^α, whose constant is c_h^α."],
    evaluations=4,
    error=Sweep(1e14, 1e18),
    d=Integer(2, 10),
)
def eq31(error: Floats, d: int) -> Conclusions:
    r"""At a stable learning rate, the printed floor serves every initial error with one $c_a$ and one $C$.

    The theorem promises the rate $h^\alpha = c_h^\alpha m^{-\alpha/(2(1+\alpha))}$ above a floor that is free
    of $c_h$, and its proof takes $c_h = \|\kappa^0\|$. Scaling the residual of a linear model then raises the
    promised rate, and changes neither the true rate nor Eq. 31.

    The residual is one harmonic of degree 80, with the NTK eigenvalue $w_l^{-2\beta}$. Its size `error` is
    swept, with $h \le 1/100$ throughout, and descent runs until the promised factor is $10^{13}$ over
    `error`. At least 0.49 of the squared error is then left. Here $\gamma = 1/\|H\| = 1$, $\Delta = 0$ and
    $c_a = 100$; the other hypotheses hold as they do for any linear model.
    """
    s, beta, alpha, c_a, m, gamma = 0.4, 1.0, 0.5, 100, 1e60, 1.0
    w, h = sphere.sobolev_weights(80, d), error * m ** (-1 / (2 * (1 + alpha)))
    mu, steps = w ** (-2 * beta), np.ceil(np.log(error / 1e13) / (gamma * h**alpha))
    left = (1 - gamma * mu) ** (2 * steps)
    floor = c_a * (m ** (-alpha / (2 * (1 + alpha)))) ** (s / beta) * w ** (2 * s)
    assume(at_most(gamma * np.sqrt(mu) * error / np.sqrt(m), h / 100), "Eq. 27")
    assume(at_least(left, floor), "Eq. 31, at every step")
    return big_o(left, np.exp(-gamma * h**alpha * steps), along=error)


@claim(
    "welper.theoremA1.eq31.corrected",
    place="Theorem A.1, Eq. 31",
    evaluations=1000,
    mutants=[
        Mutant("the printed floor", {"(h ** alpha / 2) **": "((h / c_h) ** alpha / 2) **"}),
        Mutant("a floor of (h^α/2.2)^(s/β)", {"h ** alpha / 2": "h ** alpha / 2.2"}),
    ],
    c_h=Real(1e-3, 1e6, log=True),
    m=Real(1e2, 1e30, log=True),
    alpha=Real(0.1, 1),
    s=Real(0.05, 0.5),
    rho=Real(2.01, 8),
    w=Real(2, 1e3, log=True),
    gamma=Real(0.01, 1),
)
def eq31_corrected(
    c_h: float, m: float, alpha: float, s: float, rho: float, w: float, gamma: float
) -> Conclusions:
    r"""With $h^\alpha$ in the floor, a harmonic above it decays at the promised rate, whatever $c_h$ is.

    The harmonic has the Sobolev weight $w$ and the NTK eigenvalue $w^{-2\beta}$, where $\beta = \rho s$. The
    constants are $C = 1$ and $c_a = 2^{-s/\beta}$, which is sharp.
    """
    beta, h = rho * s, c_h * m ** (-1 / (2 * (1 + alpha)))
    assume(w ** (-2 * s) >= (h**alpha / 2) ** (s / beta), "Eq. 31 at k = 0")
    rate = -2 * np.log1p(-gamma * w ** (-2 * beta)) / gamma
    return at_least(rate, h**alpha)


@claim(
    "welper.theoremA1.floor",
    place="Theorem A.1, Eq. 31",
    source="ours",
    mutants=[
        Mutant("exponent 2s/β", {"b ** (s / beta), along": "b ** (2 * s / beta), along"}),
        Mutant("exponent s/(s + β)", {"b ** (s / beta), along": "b ** (s / (s + beta)), along"}),
    ],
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
