"""What the package accepts, and the message when it gets something else."""

import math
import numbers

import numpy as np
from numpy.typing import ArrayLike

from sims.sphere import compiled
from sims.support.arrays import Floats
from sims.support.errors import InputError

MAX_ENTRIES = 2**27
"""The most numbers in one array that the package builds: 1 GiB."""

SLACK = 1e-6
"""How far rounding, in single precision too, may move a point off the sphere or a cosine past 1."""


def whole(name: str, value: int, least: int = 0) -> int:
    """`value` as an int of at least `least`."""
    if not (type(value) is int or isinstance(value, np.integer)) or value < least:
        raise InputError(f"{name} must be an integer of at least {least}, got {value!r}.")
    return int(value)


def dimension(d: int) -> int:
    """The ambient dimension as an int."""
    return whole("d (the ambient dimension: 2 for the circle, 3 for the usual sphere)", d, 2)


def real(name: str, value: float, above: float = -math.inf) -> float:
    """`value` as one finite float, greater than `above`."""
    if not isinstance(value, numbers.Real) or not above < float(value) < math.inf:
        bound = f" above {above:g}" if above > -math.inf else ""
        raise InputError(f"{name} must be one finite number{bound}, got {value!r}.")
    return float(value)


def degrees(degree: ArrayLike, name: str = "A degree") -> Floats:
    """An array of integers from 0 up."""
    array = np.asarray(degree)
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0):
        raise InputError(f"{name} must be an integer of at least 0, got {degree!r}.")
    return array.astype(np.int64)


def finite(name: str, values: ArrayLike) -> Floats:
    """A float64 array with no NaN or infinity."""
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be real numbers, got an array of {array.dtype}.")
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, got NaN or infinity.")
    return array.astype(float, copy=False)


def within(name: str, values: ArrayLike, low: float, high: float) -> Floats:
    """A float64 array in [low, high]. What rounding has pushed outside is put on the boundary."""
    array = np.asarray(values)
    if array.dtype == np.float64 and compiled.loops().inside(array.ravel(), low, high):
        return array
    array = finite(name, array)
    clipped = array.clip(low, high)
    if (outside := np.abs(array - clipped) > SLACK).any():
        raise InputError(f"{name} must lie in [{low:g}, {high:g}], got {array[outside][0]:g}.")
    return np.asarray(clipped)


def angles(angle: ArrayLike) -> Floats:
    """Geodesic distances."""
    return within("An angle (in radians)", angle, 0.0, math.pi)


def unit_vectors(points: ArrayLike, d: int | None = None) -> Floats:
    """Points of shape (..., d), scaled to length 1 exactly."""
    array = finite("Points", points)
    if array.ndim == 0 or array.shape[-1] < 2 or d not in (None, array.shape[-1]):
        raise InputError(f"Points must have shape (..., {d or 'd >= 2'}), one a row, got {array.shape}.")
    lengths = np.sqrt(np.einsum("...i,...i", array, array))[..., None]
    if (gap := np.abs(lengths - 1).max(initial=0)) > SLACK:
        raise InputError(f"Points must have length 1, got one that is off by {gap:.3g}. Divide by the norms.")
    return array / lengths


def rows(name: str, values: ArrayLike, count: int) -> Floats:
    """An array of shape (count,) or (count, functions)."""
    array = finite(name, values)
    if array.ndim not in (1, 2) or len(array) != count:
        raise InputError(f"{name} must have shape ({count},) or ({count}, functions), got {array.shape}.")
    return array


def affordable(what: str, entries: float, remedy: str) -> None:
    """Refuse an array of more than MAX_ENTRIES numbers before it is allocated."""
    if entries > MAX_ENTRIES:
        raise InputError(f"{what} would take more than the limit of {MAX_ENTRIES:,} numbers. {remedy}")


def common_shape(first: tuple[int, ...], second: tuple[int, ...], remedy: str) -> tuple[int, ...]:
    """The shape to which two shapes broadcast."""
    try:
        return np.broadcast_shapes(first, second)
    except ValueError:
        raise InputError(f"Expected shapes that broadcast, got {first} and {second}. {remedy}") from None
