"""Bulk samples of a box: uniform ones, and the special configurations at which inequalities tend to break."""

from collections.abc import Iterator

import numpy as np

from sims.support.arrays import Floats
from theory.checker.box import Box

_BATCH = 64


def samples(box: Box, rng: np.random.Generator) -> Iterator[Floats]:
    """An endless stream in which the styles take turns, so that a short run meets each of them."""
    styles = (_uniform, _at_edges, _patterned, _uniform, _near_origin, _nearly_equal, _near_edges, _patterned)
    while True:
        batches = np.stack([style(box, rng) for style in styles], axis=1).reshape(-1, box.size)
        yield from box.snap(np.where(box.label, _labels(box, rng, len(batches)), batches))


def _labels(box: Box, rng: np.random.Generator, count: int) -> Floats:
    """Fresh seeds, and choices dealt in rounds, so that n samples visit all n values of a Choice."""
    labels = box.from_unit(rng.random((count, box.size)))
    for index in np.flatnonzero(box.label & ~box.seed):
        values = int(box.hi[index]) + 1
        rounds = np.tile(np.arange(values), (count // values + 1, 1))
        labels[:, index] = rng.permuted(rounds, axis=1).ravel()[:count]
    return labels


def _small(rng: np.random.Generator, *shape: int) -> Floats:
    """Magnitudes spread over the decades below 1, the first few most often."""
    return 10.0 ** -np.minimum(rng.exponential(2.5, shape), 30)


def _some(box: Box, rng: np.random.Generator) -> Floats:
    """A mask that picks few, many or all of the coordinates of each row."""
    return rng.random((_BATCH, box.size)) < rng.choice([0.3, 0.6, 0.9, 1.0], (_BATCH, 1))


def _uniform(box: Box, rng: np.random.Generator) -> Floats:
    return box.from_unit(rng.random((_BATCH, box.size)))


def _at_edges(box: Box, rng: np.random.Generator) -> Floats:
    lean = rng.choice([0.1, 0.5, 0.5, 0.9], (_BATCH, 1))
    ends = np.where(rng.random((_BATCH, box.size)) < lean, box.lo, box.hi)
    return np.where(_some(box, rng), ends, _uniform(box, rng))


def _near_edges(box: Box, rng: np.random.Generator) -> Floats:
    distance = _small(rng, _BATCH, box.size)
    near = box.from_unit(np.where(rng.random(distance.shape) < 0.5, distance, 1 - distance))
    return np.where(_some(box, rng), near, _uniform(box, rng))


def _near_origin(box: Box, rng: np.random.Generator) -> Floats:
    points = _uniform(box, rng)
    shrink = np.where(rng.random((_BATCH, 1)) < 0.5, _small(rng, _BATCH, 1), _small(rng, _BATCH, box.size))
    shrink *= rng.random(shrink.shape) < 0.85
    return np.where(_some(box, rng), box.origin + shrink * (points - box.origin), points)


def _nearly_equal(box: Box, rng: np.random.Generator) -> Floats:
    points = _uniform(box, rng)
    common = points[np.arange(_BATCH), rng.integers(box.size, size=_BATCH)][:, None]
    common = np.where(rng.random((_BATCH, 1)) < 0.2, 1.0, common)
    spread = _small(rng, _BATCH, 1) * (rng.random((_BATCH, 1)) < 0.8)
    close = common * (1 + spread * rng.standard_normal(points.shape))
    return np.where(_some(box, rng) & (box.lo <= close) & (close <= box.hi), close, points)


def _patterned(box: Box, rng: np.random.Generator) -> Floats:
    points = np.where(rng.random((_BATCH, 1)) < 0.6, _uniform(box, rng), _near_edges(box, rng))
    for slots in box.slots.values():
        if slots.ndim:
            for point in points:
                origin = box.origin[slots]
                point[slots] = origin + _pattern(point[slots] - origin, rng)
    return points


def _pattern(entries: Floats, rng: np.random.Generator) -> Floats:
    """Random entries rearranged into a constant, sorted, sparse, decaying, wavy or low-rank array."""
    position = np.indices(entries.shape).sum(axis=0)
    level, noise = entries.flat[0], _small(rng, 1) * entries * (rng.random() < 0.5)
    match rng.integers(7):
        case 0:
            return level + noise
        case 1:
            return np.sort(entries)[..., :: rng.choice([-1, 1])]
        case 2:
            return np.where(rng.random(entries.shape) < 1.5 / entries.size, entries, noise)
        case 3:
            return level * (1.0 + position) ** -rng.uniform(0, 2) + noise
        case 4:
            return level * np.sin(np.pi * (rng.random() ** 2 * position + rng.random())) + noise
        case 5:
            return np.where(rng.random(entries.shape) < rng.random(), level, entries.flat[-1]) + noise
    if entries.ndim == 2 and rng.random() < 0.5:
        return entries[:, :1] * rng.uniform(-1, 1, entries.shape[1]) + noise
    return entries * np.eye(*entries.shape) + noise if entries.ndim == 2 else level * rng.random() ** position
