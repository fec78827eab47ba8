"""Telling our files from a user's own, since other work has a folder called figures too."""

from collections.abc import Iterable
from pathlib import Path

from sims.support.errors import InputError
from theory.report.figures.chart import COLUMNS

MAKER = "paper-checks figures"
"""In the metadata of each picture, and in the gallery."""


def is_foreign(file: Path) -> bool:
    mark = ",".join(COLUMNS) if file.suffix == ".csv" else MAKER
    return file.exists() and mark.encode() not in file.read_bytes()


def check_replaceable(files: Iterable[Path]) -> None:
    for file in filter(is_foreign, files):
        raise InputError(f"{file} was not written by paper-checks: move it away, or choose another --out")
