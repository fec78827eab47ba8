"""The cases tried so far, the budget, and the examination of those that look like counterexamples."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from sims.support.arrays import Floats
from theory.checker import roughness
from theory.checker.hypotheses import Trace
from theory.checker.readings import CHANCE, Reading
from theory.checker.statement import Failure, Statement, Trial, severity

if TYPE_CHECKING:
    from theory.checker.certify import Certifier

_BALL_OPERATIONS = 300_000
_REPEATS, _MOST_REPEATS = 2, 4
_FEW = 30
_BEYOND_DOUBT = 1e-9


class _Spent(BaseException):
    """Leaves a stage of the search, through an optimiser or through Hypothesis."""


class Search:
    """Effort is counted in evaluations and never in seconds, so a seed fixes the outcome."""

    def __init__(self, statement: Statement, budget: int, rng: np.random.Generator) -> None:
        self.statement, self.box, self.budget, self.rng = statement, statement.box, budget, rng
        self.trials: dict[bytes, Trial] = {}
        self.witnesses: list[Trial] = []
        self.unmet = 0
        """How many cases broke a hypothesis."""
        self._suspects: list[Trial] = []
        self._repeats = 0
        self._limit = np.inf
        self._probes = 0
        # A claim with few cases is slow, so its worst one should not have to be evaluated twice.
        self._thorough = min(budget, self.box.count()) <= _FEW

    @cached_property
    def _certifier(self) -> Certifier:
        from theory.checker.certify import Certifier

        return Certifier(self.statement)

    @property
    def left(self) -> int:
        return self.budget - self.statement.calls - self._repeats

    @contextmanager
    def stage(self, evaluations: float) -> Iterator[None]:
        """Ends the block once it has used this many evaluations."""
        self._limit = self.budget - self.left + evaluations
        try:
            yield
        except _Spent:
            pass
        finally:
            self._limit = np.inf

    def attempt(self, point: Floats) -> Trial:
        """Evaluate a point. An apparent violation is examined now if that is cheap or the first."""
        if self.budget - self.left >= self._limit:
            raise _Spent
        if known := self.trials.get(key := point.tobytes()):
            self._repeats += 1
            return known
        trial = self.trials[key] = self._evaluate(point)
        self.unmet += not trial.readings
        if any(r.sampled and r.state in ("broken", "unsettled") for r in trial.readings):
            self._rule_out_chance(trial)
        if trial.has("suspect"):
            cheap = self._certifier.operations < _BALL_OPERATIONS and self._certifier.examine(trial)
            if not cheap and not self._probes:
                self._probe(trial)
            elif not cheap:
                self._suspects.append(trial)
        if trial.has("broken"):
            self.witnesses.append(trial)
        return trial

    def _evaluate(self, point: Floats) -> Trial:
        trace = Trace()
        try:
            readings = self.statement.run(point, trace, self._thorough)
        except Failure as failure:
            trial = Trial(point, [])  # an overflow, or the root of a rounded zero, is not the claim's fault
            if failure.numerical and self._certifier.examine(trial):
                return trial
            raise
        if not readings:
            return Trial(point, [], *trace.shortfall())
        return Trial(point, readings, trace=trace if self._thorough else None)

    def _rule_out_chance(self, trial: Trial) -> None:
        """A statistical test that fails is taken again with other seeds, unless it left no doubt."""
        doubtful = [r.sampled and r.state in ("broken", "unsettled") for r in trial.readings]
        if not self.box.seed.any():  # nothing to repeat, so share the level out among all cases
            for reading in trial.readings:
                if reading.state == "broken" and reading.chance * min(self.budget, self.box.count()) > CHANCE:
                    reading.state, reading.why = (
                        "unsettled",
                        "contradicted no more clearly than noise can: add points or runs",
                    )
            return
        if any(r.state == "broken" and r.chance < _BEYOND_DOUBT and not r.exponent for r in trial.readings):
            return
        for position, others in self._repeat(trial, np.flatnonzero(doubtful).tolist()).items():
            first, states = trial.readings[position], [reading.state for reading in others]
            certain = first.state == "broken" and first.chance < _BEYOND_DOUBT
            if states.count("met") >= _REPEATS and "broken" not in states and not certain:
                trial.readings[position] = max((r for r in others if r.state == "met"), key=severity)
            elif first.state == "broken" and ("broken" not in states or "met" in states):
                first.state, first.why = "unsettled", "contradicted with one seed, and not with others"

    def _repeat(self, trial: Trial, positions: list[int]) -> dict[int, list[Reading]]:
        """Some conclusions with other seeds: two, and up to two more while one pass waits for a second.

        Two chance passes in four are rarer (0.4%) than the one in a single draw that the level allows.
        """
        others: dict[int, list[Reading]] = {position: [] for position in positions}
        for count in range(_MOST_REPEATS):
            seen = [[reading.state for reading in readings] for readings in others.values()]
            if count >= _REPEATS and not any(s.count("met") == 1 and "broken" not in s for s in seen):
                break
            seed = self.box.from_unit(self.rng.random(self.box.size))
            readings = self._evaluate(np.where(self.box.seed, seed, trial.point)).readings
            for position in positions if len(readings) == len(trial.readings) else ():
                others[position].append(readings[position])
        return others

    def examine(self, trial: Trial) -> bool:
        """Look at the numerical error of a trial. True if it is a counterexample."""
        if not trial.examined and not trial.has("broken"):
            if not self._certifier.examine(trial) and trial.has("suspect"):
                self._probe(trial)
            if trial.has("broken"):
                self.witnesses.append(trial)
        return trial.has("broken")

    def _probe(self, trial: Trial) -> None:
        self._probes += 1
        roughness.examine(self.statement, trial, self.rng)

    def settle(self, most: int) -> None:
        """Examine a spread of the waiting suspects, until one is real: the worst ratio is often noise."""
        waiting = [trial for trial in self._suspects if not trial.examined and trial.has("suspect")]
        self._suspects = []
        if not waiting:
            return
        scores = [max((r.score, r.gap) for r in t.readings if r.state == "suspect") for t in waiting]
        by_score = sorted(range(len(waiting)), key=lambda index: scores[index], reverse=True)
        widest = max(by_score, key=lambda index: scores[index][1])
        spread = [by_score[int(f * (len(waiting) - 1))] for f in np.roll(np.linspace(0, 1, most), most // 2)]
        for index in list(dict.fromkeys([by_score[0], widest, *spread]))[:most]:
            if self.examine(waiting[index]):
                return

    def look_closer(self) -> None:
        """Try in balls a few cases whose sides agree in floats: the gap may be under float64's last digit."""
        close = [t for t in self.trials.values() if not t.examined and any(map(_is_close, t.readings))]
        close.sort(key=lambda trial: max(reading.gap for reading in trial.readings), reverse=True)
        for trial in close[:: max(1, len(close) // 6)]:
            if not self._certifier.usable or self.examine(trial):
                return


def _is_close(reading: Reading) -> bool:
    if reading.sampled:
        return False
    return reading.state == "level" or reading.relation == "==" or reading.lhs == reading.rhs
