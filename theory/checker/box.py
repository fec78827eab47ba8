"""All parameters of a claim as one vector in a box, which is what samplers and optimisers move."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import numpy as np

from sims.support.arrays import Floats
from sims.support.errors import InputError
from theory.checker.spaces import Choice, Seed, Space, largest_shape

# On a linear axis, smaller fractions of the range count as zero: their powers would underflow.
_NEGLIGIBLE = 1e-40


class Box:
    """A point holds the parameters' own values, an index for a Choice, and arrays at their largest shape."""

    def __init__(self, spaces: Mapping[str, Space]) -> None:
        self.spaces = dict(spaces)
        self.shapes = {name: largest_shape(name, spaces) for name in spaces}
        self.slots: dict[str, Floats] = {}
        owners: list[Space] = []
        for name, shape in self.shapes.items():
            self.slots[name] = len(owners) + np.arange(math.prod(shape)).reshape(shape)
            owners += [spaces[name]] * math.prod(shape)
        self.size = len(owners)
        self.lo = np.array([space.axis.lo for space in owners], dtype=float)
        self.hi = np.array([space.axis.hi for space in owners], dtype=float)
        self.log = np.array([space.axis.log for space in owners], dtype=bool)
        self.real = np.array([space.axis.values == "real" for space in owners], dtype=bool)
        self.label = np.array([space.axis.values == "label" for space in owners], dtype=bool)
        self.seed = np.array([isinstance(space, Seed) for space in owners], dtype=bool)
        self.origin = np.clip(0.0, self.lo, self.hi)
        self._tiny = np.where(self.real & (self.origin == 0), _NEGLIGIBLE * (self.hi - self.lo), 0)
        margin = np.where(self.real, 0, 0.4999)  # so that rounding gives the end values their share
        self._start = self._warp(self.lo - margin)
        self._width = self._warp(self.hi + margin) - self._start

    def _warp(self, point: Floats) -> Floats:
        return np.log(point, out=np.array(point, dtype=float), where=self.log)

    def to_unit(self, point: Floats) -> Floats:
        return (self._warp(point) - self._start) / self._width

    def from_unit(self, unit: Floats) -> Floats:
        """Points for rows of coordinates in [0, 1]; 0 and 1 give the ends exactly."""
        warped = self._start + np.minimum(unit, 1) * self._width
        point = np.exp(warped, out=warped, where=self.log)
        return self.snap(np.where(unit <= 0, self.lo, np.where(unit >= 1, self.hi, point)))

    def snap(self, point: Floats) -> Floats:
        """The nearest point of the box, with whole numbers where they belong."""
        point = np.minimum(np.maximum(point, self.lo), self.hi)
        return np.where(self.real, point * (np.abs(point) >= self._tiny), np.rint(point)) + 0.0

    def used(self, name: str, point: Floats) -> Floats:
        """The indices in `point` of the entries that parameter `name` has there."""
        shape = self.spaces[name].shape
        if not shape:
            return self.slots[name]
        return self.slots[name][
            tuple(slice(int(point[self.slots[n]]) if isinstance(n, str) else n) for n in shape)
        ]

    def active(self, point: Floats) -> Floats:
        """The indices of the coordinates that matter at `point` and have room to move."""
        indices = np.concatenate([self.used(name, point).ravel() for name in self.spaces])
        return indices[self.lo[indices] < self.hi[indices]]

    def arguments(self, point: Floats) -> dict[str, Any]:
        """What the claim is called with."""
        return {name: space.value(point[self.used(name, point)]) for name, space in self.spaces.items()}

    def params(self, point: Floats) -> dict[str, Any]:
        """The arguments as plain JSON values."""
        params = self.arguments(point)
        for name, space in self.spaces.items():
            if isinstance(space, Choice):
                params[name] = space.labels[int(point[self.slots[name]])]
            elif isinstance(params[name], np.ndarray):
                params[name] = params[name].tolist()
        return params

    def point(self, params: Mapping[str, Any]) -> Floats:
        """The inverse of `params`. The point may lie outside the box: ask `contains`."""
        if set(params) != set(self.spaces):
            raise InputError(f"expected the parameters {list(self.spaces)}, got {list(params)}")
        point = self.origin.copy()
        for name in sorted(self.spaces, key=lambda name: len(self.shapes[name])):  # lengths before arrays
            space = self.spaces[name]
            try:
                coordinates, slots = space.coordinates(params[name]), self.used(name, point)
                whole = space.axis.values == "real" or np.all(coordinates % 1 == 0)
                fits = whole and coordinates.shape == slots.shape and np.isfinite(coordinates).all()
            except (TypeError, ValueError, OverflowError):
                fits = False
            if not fits:
                raise InputError(f"{name} must be a value of {space}, got {params[name]!r}")
            point[slots] = coordinates
        return point

    def contains(self, point: Floats) -> bool:
        return bool(np.all((self.lo <= point) & (point <= self.hi)))

    def count(self) -> float:
        """How many points there are."""
        return math.inf if self.real.any() else math.prod((self.hi - self.lo + 1).tolist())

    def every_point(self) -> Iterator[Floats]:
        ranges = (range(int(lo), int(hi) + 1) for lo, hi in zip(self.lo, self.hi, strict=True))
        return (np.array(values, dtype=float) for values in product(*ranges))
