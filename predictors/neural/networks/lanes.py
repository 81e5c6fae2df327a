"""Vectors of 32 floats for kernels. Unlike small arrays, they stay in the CPU's registers.

LLVM cuts them to the width that the CPU has. Nothing here checks bounds.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic, models, register_model

from assessment.scoring.arrays import Floats
from assessment.scoring.compiled import kernel

LANES = 32

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(partial(models.PrimitiveModel, be_type=_FLOATS))
# Each function below tells Numba what code to emit. Kernels call it without `typing`.
_inlined: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def _operation(emit: Callable[..., Any], *arguments: Any, result: Any = _LANES) -> tuple[Any, Any]:
    return result(*arguments), lambda context, builder, signature, values: emit(builder, *values)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = ir.FunctionType(_FLOATS, [_FLOATS] * len(vectors))
    function = builder.module.declare_intrinsic(f"llvm.{name}.v{LANES}f32", fnty=kind)
    return builder.call(function, vectors, fastmath=("nnan", "nsz"))


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [values[1]])


@kernel
def aligned_rows(count: int) -> Floats:
    """Empty rows that start on cache lines, since a load across two takes twice as long."""
    room = np.empty((count + 1) * LANES, np.float32)
    start = (64 - np.int64(room.ctypes.data) % 64) // 4
    return room[start : start + count * LANES].reshape(count, LANES)


@_inlined
def load(typing: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous float32 array with LANES columns."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_row(context, builder, signature, values), align=4, typ=_FLOATS)

    return _LANES(array, types.intp), emit


@_inlined
def store(typing: Any, array: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return types.void(array, types.intp, vector), emit


@_inlined
def spread(typing: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(builder: Any, number: Any) -> Any:
        first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INTS(None))

    return _operation(emit, types.float32)


@_inlined
def add(typing: Any, first: Any, second: Any) -> Any:
    return _operation(lambda builder, *vectors: builder.fadd(*vectors), first, second)


@_inlined
def maximum(typing: Any, first: Any, second: Any) -> Any:
    return _operation(lambda builder, *v: _call(builder, "maxnum", *v), first, second)


@_inlined
def if_above(typing: Any, value: Any, limit: Any, then: Any, otherwise: Any) -> Any:
    def emit(builder: Any, value: Any, limit: Any, *choices: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", value, limit), *choices)

    return _operation(emit, value, limit, then, otherwise)
