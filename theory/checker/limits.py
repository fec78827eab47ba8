"""Statements that a computation can support but never refute."""

import math
from collections.abc import Iterable
from dataclasses import replace

from sims.support.errors import InputError
from theory.checker.readings import RESOLUTION, ROUNDING, Conclusion, Conclusions, Reading, Settled, flatten


class Untestable(Exception):
    """Leaves a case that is out of reach, with the reason."""


def untestable(why: str, *, name: str = "") -> Conclusion:
    """The statement cannot be tested at a size within reach. Makes the verdict inconclusive."""
    return Settled(Reading(name, "", math.nan, math.nan, "unsettled", why=why))


def for_some(alternatives: Iterable[Conclusions]) -> Conclusions:
    """ "For a small enough step": the first alternative that is met. If none is, that proves nothing."""
    readings: list[Reading] = []
    failed: set[int] = set()
    for alternative in alternatives:
        readings = [conclusion.read() for conclusion in flatten(alternative)]
        unmet = {position for position, r in enumerate(readings) if not _is_met(r, position in failed)}
        failed |= unmet
        if not unmet:
            return [Settled(replace(r, state="met") if r.state == "level" else r) for r in readings]
    if not readings:
        raise InputError("for_some got no alternatives")
    why = "none of the alternatives tried is met, and one that was not tried may be"
    return [
        Settled(replace(r, state="unsettled", why=why) if position in unmet else r)
        for position, r in enumerate(readings)
    ]


def _is_met(reading: Reading, failed_before: bool) -> bool:
    """A small enough step brings any two sides to a tie, so a conclusion that failed must be clearly met."""
    if failed_before and reading.relation in ("<=", ">="):
        return reading.state == "met" and reading.score < -ROUNDING
    level = reading.state == "level" and reading.gap <= RESOLUTION * reading.scale
    return level or reading.state in ("met", "trivial")
