"""Climbing from sampled cases toward the worst one.

Quasi-Newton steps find a constant that is slightly too small in twenty dimensions. A random walk crosses the
plateaus, edges, integers and narrow hypotheses at which they stall. Each round uses both, from a new start.
"""

import math
from dataclasses import dataclass

import numpy as np

from sims.support.arrays import Floats
from theory.checker.bfgs import maximise
from theory.checker.search import Search
from theory.checker.statement import TRIVIAL, UNMET, Trial, height

_BISECTIONS = 10
_NEWTON_STEPS = 4


@dataclass(frozen=True)
class Goal:
    """One conclusion, measured by the ratio of its sides or, if `unit` is not zero, by their gap."""

    position: int = 0
    unit: float = 0.0

    def __call__(self, trial: Trial) -> float:
        if not trial.readings:
            return UNMET + trial.progress
        reading = trial.readings[min(self.position, len(trial.readings) - 1)]
        if not self.unit or reading.state in ("trivial", "level") or math.isnan(reading.gap):
            return height(reading)
        return max(min(math.asinh(reading.gap / self.unit), 750), -750)


def visit_edges(search: Search) -> None:
    """Bisect between cases that meet the hypotheses and cases that do not: bounds are tight in between."""
    box, rng = search.box, search.rng
    inside = [trial.point for trial in search.trials.values() if trial.readings]
    outside = [trial.point for trial in search.trials.values() if not trial.readings]
    with search.stage(search.budget // 8):
        while inside and outside and box.real.any() and not search.witnesses:
            met = inside[rng.integers(len(inside))]
            unmet = np.where(box.real, outside[rng.integers(len(outside))], met)
            for _ in range(0 if search.attempt(unmet).readings else _BISECTIONS):
                middle = np.where(box.real, box.from_unit((box.to_unit(met) + box.to_unit(unmet)) / 2), met)
                met, unmet = (middle, unmet) if search.attempt(middle).readings else (met, middle)
            for _ in range(0 if box.real.all() else _BISECTIONS):  # the edge may suit other integers too
                search.attempt(np.where(box.real, met, box.from_unit(rng.random(box.size))))


def climb(search: Search) -> None:
    """Spend the rest of the budget, or stop at a counterexample."""
    sampled, rounds = list(search.trials.values()), 0
    shortest = 20 + 6 * int(search.box.real.sum())  # a few gradients
    while search.left > 0 and not search.witnesses:
        live = [trial for trial in sampled if trial.readings] or [
            trial for trial in search.trials.values() if trial.readings
        ]
        conclusions = max((len(trial.readings) for trial in live), default=1)
        turn, position = divmod(rounds, conclusions)
        goal = Goal(position)
        if turn % 3 == 2 and live:
            gaps = [abs(trial.readings[min(position, len(trial.readings) - 1)].gap) for trial in live[:200]]
            goal = Goal(position, float(np.nanmedian(np.nan_to_num(gaps))))
        start = _start(search, live if len(live) > 8 or turn % 2 else live + sampled, goal, turn)
        share = 4 * conclusions if turn % 4 == 0 else 10  # now and then, time to converge
        ascend(search, start, goal, min(search.left, max(search.budget // min(share, 10), shortest)))
        search.settle(2)
        rounds += 1


def _start(search: Search, trials: list[Trial], goal: Goal, turn: int) -> Trial:
    """First the best sample, then the winners of tournaments. A tie has no slope, so it is no start."""
    trials = trials or list(search.trials.values())
    size = len(trials) if turn == 0 else int(len(trials) ** search.rng.uniform(0, 0.8))
    entrants = [trials[index] for index in search.rng.permutation(len(trials))[:size]]
    return max(entrants, key=lambda trial: goal(trial) if goal(trial) < -1e-9 else TRIVIAL)


def ascend(search: Search, start: Trial, goal: Goal, evaluations: int) -> None:
    """One round from `start`."""
    path, end, unmet = [start], search.left - evaluations, search.unmet - (not start.readings)
    if goal(start) > TRIVIAL:
        with search.stage(0.8 * evaluations):
            _follow_gradient(search, path, goal)
    hemmed_in = search.unmet > unmet  # the gradient stops at a hypothesis, and the walk slides along it
    with search.stage(max(min(search.left - end, math.inf if hemmed_in else search.budget // 30 + 20), 1)):
        _walk(search, path, goal)


def _follow_gradient(search: Search, path: list[Trial], goal: Goal) -> None:
    """Climb the real coordinates. Appends each improvement to `path`."""
    box, start = search.box, path[-1]
    free = box.active(start.point)
    free = free[box.real[free]]
    unit = box.to_unit(start.point)

    def value(coordinates: Floats) -> float:
        unit[free] = coordinates
        point = start.point.copy()
        point[free] = box.from_unit(unit)[free]
        found = goal(trial := search.attempt(point))
        if found > goal(path[-1]):
            path.append(trial)
        return found if found > TRIVIAL else -math.inf

    if free.size:
        maximise(value, np.clip(unit[free], 0, 1))


def _walk(search: Search, path: list[Trial], goal: Goal) -> None:
    """Take every step that is no worse, until many in a row have gained nothing."""
    box, rng = search.box, search.rng
    best, stride, free = goal(path[-1]), 0.05, box.active(path[-1].point)
    idle, patience = 0, 40 + 6 * len(free)
    while (idle := idle + 1) < patience:
        point = path[-1].point.copy()
        ordered, one = free[~box.label[free]], free[rng.integers(len(free))]
        move = rng.random() if ordered.size else 1.0
        if move < 0.3:  # all coordinates, with the one-fifth rule
            unit = box.to_unit(point) + stride * rng.standard_normal(box.size)
            point[ordered] = box.from_unit(unit)[ordered]
        elif move < 0.5:  # one coordinate or all, at any scale
            moved = ordered if move < 0.38 else one
            unit = box.to_unit(point) + 10 ** -rng.exponential(2) * rng.standard_normal(box.size)
            point[moved] = box.from_unit(unit)[moved]
        elif move < 0.65:  # nearer to or further from zero or an edge
            anchor = (box.origin, box.origin, box.lo, box.hi)[rng.integers(4)]
            moved = ordered[box.real[ordered]] if move < 0.56 else one
            point[moved] += (point - anchor)[moved] * math.expm1(rng.standard_normal() * rng.choice([0.2, 2]))
        elif move < 0.8 and len(path) > 2:  # along the path so far, which follows a ridge
            earlier = path[-2 - min(int(rng.exponential(4)), len(path) - 2)].point
            point[ordered] += (point - earlier)[ordered] * rng.normal(0.5, 1)
        else:
            options = (box.lo[one], box.hi[one], box.origin[one], point[free[rng.integers(len(free))]])
            nearby = -point[one] if box.real[one] else point[one] + rng.choice([-1, 1])
            anywhere = box.from_unit(rng.random(box.size))[one]
            point[one] = (*options, nearby, nearby, anywhere, anywhere)[rng.integers(8)]
        trial = search.attempt(box.snap(point))
        found = goal(trial := _repair(search, trial, free) if rng.random() < 0.5 else trial)
        if found - best > 1e-3 * min(abs(best), 1) + 1e-10:
            idle = 0
        if move < 0.3:
            stride = min(stride * (1.8 if found > best else 0.8), 0.5)
        if found >= best and trial is not path[-1]:
            best, free = found, box.active(trial.point)
            path.append(trial)


def _repair(search: Search, trial: Trial, free: Floats) -> Trial:
    """Newton steps along one coordinate, back to just inside the hypothesis that a step has left."""
    box, free = search.box, free[search.box.real[free]]
    if trial.readings or not free.size:
        return trial
    one = free[search.rng.integers(len(free))]
    for _ in range(_NEWTON_STEPS):
        if trial.readings or not 0 < trial.miss < math.inf:
            break
        unit, point = box.to_unit(trial.point), trial.point.copy()
        unit[one] += (step := math.copysign(1e-9, 0.5 - unit[one]))
        point[one] = box.from_unit(unit)[one]
        beside = search.attempt(point.copy())
        if beside.readings or beside.passed != trial.passed or beside.miss == trial.miss:
            return beside
        unit[one] -= 1.001 * beside.miss * step / (beside.miss - trial.miss)
        point[one] = box.from_unit(np.nan_to_num(unit))[one]
        trial = search.attempt(point)
    return trial
