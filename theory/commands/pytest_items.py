"""Claims as pytest items. They are judged in worker processes, exactly as by `paper-checks run`."""

from collections.abc import Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import pytest

from sims.support.errors import InputError
from theory.checker.claims import Claim
from theory.checker.loading import distinct
from theory.checker.pool import Pool
from theory.checker.results import Result
from theory.checker.runs import Settings
from theory.report import terminal, wording

_PLUGIN = "paper-checks-session"


class ClaimItem(pytest.Item):
    """Passes when the verdict is the expected one, so a counterexample that vanishes fails too."""

    def __init__(self, *, claim: Claim, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.claim = claim

    def runtest(self) -> None:
        judging = self.config.pluginmanager.get_plugin(_PLUGIN)
        assert isinstance(judging, Judging)
        try:
            result = judging.result(self)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        if not result.as_expected:
            pytest.fail(terminal.failure(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.claim.file, self.claim.facts.line - 1, f"claim {self.claim.id}"


class Judging:
    """The workers and the results of one pytest session."""

    def __init__(self, config: pytest.Config) -> None:
        seed, effort, cold = (config.getoption(f"claims_{name}") for name in ("seed", "effort", "cold"))
        self.settings = Settings(seed, effort, cold=cold)
        self.pool = Pool(self.settings.jobs)
        self.started: dict[pytest.Item, Future[Result] | InputError] = {}
        self.results: list[Result] = []
        config.add_cleanup(self.pool.close)

    def result(self, item: ClaimItem) -> Result:
        """The first call starts every selected claim, unless pytest-xdist deals them out itself."""
        if item not in self.started:
            for other in [item] if hasattr(item.config, "workerinput") else item.session.items:
                if isinstance(other, ClaimItem):
                    try:
                        self.started[other] = self.pool.submit(self.settings.task(other.claim))
                    except InputError as error:
                        self.started[other] = error
        if isinstance(started := self.started[item], InputError):
            raise started
        self.results.append(result := started.result())
        self.settings.keep(result)
        return result

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self.results:
            terminalreporter.section("paper-checks")
            for line in (wording.counts(self.results), *terminal.printed_failures(self.results)):
                terminalreporter.write_line(line)


def collect(collector: pytest.Collector, claims: Sequence[Claim]) -> list[ClaimItem]:
    if not collector.config.pluginmanager.has_plugin(_PLUGIN):
        collector.config.pluginmanager.register(Judging(collector.config), _PLUGIN)
    try:
        return [ClaimItem.from_parent(collector, name=claim.id, claim=claim) for claim in distinct(claims)]
    except InputError as error:
        raise collector.CollectError(str(error)) from None
