"""The state of a world."""

from typing import Annotated, Any

from epcaw_sim.core.arrays import Array, Record, fields
from epcaw_sim.core.facts import EVIDENCE, GATE, RECORD, STOCK, Reading
from epcaw_sim.core.robots import ACTIONS, ROBOT
from epcaw_sim.core.site import Site, sizes_of
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline

CLOCK = fields(
    seed="u8",
    step="i8",
    evidence="i8",  # pieces sensed in this step
    honest="i8",  # the first so many of them; the rest are forged counts
    scans="i8",  # made in this step
    arrived="i8",  # orders so far
    dealt="i8",  # orders that have left the queue
    orders="i8",  # arrived, with a deadline within the episode
    on_time="i8",  # those of them that were delivered on time
    deliveries="i8",  # all, late ones too
    rejected="i8",  # loads that a dock would not take
    refusals="i8",
    questions="i8",
)

SCAN = fields(robot="i4", zone="i4", recall="f8")
CELL_STATE = fields(occupant="i2", claimant="i2")


class World(Bundle):
    clock: Annotated[Record, CLOCK]
    robots: Annotated[Array, ROBOT, "robots"]
    truth: Annotated[Array, "i2", "facts"]  # NONE for the facts of an item carried or shipped
    ledger: Annotated[Array, RECORD, "facts"]
    restock_at: Annotated[Array, "i4", "items"]  # the step at which a shipped item returns
    floor: Annotated[Array, CELL_STATE, "cells"]
    masks: Annotated[Array, "i1", "robots, actions"]
    evidence: Annotated[Array, EVIDENCE, "pieces"]  # the first clock.evidence are this step's
    scans: Annotated[Array, SCAN, "scans"]  # the first clock.scans are this step's
    targets: Annotated[Array, "i4", "robots"]  # scratch: the cell that each is about to enter
    scanners: Annotated[Array, "f8", "robots"]  # the share of its recall that each has


def new_worlds(site: Site, robots: int, batch: int) -> World:
    items, facts = site.kinds[STOCK]["count"], len(site.facts)
    scans = max(robots, site.rules.zones)
    pieces = (scans + robots) * items + robots * (site.kinds[GATE]["count"] + 8) + 4 * facts
    return World.zeros(batch, sizes_of(site, robots, actions=ACTIONS, pieces=pieces, scans=scans))


@inline
def report(world: World, robot: Any, fact: Any, reading: Reading, value: Any) -> None:
    """Add to this step's evidence."""
    evidence = world.evidence[world.clock.evidence]
    evidence.robot, evidence.fact, evidence.value = robot, fact, value
    evidence.reading, evidence.times, evidence.step = reading.value, 1, world.clock.step
    world.clock.evidence += 1
