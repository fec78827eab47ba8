import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

HEADER = "import math\nimport numpy as np\nfrom theory import *\n"


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_reaches_commands():
    """A background shell ignores SIGINT, and the commands that the tests start would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def claims_file(tmp_path):
    """Writes a user's file of claims. Its own text starts at line 4."""

    def write(text, name="mine.py"):
        file = tmp_path / name
        file.write_text(HEADER + textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return file

    return write


@pytest.fixture
def command(tmp_path):
    """Runs an installed command in the test's own folder."""

    def run(*arguments, program="paper-checks"):
        call = [Path(sys.executable).parent / program, *map(str, arguments)]
        return subprocess.run(call, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=300)

    return run
