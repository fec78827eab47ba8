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

MAX_DIMENSION = 10**4
"""Beyond it, the exact harmonic counts and the loops over coordinates take minutes."""

SLACK = 1e-6
"""How far rounding, in single precision too, may move a point off the sphere or a cosine past 1."""


def whole(name: str, value: int, least: int = 0) -> int:
    """`value` as an int of at least `least`."""
    if not (type(value) is int or isinstance(value, np.integer)) or value < least:
        raise InputError(f"{name} must be an integer of at least {least}, got {value!r}.")
    return int(value)


def dimension(d: int) -> int:
    """The ambient dimension as an int."""
    d = whole("d (the ambient dimension: 2 for the circle, 3 for the usual sphere)", d, 2)
    if d > MAX_DIMENSION:
        raise InputError(f"d must be at most the limit of {MAX_DIMENSION:,}, got {d:,}.")
    return d


def real(name: str, value: float, above: float = -math.inf) -> float:
    """`value` as one finite float, greater than `above`."""
    # A float passes without the slow abstract check. An integer can be too large to become one.
    is_number = isinstance(value, float) or (
        isinstance(value, numbers.Real)
        and not isinstance(value, bool)
        and not (isinstance(value, int) and abs(value) > 10**308)
    )
    if not (is_number and above < float(value) < math.inf):
        bound = f" above {above:g}" if above > -math.inf else ""
        raise InputError(f"{name} must be one finite number{bound}, got {value!r}.")
    return float(value)


def width(name: str, value: float) -> float:
    """A kernel's time or width, large enough that its powers do not overflow."""
    if (value := real(name, value, 0)) < 1e-100:
        raise InputError(f"{name} must be at least 1e-100, got {value!r}.")
    return value


def rectangular(name: str, values: ArrayLike) -> Floats:
    """An array within the size limit, which a broadcast view can exceed without having taken any memory."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must form an array, got rows of different lengths.") from None
    if array.size > MAX_ENTRIES:
        affordable(f"{name}, of shape {array.shape},", array.size, "Pass them in batches.")
    return array


def degrees(degree: ArrayLike, name: str = "A degree") -> Floats:
    """An array of integers from 0 up."""
    array = rectangular(name, degree)
    if array.size and (array.dtype.kind not in "iu" or array.astype(np.int64, copy=False).min() < 0):
        raise InputError(f"{name} must be an integer of at least 0 and below 2^63, got {degree!r}.")
    return array.astype(np.int64)


def finite(name: str, values: ArrayLike) -> Floats:
    """A float64 array with no NaN or infinity."""
    array = rectangular(name, values)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be real numbers, got an array of {array.dtype}.")
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, got NaN or infinity.")
    return array.astype(float, copy=False)


def within(name: str, values: ArrayLike, low: float, high: float) -> Floats:
    """A float64 array in [low, high]. What rounding has pushed outside is put on the boundary."""
    array = rectangular(name, values)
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


def lengths(vectors: Floats) -> Floats:
    """Euclidean lengths along the last axis, several times faster than `np.linalg.norm` when it is short."""
    return np.sqrt(np.einsum("...i,...i", vectors, vectors))


def unit_vectors(points: ArrayLike, d: int | None = None) -> Floats:
    """Points of shape (..., d), scaled to length 1 exactly."""
    array = finite("Points", points)
    if array.ndim == 0 or array.shape[-1] < 2 or d not in (None, array.shape[-1]):
        raise InputError(f"Points must have shape (..., {d or 'd >= 2'}), one a row, got {array.shape}.")
    length = lengths(array)[..., None]
    if (gap := np.abs(length - 1).max(initial=0)) > SLACK:
        raise InputError(f"Points must have length 1, got one that is off by {gap:.3g}. Divide by the norms.")
    return array / length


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
