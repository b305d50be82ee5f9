"""Where a robot goes in order to scan a zone."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.site import Site


def zone_centres(site: Site) -> Array:
    """(zones,) a cell in the middle of each; NONE for a zone that no robot can stand in."""
    cells, zones = site.cells, int(site.rules.zones)
    centres, drivable = np.full(zones, NONE), np.unique(cells["next"][cells["next"] != NONE])
    for zone in range(zones):
        own = drivable[cells["zone"][drivable] == zone]
        if len(own):
            off = sum(abs(cells[axis][own] - cells[axis][own].mean()) for axis in "xy")
            centres[zone] = own[np.argmin(off + len(cells) * (cells["fact"][own] != NONE))]
    return centres
