"""What a claim says while it runs: its hypotheses, and notes for the reader."""

import math
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sims.support.errors import InputError
from theory.checker.comparisons import Comparison
from theory.checker.readings import Conclusion, Reading


class Unmet(BaseException):
    """Leaves a case that breaks a hypothesis. A claim's own `except Exception` must not swallow it."""


@dataclass(frozen=True)
class Hypothesis:
    """A hypothesis in one case. The sides are there if it is a comparison; `margin` is negative if unmet."""

    text: str
    met: bool
    ours: bool
    lhs: float | None = None
    relation: str = ""
    rhs: float | None = None
    margin: float | None = None


@dataclass(slots=True)
class Condition:
    """A plain condition with its source text and the operands of the comparisons that it evaluated."""

    text: str
    value: Any
    operands: list[tuple[str, Any]]

    def readings(self) -> list[Reading]:
        found = []
        for (_, lhs), (relation, rhs) in zip(self.operands, self.operands[1:], strict=False):
            if relation:
                with suppress(ValueError, TypeError, ArithmeticError):  # operands that are not real numbers
                    found.append(Comparison(lhs, relation, rhs, 0, "").read())
        return found


@dataclass(slots=True)
class Assumption:
    """One call of `assume`. Margins are worked out only when they are asked for."""

    condition: Any
    name: str
    ours: bool
    met: bool

    def readings(self) -> list[Reading]:
        if isinstance(self.condition, Conclusion):
            return [self.condition.read()]
        return self.condition.readings() if isinstance(self.condition, Condition) else []

    def describe(self, position: int) -> Hypothesis:
        text = self.name or getattr(self.condition, "name", "") or getattr(self.condition, "text", "")
        text = text or f"hypothesis {position + 1}"
        if not (readings := self.readings()):
            return Hypothesis(text, self.met, self.ours)
        r = max(readings, key=lambda reading: reading.score)
        return Hypothesis(text, self.met, self.ours, r.lhs, r.relation, r.rhs, 0.0 - r.gap)


@dataclass(slots=True)
class Trace:
    """One evaluation. A lenient one goes on past a broken hypothesis."""

    lenient: bool = False
    assumptions: list[Assumption] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)
    operands: list[tuple[str, Any]] = field(default_factory=list)
    """Of the hypothesis that is being evaluated."""

    @property
    def met(self) -> bool:
        return all(assumption.met for assumption in self.assumptions)

    def shortfall(self) -> tuple[float, float, bool]:
        """Of an unmet case: the conditions passed, how far it misses the next, and if that equates reals."""
        readings = self.assumptions[-1].readings()
        miss = abs(readings[-1].gap) if readings else math.inf
        equation = bool(readings) and readings[-1].relation == "==" and miss % 1 != 0
        passed = 10 * len(self.assumptions) + min(len(readings), 9)
        return passed, math.inf if math.isnan(miss) else miss, equation


TRACE: ContextVar[Trace] = ContextVar("trace")


def assume(condition: Any, name: str = "", *, ours: bool = False) -> None:
    """State a hypothesis: a bool, or a comparison. `ours` marks one that the paper leaves implicit."""
    trace = TRACE.get(None) or Trace()
    value = condition.value if isinstance(condition, Condition) else condition
    if isinstance(value, Comparison):
        trace.operands = [("", value.lhs)]
        if value.relation == "==":
            met = value.read().state == "met"
        else:  # beyond the stated error, so that a witness surely meets it
            met = bool(np.all(value.excess(value.lhs, value.rhs) + value.error <= 0))
        trace.operands = []
    elif isinstance(value, Conclusion):
        met = value.read().state in ("met", "trivial")
    elif isinstance(value, bool | np.bool_):
        met = bool(value)
    elif (flags := np.asarray(value)).dtype == bool:
        met = bool(flags.all())
    else:
        raise InputError(f"assume takes a bool or a comparison, got {type(value).__name__}")
    trace.assumptions.append(Assumption(condition, name, ours, met))
    if not met and not trace.lenient:
        raise Unmet


def note(**values: Any) -> None:
    """Record numbers, short arrays or text. Those of the worst case are shown, and drawn in figures."""
    if trace := TRACE.get(None):
        trace.notes.update(values)


def operand(relation: str, value: Any) -> Any:
    """Wrapped around each operand of a plain hypothesis when a claim is compiled, to learn its margin."""
    TRACE.get().operands.append((relation, value))
    return value


def stated(text: str, value: Any) -> Any:
    """Wrapped around the whole of a hypothesis, to learn its text."""
    trace = TRACE.get()
    operands, trace.operands = trace.operands, []
    if isinstance(value, Conclusion):
        value.name = value.name or text
        return value
    return Condition(text, value, operands)
