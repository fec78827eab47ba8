"""Blocks of float32 vector registers for numba: the vocabulary of the fused training steps.

A block has a shape (rows, vectors) that is known at compile time, and each entry is one register of `LANES`
floats. Blocks broadcast against each other as NumPy arrays do. A register-blocked matrix product reads

    rows = strided(i * K, K, 4)
    c = zeros(4, 2)
    for k in range(K):
        c = fma(scalars(A, rows, k), load(B, k * N, j, 2), c)
    store(C, strided(i * N, N, 4), j, relu(c))

Arrays are C-contiguous float32 of any dimension, addressed by flat position. `rows` is one position or a
tuple of them, and `column` is added to each. Counts are constants. Nothing is checked against an array's end.
"""

import hashlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

from sims.support.arrays import Floats
from sims.support.compiling import cached_njit

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
LANES = 16 if "+avx512f" in _FEATURES else 8 if "+avx" in _FEATURES else 4
"""Floats in one register of the processor that numba compiles for."""
REGISTERS = 32 if "+avx512f" in _FEATURES or "+neon" in _FEATURES else 16
"""Vector registers. A loop whose blocks need more is still right, but slower."""

_REGISTER = ir.VectorType(ir.FloatType(), LANES)
_ZERO = ir.Constant(_REGISTER, None)
_INT32 = ir.IntType(32)
_operation = intrinsic(prefer_literal=True)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing."""
    # numba notices a change to the function's own file, but not to this one.
    edition = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    return cached_njit(f"kernels-{edition}", nogil=True, error_model="numpy", _nrt=False)(function)


def aligned_zeros(*shape: int) -> Floats:
    """A float32 array that starts on a cache line, so that no register straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + 16, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


class Block(types.Type):
    """The numba type of `rows` by `vectors` registers."""

    def __init__(self, rows: int, vectors: int) -> None:
        self.rows, self.vectors = rows, vectors
        self.entries = [(r, v) for r in range(rows) for v in range(vectors)]
        super().__init__(f"Block({rows}, {vectors})")


@register_model(Block)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block: Block) -> None:
        super().__init__(manager, block, ir.ArrayType(_REGISTER, len(block.entries)))


def _entry(builder: Any, block: Block, value: Any, r: int, v: int) -> Any:
    return builder.extract_value(value, r % block.rows * block.vectors + v % block.vectors)


def _shuffle(builder: Any, a: Any, b: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes))


def _splat(builder: Any, scalar: Any) -> Any:
    return _shuffle(builder, builder.insert_element(_ZERO, scalar, _INT32(0)), _ZERO, [0] * LANES)


def _count(rows: Any) -> int:
    return len(rows) if isinstance(rows, types.BaseTuple) else 1


def _positions(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    several = isinstance(kind, types.BaseTuple)
    pairs = zip(kind, cgutils.unpack_tuple(builder, value), strict=True) if several else [(kind, value)]
    return [context.cast(builder, position, source, types.intp) for source, position in pairs]


def _pointers(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """The addresses that an operation's first three arguments (array, rows, columns) name, row by row."""
    array = signature.args[0]
    if array.dtype != types.float32 or array.layout != "C":
        raise TypeError(f"Expected a C-contiguous float32 array, got {array}.")
    data = context.make_array(array)(context, builder, args[0]).data
    rows, columns = (_positions(context, builder, signature.args[i], args[i]) for i in (1, 2))
    return [builder.gep(builder.gep(data, [row]), [column]) for row in rows for column in columns]


def _register_at(builder: Any, pointer: Any, v: int) -> Any:
    return builder.bitcast(builder.gep(pointer, [_INT32(v * LANES)]), _REGISTER.as_pointer())


def _elementwise(emit: Callable[..., Any], *blocks: Block) -> Any:
    result = Block(max(b.rows for b in blocks), max(b.vectors for b in blocks))
    if any(b.rows not in (1, result.rows) or b.vectors not in (1, result.vectors) for b in blocks):
        raise TypeError(f"The shapes of {blocks} do not broadcast.")

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        operands = list(zip(blocks, args, strict=True))
        entries = [emit(builder, *(_entry(builder, *o, *at) for o in operands)) for at in result.entries]
        return cgutils.pack_array(builder, entries)

    return result(*blocks), code


def _fmuladd(builder: Any, a: Any, b: Any, c: Any) -> Any:
    shape = ir.FunctionType(_REGISTER, [_REGISTER] * 3)
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.fmuladd.v{LANES}f32")
    return builder.call(function, [a, b, c])


@_operation
def strided(typing: Any, start: Any, stride: Any, count: Any) -> Any:
    """The tuple (start, start + stride, ...) of `count` positions."""
    result = types.UniTuple(types.intp, count.literal_value)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        steps = [builder.mul(args[1], args[1].type(i)) for i in range(len(result))]
        return context.make_tuple(builder, result, [builder.add(args[0], step) for step in steps])

    return result(types.intp, types.intp, count), code


@_operation
def listed(typing: Any, indices: Any, at: Any, count: Any, start: Any, stride: Any) -> Any:
    """The tuple start + stride * indices[at : at + count], for a C-contiguous integer array."""
    result = types.UniTuple(types.intp, count.literal_value)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.gep(context.make_array(indices)(context, builder, args[0]).data, [args[1]])
        found = [builder.load(builder.gep(first, [_INT32(i)])) for i in range(len(result))]
        steps = [builder.mul(args[4], context.cast(builder, i, indices.dtype, types.intp)) for i in found]
        return context.make_tuple(builder, result, [builder.add(args[3], step) for step in steps])

    return result(indices, types.intp, count, types.intp, types.intp), code


@_operation
def zeros(typing: Any, rows: Any, vectors: Any) -> Any:
    """A block of zeros. `rows` is a count, or a tuple with one position for each row."""
    result = Block(
        len(rows) if isinstance(rows, types.BaseTuple) else rows.literal_value, vectors.literal_value
    )
    return result(rows, vectors), lambda context, *_: ir.Constant(context.get_value_type(result), None)


@_operation
def load(typing: Any, array: Any, rows: Any, column: Any, vectors: Any) -> Any:
    """The block (len(rows), vectors) of the floats from each row + column onward."""
    result = Block(_count(rows), vectors.literal_value)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = _pointers(context, builder, signature, args)
        entries = [_register_at(builder, starts[r], v) for r, v in result.entries]
        return cgutils.pack_array(builder, [builder.load(entry, align=4) for entry in entries])

    return result(array, rows, types.intp, vectors), code


@_operation
def scalars(typing: Any, array: Any, rows: Any, column: Any) -> Any:
    """The block (len(rows), 1) that has the float at each row + column in every lane."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        starts = _pointers(context, builder, signature, args)
        return cgutils.pack_array(builder, [_splat(builder, builder.load(start)) for start in starts])

    return Block(_count(rows), 1)(array, rows, types.intp), code


@_operation
def store(typing: Any, array: Any, rows: Any, column: Any, block: Block) -> Any:
    """Write a block where `load` would read it."""

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for r, start in enumerate(_pointers(context, builder, signature, args)):
            for v in range(block.vectors):
                builder.store(_entry(builder, block, args[3], r, v), _register_at(builder, start, v), align=4)

    return types.none(array, rows, types.intp, block), code


@_operation
def fma(typing: Any, a: Block, b: Block, c: Block) -> Any:
    """a * b + c."""
    return _elementwise(_fmuladd, a, b, c)


@_operation
def add(typing: Any, a: Block, b: Block) -> Any:
    """a + b."""
    return _elementwise(ir.IRBuilder.fadd, a, b)


@_operation
def multiply(typing: Any, a: Block, b: Block) -> Any:
    """a * b."""
    return _elementwise(ir.IRBuilder.fmul, a, b)


@_operation
def relu(typing: Any, a: Block) -> Any:
    """max(a, 0). NaN stays NaN."""
    return _elementwise(lambda ir, x: ir.select(ir.fcmp_ordered("<", x, _ZERO), _ZERO, x), a)


@_operation
def where_positive(typing: Any, gate: Block, a: Block) -> Any:
    """a where gate > 0, and 0 elsewhere: the backward pass of ReLU."""
    return _elementwise(lambda ir, g, x: ir.select(ir.fcmp_ordered(">", g, _ZERO), x, _ZERO), gate, a)


@_operation
def transposed(typing: Any, a: Block) -> Any:
    """The same registers as a block (vectors, rows). No lane moves."""
    result = Block(a.vectors, a.rows)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.pack_array(builder, [_entry(builder, a, args[0], v, r) for r, v in result.entries])

    return result(a), code


@_operation
def nonzero_rows(typing: Any, a: Block) -> Any:
    """A tuple with 1 for each row that has any bit set, and 0 for each other row."""
    result = types.UniTuple(types.intp, a.rows)
    words = ir.VectorType(_INT32, LANES)

    def code(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bits = [ir.Constant(words, None)] * a.rows
        for r, v in a.entries:
            bits[r] = builder.or_(bits[r], builder.bitcast(_entry(builder, a, args[0], r, v), words))
        lanes = [builder.icmp_unsigned("!=", row, ir.Constant(words, None)) for row in bits]
        masks = [builder.bitcast(row, ir.IntType(LANES)) for row in lanes]
        flags = [builder.zext(cgutils.is_not_null(builder, mask), cgutils.intp_t) for mask in masks]
        return context.make_tuple(builder, result, flags)

    return result(a), code


@_operation
def add_totals(typing: Any, array: Any, rows: Any, columns: Any, block: Block) -> Any:
    """Add the sum of the lanes of entry (r, v) to the float at rows[r] + columns[v]: ends dot products."""

    def fold(builder: Any, a: Any, b: Any, bit: int) -> Any:
        """Sums of lanes that differ in `bit`: a's where that bit is clear, b's where it is set."""
        own = [i + LANES if i & bit else i for i in range(LANES)]
        return builder.fadd(_shuffle(builder, a, b, own), _shuffle(builder, a, b, [i ^ bit for i in own]))

    def code(context: Any, builder: Any, signature: Any, args: Any) -> None:
        targets = _pointers(context, builder, signature, args)
        registers = [_entry(builder, block, args[3], *at) for at in block.entries]
        for level in range(LANES.bit_length() - 1):
            registers += registers[-1:] * (len(registers) % 2)
            pairs = zip(registers[::2], registers[1::2], strict=True)
            registers = [fold(builder, a, b, 1 << level) for a, b in pairs]
        for i, target in enumerate(targets):
            total = builder.extract_element(registers[i // LANES], _INT32(i % LANES))
            builder.store(builder.fadd(builder.load(target), total), target)

    return types.none(array, rows, columns, block), code
