"""The search beside Hypothesis with `target()` and SciPy's differential evolution, at equal evaluations.

Every third pair of each corpus file is held out: the search is never tuned on those.
"""

import time
from collections import Counter
from pathlib import Path

import hypothesis
import numpy as np
import pytest
import scipy

from theory import judge, load
from theory.checker.hypotheses import Trace
from theory.checker.judge import undisturbed
from theory.checker.statement import Failure, Statement

CORPUS = Path(__file__).parents[1] / "corpus"
TOLERANCE = 1e-9  # relative: what a careful user of either peer would allow


class Found(BaseException):
    pass


def excess(statement, point):
    """The relative violation, which both peers maximise."""
    try:
        readings = statement.run(statement.box.snap(point), Trace())
    except Failure:
        readings = []
    score = max((reading.score for reading in readings), default=-2)
    if score > TOLERANCE:
        raise Found
    return score


def hypothesis_target(statement, evaluations, seed):
    box = statement.box
    strategies = [space.strategy(box.shapes[name]) for name, space in box.spaces.items()]

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=evaluations,
        database=None,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(hypothesis.strategies.tuples(*strategies))
    def search(drawn):
        hypothesis.target(excess(statement, np.concatenate([np.ravel(part) for part in drawn])))

    search()


def differential_evolution(statement, evaluations, seed):
    box = statement.box
    scipy.optimize.differential_evolution(
        lambda unit: -excess(statement, box.from_unit(unit)),
        [(0, 1)] * box.size,
        maxiter=evaluations // (15 * box.size) - 1,
        tol=0,
        polish=False,
        rng=seed,
    )


def peer(search):
    def verdict(claim, mutant, seed):
        try:
            with undisturbed(seed):
                search(Statement(claim, mutant), claim.evaluations, seed)
        except Found:
            return "refuted"
        return "holds"

    return verdict


SEARCHES = {
    "paper-checks": lambda claim, mutant, seed: judge(claim, mutant=mutant, seed=seed).verdict,
    "hypothesis": peer(hypothesis_target),
    "evolution": peer(differential_evolution),
}


@pytest.mark.parametrize("search", SEARCHES)
@pytest.mark.parametrize("part", ["held-out", "tuning"])
def test_search(part, search):
    files = [load([CORPUS / f"{name}.py"]) for name in ("scalar", "vector", "matrix")]
    claims = [c for file in files for i, c in enumerate(file) if (i % 3 == 2) == (part == "held-out")]
    true, missed, seconds = Counter(), [], []
    for claim in claims:
        started = time.process_time()
        true[SEARCHES[search](claim, None, 0)] += 1
        seconds.append(time.process_time() - started)
        missed += [claim.id] * (SEARCHES[search](claim, claim.mutants[0], 0) != "refuted")
    print(
        f"\n{search}, {part}: caught {len(claims) - len(missed)} of {len(claims)}, missed {missed}; "
        f"true: {dict(true)}; CPU seconds for a true claim: median {np.median(seconds):.2f}, "
        f"most {max(seconds):.2f}"
    )
    assert search != "paper-checks" or not true["refuted"]
