"""A warehouse's floor plan."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Terrain(IntEnum):
    """What a cell is. Robots drive on everything but walls and racks."""

    FLOOR = 0
    WALL = 1
    RACK = 2
    DOCK = 3
    CHARGER = 4
    GATE = 5


@dataclass(frozen=True, eq=False)
class FloorPlan:
    """A checked map: with its gates open, every cell that a robot can drive on reaches every other.

    Every rack is in a zone and beside such a cell, and every zone has a rack.
    x is the column and y the row, both from 0 at the top left.
    """

    terrain: NDArray[np.int8]  # (height, width) Terrain
    zones: NDArray[np.int16]  # (height, width) index into zone_names; -1 outside every zone
    zone_names: tuple[str, ...]

    @property
    def height(self) -> int:
        return self.terrain.shape[0]

    @property
    def width(self) -> int:
        return self.terrain.shape[1]
