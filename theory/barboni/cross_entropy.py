"""Section A: the cross-entropy loss, for a target in the first class, and Remark 2."""

import math
from typing import Any

import numpy as np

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
    big_omega,
    claim,
    equal,
    untestable,
)

PLACE = "Section A, cross entropy"
LOGITS: dict[str, Any] = {"K": Integer(2, 10), "z": Array("K", -4, 4)}


def softmax_share(z: Floats) -> tuple[float, Floats]:
    """The first entry of the softmax of z, and its gradient by the quotient rule."""
    powers = np.exp(z)
    total = powers.sum()
    first = np.arange(len(z)) == 0
    return powers[0] / total, powers[0] * (first * total - powers) / total**2


def cross_entropy(z: Floats) -> tuple[float, Floats]:
    """Minus the logarithm of that share, and its gradient."""
    share, gradient = softmax_share(z)
    return -math.log(share), -gradient / share


@claim(
    "barboni.ce.gradient",
    place=PLACE,
    expected="refuted",
    grade="misprint",
    why="The definition of ℓ lacks −log. With it, this identity and the two inequalities after it hold.",
    evaluations=500,
    **LOGITS,
)
def gradient(K: int, z: Floats) -> Conclusions:
    r"""The loss $\ell = e^{z_1} / \sum_j e^{z_j}$ has $\partial_1 \ell = e^{-\ell} - 1$."""
    loss, slopes = softmax_share(z)
    return equal(slopes[0], math.exp(-loss) - 1)


@claim(
    "barboni.ce.gradient.corrected",
    place=PLACE,
    evaluations=1000,
    mutants=[
        Mutant("ℓ without −log", {"cross_entropy(z)": "softmax_share(z)"}),
        Mutant("the first-order form −ℓ", {"math.exp(-loss) - 1": "-loss"}),
    ],
    **LOGITS,
)
def gradient_corrected(K: int, z: Floats) -> Conclusions:
    r"""The loss $\ell = -\log (e^{z_1} / \sum_j e^{z_j})$ has $\partial_1 \ell = e^{-\ell} - 1$."""
    loss, slopes = cross_entropy(z)
    return equal(slopes[0], math.exp(-loss) - 1)


@claim(
    "barboni.ce.inequalities",
    place=PLACE,
    uses=["barboni.ce.gradient.corrected"],
    evaluations=2000,
    mutants=[
        Mutant("a factor 2", {".sum(), middle": ".sum(), 2 * middle"}),
        Mutant("ℓ for ℓ²", {"loss ** 2": "loss"}),
        Mutant("ℓ up to 1.2", {"loss <= 1": "loss <= 1.2"}),
    ],
    **LOGITS,
)
def inequalities(K: int, z: Floats) -> Conclusions:
    r"""The cross entropy's gradient is at least a multiple of the loss.

    If $\ell \le 1$ then $\|\nabla_z \ell\|^2 \ge (1 - e^{-\ell})^2 \ge (1 - e^{-1})^2 \ell^2$, where $\ell$
    is the loss with its $-\log$.
    """
    loss, slopes = cross_entropy(z)
    assume(loss <= 1)
    middle = (1 - math.exp(-loss)) ** 2
    return (
        at_least((slopes**2).sum(), middle, name="first"),
        at_least(middle, (1 - math.exp(-1)) ** 2 * loss**2, name="second"),
    )


@claim(
    "barboni.ce.pl",
    place=PLACE,
    source="ours",
    expected="refuted",
    why="The squared gradient is of the order of ℓ², not ℓ, so these inequalities alone give no linear rate. "
    "The paper says only that they are similar to the Polyak-Łojasiewicz inequality.",
    K=Integer(2, 10),
    spread=Real(0, 2),
    odds=Sweep(1e2, 1e6),
)
def polyak_lojasiewicz(K: int, spread: float, odds: Floats) -> Conclusions:
    r"""Does the cross entropy satisfy $\|\nabla_z \ell\|^2 \gtrsim \ell$ as the right class wins?"""
    others = np.linspace(-spread, 0, K - 1)
    losses, slopes = zip(*(cross_entropy(np.append(math.log(lead), others)) for lead in odds), strict=True)
    return big_omega(np.square(slopes).sum(axis=1), np.array(losses), along=odds)


@claim(
    "barboni.remark2",
    place="Remark 2, as section A recalls it",
    source="reconstructed",
    kind="rate",
    uses=["barboni.ce.inequalities"],
    expected="inconclusive",
    why="The appendix says that Theorem 3 extends to the cross entropy, but gives no rate or hypotheses.",
)
def remark2() -> Conclusions:
    r"""The convergence result extends to the cross-entropy loss.

    Only this outline is known, so there is no verdict. For orientation, gradient descent with step 1 runs on
    two logits, where the loss falls like $1/2k$.
    """
    steps, z = 2000, np.zeros(2)
    for _ in range(steps):
        z = z - cross_entropy(z)[1]
    return untestable(
        "the remark's statement is not in the appendix; on the logits alone, "
        f"k times the loss is {steps * cross_entropy(z)[0]:.3f} at step k = {steps}"
    )
