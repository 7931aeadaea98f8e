"""A vector of 16 floats for numba, one lane per bag.

Only portable LLVM instructions are used, so each processor gets its own widest SIMD. A "lane
array" is C-contiguous float32 of shape (n, 16).
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from ebm_engine.arrays import Floats32

WIDTH = 16
Lanes = Any  # exists only inside compiled code

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
# No "arcp": x86 would then estimate and refine each quotient, which is slower than dividing.
_FLAGS = ("contract", "ninf", "nnan")


def lane_array(rows: int) -> Floats32:
    """Return zeros of shape (rows, 16), with each row on its own cache line."""
    raw = np.zeros((rows + 1) * WIDTH, np.float32)
    start = (-raw.ctypes.data % 64) // 4
    return raw[start : start + rows * WIDTH].reshape(rows, WIDTH)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _LanesType()
_lane_array = types.float32[:, ::1]


def _instruction(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(context, builder, *arguments)` into a function that kernels can call."""

    def define(emit: Callable[..., Any]) -> Any:
        typed = signature, lambda context, builder, _, values: emit(context, builder, *values)
        # numba takes the number of arguments from the typing function's own signature.
        by_arity: list[Callable[..., Any]] = [
            lambda _, a: typed,
            lambda _, a, b: typed,
            lambda _, a, b, c: typed,
            lambda _, a, b, c, d: typed,
        ]
        return intrinsic(by_arity[len(signature.args) - 1])

    return define


def _row_pointer(context: Any, builder: Any, array: Any, row: Any) -> Any:
    view = context.make_array(_lane_array)(context, builder, array)
    if context.enable_boundscheck:  # NUMBA_BOUNDSCHECK=1
        cgutils.do_boundscheck(context, builder, row, builder.extract_value(view.shape, 0))
    first = builder.gep(view.data, [builder.mul(row, row.type(WIDTH))])
    return builder.bitcast(first, _VECTOR.as_pointer())


@_instruction(_lanes(_lane_array, types.intp))
def load(context: Any, builder: Any, array: Any, row: Any) -> Any:
    return builder.load(_row_pointer(context, builder, array, row), align=4)


@_instruction(types.none(_lane_array, types.intp, _lanes))
def store(context: Any, builder: Any, array: Any, row: Any, value: Any) -> Any:
    builder.store(value, _row_pointer(context, builder, array, row), align=4)
    return context.get_dummy_value()


@_instruction(types.none(_lane_array, types.intp))
def prefetch(context: Any, builder: Any, array: Any, row: Any) -> Any:
    """Start fetching a row that will soon be written. A row past the end does no harm."""
    data = context.make_array(_lane_array)(context, builder, array).data
    byte_pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
    address = builder.bitcast(builder.gep(data, [builder.mul(row, row.type(WIDTH))]), byte_pointer)
    kind = ir.FunctionType(ir.VoidType(), [byte_pointer, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(hint, [address, number(1), number(3), number(1)])  # for writing, keep, data
    return context.get_dummy_value()


def _in_every_lane(builder: Any, vector: Any, number: Any) -> Any:
    index = ir.IntType(32)
    first = builder.insert_element(vector(ir.Undefined), number, index(0))
    return builder.shuffle_vector(first, first, ir.VectorType(index, WIDTH)([0] * WIDTH))


@_instruction(_lanes(types.float32))
def splat(context: Any, builder: Any, number: Any) -> Any:
    """Put the same number in every lane."""
    return _in_every_lane(builder, _VECTOR, number)


@_instruction(_lanes(_lanes, _lanes, _lanes, _lanes))
def if_above(context: Any, builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


@_instruction(_lanes(types.uint16, _lanes, _lanes))
def if_bit(context: Any, builder: Any, bits: Any, then: Any, otherwise: Any) -> Any:
    """Take `then` in lane i where bit i is set, and `otherwise` in the other lanes."""
    # Arm would take a bitcast to 16 flags apart one lane at a time.
    words = ir.VectorType(ir.IntType(32), WIDTH)
    spread = _in_every_lane(builder, words, builder.zext(bits, words.element))
    own = builder.and_(spread, words([1 << lane for lane in range(WIDTH)]))
    return builder.select(builder.icmp_unsigned("!=", own, words([0] * WIDTH)), then, otherwise)


@_instruction(types.boolean(_lanes, _lanes))
def any_above(context: Any, builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH))
    return builder.icmp_unsigned("!=", bits, ir.IntType(WIDTH)(0))


def _across_lanes(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """Fold the lanes into one float64, by halves."""

    @_instruction(types.float64(_lanes))
    def fold(context: Any, builder: Any, value: Any) -> Any:
        index, size = ir.IntType(32), WIDTH
        value = builder.fpext(value, ir.VectorType(ir.DoubleType(), WIDTH))
        while size > 1:
            size //= 2
            picks = (ir.VectorType(index, size)(list(range(at, at + size))) for at in (0, size))
            value = combine(builder, *(builder.shuffle_vector(value, value, p) for p in picks))
        return builder.extract_element(value, index(0))

    return fold


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


lane_sum = _across_lanes(lambda builder, a, b: builder.fadd(a, b))
lane_product = _across_lanes(lambda builder, a, b: builder.fmul(a, b))
lane_max = _across_lanes(_larger)


@_instruction(_lanes(_lanes, _lanes))
def maximum(context: Any, builder: Any, a: Any, b: Any) -> Any:
    return _larger(builder, a, b)


@_instruction(_lanes(_lanes, _lanes))
def minimum(context: Any, builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_instruction(_lanes(_lanes))
def square_root(context: Any, builder: Any, a: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    root = cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{WIDTH}f32")
    return builder.call(root, [a], fastmath=_FLAGS)


def _overload_operator(python_operator: Any, name: str) -> None:
    @_instruction(_lanes(_lanes, _lanes))
    def apply(context: Any, builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, name)(a, b, flags=_FLAGS)

    @overload(python_operator)
    def _(a, b):  # type: ignore[no-untyped-def]  # numba wants it to match the lambda exactly
        return (lambda a, b: apply(a, b)) if a == _lanes and b == _lanes else None


_overload_operator(operator.add, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")
