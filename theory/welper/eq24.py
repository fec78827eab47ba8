"""Eq. 24: interpolation between Sobolev norms."""

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import Array, Conclusions, Integer, Mutant, Real, Sweep, assume, at_most, big_o, claim


def sides(v: Floats, degrees: Floats, d: int, a: float, b: float, c: float) -> tuple[Floats, Floats]:
    low, middle, high = (sphere.sobolev_norm(v, degrees, d, s) for s in (a, b, c))
    share = (b - a) / (c - a)
    return middle, low ** (1 - share) * high**share


@claim(
    "welper.eq24",
    place="Eq. 24",
    expected="refuted",
    grade="unstated condition",
    why='"For all a, b, c" is too much: no Sobolev scale meets it. It holds for b between a and c, the '
    "usual convention and the only case that the paper uses.",
    evaluations=30,
    l=Sweep(100, 10**6, integer=True),
    d=Integer(2, 10),
    a=Real(-1, 0),
    b=Real(-2, 4),
    c=Real(0.5, 1),
)
def eq24(l: Floats, d: int, a: float, b: float, c: float) -> Conclusions:
    r"""For all real $a, b, c$: $\|v\|_b \lesssim \|v\|_a^{(c-b)/(c-a)} \|v\|_c^{(b-a)/(c-a)}$.

    The spaces are the Sobolev spaces of the sphere, and $v = Y_0 + w_l^{-c} Y_l$ with $l \to \infty$.
    """
    pairs = [
        sides(np.array([1, sphere.sobolev_weights(top, d) ** -c]), np.array([0, top]), d, a, b, c)
        for top in l
    ]
    return big_o(*np.transpose(pairs), along=l)


@claim(
    "welper.eq24.corrected",
    place="Eq. 24",
    uses=["welper.eq5"],
    evaluations=1500,
    mutants=[
        Mutant("b a little beyond c", {"a <= b <= c": "a <= b <= c + (c - a) / 4"}),
        Mutant("the exponents swapped", {"(b - a) / (c - a)": "(c - b) / (c - a)"}),
    ],
    d=Integer(2, 10),
    a=Real(-3, 3),
    b=Real(-3, 3),
    c=Real(-3, 3),
    degrees=Array(5, 0.5, 1000, log=True),
    v=Array(5, 1e-4, 1, log=True),
)
def eq24_corrected(d: int, a: float, b: float, c: float, degrees: Floats, v: Floats) -> Conclusions:
    r"""For $a \le b \le c$ the inequality holds with constant 1, and with equality on a single degree.

    The function has five harmonics, whose degrees are rounded down.
    """
    assume(a < c)
    assume(a <= b <= c, ours=True)
    return at_most(*sides(v, degrees.astype(int), d, a, b, c))
