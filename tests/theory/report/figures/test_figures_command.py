import csv
import re

import pytest
from typer.testing import CliRunner

from sims.experiments.images.settings import Mnist
from theory.cli import app
from theory.report.figures import catalogue

CLAIMS = """
    @claim("mine.bernoulli", place="Lemma <b>$1$_|", expected="refuted", evaluations=300,
           x=Real(-5, 4), n=Integer(1, 9))
    def bernoulli(x, n):
        return at_most(1 + n * x, (1 + x) ** n)

    @claim("mine.square", x=Real(-3, 4), evaluations=100)
    def square(x):
        return at_most(2 * x, 1 + x * x)

    @claim("mine.raises", x=Real(0, 1))
    def raises(x):
        raise KeyError("lost")
"""


@pytest.fixture
def figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(app, ["figures", *map(str, words)], catch_exceptions=False)


@pytest.fixture
def few(monkeypatch):
    """The whole set is the papers' experiments and one cheap figure."""
    whole = catalogue.sections

    def sections(store):
        found = whole(store)
        cheap = {"welper_lemmaA2": found["False statements"]["welper_lemmaA2"]}
        return {"False statements": cheap, "Experiments": found["The papers' experiments"]}

    monkeypatch.setattr(catalogue, "sections", sections)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_slide_comes_with_its_numbers(figures, tmp_path):
    assert figures("welper.lemmaA2", "--format", "svg", "--style", "talk").exit_code == 0
    written = contents(tmp_path / "figures")
    assert set(written) == {"welper_lemmaA2.svg", "welper_lemmaA2.csv"}
    first = next(csv.DictReader(written["welper_lemmaA2.csv"].decode().splitlines()))
    assert (first["series"], float(first["x"])) == ("γ = 0.1", 1e6)
    assert float(first["y"]) == pytest.approx(0.1 / 2 * 1e6 ** (1 / 6))


@pytest.mark.usefixtures("few")
def test_what_is_missing_is_skipped_by_name_and_the_gallery_links_the_rest(figures, runs, tmp_path):
    runs.images([Mnist()])
    result = figures("--from", "runs", "--out", "out")
    assert result.exit_code == 0
    assert "Wrote 2 of 7" in result.stdout
    assert re.search(
        "skipped +barboni_figure3: .*reproduce cifar10 --preset reduced --out runs", result.stdout
    )
    assert re.search("skipped +welper_figure3: .*reproduce rates --dim 7 --depth 2 --out runs", result.stdout)
    written = contents(tmp_path / "out")
    gallery = written.pop("README.md").decode()
    assert set(re.findall(r"\]\((\S+)\)", gallery)) == set(written)
    assert {name.rpartition(".")[2] for name in written} == {"png", "pdf", "csv"}
    assert gallery.count("Skipped: ") == 5


@pytest.mark.usefixtures("few")
def test_a_users_files_are_never_replaced(figures, runs, tmp_path):
    (readme := tmp_path / "README.md").write_text("mine")
    assert "No gallery" in figures("--from", runs.folder, "--out", ".", "--format", "svg").stdout
    assert figures("welper_lemmaA2", "--out", ".", "--format", "svg").exit_code == 0
    for name in ("welper_lemmaA2.png", "welper_lemmaA2.csv"):
        (own := tmp_path / name).write_text("mine")
        result = figures("welper_lemmaA2", "--out", ".")
        assert (result.exit_code, own.read_text(), readme.read_text()) == (2, "mine", "mine")
        assert name in result.stderr
        own.unlink()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("barboni_theorm4", "Nearest names: barboni_theorem4"),
        ("heat", "Nearest names: welper_heat_kernel"),
        ("welper_figure1 welper_figure4", "welper_figure"),
        ("--format jpg", "png, pdf or svg"),
        ("--from nowhere", "nowhere"),
        ("nothing.py", "no such file"),
    ],
)
def test_a_wrong_call_writes_nothing(figures, tmp_path, words, said):
    result = figures(*words.split())
    assert result.exit_code == 2
    assert said in result.stderr
    assert not list(tmp_path.iterdir())


def test_a_paper_names_its_figures(figures):
    names = figures("barboni", "--list").stdout.split()
    assert {"barboni_figure3", "barboni_theorem4", "barboni_lifting"} <= set(names)
    assert all(name.startswith("barboni_") for name in names)


def test_a_users_claims_are_drawn_alike_from_a_search_and_from_its_replay(figures, claims_file, tmp_path):
    file = claims_file(CLAIMS)
    result = figures(file, "--format", "svg", "--jobs", 1)
    assert result.exit_code == 1
    assert re.search("skipped +mine_raises: .*KeyError", result.stdout)
    first = contents(tmp_path / "figures")
    assert {name.partition(".")[0] for name in first} == {"mine_bernoulli", "mine_square"}
    rows = list(csv.DictReader(first["mine_bernoulli.csv"].decode().splitlines()))
    left, right = (
        [float(row["y"]) for row in rows if (row["panel"], row["series"]) == ("a", f"{side} side")]
        for side in ("left", "right")
    )
    assert {a > b for a, b in zip(left, right, strict=True)} == {True, False}
    assert figures(file, "mine.bernoulli", "--format", "svg", "--jobs", 1).exit_code == 0
    assert contents(tmp_path / "figures") == first
