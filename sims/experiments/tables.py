"""The experiments' CSV tables. Each row ends in the version of the format."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sims.experiments.store import reading, writing
from sims.support.errors import InputError
from sims.support.files import write_atomically

FORMAT = 1


def write_table(path: Path, rows: Sequence[Mapping[str, Any]]) -> None:
    """Write `rows`, with an empty cell for None, NaN or an absent key. Replaces only a table it can read."""
    if not rows:
        raise InputError(f"Expected at least one row for {path}, got none.")
    if path.exists():
        read_table(path, {})
    text = io.StringIO()
    columns = dict.fromkeys(column for row in rows for column in row)
    writer = csv.DictWriter(text, [*columns, "format"], lineterminator="\n")
    writer.writeheader()
    for row in rows:
        writer.writerow({column: cell for column, cell in row.items() if cell == cell} | {"format": FORMAT})
    with writing(path):
        write_atomically(path, text.getvalue())


def read_table(path: Path, columns: Mapping[str, type]) -> list[dict[str, Any]]:
    """The named `columns` of each row, as int, float, bool or str. An empty float is NaN."""
    with reading(
        path, "Move it away and repeat `paper-checks reproduce`, which writes it from the stored runs."
    ):
        reader = csv.reader(io.StringIO(path.read_text(encoding="utf-8-sig")), strict=True)
        try:
            lines = [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
        except csv.Error as error:
            raise ValueError(f"line {reader.line_num}: {error}") from error
        header = [name.strip() for name in lines[0][1]] if lines else []
        for name in (*columns, "format"):
            if header.count(name) != 1:
                raise ValueError(f"expected one column {name!r} in a comma-separated header, got {header}")
        return [_row(number, cells, header, columns) for number, cells in lines[1:]]


def _row(number: int, cells: list[str], header: list[str], columns: Mapping[str, type]) -> dict[str, Any]:
    if len(cells) != len(header):
        raise ValueError(f"expected {len(header)} cells in line {number}, got {len(cells)}")
    texts = dict(zip(header, map(str.strip, cells), strict=True))
    if texts["format"] != str(FORMAT):
        raise ValueError(f"expected format {FORMAT} in line {number}, got {texts['format']!r}")
    row = {}
    for name, kind in columns.items():
        try:
            row[name] = _value(texts[name], kind)
        except (KeyError, ValueError) as error:
            raise ValueError(
                f"expected {kind.__name__} for {name!r} in line {number}, got {texts[name]!r}"
            ) from error
    return row


def _value(text: str, kind: type) -> Any:
    if kind is bool:
        return {"true": True, "false": False}[text.lower()]
    return math.nan if kind is float and not text else kind(text)
