"""A short row of numbers for the length of one call, since compiled code can't allocate."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from epcaw_sim.jit.spans import BYTES, WORD, SpanType, check_below, value_at

LONGEST = 128


@intrinsic
def _on_stack(_: Any, size: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        check_below(context, builder, arguments[0], WORD(LONGEST + 1))
        row = builder.bitcast(cgutils.alloca_once(builder, ir.DoubleType(), LONGEST), BYTES)
        cgutils.memset(builder, row, builder.mul(arguments[0], WORD(8)), 0)
        return value_at(builder, row, [arguments[0]])

    return SpanType(np.dtype(np.float64), 1)(types.int64), build


# scratch_row(size) is so many zeros, at most LONGEST. The function that makes it can't return it.
scratch_row: Any = np.zeros if numba.config.DISABLE_JIT else _on_stack
