"""Bit sets and seeded random numbers.

The four primitives have a Python body, for `NUMBA_DISABLE_JIT=1`, and a machine-code one.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from .jit import kernel

LANES = 16


def count(bits: int) -> int:
    """The number of members."""
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The lowest member of a set that is not empty."""
    return int(bits & -bits).bit_length() - 1


def highest(bits: int) -> int:
    """The highest member, or -1 for the empty set."""
    return int(bits).bit_length() - 1


def spread(out: NDArray[Any], at: int, bits: int) -> None:
    """Write the low `LANES` bits as zeros and ones into a contiguous array, in one store."""
    out[at : at + LANES] = ((int(bits) & 0xFFFF) >> np.arange(LANES)) & 1


def _as_instruction(function: Any, emit: Any) -> None:
    type_callable(function)(lambda context: lambda bits: types.int64)

    @lower_builtin(function, types.Integer)  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, context.cast(builder, args[0], signature.args[0], types.int64))


_FALSE = ir.IntType(1)(0)
_as_instruction(count, lambda builder, x: builder.ctpop(x))
_as_instruction(lowest, lambda builder, x: builder.cttz(x, _FALSE))
_as_instruction(highest, lambda builder, x: builder.sub(x.type(63), builder.ctlz(x, _FALSE)))
type_callable(spread)(lambda context: lambda out, at, bits: types.none)


@lower_builtin(spread, types.Array, types.Integer, types.Integer)  # type: ignore[untyped-decorator]
def _lower_spread(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array, at, bits = args
    element = context.get_data_type(signature.args[0].dtype)
    vector = ir.VectorType(element, LANES)
    flags = builder.bitcast(
        builder.trunc(bits, ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES)
    )
    values = builder.select(flags, vector([element(1)] * LANES), vector(None))
    data = context.make_array(signature.args[0])(context, builder, array).data
    builder.store(values, builder.bitcast(builder.gep(data, [at]), vector.as_pointer()), align=1)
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
