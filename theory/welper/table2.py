"""Table 2: its arithmetic, and its losses beside those of our own 2,000 trainings."""

from dataclasses import replace

import numpy as np

from sims.experiments.rates.grid import TABLES
from sims.experiments.rates.results import panels
from sims.experiments.rates.statistics import AXES, fitted_rates, power_law, rate
from sims.support.arrays import Floats
from theory import Conclusions, Mutant, at_least, at_most, claim, note
from theory.welper.printed_rates import SPACING, printed
from theory.welper.rate_tolerances import CELL_FACTOR, CELLS_THAT_AGREE, EXPONENT_GAP, PANEL_FACTOR
from theory.welper.reproduced_rates import estimate, reproduced


def unrounded(number: float) -> Floats:
    """The least and the greatest value that are printed as `number` to three digits."""
    return number + np.array([-0.005, 0.005]) * 10 ** np.floor(np.log10(abs(number)))


@claim(
    "welper.table2",
    place="Tables 1 and 2",
    kind="experiment",
    mutants=[
        Mutant(
            "dof as the number of weights",
            {"(before.m, cell.m)": "(before.weight_count, cell.weight_count)"},
        ),
        Mutant("dof as the width plus one", {"(before.m, cell.m)": "(before.m + 1, cell.m + 1)"}),
        Mutant(
            "rates of the error",
            {"unrounded(here.test_loss)[::-1], *sizes)": "unrounded(here.test_loss)[::-1], *sizes) / 2"},
        ),
    ],
    slips=['The "dof rate" is a rate in the width m, as the caption says, not in the number of weights.'],
)
def table2() -> Conclusions:
    r"""The printed rates follow from the printed losses.

    A rate is $\log(\ell' / \ell) / \log(s / s')$, where $s$ is the width or $N$ and the prime marks the
    previous row or column. All numbers are printed to three digits, so each stands for an interval, and a
    printed rate's interval must meet the one that its two losses allow. This covers the 96 rates that have
    both losses in the table; the other 32 start from a row and a column that are not printed.
    """
    allowed, stated = [], []
    for cell in TABLES.cells():
        for axis, name in AXES.items():
            before = replace(cell, **{axis: getattr(cell, axis) - SPACING[axis]})
            if (here := printed(cell)) and (there := printed(before)):
                sizes = (before.m, cell.m) if axis == "m" else (before.N, cell.N)
                allowed.append(rate(unrounded(there.test_loss), unrounded(here.test_loss)[::-1], *sizes))
                stated.append(unrounded(getattr(here, name)))
    (least, greatest), (low, high) = np.transpose(allowed), np.transpose(stated)
    note(rates=len(stated))
    return at_most(low, greatest, name="not too high"), at_least(high, least, name="not too low")


@claim(
    "welper.table2.losses",
    place="Table 2",
    kind="experiment",
    mutants=[
        Mutant(
            "a factor 1/2 in the test loss",
            {"r.resampled / paper.test_loss": "r.resampled / 2 / paper.test_loss"},
        ),
        Mutant("the columns one place off", {"printed(r.cell)": "printed(replace(r.cell, N=r.cell.N + 50))"}),
    ],
)
def table2_losses() -> Conclusions:
    r"""The printed test losses are reproduced, cell by cell and panel by panel.

    Ours are means of 20 trials of 20,000 steps, as in the paper. At least 58 of the 64 cells agree within a
    factor 1.5, and each panel's geometric mean within a factor 1.25 (with its 95% bootstrap interval). These
    tolerances and the settings that the paper leaves open were fixed before the run.
    """
    logs, conclusions = [], []
    results = reproduced()
    for panel in panels(results):
        own = [np.log(r.resampled / paper.test_loss) for r in panel if (paper := printed(r.cell))]
        logs += own
        ratio = estimate(np.exp(np.mean(own, axis=0)))
        name = f"depth {panel[0].cell.depth}, {panel[0].cell.loss_kind}"
        conclusions.append(at_most(ratio, PANEL_FACTOR, name=f"{name}, not higher"))
        conclusions.append(at_least(ratio, 1 / PANEL_FACTOR, name=f"{name}, not lower"))
    ratios = np.exp(logs)[:, 0]
    agreeing = int(np.sum(np.maximum(ratios, 1 / ratios) <= CELL_FACTOR))
    note(agreeing=agreeing, least_ratio=ratios.min(), greatest_ratio=ratios.max())
    note(diverged=sum(result.diverged for result in results))
    return at_least(agreeing, CELLS_THAT_AGREE, name="cells"), *conclusions


@claim(
    "welper.table2.exponents",
    place="Table 2",
    source="ours",
    kind="experiment",
    mutants=[
        Mutant("exponents of the error", {"ours[axis] - theirs[axis]": "ours[axis] / 2 - theirs[axis]"})
    ],
)
def table2_exponents() -> Conclusions:
    r"""One power law fitted to the whole table has the same exponents for our losses as for the paper's.

    $\ell = C m^{-p} N^{-q}$ is fitted to the logarithms of the 64 printed cells, with a constant for each
    panel. Our $p$ and $q$, with their 95% bootstrap intervals, lie within 0.25 of those of the printed
    losses.
    """
    losses = {result: paper.test_loss for result in reproduced() if (paper := printed(result.cell))}
    ours = fitted_rates(losses)
    theirs = power_law([result.cell for result in losses], np.array([*losses.values()]))
    note(p=ours["m"][0], q=ours["N"][0], paper_p=float(theirs["m"]), paper_q=float(theirs["N"]))
    return [
        at_most(estimate(abs(ours[axis] - theirs[axis])), EXPONENT_GAP, name=f"in {axis}") for axis in AXES
    ]
