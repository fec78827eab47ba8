"""The stored trainings from which the claims judge Welper's experiment."""

from sims.experiments.rates.grid import TABLES
from sims.experiments.rates.results import CellResult, load_results
from sims.experiments.rates.statistics import interval
from sims.support.arrays import Floats
from sims.support.errors import InputError
from sims.support.files import published_results
from theory import Estimate


def reproduced() -> list[CellResult]:
    """Our stored run of the tables' whole grid at full scale, without any other run that lies beside it."""
    cells = set(TABLES.cells())
    stored = load_results(published_results())
    results = [r for r in stored if r.cell in cells and (r.trials, r.device) == (TABLES.trials, "cpu")]
    if len(results) < len(cells):
        raise InputError(
            f"Expected the {len(cells)} cells of Welper's tables in {published_results()}, found"
            f" {len(results)}. `paper-checks reproduce rates` with that folder as --out trains the others."
        )
    return results


def estimate(resampled: Floats) -> Estimate:
    """A statistic of the cells' `resampled` means, with its 95% bootstrap interval."""
    found = interval(resampled)
    return Estimate(found.value, found.low, found.high)
