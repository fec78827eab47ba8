"""`paper-checks inspect` from Python. Each object prints as text, and shows as HTML in a notebook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from sims.support.errors import InputError
from theory.checker import points
from theory.checker.claims import DECLARED, Claim
from theory.checker.judge import judge
from theory.checker.loading import is_shipped, load
from theory.checker.results import Case, Result
from theory.checker.runs import Settings, run_claims
from theory.report import ledger, sweeps, terminal, wording
from theory.report.findings import Related, Relations, home
from theory.report.plots import Plot, reading_plot
from theory.report.referee import paragraph
from theory.report.script import script
from theory.report.svg import svg
from theory.report.text_plot import text_plot


def _html(view: str, **values: Any) -> str:
    from theory.report.page import fragment

    return fragment(view, **values)


@dataclass(frozen=True, repr=False)
class Scan:
    """A claim along one parameter, with the others fixed."""

    lines: list[str]
    """Where the bound holds, where it fails, and where a hypothesis is not met."""
    plots: list[Plot]
    stretches: list[sweeps.Stretch]
    values: list[Any]
    cases: list[Case]

    def svg(self) -> str:
        if not self.plots:
            raise InputError("there is nothing to plot: the claim gave no sides along this sweep")
        return svg(*self.plots)

    def __repr__(self) -> str:
        return "\n\n".join([*map(text_plot, self.plots), "\n".join(self.lines)])

    def _repr_html_(self) -> str:
        return _html("scan", plots=self.plots, lines=self.lines)


@dataclass(frozen=True, repr=False)
class Point:
    """A claim at one point. Its numerical error has been examined as in a search."""

    claim: Claim
    outcome: points.Outcome
    seed: int = 0
    correction: Related | None = None

    @classmethod
    def of(cls, claim: Claim, params: Mapping[str, Any]) -> "Point":
        """With no search first, so `params` gives every parameter."""
        return cls(claim, points.evaluate(claim, params))

    @property
    def status(self) -> points.Status:
        return self.outcome.status

    @property
    def case(self) -> Case:
        return self.outcome.case

    def at(self, changes: Mapping[str, Any] | None = None, /, **values: Any) -> "Point":
        """The point with some values changed: `at(N=100)`, or `at({"x[2]": 0.5})` for one entry."""
        params = points.changed(self.claim, self.case.params, {**(changes or {}), **values})
        return replace(self, outcome=points.evaluate(self.claim, params, self.seed))

    def sweep(self, name: str, ends: tuple[float, float] | None = None) -> Scan:
        """Both sides along a parameter or an entry, over its declared range or between `ends`."""
        if self.claim.facts.spaces.get(name, "").startswith("Sweep"):
            return (self.at({name: ends}) if ends else self)._own_sweep(name)
        steps = points.along(self.claim, self.case.params, name, ends, self.seed)
        others = Case({key: value for key, value in self.case.params.items() if key != name})
        fixed = [f"Fixed: {wording.parameters(others, self.claim.facts, 6)}"] * bool(others.params)
        cases = [outcome.case for outcome in steps.outcomes]
        lines = fixed + sweeps.sentences(steps)
        beyond = dict.fromkeys(name for outcome in steps.outcomes for name in outcome.outside)
        lines += [wording.outside(name, self.claim.facts) for name in beyond]
        return Scan(lines, sweeps.sweep_plots(steps), sweeps.stretches(steps), steps.values, cases)

    def _own_sweep(self, name: str) -> Scan:
        """The claim runs through a Sweep itself."""
        values, readings = self.case.params[name], self.case.conclusions
        plots = [reading_plot(reading) for reading in readings]
        lines = [*map(wording.sides, readings), *terminal.outcome_lines(self.outcome, self.claim.facts)]
        if self.status == "fails" and readings[0].exponent:
            lines.append(f"The constant is hidden, so the trend fails and no single value of {name} does.")
        stretch = sweeps.Stretch(self.status, values[0], values[-1], self.outcome.reason)
        return Scan(lines, list(filter(None, plots)), [stretch], values, [self.case])

    def script(self) -> str:
        """The source of a Python file that prints both sides here."""
        return script(self.claim, {"The point chosen": self.case.params})

    def latex(self) -> str:
        """A paragraph for a referee's report, if the point is a counterexample."""
        if self.status != "fails":
            raise InputError(f"there is no counterexample to write up: here {wording.STATUSES[self.status]}")
        return paragraph(self.claim.facts, self.outcome, self.correction)

    def __repr__(self) -> str:
        facts = self.claim.facts
        return "\n".join(
            terminal.case_lines("At", self.case, facts) + terminal.outcome_lines(self.outcome, facts)
        )

    def _repr_html_(self) -> str:
        facts = self.claim.facts
        return _html("point", claim=facts, case=self.case, lines=terminal.outcome_lines(self.outcome, facts))


@dataclass(frozen=True, repr=False)
class Inspection:
    """A claim judged just now, with its correction and the results that rest on it."""

    claim: Claim
    result: Result
    correction: Related | None
    dependents: list[Related]

    @property
    def point(self) -> Point:
        """Where `at`, `sweep` and `latex` start: the simplest witness, or else the tightest case."""
        result = self.result
        if not (case := result.simplest or result.worst):
            raise InputError(f"{result.id} has no case to start from: {result.reason}")
        unmet = any(not stated.met for stated in case.hypotheses)
        status = "unmet" if unmet else points.STATUS_OF[result.verdict]
        return Point(self.claim, points.Outcome(status, case, result.reason), result.seed, self.correction)

    def at(self, changes: Mapping[str, Any] | None = None, /, **values: Any) -> Point:
        """See `Point.at`."""
        return self.point.at(changes, **values)

    def sweep(self, name: str, ends: tuple[float, float] | None = None) -> Scan:
        """See `Point.sweep`."""
        return self.point.sweep(name, ends)

    def script(self) -> str:
        """The source of a Python file that prints both sides at the witnesses, or at the tightest case."""
        shown = wording.witnesses(self.result) or [("", self.point.case)]
        return script(self.claim, {title: case.params for title, case in shown})

    def latex(self) -> str:
        """The simplest witness as a paragraph for a referee's report."""
        return self.point.latex()

    def __repr__(self) -> str:
        return "\n".join(
            [terminal.details(self.result), *terminal.related_lines(self.correction, self.dependents)]
        )

    def _repr_html_(self) -> str:
        return _html("inspection", result=self.result, correction=self.correction, dependents=self.dependents)


def inspect(
    *targets: str | Path | Claim, seed: int = 0, effort: str = "standard", cold: bool = False
) -> Inspection:
    """Judge one claim: `inspect("barboni.theorem4")`, `inspect("mine.py", "mine.lemma")` or `inspect(lemma)`.

    `cold` ignores stored witnesses and the ledger.
    """
    settings = Settings(seed, effort, cold=cold)
    if len(targets) == 1 and isinstance(targets[0], Claim):
        return inspections([targets[0]], settings, isolated=False)[0]
    return inspections([the_one(named([str(target) for target in targets]))], settings)[0]


def named(targets: Sequence[str]) -> list[Claim]:
    """Like `load`, except that an exact id stands for that claim alone, without its parts."""
    if not targets:
        raise InputError("name a claim by its id, or a file of claims: `paper-checks list` shows the ids")
    claims = load(targets)
    exact = [claim.id for claim in claims if claim.id in targets]
    return [
        claim
        for claim in claims
        if claim.id in exact or not claim.id.startswith(tuple(f"{id}." for id in exact))
    ]


def the_one(claims: Sequence[Claim]) -> Claim:
    if len(claims) > 1:
        ids = ", ".join(claim.id for claim in claims[:6]) + ", …" * (len(claims) > 6)
        raise InputError(f"expected one claim, got {len(claims)}: add the id of one ({ids})")
    return claims[0]


def inspections(
    claims: Sequence[Claim], settings: Settings, isolated: bool = True, related: bool = True
) -> list[Inspection]:
    """The claims are always judged. A related claim of a paper is looked up in the ledger, if that has it.

    Unless `isolated` they are judged in this process, as those of a notebook must be. Unless `related` the
    corrections and the dependents are left out.
    """
    neighbours = [other for claim in claims for other in _neighbours(claim)] if related else []
    known = {claim.id: claim for claim in (*neighbours, *claims)}
    relations = Relations(claim.facts for claim in known.values())
    involved = dict.fromkeys(id for claim in claims for id in relations.involved(claim.id))
    shipped = [] if settings.cold else [id for id in involved if is_shipped(known[id].file)]
    recorded = ledger.recorded_verdicts(ledger.committed()) if shipped else {}
    verdicts = {id: (recorded[id], True) for id in shipped if id in recorded}
    wanted = list(dict.fromkeys([*claims, *(known[id] for id in involved if id not in verdicts)]))
    if isolated:
        results = run_claims(wanted, settings)
    else:
        results = [
            judge(claim, seed=settings.seed, effort=settings.effort, witnesses=settings.task(claim).witnesses)
            for claim in wanted
        ]
    verdicts |= {result.id: (result.verdict, False) for result in results}
    return [
        Inspection(
            claim, result, relations.correction(claim.id, verdicts), relations.dependents(claim.id, verdicts)
        )
        for claim, result in zip(claims, results, strict=False)
    ]


def _neighbours(claim: Claim) -> list[Claim]:
    """The claims of the same paper, file or notebook."""
    if is_shipped(claim.file):
        return _paper(home(claim.facts).parent.name)
    return list(claim.function.__globals__.get(DECLARED, ()))


@cache
def _paper(name: str) -> list[Claim]:
    return load([name])
