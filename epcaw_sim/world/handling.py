"""What `interact` does: deliver, pick or charge, the first of them that applies."""

from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.chance import Stream, uniform
from epcaw_sim.core.compiled import inline, inner
from epcaw_sim.core.facts import BROKEN, HEAVY, Reading
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, skill_fact, weight_fact
from epcaw_sim.world.orders import release_item
from epcaw_sim.world.state import World, report


@inline
def can_deliver(robot: Record) -> bool:
    return robot.load != NONE and robot.cell == robot.dock


@inline
def can_charge(site: Site, robot: Record) -> bool:
    return site.cells[robot.cell].terrain == Terrain.CHARGER


@inner
def deliver(site: Site, world: World, index: int) -> None:
    robot, clock, rules = world.robots[index], world.clock, site.rules
    clock.deliveries += 1
    if clock.step <= robot.deadline:
        clock.on_time += robot.deadline <= rules.steps
        robot.outcome = Outcome.DELIVERED
        robot.reward += rules.reward_on_time
    else:
        robot.outcome = Outcome.DELIVERED_LATE
        robot.reward += rules.reward_late
    world.restock_at[robot.load] = clock.step + rules.restock
    robot.handled, robot.load, robot.order = robot.load, NONE, NONE


@inner
def pick(site: Site, world: World, index: int, item: int, zone: int) -> None:
    """Try for one tag at its rack in `zone`: it is absent, too heavy, slips, or is held."""
    robot, weight = world.robots[index], weight_fact(site, item)
    robot.handled = item
    if world.truth[item] != zone:
        robot.outcome = Outcome.ABSENT
        report(world, index, item, Reading.IS_NOT, zone)
        return
    report(world, index, item, Reading.IS, zone)
    if not robot.strong:
        report(world, index, weight, Reading.IS, world.truth[weight])
        if world.truth[weight] == HEAVY:
            robot.outcome = Outcome.TOO_HEAVY
            return
    skill, step = skill_fact(site, index, item), world.clock.step
    if uniform(world.clock.seed, Stream.SLIP, step, index) < site.rules.slip[world.truth[skill]]:
        report(world, index, skill, Reading.SLIPPED, 0)
        robot.outcome, robot.grip_ready = Outcome.SLIPPED, step + site.rules.recover
        return
    report(world, index, skill, Reading.GRIPPED, 0)
    release_item(world, index)
    robot.outcome, robot.load = Outcome.HELD, item
    robot.reward += site.rules.reward_pick
    for fact in (item, weight):
        world.truth[fact] = world.ledger[fact].value = NONE
        world.ledger[fact].step = step


@inner
def charge(site: Site, world: World, index: int) -> None:
    robot = world.robots[index]
    fact = site.cells[robot.cell].fact
    report(world, index, fact, Reading.IS, world.truth[fact])
    if world.truth[fact] == BROKEN:
        robot.outcome = Outcome.CHARGER_BROKEN
    else:
        robot.outcome, robot.relied_on = Outcome.CHARGED, fact
        robot.battery = min(site.rules.battery, robot.battery + site.rules.charge)
