"""Questions about every cell of a grid at once. All arrays are (height, width)."""

import numpy as np
from numpy.typing import NDArray

from epcaw_sim.core.floor import Terrain

Mask = NDArray[np.bool_]
Cells = NDArray[np.int8]  # Terrain

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))  # (dx, dy), each a quarter turn from the last


def drivable(terrain: Cells) -> Mask:
    return (terrain != Terrain.WALL) & (terrain != Terrain.RACK)


def at_offset(mask: Mask, dx: int, dy: int) -> Mask:
    """For each cell, the mask's value one move or one diagonal away; false beyond the map."""
    height, width = mask.shape
    return np.pad(mask, 1)[1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width]


def beside(mask: Mask) -> Mask:
    """The cells that share a side with a cell of the mask."""
    return np.logical_or.reduce([at_offset(mask, dx, dy) for dx, dy in SIDES])
