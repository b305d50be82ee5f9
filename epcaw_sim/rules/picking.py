"""Which tags a robot can try to pick from where it stands. All of this is public."""

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.site import Site, items_of, slot
from epcaw_sim.jit.decorators import inner


@inner
def tag_in_reach(
    site: Site, ledger: Array, robot: Record, step: int, belief: Array
) -> tuple[int, int]:
    """The item and zone that a pick would name, or NONE twice.

    That is the item which the robot has reserved. Without one, it is the unreserved item of the
    order's product that the robot most believes to be on a rack beside it.
    """
    best, best_item, best_zone = -1.0, NONE, NONE
    if robot.order == NONE or robot.load != NONE or step < robot.grip_ready:
        return best_item, best_zone
    here, width = site.cells[robot.cell], site.rules.width
    for dx, dy in ((0, -1), (1, 0), (0, 1), (-1, 0)):
        x, y = here.x + dx, here.y + dy
        if not (0 <= x < width and 0 <= y < site.rules.height):
            continue
        rack = site.cells[y * width + x]
        if rack.terrain != Terrain.RACK:
            continue
        for item in items_of(site, robot.product):
            free = robot.reserved == NONE and ledger[item].reserved_by == NONE
            if (free or item == robot.reserved) and ledger[item].value != NONE:
                chance = belief[slot(site.facts[item], rack.zone)]
                if site.shelves[item, rack.zone].rack == y * width + x and chance > best:
                    best, best_item, best_zone = chance, item, rack.zone
    return best_item, best_zone
