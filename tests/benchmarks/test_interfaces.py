"""Wall time of each way in: the command line, pytest and Python, at the usual size and at ten times it."""

import pytest

from theory import judge, load

CLAIM = """
@claim("mine.cauchy{number}", x=Array({length}, -1, 1), y=Array({length}, -1, 1))
def cauchy{number}(x, y):
    return at_most(x @ y, np.linalg.norm(x) * np.linalg.norm(y))
"""
SIZES = {"1 claim": (1, 20), "10 claims": (10, 20), "100 claims": (100, 20), "long vectors": (1, 200)}


def timed(benchmark, command, *arguments, rounds, **options):
    done = benchmark.pedantic(command, arguments, options, rounds=rounds)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(params=SIZES)
def draft(request, claims_file):
    count, length = SIZES[request.param]
    return claims_file("".join(CLAIM.format(number=number, length=length) for number in range(count)))


@pytest.mark.parametrize(
    "call", ["--help", "list", "inspect barboni.theorem4", "inspect welper.eq18", "inspect welper.theoremA1"]
)
def test_quick_commands(benchmark, command, call):
    timed(benchmark, command, *call.split(), rounds=5)


@pytest.mark.parametrize(
    "call",
    ["run", "run barboni --cold", "run welper --cold", "report", "figures", "reproduce rates --quick"],
)
def test_long_commands(benchmark, command, call):
    timed(benchmark, command, *call.split(), rounds=1)


def test_command_line(benchmark, command, draft):
    timed(benchmark, command, "run", draft, rounds=1)


def test_pytest(benchmark, command, draft):
    timed(benchmark, command, draft, rounds=1, program="pytest")


def test_python(benchmark, draft):
    verdicts = benchmark.pedantic(lambda: {judge(claim).verdict for claim in load([draft])}, rounds=1)
    assert verdicts == {"holds"}
