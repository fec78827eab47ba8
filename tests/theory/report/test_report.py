"""`report`: the ledger, and the saved runs that it can be built from."""

import json
import math
import re
from dataclasses import replace
from html import unescape

import pytest
from markdown_it import MarkdownIt

from sims.experiments.images.results import Run
from sims.experiments.images.settings import Cifar10
from sims.support.errors import InputError
from theory import judge, load
from theory.checker.results import run_document
from theory.report import ledger, page, reproduced
from theory.report.findings import Paper, Report
from theory.report.rate_tables import Table
from theory.report.saved import saved_results


@pytest.fixture
def text(draft):
    return draft.ledger.read_text(encoding="utf-8")


def test_the_first_screen_has_only_false_statements_and_surprises(text):
    first = text.partition("## Verdicts")[0]
    assert "`mine.raises` gave error" in first
    assert first.count("is false as printed") == 1
    assert "the correction was found. It is used by Theorem 2 (holds)." in first
    assert "Lesser findings: [1 misprint](#misprint). Its caveat" in first
    assert "mine.guess" not in first


def test_every_claim_has_its_row(draft, text):
    assert ledger.recorded_verdicts(draft.ledger) == draft.verdicts
    assert set(draft.verdicts.values()) == {"holds", "refuted", "inconclusive", "vacuous", "error"}
    for part in (
        "**refuted** (false statement, certified)",
        "**refuted** (misprint, numerical)",
        "exponent of t: 0.5 [0.5, 0.5], claimed at least 1",
        "(reconstructed) | identity | **refuted** (",
        "Declared to survive: 1.",
        "It has room.",
        "## Slips of the pen",
    ):
        assert part in text


def test_the_ledger_renders_with_its_text_and_links_intact(draft, text):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(text.rpartition("<!--")[0])
    assert not {"script", "img", "s"} & set(re.findall(r"<(\w+)", html))
    assert unescape(html).count(draft.hostile) == text.count("alert(1)") > 10
    row = next(row for row in re.findall(r"<tr>.*?</tr>", html, re.S) if ">mine.cube<" in row)
    assert [unescape(cell) for cell in re.findall(r"<td>(.*?)</td>", row)][1:3] == [
        draft.hostile,
        "inequality",
    ]
    headings = [re.sub(r"<.*?>|[^\w -]", "", each) for each in re.findall(r"<h\d>(.*?)</h\d>", html)]
    for file, anchor in re.findall(r'href="([^#"]*)#?([^"]*)"', html):
        if file:
            assert "@claim" in (draft.ledger.parent / file).read_text().splitlines()[int(anchor[1:]) - 1]
        else:
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_judging_again_gives_the_files_that_the_saved_run_gave(draft, text):
    claims = list(draft.claims.values())
    report = Report(claims, [judge(claim) for claim in claims], draft.ledger.parent)
    assert ledger.ledger(report) == text
    assert page.page(report) == draft.page.read_text(encoding="utf-8")


def test_a_changed_claim_is_judged_anew_and_each_effort_is_recorded(draft, invoke, tmp_path):
    document = json.loads(draft.saved.read_text())
    mended = next(claim for claim in document["claims"] if claim["id"] == "mine.cube.corrected")
    mended |= {"spaces": {"x": "Real(0, 400)"}, "verdict": "refuted"}
    (tmp_path / "old.json").write_text(json.dumps(document))
    options = ["--from", tmp_path / "old.json", "--effort", "deep", "--out", tmp_path]
    done = invoke("report", draft.file, "mine.cube", *options)
    assert done.exit_code == 0, done.output
    written = (tmp_path / "paper_checks.md").read_text(encoding="utf-8")
    assert "seed 0 at standard effort (1 claim) and seed 0 at deep effort (1 claim)" in written


def test_an_unbounded_interval_survives_saving(draft, tmp_path):
    found = draft.claims["mine.one_run"]
    (tmp_path / "run.json").write_text(json.dumps(run_document([judge(found)], 0, "standard")))
    assert saved_results(tmp_path / "run.json", [found])[found.id].closest[0].interval == (
        -math.inf,
        math.inf,
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"format": 1', '"format": 2'),
        ('"met"', '"net"'),
        ('"holds"', '"true"'),
        ('"seed": 0', '"seed": "0"'),
        ("}", ""),
    ],
)
def test_a_damaged_run_is_named(draft, tmp_path, old, new):
    (tmp_path / "run.json").write_text(draft.saved.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"run\.json is not a file of"):
        saved_results(tmp_path / "run.json", list(draft.claims.values()))


def test_a_run_of_other_claims_is_refused(draft):
    with pytest.raises(InputError, match="none of these claims"):
        saved_results(draft.saved, load(["barboni.theorem4"]))


@pytest.mark.parametrize("name", ["paper_checks.md", "report.html"])
def test_a_foreign_file_is_not_replaced(draft, invoke, tmp_path, name):
    (tmp_path / name).write_text("My own notes")
    done = invoke("report", draft.file, "--out", tmp_path)
    assert (done.exit_code, name in done.output) == (2, True)
    assert (tmp_path / name).read_text() == "My own notes"


def test_missing_experiments_are_named_with_their_command(monkeypatch, tmp_path):
    monkeypatch.setattr(reproduced, "published_results", lambda: tmp_path)
    parts = [
        part
        for name in ("barboni", "welper")
        for part in reproduced.reproduced(Paper(name, "", "", True, []))
    ]
    assert [re.search(r"reproduce (\w+)", part)[1] for part in parts] == ["mnist", "cifar10", "rates"]


def test_reduced_and_diverged_runs_are_marked(monkeypatch):
    small = Cifar10(channels=16, epochs=1)
    ends = [(0.4, 0.5), (0.6, 0.7), (math.nan, math.nan)]
    runs = [Run(replace(small, run=i), "cpu", [2, a], [0.1, b], [0, 1], ()) for i, (a, b) in enumerate(ends)]
    monkeypatch.setattr(reproduced, "load_runs", lambda _, experiment: runs * (experiment == "cifar10"))
    parts = reproduced.reproduced(Paper("barboni", "", "", True, []))
    ((row,),) = next(part for part in parts if isinstance(part, Table)).groups
    assert row[0].endswith("(reduced)")
    assert row[1:] == ["3", "1", "60.00 ± 14.14", "0.5 ± 0.14"]
