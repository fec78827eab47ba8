"""From the cases of a finished search to its verdict."""

from collections import defaultdict
from dataclasses import replace
from statistics import median

from theory.checker.hypotheses import Trace
from theory.checker.readings import AGREEMENT, RESOLUTION, Reading
from theory.checker.results import Case, Result, plain
from theory.checker.search import Search
from theory.checker.slips import Slip
from theory.checker.statement import Failure, Statement, Trial, severity

_CLOUD = 200
_FEWEST_MET = 10
_NEAR_ZERO = 1e-3  # stands for the size of the sides when the bound is zero
_EQUATION = "a search cannot cover an equation between real numbers: solve it for a parameter, or normalise"


def describe(statement: Statement, trial: Trial) -> Case:
    """Evaluate a trial once more for what the search does not keep: hypotheses, notes and series."""
    trace, fresh = trial.trace or Trace(), []
    try:
        if trial.trace is None or trial.examined:
            fresh = statement.run(trial.point, trace := Trace(), thorough=True)
    except Failure as failure:  # unless it is a slip, a case that only balls can evaluate
        if isinstance(failure.__cause__, Slip):
            raise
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
        result.reason += f"; {_EQUATION}" * _hindered_by_equation(trials)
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
    elif doubt := _thin_evidence(search, live, by_name):
        result.verdict, result.reason = "inconclusive", doubt
    return result


def _hindered_by_equation(trials: list[Trial]) -> bool:
    return sum(trial.off_equation for trial in trials) > sum(bool(trial.readings) for trial in trials)


def _thin_evidence(search: Search, live: list[Trial], by_name: dict[str, list[Reading]]) -> str:
    """Why it says little that no case failed, if so."""
    trials = list(search.trials.values())
    if search.box.real.any() and _hindered_by_equation(trials):
        return _EQUATION
    if search.box.real.any() and len(live) < min(_FEWEST_MET, len(trials) / 100):
        return f"only {len(live)} of {len(trials)} cases met the hypotheses: build instances that meet them"
    for readings in by_name.values():
        negligible = RESOLUTION * max(r.scale for r in readings)  # the climb gathers where both sides vanish
        sizeable = [r for r in readings if r.scale >= negligible]
        apart = [r.score for r in sizeable if r.relation == "==" and r.lhs and r.rhs and not r.sampled]
        if 2 * len(apart) > len(sizeable) and median(apart) > AGREEMENT:
            return _named(
                readings[0], "the sides are far apart in most cases, and only the error covers the gap"
            )
    return ""


def _weigh_rounding(readings: list[Reading]) -> None:
    """An apparent violation within the error is equality if it is negligible, and leaves doubt otherwise."""
    scales = sorted(reading.scale for reading in readings)
    usual = {"level": scales[len(scales) * 9 // 10], "suspect": scales[len(scales) // 2]}
    if not any(reading.lhs for reading in readings) or not any(reading.rhs for reading in readings):
        usual = {state: max(scale, _NEAR_ZERO) for state, scale in usual.items()}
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
