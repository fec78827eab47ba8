"""The examples in the README and in docs/ run, and the links there lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return "\n\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))


def test_the_guide_to_claims(command, tmp_path):
    (tmp_path / "draft.py").write_text(examples(ROOT / "docs" / "claims.md"), encoding="utf-8")
    judged, mutated = command("run", "draft.py"), command("mutants", "draft.py")
    assert judged.returncode == 0, judged.stdout
    assert re.search(r"^killed (\d+) of \1\n\Z", mutated.stdout, re.M), mutated.stdout
    kinds = {line.split()[1] for line in command("list", "draft.py").stdout.splitlines()}
    assert kinds == {"inequality", "identity", "rate", "threshold", "probability", "experiment"}


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    if "load_dataset" in examples(page) and not os.environ.get("PAPER_CHECKS_DATA"):
        pytest.skip("would download a data set: set PAPER_CHECKS_DATA")
    if "SLURMCluster" in examples(page):
        pytest.skip("would submit jobs to Slurm")
    (tmp_path / "examples.py").write_text(examples(page), encoding="utf-8")
    done = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")
    ):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
