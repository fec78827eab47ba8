"""Eq. 8: which activations the paper admits."""

import numpy as np

from sims.networks import as_activation
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Sweep, big_o, claim


@claim(
    "welper.eq8",
    place="Eq. 8",
    source="ours",
    mutants=[
        Mutant("ReLU", activation=Choice("relu")),
        Mutant("sigmoid", {"sigma.value(x)": "(1 + sigma.value(x / 2)) / 2"}, activation=Choice("tanh")),
    ],
    slips=[
        "Eq. 7 names f^(L-1) as the output, for f^(L+1), and the table after it shifts the layers by one."
    ],
    activation=Choice("tanh", "erf", "gelu", "silu", "sin", "quintic"),
    scale=Sweep(64, 4096, points=7, integer=True),
)
def eq8(activation: str, scale: Floats) -> Conclusions:
    r"""tanh, erf, GELU, SiLU, sin and $3 x_+^5 / (1 + x^2)^2$ meet the conditions on the activation.

    They ask $|\sigma(x)| \lesssim |x|$, bounded first and second derivatives, and third and fourth ones of
    polynomial growth; here those are bounded too. Each supremum is taken over $1/R \le |x| \le R$, with
    differences of step $1/R$ for the higher derivatives, and must not grow with $R$.
    """
    sigma, suprema = as_activation(activation), []
    for R in scale:
        sizes = np.round(np.geomspace(1 / R, R, 4000) * 2**20) / 2**20  # so that adding a step is exact
        x = np.concatenate([-sizes, sizes])
        stencil = sigma.derivative(x + np.arange(-2, 2)[:, None] / R + 0.5 / R)
        derivatives = [np.abs(np.diff(stencil, order, axis=0)).max() * R**order for order in range(4)]
        suprema.append([np.abs(sigma.value(x) / x).max(), *derivatives])
    names = "growth", "first derivative", "second derivative", "third derivative", "fourth derivative"
    return [
        big_o(row, 1, along=scale, name=name) for name, row in zip(names, np.transpose(suprema), strict=True)
    ]
