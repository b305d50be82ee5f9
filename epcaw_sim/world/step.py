"""One step of one world, and what each robot may do in the next."""

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.robots import FIRST_MOVE, INTERACT, SCAN, Action, Outcome
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.jit.decorators import inner
from epcaw_sim.rules.chance import Stream, below, uniform
from epcaw_sim.rules.picking import tag_in_reach
from epcaw_sim.world.drift import drift, keep_ledger
from epcaw_sim.world.handling import (
    can_charge,
    can_check,
    can_deliver,
    charge,
    check,
    deliver,
    pick,
)
from epcaw_sim.world.motion import is_shut, move
from epcaw_sim.world.orders import deal_orders, lapse_orders
from epcaw_sim.world.sensing import scan, see_gates
from epcaw_sim.world.state import World
from epcaw_sim.world.supervisor import answer_questions
from epcaw_sim.world.tips import forge_counts, give_tips

_CRAWL = 3  # a robot with a flat battery moves on one step in so many


@inner
def step_world(site: Site, laws: Laws, world: World, actions: Array, beliefs: Array) -> None:
    """`beliefs` serve only to say which tag a pick names."""
    world.clock.step += 1
    drift(site, laws, world)
    move(site, world, actions)
    _scan_and_interact(site, laws, world, actions, beliefs)
    see_gates(site, world)
    answer_questions(site, world)
    keep_ledger(site, laws, world)
    give_tips(site, laws, world)
    lapse_orders(site, world)
    deal_orders(site, laws, world)
    forge_counts(site, laws, world)


@inner
def clear_events(world: World) -> None:
    world.clock.evidence = world.clock.scans = 0
    for index in range(len(world.robots)):
        robot = world.robots[index]
        robot.outcome, robot.reward = Outcome.WAITED, 0.0
        robot.relied_on = robot.handled = robot.missed = robot.answered = NONE
        robot.refused = robot.voided = False


@inner
def update_masks(site: Site, world: World, beliefs: Array) -> None:
    """The one fact that a mask uses is a gate beside the robot, which the robot always sees."""
    step = world.clock.step
    for index in range(len(world.robots)):
        robot, mask = world.robots[index], world.masks[index]
        here = site.cells[robot.cell]
        free = step >= robot.free_at
        powered = free and (robot.battery > 0 or step % _CRAWL == 0)
        for direction in range(4):
            cell = here.next[direction]
            mask[FIRST_MOVE + direction] = (
                powered and cell != NONE and not is_shut(site, world, cell)
            )
        item, _ = tag_in_reach(site, world.ledger, robot, step, beliefs[index])
        mask[Action.WAIT.value] = True
        mask[SCAN] = free and here.zone != NONE
        mask[INTERACT] = free and (
            item != NONE or can_deliver(robot) or can_check(site, robot) or can_charge(site, robot)
        )


@inner
def _scan_and_interact(
    site: Site, laws: Laws, world: World, actions: Array, beliefs: Array
) -> None:
    count, step = len(world.robots), world.clock.step
    first = below(count, uniform(world.clock.seed, Stream.TURN, step, 0))
    backwards = uniform(world.clock.seed, Stream.TURN, step, 1) < 0.5
    for turn in range(count):
        # Turning either way from a random robot, each of any two is first half of the time.
        index = (first + (count - turn if backwards else turn)) % count
        robot = world.robots[index]
        if actions[index] == SCAN:
            robot.outcome = Outcome.SCANNED
            scan(site, laws, world, index, site.cells[robot.cell].zone)
        elif actions[index] == INTERACT:
            item, zone = tag_in_reach(site, world.ledger, robot, step - 1, beliefs[index])
            if can_deliver(robot):
                deliver(site, world, index)
            elif can_check(site, robot):
                check(site, world, index)
            elif item != NONE:
                pick(site, world, index, item, zone)
            elif can_charge(site, robot):
                charge(site, world, index)


@inner
def share_rewards(world: World) -> None:
    total = 0.0
    for index in range(len(world.robots)):
        total += world.robots[index].reward
    for index in range(len(world.robots)):
        world.robots[index].reward = total / len(world.robots)
