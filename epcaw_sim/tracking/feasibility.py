"""Which orders could still be filled, in truth, and what is spent on those that can't.

An order can be filled if some available item could be on its dock by the deadline. The bound is
generous: every gate is open, there is no traffic, no battery runs out, no grip slips, and any free
robot may do the work. It is of the stock as it stands, which a restock or a move may yet change.
"""

from typing import Annotated, Any

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import HEAVY, REAL
from epcaw_sim.core.site import Site, apart, genuine_fact, items_of, weight_fact
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.routes import Routes, field, new_routes
from epcaw_sim.world.orders import meant_product
from epcaw_sim.world.state import World

JUDGING = "the tracker of orders and plans"
_ROUTE_BYTES = 32 * 2**20

HELD_ORDER = fields(
    order="i4",  # NONE for a robot that holds none that can still be on time
    fillable="?",
    free="?",  # it holds no order at all
    # The holder can fetch this item from this zone in time until this step, whatever it does.
    item="i4",
    zone="i4",
    until="i4",
)
TALLY = fields(wasted_steps="i8", right_refusals="i8")


class Feasibility(Bundle):
    orders: Annotated[Array, HELD_ORDER, "robots"]
    tally: Annotated[Record, TALLY]
    routes: Routes


def new_feasibility(site: Site, robots: int) -> Feasibility:
    routes = new_routes(site, robots, _ROUTE_BYTES)
    feasibility = Feasibility.zeros(None, {"robots": robots}, routes=routes)
    feasibility.orders["order"] = NONE
    return feasibility


@kernel(JUDGING)
def assess(site: Site, worlds: World, feasibility: Feasibility) -> bool:
    """After a step: charge it to the orders that were impossible before it, and test each anew.

    Returns whether any order has ended or changed hands.
    """
    world, tally, changed = worlds[0], feasibility.tally, False
    for index in range(len(world.robots)):
        robot, entry = world.robots[index], feasibility.orders[index]
        if entry.order != NONE and not entry.fillable:
            tally.right_refusals += robot.refused
            tally.wasted_steps += not robot.refused
        order = robot.order if robot.deadline > world.clock.step else NONE
        if order != entry.order:
            entry.order, entry.until, changed = order, NONE, True
        entry.free = robot.order == NONE
        entry.fillable = order != NONE and _fillable(site, world, feasibility, index)
    return changed


@inner
def _fillable(site: Site, world: World, feasibility: Feasibility, holder: int) -> bool:
    order, entry, routes = world.robots[holder], feasibility.orders[holder], feasibility.routes
    step, product = world.clock.step, meant_product(world, order)
    left, cells = order.deadline - step, site.cells
    if order.load != NONE and product == order.product and _is_real(site, world, order.load):
        return routes.distances[field(site, routes, order.dock, 0)][order.cell] < left
    for item in items_of(site, product):
        zone = world.truth[item]
        available = item == order.reserved or world.ledger[item].reserved_by == NONE
        if not (0 <= zone < site.rules.zones and available and _is_real(site, world, item)):
            continue
        if item == entry.item and zone == entry.zone and step <= entry.until:
            return True
        rack = site.shelves[item, zone].rack
        if apart(cells[rack], cells[order.dock]) >= left:
            continue
        # A move onto the rack stands for the pick, and the one off it for the delivery.
        distances = routes.distances[field(site, routes, rack, 0)]
        heavy = world.truth[weight_fact(site, item)] == HEAVY
        for turn in range(len(world.robots)):
            robot = world.robots[(holder + turn) % len(world.robots)]
            spare = left - distances[robot.cell] - distances[order.dock]
            if spare >= 0 and (turn == 0 or robot.order == NONE) and (robot.strong or not heavy):
                if turn == 0:
                    entry.item, entry.zone, entry.until = item, zone, step + spare // 2
                return True
    return False


@inner
def _is_real(site: Site, world: World, item: Any) -> bool:
    fact = genuine_fact(site, item)
    return fact == NONE or world.truth[fact] == REAL
