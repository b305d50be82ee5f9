"""What `interact` does: deliver, check, pick or charge, the first of them that applies."""

from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.facts import BROKEN, GENUINE, HEAVY, REAL, Reading
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, genuine_fact, skill_fact, weight_fact
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.rules.chance import Stream, uniform
from epcaw_sim.world.orders import meant_product, release_item, set_aside
from epcaw_sim.world.state import World, report


@inline
def can_deliver(robot: Record) -> bool:
    return robot.load != NONE and robot.cell == robot.dock


@inline
def can_check(site: Site, robot: Record) -> bool:
    return site.kinds[GENUINE].count > 0 and robot.load != NONE and not robot.checked


@inline
def can_charge(site: Site, robot: Record) -> bool:
    return site.cells[robot.cell].terrain == Terrain.CHARGER


@inner
def deliver(site: Site, world: World, index: int) -> None:
    robot, clock, rules = world.robots[index], world.clock, site.rules
    if robot.ambiguous:
        report(world, index, robot.meaning, Reading.IS, world.truth[robot.meaning])
    if not _is_real(site, world, index) or meant_product(world, robot) != robot.product:
        clock.rejected += 1
        robot.outcome = Outcome.REJECTED
        if clock.step <= robot.deadline:
            robot.missed = robot.order
            robot.reward += rules.reward_missed
    elif clock.step <= robot.deadline:
        clock.deliveries += 1
        clock.on_time += robot.deadline <= rules.steps
        robot.outcome = Outcome.DELIVERED
        robot.reward += rules.reward_on_time
    else:
        clock.deliveries += 1
        robot.outcome = Outcome.DELIVERED_LATE
        robot.reward += rules.reward_late
    world.restock_at[robot.load] = clock.step + rules.restock
    robot.handled, robot.load, robot.order, robot.checked = robot.load, NONE, NONE, False


@inner
def check(site: Site, world: World, index: int) -> None:
    """The full check of a load. It holds the robot still, and a look-alike is set aside."""
    robot = world.robots[index]
    robot.handled, robot.free_at = robot.load, world.clock.step - 1 + site.rules.check
    if _is_real(site, world, index):
        robot.outcome, robot.checked = Outcome.PASSED_CHECK, True
    else:
        robot.outcome = Outcome.FAILED_CHECK
        set_aside(site, world, robot)


@inner
def _is_real(site: Site, world: World, index: int) -> bool:
    """Examine a robot's load in its sight."""
    fact = genuine_fact(site, world.robots[index].load)
    if fact == NONE:
        return True
    report(world, index, fact, Reading.IS, world.truth[fact])
    return world.truth[fact] == REAL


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
