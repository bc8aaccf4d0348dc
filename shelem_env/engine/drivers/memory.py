"""Getting around the cache, for batches too large to stay in it.

At 10,240 tables a step takes a sixth less time this way.
As in `bits`, each primitive has a Python body and a machine-code one.
"""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from ..jit import kernel

LINE = 64
"""Bytes in a cache line."""
LEAD = LINE // 4
"""Floats before a staged row, which repeat the end of the row above."""


def prefetch(address: int) -> None:
    """Start loading a line that is about to be written. Any address is harmless."""


def stream(line: int, source: int) -> None:
    """Copy a whole line straight to memory, without first loading what it replaces."""
    ctypes.memmove(int(line), int(source), LINE)


def fence() -> None:
    """Wait until other threads can see what was streamed."""


type_callable(prefetch)(lambda context: lambda address: types.none)
type_callable(stream)(lambda context: lambda line, source: types.none)
type_callable(fence)(lambda context: lambda: types.none)


@lower_builtin(prefetch, types.Integer)  # type: ignore[untyped-decorator]
def _lower_prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pointer, flag = cgutils.voidptr_t, cgutils.int32_t
    kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [builder.inttoptr(args[0], pointer), flag(1), flag(3), flag(1)])
    return context.get_dummy_value()


@lower_builtin(stream, types.Integer, types.Integer)  # type: ignore[untyped-decorator]
def _lower_stream(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    pointer = ir.VectorType(ir.FloatType(), LEAD).as_pointer()
    line, source = (builder.inttoptr(address, pointer) for address in args)
    store = builder.store(builder.load(source, align=1), line, align=LINE)
    store.set_metadata("nontemporal", builder.module.add_metadata([cgutils.int32_t(1)]))
    return context.get_dummy_value()


@lower_builtin(fence)  # type: ignore[untyped-decorator]
def _lower_fence(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.fence("seq_cst")
    return context.get_dummy_value()


@kernel
def row_address(array: NDArray[Any], i: int) -> int:
    return int(np.int64(array.ctypes.data) + i * array.strides[0])


@kernel
def prefetch_row(array: NDArray[Any], i: int) -> None:
    for address in range(row_address(array, i), row_address(array, i + 1), LINE):
        prefetch(address)


@kernel
def stream_row(
    staged: NDArray[np.float32], out: NDArray[np.float32], i: int, first: int, last: int
) -> None:
    """Copy `staged[LEAD:]` to `out[i]`. Call it for each row from `first` to `last`, in order.

    Rows do not end on lines, so each one's last few floats go out with the next row. The two
    outer rows share lines with memory that is not ours, and are copied in the ordinary way.
    """
    start, width = row_address(out, i), out.shape[1]
    if i != first:
        to_source = row_address(staged, LEAD) - start
        for line in range(start & -LINE, row_address(out, i + 1) & -LINE, LINE):
            stream(line, line + to_source)
    if i in (first, last):
        fence()
        for j in range(width):
            out[i, j] = staged[LEAD + j]
    tail = staged[width:]
    for j in range(LEAD):
        staged[j] = tail[j]
