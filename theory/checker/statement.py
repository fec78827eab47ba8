"""A claim, or a mutant of it, ready to be evaluated at a point."""

import math
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sims.support.arrays import Floats
from sims.support.errors import InputError
from theory.checker import slips
from theory.checker.box import Box
from theory.checker.claims import Claim, Mutant
from theory.checker.comparisons import Comparison
from theory.checker.hypotheses import TRACE, Trace, Unmet
from theory.checker.limits import Untestable, untestable
from theory.checker.readings import RESOLUTION, Conclusion, Reading, flatten
from theory.checker.source import Source
from theory.checker.spaces import Sweep

TRIVIAL, UNMET = -5e3, -1e4
"""Heights below those of every case that tests something."""


@dataclass(slots=True, eq=False)
class Trial:
    """One case. It has no readings if it breaks a hypothesis."""

    point: Floats
    readings: list[Reading]
    passed: float = 0
    miss: float = math.inf
    """With `passed`, the shortfall of a case that breaks a hypothesis."""
    off_equation: bool = False
    """Whether that hypothesis is an equation between real numbers, which a search seldom meets."""
    examined: bool = False
    """Whether its numerical error has been looked at."""
    certified: bool = False
    trace: Trace | None = None
    """Kept if the evaluation was a thorough one."""

    def has(self, state: str) -> bool:
        return any(reading.state == state for reading in self.readings)

    @property
    def progress(self) -> float:
        """How near it came to meeting the hypotheses."""
        return self.passed - math.atan(math.log(self.miss + 1e-300) / 10) / math.pi

    @property
    def worst(self) -> Reading:
        return max(self.readings, key=severity)


def severity(reading: Reading) -> tuple[int, float, float]:
    """Orders readings by how near they are to a counterexample. Rounding noise is never the nearest."""
    rank = {"broken": 5, "unsettled": 4, "met": 3, "level": 3, "suspect": 1, "trivial": 0}[reading.state]
    if reading.state == "level" and reading.relation != "==" and reading.score > RESOLUTION:
        rank = 2
    if reading.relation == "==" and rank == 3:  # relative to sides near zero, any difference is large
        return rank, -math.inf, reading.gap
    return rank, height(reading), reading.gap


def height(reading: Reading) -> float:
    """What a climb increases: the logarithm of the ratio of the sides, where there is one."""
    if reading.state == "trivial":
        return TRIVIAL
    if reading.state == "level":
        return 0.0
    if reading.relation not in ("<=", ">="):
        return reading.score
    if abs(reading.score) < 0.5:  # the same, without cancellation
        return 2 * math.atanh(reading.score)
    if ratio := reading.ratio:
        return min(math.log(ratio), 750)
    return math.copysign(800, reading.score) + max(min(math.asinh(reading.gap), 750), -750)


class Failure(Exception):
    """The claim raised or gave NaN at `point`. The message names the line."""

    def __init__(self, message: str, point: Floats, numerical: bool) -> None:
        super().__init__(message)
        self.point, self.numerical = point, numerical


class Statement:
    """Counts its evaluations."""

    def __init__(self, claim: Claim, mutant: Mutant | None = None) -> None:
        self.claim = claim
        self.box = Box(claim.spaces | (mutant.spaces if mutant else {}))
        self.source = Source(claim.function, mutant.edits if mutant else {})
        self.function = self.source.compile()
        self.calls = 0

    @cached_property
    def _watched(self) -> Callable[..., Any]:
        return self.source.compile(slips.Watched(), **slips.HELPERS)

    def call(self, function: Callable[..., Any], arguments: dict[str, Any], trace: Trace) -> list[Conclusion]:
        """The conclusions, each with a name if there are several; none if a hypothesis stopped the case."""
        self.calls += 1
        token = TRACE.set(trace)
        try:
            conclusions = flatten(function(**arguments))
        except Unmet:
            return []
        except Untestable as reason:
            return [untestable(str(reason))]
        finally:
            TRACE.reset(token)
        if not (trace.lenient or trace.met):  # a bare except has swallowed Unmet
            return []
        if len(conclusions) > 1:
            for position, conclusion in enumerate(conclusions, 1):
                conclusion.name = conclusion.name or f"conclusion {position}"
        return conclusions

    def run(self, point: Floats, trace: Trace, thorough: bool = False) -> list[Reading]:
        """The readings at `point` in floats. A thorough run keeps their series, and looks for slips."""
        arguments = self.box.arguments(point)
        try:
            conclusions = self.call(self._watched if thorough else self.function, arguments, trace)
            return [self._read(conclusion, arguments, thorough) for conclusion in conclusions]
        except (Exception, SystemExit) as error:
            numerical = isinstance(error, ArithmeticError) or "domain" in str(error)
            raise Failure(
                explain(error, self.claim.facts.file, self.claim.facts.line), point, numerical
            ) from error

    def _read(self, conclusion: Conclusion, arguments: dict[str, Any], series: bool) -> Reading:
        reading = conclusion.read()
        reading.name = conclusion.name
        if isinstance(conclusion, Comparison):
            reading.series = conclusion.series() if series else None
        elif (swept := getattr(conclusion, "swept", None)) is not None:
            sweeps = [name for name, space in self.box.spaces.items() if isinstance(space, Sweep)]
            names = [name for name in sweeps if arguments[name] is swept]
            names += [name for name in sweeps if np.array_equal(arguments[name], swept)]
            if names and reading.series:
                reading.series = replace(reading.series, along=names[0])
                reading.exponent = reading.exponent and replace(reading.exponent, along=names[0])
        return reading


def explain(error: BaseException, file: str, line: int | None = None) -> str:
    """The error in one message that starts with the last line of `file` that it passed through."""
    for frame in traceback.extract_tb(error.__traceback__):
        line = frame.lineno if frame.filename == file else line
    text = str(error)
    if isinstance(error, SyntaxError):
        text, line = error.msg, error.lineno if error.filename == file else line
    if not isinstance(error, InputError | FloatingPointError):
        text = f"{type(error).__name__}: {text}"
    return f"{file}:{line}: {text}" if line else f"{file}: {text}"
