"""Hypothesis generates the first cases, and shrinks a counterexample that it meets."""

from collections.abc import Callable
from typing import Any
from unittest import mock

import hypothesis
import numpy as np
from hypothesis.internal.conjecture import providers
from hypothesis.internal.constants_ast import Constants

from theory.checker.search import Search
from theory.checker.statement import Trial


class _Counterexample(Exception):
    pass


def draw_examples(search: Search, count: int, still_fails: Callable[[Trial], bool]) -> Trial | None:
    """Try `count` examples. Returns the smallest failing one that shrinking reached."""
    box, smallest = search.box, []
    strategies = [space.strategy(box.shapes[name]) for name, space in box.spaces.items()]

    @hypothesis.seed(int(search.rng.integers(2**63)))
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(hypothesis.strategies.tuples(*strategies))
    def test(drawn: tuple[Any, ...]) -> None:
        try:
            trial = search.attempt(box.snap(np.concatenate([np.ravel(part) for part in drawn]).astype(float)))
        except Exception as error:  # Hypothesis would shrink it like a counterexample
            raise _Escape from error
        if search.witnesses and still_fails(trial):
            smallest.append(trial)
            raise _Counterexample

    # Hypothesis mixes in constants from every imported local module, and caches them in .hypothesis/.
    # Without them the examples depend on the seed alone.
    with mock.patch.object(providers, "_get_local_constants", Constants), search.stage(3 * count):
        providers.CONSTANTS_CACHE.cache.clear()
        try:
            test()
        except (_Counterexample, hypothesis.errors.Flaky):
            pass
        except _Escape as escape:
            raise escape.__cause__ or escape from None
        finally:
            providers.CONSTANTS_CACHE.cache.clear()
    return smallest[-1] if smallest else None


class _Escape(BaseException):
    pass
