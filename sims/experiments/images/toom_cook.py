"""The padded 3×3 convolution of 5×5 maps in 49 products of channel matrices, where the plain one takes 225.

Along one axis, convolving 5 values with 3 taps multiplies two polynomials, and the product, of degree 6, is
fixed by its values at 7 points. So maps and filters are evaluated on a 7×7 grid of points, multiplied point by
point, and interpolated back. Maps are (image, 25, channel) float32 arrays; channels fill the vector lanes.
"""

import functools
from typing import Any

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
_filter_gradient = _on_both_axes(_POWERS[:, :3].T)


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
    return 9 * inputs * outputs + 49 * (2 * (inputs * outputs + _LINE) + TILE * (inputs + outputs))


@functools.cache
def convolution(inputs: int, outputs: int) -> Any:
    """The compiled function (x, w, scale, adjoint, y, finish, terms, slots, weights, partner, dw, scratch).

    It convolves the maps x with scale * w, which is in torch's layout, or with its adjoint. By `finish`, y gets
    the ReLU of the result; the result where `partner` is positive; or the result plus Σ weights[j] *
    terms[slots[j]], of which y may be one. An adjoint takes the gradient x of a convolution's result to that of
    its argument; given the argument as `partner`, it also writes the gradient of w to dw, unless dw is empty.
    """
    I, O, IO = inputs, outputs, inputs * outputs
    accumulators = simd.REGISTERS // 2
    VI, VO = (2 if n % (2 * LANES) == 0 else 1 for n in (I, O))
    RI, RO = accumulators // VI, accumulators // VO
    # In scratch: the taps (9, I, O); at the points, w (49, I, O) and dw (49, O, I), each matrix followed by
    # a line so that they fall into different cache sets; and a tile of x (TILE, 49, I) and y (TILE, 49, O).
    STEP = IO + _LINE
    W, DW, X = (9 * IO + n * 49 * STEP for n in range(3))
    Y = X + TILE * 49 * I

    def convolve(x, w, scale, adjoint, y, finish, terms, slots, weights, partner, dw, scratch):  # type: ignore[no-untyped-def]
        learn = dw.size > 0
        for i in range(I):
            for o in range(O):
                for tap in range(9):
                    entry = w[(i * O + o) * 9 + 8 - tap] if adjoint else w[(o * I + i) * 9 + tap]
                    scratch[tap * IO + i * O + o] = scale * entry
        for c in range(0, IO, LANES):
            store(scratch, strided(W, STEP, 49), c, _evaluate_filter(load(scratch, strided(0, IO, 9), c, 1)))
        if learn:
            for c in range(DW, X, LANES):
                store(scratch, c, 0, zeros(1, 1))

        for first in range(0, len(x), TILE):
            for n in range(TILE):
                for c in range(0, I, LANES):
                    maps = load(x, strided((first + n) * 25 * I + c, I, 25), 0, 1)
                    store(scratch, strided(X + n * 49 * I + c, I, 49), 0, _evaluate_map(maps))
            if learn:
                for n in range(TILE):
                    for c in range(0, O, LANES):
                        maps = load(partner, strided((first + n) * 25 * O + c, O, 25), 0, 1)
                        store(scratch, strided(Y + n * 49 * O + c, O, 49), 0, _interpolate_adjoint(maps))

            for p in range(49):
                xp, yp = X + p * I, Y + p * O
                if learn:
                    for o in range(0, O, RI):
                        for i in range(0, I, VI * LANES):
                            rows = strided(DW + p * STEP + o * I + i, I, RI)
                            sums = load(scratch, rows, 0, VI)
                            for n in range(TILE):
                                left = scalars(scratch, strided(yp + o + n * 49 * O, 1, RI), 0)
                                sums = fma(left, load(scratch, xp + i, n * 49 * I, VI), sums)
                            store(scratch, rows, 0, sums)
                for o in range(0, O, VO * LANES):
                    for n in range(0, TILE, RO):
                        products = zeros(RO, VO)
                        for i in range(I):
                            left = scalars(scratch, strided(xp + n * 49 * I + i, 49 * I, RO), 0)
                            products = fma(left, load(scratch, W + p * STEP + o, i * O, VO), products)
                        store(scratch, strided(yp + n * 49 * O + o, 49 * O, RO), 0, products)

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
                            maps = fma(
                                scalars(weights, j, 0), load(terms, pixels, slots[j] * y.size, 1), maps
                            )
                    store(y, pixels, 0, maps)

        if learn:
            for c in range(0, IO, LANES):
                store(
                    scratch,
                    strided(0, IO, 9),
                    c,
                    _filter_gradient(load(scratch, strided(DW, STEP, 49), c, 1)),
                )
            for i in range(I):
                for o in range(O):
                    for tap in range(9):
                        dw[(i * O + o) * 9 + tap] = scale * scratch[tap * IO + o * I + i]

    convolve.__qualname__ = f"convolve_{I}_{O}"  # a cache file of its own, which processes cannot mix up
    return simd.kernel(convolve)
