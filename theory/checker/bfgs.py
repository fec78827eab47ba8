"""BFGS in the unit cube, for functions with kinks and with holes where a hypothesis fails.

SciPy's line searches want the slope to become small, which it never does at the kink of a maximum or a norm,
and they pay for a whole gradient at each trial step. A weak Wolfe search needs neither.
"""

import math
from collections.abc import Callable

import numpy as np

from sims.support.arrays import Floats

_DIFFERENCE = 1e-7
_FIRST_STEP = 0.1
_LINE_STEPS = 14
_TIE = 1e-10  # a value this near zero is an equality case, where only rounding is left to climb


def maximise(function: Callable[[Floats], float], x: Floats) -> None:
    """Call `function`, which is -inf in the holes, at ever better points until progress stops."""
    value = function(x)
    slope, inverse, stalled = _gradient(function, x, value), None, 0
    while stalled < 2 and _TIE < abs(value) < math.inf:
        free = ~(((x <= 0) & (slope < 0)) | ((x >= 1) & (slope > 0)))
        if not (length := np.linalg.norm(slope * free)):
            return
        step = _FIRST_STEP * slope * free / length if inverse is None else free * (inverse @ (slope * free))
        moved, reached = _line_search(function, x, value, slope, step)
        if reached - value <= 1e-4 * abs(value) + 1e-13:
            stalled += 1
        else:
            stalled = 0
        if reached <= value:
            inverse = None
            continue
        new_slope = _gradient(function, moved, reached)
        s, y = moved - x, (slope - new_slope) * free
        if (curvature := s @ y) > 1e-300:
            inverse = np.eye(len(x)) * curvature / (y @ y) if inverse is None else inverse
            image = inverse @ y
            inverse += (
                np.outer(s, s) * (1 + y @ image / curvature) - np.outer(s, image) - np.outer(image, s)
            ) / curvature
        x, value, slope = moved, reached, new_slope


def _gradient(function: Callable[[Floats], float], x: Floats, value: float) -> Floats:
    slope = np.zeros(len(x))
    for index in range(len(x) if math.isfinite(value) else 0):
        for step in (_DIFFERENCE, -_DIFFERENCE):
            moved = x.copy()
            moved[index] += step
            if 0 <= moved[index] <= 1 and math.isfinite(there := function(moved)):
                slope[index] = (there - value) / step
                break
    return slope


def _line_search(
    function: Callable[[Floats], float], x: Floats, value: float, slope: Floats, step: Floats
) -> tuple[Floats, float]:
    """Bracket a step that gains enough, and after which the function no longer rises as steeply."""
    best, short, long, length = (x, value), 0.0, math.inf, 1.0
    if not 0 < (size := float(np.abs(step).max())) < math.inf:
        return best
    for _ in range(_LINE_STEPS):
        moved = np.clip(x + length * step, 0, 1)
        reached = function(moved)
        if reached <= max(value + 1e-4 * float(slope @ (moved - x)), best[1]):
            long = length
        else:
            best, short = (moved, reached), length
            further = function(np.clip(moved + _DIFFERENCE / size * step, 0, 1))
            if (further - reached) * size / _DIFFERENCE < 0.7 * slope @ step:
                break
        length = 3 * short if long == math.inf else (short + long) / 2 if short else long / 3
    return best
