"""Eight numbers at once, for compiled code.

Beliefs are read a row of facts at a time, and rows are too short for the compiler to vectorise
well by itself. Lanes support +, -, * and /, in strict IEEE arithmetic, so results are the same on
every machine. `plain_lanes` says what each function does.
"""

from typing import Any, TypeAlias

import numba

from epcaw_sim.jit import plain_lanes, vector_lanes

Lanes: TypeAlias = Any
LANES = plain_lanes.LANES

_lanes: Any = plain_lanes if numba.config.DISABLE_JIT else vector_lanes
load, store, every = _lanes.load, _lanes.store, _lanes.every
if_above, if_equal = _lanes.if_above, _lanes.if_equal
prefetch, differ = _lanes.prefetch, _lanes.differ
total, product = _lanes.total, _lanes.product
