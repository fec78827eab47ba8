"""`inspect`, from Python and from the command line."""

import ast
import contextlib
import io
import math
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from sims.support.errors import InputError
from theory import Real, assume, at_most, claim, load
from theory.checker.runs import Settings
from theory.inspection import Point, inspect, inspections
from theory.report import ledger

FALSE_STATEMENTS = [found for found in load() if found.facts.grade == "false statement"]


def alone(found):
    return inspections([found], Settings(), isolated=False, related=False)[0]


def printed_by(script):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(script, {})
    return output.getvalue()


@pytest.fixture(scope="module")
def cube(draft):
    return inspect(draft.claims["mine.cube"])


def test_a_failure_shows_its_witnesses_correction_and_dependents(cube):
    text = " ".join(repr(cube).split())
    for part in (
        "refuted (as expected): certified in ball arithmetic",
        "Grade: false statement",
        "Simplest witness: x = ",
        "Worst witness: x = 4, n = 1",
        "4 ≥ 1, margin 3",
        "lhs 64 should be ≤ rhs 8, ratio 8",
        "Correction: mine.cube.corrected holds",
        "mine.user holds",
        "mine.far (through mine.user) is inconclusive",
    ):
        assert part in text


def test_a_claim_that_holds_shows_its_best_constant(draft):
    found = inspect(draft.claims["mine.cube.corrected"])
    assert "Tightest case: x = 4" in repr(found)
    assert "the right side times 0.5 would just do" in repr(found)
    with pytest.raises(InputError, match="no counterexample"):
        found.latex()


@pytest.mark.parametrize(
    ("x", "status", "words"),
    [
        (1.5, "holds", "Here the bound holds"),
        (2, "holds", "the bound holds"),
        (math.nextafter(2, 3), "fails", "certified"),
        (0.5, "unmet", "is NOT MET: 0.5 should be ≥ 1, margin -0.5"),
        (5, "fails", "x lies outside Real(0, 4)"),
    ],
)
def test_another_point(cube, x, status, words):
    point = cube.at(x=x, n=1)
    assert (point.status, point.case.lhs) == (status, pytest.approx(x**3))
    assert words in repr(point)


def test_rounding_does_not_refute_at_a_chosen_point():
    @claim("mine.cosine", x=Real(0, 1))
    def cosine(x):
        return at_most(1 - math.cos(x), x * x / 2)

    x = 1.1e-8
    assert 1 - math.cos(x) > x * x / 2
    assert Point.of(cosine, {"x": x}).status == "holds"


def test_a_point_that_raises_is_an_error_and_no_unmet_hypothesis():
    @claim("mine.pole", x=Real(1, 2))
    def pole(x):
        assume(1 / x <= 1)
        return at_most(x, 2)

    point = Point.of(pole, {"x": 0.0})
    assert point.status == "error"
    assert "ZeroDivisionError" in repr(point)


def test_an_array_and_its_length_follow_each_other(draft):
    start = Point.of(draft.claims["mine.user"], {"n": 2, "v": [0.25, 0.5]})
    assert start.at(n=3).case.params == {"n": 3, "v": [0.25, 0.5, 0.5]}
    assert start.at(v=[1]).case.params == {"n": 1, "v": [1]}
    assert start.at(v=0.75).case.params["v"] == [0.75, 0.75]
    assert start.at({"v[1]": 3}).status == "fails"
    assert "fail as v[0] rises past about 2." in repr(start.sweep("v[0]", (0, 3)))
    for wrong in ({"v[2]": 1}, {"n": 2, "v": [1]}, {"n": 1.5}, {"v": math.nan}, {"w": 1}, {"n": 10**9}):
        with pytest.raises(InputError):
            start.at(wrong)


def test_a_sweep_finds_where_the_bound_starts_to_fail(cube):
    scan = cube.at(x=3, n=2).sweep("x")
    assert [stretch.status for stretch in scan.stretches] == ["unmet", "holds", "fails"]
    assert scan.stretches[2].start == pytest.approx(16 ** (1 / 3), rel=1e-5)
    assert "The bound starts to fail as n falls to 3." in cube.at(x=3).sweep("n").lines
    assert ElementTree.fromstring(scan.svg()).tag.endswith("svg")
    assert [stretch.status for stretch in cube.sweep("kind_of").stretches] == ["fails", "fails"]


def test_a_rate_is_swept_along_its_own_parameter(draft):
    found = inspect(draft.claims["mine.rate"])
    scan = found.sweep("t", (1e-2, 1e-8))
    assert "exponent of t: 0.5 [0.5, 0.5], claimed at least 1, over 0.01 to 1e-08" in scan.lines
    assert scan.plots[0].log_x
    assert "claimed exponent is at least $1$" in " ".join(found.latex().split())


@pytest.mark.parametrize("found", FALSE_STATEMENTS, ids=lambda found: found.id)
def test_the_script_of_a_false_statement_is_short_and_stands_alone(found):
    inspection = alone(found)
    script = inspection.script()
    imports = [node for node in ast.walk(ast.parse(script)) if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = {(getattr(node, "module", None) or node.names[0].name).partition(".")[0] for node in imports}
    assert modules <= {"numpy", "scipy", *sys.stdlib_module_names}
    assert len(script.splitlines()) < 130
    output = printed_by(script)
    sides = [tuple(map(float, pair)) for pair in re.findall(r"lhs = ([^\s,]+),? +rhs = ([^\s;]+)", output)]
    worst = inspection.result.worst
    assert pytest.approx((worst.lhs, worst.rhs), rel=1e-5) in sides
    assert {line.endswith("True") for line in output.splitlines() if "hypothesis" in line} == {True}


def test_the_script_of_a_users_claim_takes_its_helpers_along(cube, draft):
    script = cube.at(x=3, n=2).script()
    assert "theory" not in script
    assert f"{draft.hostile}: lhs = 27.0, rhs = 16.0; lhs <= rhs: False" in printed_by(script)


def test_a_script_names_the_functions_that_are_chosen(claims_file):
    file = claims_file("""
        def relu(x):
            return max(x, 0)

        @claim("mine.choice", f=Choice(relu, np.sign), x=Real(-2, 2))
        def choice(f, x):
            return {"below": at_most(f(x), 0), "at zero": equal(f(0), 0)}
    """)
    for name, value in (("relu", 2.0), ("sign", 1.0)):
        script = Point.of(load([file])[0], {"f": name, "x": 2}).script()
        assert "theory" not in script
        assert f"below: lhs = {value}, rhs = 0.0" in printed_by(script)


def test_a_script_that_cannot_stand_alone_says_so(draft):
    script = inspect(draft.claims["mine.far"]).script()
    assert "It needs the package paper-checks" in " ".join(script.replace("#", "").split())
    assert "inconclusive" in printed_by(script)


def test_notebook_views_keep_text_as_text(cube):
    for view in (cube, cube.point, cube.sweep("x")):
        html = view._repr_html_()
        assert "&lt;script&gt;alert(1)" in html
        assert not re.search("<script|<img|href", html)


def test_a_related_verdict_from_the_ledger_says_so(monkeypatch, tmp_path):
    recorded = tmp_path / "paper_checks.md"
    row = "| [`barboni.theorem4.corrected`](file) | Theorem 4 | inequality | vacuous | | |"
    recorded.write_text(f"{row}\n<!-- Written by `paper-checks report`, format 1. -->")
    monkeypatch.setattr(ledger, "committed", lambda: recorded)
    found = inspect(load(["barboni.theorem4"])[0])
    assert "barboni.theorem4.corrected is vacuous [ledger]" in repr(found)


def test_replaying_a_witness_imports_nothing_heavy(draft):
    code = f"""if True:
        import sys
        from theory.cli import app
        from theory.checker.runs import Settings
        from theory.inspection import inspections, named
        named(["barboni", "welper"])
        print(inspections(named([{str(draft.file)!r}, "mine.rate"]), Settings(), isolated=False))
        print(sorted({{"hypothesis", "jinja2", "matplotlib", "numba", "torch"}} & set(sys.modules)))
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True)
    assert "a stored witness was evaluated again" in done.stdout
    assert done.stdout.endswith("[]\n")


def test_the_command(draft, invoke, tmp_path):
    script, plot = tmp_path / "witness.py", tmp_path / "sweep.svg"
    options = ["--set", "x=3", "--set", "n=2", "--sweep", "x=1:3", "--plot", plot, "--script", script]
    done = invoke("inspect", draft.file, "mine.cube", *options)
    assert done.exit_code == 0, done.output
    assert "lhs 27 should be ≤ rhs 16" in done.stdout
    assert "The bound starts to fail as x rises past about 2.5198" in done.stdout
    assert "lhs = 27.0, rhs = 16.0" in printed_by(script.read_text(encoding="utf-8"))
    assert plot.read_text(encoding="utf-8").startswith("<svg")


def test_wrong_calls_lose_nothing(draft, invoke):
    before = draft.file.read_bytes()
    for options, words in (
        (["mine.cube", "--script", draft.file], "not an exported script"),
        (["mine.cube", "--set", "x"], "NAME=VALUE"),
        (["mine.cube", "--sweep", "x=1"], "NAME=LO:HI"),
        (["mine.cube", "--plot", "x.svg"], "goes with --sweep"),
        (["--latex"], "expected one claim"),
        (["mine.cub3"], "Nearest ids: mine.cube"),
    ):
        done = invoke("inspect", draft.file, *options)
        assert (done.exit_code, words in done.output) == (2, True), done.output
    assert draft.file.read_bytes() == before
