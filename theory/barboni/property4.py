"""Property 4: a kernel's derivatives at zero bound the vector fields of its RKHS."""

import math
from typing import Any

import numpy as np

from sims.kernels import Kernel, gaussian
from sims.support.arrays import Floats
from theory import Array, Choice, Conclusions, Integer, Mutant, Real, at_least, at_most, claim, equal

KERNELS: dict[str, Any] = {"nu": Choice(2.5, 3.0, 4.5, 10.3, math.inf), "sigma": Real(0.2, 5, log=True)}
STENCILS = np.array([[0, 1, 0], [-0.5, 0, 0.5], [1, -2, 1]])
"""Row n holds the weights of the central difference of order n."""


def field_sizes(kernel: Kernel, centres: Floats, c: Floats, z: Floats) -> tuple[Floats, float]:
    r"""$\|v(z_0)\|$, $\|Dv(z_1)\|$ and $\|D^2 v(z_2)\|$, and the RKHS norm of $v$.

    The field is $\sum_i k(\cdot, centre_i) c_i$. One argument of its second derivative is the first axis.
    """
    sizes = [
        np.linalg.norm(kernel.gram(z[:1], centres)[0] @ c),
        np.linalg.norm(kernel.gradient(z[1:2], centres)[0].T @ c, 2),
        np.linalg.norm(kernel.hessian(z[2:], centres)[0, :, 0].T @ c, 2),
    ]
    return np.array(sizes), math.sqrt((c * (kernel.gram(centres) @ c)).sum())


@claim(
    "barboni.property4",
    place="Property 4",
    uses=["barboni.property4.sup.corrected", "barboni.property4.differences"],
    evaluations=1000,
    slips=["The first direction α of the proof lies in R^q, not in V_q."],
    mutants=[
        Mutant("the largest constant for their sum", {"bounds.kappa": "max(bounds)"}),
        Mutant("each constant smaller by 5%", {"np.array(bounds)": "0.95 * np.array(bounds)"}),
        Mutant("−k''(0) for √k''''(0)", {"np.array(bounds)": "bounds.first ** np.arange(3)"}),
    ],
    q=Integer(1, 3),
    h=Real(0.05, 2, log=True),
    jitter=Array((3, "q"), -0.4, 0.4),
    mix=Array((3, "q"), -1, 1),
    z=Array((3, "q"), -1, 1),
    **KERNELS,
)
def property4(
    nu: float, sigma: float, q: int, h: float, jitter: Floats, mix: Floats, z: Floats
) -> Conclusions:
    r"""A kernel with four derivatives at 0 is admissible.

    If $k'(0) = k'''(0) = 0$, then $\|v\|_\infty$, $\|Dv\|_\infty$ and $\|D^2 v\|_\infty$ are at most
    $\sqrt{k(0)}$, $\sqrt{-k''(0)}$ and $\sqrt{k^{(4)}(0)}$ times $\|v\|_V$, so that Assumption 1 holds with
    $\kappa$ their sum. The fields mix finite differences of representers at three centres about $h / \sigma$
    apart, which is where the bounds are tight, and their RKHS norm comes from the Gram matrix.
    """
    kernel = Kernel(nu, sigma)
    centres = h / sigma * (np.outer([-1, 0, 1], np.eye(q)[0]) + jitter)
    sizes, norm = field_sizes(kernel, centres, STENCILS.T / h ** np.arange(3) @ mix, z / sigma)
    bounds = kernel.bounds
    return (
        at_most(sizes, np.array(bounds) * norm, name="each"),
        at_most(sizes.sum(), bounds.kappa * norm, name="sum"),
    )


@claim(
    "barboni.property4.optimal",
    place="Property 4, the last sentence of the proof",
    uses=["barboni.property4"],
    evaluations=60,
    mutants=[Mutant("constants larger by 2%", {"np.array(kernel.bounds)": "1.02 * np.array(kernel.bounds)"})],
    q=Integer(1, 3),
    **KERNELS,
)
def optimal(nu: float, sigma: float, q: int) -> Conclusions:
    r"""Each of the three bounds of Property 4 is sharp.

    The differences of representers of orders 0, 1 and 2, at spacing $0.003 / \sigma$, come within 1% of one
    bound each. Whether their sum $\kappa$ is optimal depends on the wording of Assumption 1, which is not in
    the appendix: that reading gets no verdict.
    """
    kernel, axis = Kernel(nu, sigma), np.eye(q)[0]
    centres = 0.003 / sigma * np.outer([-1, 0, 1], axis)
    fields = [field_sizes(kernel, centres, np.outer(row, axis), np.zeros((3, q))) for row in STENCILS]
    attained = np.array([sizes[n] / norm for n, (sizes, norm) in enumerate(fields)])
    return at_least(attained, 0.99 * np.array(kernel.bounds))


@claim(
    "barboni.property4.sum",
    place="Property 4, the last sentence of the proof",
    source="ours",
    evaluations=800,
    mutants=[Mutant("3.25", {"3.3126": "3.25"})],
    s=Array(2, -3, 3),
    first=Choice(-1, 1),
    second=Choice(-1, 1),
)
def best_sum(s: Floats, first: int, second: int) -> Conclusions:
    r"""No single field attains all three bounds: for the unit Gaussian their sum is below 3.3126, not 3.732.

    On the line, the best constant for $|v(0)| + |v'(s_1)| + |v''(s_2)|$ is the norm of the sum of the three
    representers, with the best signs. This is an observation, and no fault of Property 4.
    """
    k = gaussian()
    k1 = np.sign(s[0]) * k.derivative(abs(s[0]), 1)
    k2 = k.derivative(abs(s[1]), 2)
    k3 = np.sign(s[0] - s[1]) * k.derivative(abs(s[0] - s[1]), 3)
    squared = sum(np.square(k.bounds)) + 2 * (first * k1 + second * k2 + first * second * k3)
    return at_most(math.sqrt(squared), 3.3126)


def representer(height: float, z: float) -> tuple[float, float]:
    r"""$v(z)$ and $\|v\|_V$ for $v = k(\cdot, 0)$, where $k$ is `height` times the Gaussian."""
    return height * math.exp(-(z**2) / 2), math.sqrt(height)


@claim(
    "barboni.property4.sup",
    place="Property 4, the first bound of the proof",
    expected="refuted",
    grade="misprint",
    why="The display has k(0) where the line before it, and Property 4 itself, have √k(0). The section has "
    "said that one can take k(0) = 1, and then the two agree.",
    evaluations=500,
    height=Real(0.01, 100, log=True),
    z=Real(-2, 2),
)
def sup(height: float, z: float) -> Conclusions:
    r"""Every field has $\|v\|_\infty \le k(0) \|v\|_V$."""
    value, norm = representer(height, z)
    return at_most(value, height * norm)


@claim(
    "barboni.property4.sup.corrected",
    place="Property 4, the first bound of the proof",
    evaluations=1000,
    mutants=[
        Mutant("no root", {"math.sqrt(height) * norm": "height * norm"}),
        Mutant("smaller by 1%", {"math.sqrt(height) * norm": "0.99 * math.sqrt(height) * norm"}),
    ],
    height=Real(0.01, 100, log=True),
    z=Real(-2, 2),
    c=Real(-2, 2),
    centre=Real(0.1, 3),
)
def sup_corrected(height: float, z: float, c: float, centre: float) -> Conclusions:
    r"""Every field has $\|v\|_\infty \le \sqrt{k(0)} \|v\|_V$.

    The fields are $k(\cdot, 0) + c\, k(\cdot, centre)$, for a multiple of the Gaussian.
    """
    value = representer(height, z)[0] + c * representer(height, z - centre)[0]
    norm = math.sqrt(height * (1 + c**2) + 2 * c * representer(height, centre)[0])
    return at_most(abs(value), math.sqrt(height) * norm)


@claim(
    "barboni.property4.differences",
    place="Property 4, the differences of the proof",
    evaluations=600,
    mutants=[
        Mutant("k''''(0)/3", {"kernel.moment(4)": "kernel.moment(4) / 3"}),
        Mutant("0.95 k''(0)", {"kernel.moment(2)": "0.95 * kernel.moment(2)"}),
        Mutant("no factor 2", {"2 * kernel.complement(h)": "kernel.complement(h)"}),
    ],
    step=Real(0.03, 3, log=True),
    other_step=Real(0.03, 3, log=True),
    angle=Real(0, math.pi),
    **KERNELS,
)
def differences(nu: float, sigma: float, step: float, other_step: float, angle: float) -> Conclusions:
    r"""Differences of representers are as small as the kernel's derivatives at 0 say.

    For unit vectors $\alpha$ and $\beta$, the first difference over $h\alpha$ has squared norm
    $2 (k(0) - k(h)) \le -h^2 k''(0)$, and the second, over $h\alpha$ and $l\beta$, at most
    $h^2 l^2 k^{(4)}(0)$. The paper allows a remainder $o(hl)$, which is not needed.
    """
    kernel, h, l = Kernel(nu, sigma), step / sigma, other_step / sigma
    a, b = np.array([h, 0]), l * np.array([math.cos(angle), math.sin(angle)])
    gram, signs = kernel.gram([0 * a, a, b, a + b]), np.array([1, -1, -1, 1])
    first = signs[:2] @ gram[:2, :2] @ signs[:2]
    return (
        equal(first, 2 * kernel.complement(h), name="identity"),
        at_most(first, h**2 * kernel.moment(2), name="first"),
        at_most(signs @ gram @ signs, (h * l) ** 2 * kernel.moment(4), name="second"),
    )
