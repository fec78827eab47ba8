"""A user's file with every kind of verdict and with text that looks like markup, reported once."""

import json
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from theory import load
from theory.cli import app

HOSTILE = r"<script>alert(1)</script> a|b _c_ 5% & [d](e) *f* #g {h} ~i^ \j <img src=x onerror=alert(2)>"

DRAFT = rf'''
r"""A draft {HOSTILE}

Its caveat {HOSTILE}
"""
import math

import numpy as np

from theory import *

TEXT = r"{HOSTILE}"


def cube(x):
    return x**3


@claim("mine.cube", place=TEXT, expected="refuted", grade="false statement", why=TEXT, slips=[TEXT],
       evaluations=200, x=Real(0, 4), n=Integer(1, 5), kind_of=Choice(TEXT, "plain"))
def cube_claim(x, n, kind_of):
    r"""For $x \ge 1$, $|x|^3 \le 8n$. {HOSTILE}

    A formula is no way in: $\text{{<script>alert(3)</script>}} \href{{https://example.org}}{{x}}$.
    """
    assume(x >= 1, TEXT)
    note(remark=TEXT)
    return at_most(cube(x), 8 * n, name=TEXT)


@claim("mine.cube.corrected", evaluations=200, x=Real(0, 4),
       mutants=[Mutant("smaller", {{"128": "63"}}), Mutant(TEXT, {{"128": "127"}}, survives="It has room.")])
def corrected(x):
    r"""$x^3 \le 128$."""
    return at_most(cube(x), 128)


@claim("mine.user", place="Theorem 2", uses=["mine.cube"], evaluations=100,
       n=Integer(1, 4), v=Array("n", 0, 1))
def user(n, v):
    """The entries are at most two."""
    return at_most(v, 2)


@claim("mine.far", uses=["mine.user"], expected="inconclusive", evaluations=1)
def far():
    return untestable(TEXT)


@claim("mine.rate", expected="refuted", grade="misprint", evaluations=2, t=Sweep(1e-1, 1e-5), c=Real(1, 2))
def rate(t, c):
    r"""$c\sqrt t \lesssim t$."""
    return big_o(c * np.sqrt(t), t, along=t)


@claim("mine.guess", source="reconstructed", expected="refuted", grade="false statement", x=Choice(1.0, 2.0))
def guess(x):
    return equal(math.gamma(x + 2), 2)


@claim("mine.one_run", expected="inconclusive")
def one_run():
    return at_least(mean_of([0.5]), 0)


@claim("mine.empty", expected="vacuous", evaluations=20, x=Real(0, 1))
def empty(x):
    assume(x > 2)
    return at_most(x, 1)


@claim("mine.raises", x=Real(0, 1))
def raises(x):
    raise ValueError(TEXT)
'''


@pytest.fixture(scope="session")
def invoke():
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)))


@pytest.fixture(scope="session")
def draft(tmp_path_factory, invoke):
    """The file and its claims, a saved run of them, and the report that was built from that run."""
    folder = tmp_path_factory.mktemp("draft")
    file, saved = folder / "draft.py", folder / "run.json"
    file.write_text(DRAFT, encoding="utf-8")
    assert invoke("run", file, "--jobs", 1, "--json", saved).exit_code == 1
    done = invoke("report", file, "--from", saved, "--out", folder)
    assert "judged now: 1." in done.output, done.output  # the error
    return SimpleNamespace(
        file=file,
        saved=saved,
        hostile=HOSTILE,
        claims={claim.id: claim for claim in load([file])},
        verdicts={claim["id"]: claim["verdict"] for claim in json.loads(saved.read_text())["claims"]},
        ledger=folder / "paper_checks.md",
        page=folder / "report.html",
    )
