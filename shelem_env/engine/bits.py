"""Bit sets and seeded random numbers.

The primitives have a Python body, for `NUMBA_DISABLE_JIT=1`, and a machine-code one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from .jit import kernel

LANES, WORD = 16, 64
PLANE = 56
"""Slots enough for any plane of cards, and no more than any mask has."""
FULL_BYTE = 127


def count(bits: int) -> int:
    """The number of members."""
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The lowest member of a set that is not empty."""
    return int(bits & -bits).bit_length() - 1


def highest(bits: int) -> int:
    """The highest member, or -1 for the empty set."""
    return int(bits).bit_length() - 1


def full_level(out: NDArray[Any]) -> int:
    """What stands for 1 in an observation of this array's type."""
    return FULL_BYTE if out.dtype == np.int8 else 1


def spread(out: NDArray[Any], at: int, bits: int, on: int = 1) -> None:
    """Write the low `LANES` bits as 0 and `on` into a contiguous array, in one store."""
    out[at : at + LANES] = on * (((int(bits) & 0xFFFF) >> np.arange(LANES)) & 1)


def spread_plane(out: NDArray[Any], at: int, bits: int, on: int = 1) -> None:
    """The same for the low `PLANE` bits."""
    out[at : at + PLANE] = on * (((int(bits) % 2**PLANE) >> np.arange(PLANE)) & 1)


def scale_plane(out: NDArray[Any], at: int, counts: NDArray[np.int8], unit: np.float32) -> None:
    """Write `PLANE` counts times a unit. A loop is not vectorised, for fear that they overlap."""
    out[at : at + PLANE] = counts[:PLANE] * unit


def _as_instruction(function: Any, emit: Any) -> None:
    type_callable(function)(lambda context: lambda bits: types.int64)

    @lower_builtin(function, types.Integer)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, context.cast(builder, args[0], signature.args[0], types.int64))


_FALSE = ir.IntType(1)(0)
_as_instruction(count, lambda builder, x: builder.ctpop(x))
_as_instruction(lowest, lambda builder, x: builder.cttz(x, _FALSE))
_as_instruction(highest, lambda builder, x: builder.sub(x.type(63), builder.ctlz(x, _FALSE)))
type_callable(full_level)(lambda context: lambda out: types.int64)


@lower_builtin(full_level, types.Array)  # type: ignore[untyped-decorator]
def _lower_full_level(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return ir.IntType(WORD)(FULL_BYTE if signature.args[0].dtype == types.int8 else 1)


def splat(builder: Any, value: Any, lanes: int) -> Any:
    """Emit a vector that has the value in every lane."""
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))


def _as_stores(function: Any, *widths: int) -> None:
    """One store for each width. LLVM needs each to be a power of two."""
    type_callable(function)(lambda context: lambda out, at, bits, on=None: types.none)

    @lower_builtin(function, types.Array, types.VarArg(types.Integer))  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        array, at, bits, on = [*args, ir.IntType(WORD)(1)][:4]
        kind = signature.args[0]
        data = context.make_array(kind)(context, builder, array).data
        level = context.cast(builder, on, types.int64, kind.dtype)
        for lanes in widths:
            vector = ir.VectorType(context.get_data_type(kind.dtype), lanes)
            every = splat(builder, level, lanes)
            flags = builder.bitcast(
                builder.trunc(bits, ir.IntType(lanes)), ir.VectorType(ir.IntType(1), lanes)
            )
            place = builder.bitcast(builder.gep(data, [at]), vector.as_pointer())
            builder.store(builder.select(flags, every, vector(None)), place, align=1)
            at, bits = builder.add(at, at.type(lanes)), builder.lshr(bits, bits.type(lanes))
        return context.get_dummy_value()


_as_stores(spread, LANES)
_as_stores(spread_plane, 32, 16, 8)
type_callable(scale_plane)(lambda context: lambda out, at, counts, unit: types.none)


@lower_builtin(scale_plane, types.Array, types.Integer, types.Array, types.float32)  # type: ignore[untyped-decorator]
def _lower_scale_plane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    out, counts = (
        context.make_array(signature.args[i])(context, builder, args[i]).data for i in (0, 2)
    )
    floats, whole = ir.VectorType(ir.FloatType(), PLANE), ir.VectorType(ir.IntType(8), PLANE)
    values = builder.load(builder.bitcast(counts, whole.as_pointer()), align=1)
    values = builder.fmul(builder.sitofp(values, floats), splat(builder, args[3], PLANE))
    builder.store(
        values, builder.bitcast(builder.gep(out, [args[1]]), floats.as_pointer()), align=1
    )
    return context.get_dummy_value()


@kernel
def nth(bits: int, n: int) -> int:
    """The member with `n` members below it."""
    for _ in range(n):
        bits &= bits - 1
    return lowest(bits)


@kernel
def mix(seed: int, n: int) -> int:
    """The `n`th output of SplitMix64 from `seed`, cut to 63 bits. Seeded deals depend on it."""
    z = np.uint64(seed) + (np.uint64(n) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(1)))


@kernel
def below(random: int, n: int) -> int:
    """Turn an output of `mix` into one of 0 to `n - 1`, for `n` up to 2**20."""
    return ((random >> 23) * n) >> 40
