"""Section A: the convolutional residuals, Remark 6 and the carbon estimate."""

import math
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sims.support.arrays import Floats
from theory import Conclusions, Integer, Mutant, Real, Seed, claim, equal

CHANNELS: dict[str, Any] = {"C": Integer(1, 4), "C_int": Integer(1, 4), "side": Integer(1, 5)}


def convolve(weights: Floats, x: Floats) -> Floats:
    """Weights (out, in, 3, 3) applied to an image (in, height, width), padded with zeros."""
    windows = sliding_window_view(np.pad(x, ((0, 0), (1, 1), (1, 1))), (3, 3), axis=(1, 2))
    return np.einsum("oiab,ihwab->ohw", weights, windows)


@claim(
    "barboni.interpolation",
    place="Section A.1, the residuals between layers",
    evaluations=150,
    slips=["At t = 1 the formula names the layer L + 1, which does not exist, with weight 0."],
    mutants=[
        Mutant("the weights swapped", {"W[k] + s * (W[k + 1] - W[k])": "W[k + 1] + s * (W[k] - W[k + 1])"})
    ],
    L=Integer(1, 20),
    t=Real(0, 1),
    seed=Seed(),
    **CHANNELS,
)
def interpolation(L: int, t: float, seed: int, C: int, C_int: int, side: int) -> Conclusions:
    r"""Interpolating the residuals in time is interpolating their weights.

    With $v_{k/L}(x) = W_k \star \mathrm{ReLU}(U \star x)$, $k = \lfloor tL \rfloor$ and $s = tL - k$,
    $v_{k/L} + s (v_{(k+1)/L} - v_{k/L}) = (W_k + s (W_{k+1} - W_k)) \star \mathrm{ReLU}(U \star x)$.
    """
    rng = np.random.default_rng(seed)
    x, U = rng.standard_normal((C, side, side)), rng.standard_normal((C_int, C, 3, 3))
    W = rng.standard_normal((L + 2, C, C_int, 3, 3))
    k = math.floor(t * L)
    s = t * L - k
    features = np.maximum(convolve(U, x), 0)
    before, after = convolve(W[k], features), convolve(W[k + 1], features)
    return equal(before + s * (after - before), convolve(W[k] + s * (W[k + 1] - W[k]), features))


@claim(
    "barboni.remark6",
    place="Remark 6",
    evaluations=80,
    mutants=[Mutant("the ratio inverted", {"C_int / C": "C / C_int"})],
    **CHANNELS,
)
def remark6(C: int, C_int: int, side: int) -> Conclusions:
    r"""A convolutional residual has $r / q = C_{int} / C$ features for each dimension.

    The remark is an analogy, and only the sizes can be checked: $q$ counts the entries of an image, and $r$
    those of $U \star x$.
    """
    x = np.ones((C, side, side))
    return equal(convolve(np.ones((C_int, C, 3, 3)), x).size / x.size, C_int / C)


@claim(
    "barboni.emissions",
    place="Section A, second paragraph",
    mutants=[Mutant("a 250 W card", {"300": "250"})],
)
def emissions() -> Conclusions:
    r"""1000 hours at 300 W and 0.05 kg per kWh emit 15 kg of CO₂."""
    hours, watts, kg_per_kwh = 1000, 300, 0.05
    return equal(hours * watts / 1000 * kg_per_kwh, 15)
