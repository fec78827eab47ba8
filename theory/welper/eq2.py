"""Eq. 2: the usual form of a bound on the estimation error."""

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Seed, Sweep, big_o, claim

REPLICATES = 32


@claim(
    "welper.eq2",
    place="Eq. 2",
    source="reconstructed",
    evaluations=4,
    mutants=[
        Mutant("the printed factor 1/2 on one side", {"Y.mT @ Y / count": "Y.mT @ Y / (2 * count)"}),
        Mutant("1/N", {"N ** (-1 / 2)": "1 / N"}),
    ],
    slips=[
        "Eq. 2 and the two displays of section 2.3 halve the empirical mean but not the squared norm; those "
        "displays also lack their squares.",
        "Eqs. 3 and 4 lack the factor 1/N of Eqs. 13 and 15, and Eq. 4 has x_i inside the inner product.",
    ],
    N=Sweep(64, 16384, integer=True),
    d=Choice(2, 3, 4),
    seed=Seed(),
)
def eq2(N: Floats, d: int, seed: int) -> Conclusions:
    r"""Over a fixed class, the squared $L_2$ norm and its sample mean differ by $\lesssim N^{-1/2}$.

    The paper quotes this form as background and leaves the class and its complexity open. Ours is the unit
    ball of the polynomials of degree 2, over which the supremum is exact: the spectral norm of the sampled
    Gram matrix less the identity. Both terms carry the same factor.
    """
    rng, basis, gaps = np.random.default_rng(seed), sphere.Harmonics(d, 2), []
    for count in N:
        Y = basis(sphere.uniform(REPLICATES * count, d, rng)).reshape(REPLICATES, count, basis.size)
        gaps.append(np.abs(np.linalg.eigvalsh(Y.mT @ Y / count) - 1).max(axis=1))
    return big_o(gaps, N ** (-1 / 2), along=N)
