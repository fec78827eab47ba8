"""Sections 2.3 and 2.4: the kernel loss in the limit of narrow kernels."""

import functools

import numpy as np

from sims import sphere
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, Seed, Sweep, big_o, claim


@claim(
    "welper.section2_4.dirac",
    place="Sections 2.3 and 2.4",
    uses=["welper.eq19"],
    evaluations=9,
    mutants=[
        Mutant("mass 0.99", {"eigenvalues[basis.degrees]": "(eigenvalues[basis.degrees] * 0.99)"}),
        Mutant("a faster rate", {"width ** 2, along": "width ** 2.25, along"}),
    ],
    slips=[
        '"Over-parametrized regimes with more samples N than width m", in the introduction, is reversed.',
        "The introduction's smoothed classifier is an argmax, not a min. The kernel loss is the mean squared "
        "loss of the averaged network only if the target is averaged too.",
    ],
    name=Choice("heat", "gaussian", "laplace"),
    d=Choice(2, 3, 10),
    width=Sweep(1e-2, 1e-5, points=6),
    seed=Seed(),
)
def dirac(name: str, d: int, width: Floats, seed: int) -> Conclusions:
    r"""As a heat, Gaussian or Laplace kernel narrows, the kernel loss (15) tends to the sample loss (13).

    The paper names no rate. For kernels of mass 1 and a residual of degree 3, the terms of the two losses at
    50 samples differ by the square of the width, which for the heat kernel is $t$. Each kernel acts through
    eigenvalues that are integrated from its values.
    """
    rng, basis, gaps = np.random.default_rng(seed), sphere.Harmonics(d, 3), []
    terms = basis(sphere.uniform(50, d, rng)) * rng.standard_normal(basis.size)
    for w in width:
        if name == "heat":
            eigenvalues = sphere.funk_hecke(functools.partial(sphere.heat_kernel, t=w * w, d=d), d, 3, w)
        else:
            eigenvalues = getattr(sphere, name).sphere_eigenvalues(3, w, d)
        gaps.append(np.abs((terms @ eigenvalues[basis.degrees]) ** 2 - terms.sum(axis=1) ** 2).mean() / 2)
    return big_o(gaps, width**2, along=width)
