"""Turning a witness into one that a reader can check by hand."""

from collections.abc import Callable, Iterator

import numpy as np

from sims.support.arrays import Floats
from theory.checker.box import Box
from theory.checker.search import Search
from theory.checker.statement import Trial


def simplify(search: Search, start: Trial, still_fails: Callable[[Trial], bool], evaluations: int) -> Trial:
    """Give each parameter in turn the plainest value with which the case still fails. Not yet examined."""
    box, best = search.box, start
    with search.stage(evaluations):
        for name in [name for name, slots in box.slots.items() if not box.label[slots].any()] * 2:
            slots = box.used(name, best.point).ravel()
            for values in _plainer(box, slots, best.point[slots]):
                point = best.point.copy()
                point[slots] = values
                point = box.snap(point)
                if np.array_equal(point, best.point):
                    break
                if still_fails(trial := search.attempt(point)):
                    best = trial
                    break
    return best


def _plainer(box: Box, slots: Floats, values: Floats) -> Iterator[Floats]:
    """Candidates, the plainest first."""
    if not box.log[slots].any():
        yield box.origin[slots]
    if not box.real[slots].all():
        yield from (box.origin[slots] + (values - box.origin[slots]) * part for part in (0.01, 0.1, 0.5))
    yield np.sign(values)
    if values.size == 1:
        yield 2 * np.sign(values)
    largest = np.abs(values) if box.log[slots].any() else np.full_like(values, np.abs(values).max())
    exponents = np.floor(np.log10(np.where(largest > 0, largest, 1)))
    for digits in (1, 2, 3, 4, 6, 9):
        units = exponents - digits + 1
        for rounding in (np.rint, np.ceil, np.floor) if values.size == 1 else (np.rint,):
            counts = rounding(values / 10.0**units)
            yield np.array([float(f"{c:.0f}e{u:.0f}") for c, u in zip(counts, units, strict=True)])
