"""Full-batch gradient descent on the CPU, with thousands of steps in one compiled call.

The points are cut into tiles of neighbours, and a tile goes forward and backward while it is in the cache.
A layer's tile is a matrix (1 + units + 1, TILE). Row 0 holds ones, which makes the bias a weight like any
other, and the last row holds zeros, to fill up incomplete blocks. On the way back, gradients overwrite it.

Close points switch off much the same ReLUs. A unit that is zero on a whole tile adds exactly nothing to any
later product, so each layer lists the others: [0, its active units, the row of zeros a few times].
"""

from typing import Any

import numba
import numpy as np

from sims.experiments import simd
from sims.experiments.rates.problem import DRAWS, Network, Trial
from sims.experiments.simd import LANES, kernel
from sims.support.arrays import Floats

VECTORS = 5  # so that a tile holds whole groups of DRAWS points
TILE = VECTORS * LANES
GROUPS = TILE // DRAWS
ROWS = simd.REGISTERS // 8  # units computed at once
COLUMNS = 4  # inputs whose weight gradients are computed at once
BURST = 10**10  # weights times points times steps between two chances for Ctrl-C

_inlined: Any = numba.njit(forceinline=True, _nrt=False)


def descend(trial: Trial, steps: int, learning_rate: float) -> Network:
    """The network after `steps` steps on the trial's training loss."""
    N, draws, dim = trial.x.shape
    depth = len(trial.network)
    units = -(-len(trial.network[0]) // ROWS) * ROWS
    sizes = np.array([dim, *[units] * (depth - 1), 1]) + 2
    starts = np.cumsum([0, *(sizes[1:] * sizes[:-1])])
    weights = simd.aligned_zeros(starts[-1])
    network = []
    for l, initial in enumerate(trial.network):
        matrix = weights[starts[l] : starts[l + 1]].reshape(-1, sizes[l])
        network.append(matrix[1 : 1 + len(initial), : initial.shape[1]])
        network[l][:] = initial

    order = _neighbours_first(trial.x.mean(axis=1), TILE // draws)
    ones = np.ones((N, draws, 1), np.float32)
    x = _tiled(np.concatenate([ones, trial.x[order], 0 * ones], axis=2))
    minus_y = _tiled(-trial.y[order, :, None])[:, 0]
    # One array holds a tile for each layer and then all tiles of points, so that a position can name either.
    tiles = np.roll(np.cumsum([0, *sizes[1:]]) * TILE, 1)
    values = simd.aligned_zeros(tiles[0] + x.size)
    values[tiles[0] :] = x.ravel()
    values[tiles[1:, None] + np.arange(TILE)] = 1
    active = np.tile(np.arange(sizes.max() + COLUMNS).clip(max=dim + 1), (depth, 1))
    layout = (sizes, starts, tiles, active, np.full(depth, dim + 1))
    rate = np.float32(2 * learning_rate / (N * draws**2))
    gradient = simd.aligned_zeros(weights.size)
    burst = max(1, BURST // (weights.size * minus_y.size))
    for done in range(0, steps, burst):
        _descend(weights, gradient, values, minus_y, layout, draws, rate, min(burst, steps - done))
    return [layer.copy() for layer in network]


def _neighbours_first(points: Floats, size: int) -> Any:
    """An order of the points in which each run of `size` is a leaf of a k-d tree."""
    if len(points) <= size:
        return np.arange(len(points))
    order = np.argsort(points[:, np.ptp(points, axis=0).argmax()], kind="stable")
    halves = np.split(order, [-(-len(points) // (2 * size)) * size])
    return np.concatenate([half[_neighbours_first(points[half], size)] for half in halves])


def _tiled(groups: Floats) -> Floats:
    """(N, draws, rows) as (tiles, rows, TILE), one draw after another. Zeros fill up the last tile."""
    N, draws, rows = groups.shape
    size = TILE // draws
    filled = np.pad(groups, [(0, -N % size), (0, 0), (0, 0)]).reshape(-1, size, draws, rows)
    return np.ascontiguousarray(filled.transpose(0, 3, 2, 1).reshape(-1, rows, TILE))


@kernel
def _descend(
    weights: Floats,
    gradient: Floats,
    values: Floats,
    minus_y: Floats,
    layout: Any,
    draws: int,
    rate: Any,
    steps: int,
) -> None:
    """Layer l maps the tile at tiles[l], of sizes[l] rows, to the next, by the matrix at starts[l]."""
    sizes, _, tiles, active, _ = layout
    last, points = len(active) - 1, tiles[0]
    for _step in range(steps):
        for t in range(len(minus_y)):
            tiles[0] = points + t * sizes[0] * TILE
            for l in range(last):
                _forward(weights, values, layout, l)
            _output_layer(weights, gradient, values, layout, minus_y[t], draws)
            for l in range(last - 1, -1, -1):
                _backward(weights, gradient, values, layout, l)
        for i in range(len(weights)):
            weights[i] -= rate * gradient[i]
            gradient[i] = 0
    tiles[0] = points


@_inlined
def _forward(weights: Floats, values: Floats, layout: Any, l: int) -> None:
    """Fill the tile after layer l, and list its active units."""
    sizes, starts, tiles, active, counts = layout
    size, start, source, tile, spare = sizes[l], starts[l], tiles[l], tiles[l + 1], sizes[l + 1] - 1
    inputs, found, count = active[l, : counts[l]], active[l + 1], 1
    for i in range(1, spare, ROWS):
        a = simd.relu(
            _combine(weights, simd.strided(start + i * size, size, ROWS), 1, values, source, inputs)
        )
        simd.store(values, simd.strided(tile + i * TILE, TILE, ROWS), 0, a)
        alive = simd.nonzero_rows(a)
        for r in range(ROWS):
            found[np.uintp(count)] = i + r
            count += alive[r]
    for r in range(COLUMNS):
        found[count + r] = spare
    counts[l + 1] = count


@_inlined
def _output_layer(
    weights: Floats, gradient: Floats, values: Floats, layout: Any, minus_y: Floats, draws: int
) -> None:
    """There and back through the last layer. Each point's residual is the sum of f - y over its group."""
    sizes, starts, tiles, active, counts = layout
    l = len(active) - 1
    row, below, above, inputs = (starts[l] + sizes[l],), tiles[l], tiles[l + 1] + TILE, active[l, : counts[l]]
    errors = simd.add(_combine(weights, row, 1, values, below, inputs), simd.load(minus_y, 0, 0, VECTORS))
    present = simd.load(values, tiles[0], 0, VECTORS)  # the ones of the input, 0 where a tile is filled up
    simd.store(values, above, 0, simd.multiply(errors, present))
    if draws == DRAWS:
        groups = values[above : above + TILE]
        for s in range(GROUPS):
            total = groups[s]
            for j in range(1, DRAWS):
                total += groups[j * GROUPS + s]
            for j in range(DRAWS):
                groups[j * GROUPS + s] = total

    _add_gradient(gradient, row, values, (above,), below, active[l], len(inputs))
    residuals = simd.load(values, above, 0, VECTORS)
    for at in range(1, len(inputs)):
        k = inputs[at]
        _through_relu(values, below + k * TILE, simd.multiply(simd.scalars(weights, row, k), residuals))


@_inlined
def _backward(weights: Floats, gradient: Floats, values: Floats, layout: Any, l: int) -> None:
    """Add a tile's share to the gradient of layer l, and pull the loss's gradient back through the layer."""
    sizes, starts, tiles, active, counts = layout
    size, start, below, above = sizes[l], starts[l], tiles[l], tiles[l + 1]
    inputs, outputs = active[l], active[l + 1]
    for at in range(1, counts[l + 1], ROWS):
        rows, deltas = (
            simd.listed(outputs, at, ROWS, start, size),
            simd.listed(outputs, at, ROWS, above, TILE),
        )
        _add_gradient(gradient, rows, values, deltas, below, inputs, counts[l])
    if l > 0:
        for at in range(1, counts[l], ROWS):
            columns = simd.listed(inputs, at, ROWS, start, 1)
            pulled = _combine(weights, columns, size, values, above, outputs[1 : counts[l + 1]])
            _through_relu(values, simd.listed(inputs, at, ROWS, below, TILE), pulled)


@_inlined
def _combine(weights: Floats, rows: Any, stride: int, values: Floats, tile: int, units: Any) -> Any:
    """The sum over k in `units` of weights[rows + stride * k] times row k of a tile."""
    total = simd.zeros(rows, VECTORS)
    for at in range(len(units)):
        k = units[at]
        total = simd.fma(
            simd.scalars(weights, rows, stride * k), simd.load(values, tile, k * TILE, VECTORS), total
        )
    return total


@_inlined
def _through_relu(values: Floats, rows: Any, pulled: Any) -> None:
    simd.store(values, rows, 0, simd.where_positive(simd.load(values, rows, 0, VECTORS), pulled))


@_inlined
def _add_gradient(
    gradient: Floats, rows: Any, values: Floats, deltas: Any, tile: int, inputs: Any, count: int
) -> None:
    """Add to gradient[rows + k] the dot products of the rows at `deltas` with each listed row k of a tile."""
    for at in range(0, count, COLUMNS):
        sources = simd.listed(inputs, at, COLUMNS, tile, TILE)
        total = simd.zeros(rows, COLUMNS)
        for s in range(0, TILE, LANES):
            a = simd.transposed(simd.load(values, sources, s, 1))
            total = simd.fma(simd.load(values, deltas, s, 1), a, total)
        simd.add_totals(gradient, rows, simd.listed(inputs, at, COLUMNS, 0, 1), total)
