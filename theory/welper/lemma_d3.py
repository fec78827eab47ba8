"""Lemma D.3: the size of a layer, and its change with the weights."""

import numpy as np

from sims.networks import Network
from sims.support.arrays import Floats
from theory import Array, Choice, Conclusions, Integer, Mutant, assume, at_most, claim

CONTRACTIONS = Choice("identity", "relu", "tanh", "sin")


@claim(
    "welper.lemmaD3",
    place="Lemma D.3",
    evaluations=1000,
    mutants=[
        Mutant("no m_0^(1/2)", {"m[0] ** 0.5 * np.cumprod": "np.cumprod"}),
        Mutant("m^(-0.55) for m^(-1/2)", {"/ m ** 0.5": "/ np.append(d**0.5, m[1:] ** 0.55)"}),
        Mutant("min for max", {"np.maximum": "np.minimum"}),
        Mutant("the first layer left out of the sum", {"for k in range(l)": "for k in range(l > 1, l)"}),
    ],
    slips=["Eq. 35 writes n_l for the width m_l."],
    d=Integer(2, 3),
    m_1=Integer(1, 4),
    m_2=Integer(1, 4),
    x=Array("d", -1, 1),
    W_0=Array((2, "m_1", "d"), -2, 2),
    W_1=Array((2, "m_2", "m_1"), -2, 2),
    W_2=Array((2, 1, "m_2"), -2, 2),
    first=CONTRACTIONS,
    second=CONTRACTIONS,
)
def lemma_d3(
    d: int, m_1: int, m_2: int, x: Floats, W_0: Floats, W_1: Floats, W_2: Floats, first: str, second: str
) -> Conclusions:
    r"""A layer is bounded by the product of the weights' norms, and its change by a telescoping sum.

    With $a_k = \|W^k\| m_k^{-1/2}$: $\|f^l(x)\| \lesssim m_0^{1/2} \prod_{k<l} a_k$, and
    $\|f^l(x) - \bar f^l(x)\| \lesssim m_0^{1/2} \sum_{k<l} \|W^k - \bar W^k\| m_k^{-1/2} \prod_{j \ne k}
    \max(a_j, \bar a_j)$. For $|x| = 1$ and 1-Lipschitz activations with $\sigma(0) = 0$, which may differ by
    layer, the hidden constant is 1. That is tested on three layers of widths up to 4, where it is attained.
    """
    assume(np.abs(x).max() > 1e-100, "x has a direction", ours=True)
    weights, m = (W_0, W_1, W_2), np.array([d, m_1, m_2])
    point = [x / np.linalg.norm(x)]
    f, f_bar = (Network([W[i] for W in weights], [first, second]).layers(point) for i in (0, 1))
    norms = [np.linalg.svdvals([W[0], W[1], W[0] - W[1]])[:, 0] for W in weights]
    a, a_bar, change = np.transpose(norms) / m**0.5
    larger = np.maximum(a, a_bar)
    sums = [sum(change[k] * np.prod(np.delete(larger[:l], k)) for k in range(l)) for l in (1, 2, 3)]
    distances = [np.linalg.norm(one - other) for one, other in zip(f, f_bar, strict=True)]
    return (
        at_most([np.linalg.norm(layer) for layer in f], m[0] ** 0.5 * np.cumprod(a), name="size"),
        at_most(distances, m[0] ** 0.5 * np.array(sums), name="change"),
    )
