"""The supervisor, who is slow, always right, and takes only so many questions."""

from typing import Any

from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.facts import Reading
from epcaw_sim.core.site import Site
from epcaw_sim.jit.decorators import inner
from epcaw_sim.world.orders import meant_product, release_item, set_aside
from epcaw_sim.world.state import World, report


@inner
def put_question(site: Site, clock: Record, robot: Record, fact: Any) -> bool:
    if robot.asked != NONE or clock.questions >= site.rules.questions:
        return False
    clock.questions += 1
    robot.asked, robot.answer_at = fact, clock.step + site.rules.answer_delay
    return True


@inner
def ask_meaning(site: Site, clock: Record, robot: Record) -> None:
    if robot.ambiguous:
        put_question(site, clock, robot, robot.meaning)


@inner
def answer_questions(site: Site, world: World) -> None:
    """An answer gives the value as it is now. There is none on an item that has been picked."""
    for index in range(len(world.robots)):
        robot = world.robots[index]
        if robot.asked != NONE and robot.answer_at == world.clock.step:
            fact = robot.answered = robot.asked
            robot.asked = NONE
            if world.truth[fact] != NONE:
                report(world, index, fact, Reading.IS, world.truth[fact])
                _amend_order(site, world, index, fact)


@inner
def _amend_order(site: Site, world: World, asker: int, fact: Any) -> None:
    """An answer on an order's meaning is written on the order, whoever holds it by now."""
    for index in range(len(world.robots)):
        robot = world.robots[index]
        if robot.order == NONE or not robot.ambiguous or robot.meaning != fact:
            continue
        if index != asker:
            report(world, index, fact, Reading.IS, world.truth[fact])
        meant, robot.ambiguous = meant_product(world, robot), False
        if meant != robot.product:
            robot.product, robot.voided = meant, True
            release_item(world, index)
            if robot.load != NONE:
                set_aside(site, world, robot)
