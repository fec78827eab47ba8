"""Judging many claims in worker processes, with their stored witnesses."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import dataclass, field

from sims.support.errors import InputError
from sims.support.provenance import cores
from theory.checker.claims import Claim, Mutant
from theory.checker.judge import EFFORTS
from theory.checker.loading import is_shipped
from theory.checker.pool import Pool
from theory.checker.results import Result
from theory.checker.witnesses import store_witnesses, stored_witnesses, witness_file
from theory.checker.worker import Task


@dataclass(frozen=True)
class Settings:
    """How to search. Of these, only the seed, the effort and `cold` can change a verdict."""

    seed: int = 0
    effort: str = "standard"
    jobs: int = field(default_factory=cores)
    cold: bool = False
    """Ignore stored witnesses."""
    time_limit: float | None = None
    store: bool = False
    """Replace stored witnesses by those found, also inside the package."""

    def __post_init__(self) -> None:
        if self.effort not in EFFORTS:
            raise InputError(f"effort must be one of {', '.join(EFFORTS)}, got {self.effort!r}")
        if self.jobs < 1:
            raise InputError(f"jobs must be at least 1, got {self.jobs}")
        if self.time_limit is not None and not 0 < self.time_limit < 1e9:
            raise InputError(f"the time limit must be a positive number of seconds, got {self.time_limit}")

    def task(self, claim: Claim) -> Task:
        witnesses = () if self.cold else tuple(stored_witnesses(claim.facts))
        return Task(claim.facts, self.seed, self.effort, witnesses=witnesses)

    def keep(self, result: Result) -> None:
        """Store a new witness beside a user's file. A cold run leaves one that is there alone."""
        present = self.cold and witness_file(result.claim).exists()
        if self.store or not (present or is_shipped(result.claim.file)):
            try:
                store_witnesses(result)
            except OSError as error:
                print(f"The witness of {result.id} was not stored: {error.strerror}.", file=sys.stderr)


@dataclass(frozen=True)
class MutantResult:
    mutant: Mutant
    result: Result

    @property
    def killed(self) -> bool:
        return self.result.verdict == "refuted"


def run_claims(
    claims: Sequence[Claim], settings: Settings, on_result: Callable[[Result], None] = lambda _: None
) -> list[Result]:
    """The results in the order of `claims`. `on_result` gets each as it is finished."""

    def finish(result: Result) -> None:
        settings.keep(result)
        on_result(result)

    return _run([settings.task(claim) for claim in claims], settings, finish)


def run_mutants(
    claims: Sequence[Claim], settings: Settings, on_result: Callable[[Result], None] = lambda _: None
) -> list[MutantResult]:
    """Every mutant of `claims`, each under the search that its claim gets."""
    chosen = [(claim, index) for claim in claims for index in range(len(claim.mutants))]
    tasks = [Task(claim.facts, settings.seed, settings.effort, index) for claim, index in chosen]
    results = _run(tasks, settings, on_result)
    return [
        MutantResult(c.mutants[index], result) for (c, index), result in zip(chosen, results, strict=True)
    ]


def _run(tasks: list[Task], settings: Settings, on_result: Callable[[Result], None]) -> list[Result]:
    with Pool(settings.jobs, settings.time_limit) as pool:
        futures: list[Future[Result]] = [pool.submit(task) for task in tasks]
        for future in as_completed(futures):
            on_result(future.result())
    return [future.result() for future in futures]
