"""Lemma A.2, the loss after one step, and the mean-value step of section 2.5 that it rests on."""

from typing import Any

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import (
    Array,
    Choice,
    Conclusions,
    Integer,
    Mutant,
    Real,
    Sweep,
    assume,
    at_most,
    big_o,
    claim,
    equal,
    note,
)

DEGREES = np.array([0, 1, 2, 5, 20])
MODELS: dict[str, Any] = {
    "d": Integer(2, 10),
    "S": Choice(0, 0.25, 0.45),
    "beta": Real(1, 3),
    "kappa": Array(5, 1e-3, 1, log=True),
}
STEPS: dict[str, Any] = {
    "gamma": Real(0.01, 3, log=True),
    "weights": Array(3, 1, 3),
    "jacobian": Array((3, 2), -1, 1),
    "kappa": Array(3, -1, 1),
}


@claim(
    "welper.lemmaA2",
    place="Lemma A.2",
    uses=["welper.section2_5.mean_value"],
    expected="refuted",
    grade="false statement",
    why="The proof takes the residual at the start of the step, where the mean value theorem takes it "
    "inside, and so drops a term of order γ². At any fixed learning rate, c would have to grow like h^(-α). "
    "Add that term. If Eq. 30 also bounds the size of the gradient gap, then for γ ≤ 1/‖H‖ it is enough to "
    "halve the leading term, which costs the proof of Theorem A.1 only constants.",
    slips=["The text before the lemma writes Δ(m, J) for Δ(m, N), and the proof θⁿ + ξΔⁿ for θⁿ - ξΔⁿ."],
    evaluations=6,
    m=Sweep(1e6, 1e18),
    alpha=Real(0.5, 0.75),
    gamma=Real(0.01, 0.1, log=True),
)
def lemma_a2(m: Floats, alpha: float, gamma: float) -> Conclusions:
    r"""One step lowers the loss by the NTK form, up to errors of first order in the learning rate.

    Assume (27) to (30) and $\|\theta^n - \theta^0\|_* \le h$. Then, with $\kappa = \kappa^n$ and $c$ free of
    the width $m$, $\ell_S(\theta^{n+1}) - \ell_S(\theta^n) \le -\gamma \langle \kappa, H \kappa \rangle_S +
    \gamma (c h^\alpha + \Delta) \|\kappa\|_0 \|\kappa\|_S$.

    Take the linear model $f_\theta = m^{-1/2} \sum_{r \le m} \theta_r$ of width $m$, with every space the
    real line, $\ell = \ell_0$, $\|\theta\|_* = |\theta|/\sqrt m$ and $n = 0$. Then $H = 1$, the left sides of
    (28) to (30) are 0, and the loss changes by exactly $(-\gamma + \gamma^2/2) \kappa^2$. So the lemma needs
    $c \ge \gamma / (2 h^\alpha)$, and $h$ tends to 0 as $m$ grows.

    The learning rate is small, stable and fixed, and meets (27) with the constant $1/100$; a smaller constant
    only moves the sweep. The left side below is the least $c$ that the step needs.
    """
    H, kappa = 1.0, 1.0
    h = m ** (-1 / (2 * (1 + alpha)))
    assume(at_most(gamma * kappa / np.sqrt(m), h / 100), "Eq. 27")
    change = (kappa - gamma * H * kappa) ** 2 / 2 - kappa**2 / 2
    needed = (change + gamma * kappa * H * kappa) / (gamma * h**alpha * kappa**2)
    note(m=m, constant_needed=needed)
    return big_o(needed, 1, along=m)


def one_step(
    model: sphere.LinearModel, H: Floats, kappa: Floats, gamma: float, S: float
) -> tuple[Floats, Floats]:
    """The change in the function, and how far the change in the loss exceeds -γ<κ, Hκ>."""
    after = model.residuals(kappa, gamma, 1)
    change = model.inner(after, after, S) / 2 - model.inner(kappa, kappa, S) / 2
    return after - kappa, change + gamma * model.inner(kappa, H * kappa, S)


@claim(
    "welper.lemmaA2.corrected",
    place="Lemma A.2",
    uses=["welper.section2_5.mean_value.corrected"],
    evaluations=1500,
    mutants=[
        Mutant("the printed lemma", {"model.inner(move, move, S) / 2": "0"}),
        Mutant("γ²/4 for γ²/2", {"model.inner(move, move, S) / 2": "model.inner(move, move, S) / 4"}),
        Mutant("half of Δ", {"h ** alpha + Delta": "h ** alpha + Delta / 2"}),
    ],
    m=Real(1e2, 1e12, log=True),
    alpha=Real(0.1, 1),
    gamma=Real(1e-3, 100, log=True),
    drift=Array(5, -1, 1),
    noise=Array(5, -1, 1),
    **MODELS,
)
def lemma_a2_corrected(
    d: int,
    S: float,
    beta: float,
    kappa: Floats,
    m: float,
    alpha: float,
    gamma: float,
    drift: Floats,
    noise: Floats,
) -> Conclusions:
    r"""The lemma holds once $\frac12 \|f_{\theta^{n+1}} - f_{\theta^n}\|_S^2$ is added to its right side.

    That holds for any model: what the paper's proof bounds is
    $\langle \kappa^n, f_{\theta^{n+1}} - f_{\theta^n} \rangle_S$, and this is the rest of the change. It is
    checked with $c = 1$ on linear models: $H$ has eigenvalues $w_l^{-2\beta}$, the model's own NTK differs by
    as much as (29) allows (`drift`), and $\Delta$ bounds the gap (30) that the `noise` in the target causes.
    """
    w, h = sphere.sobolev_weights(DEGREES, d), m ** (-1 / (2 * (1 + alpha)))
    H = w ** (-2 * beta)
    model = sphere.LinearModel(d, DEGREES, np.maximum(H + drift * h**alpha / w**S, 0), noise)
    assume(gamma * np.linalg.norm(model.gradient(kappa)) / np.sqrt(m) <= h, "Eq. 27")
    Delta = model.norm(model.eigenvalues * noise, S) / model.norm(kappa, 0)
    move, excess = one_step(model, H, kappa, gamma, S)
    first_order = gamma * (h**alpha + Delta) * model.norm(kappa, 0) * model.norm(kappa, S)
    return at_most(excess, first_order + model.inner(move, move, S) / 2)


@claim(
    "welper.lemmaA2.stable_steps",
    place="Lemma A.2",
    source="ours",
    uses=["welper.lemmaA2.corrected"],
    evaluations=1000,
    mutants=[
        Mutant("γ up to 1.1/‖H‖", {"eigenvalues.max() <= 1": "eigenvalues.max() <= 1.1"}),
        Mutant("0.55 of the leading term", {"H * kappa, S) / 2": "H * kappa, S) * 0.45"}),
        Mutant("no error from Eq. 29", {"gamma * h ** alpha": "0 * h ** alpha"}),
    ],
    m=Real(1e2, 1e12, log=True),
    alpha=Real(0.1, 1),
    gamma=Real(0.01, 1.2),
    drift=Array(5, -1, 1),
    **MODELS,
)
def lemma_a2_stable_steps(
    d: int, S: float, beta: float, kappa: Floats, m: float, alpha: float, gamma: float, drift: Floats
) -> Conclusions:
    r"""For $\ell = \ell_0$ and stable learning rates, the lemma holds with half its leading term.

    The proof of Theorem A.1 uses the leading term only up to a constant, so this form serves it. It is
    checked with $c = 1/2$ on linear models whose own NTK differs from $H$ by as much as (29) allows
    (`drift`), and has a norm of at most $1/\gamma$.
    """
    w, h = sphere.sobolev_weights(DEGREES, d), m ** (-1 / (2 * (1 + alpha)))
    H = w ** (-2 * beta)
    model = sphere.LinearModel(d, DEGREES, np.maximum(H + drift * h**alpha / w**S, 0))
    assume(gamma * model.eigenvalues.max() <= 1, "γ ≤ 1/‖H‖", ours=True)
    _, excess = one_step(model, H, kappa, gamma, S)
    first_order = gamma * h**alpha / 2 * model.norm(kappa, 0) * model.norm(kappa, S)
    return at_most(excess, first_order + gamma * model.inner(kappa, H * kappa, S) / 2)


@claim(
    "welper.lemmaA2.bounded_gap",
    place="Lemma A.2, Eq. 30",
    source="ours",
    uses=["welper.lemmaA2.corrected"],
    evaluations=2000,
    mutants=[
        Mutant("1.45 for 3/2", {"1.5 * gamma": "1.45 * gamma"}),
        Mutant("γΔ up to 1.1", {"gamma * Delta <= 1": "gamma * Delta <= 1.1"}),
    ],
    gamma=Real(0.01, 1),
    H=Array(2, 0, 1),
    weights=Array(2, 1, 3),
    kappa=Array(2, 0.01, 1),
    gap=Array(2, -2, 2),
)
def lemma_a2_bounded_gap(gamma: float, H: Floats, weights: Floats, kappa: Floats, gap: Floats) -> Conclusions:
    r"""Half the leading term serves any loss, once the size of the gradient gap is bounded.

    Replace (30) by $\|g\|_S \le \Delta \|\kappa\|_0$ for
    $g = \sum_r \partial_r f (\partial_r \ell - \partial_r \ell_0)$, and let $\gamma \Delta \le 1$ and
    $\gamma \|H\| \le 1$. Then a linear model's loss changes by at most $-\frac12 \gamma \langle \kappa,
    H \kappa \rangle_S + \frac32 \gamma \Delta \|\kappa\|_0 \|\kappa\|_S$. `weights` are those of $H^S$.
    """
    norm_0, norm_S = np.sqrt(kappa @ kappa), np.sqrt(weights @ kappa**2)
    Delta = np.sqrt(weights @ gap**2) / norm_0
    assume(gamma * Delta <= 1, "γΔ ≤ 1", ours=True)
    move = -gamma * (H * kappa + gap)
    change, leading = weights @ (move * (kappa + move / 2)), gamma * weights @ (H * kappa**2) / 2
    return at_most(change + leading, 1.5 * gamma * Delta * norm_0 * norm_S)


@claim(
    "welper.lemmaA2.small_steps",
    place="Lemma A.2",
    source="ours",
    uses=["welper.lemmaA2.corrected"],
    mutants=[
        Mutant("γ = h^(α/2)", {"gamma = h ** alpha": "gamma = h ** (alpha / 2)"}),
        Mutant("γ = h^(0.9 α)", {"gamma = h ** alpha": "gamma = h ** (0.9 * alpha)"}),
    ],
    m=Sweep(1e3, 1e9),
    alpha=Real(0.1, 1),
    **MODELS,
)
def lemma_a2_small_steps(
    d: int, S: float, beta: float, kappa: Floats, m: Floats, alpha: float
) -> Conclusions:
    r"""For $\ell = \ell_0$ the printed lemma holds if $\gamma \lesssim h^\alpha$.

    Its error term then absorbs the missing one. On linear models with eigenvalues $w_l^{-2\beta}$, the least
    $c$ stays bounded as $m$ grows.
    """
    H, h = sphere.sobolev_weights(DEGREES, d) ** (-2 * beta), m ** (-1 / (2 * (1 + alpha)))
    model = sphere.LinearModel(d, DEGREES, H)
    gamma = h**alpha
    excess = np.array([one_step(model, H, kappa, rate, S)[1] for rate in gamma])
    return big_o(excess / (gamma * h**alpha * model.norm(kappa, 0) * model.norm(kappa, S)), 1, along=m)


@claim(
    "welper.lemmaA2.one_sided_gap",
    place="Lemma A.2, Eq. 30",
    source="ours",
    expected="refuted",
    why="Eq. 30 bounds the gradient gap from one side, and only along κ. A gap of the other sign overshoots "
    "at any learning rate, so a limit on γ does not mend the lemma by itself. This loss is neither the "
    "sample loss nor the kernel loss.",
    evaluations=6,
    m=Sweep(1e12, 1e24),
    alpha=Real(0.5, 0.75),
)
def lemma_a2_one_sided_gap(m: Floats, alpha: float) -> Conclusions:
    r"""Is a small learning rate, with half the leading term, enough for any loss that meets Eq. 30?

    Take the linear model of `welper.lemmaA2` with $\gamma = h^\alpha$ and $\kappa = 1$, trained on
    $\ell = (\kappa + e)^2/2$ with $e = 3/\gamma - 1$. The left side of (30) is $-e$, so $\Delta = 0$ will do.
    One step takes the residual to $-2$. The left side below is the least $c$ that this step needs.
    """
    h, kappa = m ** (-1 / (2 * (1 + alpha))), 1.0
    gamma = h**alpha
    e = 3 / gamma - 1
    assume(at_most(gamma * (kappa + e) / np.sqrt(m), h / 10), "Eq. 27")
    assume(at_most(-kappa * e, 0), "Eq. 30, with Δ = 0")
    change = (kappa - gamma * (kappa + e)) ** 2 / 2 - kappa**2 / 2
    return big_o((change + gamma * kappa**2 / 2) / (gamma * h**alpha * kappa**2), 1, along=m)


def mean_value(gamma: float, weights: Floats, jacobian: Floats, kappa: Floats, xi: float) -> Conclusions:
    """Both sides for f_θ = jacobian θ, with the residual taken the fraction xi along the step."""
    gradient = kappa @ jacobian
    move = -gamma * (jacobian @ gradient)
    before, after = weights @ kappa**2 / 2, weights @ (kappa + move) ** 2 / 2
    slope = ((weights * (kappa + xi * move)) @ jacobian) @ gradient
    return equal(after + gamma * np.maximum(slope, 0), before - gamma * np.minimum(slope, 0))


@claim(
    "welper.section2_5.mean_value",
    place="Section 2.5",
    expected="refuted",
    grade="proof step",
    why="The residual belongs at the intermediate point too. With κⁿ in its place the identity misses a term "
    "of order γ², the same one as Lemma A.2.",
    slips=['"PERMUTATION" and "permutation" stand for perturbation.'],
    evaluations=300,
    **STEPS,
)
def mean_value_step(gamma: float, weights: Floats, jacobian: Floats, kappa: Floats) -> Conclusions:
    r"""The mean value theorem gives the change in the loss with the residual at the start of the step.

    That is, $\ell_S$ changes by $-\gamma \sum_r \langle \kappa^n, \partial_r f_{\bar\theta} \rangle_S
    \partial_r \ell(\theta^n)$ for some $\bar\theta$ on the step. The section's first display has a bare
    $\kappa$; its second, and the proof of Lemma A.2, have $\kappa^n$.

    For a linear model $\partial_r f$ is the same everywhere, so no choice of $\bar\theta$ helps. `weights`
    are those of the $H^S$ norm, and each term is moved to the side on which it is positive.
    """
    return mean_value(gamma, weights, jacobian, kappa, 0.0)


@claim(
    "welper.section2_5.mean_value.corrected",
    place="Section 2.5",
    evaluations=1000,
    mutants=[
        Mutant("the residual at the start", {"0.5": "0.0"}),
        Mutant("just off the midpoint", {"0.5": "0.49"}),
    ],
    **STEPS,
)
def mean_value_step_corrected(gamma: float, weights: Floats, jacobian: Floats, kappa: Floats) -> Conclusions:
    r"""The identity holds with the residual at $\bar\theta$, for a linear model the step's midpoint."""
    return mean_value(gamma, weights, jacobian, kappa, 0.5)
