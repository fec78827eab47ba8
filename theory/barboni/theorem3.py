"""Theorem 3, of which the appendix gives only the shape. Its recipe is run, and no verdict is given."""

from functools import cache

import numpy as np

from sims.flows import FeatureControl, descend
from sims.lifting import lifting_matrices
from sims.random_features import RandomFeatures
from sims.support.arrays import Floats
from sims.support.seeds import generator
from theory import Conclusions, Seed, claim, note, untestable
from theory.barboni.reach import KERNEL, meets_eq15, natural_step, zigzag

N, DELTA, FEATURES, STEPS, DRAWS = 6, 0.5, 32, 30, 3
DIMENSIONS = (2, 4, 8, 32)


@cache
def recipe(q: int, seed: int) -> tuple[Floats, float, int]:
    """The median relative loss at each step, the solver's last error, and how many draws meet Eq. 15."""
    problem, runs, covered = zigzag(lifting_matrices(q, 1, 1), N, DELTA), [], 0
    for draw in range(DRAWS):
        features = RandomFeatures.sample(KERNEL, FEATURES, q, generator(seed, "theorem 3", q, draw))
        start = FeatureControl.zero(features)
        runs.append(descend(problem, start, natural_step(problem, start), STEPS))
        covered += meets_eq15(problem, features)
    curve = np.median([run.losses / run.losses[0] for run in runs], axis=0)
    return curve, max(run.error.losses[-1] / run.losses[0] for run in runs), covered


@claim(
    "barboni.theorem3",
    place="Theorem 3",
    source="reconstructed",
    uses=["barboni.theorem2", "barboni.proposition1", "barboni.proposition2"],
    kind="experiment",
    expected="inconclusive",
    why="The appendix neither states nor proves Theorem 3, so its thresholds and its probability are not "
    "known. Its recipe is run at sizes within reach, and the outcome is reported.",
    evaluations=1,
    seed=Seed(),
)
def theorem3(seed: int) -> Conclusions:
    r"""With a large enough lifting and enough random features, descent reaches zero loss at a linear rate.

    The recipe: lift to dimension $q$, draw $r$ Fourier features of the Matérn kernel with $\nu = 4.5$, and
    descend from zero. The six inputs lie $1/2$ apart on a line, with targets $\pm1$ in turn. The curves
    are medians over the draws of the loss, relative to its first value.
    """
    curves, errors, covered = zip(*(recipe(q, seed) for q in DIMENSIONS), strict=True)
    note(step=np.arange(STEPS + 1), q=DIMENSIONS, features=FEATURES, final_error=errors)
    note(**{f"loss_q{q}": curve for q, curve in zip(DIMENSIONS, curves, strict=True)})
    reached = ", ".join(f"{curve[-1]:.1g} at q = {q}" for q, curve in zip(DIMENSIONS, curves, strict=True))
    return untestable(
        f"the statement is not available. With {FEATURES} features, {STEPS} steps multiply the loss by "
        f"{reached}; {sum(covered)} of the {DRAWS * len(DIMENSIONS)} runs meet Eq. 15"
    )
