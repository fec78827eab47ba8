"""The padded 3×3 convolution of 5×5 maps in 49 products of channel matrices, where the plain one takes 225.

Along one axis, convolving 5 values with 3 taps multiplies two polynomials, and the product, of degree 6, is
fixed by its values at 7 points. So maps and filters are evaluated on a 7×7 grid, multiplied point by point,
and interpolated back. Maps are (image, 25, channel) float32 arrays; channels fill the vector lanes.
"""

import functools
from typing import Any, no_type_check

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sims.experiments import simd
from sims.experiments.simd import LANES, fma, load, scalars, store, strided, zeros
from sims.support.arrays import Floats

TILE = 16
"""Images transformed at a time. The numbers of images and of channels are multiples of it."""
RELU, GATE, SUM = range(3)
"""What becomes of a convolution's result: see `convolution`."""

# Within 10% of the symmetric points that amplify rounding least; 0, ±1/2, ±1, ±2 amplify it 1.5 times more.
_POWERS = np.vander([0, 1 / 2, -1 / 2, 5 / 4, -5 / 4, 3, -3], increasing=True)
_INTERPOLATION = np.linalg.inv(_POWERS)[1:6].round(14)
_LINE = 16  # floats in a cache line


def _dot(builder: Any, coefficients: Floats, registers: list[Any]) -> Any:
    total = None
    for coefficient, register in zip(coefficients, registers, strict=True):
        if coefficient:
            factor = ir.Constant(register.type, [float(coefficient)] * LANES)
            term = builder.fmul(register, factor, flags=["contract"])
            total = term if total is None else builder.fadd(total, term, flags=["contract"])
    return total


def _product(builder: Any, matrix: Floats, x: list[Any]) -> list[Any]:
    """matrix @ x, where the points index the rows or the columns. Opposite points share half of the work."""
    pairs = (1, 3, 5)
    if len(matrix) == len(_POWERS):
        y = [_dot(builder, matrix[0], x)]
        for p in pairs:
            even, odd = (_dot(builder, _part(matrix[p], matrix[p + 1], sign), x) for sign in (1, -1))
            y += [builder.fadd(even, odd), builder.fsub(even, odd)]
        return y
    folded = [x[0], *(fold(x[p], x[p + 1]) for p in pairs for fold in (builder.fadd, builder.fsub))]
    parts = [matrix[:, 0], *(_part(matrix[:, p], matrix[:, p + 1], sign) for p in pairs for sign in (1, -1))]
    return [_dot(builder, row, folded) for row in np.transpose(parts)]


def _part(at_point: Floats, at_opposite: Floats, sign: int) -> Floats:
    return (at_point + sign * at_opposite).round(12) / 2


def _on_both_axes(matrix: Floats) -> Any:
    """The operation X ↦ matrix @ X @ matrix.T, on a square that is flattened into the rows of a block."""
    m, n = matrix.shape

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x = cgutils.unpack_tuple(builder, args[0], n * n)
        columns = [_product(builder, matrix, x[j::n]) for j in range(n)]
        rows = [_product(builder, matrix, list(row)) for row in zip(*columns, strict=True)]
        return cgutils.pack_array(builder, [entry for row in rows for entry in row])

    return intrinsic(lambda typing, square: (simd.Block(m * m, 1)(square), code))


_evaluate_map = _on_both_axes(_POWERS[:, :5])
_evaluate_filter = _on_both_axes(_POWERS[:, 2::-1])  # reversed, since torch correlates
_interpolate = _on_both_axes(_INTERPOLATION)
_interpolate_adjoint = _on_both_axes(_INTERPOLATION.T)
_filter_gradient = _on_both_axes(_POWERS[:, :3].T)  # an adjoint's taps are reversed once more


@intrinsic
def _prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Ask for the line at a flat position to be brought into the second-level cache."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        operands = [builder.bitcast(address, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 2, 1))]
        shape = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0"), operands)

    return types.none(array, position), code


def scratch_size(inputs: int, outputs: int) -> int:
    """The floats of scratch space that `convolution(inputs, outputs)` needs."""
    return (9 + 2 * 49) * (inputs * outputs + _LINE) + 49 * TILE * (inputs + outputs)


@functools.cache
def convolution(inputs: int, outputs: int) -> Any:
    """Compile (x, w, scale, adjoint, y, finish, terms, slots, weights, partner, dw, scratch) -> None.

    It convolves the maps x with scale * w (flat, in torch's order), or applies the adjoint of that. By
    `finish`, y gets the ReLU of the result; the result where `partner` is positive; or the result plus
    Σ weights[j] * terms[slots[j]], of which y may be one. An adjoint takes the gradient x of a convolution's
    result to that of its argument. Unless dw is empty it also writes the gradient of w there, for which
    `partner` must be that argument. No size is checked.
    """
    I, O, IO = inputs, outputs, inputs * outputs
    # Products are summed in half of the registers: R rows of V vectors, which run along I or along O.
    VI, VO = (2 if n % (2 * LANES) == 0 else 1 for n in (I, O))
    RI, RO = (simd.REGISTERS // 2 // V for V in (VI, VO))
    # Scratch holds the taps (9, I, O); w (49, I, O) and dw (49, O, I) at the points; and there too a tile of
    # x (TILE, 49, I) and of y (TILE, 49, O). A line after each matrix spreads them over the cache's sets.
    STEP = IO + _LINE
    W, DW, X = ((9 + n * 49) * STEP for n in range(3))
    Y = X + TILE * 49 * I

    @no_type_check
    def convolve(x, w, scale, adjoint, y, finish, terms, slots, weights, partner, dw, scratch):
        learn = dw.size > 0

        def prepare_filters():
            row, column, corner, sense = (9 * O, 9, 8, -1) if adjoint else (9, 9 * I, 0, 1)
            for i in range(I):
                for o in range(O):
                    for tap in range(9):
                        entry = w[np.uintp(i * row + o * column + corner + sense * tap)]
                        scratch[tap * STEP + i * O + o] = np.float32(scale) * entry
            for c in range(0, IO, LANES):
                taps = load(scratch, strided(c, STEP, 9), 0, 1)
                store(scratch, strided(W + c, STEP, 49), 0, _evaluate_filter(taps))
            for c in range(DW, X if learn else DW, LANES):
                store(scratch, c, 0, zeros(1, 1))

        def transform_tile(first):
            for n in range(TILE):
                for c in range(0, I, LANES):
                    maps = load(x, strided((first + n) * 25 * I + c, I, 25), 0, 1)
                    store(scratch, strided(X + n * 49 * I + c, I, 49), 0, _evaluate_map(maps))
            for n in range(TILE if learn else 0):  # y's place is free until `multiply` fills it
                for c in range(0, O, LANES):
                    maps = load(partner, strided((first + n) * 25 * O + c, O, 25), 0, 1)
                    store(scratch, strided(Y + n * 49 * O + c, O, 49), 0, _interpolate_adjoint(maps))

        def add_to_gradient(p):
            for o in range(0, O, RI):
                for i in range(0, I, VI * LANES):
                    rows = strided(DW + p * STEP + o * I + i, I, RI)
                    sums = load(scratch, rows, 0, VI)
                    for n in range(TILE):
                        left = scalars(scratch, strided(Y + (n * 49 + p) * O + o, 1, RI), 0)
                        sums = fma(left, load(scratch, X + (n * 49 + p) * I, i, VI), sums)
                    store(scratch, rows, 0, sums)

        def fetch_ahead(first, done):
            """While a block is multiplied, fetch its share of the maps that the next transforms touch."""
            start, stop = done * 25 // 49, (done + RO * VO * LANES) * 25 // 49
            for c in range(first * 25 * O + start, first * 25 * O + stop, _LINE):
                _prefetch(y, c)
                if learn or finish == GATE:
                    _prefetch(partner, c + learn * TILE * 25 * O)
                for slot in slots:
                    _prefetch(terms, slot * y.size + c)
            for c in range(start * I // O, stop * I // O, _LINE):
                _prefetch(x, (first + TILE) * 25 * I + c)

        def multiply(first, p):
            for o in range(0, O, VO * LANES):
                for n in range(0, TILE, RO):
                    fetch_ahead(first, (p * O + o) * TILE + n * VO * LANES)
                    sums = zeros(RO, VO)
                    for i in range(I):
                        left = scalars(scratch, strided(X + (n * 49 + p) * I + i, 49 * I, RO), 0)
                        sums = fma(left, load(scratch, W + p * STEP + i * O, o, VO), sums)
                    store(scratch, strided(Y + (n * 49 + p) * O + o, 49 * O, RO), 0, sums)

        def finish_tile(first):
            for n in range(TILE):
                for c in range(0, O, LANES):
                    pixels = strided((first + n) * 25 * O + c, O, 25)
                    maps = _interpolate(load(scratch, strided(Y + n * 49 * O + c, O, 49), 0, 1))
                    if finish == RELU:
                        maps = simd.relu(maps)
                    elif finish == GATE:
                        maps = simd.where_positive(load(partner, pixels, 0, 1), maps)
                    else:
                        for j in range(len(slots)):
                            term = load(terms, pixels, slots[j] * y.size, 1)
                            maps = fma(scalars(weights, j, 0), term, maps)
                    store(y, pixels, 0, maps)

        def write_gradient():
            for c in range(0, IO, LANES):
                points = load(scratch, strided(DW + c, STEP, 49), 0, 1)
                store(scratch, strided(c, STEP, 9), 0, _filter_gradient(points))
            for i in range(I):
                for o in range(O):
                    for tap in range(9):
                        dw[(i * O + o) * 9 + tap] = np.float32(scale) * scratch[tap * STEP + o * I + i]

        prepare_filters()
        for first in range(0, len(x), TILE):
            transform_tile(first)
            for p in range(49):
                if learn:
                    add_to_gradient(p)
                multiply(first, p)
            finish_tile(first)
        if learn:
            write_gradient()

    convolve.__qualname__ = f"convolve_{I}_{O}"  # a cache file of its own, which processes cannot mix up
    return simd.kernel(convolve)
