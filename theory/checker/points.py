"""A claim at points that the reader chooses, with the numerical error examined as a search examines it."""

import copy
import itertools
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from sims.support.errors import InputError
from sims.support.seeds import derive, generator
from theory.checker.claims import Claim
from theory.checker.hypotheses import Trace
from theory.checker.judge import undisturbed
from theory.checker.readings import Conclusion
from theory.checker.results import Case
from theory.checker.search import Search
from theory.checker.spaces import Array, Choice, Integer, Real, Space, Sweep
from theory.checker.statement import Failure, Statement, Trial
from theory.checker.verdicts import conclude, describe

Status: TypeAlias = Literal["holds", "fails", "unmet", "inconclusive", "trivial", "error"]
"""`unmet`: a hypothesis is broken, so the statement says nothing about the point."""

STATUS_OF: dict[str, Status] = {
    "holds": "holds",
    "refuted": "fails",
    "inconclusive": "inconclusive",
    "vacuous": "trivial",
    "error": "error",
}
"""For each verdict on a point that meets the hypotheses."""

_STEPS, _FEW_INTEGERS, _MOST_BOUNDARIES, _HALVINGS = 25, 64, 4, 16


@dataclass(frozen=True)
class Outcome:
    """What a claim says at one point."""

    status: Status
    case: Case
    reason: str = ""
    outside: tuple[str, ...] = ()
    """The parameters that lie outside the space that the claim declares."""


class _Lenient(Statement):
    """Goes on past a broken hypothesis, so that there are sides to show."""

    def call(self, function: Callable[..., Any], arguments: dict[str, Any], trace: Trace) -> list[Conclusion]:
        trace.lenient = True
        return super().call(function, arguments, trace)


def evaluate(claim: Claim, params: Mapping[str, Any], seed: int = 0) -> Outcome:
    """`params` has a value for every parameter, as a `Case` has. They may lie outside the claim's space."""
    spaces = {name: _including(name, space, params[name]) for name, space in claim.spaces.items()}
    outside = tuple(name for name in spaces if spaces[name] is not claim.spaces[name])
    claim = replace(claim, spaces=spaces)
    statement = Statement(claim)
    point = statement.box.point(params)
    with undisturbed(derive(seed, claim.id)):
        search = Search(statement, claim.evaluations, generator(seed, "replay"))
        try:
            trial = search.attempt(point)
            if readings := trial.readings:
                search.look_closer()
                trial.readings = trial.readings or readings  # balls cannot decide the edge of a hypothesis
                result = conclude(search, None)
                assert result.worst
                reason = result.worst.conclusions[-1].why if result.verdict == "vacuous" else result.reason
                return Outcome(STATUS_OF[result.verdict], result.worst, reason, outside)
            statement.run(point, Trace(), thorough=True)  # a search passes over a division by zero here
        except Failure as failure:
            return Outcome("error", Case(statement.box.params(point)), str(failure), outside)
        strict, lenient = describe(statement, trial), _Lenient(claim)
        try:
            beyond = Search(lenient, 1, search.rng).attempt(point)
        except Failure:  # the sides need not exist there
            beyond = Trial(point, [])
        case = replace(describe(lenient, beyond), certified=False) if beyond.readings else strict
    broken = "; ".join(stated.text for stated in case.hypotheses if not stated.met)
    return Outcome("unmet", case, broken or "it lies on the edge of one, within rounding", outside)


def _including(name: str, space: Space, value: Any) -> Space:
    """`space` itself if it holds `value`, and otherwise a wider one."""
    if isinstance(space, Choice):
        return space if value in space.labels else Choice(value)
    if isinstance(space, Sweep):
        if np.array_equal(value, space.steps):
            return space
        return Sweep(value[0], value[-1], len(space.steps), integer=space.steps.dtype.kind == "i")
    axis, values = space.axis, _numbers(name, space, value)
    lo, hi = float(values.min(initial=axis.lo)), float(values.max(initial=axis.hi))
    if (lo, hi) == (axis.lo, axis.hi):
        return space
    wider = copy.copy(space)
    wider.axis = replace(axis, lo=lo, hi=hi, log=axis.log and lo > 0)
    return wider


def _numbers(name: str, space: Space, value: Any) -> np.ndarray:
    try:
        numbers = np.array(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        numbers = np.array(np.nan)
    if not (numbers.size and np.isfinite(numbers).all()):
        raise InputError(f"{name} must be a finite value like those of {space}, got {value!r}")
    return numbers


def _entry(claim: Claim, target: str) -> tuple[str, tuple[int, ...]]:
    """A parameter's name, and the index that may follow it, as in x[0, 2]."""
    match = re.fullmatch(r"\s*(\w+)\s*(?:\[(\s*\d+\s*(?:,\s*\d+\s*)*)\])?\s*", target)
    if not match or match[1] not in claim.spaces:
        raise InputError(
            f"{claim.id} has no parameter {target!r}. It has: {', '.join(claim.spaces) or 'none'}"
        )
    return match[1], tuple(map(int, match[2].split(","))) if match[2] else ()


def changed(claim: Claim, params: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`params` with new values for parameters or for entries, such as x[2].

    One number fills an array, and a Sweep takes its two ends. An array and the Integer that is its length
    follow each other: it grows by repeating its last entry.
    """
    params, given = dict(params), set()
    for target, value in changes.items():
        name, index = _entry(claim, target)
        space = claim.spaces[name]
        if isinstance(space, Choice):
            params[name] = _choice(name, space, value, index)
            continue
        numbers = _numbers(name, space, value)
        if index:
            entries = np.array(params[name], dtype=float)
            fits = len(index) == entries.ndim and all(np.less(index, entries.shape))
            if not (isinstance(space, Array) and fits and not numbers.ndim):
                raise InputError(f"{target} must be one entry of an Array; {name} has shape {entries.shape}")
            entries[index], numbers = numbers, entries
        elif isinstance(space, Sweep) and numbers.shape != (2,):
            raise InputError(f"{name} is a Sweep: give its two ends, as in {name}=0.1,1e-4, got {value!r}")
        elif isinstance(space, Array) and not numbers.ndim:
            numbers = np.full(np.shape(params[name]), numbers)
        elif isinstance(space, Array):
            given.add(name)
            sizes = zip(space.shape, numbers.shape, strict=False)
            params |= {key: size for key, size in sizes if isinstance(key, str) and key not in changes}
        params[name] = numbers.tolist()
    spaces = {name: _including(name, space, params[name]) for name, space in claim.spaces.items()}
    box = Statement(replace(claim, spaces=spaces)).box  # refuses an array that is too large
    for name, space in spaces.items():
        lengths = [params[length] if isinstance(length, str) else length for length in space.shape]
        if not space.shape or any(map(np.ndim, lengths)):
            continue
        if name in given and np.shape(params[name]) != tuple(lengths):
            expected = tuple(map(int, lengths))
            raise InputError(f"{name} must have the shape {expected} here, got {np.shape(params[name])}")
        if name not in given:
            kept = [
                np.minimum(np.arange(int(n)), size - 1)
                for n, size in zip(lengths, np.shape(params[name]), strict=True)
            ]
            params[name] = np.array(params[name])[np.ix_(*kept)].tolist()
    return box.params(box.point(params))


def _choice(name: str, space: Choice, value: Any, index: tuple[int, ...]) -> Any:
    """A listed value; or another number or word, if those are what is listed."""
    listed = [label for label in space.labels if not index and (str(label) == str(value) or label == value)]
    kinds = [(int, float), str]
    if listed or (not index and any(all(isinstance(v, k) for v in (value, *space.values)) for k in kinds)):  # type: ignore[arg-type]
        return listed[0] if listed else value
    raise InputError(f"{name} must be a value of {space}, got {value!r}")


@dataclass(frozen=True)
class Steps:
    """Outcomes along one parameter, in order. `log` says that the values are spaced by their ratio."""

    name: str
    values: list[Any]
    outcomes: list[Outcome]
    log: bool = False
    ordered: bool = True


def along(
    claim: Claim,
    params: Mapping[str, Any],
    target: str,
    ends: tuple[float, float] | None = None,
    seed: int = 0,
) -> Steps:
    """Vary one parameter or entry over its range, and close in on the places where the status changes."""
    name, index = _entry(claim, target)
    space = claim.spaces[name]

    def at(value: Any) -> Outcome:
        return evaluate(claim, changed(claim, params, {target: value}), seed)

    if isinstance(space, Choice) and not ends:
        return Steps(target, space.labels, [at(label) for label in space.labels], ordered=False)
    if isinstance(space, Array) and not index:
        first = ",".join("0" * len(space.shape))
        raise InputError(f"{name} is an array: sweep one of its entries, such as '{name}[{first}]'")
    if not isinstance(space, Real | Integer | Array):
        raise InputError(f"{name} is a {space}, which has no range to sweep: try other values with --set")
    lo, hi = sorted(_numbers(name, space, ends).tolist()) if ends else (space.axis.lo, space.axis.hi)
    whole = isinstance(space, Integer)
    log = lo > 0 and (space.axis.log or hi > (100 if whole else 1000) * lo)
    found = {}

    def visit(value: float) -> float:
        value = round(value) if whole else value
        if value not in found:
            found[value] = at(value)
        return value

    every_integer = whole and hi - lo < _FEW_INTEGERS  # the outcome may alternate with their parity
    spread = (
        np.arange(lo, hi + 1) if every_integer else (np.geomspace if log else np.linspace)(lo, hi, _STEPS)
    )
    for value in spread.tolist():
        visit(value)
    if lo <= (here := float(np.array(params[name])[index])) <= hi:
        visit(here)
    edges = [pair for pair in itertools.pairwise(sorted(found)) if len({found[v].status for v in pair}) > 1]
    edges.sort(key=lambda pair: all(found[value].status != "fails" for value in pair))
    for below, above in edges[:_MOST_BOUNDARIES]:
        for _ in range(_HALVINGS):
            middle = visit(below**0.5 * above**0.5 if log else below / 2 + above / 2)
            below, above = (middle, above) if found[middle].status == found[below].status else (below, middle)
    values = sorted(found)
    return Steps(target, values, [found[value] for value in values], log)
