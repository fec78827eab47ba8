"""Finding claims: those of the papers that ship in this package, and those in a user's files."""

import difflib
import importlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from sims.support.errors import InputError
from theory.checker.claims import DECLARED, Claim
from theory.checker.statement import explain
from theory.checker.user_files import import_by_path

PACKAGE = Path(__file__).resolve().parents[1]
_MACHINERY = ("checker", "commands", "report")


def papers() -> list[str]:
    """Every other folder of the package is a paper."""
    return sorted(f.parent.name for f in PACKAGE.glob("*/__init__.py") if f.parent.name not in _MACHINERY)


def is_shipped(file: str | Path) -> bool:
    return Path(file).is_relative_to(PACKAGE)


def load(targets: Sequence[str | Path] = ()) -> list[Claim]:
    """The claims that ids, prefixes and files name; with none, those of every paper.

    An id or prefix is looked for in the given files first, and then narrows them.
    """
    names = [str(target) for target in targets]
    files = [Path(name) for name in names if name.endswith(".py") or "/" in name]
    prefixes = [name for name in names if Path(name) not in files]
    own = distinct(found for file in files for found in _claims_of_user(file))
    narrowing = [prefix for prefix in prefixes if _matching(own, prefix)]
    chosen = [found for prefix in narrowing for found in _matching(own, prefix)] if narrowing else list(own)
    for prefix in prefixes:
        if prefix not in narrowing:
            chosen += _matching(_shipped(prefix), prefix) or _no_such(prefix, [*own, *_shipped("")])
    return distinct(chosen if names else _shipped(""))


def _matching(claims: list[Claim], prefix: str) -> list[Claim]:
    whole = [found for found in claims if f"{found.id}.".startswith(f"{prefix}.")]
    return whole or [found for found in claims if prefix and found.id.startswith(prefix)]


def _no_such(name: str, claims: list[Claim]) -> list[Claim]:
    if name and (Path(name).is_dir() or Path(f"{name}.py").is_file()):
        raise InputError(f"no claim matches {name!r}. Name a file of claims in full, as in draft.py")
    ids = {found.id.lower(): found.id for found in claims}
    containing = [key for key in ids if name.lower() in key]
    nearest = dict.fromkeys(containing + difflib.get_close_matches(name.lower(), ids, n=3, cutoff=0))
    raise InputError(
        f"no claim matches {name!r}. Nearest ids: {', '.join(ids[key] for key in list(nearest)[:4])}"
    )


def _shipped(prefix: str) -> list[Claim]:
    chosen = [paper for paper in papers() if paper == prefix.partition(".")[0]] or papers()
    files = [file for paper in chosen for file in sorted((PACKAGE / paper).rglob("*.py"))]
    return sorted(distinct(found for file in files for found in claims_in(file)), key=lambda found: found.id)


def _claims_of_user(file: Path) -> list[Claim]:
    if not file.is_file():
        raise InputError(f"{file}: no such file of claims")
    if not (claims := claims_in(file)):
        raise InputError(f'{file} declares no claim: decorate a function with @claim("mine.lemma", ...)')
    return claims


def claims_in(file: Path) -> list[Claim]:
    """The claims that a file declares itself. It is imported once."""
    file = file.resolve()
    try:
        if is_shipped(file):
            module = importlib.import_module(".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts))
        else:
            module = import_by_path(file)
    except (Exception, SystemExit) as error:
        raise InputError(explain(error, str(file))) from error
    return list(vars(module).get(DECLARED, []))


def distinct(claims: Iterable[Claim]) -> list[Claim]:
    by_id: dict[str, Claim] = {}
    for found in claims:
        if (first := by_id.setdefault(found.id, found)) is not found:
            places = [f"{each.facts.file}:{each.facts.line}" for each in (found, first)]
            raise InputError(f"{places[0]}: duplicate id {found.id}, first declared at {places[1]}")
    return list(by_id.values())
