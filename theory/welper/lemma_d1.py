"""Lemma D.1: the Sobolev norm of the heat kernel."""

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import Conclusions, Integer, Mutant, Real, Sweep, assume, at_most, big_o, big_theta, claim, note


def squared_norms(times: Floats, d: int, s: float) -> Floats:
    return np.array([sphere.heat_norm(t, d, s) ** 2 for t in times])


@claim(
    "welper.lemmaD1",
    place="Lemma D.1",
    uses=["welper.eq5", "welper.eq19"],
    evaluations=24,
    mutants=[
        Mutant("no s in the exponent", {"-s - d + 3 / 2": "-(d - 1) / 2"}),
        Mutant("1.6 for 3/2", {"3 / 2": "1.6"}),
    ],
    slips=["The lemma does not restrict s. It needs s > 3/2 - d, and the paper uses only s ≥ 0."],
    t=Sweep(1e-3, 1e-7),
    d=Integer(2, 10),
    s=Real(0, 1),
)
def lemma_d1(t: Floats, d: int, s: float) -> Conclusions:
    r"""As $t \to 0$, the heat kernel has $\|k_t(\cdot, y)\|_{H^s}^2 \lesssim t^{-s-d+3/2}$.

    The norm is its exact series, cut by a bound on the tail. The exponent is attained on the circle only.
    """
    return big_o(squared_norms(t, d, s), t ** (-s - d + 3 / 2), along=t)


@claim(
    "welper.lemmaD1.sharp",
    place="Lemma D.1",
    source="ours",
    uses=["welper.eq5", "welper.eq19"],
    evaluations=10,
    mutants=[
        Mutant("the printed exponent is sharp", {"t ** sharp[i]": "t ** printed[i]"}),
        Mutant("no s in the exponent", {"-s - (d - 1) / 2": "-(d - 1) / 2"}),
    ],
    t=Sweep(1e-3, 1e-7),
    s=Real(0, 1),
)
def lemma_d1_sharp(t: Floats, s: float) -> Conclusions:
    r"""The sharp exponent is $\|k_t(\cdot, y)\|_{H^s}^2 \sim t^{-s-(d-1)/2}$, beside the printed $-s-d+3/2$.

    The proof bounds each of the $\nu(l)$ terms $Y_l^j(y)^2$ by $\nu(l)$, which by the addition theorem is
    their sum. That costs a factor $t^{-(d-2)/2}$. Checked for $d = 2, 3, 4, 10$.
    """
    d = np.array([2, 3, 4, 10])
    printed, sharp = -s - d + 3 / 2, -s - (d - 1) / 2
    norms = np.array([squared_norms(t, each, s) for each in d])
    note(t=t, d=d, squared_norm=norms, printed_exponent=printed, sharp_exponent=sharp)
    return [big_theta(norms[i], t ** sharp[i], along=t, name=f"d = {d[i]}") for i in range(len(d))]


@claim(
    "welper.lemmaD1.all_times",
    place="Lemma D.1",
    expected="refuted",
    grade="unstated condition",
    why="The lemma does not restrict t. For large t the norm tends to 1 and the bound to 0. It needs t ≲ 1, "
    "the only range in which the paper uses it.",
    evaluations=4,
    t=Sweep(10, 1e4),
    d=Integer(2, 10),
    s=Real(0, 0.5),
)
def lemma_d1_all_times(t: Floats, d: int, s: float) -> Conclusions:
    r"""The bound $\|k_t(\cdot, y)\|_{H^s}^2 \lesssim t^{-s-d+3/2}$ also holds as $t \to \infty$."""
    return big_o(squared_norms(t, d, s), t ** (-s - d + 3 / 2), along=t)


@claim(
    "welper.lemmaD1.all_times.corrected",
    place="Lemma D.1",
    evaluations=1000,
    mutants=[Mutant("t up to 2", {"t <= 1": "t <= 2"}), Mutant("constant 1.5", {"2 * t **": "1.5 * t **"})],
    t=Real(1e-5, 3, log=True),
    d=Integer(2, 50, log=True),
    s=Real(0, 0.5),
)
def lemma_d1_up_to_one(t: float, d: int, s: float) -> Conclusions:
    r"""For $t \le 1$ and $s \le 1/2$, $\|k_t(\cdot, y)\|_{H^s}^2 \le 2 t^{-s-d+3/2}$.

    The constant 2 is ours. It is free of $d$, as the paper's convention asks, and is checked to $d = 50$.
    """
    assume(t <= 1, ours=True)
    return at_most(sphere.heat_norm(t, d, s) ** 2, 2 * t ** (-s - d + 3 / 2))
