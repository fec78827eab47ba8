"""What Section 3 and Appendix E say about the tables. The experiment is outside Assumption 2.1."""

import numpy as np

from sims.experiments.rates.results import CellResult, panels
from sims.experiments.rates.statistics import AXES, fitted_rates, neighbour_rates
from sims.support.arrays import Floats
from theory import Choice, Conclusions, Mutant, at_least, at_most, claim, note
from theory.welper.printed_rates import printed
from theory.welper.rate_tolerances import NOISE_SHARE, NOISY_RATE
from theory.welper.reproduced_rates import estimate, reproduced


def printed_places(panel: list[CellResult], axis: str) -> dict[CellResult, Floats]:
    """Our neighbour rates, resampled, at the places where the paper prints one."""
    return {
        result: rate for result, (_, rate) in neighbour_rates(panel, axis).items() if printed(result.cell)
    }


@claim(
    "welper.table_text",
    place="Section 3",
    kind="experiment",
    mutants=[Mutant("the error's rate for the loss's", {"4 / d": "2 / d"})],
    depth=Choice(2, 5),
    loss_kind=Choice("mse", "kernel"),
)
def table_text(depth: int, loss_kind: str) -> Conclusions:
    r"""The loss falls more slowly in the width than the $m^{-4/d}$ of piecewise linear approximation.

    In each panel, the mean of the printed rates is below $4/d$, and so is the exponent fitted to our 25
    cells, with its 95% bootstrap interval. Single rates are too noisy to judge: 10 of the 64 printed ones
    exceed it.

    The paper's sentence also names $N^{-1/2}$, without saying whether for the error or for the loss. The
    fitted exponent in $N$ is recorded and not judged: it is to be compared with 1 on one reading and 1/2 on
    the other.
    """
    panel = [r for r in reproduced() if (r.cell.depth, r.cell.loss_kind) == (depth, loss_kind)]
    d = panel[0].cell.dim
    theoretical = 4 / d
    ours = fitted_rates(panel)
    theirs = np.mean([paper.dof_rate for result in panel if (paper := printed(result.cell))])
    note(exponent_in_N=ours["N"][0])
    return at_most(theirs, theoretical, name="printed"), at_most(
        estimate(ours["m"]), theoretical, name="ours"
    )


@claim(
    "welper.table_text.noise",
    place="Section 3",
    source="ours",
    kind="experiment",
    mutants=[
        Mutant("the noise of 100 trials", {".std(axis=2)": ".std(axis=2) / np.sqrt(5)"}),
        Mutant("the rates in N", {"printed_places(panel, 'm')": "printed_places(panel, 'N')"}),
    ],
)
def noise() -> Conclusions:
    r"""At 20 trials, the differences between neighbour rates in the width are mostly noise.

    The paper remarks on their variance, and this measures it at the 64 printed places of our own run. The
    median bootstrap standard error of a rate is at least 0.25, and sampling noise accounts for at least
    half of the variance of the rates about their panel's mean. Both thresholds are ours, and were fixed
    before the run.
    """
    grid = panels(reproduced())
    rates = np.array([[*printed_places(panel, "m").values()] for panel in grid])
    errors = rates[:, :, 1:].std(axis=2)
    share = np.mean(errors**2) / rates[:, :, 0].var(axis=1, ddof=1).mean()
    # The paper's rate is as noisy as ours, so the difference has twice the variance.
    compatible = [
        abs(rate[0] - getattr(printed(result.cell), name)) <= 1.96 * np.sqrt(2) * rate[1:].std()
        for axis, name in AXES.items()
        for part in grid
        for result, rate in printed_places(part, axis).items()
    ]
    note(printed_rates=len(compatible), within_noise_of_ours=sum(compatible))
    return (
        at_least(np.median(errors), NOISY_RATE, name="standard error"),
        at_least(share, NOISE_SHARE, name="share of the variance"),
    )


@claim(
    "welper.table_text.slowing",
    place="Section 3",
    kind="experiment",
    mutants=[
        Mutant(
            "the same in the width",
            {"axis = 'N'": "axis = 'm'", "(100, 250)": "(40, 56)"},
            survives="The rates in the width are too noisy at 20 trials to show a trend either way.",
        ),
        Mutant("the last rate a quarter of the first", {"last - first": "last - first / 4"}),
    ],
    loss_kind=Choice("mse", "kernel"),
)
def slowing(loss_kind: str) -> Conclusions:
    r"""The loss keeps falling with $N$, at a slowing rate.

    Our neighbour rates are averaged over widths and depths. The last, from 200 to 250 samples, is positive
    and below the first, from 50 to 100. Both comparisons use 95% bootstrap intervals.
    """
    axis = "N"
    grid = panels(result for result in reproduced() if result.cell.loss_kind == loss_kind)
    rates = [(r.cell, rate) for panel in grid for r, (_, rate) in neighbour_rates(panel, axis).items()]
    first, last = (
        np.mean([rate for cell, rate in rates if getattr(cell, axis) == size], axis=0) for size in (100, 250)
    )
    note(first=first[0], last=last[0])
    return at_least(estimate(last), 0, name="falls"), at_most(estimate(last - first), 0, name="slows")


@claim(
    "welper.table_text.depth",
    place="Appendix E",
    kind="experiment",
    mutants=[Mutant("by a factor 2", {"deep - shallow": "deep - shallow + np.log(2)"})],
    loss_kind=Choice("mse", "kernel"),
)
def depth_helps(loss_kind: str) -> Conclusions:
    r"""The deep networks reach a lower test loss than the shallow ones.

    Over the printed cells, the geometric mean of our loss at depth 5 divided by that at depth 2 is below 1,
    with its 95% bootstrap interval.
    """
    results = [r for r in reproduced() if r.cell.loss_kind == loss_kind and printed(r.cell)]
    shallow, deep = (np.log([r.resampled for r in results if r.cell.depth == depth]) for depth in (2, 5))
    return at_most(estimate(np.exp(np.mean(deep - shallow, axis=0))), 1)
