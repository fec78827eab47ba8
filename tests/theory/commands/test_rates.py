import csv
import re

import pytest
import typer
from typer.testing import CliRunner

from sims.support.errors import InputError
from theory.commands.rates import rates

SMALL = "--depth 5 --loss mse --widths 40,48 --samples 100,150 --trials 3 --steps 20 --jobs 1"


def run(options, out):
    app = typer.Typer()
    app.command()(rates)
    return CliRunner().invoke(app, [*options.split(), "--out", str(out)], catch_exceptions=False).stdout


def rows(out):
    return list(csv.DictReader((out / "rates.csv").read_text().splitlines()))


def test_the_tables_stand_beside_the_papers_in_every_format(tmp_path):
    shown = run(SMALL, tmp_path)
    last = rows(tmp_path)[-1]
    assert float(last["dof_rate_low"]) < float(last["dof_rate"]) < float(last["dof_rate_high"])
    markdown, latex = ((tmp_path / f"rates_tables.{suffix}").read_text() for suffix in ("md", "tex"))
    for text in (shown, markdown, latex.replace("$-$", "-")):
        assert "REDUCED" in text
        assert "Table 1: dimension 3, depth 5, MSE" in text
        assert text.count(f"{float(last['dof_rate']):.2f} (0.33)") == 2
        assert text.count(f"{float(last['n_rate']):.2f} (1.13)") == 2
    assert not re.search(r"(?<!\\)%", latex)
    for columns, body in re.findall(r"\\begin\{tabular\}\{(\w+)\}(.*?)\\end", latex, re.DOTALL):
        assert {row.count("&") for row in body.split(r"\\")[:-1]} == {len(columns) - 1}


def test_a_rate_from_another_neighbour_is_not_set_beside_the_papers(tmp_path):
    shown = run(f"{SMALL} --widths 40,56 --samples 100", tmp_path)
    assert "m rate" in shown
    assert "(1.13)" not in shown


def test_results_depend_neither_on_jobs_nor_on_the_other_cells(tmp_path):
    run(f"{SMALL} --jobs 2", tmp_path / "all")
    run(f"{SMALL} --widths 48 --samples 150", tmp_path / "one")
    assert rows(tmp_path / "one")[0]["test_loss"] == rows(tmp_path / "all")[-1]["test_loss"]


def test_a_narrower_or_changed_command_loses_no_row(tmp_path):
    run(SMALL, tmp_path)
    before = rows(tmp_path)
    run(f"{SMALL} --widths 48", tmp_path)
    assert rows(tmp_path) == before
    run(f"{SMALL} --widths 48 --samples 100 --seed 1", tmp_path)
    *old, new = rows(tmp_path)
    assert old == before
    assert new["test_loss"] != before[2]["test_loss"]


@pytest.mark.filterwarnings("error")
def test_diverged_trials_are_shown(tmp_path):
    shown = run(f"{SMALL} --learning-rate 50", tmp_path)
    assert "12 of 12 trials DIVERGED" in shown
    assert {(row["diverged"], row["test_loss"]) for row in rows(tmp_path)} == {("3", "")}


@pytest.mark.parametrize(
    ("options", "cells"), [("", {"3": 100, "7": 25}), ("--dim 7", {"7": 25}), ("--quick", {"3": 36})]
)
def test_presets(options, cells, tmp_path):
    assert "REDUCED" in run(f"{options} --trials 1 --steps 1 --jobs 1", tmp_path)
    dims = [row["dim"] for row in rows(tmp_path)]
    assert {dim: dims.count(dim) for dim in dims} == cells


@pytest.mark.parametrize(
    "option", ["--widths 40,x", "--widths 99999", "--samples 0", "--steps -1", "--jobs 0", "--device tpu"]
)
def test_a_bad_option_is_named_and_nothing_is_written(option, tmp_path):
    with pytest.raises(InputError, match=option.split()[0]):
        run(f"{SMALL} {option}", tmp_path)
    assert not list(tmp_path.iterdir())


def test_cuda_without_a_gpu_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(InputError, match="--device cuda"):
        run(f"{SMALL} --device cuda", tmp_path)


def test_a_foreign_table_is_not_overwritten(tmp_path):
    (tmp_path / "rates.csv").write_text("currency,rate\nEUR,1.1\n")
    with pytest.raises(InputError, match=r"rates\.csv"):
        run(SMALL, tmp_path)
    assert "EUR" in (tmp_path / "rates.csv").read_text()
