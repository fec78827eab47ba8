import math

import numpy as np
import pytest

from sims.experiments.tables import read_table, write_table
from sims.support.errors import InputError

COLUMNS = {"name": str, "m": int, "loss": float, "reduced": bool}
ROWS = [
    {"name": 'ν, "small"', "m": 40, "loss": 1 / 3, "reduced": True},
    {"name": "b", "m": 48, "loss": 1e-300, "reduced": False},
]


@pytest.fixture
def table(tmp_path):
    write_table(tmp_path / "table.csv", ROWS)
    return tmp_path / "table.csv"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_table_reads_the_same_after_a_spreadsheet(table, encoding, newline):
    text = table.read_text("utf-8").replace("True", "TRUE") + ",,,,\n\n"
    table.write_text(text, encoding, newline=newline)
    assert read_table(table, COLUMNS) == ROWS


def test_missing_numbers_are_empty_cells(table):
    write_table(table, [{"m": np.int64(1), "loss": np.nan}, {"m": 2, "loss": None}, {"m": 3}])
    assert table.read_text() == "m,loss,format\n1,,1\n2,,1\n3,,1\n"
    assert all(math.isnan(row["loss"]) for row in read_table(table, {"loss": float}))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (",", ";", "comma-separated|line 2"),
        ("False,1", "False,2", "format 1 in line 3, got '2'"),
        ("False,1", "Fal", "5 cells in line 3, got 4"),
        ("reduced", "format", "one column"),
    ],
)
def test_a_damaged_or_newer_table_is_neither_read_nor_replaced(table, old, new, cause):
    table.write_bytes(content := table.read_bytes().replace(old.encode(), new.encode()))
    with pytest.raises(InputError, match=rf"table\.csv.*({cause})"):
        read_table(table, COLUMNS)
    with pytest.raises(InputError, match=cause):
        write_table(table, ROWS)
    assert table.read_bytes() == content


def test_a_cell_of_the_wrong_kind_is_located(table):
    table.write_bytes(table.read_bytes().replace(b"1e-300", b'"0,5"'))
    with pytest.raises(InputError, match="float for 'loss' in line 3, got '0,5'"):
        read_table(table, COLUMNS)


def test_a_table_cut_anywhere_gives_whole_rows_or_an_error(table):
    content, read = table.read_bytes(), []
    for size in range(len(content)):
        table.write_bytes(content[:size])
        try:
            read.append(read_table(table, COLUMNS))
        except InputError:
            continue
    assert read == [[], [], ROWS[:1], ROWS[:1], ROWS]
