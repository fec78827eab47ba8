"""Section D.1.1: the lifting matrices."""

import math
from typing import Any

import numpy as np

from sims.lifting import Gains, lifting_matrices
from sims.support.arrays import Floats
from theory import Conclusions, Integer, Mutant, Sweep, assume, big_theta, claim, equal

PLACE = "Section D.1.1"
DIMENSIONS: dict[str, Any] = {"q": Integer(1, 24), "d": Integer(1, 4), "d_out": Integer(1, 5)}


@claim(
    "barboni.lift.singular",
    place=f"{PLACE} and Eq. 27",
    slips=["The number of copies of the identity, printed |q/d|, is ⌊q/d⌋."],
    mutants=[
        Mutant("q^¼ for the least singular value of A", {"q ** (-0.25) * math.sqrt(q // d)": "q**0.25"}),
        Mutant("no floor", {"q // d": "q / d"}),
    ],
    **DIMENSIONS,
)
def singular(q: int, d: int, d_out: int) -> Conclusions:
    r"""The lifting matrices have the printed singular values.

    $\sigma_{\min}(A_q) = q^{-1/4} \sqrt{\lfloor q/d \rfloor}$, every singular value of $B_q$ is $q^{1/4}$,
    and so $\sigma_{\max}(B_q^\top) / \sigma_{\min}(B_q^\top)^2 = q^{-1/4}$. The other route is an SVD.
    """
    assume(q >= max(d, d_out), "the matrices exist", ours=True)
    a_min, b_min, b_max = Gains.of(*lifting_matrices(q, d, d_out))
    return (
        equal(a_min, q**-0.25 * math.sqrt(q // d), name="A"),
        equal([b_min, b_max], q**0.25, name="B"),
        equal(b_max / b_min**2, q**-0.25, name="Eq. 27"),
    )


@claim(
    "barboni.lift.order",
    place=PLACE,
    uses=["barboni.lift.singular"],
    mutants=[Mutant("√q", {"q ** 0.25": "q**0.5"}), Mutant("the eighth root", {"q ** 0.25": "q**0.125"})],
    d=Integer(1, 6),
    q=Sweep(100, 10**4, integer=True),
)
def order(d: int, q: Floats) -> Conclusions:
    r"""$\sigma_{\min}(A_q) \simeq q^{1/4}$ as $q$ grows, with a constant $1/\sqrt d$."""
    return big_theta([Gains.of(*lifting_matrices(size, d, 1)).a_min for size in q], q**0.25, along=q)


@claim(
    "barboni.lift.product",
    place=PLACE,
    expected="refuted",
    grade="unstated condition",
    why="When q < d⌈d'/d⌉, B reads rows of A that are still padding. The section is about large q, so "
    "Proposition 4 is not affected.",
    **DIMENSIONS,
)
def product(q: int, d: int, d_out: int) -> Conclusions:
    r"""$B_q A_q$ does not depend on $q$.

    The powers of $q$ cancel, which leaves the first $d'$ rows of the stack of identities. They are compared
    with those at $q = 100$.
    """
    assume(q >= max(d, d_out), "the matrices exist", ours=True)
    here, far = (
        [[int(i % d == j and i < n // d * d) for j in range(d)] for i in range(d_out)] for n in (q, 100)
    )
    return equal(np.ravel(here), np.ravel(far))


@claim(
    "barboni.lift.product.corrected",
    place=PLACE,
    mutants=[
        Mutant("B without q^¼", {"B @ A)": "B @ A / q**0.25)", "B_far @ A_far": "B_far @ A_far / 100**0.25"}),
        Mutant(
            "one less", {"q >= d * math.ceil(d_out / d)": "q >= max(d, d_out, d * math.ceil(d_out / d) - 1)"}
        ),
    ],
    **DIMENSIONS,
)
def product_corrected(q: int, d: int, d_out: int) -> Conclusions:
    r"""$B_q A_q$ does not depend on $q$ once $q \ge d \lceil d'/d \rceil$."""
    assume(q >= d * math.ceil(d_out / d), ours=True)
    (A, B), (A_far, B_far) = lifting_matrices(q, d, d_out), lifting_matrices(100, d, d_out)
    return equal(np.ravel(B @ A), np.ravel(B_far @ A_far))
