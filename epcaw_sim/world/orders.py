"""Orders: when they arrive, who gets them, and when they lapse."""

from typing import Any

from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.facts import TWIN
from epcaw_sim.core.site import Laws, Site, twin_of
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.rules.chance import Stream, below, uniform
from epcaw_sim.world.drift import renew
from epcaw_sim.world.state import World

_NEVER = 2**40


@inner
def scheduled(site: Site, laws: Laws, seed: Any, order: int) -> tuple[int, int, int, int, int]:
    """An order's arrival, product, dock, deadline and robot, from its number and the seed alone."""
    if len(laws.orders) > 0:
        if order >= len(laws.orders):
            return _NEVER, NONE, NONE, _NEVER, NONE
        given = laws.orders[order]
        return given.step, given.product, given.dock, given.deadline, given.robot
    arrival = int((order + uniform(seed, Stream.ARRIVAL, 0, order)) * site.rules.order_interval)
    product = below(site.rules.products, uniform(seed, Stream.PRODUCT, 0, order))
    dock = laws.docks[below(len(laws.docks), uniform(seed, Stream.DOCK, 0, order))]
    return arrival, product, dock, arrival + site.rules.deadline, NONE


@inner
def lapse_orders(site: Site, world: World) -> None:
    """At its deadline an order is withdrawn, unless its item is already on the way to the dock."""
    for index in range(len(world.robots)):
        robot = world.robots[index]
        if robot.order != NONE and robot.deadline == world.clock.step:
            robot.missed = robot.order
            robot.reward += site.rules.reward_missed
            release_item(world, index)
            if robot.load == NONE:
                robot.order = NONE


@inner
def deal_orders(site: Site, laws: Laws, world: World) -> None:
    """The oldest waiting order goes to a free robot: the fullest, or the next in turn."""
    clock = world.clock
    while True:
        arrival, _, _, deadline, _ = scheduled(site, laws, clock.seed, clock.arrived)
        if arrival > clock.step:
            break
        clock.arrived += 1
        clock.orders += deadline <= site.rules.steps
    while clock.dealt < clock.arrived:
        _, product, dock, deadline, named = scheduled(site, laws, clock.seed, clock.dealt)
        if deadline > clock.step:
            chosen = _next_free(site, world) if named == NONE else named
            if chosen == NONE or world.robots[chosen].order != NONE:
                break
            robot = world.robots[chosen]
            robot.order, robot.product = clock.dealt, product
            robot.dock, robot.deadline = dock, deadline
            _word_order(site, laws, world, robot)
        clock.dealt += 1


@inner
def _word_order(site: Site, laws: Laws, world: World, robot: Record) -> None:
    seed, paired = world.clock.seed, twin_of(robot.product) < site.rules.products
    robot.ambiguous = (
        paired and uniform(seed, Stream.AMBIGUITY, 0, robot.order) < laws.faults.ambiguous
    )
    if robot.ambiguous:
        robot.meaning, robot.last_meaning = robot.last_meaning, robot.meaning
        draw = uniform(seed, Stream.AMBIGUITY, 1, robot.order)
        renew(site, laws, world, robot.meaning, draw)


@inline
def meant_product(world: World, robot: Record) -> int:
    misread = robot.ambiguous and world.truth[robot.meaning] == TWIN
    return twin_of(robot.product) if misread else robot.product


@inner
def _next_free(site: Site, world: World) -> int:
    count, chosen = len(world.robots), NONE
    for turn in range(count):
        index = (turn + world.clock.dealt) % count  # so that ties favour no robot
        robot = world.robots[index]
        if robot.order == NONE and site.rules.in_turns:
            return index
        if robot.order == NONE and (chosen == NONE or robot.battery > world.robots[chosen].battery):
            chosen = index
    return chosen


@inner
def assign(world: World, holder: int, taker: int, item: int) -> None:
    """Pass the holder's order to the taker, who may be itself, and reserve an item for it."""
    giver, robot = world.robots[holder], world.robots[taker]
    order, giver.order = giver.order, NONE
    robot.order, robot.product = order, giver.product
    robot.dock, robot.deadline = giver.dock, giver.deadline
    robot.meaning, giver.meaning = giver.meaning, robot.meaning
    robot.ambiguous, giver.ambiguous = giver.ambiguous, giver.ambiguous and holder == taker
    if robot.load == NONE:
        robot.reserved, world.ledger[item].reserved_by = item, taker


@inner
def refuse(site: Site, world: World, index: int) -> None:
    """Give an order up. It counts as missed."""
    robot = world.robots[index]
    if robot.order != NONE and robot.load == NONE:
        robot.missed, robot.order, robot.refused = robot.order, NONE, True
        robot.reward += site.rules.reward_missed
        world.clock.refusals += 1
        release_item(world, index)


@inner
def set_aside(site: Site, world: World, robot: Record) -> None:
    """Send a wrong load back to be restocked. Its order stays open until the deadline."""
    world.restock_at[robot.load] = world.clock.step + site.rules.restock
    robot.load, robot.checked, robot.voided = NONE, False, True
    if robot.deadline < world.clock.step:
        robot.order = NONE


@inline
def release_item(world: World, index: int) -> None:
    robot = world.robots[index]
    if robot.reserved != NONE:
        world.ledger[robot.reserved].reserved_by = NONE
        robot.reserved = NONE
