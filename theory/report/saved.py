"""Results read back from a file of `run --json`, so that a report need not judge them again."""

import json
import math
from collections.abc import Sequence
from dataclasses import is_dataclass, replace
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from sims.support.errors import InputError
from theory.checker.claims import VERDICTS, Claim, Facts
from theory.checker.results import FORMAT, Result

_hints = cache(get_type_hints)


def saved_results(file: Path, claims: Sequence[Claim]) -> dict[str, Result]:
    """The results for `claims`, by id, without errors and those whose declaration has changed since."""
    try:
        document = json.loads(file.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"it has format {document['format']!r} and this version reads {FORMAT}")
        results = {entry["id"]: _read(Result, entry | {"claim": entry}) for entry in document["claims"]}
        if unknown := {result.verdict for result in results.values()} - set(VERDICTS):
            raise ValueError(f"{unknown.pop()!r} is no verdict")
    except (ValueError, KeyError, TypeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{file} is not a file of `paper-checks run --json` ({cause}): run that again"
        ) from None
    if not any(claim.id in results for claim in claims):
        raise InputError(
            f"{file} has none of these claims: name the ids or the FILE.py that it was made from"
        )
    return {
        claim.id: replace(result, claim=claim.facts)
        for claim in claims
        if (result := results.get(claim.id))
        and result.verdict != "error"
        and _substance(result.claim) == _substance(claim.facts)
    }


def _substance(claim: Facts) -> tuple[Any, ...]:
    """Prose such as the place or the reason may be edited without a new run."""
    return claim.statement.split(), claim.kind, claim.spaces, claim.expected


def _read(kind: Any, value: Any, key: str = "") -> Any:
    """The inverse of `plain`. A null is infinite at the end of an interval, and NaN elsewhere."""
    origin, parts = get_origin(kind), get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(**{name: _read(hint, value[name], name) for name, hint in _hints(kind).items()})
    if origin is UnionType:
        return None if value is None else _read(parts[0], value, key)
    if key == "interval":
        low, high = value
        return _read(float, low, "low"), _read(float, high, "high")
    if origin in (list, tuple):
        return origin(_read(parts[0], entry, key) for entry in _read(list, value, key))
    if kind is float and value is None:
        return {"low": -math.inf, "high": math.inf}.get(key, math.nan)
    if (
        value in parts
        if origin is Literal
        else isinstance(value, int | float if kind is float else origin or kind)
    ):
        return value
    raise TypeError(f"{key} is {value!r:.40}")
