"""report.html, and the same views of a claim for a notebook. The page is one file and loads nothing."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from sims.support.errors import InputError
from theory.report import wording
from theory.report.findings import Report
from theory.report.graph import proof_graph, tone
from theory.report.markup import paragraphs
from theory.report.plots import plot_of
from theory.report.svg import svg
from theory.report.typeset import typeset

NAME = "report.html"
_TEMPLATES = Path(__file__).with_name("templates")
_MARK = '<meta name="generator" content="paper-checks">'


def check_replaceable(file: Path) -> None:
    """Other tools write a report.html too."""
    if file.exists() and _MARK.encode() not in file.read_bytes():
        raise InputError(f"{file} was not written by paper-checks: move it away, or choose another --out")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "typeset": typeset,
        "paragraphs": paragraphs,
        "tone": tone,
        "plot": plot_of,
        "svg": lambda plot: Markup(svg(plot)),
        "graph": lambda results: Markup(proof_graph(results)),
    }
    environment.globals["wording"] = wording
    return environment


def page(report: Report) -> str:
    """Failures come first, and the gravest first among those."""
    from theory.report.reproduced import reproduced

    order = [*wording.STANDINGS, "error", "vacuous", "inconclusive", "holds"]
    sections = {
        key: [r for r in report.results if (wording.standing(r) or r.verdict) == key] for key in order
    }
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    template = _environment().get_template("page.html")
    return template.render(
        report=report,
        mark=Markup(_MARK),
        sections={key: results for key, results in sections.items() if results},
        paper_of={result.id: paper.name for paper in report.papers for result in paper.results},
        tables={paper.name: parts for paper in report.papers if (parts := reproduced(paper))},
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def fragment(view: str, **values: Any) -> str:
    """One of the views in notebook.html, with a style that reaches no further than itself."""
    return _environment().get_template("notebook.html").render(view=view, **values)
