"""Evaluating a case again in ball arithmetic, from the claim's own source."""

import math
from dataclasses import replace
from typing import Any

import flint
import numpy as np

from sims.support.arrays import Floats
from theory.checker.ball_calls import HELPERS, InBalls, entrywise, written
from theory.checker.balls import ACCOUNT, Account, Ball, OnAJump, Undecided, Unsupported, enclosure
from theory.checker.comparisons import Comparison
from theory.checker.hypotheses import Trace
from theory.checker.readings import RESOLUTION, Reading
from theory.checker.roughness import doubting_libraries
from theory.checker.spaces import Axis, Choice, Sweep
from theory.checker.statement import Statement, Trial

_PRECISIONS = (256, 4096)
_PATIENCE = 3


class Certifier:
    """Gives up on a claim whose first few cases cannot run in balls."""

    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.function = statement.source.compile(InBalls(), **HELPERS)
        self.operations = 0
        self._credit = _PATIENCE if statement.source.trees else 0

    @property
    def usable(self) -> bool:
        return self._credit > 0

    def examine(self, trial: Trial) -> bool:
        """Replace the trial's readings by rigorous ones. False, with nothing changed, if it cannot."""
        for bits in _PRECISIONS if self.usable else ():
            account, trace = Account(), Trace()
            token = ACCOUNT.set(account)
            try:
                with flint.ctx.workprec(bits):
                    readings = self._readings(trial, trace, account)
            except Undecided as doubt:
                if trace.operands:
                    readings = []  # on the very edge of a hypothesis, so it is no witness
                elif isinstance(doubt, OnAJump) and trial.readings:
                    readings = [_on_a_jump(reading) for reading in trial.readings]
                else:
                    return False
            except (Unsupported, Exception):
                self._credit -= 1
                return False
            finally:
                ACCOUNT.reset(token)
                self.operations += account.operations + 50
            blurred = any(r.state == "level" and not r.gap <= RESOLUTION * r.scale for r in readings)
            if account.estimated or not blurred or bits == _PRECISIONS[-1]:
                self._credit += 1
                trial.readings, trial.examined = readings, True
                trial.certified = not (account.estimated or account.foreign) and trial.has("broken")
                return True
        return False

    def _readings(self, trial: Trial, trace: Trace, account: Account) -> list[Reading]:
        conclusions = self.statement.call(self.function, self._arguments(trial.point), trace)
        readings = [
            _decide(conclusion, account) if isinstance(conclusion, Comparison) else trial.readings[position]
            for position, conclusion in enumerate(conclusions)
        ]
        if account.foreign and account.estimated:  # floats of unknown accuracy
            raise Unsupported
        return readings

    def _arguments(self, point: Floats) -> dict[str, Any]:
        arguments = self.statement.box.arguments(point)
        for name, space in self.statement.box.spaces.items():
            if isinstance(space, Sweep):
                raise Unsupported
            if space.axis.values == "real":
                arguments[name] = entrywise(lambda x, axis=space.axis: _parameter(x, axis), arguments[name])
            elif isinstance(space, Choice) and isinstance(arguments[name], float):
                arguments[name] = written(arguments[name])
        return arguments


def _on_a_jump(reading: Reading) -> Reading:
    why = "rounding may decide an integer here, such as a floor or a rank"
    return replace(reading, state="unsettled", why=why) if reading.state == "suspect" else reading


def _parameter(value: float, axis: Axis) -> Ball:
    """Exact, except at an end such as 0.1 or π/2, which stands for the number that was meant."""
    for end in (axis.lo, axis.hi):
        if end and abs(value - end) <= 4 * math.ulp(end) and (value == end or not float(end).is_integer()):
            return written(end)
    return Ball(flint.arb(value))


def _decide(comparison: Comparison, account: Account) -> Reading:
    sides = np.broadcast_arrays(comparison.lhs, comparison.rhs, comparison.error)
    rows = []
    for lhs, rhs, stated in zip(*(side.ravel().tolist() for side in sides), strict=True):
        if isinstance(lhs, float) or isinstance(rhs, float):  # computed where balls did not reach
            account.estimated = True
        left, right = enclosure(lhs), enclosure(rhs)
        if not (left.is_finite() and right.is_finite()):
            raise Undecided
        excess, size = comparison.excess(left, right), abs(left.mid()) + abs(right.mid())
        relative = float(excess.mid() / size) if not size.is_zero() else 0.0
        rows.append((float(left.mid()), float(right.mid()), excess, stated, relative))
    lhs, rhs, excesses, stated, relative = zip(*rows, strict=True)
    gap = np.array([float(excess.mid()) for excess in excesses])
    error = np.array([float(excess.rad()) for excess in excesses]) + stated
    beyond = np.array([excess > allowed for excess, allowed in zip(excesses, stated, strict=True)])
    # The decision is the balls': floats may underflow or overflow, so make them agree with it.
    gap = np.where(beyond, np.maximum(gap, np.nextafter(error, np.inf)), np.minimum(gap, error))
    reading = comparison.reading(np.array([lhs, rhs]), gap, error, "broken")
    if reading.state != "level":
        at = np.ravel_multi_index(reading.index, comparison.shape) if reading.index else 0
        reading = replace(reading, score=relative[at])
    return doubting_libraries(reading, comparison) if account.estimated else reading
