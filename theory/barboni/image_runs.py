"""The stored image runs as the claims read them, and the tolerances, which were fixed before any run."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from sims.experiments.images.results import Run, load_runs, repetitions
from sims.experiments.images.settings import Setup
from sims.support.arrays import Floats
from sims.support.files import published_results
from theory import Conclusion, Estimate, at_least, at_most, mean_of, note, untestable

ROUNDING = 0.005
"""An accuracy printed as a whole percentage stands for anything that rounds to it."""

GAP_SHARE = 0.5
"""A printed gap of 1% or 0.5% has one digit: it stands for anything within this share of it."""

CLEAR = 0.01
"""A difference in accuracy is clear from one point on, and two accuracies are alike within it."""

CLEAR_LOSS_RATIO = 1.5
"""A training loss is clearly higher than another from this factor on."""


def finished(*curves: Setup) -> list[list[Run]]:
    """For each of `curves`, its runs of the seeds and numbers that all of them finished, in one order.

    Such runs see the images in the same order, and start from the same weights where their shapes allow.
    The number of runs of each curve, diverged ones too, is noted for the reader.
    """
    stored = load_runs(published_results(), curves[0].experiment)
    found = [repetitions(stored, curve) for curve in curves]
    for curve, runs in zip(curves, found, strict=True):
        if runs:
            ends = ("diverged" if run.diverged else f"{run.test_accuracy[-1]:.2%}" for run in runs.values())
            note(**{curve.label: f"{len(runs)} run{'s' * (len(runs) > 1)}: {', '.join(ends)}"})
    common = [key for key in found[0] if all(key in runs and not runs[key].diverged for runs in found)]
    return [[runs[key] for key in common] for runs in found]


def accuracies(*curves: Setup) -> Floats:
    """The last epoch's test accuracy of the `finished` runs: (curves, runs)."""
    return np.array([[run.test_accuracy[-1] for run in runs] for runs in finished(*curves)])


def extreme(pick: Callable[[Iterable[float]], float], means: Sequence[Estimate]) -> Estimate:
    """The `max` or the `min` of `means`. A mean of one run leaves it without a limit on that side."""
    return Estimate(*(pick(getattr(mean, part) for mean in means) for part in ("value", "low", "high")))


def best(curves: Iterable[Setup]) -> Estimate:
    """The highest mean accuracy of `curves`."""
    return extreme(max, [mean_of(accuracies(curve)[0]) for curve in curves])


def within(estimate: Estimate, centre: float, tolerance: float, name: str) -> list[Conclusion]:
    """The whole interval lies within `tolerance` of `centre`: a wide one does not pass by containing it."""
    return [
        at_least(estimate, centre - tolerance, name=f"{name}, from below"),
        at_most(estimate, centre + tolerance, name=f"{name}, from above"),
    ]


def lacking(options: str, *curves: Setup) -> list[Conclusion]:
    """Nothing if `curves` have a finished run in common; else the command that makes them."""
    if finished(*curves)[0]:
        return []
    command = f"paper-checks reproduce {curves[0].experiment} {options} --runs 3 --out figures/data"
    return [untestable(f"a full run that it needs is not stored, or diverged: `{command}` trains them")]
