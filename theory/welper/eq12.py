"""Eq. 12: the variance of each layer at infinite width."""

import math

import numpy as np
import scipy

from sims import ntk
from sims.networks import Activation, as_activation
from theory import Choice, Conclusions, Integer, Mutant, at_least, claim, equal


@claim(
    "welper.eq12",
    place="Eq. 12",
    source="ours",
    evaluations=36,
    mutants=[Mutant("a recursion that feeds on the standard deviation", {"math.sqrt(before)": "before"})],
    activation=Choice("relu", "erf", "tanh", "gelu", "silu", "quintic"),
    k=Integer(1, 6),
)
def eq12(activation: str, k: int) -> Conclusions:
    r"""$\Sigma^k(1) \ne 0$ for ReLU, erf, tanh, GELU, SiLU and the quintic activation.

    The paper leaves this open for smooth activations. It holds because
    $\Sigma^k(1) = E \sigma(\sqrt{\Sigma^{k-1}(1)} Z)^2$, and none of them vanishes on an interval to the
    right of 0. Each step of the recursion is compared with adaptive quadrature.
    """
    sigma = as_activation(activation).value
    before, variance = (float(ntk.covariance(activation, layer, 0)) for layer in (k - 1, k))
    integral, error = scipy.integrate.quad(
        lambda z: sigma(math.sqrt(before) * z) ** 2 * math.exp(-z * z / 2) / math.sqrt(2 * math.pi),
        -12,
        12,
        points=[0],
    )
    return equal(variance, integral, error=error, name="recursion"), at_least(
        variance, 2 * error, name="not zero"
    )


@claim(
    "welper.eq12.relu",
    place="After Eq. 12",
    expected="refuted",
    grade="unstated condition",
    why="Σ(1) = 1 needs the customary factor √2 on ReLU. Without it the printed recursion gives 2^-k, which "
    "still meets Eq. 12.",
    k=Integer(1, 6),
)
def relu(k: int) -> Conclusions:
    r"""For ReLU, $\Sigma^k(1) = 1$."""
    return equal(ntk.covariance("relu", k, 0), 1)


@claim(
    "welper.eq12.relu.corrected",
    place="After Eq. 12",
    mutants=[Mutant("2 for √2", {"math.sqrt(2)": "2"}), Mutant("plain ReLU", {"math.sqrt(2)": "1"})],
    k=Integer(1, 6),
)
def relu_corrected(k: int) -> Conclusions:
    r"""For $\sqrt 2$ times ReLU, $\Sigma^k(1) = 1$."""
    gain = math.sqrt(2)
    scaled = Activation(lambda x: gain * np.maximum(x, 0), lambda x: gain * (x > 0))
    return equal(ntk.covariance(scaled, k, 0), 1)
