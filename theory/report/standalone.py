"""The vocabulary of a claim in plain NumPy. An exported script gets a copy of the parts that it uses.

Nothing here judges: a comparison is a line of text with both sides, and the reader compares them.
"""

import traceback
from typing import Any

import numpy as np


def _sides(lhs: Any, relation: str, rhs: Any, error: Any, name: str) -> str:
    lhs, rhs, error = np.array(np.broadcast_arrays(lhs, rhs, error), dtype=float).reshape(3, -1)
    excess = {"<=": lhs - rhs, ">=": rhs - lhs, "==": abs(lhs - rhs)}[relation]
    at = np.argmax(excess - error)  # of arrays, the entry that is nearest to failing
    outcome = f"they differ by {excess[at]:.3g}" if relation == "==" else excess[at] <= 0
    solver = f" (solver error {error[at]:.2g})" if error[at] else ""
    return f"{name and name + ': '}lhs = {lhs[at]}, rhs = {rhs[at]}; lhs {relation} rhs: {outcome}{solver}"


def at_most(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> str:
    return _sides(lhs, "<=", rhs, error, name)


def at_least(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> str:
    return _sides(lhs, ">=", rhs, error, name)


def equal(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> str:
    return _sides(lhs, "==", rhs, error, name)


def loewner_at_most(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> str:
    lhs, rhs = np.asarray(lhs, dtype=float), np.asarray(rhs, dtype=float)
    v = np.linalg.eigh(rhs - lhs)[1][:, 0]  # the direction in which rhs - lhs is least
    return _sides(v @ lhs @ v, "<=", v @ rhs @ v, error, name)


def _table(lhs: Any, should: str, rhs: Any, along: Any, name: str) -> str:
    rows = zip(*np.broadcast_arrays(along, np.reshape(lhs, (len(along), -1)).mean(axis=1), rhs), strict=True)
    lines = (f"\n    at {x:<11.4g} lhs = {a:<12.6g} rhs = {b:<12.6g} ratio {a / b:.4g}" for x, a, b in rows)
    return f"{name and name + ': '}the ratio should {should} down the table{''.join(lines)}"


def big_o(measured: Any, claimed: Any, along: Any, name: str = "", **_: Any) -> str:
    return _table(measured, "stay bounded", claimed, along, name)


def big_omega(measured: Any, claimed: Any, along: Any, name: str = "", **_: Any) -> str:
    return _table(measured, "stay away from 0", claimed, along, name)


def big_theta(measured: Any, claimed: Any, along: Any, name: str = "", **_: Any) -> str:
    return _table(measured, "stay bounded and away from 0", claimed, along, name)


def suffices(claimed: Any, needed: Any, along: Any, name: str = "", **_: Any) -> str:
    return big_o(needed, claimed, along, name)


def least_size(is_enough: Any, start: int = 1, limit: int = 10**18) -> int:
    short, enough = start - 1, start
    while not is_enough(enough):
        assert enough < limit, f"no size up to {limit} is enough"
        short, enough = enough, min(2 * enough, limit)
    while enough - short > 1:
        middle = (short + enough) // 2
        short, enough = (short, middle) if is_enough(middle) else (middle, enough)
    return enough


def probability(events: Any = None, exact: Any = None) -> Any:
    return exact if events is None else np.mean(events)


def mean_of(runs: Any) -> Any:
    return np.mean(runs)


def note(**values: Any) -> None:
    pass


def assume(condition: Any, name: str = "", ours: bool = False) -> None:
    label = (name or str(traceback.extract_stack()[-2].line)) + " (ours)" * ours
    outcome = condition if isinstance(condition, str) else np.all(np.asarray(condition))
    print(f"  hypothesis  {label}: {outcome}")


def print_sides(found: Any) -> None:
    if isinstance(found, str):
        print("  conclusion ", found)
    else:
        for part in [f"{key}: {line}" for key, line in found.items()] if isinstance(found, dict) else found:
            print_sides(part)
