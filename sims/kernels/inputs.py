"""Argument checks that kernels, random features and lifting matrices share."""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from sims.support.arrays import Floats
from sims.support.errors import InputError

MOST_ENTRIES = 2**29
"""The largest array that is built: 4 GiB of float64."""


def require_positive(name: str, value: float, *, zero: bool = False, infinite: bool = False) -> None:
    """Refuse anything but a positive finite number; `zero` and `infinite` admit the ends."""
    if not (
        isinstance(value, (float, Real))
        and (0 < value < math.inf or (zero and value == 0) or (infinite and value == math.inf))
    ):
        interval = f"{'[' if zero else '('}0, inf{']' if infinite else ')'}"
        raise InputError(f"Expected {name} to be a number in {interval}, got {value!r}.")


def require_count(name: str, value: int, least: int = 1) -> None:
    """Refuse anything but an integer of at least `least`."""
    if not (isinstance(value, (int, Integral)) and value >= least):
        raise InputError(f"Expected {name} to be an integer of at least {least}, got {value!r}.")


def require_room(what: str, *shape: int, remedy: str = "Work in blocks.") -> None:
    """Refuse an array of more than `MOST_ENTRIES` entries before it is allocated."""
    if math.prod(map(int, shape)) > MOST_ENTRIES:
        raise InputError(f"Expected {what} of at most {MOST_ENTRIES} entries, got shape {shape}. {remedy}")


def as_distances(r: ArrayLike) -> Floats:
    """`r` as a float64 array of distances. Infinity is a distance, NaN is not."""
    r = _as_floats("r", r)
    if not (r >= 0).all():
        raise InputError(f"Expected distances r >= 0, got {r[~(r >= 0)].flat[0]}. Pass |z - y|.")
    return r


def as_points(name: str, z: ArrayLike, q: int | None = None) -> Floats:
    """`z` as a finite float64 array of shape (..., n, q), with one point a row."""
    z = _as_floats(name, z)
    if z.ndim < 2 or z.size == 0 or q not in (None, z.shape[-1]):
        raise InputError(
            f"Expected {name} of shape (..., n, {q or 'q'}) with no empty axis, got {z.shape}. "
            "Put one point in each row."
        )
    if np.count_nonzero(np.isfinite(z)) < z.size:  # on small arrays, a third of the time of all()
        raise InputError(f"Expected finite entries in {name}, got NaN or infinity. Remove those rows.")
    return z


def as_point_pair(z: ArrayLike, y: ArrayLike | None, q: int | None = None) -> tuple[Floats, Floats]:
    """Two sets of points whose table of pairs fits in memory. Without `y`, the same array twice."""
    z = as_points("z", z, q)
    y = z if y is None else as_points("y", y, z.shape[-1])
    require_room("a Gram matrix", *table_shape(z, y))
    return z, y


def table_shape(z: Floats, y: Floats) -> tuple[int, ...]:
    """The shape (..., n, m) of a table over the pairs of two sets of points."""
    try:
        batch = () if z.ndim == y.ndim == 2 else np.broadcast_shapes(z.shape[:-2], y.shape[:-2])
    except ValueError:
        raise InputError(f"Expected leading axes that broadcast, got z {z.shape} and y {y.shape}.") from None
    return (*batch, z.shape[-2], y.shape[-2])


def _as_floats(name: str, values: ArrayLike) -> Floats:
    try:
        return np.asarray(values).astype(float, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"Expected {name} to be an array of real numbers: {error}") from None
