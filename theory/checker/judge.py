"""Judging one claim in this process: replay, Hypothesis, bulk samples, climbs, and then the worst witness."""

import random
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from sims.support.errors import InputError
from sims.support.seeds import derive, generator
from theory.checker.claims import Claim, Mutant
from theory.checker.climb import Goal, ascend, climb, visit_edges
from theory.checker.results import Case, Result
from theory.checker.sampling import samples
from theory.checker.search import Search
from theory.checker.simplify import simplify
from theory.checker.statement import Failure, Statement, Trial, explain, severity
from theory.checker.verdicts import conclude

EFFORTS = {"quick": 0.25, "standard": 1.0, "deep": 8.0}
"""Multiples of a claim's `evaluations`."""

_FEWEST_TO_CLIMB = 40
_MOST_EXAMPLES = 60
_CLEAR_VIOLATION = 1e-3


def judge(
    claim: Claim,
    *,
    seed: int = 0,
    effort: str = "standard",
    mutant: Mutant | None = None,
    witnesses: Sequence[dict[str, Any]] = (),
) -> Result:
    """Search for a counterexample, first among `witnesses` (the worst, then the simplest)."""
    if effort not in EFFORTS:
        raise InputError(f"effort must be one of {', '.join(EFFORTS)}, got {effort!r}")
    started, search = time.perf_counter(), None
    with undisturbed(derive(seed, claim.id)):
        try:
            budget = max(round(claim.evaluations * EFFORTS[effort]), min(claim.evaluations, 8))
            search = Search(Statement(claim, mutant), budget, generator(seed, claim.id))
            result = _replay(search, witnesses) or _explore(search)
        except Failure as failure:
            assert search is not None
            case = Case(search.box.params(failure.point))
            result = Result(claim.facts, "error", str(failure), cases=len(search.trials) + 1, worst=case)
        except (InputError, SyntaxError) as error:
            result = Result(claim.facts, "error", explain(error, claim.facts.file, claim.facts.line))
    result.seed, result.effort, result.seconds = seed, effort, time.perf_counter() - started
    result.evaluations = search.statement.calls if search else 0
    return result


@contextmanager
def undisturbed(seed: int) -> Iterator[None]:
    """Seed the global generators, for a claim that uses them, and silence the warnings of extreme cases."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def _replay(search: Search, witnesses: Sequence[dict[str, Any]]) -> Result | None:
    """A stored witness is judged afresh. One that no longer fits or fails leaves no trace on the search."""
    if not witnesses:
        return None
    replay = Search(search.statement, search.budget, generator(0, "replay"))
    for params in witnesses:
        with suppress(InputError, Failure):
            if search.box.contains(point := search.box.point(params)):
                replay.examine(replay.attempt(point))
    if not replay.witnesses:
        search.statement.calls = 0
        return None
    result = conclude(replay, replay.witnesses[-1])
    result.replayed = True
    return result


def _explore(search: Search) -> Result:
    box, shrunk = search.box, None
    climbs = search.budget >= _FEWEST_TO_CLIMB and bool(np.any(~box.label & (box.lo < box.hi)))
    if box.count() <= search.budget:
        for point in box.every_point():
            if search.attempt(point).has("broken") and search.left <= 0:
                break
        climbs = False
    else:
        from theory.checker.examples import (
            draw_examples,
        )  # Hypothesis is slow to import, and a replay needs none

        examples = min(max(search.budget // 20, 1), _MOST_EXAMPLES)
        shrunk = draw_examples(search, examples, partial(_still_fails, search))
        with search.stage(0.3 * search.budget if climbs else search.left):
            for point in samples(box, search.rng):
                if search.witnesses and search.left < 0.9 * search.budget:
                    break
                search.attempt(point)
    if not search.witnesses:
        search.settle(3 if climbs else 6)
    if climbs:
        visit_edges(search)
        climb(search)
    if not search.witnesses:
        search.look_closer()
    return conclude(search, _improve(search, shrunk, climbs) if search.witnesses else None)


def _still_fails(search: Search, trial: Trial) -> bool:
    """Whether a trial fails about as clearly as the first witness, pending its examination."""
    clear = min(_CLEAR_VIOLATION, search.witnesses[0].worst.score / 2)
    return any(r.state in ("broken", "suspect") and r.score >= clear for r in trial.readings)


def _improve(search: Search, shrunk: Trial | None, climbs: bool) -> Trial:
    """Climb on to the worst witness, since shrinking hides severity, and return the simplest."""
    first = shrunk if shrunk and search.examine(shrunk) else search.witnesses[0]
    if climbs:
        search.settle(2)
        worst = max(search.witnesses, key=lambda trial: severity(trial.worst))
        ascend(search, worst, Goal(worst.readings.index(worst.worst)), search.budget // 5)
        search.settle(3)
        if first.worst.score < min(_CLEAR_VIOLATION, worst.worst.score / 2):
            first = max(search.witnesses, key=lambda trial: severity(trial.worst))
    simplest = simplify(search, first, partial(_still_fails, search), min(search.budget // 3, 200))
    return simplest if search.examine(simplest) else first
