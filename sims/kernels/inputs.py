"""Argument checks that kernels, random features and lifting matrices share."""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from sims.support.arrays import Floats
from sims.support.errors import InputError

MOST_ENTRIES = 2**29
"""The largest array that is built: 4 GiB of float64."""

MOST_STEPS = 10**7
"""The longest run of gradient descent or of Euler steps."""


def require_positive(name: str, value: float, *, zero: bool = False, infinite: bool = False) -> None:
    """Refuse anything but a positive finite number; `zero` and `infinite` admit the ends."""
    if not (
        isinstance(value, (float, Real))
        and (0 < value < math.inf or (zero and value == 0) or (infinite and value == math.inf))
    ):
        interval = f"{'[' if zero else '('}0, inf{']' if infinite else ')'}"
        raise InputError(f"Expected {name} to be a number in {interval}, got {value!r}.")


def require_count(name: str, value: int, least: int = 1, most: float = 1e300) -> None:
    """Refuse anything but an integer from `least` to `most`."""
    if not (isinstance(value, (int, Integral)) and least <= value <= most):
        raise InputError(f"Expected {name} to be an integer from {least} to {most:g}, got {value!r}.")


def require_instance(name: str, value: object, kind: type) -> None:
    """Refuse an object of another class."""
    if not isinstance(value, kind):
        raise InputError(f"Expected {name} to be a {kind.__name__}, got {type(value).__name__}.")


def require_room(what: str, *shape: int, remedy: str = "Work in blocks.") -> None:
    """Refuse an array of more than `MOST_ENTRIES` entries before it is allocated."""
    if math.prod(map(int, shape)) > MOST_ENTRIES:
        raise InputError(f"Expected {what} of at most {MOST_ENTRIES} entries, got shape {shape}. {remedy}")


def as_distances(r: ArrayLike) -> Floats:
    """`r` as a float64 array of distances. Infinity is a distance, NaN is not."""
    r = as_floats("r", r)
    if not (r >= 0).all():
        raise InputError(f"Expected distances r >= 0, got {r[~(r >= 0)].flat[0]}. Pass |z - y|.")
    return r


def as_points(name: str, z: ArrayLike, q: int | None = None) -> Floats:
    """`z` as a finite float64 array of shape (..., n, q), with one point a row."""
    z = as_floats(name, z)
    if z.ndim < 2 or z.size == 0 or q not in (None, z.shape[-1]):
        raise InputError(
            f"Expected {name} of shape (..., n, {q or 'q'}) with no empty axis, got {z.shape}. "
            "Put one point in each row."
        )
    if np.count_nonzero(np.isfinite(z)) < z.size:  # on small arrays, a third of the time of all()
        raise InputError(f"Expected finite entries in {name}, got NaN or infinity. Remove those rows.")
    return z


def as_matrix(name: str, z: ArrayLike, q: int | None = None) -> Floats:
    """`as_points`, with no leading axes."""
    z = as_points(name, z, q)
    if z.ndim != 2:
        raise InputError(f"Expected {name} with two axes, got shape {z.shape}. Put one point in each row.")
    return z


def as_vector(name: str, values: ArrayLike, *, positive: bool = False) -> Floats:
    """`values` as a finite float64 array of shape (n,), with n >= 1."""
    values = as_floats(name, values)
    if values.ndim != 1 or not values.size:
        raise InputError(f"Expected {name} of shape (n,) with n >= 1, got {values.shape}.")
    valid = (values > (0 if positive else -math.inf)) & (values < math.inf)
    if not valid.all():
        kind = "positive and finite" if positive else "finite"
        raise InputError(f"Expected {kind} entries in {name}, got {values[~valid][0]}.")
    return values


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


def as_floats(name: str, values: ArrayLike) -> Floats:
    """`values` as a float64 array. Text and complex numbers are refused."""
    try:
        return np.asarray(values).astype(float, casting="same_kind", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"Expected {name} to be an array of real numbers: {error}") from None
