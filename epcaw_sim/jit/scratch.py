"""A short row of numbers for the length of one call, since compiled code can't allocate."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from epcaw_sim.jit.spans import WORD, SpanType, check_below, value_at

LONGEST = 512


def _on_stack(context: Any, builder: Any, size: Any, dtype: np.dtype[Any]) -> Any:
    check_below(context, builder, size, WORD(LONGEST + 1))
    room = cgutils.alloca_once(builder, ir.IntType(8), LONGEST * dtype.itemsize)
    room.align = 64
    cgutils.memset(builder, room, builder.mul(size, WORD(dtype.itemsize)), 0)
    return value_at(builder, room, [size])


@intrinsic
def _row(_: Any, size: Any) -> Any:
    row = SpanType(np.dtype(np.float64), 1)
    return row(types.int64), lambda at, builder, _, given: _on_stack(
        at, builder, given[0], row.dtype
    )


@intrinsic
def _row_like(_: Any, like: Any, size: Any) -> Any:
    row = SpanType(like.dtype, 1)
    return row(like, types.int64), lambda at, builder, _, given: _on_stack(
        at, builder, given[1], row.dtype
    )


def _plain_row_like(like: Any, size: int) -> Any:
    return np.zeros(size, like.dtype)


# scratch_row(size) is so many zeros, at most LONGEST, and scratch_like(array, size) has an array's
# precision. The function that makes one can't return it.
scratch_row: Any = np.zeros if numba.config.DISABLE_JIT else _row
scratch_like: Any = _plain_row_like if numba.config.DISABLE_JIT else _row_like
