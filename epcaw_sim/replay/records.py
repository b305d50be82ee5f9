"""The lines of a log. The manual's page on logs describes each."""

import json
import math
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.frame import Header
from epcaw_sim.files.reading import MEGABYTE
from epcaw_sim.replay.packing import pack

FORMAT = "epcaw-log"
VERSION = 1

MOST_BYTES = 500 * MEGABYTE  # of a frame, and of a log once unzipped unless its file is large too
MOST_RATIO = 50  # past that, of a log's unzipped size to its file's; a zip bomb's is near 1,000

MOST_STEPS = 50  # in one block of frames, and so the most that a kill loses
BLOCK_BYTES = 32_000_000  # unpacked; a frame that is larger still is a block by itself

# A message offered to the radio, and the step whose decision it was part of.
MESSAGE_ROW = np.dtype(
    [
        *((name, "<i4") for name in ("step", "sender", "to", "topic")),
        ("fields", "<i4", (20,)),
        ("bits", "u1", (20,)),
    ]
)
MOST_MESSAGES = MOST_BYTES // MESSAGE_ROW.itemsize  # in one line

# A stated chance that steered: its index into (robots, vector), flattened.
STEER_ROW = np.dtype([("entry", "<i4"), ("chance", "<f4")])


def most_unzipped(file_bytes: int) -> int:
    return max(MOST_BYTES, MOST_RATIO * file_bytes)


def frame_bytes(header: Header) -> int:
    return sum(dtype.itemsize * math.prod(shape) for dtype, shape in header.arrays.values())


def block_steps(header: Header) -> int:
    return max(1, min(MOST_STEPS, BLOCK_BYTES // frame_bytes(header)))


def packed(arrays: Mapping[str, Array]) -> dict[str, str]:
    return {name: pack(array) for name, array in arrays.items()}


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return vars(value)
    return dict(value) if isinstance(value, Mapping) else np.asarray(value).tolist()


to_json = json.JSONEncoder(separators=(",", ":"), default=_plain, check_circular=False).encode
