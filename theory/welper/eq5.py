"""Eq. 5: Sobolev norms through spherical harmonics."""

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import Array, Conclusions, Integer, Mutant, assume, at_least, at_most, claim, equal


@claim(
    "welper.eq5",
    place="Eq. 5",
    evaluations=300,
    mutants=[
        Mutant("d - 1 for d - 2", {"l + d - 2": "l + d - 1"}),
        Mutant("1.9 for 2", {"2 * classical": "1.9 * classical"}),
    ],
    d=Integer(2, 10),
    g=Array(6, -1, 1),
)
def eq5(d: int, g: Floats) -> Conclusions:
    r"""The weights $w_l = 1 + \sqrt{l(l+d-2)}$ give the usual Sobolev spaces at integer orders.

    The norm is $\|f\|_s^2 = \sum_{l,j} w_l^{2s} \langle Y_l^j, f \rangle^2$. At $s = 0$ it is that of $L_2$.
    At $s = 1$ it lies between 1 and 2 times $\|f\|^2 + \|\nabla f\|^2$, whose weights are $1 + l(l+d-2)$.
    Here $f$ is the polynomial with coefficients `g` in one coordinate, and its gradient is taken directly.
    """
    assume(np.abs(g).max() >= 0.01, "f is not zero")
    f, l = np.polynomial.Polynomial(g), np.arange(len(g))
    angle, weights = sphere.angle_rule(d, 2 * len(g))
    square = weights @ f(np.cos(angle)) ** 2
    classical = square + weights @ (np.sin(angle) * f.deriv()(np.cos(angle))) ** 2
    coefficients = np.sqrt(sphere.harmonic_count(l, d)) * sphere.funk_hecke(lambda a: f(np.cos(a)), d, l[-1])
    order_zero, order_one = (sphere.sobolev_norm(coefficients, l, d, s) ** 2 for s in (0, 1))
    return (
        equal(order_zero, square, name="Parseval"),
        equal((1 + l * (l + d - 2)) @ coefficients**2, classical, name="the gradient's weights"),
        at_least(order_one, classical, name="s = 1, from below"),
        at_most(order_one, 2 * classical, name="s = 1, from above"),
    )
