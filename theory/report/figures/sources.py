"""Where a figure gets its numbers: stored training runs, and the notes of a claim at one point."""

import shlex
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from sims.experiments.rates.results import CellResult, load_results
from sims.support.files import published_results
from theory.checker.claims import Claim
from theory.checker.loading import load
from theory.checker.points import Outcome, Status, evaluate
from theory.checker.results import Case
from theory.checker.spaces import Sweep
from theory.report import wording
from theory.report.figures.chart import Skipped


@dataclass(frozen=True)
class Store:
    """A user's folder of runs, or with None the one that ships with the project."""

    given: Path | None = None

    @property
    def folder(self) -> Path:
        return self.given or published_results()

    @cached_property
    def rates(self) -> list[CellResult]:
        return load_results(self.folder)

    def lacks(self, what: str, arguments: str) -> Skipped:
        folder = shlex.quote(str(self.given or "figures/data"))
        return Skipped(
            f"{what}. Train with `paper-checks reproduce {arguments} --out {folder}`,"
            f" then draw with `paper-checks figures --from {folder}`."
        )


@cache
def shipped_claims() -> dict[str, Claim]:
    return {claim.id: claim for claim in load()}


def outcome(id: str, **params: Any) -> Outcome:
    """A claim of the papers at a point. Its sweeps keep their declared range."""
    claim = shipped_claims()[id]
    sweeps = {name: space.steps for name, space in claim.spaces.items() if isinstance(space, Sweep)}
    return evaluate(claim, sweeps | params)


def case(id: str, status: Status = "holds", /, **params: Any) -> Case:
    """A figure's titles say what the claim does at this point, so it is drawn only if that is so."""
    found = outcome(id, **params)
    if found.status != status:
        raise Skipped(
            f"it shows a point of {id} where {wording.STATUSES[status]}, but now"
            f" {wording.STATUSES[found.status]}{f' ({found.reason})' * bool(found.reason)}."
            f" See `paper-checks inspect {id}`."
        )
    return found.case
