"""A claim's text stays text in Markdown, LaTeX and HTML, and its formulas are typeset."""

import re
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from theory import load
from theory.inspection import inspect
from theory.report.markup import latex, markdown, markdown_text, paragraphs, pieces
from theory.report.typeset import typeset

GITHUB = MarkdownIt().enable(["table", "strikethrough"])
SIGNS = [*"\\`*_[]()<>|~$#&!:-+=.1a ", "[1]", "[0, 2]", "<b>", "&lt;", "\n", "---"]
TEXTS = [
    text
    for found in load()
    for text in (*paragraphs(found.facts.statement), found.facts.why, found.facts.place, *found.facts.slips)
]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(SIGNS), min_size=1, max_size=12).map("".join).filter(str.strip))
def test_markdown_text_reads_back_as_it_was(text):
    for document in (markdown_text(text), f"| {markdown_text(text)} |\n| --- |"):
        (inline,) = [token for token in GITHUB.parse(document) if token.type == "inline"]
        assert [(child.type, child.content) for child in inline.children] == [
            ("text", " ".join(text.split()))
        ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"so $|x| < \|y\|$.", r"so $`\vert x\vert  \lt  \Vert y\Vert`$."),
        (r"the $\operatorname{tr} A$", r"the $`\mathrm{tr} A`$"),
        ("L$_2$", "L $`_2`$"),
        ("$5 or $6", r"\$5 or \$6"),
        ("in [0.1, 0.2], see [1](x)", r"in [0.1, 0.2], see \[1\](x)"),
        ("run `a_b`, not `a|b`", r"run `a_b`, not a\|b"),
    ],
)
def test_formulas_follow_githubs_rules(text, expected):
    assert markdown(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"5% of a_b & #1 \input{x}", r"5\% of a\_b \& \#1 \textbackslash{}input\{x\}"),
        ("<b> a|b", "$<$b$>$ a$|$b"),
        ("γ² ≤ κ̂ in ℝ", r"$\gamma {}^{2}$ $\le$ $\hat{\kappa}$ in $\mathbb{R}$"),
        (r"$a_1 < 5% \%$", r"$a_1 < 5\% \%$"),
        ("$}x{$", r"\}x\{"),
    ],
)
def test_latex(text, expected):
    assert latex(text) == expected


def test_the_papers_text_can_be_set_in_latex_and_in_the_page():
    assert not {letter for text in TEXTS for letter in latex(text) if letter > "ÿ"} - set("–—‘’“”…")
    for formula in {
        piece for text in TEXTS for kind, piece in pieces(text) if kind in ("formula", "display")
    }:
        assert re.fullmatch(r"<math[^\\]*</math>", typeset(f"$${formula}$$")), formula


def test_a_relation_is_not_set_as_a_letter():
    assert "<mo>∼</mo>" in typeset(r"$a \sim b$")


def test_a_formula_cannot_carry_tags_or_links():
    html = typeset(r"<i> $\text{<script>x</script>} \href{https://example.org}{y}$")
    assert "<math" in html
    assert not re.search("<script|<i>|href", html)


def test_the_paragraph_for_a_referee(draft):
    found = inspect(draft.claims["mine.cube"])
    text = " ".join(found.at(x=3, n=2).latex().split())
    for part in (
        "is false as stated",
        "$x = 3$, $n = 2$",
        "is then $27$",
        "ball arithmetic",
        r"$x^3 \le 128$",
    ):
        assert part in text
    assert not re.search(r"(?<!\\)[%&#]|\\j", text)
    assert "lies outside" in " ".join(found.at(x=5).latex().split())
    guess = " ".join(inspect(draft.claims["mine.guess"]).latex().split())
    assert "as we reconstructed it" in guess
    assert "false as stated" not in guess


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_sets_the_paragraphs(draft, tmp_path):
    body = [inspect(draft.claims[id]).latex() for id in ("mine.cube", "mine.rate")] + [*map(latex, TEXTS)]
    head = r"\documentclass{article}\usepackage{amsmath,amssymb}\let\href\relax\begin{document}"
    (tmp_path / "report.tex").write_text("\n\n".join([head, *body, r"\end{document}"]), encoding="utf-8")
    call = ["pdflatex", "-interaction=nonstopmode", "-draftmode", "report.tex"]
    done = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, re.findall(r"^!.*\n.*\n.*", done.stdout, re.M)
