"""Scans and sight."""

from typing import Any

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.facts import GATE, STOCK, Reading
from epcaw_sim.core.site import Laws, Site, apart
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.rules.chance import Stream, uniform
from epcaw_sim.world.state import World, report


@inline
def recall_of(laws: Laws, world: World, robot: Any, zone: Any) -> float:
    return laws.model.recall[zone] * world.scanners[robot]


@inner
def scan(site: Site, laws: Laws, world: World, robot: int, zone: int) -> None:
    """Report on every item in stock: found in this zone, or not found."""
    clock, items = world.clock, site.kinds[STOCK].count
    made, recall = world.scans[clock.scans], recall_of(laws, world, robot, zone)
    made.robot, made.zone, made.recall = robot, zone, recall
    clock.scans += 1
    for item in range(items):
        place = world.truth[item]
        if place != NONE:
            found = place == zone and (
                uniform(clock.seed, Stream.SCAN, clock.step, robot * items + item) < recall
            )
            report(world, robot, item, Reading.IS if found else Reading.MISSED, zone)


@inner
def see_gates(site: Site, world: World) -> None:
    gates, robots, cells, sight = site.kinds[GATE], world.robots, site.cells, site.rules.sight
    for fact in range(gates.first, gates.first + gates.count):
        gate = site.cells[site.facts[fact].cell]
        for robot in range(len(robots)):
            if apart(gate, cells[robots[robot].cell]) <= sight:
                report(world, robot, fact, Reading.IS, world.truth[fact])
