"""The vocabulary of a claim in plain NumPy. An exported script gets a copy of the parts that it uses.

Nothing here judges: it prints the sides, and the reader compares them.
"""

import traceback
from typing import Any, NamedTuple

import numpy as np


class Sides(NamedTuple):
    lhs: Any
    relation: str
    rhs: Any
    name: str
    along: Any = None


def at_most(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> Sides:
    return Sides(lhs, "<=", rhs, name)


def at_least(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> Sides:
    return Sides(lhs, ">=", rhs, name)


def equal(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> Sides:
    return Sides(lhs, "==", rhs, name)


def loewner_at_most(lhs: Any, rhs: Any, error: Any = 0, name: str = "") -> Sides:
    """The two quadratic forms, in the direction where rhs - lhs is least."""
    lhs, rhs = np.asarray(lhs, dtype=float), np.asarray(rhs, dtype=float)
    v = np.linalg.eigh(rhs - lhs)[1][:, 0]
    return Sides(v @ lhs @ v, "<=", v @ rhs @ v, name)


def big_o(measured: Any, claimed: Any, along: Any, name: str = "", **_: Any) -> Sides:
    return Sides(measured, "stay bounded", claimed, name, along)


def big_omega(measured: Any, claimed: Any, along: Any, name: str = "", **_: Any) -> Sides:
    return Sides(measured, "stay away from 0", claimed, name, along)


def big_theta(measured: Any, claimed: Any, along: Any, name: str = "", **_: Any) -> Sides:
    return Sides(measured, "stay bounded and away from 0", claimed, name, along)


def suffices(claimed: Any, needed: Any, along: Any, name: str = "", **_: Any) -> Sides:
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
    label = f"hypothesis {name or traceback.extract_stack()[-2].line}"
    if isinstance(condition, Sides):
        print_sides(condition._replace(name=""), label)
    else:
        print(f"  {label}: {bool(np.all(condition))}")


def print_sides(sides: Any, label: str = "conclusion") -> None:
    if not isinstance(sides, Sides):
        for key, part in sides.items() if isinstance(sides, dict) else (("", part) for part in sides):
            print_sides(part, f"{label} {key}".strip())
        return
    label = f"{label} {sides.name}".strip()
    lhs, rhs = np.asarray(sides.lhs, dtype=float), np.asarray(sides.rhs, dtype=float)
    if sides.along is not None:
        print(f"  {label}: lhs/rhs should {sides.relation} down the table")
        rows = zip(
            *np.broadcast_arrays(sides.along, lhs.reshape(len(lhs), -1).mean(axis=1), rhs), strict=True
        )
        for x, left, right in rows:
            print(f"    at {x:<11.4g} lhs = {left:<12.6g} rhs = {right:<12.6g} lhs/rhs = {left / right:.4g}")
        return
    lhs, rhs = (side.ravel() for side in np.broadcast_arrays(lhs, rhs))
    excess = {"<=": lhs - rhs, ">=": rhs - lhs, "==": abs(lhs - rhs)}[sides.relation]
    at = excess.argmax()  # of arrays, the entry with the largest excess
    outcome = f"they differ by {excess[at]:.3g}" if sides.relation == "==" else bool(excess[at] <= 0)
    print(f"  {label}: lhs = {lhs[at]}, rhs = {rhs[at]}; lhs {sides.relation} rhs: {outcome}")
