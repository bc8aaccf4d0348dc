"""Linear layers that skip zero inputs, which most features and most ReLU outputs are.

As in `bits`, the one primitive has a Python body and a machine-code one.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from ..bits import LANES, splat
from ..jit import kernel
from ..rules.state import Floats, Integers, Records, dtype_of

WIDEST, DEPTH = 96, 64
"""The most outputs of a tile, which fill twelve of AVX2's sixteen registers; and its inputs, which
keep its weights in the first cache."""
SET, ADD, RELU = 0, 1, 2
"""Flags: whether a layer adds to its output, and whether it drops negative inputs."""
EPSILON = 1e-5


class Layer:
    start: int  # of its bias among all weights; its tiles follow
    inputs: int
    outputs: int
    tile: int  # the outputs of each tile but the last


class Layers(NamedTuple):
    weights: Floats
    shapes: Records  # a `Layer` each


def padded(width: int) -> int:
    return width + -width % LANES


def aligned_zeros(*shape: int) -> Floats:
    """An array that starts on a cache line, so that no vector straddles two."""
    room = np.zeros(int(np.prod(shape)) + LANES, np.float32)
    return room[-room.ctypes.data // 4 % LANES :][: room.size - LANES].reshape(shape)


def pack(layers: Sequence[tuple[Floats, Floats]]) -> Layers:
    """Lay out (weights[inputs, outputs], bias) pairs tile by tile, padded with zeros."""
    shapes, parts = np.zeros(len(layers), dtype_of(Layer)), list[Floats]()
    for i, (weights, bias) in enumerate(layers):
        weights = np.pad(weights, [(0, -width % LANES) for width in weights.shape])
        inputs, outputs = weights.shape
        tile = padded(-(-outputs // -(-outputs // WIDEST)))
        shapes[i] = sum(map(len, parts)), inputs, outputs, tile
        parts.append(np.pad(bias, (0, outputs - len(bias))))
        parts += [weights[:, at : at + tile].flatten() for at in range(0, outputs, tile)]
    return Layers(np.concatenate(parts, out=aligned_zeros(sum(map(len, parts)))), shapes)


def add_products(
    out: Floats, to: int, x: Floats, at: int, weights: Floats, start: int, shape: Any
) -> None:
    """`out[to:] += x[at:] @ weights[start:]`, on flat memory. `shape` is (depth, width, relu)."""
    depth, width, relu = shape
    inputs = x.reshape(-1)[at : at + depth]
    tile = weights[start : start + depth * width].reshape(depth, width)
    out.reshape(-1)[to : to + width] += (inputs.clip(0) if relu else inputs) @ tile


type_callable(add_products)(
    lambda context: lambda out, to, x, at, weights, start, shape: types.none
)
_WORD, _VECTOR = ir.IntType(64), ir.VectorType(ir.FloatType(), LANES)


@lower_builtin(add_products, *[types.Array, types.Integer] * 3, types.BaseTuple)  # type: ignore[untyped-decorator]
def _lower_add_products(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    out, x, weights = (
        builder.gep(context.make_array(kind)(context, builder, array).data, [at])
        for kind, array, at in zip(signature.args[:6:2], args[:6:2], args[1:6:2], strict=True)
    )
    depth, width, relu = cgutils.unpack_tuple(builder, args[6])

    def vector(floats: Any, number: Any) -> Any:
        return builder.gep(builder.bitcast(floats, _VECTOR.as_pointer()), [number])

    used = cgutils.alloca_once_value(builder, _WORD(0))
    with cgutils.for_range(builder, builder.udiv(depth, _WORD(LANES))) as loop:
        inputs = builder.load(vector(x, loop.index), align=4)
        above, below = (builder.fcmp_ordered(sign, inputs, _VECTOR(None)) for sign in "><")
        is_used = builder.select(cgutils.is_true(builder, relu), above, builder.or_(above, below))
        bits = builder.zext(builder.bitcast(is_used, ir.IntType(LANES)), _WORD)
        bits = builder.shl(bits, builder.mul(loop.index, _WORD(LANES)))
        builder.store(builder.or_(builder.load(used), bits), used)
    first, done = builder.load(used), builder.append_basic_block()
    switch = builder.switch(builder.select(cgutils.is_true(builder, first), width, _WORD(0)), done)
    for lanes in range(LANES, WIDEST + 1, LANES):
        entry, loop, leave = (builder.append_basic_block() for _ in range(3))
        switch.add_case(lanes, entry)
        numbers = [_WORD(number) for number in range(lanes // LANES)]
        builder.position_at_end(entry)
        starts = [builder.load(vector(out, number), align=4) for number in numbers]
        builder.branch(loop)
        builder.position_at_end(loop)
        left, *sums = phis = [builder.phi(value.type) for value in (first, *starts)]
        row = builder.cttz(left, cgutils.true_bit)
        factor = splat(builder, builder.load(builder.gep(x, [row])), LANES)
        row = builder.gep(weights, [builder.mul(row, _WORD(lanes))])
        news, fused = [builder.and_(left, builder.sub(left, _WORD(1)))], ["contract"]
        for number, total in zip(numbers, sums, strict=True):
            product = builder.fmul(factor, builder.load(vector(row, number), align=4), flags=fused)
            news.append(builder.fadd(total, product, flags=fused))
        for phi, start, new in zip(phis, (first, *starts), news, strict=True):
            phi.add_incoming(start, entry)
            phi.add_incoming(new, loop)
        builder.cbranch(cgutils.is_true(builder, news[0]), loop, leave)
        builder.position_at_end(leave)
        for number, total in zip(numbers, news[1:], strict=True):
            builder.store(total, vector(out, number), align=4)
        builder.branch(done)
    builder.position_at_end(done)
    return context.get_dummy_value()


@kernel
def linear(layers: Layers, number: int, x: Floats, out: Floats, rows: Integers, how: int) -> None:
    """Put these rows of `x` through a layer, into the same rows of `out`."""
    layer, weights = layers.shapes[number], layers.weights
    bias, start = weights[layer.start :], layer.start + layer.outputs
    for row in rows:
        sums = out[row]
        for j in range(layer.outputs):
            sums[j] = bias[j] + (sums[j] if how & ADD else np.float32(0))
    for to in range(0, layer.outputs, layer.tile):
        width = layer.tile if to + layer.tile < layer.outputs else layer.outputs - to
        for at in range(0, layer.inputs, DEPTH):
            depth = DEPTH if at + DEPTH < layer.inputs else layer.inputs - at
            for row in rows:
                target, source = row * out.shape[1] + to, row * x.shape[1] + at
                add_products(out, target, x, source, weights, start, (depth, width, how & RELU))
            start += depth * width


@kernel(reorders_sums=True)
def normalise(x: Floats, out: Floats, rows: Integers, width: int) -> None:
    """Layer normalisation, without weights, of the first `width` columns of these rows."""
    for row in rows:
        values, normal = x[row], out[row]
        mean = variance = np.float32(0)
        for j in range(width):
            mean += values[j]
        mean /= np.float32(width)
        for j in range(width):
            variance += (values[j] - mean) * (values[j] - mean)
        scale = np.float32((variance / width + EPSILON) ** -0.5)
        for j in range(width):
            normal[j] = (values[j] - mean) * scale
