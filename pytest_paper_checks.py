"""The pytest plugin: each claim in a collected module becomes a test item.

pytest loads this in every project of the environment, and `theory` and `sims` are common names. So it
imports neither until a module turns out to declare claims.
"""

from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("paper-checks")
    group.addoption("--claims-seed", type=int, default=0, help="seed of the search for counterexamples")
    group.addoption("--claims-effort", choices=("quick", "standard", "deep"), default="standard")
    group.addoption("--claims-cold", action="store_true", help="ignore stored witnesses")


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: Any) -> list[Any] | None:
    if name == "__paper_claims__":
        from theory.commands.pytest_items import collect

        return collect(collector, obj)
    is_claim = type(obj).__module__ == "theory.checker.claims"
    return [] if is_claim else None  # a claim whose function is called test_... is collected once, above
