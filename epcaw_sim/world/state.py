"""The state of a batch of worlds. Every rule works on one of them, which `world_at` picks out."""

from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array, Record, fields
from epcaw_sim.core.facts import EVIDENCE, GATE, RECORD, STOCK, Reading
from epcaw_sim.core.robots import ACTIONS, ROBOT
from epcaw_sim.core.site import Site
from epcaw_sim.jit.decorators import inline, selector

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


class World(NamedTuple):
    """Shapes are those of one world; a batch has one more axis in front."""

    clock: Record  # () CLOCK
    robots: Array  # (robots,) ROBOT
    truth: Array  # (facts,) the value; NONE for the facts of an item that is carried or shipped
    ledger: Array  # (facts,) RECORD
    restock_at: Array  # (items,) the step at which a shipped item returns
    floor: Array  # (cells,) CELL_STATE
    masks: Array  # (robots, actions)
    evidence: Array  # EVIDENCE; the first clock.evidence are this step's
    scans: Array  # SCAN; the first clock.scans are this step's
    targets: Array  # (robots,) scratch: the cell that each is about to enter
    scanners: Array  # (robots,) the share of its recall that each has


def new_worlds(site: Site, robots: int, batch: int) -> World:
    items, facts = site.kinds[STOCK]["count"], len(site.facts)
    scans = max(robots, site.rules.zones)
    most_evidence = (scans + robots) * items + robots * (site.kinds[GATE]["count"] + 8) + 4 * facts
    return World(
        clock=np.zeros(batch, CLOCK),
        robots=np.zeros((batch, robots), ROBOT),
        truth=np.zeros((batch, facts), np.int16),
        ledger=np.zeros((batch, facts), RECORD),
        restock_at=np.zeros((batch, items), np.int32),
        floor=np.zeros((batch, len(site.cells)), CELL_STATE),
        masks=np.zeros((batch, robots, ACTIONS), np.int8),
        evidence=np.zeros((batch, most_evidence), EVIDENCE),
        scans=np.zeros((batch, scans), SCAN),
        targets=np.zeros((batch, robots), np.int32),
        scanners=np.ones((batch, robots)),
    )


@selector
def world_at(worlds: World, index: int) -> World:
    return World(
        worlds.clock[index],
        worlds.robots[index],
        worlds.truth[index],
        worlds.ledger[index],
        worlds.restock_at[index],
        worlds.floor[index],
        worlds.masks[index],
        worlds.evidence[index],
        worlds.scans[index],
        worlds.targets[index],
        worlds.scanners[index],
    )


@inline
def report(world: World, robot: Any, fact: Any, reading: Reading, value: Any) -> None:
    """Add to this step's evidence."""
    evidence = world.evidence[world.clock.evidence]
    evidence.robot, evidence.fact, evidence.value = robot, fact, value
    evidence.reading, evidence.times, evidence.step = reading.value, 1, world.clock.step
    world.clock.evidence += 1
