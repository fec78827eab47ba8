"""Section 2.5: the expected kernel loss as a dual Sobolev norm.

The paper offers this as a heuristic and proves nothing with it. These are the precise forms in which it is
true.
"""

import math

import numpy as np

from sims import sphere
from theory import Conclusions, Integer, Mutant, Real, at_least, at_most, claim, note


@claim(
    "welper.section2_5.dual_norm",
    place="Section 2.5",
    source="ours",
    uses=["welper.lemmaC1.corrected", "welper.eq19"],
    evaluations=500,
    mutants=[
        Mutant("at all frequencies", {"ratio[band], 2 * math.exp(-2)": "ratio, 2 * math.exp(-2)"}),
        Mutant("0.3 for 2/e²", {"2 * math.exp(-2)": "0.3"}),
    ],
    d=Integer(2, 10),
    t=Real(1e-5, 1, log=True),
)
def dual_norm(d: int, t: float) -> Conclusions:
    r"""On low frequencies, the heat kernel's loss is equivalent to a dual Sobolev norm.

    The primal norm is $\|\cdot\|_0^2 + t \|\cdot\|_1^2$. Loss and dual norm are diagonal in the harmonics,
    with weights $\lambda_l^2$ and $1/(1 + t w_l^2)$. For $t \le 1$ their ratio lies in $[2/e^2, 2]$ on the
    band $l(l+d-2)t \le 1$, where the paper's sketch applies it. Beyond the band the kernel's weights fall
    exponentially and the dual norm's like a power, as the noted ratio shows.
    """
    l = np.arange(math.ceil(4 / math.sqrt(t)))
    ratio = sphere.heat_eigenvalues(l, t, d) ** 2 * (1 + t * sphere.sobolev_weights(l, d) ** 2)
    band = sphere.laplace_eigenvalues(l, d) * t <= 1
    shown = slice(None, None, len(l) // 32 + 1)
    note(degree=l[shown], weight_ratio=ratio[shown])
    return at_least(ratio[band], 2 * math.exp(-2), name="from below"), at_most(
        ratio[band], 2, name="from above"
    )


@claim(
    "welper.section2_5.dual_norm.line",
    place="Section 2.5",
    source="ours",
    uses=["welper.section2_4.laplace_transform.corrected", "welper.section2_4.gaussian_transform"],
    evaluations=1000,
    mutants=[
        Mutant("order 1 for the Laplace kernel", {"1 + primal ** 2": "1 + primal"}),
        Mutant("the Gaussian at all frequencies", {"min(omega, 1 / t)": "omega"}),
    ],
    t=Real(1e-4, 1, log=True),
    omega=Real(1e-3, 1e6, log=True),
)
def dual_norm_on_the_line(t: float, omega: float) -> Conclusions:
    r"""On the line, the Laplace kernel's loss is equivalent to a dual norm at all frequencies.

    The primal norm is $\|\cdot\|_0^2 + t^4 \|\cdot\|_2^2$. The Gaussian's loss is equivalent to the dual of
    $\|\cdot\|_0^2 + t^2 \|\cdot\|_1^2$ for $|\omega| \le 1/t$. For $t \le 1$ and kernels of mass 1, both
    ratios of weights lie in $[1/2, 2]$.
    """
    primal, low = t**2 * (1 + omega**2), min(omega, 1 / t)
    ratios = [
        sphere.laplace.line_eigenvalues(omega, t) ** 2 * (1 + primal**2),
        sphere.gaussian.line_eigenvalues(low, t) ** 2 * (1 + t**2 * (1 + low**2)),
    ]
    return at_least(ratios, 0.5, name="from below"), at_most(ratios, 2, name="from above")
