"""Remark 8: how to draw the Matérn kernel's frequencies."""

import math

import numpy as np
import scipy

from sims.kernels import matern
from theory import Conclusions, Integer, Mutant, Real, Seed, claim, equal

DRAWS = 50_000
HOEFFDING = math.sqrt(math.log(2 / 1e-9) / (2 * DRAWS))
"""A mean of draws from [0, 1], or their distribution function, is further off with a chance below 1e-9."""


@claim(
    "barboni.remark8",
    place="Remark 8",
    uses=["barboni.bochner"],
    evaluations=24,
    mutants=[
        Mutant("one u for each coordinate", {"(DRAWS, 1)": "(DRAWS, q)"}),
        Mutant("ν degrees of freedom", {"freedom = 2 * nu": "freedom = nu"}),
        Mutant("u / ν for u / 2ν", {"u / freedom": "u / nu"}),
    ],
    nu=Real(0.5, 20, log=True),
    q=Integer(1, 4),
    seed=Seed(),
)
def remark8(nu: float, q: int, seed: int) -> Conclusions:
    r"""A normal vector over the root of an independent scaled chi-square has the law $\mu_q$.

    If $Y \sim N(0, \mathrm{Id}_q)$ and $u \sim \chi^2_{2\nu}$, then $Y / \sqrt{u / 2\nu} \sim \mu_q$. The
    sample's characteristic function along a diagonal is compared with the kernel, and the distribution of
    its length with the one that the printed density gives, within bounds that fail with chance $10^{-9}$.
    """
    rng = np.random.default_rng(seed)
    freedom = 2 * nu
    Y, u = rng.standard_normal((DRAWS, q)), rng.chisquare(freedom, (DRAWS, 1))
    omega = Y / np.sqrt(u / freedom)
    r = np.array([0.5, 1.0, 2.0])
    characteristic = np.cos(np.outer(r, omega @ np.full(q, q**-0.5))).mean(axis=1)
    levels = q * np.geomspace(0.1, 10, 7)
    below = (np.einsum("jk,jk->j", omega, omega) <= levels[:, None]).mean(axis=1)
    return (
        equal(characteristic, matern(r, nu), error=2 * HOEFFDING, name="characteristic function"),
        equal(
            below,
            scipy.special.betainc(q / 2, nu, levels / (levels + 2 * nu)),
            error=HOEFFDING,
            name="length",
        ),
    )
