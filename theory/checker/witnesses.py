"""Counterexamples kept beside the file of their claim, so that a later run replays them."""

import json
from pathlib import Path
from typing import Any

from sims.support.errors import InputError
from sims.support.files import write_atomically
from theory.checker.claims import Facts
from theory.checker.results import Result

FORMAT = 1


def witness_file(claim: Facts) -> Path:
    file = Path(claim.file)
    return file.parent / "witnesses" / file.stem / f"{claim.id}.json"


def stored_witnesses(claim: Facts) -> list[dict[str, Any]]:
    """The parameters of the worst and the simplest witness, or nothing."""
    file = witness_file(claim)
    if not file.exists():
        return []
    try:
        stored = json.loads(file.read_bytes())
        if stored["format"] == FORMAT:
            return [dict(stored["worst"]), dict(stored["simplest"])]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is damaged ({error!r}): restore it, or delete it to search anew") from None
    raise InputError(f"{file} has format {stored['format']!r} and this version reads {FORMAT}: upgrade")


def store_witnesses(result: Result) -> None:
    """Keep what a search found. Never writes over a file that cannot be read."""
    if result.verdict == "refuted" and result.worst and result.simplest and not result.replayed:
        stored_witnesses(result.claim)
        record = {"format": FORMAT, "id": result.id, "worst": result.worst.params}
        lines = (
            f"  {json.dumps(k)}: {json.dumps(v)}"
            for k, v in (record | {"simplest": result.simplest.params}).items()
        )
        write_atomically(witness_file(result.claim), "{\n" + ",\n".join(lines) + "\n}\n")
