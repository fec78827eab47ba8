"""Lemma D.5: the coupled recursion behind every convergence result of the paper."""

import numpy as np

from sims.support.arrays import Floats
from theory import Array, Conclusions, Integer, Mutant, Real, assume, at_most, claim


@claim(
    "welper.lemmaD5",
    place="Lemma D.5",
    evaluations=3000,
    mutants=[
        Mutant("b for 2b in Eq. 47", {"2 * b / a": "b / a"}),
        Mutant("1.8 b for 2b in Eq. 47", {"2 * b / a": "1.8 * b / a"}),
        Mutant("twice the rate", {"-gamma * b * k": "-2 * gamma * b * k"}),
        Mutant("no first condition in Eq. 47", {"(d / c) ** (2 / (2 * rho - 1))": "0"}),
    ],
    a=Real(0.1, 10, log=True),
    b=Real(0.01, 10, log=True),
    c=Real(0.1, 10, log=True),
    d=Real(0.01, 10, log=True),
    rho=Real(0.55, 8, log=True),
    y0=Real(0.01, 100, log=True),
    headroom=Real(0.9, 30, log=True),
    step=Real(1e-4, 3, log=True),
    n=Integer(1, 20),
    slack=Array(("n", 2), 1e-9, 0.9, log=True),
)
def lemma_d5(
    a: float,
    b: float,
    c: float,
    d: float,
    rho: float,
    y0: float,
    headroom: float,
    step: float,
    n: int,
    slack: Floats,
) -> Conclusions:
    r"""Two coupled sequences: the first decays exponentially and the second stays bounded.

    Let $a, b, c, d > 0$ and $\rho > 1/2$. Let positive sequences obey Eq. 46,
    $x_{k+1} - x_k \le -\gamma a x_k^{1+\rho} y_k^{-\rho} + \gamma b x_k$ and
    $y_{k+1} - y_k \le -\gamma c x_k^\rho y_k^{1-\rho} + \gamma d \sqrt{x_k y_k}$, and for $k < n$ Eq. 47,
    $x_k \ge \max((d/c)^{2/(2\rho-1)}, (2b/a)^{1/\rho}) y_0$. Then $x_n \le e^{-\gamma b n} x_0$ and
    $y_n \le y_0$.

    The sequences start at `headroom` times the threshold of Eq. 47, fall short of equality in Eq. 46 by the
    fractions in `slack`, and run for $n$ steps or until Eq. 47 or positivity ends. Every term is checked. The
    lemma puts no limit on $\gamma$ and needs none: it is set so that the first step removes the fraction
    `step` of $x_0$, before $\gamma b x_0$ is added.
    """
    threshold = max((d / c) ** (2 / (2 * rho - 1)), (2 * b / a) ** (1 / rho)) * y0
    xs, ys = [headroom * threshold], [y0]
    assume(xs[0] >= threshold, "Eq. 47 at k = 0")
    gamma = step / (a * (xs[0] / y0) ** rho)
    for x_slack, y_slack in slack:
        x, y = xs[-1], ys[-1]
        next_x = x - gamma * a * x * (x / y) ** rho + gamma * b * x
        next_y = y - gamma * c * y * (x / y) ** rho + gamma * d * np.sqrt(x * y)
        if x < threshold or next_x <= 0 or next_y <= 0:
            break
        xs.append(next_x * (1 - x_slack))
        ys.append(next_y * (1 - y_slack))
    assume(len(xs) > 1, "the sequences are positive", ours=True)
    k = np.arange(1, len(xs))
    return (
        at_most(np.array(xs[1:]), np.exp(-gamma * b * k) * xs[0], name="x decays"),
        at_most(np.array(ys[1:]), y0, name="y stays bounded"),
    )
