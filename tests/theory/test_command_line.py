"""`run`, `list` and `mutants`, and pytest, as a user meets them in a folder of their own."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.testing import CliRunner

from theory.cli import app

DRAFT = """
    @claim("mine.true", x=Real(0, 1), evaluations=100, mutants=[Mutant("smaller", {"x, 1": "x, 0.99"})])
    def true(x):
        print("a claim may print")
        return at_most(x, 1)

    @claim("mine.false", x=Real(0, 10), evaluations=100)
    def test_false(x):
        '''Small numbers are at most one.'''
        return at_most(x, 1)

    @claim("mine.known", x=Real(0, 10), evaluations=100, expected="refuted", grade="false statement")
    def known(x):
        return at_most(x, 2)
"""


def invoke(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def verdicts(file):
    document = json.loads(file.read_text(), parse_constant=pytest.fail)
    assert document["format"] == 1
    return {record["id"]: record for record in document["claims"]}


def test_run_reports_stores_and_replays(claims_file, command, tmp_path):
    claims_file(DRAFT)
    done = command("run", "mine.py", "--json", "out.json")
    assert done.returncode == 1
    assert "Replay: paper-checks inspect mine.py mine.false" in done.stdout
    assert "false statement: mine.known" in done.stdout
    first = verdicts(tmp_path / "out.json")["mine.false"]
    assert (first["verdict"], first["expected"], first["kind"]) == ("refuted", "holds", "inequality")
    assert (first["worst"]["params"], first["worst"]["lhs"], first["worst"]["rhs"]) == ({"x": 10}, 10, 1)
    assert {path.name for path in tmp_path.iterdir()} == {"mine.py", "out.json", "witnesses"}

    assert command("run", "mine.py", "mine.known", "--json", "out.json").returncode == 0
    assert [record["replayed"] for record in verdicts(tmp_path / "out.json").values()] == [True]


def test_verdicts_do_not_depend_on_jobs_or_company(claims_file, tmp_path):
    file, out, found = claims_file(DRAFT), tmp_path / "out.json", []
    for options in (["--jobs", 1], ["--jobs", 3], ["mine.false"]):
        invoke("run", file, "--cold", "--json", out, *options)
        found.append(verdicts(out)["mine.false"] | {"seconds": 0})
    assert found[0] == found[1] == found[2]


def test_a_crash_or_a_hang_costs_one_verdict(claims_file, tmp_path):
    file = claims_file("""
        import os, sys
        @claim("a.crash")
        def crash(): os.abort()
        @claim("a.exit")
        def leave(): sys.exit(0)
        @claim("a.hang")
        def hang():
            while True: pass
        @claim("a.fine")
        def fine(): return at_most(1, 2)
    """)
    assert invoke("run", file, "--jobs", 1, "--timeout", 8, "--json", tmp_path / "out.json").exit_code == 1
    found = verdicts(tmp_path / "out.json")
    assert [record["verdict"] for record in found.values()] == ["error", "error", "error", "holds"]
    assert "crashed" in found["a.crash"]["reason"]
    assert "timed out" in found["a.hang"]["reason"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_command(claims_file, tmp_path, stop):
    file = claims_file("""
        import filelock, os, pathlib
        @claim("a.hang")
        def hang():
            with filelock.FileLock(__file__ + ".lock"):
                pathlib.Path(__file__ + ".started").touch()
                while True: pass
    """)
    from filelock import FileLock

    with subprocess.Popen([Path(sys.executable).parent / "paper-checks", "run", file]) as process:
        while not Path(f"{file}.started").exists():
            assert process.poll() is None
            time.sleep(0.05)
        os.kill(process.pid, stop)
        assert process.wait(30) != 0
    with FileLock(f"{file}.lock", timeout=30) as lock:
        assert lock.is_locked


@pytest.mark.parametrize(
    ("spaces", "body", "status", "line", "message"),
    [
        ("x=Real(1, 0)", "return at_most(x, 1)", 2, 4, "reversed range"),
        ("x=Real(1, 1)", "return at_most(x, 1)", 2, 4, "empty range"),
        ("x=Real(0, 1, log=True)", "return at_most(x, 1)", 2, 4, "positive lower end"),
        ("x=(0, 1)", "return at_most(x, 1)", 2, 4, "must be a space"),
        ("x=Array(10**9, 0, 1)", "return at_most(x, 1)", 2, 4, "the limit is"),
        ("y=Real(0, 1)", "return at_most(x, 1)", 2, 4, "parameter x has no space"),
        ("x=Real(0, 1), why=Real(0, 1)", "return at_most(x, 1)", 2, 4, "another name"),
        ("x=Real(0, 1), expected='true'", "return at_most(x, 1)", 2, 4, "expected must be one of"),
        ("x=Real(0, 1)", "return at_most(x, 1", 2, 6, "SyntaxError"),
        ("x=Real(0, 1)", "return x <= 1", 1, 4, "returned a bool"),
        ("x=Real(0, 1)", "at_most(x, 1)", 1, 4, "returned nothing"),
        ("x=Real(0, 1)", "return at_most(x, -1) and at_most(x, 1)", 1, 6, "no truth value"),
        ("x=Array(3, 0, 1)", "return at_most(x, x[:, None])", 1, 6, "different shapes, (3,) and (3, 1)"),
        ("x=Real(-1, 1)", "return at_most(np.sqrt(x), 1)", 1, 4, "left side is NaN"),
        ("x=Real(0, 1)", "return at_most(1, 1 / x)", 1, 6, "ZeroDivisionError"),
        ("x=Real(0, 1)", "assume(x > 2); return at_most(x, 1)", 1, 4, "cases met the hypotheses"),
    ],
)
def test_mistakes_get_a_plain_message_with_their_line(claims_file, spaces, body, status, line, message):
    file = claims_file(f'@claim("mine.a", evaluations=60, {spaces})\ndef a(x):\n    {body}\n')
    done = invoke("run", file)
    assert done.exit_code == status
    assert any(f"{file}:{line}: " in text and message in text for text in done.output.splitlines())
    assert not done.output.startswith("holds")


def test_calls_that_would_check_nothing_are_refused(claims_file):
    twice = '@claim("mine.a")\ndef a(): return at_most(0, 1)\n' * 2
    for target, message in (
        (claims_file(twice), "mine.py:6: duplicate id mine.a"),
        (claims_file("x = 1", "empty.py"), "declares no claim"),
        ("missing.py", "no such file"),
        ("welper.lemaD5", "Nearest ids: welper.lemmaD5"),
        ("lemmaD5", "Nearest ids: welper.lemmaD5"),
        ("", "no claim matches"),
    ):
        done = invoke("run", target)
        assert (done.exit_code, message in done.output) == (2, True), done.output


@pytest.mark.parametrize("damage", ['{"format": 1, "wor', '{"format": 2}', "[]", "\0\0"])
def test_a_damaged_witness_is_named_and_kept(claims_file, tmp_path, damage):
    file, witness = claims_file(DRAFT), tmp_path / "witnesses" / "mine" / "mine.known.json"
    witness.parent.mkdir(parents=True)
    witness.write_text(damage)
    done = invoke("run", file, "mine.known")
    assert (done.exit_code, str(witness) in done.output, witness.read_text()) == (2, True, damage)


def test_a_file_saved_on_windows(claims_file, tmp_path):
    file, witness = claims_file(DRAFT), tmp_path / "witnesses" / "mine" / "mine.known.json"
    witness.parent.mkdir(parents=True)
    witness.write_text('{"format": 1, "id": "mine.known",\n"worst": {"x": 7}, "simplest": {"x": 3}}')
    for path in (file, witness):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert invoke("run", file, "mine.known", "--json", tmp_path / "out.json").exit_code == 0
    record = verdicts(tmp_path / "out.json")["mine.known"]
    assert (record["worst"]["lhs"], record["simplest"]["lhs"], record["certified"]) == (7, 3, True)


def test_list_and_mutants(claims_file):
    file = claims_file(DRAFT)
    assert [line.split()[0] for line in invoke("list", file).output.splitlines()] == [
        "mine.true",
        "mine.false",
        "mine.known",
    ]
    done = invoke("mutants", file)
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (0, "killed 1 of 1")
    assert invoke("mutants", claims_file(DRAFT.replace("0.99", "1.01"), "weak.py")).exit_code == 1


def test_pytest_on_a_users_file(claims_file, command):
    claims_file(DRAFT)
    done = command("mine.py", "-v", program="pytest")
    assert done.returncode == 1
    for text in (
        "mine.py::mine.true PASSED",
        "1 failed, 2 passed",
        "Small numbers are at most one.",
        "Worst witness: x = 10",
        "lhs 10 should be ≤ rhs 1",
        "Replay: paper-checks inspect mine.py mine.false",
        "false statement: mine.known",
    ):
        assert text in done.stdout


def test_another_projects_pytest_is_left_alone(command, tmp_path):
    for name in ("theory", "sims"):
        (tmp_path / f"{name}.py").write_text("OURS = True")
    (tmp_path / "test_it.py").write_text(
        "import sims, theory\ndef test_it(): assert sims.OURS and theory.OURS"
    )
    assert "1 passed" in command(program="pytest").stdout


def test_finding_the_claims_needs_no_heavy_library():
    code = "import sys, theory.cli; theory.load(); print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"torch", "numba", "matplotlib", "hypothesis", "scipy.stats", "dask"} & set(imported.split())


def test_another_projects_plain_folders_stay_importable(command, tmp_path):
    for name in ("theory", "sims"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "own.py").write_text("OURS = True")
    (tmp_path / "test_it.py").write_text(
        "import sims.own, theory.own\ndef test_it(): assert sims.own.OURS and theory.own.OURS"
    )
    assert "1 passed" in command(program="pytest").stdout


@pytest.mark.parametrize("imports", ["import utils", "from . import utils"])
def test_each_draft_sees_its_own_neighbours(claims_file, command, tmp_path, imports):
    for name, bound, expected in (("p", 2, "holds"), ("q", 0.5, "refuted")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "utils.py").write_text(f"BOUND = {bound}")
        if "." in imports:
            (tmp_path / name / "__init__.py").touch()
        text = f"{imports}\n@claim('{name}', expected='{expected}')\ndef a(): return at_most(1, utils.BOUND)"
        claims_file(text, f"{name}/draft_{name}.py")
    done = command("run", "p/draft_p.py", "q/draft_q.py", "--jobs", 1)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "2 passed" in command("p/draft_p.py", "q/draft_q.py", program="pytest").stdout


def test_slips_of_a_whole_file(claims_file, tmp_path):
    (tmp_path / "statistics.py").touch()
    for name, text, message in (
        ("at.py", "claim('a')\ndef a(): pass", "line 4 declares no claim"),
        ("hidden.py", "import statistics", "statistics.py is hidden"),
        ("typo.py", "@claim('a', expect='holds')\ndef a(): pass", "Did you mean the option expected?"),
    ):
        done = invoke("run", claims_file(text, name))
        assert (done.exit_code, message in done.output) == (2, True), done.output
