"""From the cases of a finished search to its verdict."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

from theory.checker.hypotheses import Trace
from theory.checker.readings import RESOLUTION, Reading
from theory.checker.results import Case, Result, plain
from theory.checker.search import Search
from theory.checker.statement import Failure, Statement, Trial, severity

_CLOUD = 200


def describe(statement: Statement, trial: Trial) -> Case:
    """Evaluate a trial once more for what the search does not keep: hypotheses, notes and series."""
    trace, fresh = Trace(), []
    with suppress(Failure):  # a case that only balls can evaluate
        fresh = statement.run(trial.point, trace, series=True)
    series = {reading.name: reading.series for reading in fresh}
    readings = [
        replace(reading, series=reading.series or series.get(reading.name)) for reading in trial.readings
    ]
    return Case(
        statement.box.params(trial.point),
        [assumption.describe(position) for position, assumption in enumerate(trace.assumptions)],
        sorted(readings, key=severity, reverse=True),
        plain(trace.notes),
        trial.certified,
    )


def conclude(search: Search, simplest: Trial | None) -> Result:
    statement, trials = search.statement, list(search.trials.values())
    live = [trial for trial in trials if trial.readings]
    result = Result(statement.claim.facts, "holds", cases=len(trials), met=len(live))
    if not live:
        result.worst = describe(statement, max(trials, key=lambda trial: trial.progress))
        unmet = [hypothesis.text for hypothesis in result.worst.hypotheses if not hypothesis.met]
        place = f"{result.claim.file}:{result.claim.line}"
        result.verdict = "vacuous"
        result.reason = f"{place}: none of {len(trials)} cases met the hypotheses" + "".join(
            f"; the nearest broke {text}" for text in unmet
        )
        return result

    by_name: dict[str, list[Reading]] = defaultdict(list)
    for trial in live:
        for reading in trial.readings:
            by_name[reading.name].append(reading)
    if not search.witnesses:
        for readings in by_name.values():
            _weigh_rounding(readings)
    worst = max(live, key=lambda trial: severity(trial.worst))
    result.closest = [max(readings, key=severity) for readings in by_name.values()]
    result.worst, reading = describe(statement, worst), worst.worst
    cloud = [(r.lhs, r.rhs) for r in by_name[reading.name] if r.state != "suspect"]
    result.cloud = cloud[:: len(cloud) // _CLOUD + 1]
    idle = [closest for closest in result.closest if closest.state == "trivial"]
    if reading.state == "broken":
        result.verdict = "refuted"
        result.simplest = (
            result.worst if simplest in (None, worst) else describe(statement, simplest or worst)
        )
        if sweep := reading.exponent:
            result.reason = (
                f"contradicted over this range: {sweep.along} from {sweep.start:g} to {sweep.end:g}"
            )
    elif reading.state == "unsettled":
        result.verdict, result.reason = "inconclusive", _named(reading, reading.why)
    elif idle:
        result.verdict = "vacuous"
        result.reason = _named(idle[0], f"trivial in every case that met the hypotheses: {idle[0].why}")
    return result


def _weigh_rounding(readings: list[Reading]) -> None:
    """An apparent violation within the error is equality if it is negligible, and leaves doubt otherwise."""
    scales = sorted(reading.scale for reading in readings)
    usual = {"level": scales[len(scales) * 9 // 10], "suspect": scales[len(scales) // 2]}
    for reading in readings:
        if reading.state in ("level", "suspect"):
            if reading.gap <= RESOLUTION * max(reading.scale, usual[reading.state]):
                reading.state = "level"
            else:
                known = f" of {reading.error:.2g}" if reading.state == "level" else ""
                reading.why = (
                    f"the apparent violation of {reading.gap:.2g} is within the numerical error{known}"
                )
                reading.state = "unsettled"


def _named(reading: Reading, text: str) -> str:
    return f"{reading.name}: {text}" if reading.name else text
