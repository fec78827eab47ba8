"""Results arranged for a reader: by paper, by what a failure means for its authors, and by what uses what."""

import ast
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from theory.checker.claims import VERDICTS, Claim, Facts, Mutant
from theory.checker.loading import PACKAGE, is_shipped
from theory.checker.results import Result
from theory.report import wording


@dataclass(frozen=True)
class Paper:
    """A folder of this package, or a user's file. Its docstring gives the title and then the caveats."""

    name: str
    title: str
    caveats: str
    shipped: bool
    results: list[Result]

    def having(self, verdict: str) -> list[Result]:
        return [result for result in self.results if result.verdict == verdict]

    def graded(self, *standings: str) -> list[Result]:
        """The refuted claims with these standings, in that order."""
        return [r for standing in standings for r in self.results if wording.standing(r) == standing]

    @property
    def headlines(self) -> list[Result]:
        return self.graded(*wording.GRAVE)

    @property
    def lesser(self) -> dict[str, str]:
        """For each lesser grade that occurs, how many statements fail with it."""
        counts = {grade: len(self.graded(grade)) for grade in wording.LESSER_GRADES}
        return {grade: wording.plural(count, grade) for grade, count in counts.items() if count}

    @property
    def summary(self) -> str:
        """What holds. Where nothing could be judged it must not sound like praise."""
        held, open_ = len(self.having("holds")), sum(len(self.having(verdict)) for verdict in VERDICTS[2:])
        text = f"{held} of {wording.plural(len(self.results), 'claim')} {'holds' if held == 1 else 'hold'}"
        text += f", and {open_} could not be settled" * bool(open_)
        return "No false statement was found. " * bool(held and not self.headlines) + f"{text}."


@dataclass(frozen=True)
class Related:
    """The verdict on another claim. `recorded` says that it was read from the ledger and not measured now."""

    claim: Facts
    verdict: str
    recorded: bool = False
    through: str = ""
    """Of a result that uses a claim indirectly, the one that it cites."""
    correction: "Related | None" = None

    @property
    def outcome(self) -> str:
        mended = f", and its correction {self.correction.outcome}" if self.correction else ""
        return {"holds": "holds", "error": "gives an error"}.get(self.verdict, f"is {self.verdict}") + mended


class Relations:
    """Which claim corrects which, and whose proof uses what, among some claims."""

    def __init__(self, claims: Iterable[Facts]) -> None:
        self.claims = {claim.id: claim for claim in claims}

    def users(self, id: str) -> dict[str, str]:
        """Every result that rests on a claim, nearest first, with the step in between if there is one.

        A statement and its correction count as one result.
        """
        found, waiting = {_stem(id): ""}, [_stem(id)]
        for used in waiting:
            for claim in self.claims.values():
                user = _stem(claim.id) if _stem(claim.id) in self.claims else claim.id
                if user not in found and user != id and used in map(_stem, claim.uses):
                    found[user] = used * (used != _stem(id))
                    waiting.append(_stem(user))
        del found[_stem(id)]
        return found

    def involved(self, id: str) -> list[str]:
        """The ids whose verdicts `correction` and `dependents` need."""
        users = list(self.users(id))
        return users + [
            mended for each in (id, *users) if (mended := each + wording.CORRECTED) in self.claims
        ]

    def correction(self, id: str, verdicts: Mapping[str, tuple[str, bool]]) -> Related | None:
        """`verdicts` gives each verdict, and whether it is a recorded one."""
        mended = self.claims.get(id + wording.CORRECTED)
        return Related(mended, *verdicts[mended.id]) if mended else None

    def dependents(self, id: str, verdicts: Mapping[str, tuple[str, bool]]) -> list[Related]:
        return [
            Related(self.claims[user], *verdicts[user], through, self.correction(user, verdicts))
            for user, through in self.users(id).items()
        ]


def _stem(id: str) -> str:
    return id.removesuffix(wording.CORRECTED)


class Report:
    """One run, to be written into `folder`."""

    def __init__(self, claims: Sequence[Claim], results: Sequence[Result], folder: Path) -> None:
        self.results, self.folder = list(results), folder.resolve()
        self.mutants: dict[str, tuple[Mutant, ...]] = {claim.id: claim.mutants for claim in claims}
        self._relations = Relations(result.claim for result in results)
        self._verdicts = {result.id: (result.verdict, False) for result in results}
        homes: dict[Path, list[Result]] = {}
        for result in results:
            homes.setdefault(home(result.claim), []).append(result)
        self.papers = [_paper(file, own) for file, own in homes.items()]

    @property
    def surprises(self) -> list[Result]:
        return [result for result in self.results if not result.as_expected]

    @property
    def verdict_counts(self) -> list[list[str]]:
        """A header, and a row for each paper."""
        rows = [[p.name, len(p.results), *(len(p.having(v)) for v in VERDICTS)] for p in self.papers]
        return [["Paper", "claims", *VERDICTS], *([str(cell) for cell in row] for row in rows)]

    def correction(self, result: Result) -> Related | None:
        return self._relations.correction(result.id, self._verdicts)

    def dependents(self, result: Result) -> list[Related]:
        return self._relations.dependents(result.id, self._verdicts)

    def consequences(self, result: Result) -> str:
        """What becomes of the correction of a false statement, and of the numbered results that cite it."""
        mended, parts = self.correction(result), f"{result.id}."
        users = [
            user
            for user in self.dependents(result)
            if not (user.through or user.claim.id.startswith(parts) or wording.origin(user.claim) == "ours")
        ]
        cited = dict.fromkeys(f"{user.claim.place or user.claim.id} ({user.verdict})" for user in users)
        sentences = [f"Its correction {mended.outcome}."] if mended else []
        if mended and mended.verdict == "holds":  # which on a first screen would read as proved
            sentences = ["No counterexample to the correction was found."]
        return " ".join(sentences + [f"It is used by {', '.join(cited)}."] * bool(cited))

    def path(self, claim: Facts) -> str:
        """The claim's file as seen from the report's folder."""
        return Path(os.path.relpath(claim.file, self.folder)).as_posix()

    def command(self, result: Result) -> str:
        return wording.replay_command(result, self.path(result.claim))


def home(claim: Facts) -> Path:
    """The file whose docstring describes the claim's paper."""
    file = Path(claim.file)
    return PACKAGE / file.relative_to(PACKAGE).parts[0] / "__init__.py" if is_shipped(file) else file


def _paper(file: Path, results: list[Result]) -> Paper:
    name = file.parent.name if is_shipped(file) else file.name
    title, _, caveats = (ast.get_docstring(ast.parse(file.read_bytes())) or name).partition("\n\n")
    return Paper(name, " ".join(title.split()).removesuffix("."), caveats, is_shipped(file), results)
