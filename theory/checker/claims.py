"""The declaration of a claim and of its wrong variants."""

import difflib
import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any

from sims.support.errors import InputError
from theory.checker.readings import Conclusions
from theory.checker.source import names_used, own_functions
from theory.checker.spaces import Space, largest_shape

VERDICTS = ("holds", "refuted", "inconclusive", "vacuous", "error")
GRADES = ("false statement", "unstated condition", "proof step", "misprint")
SOURCES = ("printed", "reconstructed", "ours")

DECLARED = "__paper_claims__"
"""The name of the list in which a module keeps its claims, in order. The loader and pytest read it."""

# Each kind with the words that show it, the most telling first, and its evaluations at standard effort.
_KINDS = {
    "threshold": ({"suffices"}, 12),
    "rate": ({"big_o", "big_omega", "big_theta"}, 12),
    "probability": ({"probability"}, 300),
    "experiment": ({"mean_of", "Estimate"}, 12),
    "inequality": ({"at_most", "at_least", "loewner_at_most"}, 6000),
    "identity": ({"equal"}, 6000),
}


class Mutant:
    """A wrong variant of a claim, which the same search must refute.

    Each of `edits` replaces a text that occurs once in the claim, or else in the plain functions of its
    file. Keywords replace parameter spaces. `survives` explains a mutant that the search cannot refute.
    """

    def __init__(
        self, name: str, edits: Mapping[str, str] | None = None, *, survives: str = "", **spaces: Space
    ) -> None:
        if not (edits or spaces) or not isinstance(edits or {}, Mapping):
            raise InputError(f"mutant {name!r} changes nothing: give {{'old text': 'new text'}} or a space")
        self.name, self.edits, self.survives, self.spaces = name, dict(edits or {}), survives, spaces


@dataclass(frozen=True)
class Facts:
    """What a claim says about itself, as plain data."""

    id: str
    kind: str
    expected: str
    statement: str
    place: str
    source: str
    grade: str
    why: str
    uses: tuple[str, ...]
    slips: tuple[str, ...]
    spaces: dict[str, str]
    file: str
    line: int

    @property
    def title(self) -> str:
        """The first paragraph of the statement."""
        return " ".join(self.statement.partition("\n\n")[0].split())


@dataclass(frozen=True, eq=False)
class Claim:
    """A statement, the space to search, and the verdict to expect."""

    facts: Facts
    function: FunctionType = field(repr=False)
    spaces: dict[str, Space]
    evaluations: int
    mutants: tuple[Mutant, ...]

    @property
    def id(self) -> str:
        return self.facts.id

    @property
    def file(self) -> Path:
        return Path(self.facts.file)

    def __call__(self, *args: Any, **kwargs: Any) -> Conclusions:
        return self.function(*args, **kwargs)


def claim(
    id: str,
    /,
    *,
    place: str = "",
    source: str = "printed",
    uses: Iterable[str] = (),
    expected: str = "holds",
    grade: str = "",
    why: str = "",
    kind: str = "",
    evaluations: int | None = None,
    mutants: Iterable[Mutant] = (),
    slips: Iterable[str] = (),
    **spaces: Space,
) -> Callable[[Callable[..., Conclusions]], Claim]:
    """Declare the decorated function a claim. Every further keyword gives the space of a parameter."""
    if not isinstance(id, str) or not re.fullmatch(r"[\w-]+(\.[\w-]+)*", id) or id.endswith(".py"):
        raise InputError(
            f'a claim needs an id of words joined by dots, as in @claim("mine.lemma1"), got {id!r}'
        )
    for option, value in dict(locals()).items():
        if isinstance(value, Space):
            raise InputError(f"{option} is an option of @claim: give the parameter another name")
    _choose("expected", expected, VERDICTS)
    _choose("source", source, SOURCES)
    _choose("grade", grade or GRADES[0], GRADES)
    _choose("kind", kind or "rate", _KINDS)
    if evaluations is not None and (not isinstance(evaluations, int) or evaluations < 1):
        raise InputError(f"evaluations must be a positive int, got {evaluations!r}")
    variants = tuple(mutants)

    def declare(function: Any) -> Claim:
        inner = inspect.unwrap(function)
        if not isinstance(inner, FunctionType):
            raise InputError(f"@claim decorates a function, got {type(function).__name__}")
        for replaced in ({}, *(mutant.spaces for mutant in variants)):
            _match(function, spaces | replaced)
        facts = Facts(
            id,
            kind or _kind(inner),
            expected,
            inspect.getdoc(function) or "",
            place,
            source,
            grade,
            why,
            _texts(uses),
            _texts(slips),
            {name: repr(space) for name, space in spaces.items()},
            str(Path(inner.__code__.co_filename).resolve()),
            inner.__code__.co_firstlineno,
        )
        declared = Claim(facts, function, spaces, evaluations or _KINDS[facts.kind][1], variants)
        inner.__globals__.setdefault(DECLARED, []).append(declared)
        return declared

    return declare


def _texts(texts: Iterable[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _choose(option: str, value: str, allowed: Iterable[str]) -> None:
    if value not in allowed:
        raise InputError(f"{option} must be one of {', '.join(map(repr, allowed))}, got {value!r}")


def _match(function: FunctionType, spaces: Mapping[str, Space]) -> None:
    parameters = inspect.signature(function).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    for name, parameter in parameters.items():
        if (
            name not in spaces
            and parameter.default is parameter.empty
            and parameter.kind < parameter.VAR_KEYWORD
        ):
            raise InputError(f"parameter {name} has no space: add one to @claim, such as {name}=Real(0, 1)")
    for name, space in spaces.items():
        if not isinstance(space, Space):
            options = difflib.get_close_matches(name, inspect.signature(claim).parameters, n=1)
            hint = f". Did you mean the option {options[0]}?" if options and name not in parameters else ""
            raise InputError(
                f"{name} must be a space such as Real(0, 1) or Choice(1, 2), got {space!r}{hint}"
            )
        if name not in parameters and not takes_any:
            raise InputError(f"{name} has a space but is not a parameter of {function.__name__}")
        largest_shape(name, spaces)


def _kind(function: FunctionType) -> str:
    """Read the kind off the vocabulary that the claim uses, so that listing claims runs none."""
    functions = (function, *own_functions(function).values())
    words = {name for each in functions for name in names_used(each.__code__)}
    words |= {getattr(function.__globals__.get(name), "__name__", name) for name in words}
    return next((kind for kind, (signs, _) in _KINDS.items() if signs & words), "inequality")
