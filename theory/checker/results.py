"""The record of a judged claim: all that the terminal, pytest, the ledger and the figures are drawn from."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any

from sims.support.provenance import machine, versions
from theory.checker.claims import Facts
from theory.checker.hypotheses import Hypothesis
from theory.checker.readings import Reading

FORMAT = 1


@dataclass
class Case:
    """A point of the parameter space and what the claim says there."""

    params: dict[str, Any]
    hypotheses: list[Hypothesis] = field(default_factory=list)
    conclusions: list[Reading] = field(default_factory=list)
    """The one nearest to failing comes first."""
    notes: dict[str, Any] = field(default_factory=dict)
    certified: bool = False
    """Whether ball arithmetic proved that the hypotheses are met here and a conclusion is not."""

    @property
    def lhs(self) -> float | None:
        return self.conclusions[0].lhs if self.conclusions else None

    @property
    def rhs(self) -> float | None:
        return self.conclusions[0].rhs if self.conclusions else None


@dataclass
class Result:
    """The verdict on a claim or on one of its mutants."""

    claim: Facts
    verdict: str
    reason: str = ""
    """Why it is inconclusive, vacuous or an error; of a rate, the range."""
    seed: int = 0
    effort: str = "standard"
    evaluations: int = 0
    cases: int = 0
    met: int = 0
    """How many of the cases met the hypotheses."""
    seconds: float = 0.0
    worst: Case | None = None
    """The worst witness, or else the case that came closest, or the one that raised."""
    simplest: Case | None = None
    replayed: bool = False
    closest: list[Reading] = field(default_factory=list)
    """For each conclusion, its reading in the case where it came closest to failing."""
    cloud: list[tuple[float, float]] = field(default_factory=list)
    """Both sides of the worst conclusion in a sample of the cases."""

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.claim.expected

    @property
    def certified(self) -> bool:
        return any(case.certified for case in (self.worst, self.simplest) if case)

    @property
    def tightness(self) -> float | None:
        """The ratio of the sides in the worst case: 1 is tight, and above 1 the bound fails."""
        return self.worst.conclusions[0].ratio if self.worst and self.worst.conclusions else None


def plain(value: Any) -> Any:
    """Records and arrays as strict JSON values: a number that is not finite becomes null."""
    if is_dataclass(value):
        names = [entry.name for entry in fields(value)] + ["lhs", "rhs"] * isinstance(value, Case)
        return {name: plain(getattr(value, name)) for name in names}
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if value is None or isinstance(value, str | int | float) else str(value)


def run_document(results: Iterable[Result], seed: int, effort: str) -> dict[str, Any]:
    """What `--json` writes."""
    claims = []
    for result in results:
        record = plain(result)
        derived = {"tightness": plain(result.tightness), "certified": result.certified}
        claims.append(record.pop("claim") | record | derived)
    software = versions("numpy", "scipy", "hypothesis", "python-flint", "torch")
    header = {"format": FORMAT, "seed": seed, "effort": effort, "versions": software, "machine": machine()}
    return header | {"claims": claims}
