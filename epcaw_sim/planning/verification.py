"""Stage 5, before a plan is declared: a learned rule has a free robot check an old record."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.messages import bits_for
from epcaw_sim.core.site import items_of
from epcaw_sim.planning.council import Floor, Sitting, Stage
from epcaw_sim.planning.monitor import LONG_SHOT
from epcaw_sim.planning.navigator import ERRAND_SCANS
from epcaw_sim.planning.scoring import PACE
from epcaw_sim.planning.topics import Topic
from epcaw_sim.planning.witness import testimony

_NEAR = 0.15  # trips: the planner waits for the answer, so the scout must be close to the zone


def find_scout(floor: Floor, drivers: Array, rules: Array, plan: Record) -> tuple[int, int] | None:
    """A free robot to check the plan's item, and the steps to allow it; None if none is called for.

    `rules` holds the planner's age limit for each zone.
    """
    views, item, zone = floor.views, plan["item"], plan.zone
    site, known, planner = views._site, views._knowledge, views.robots[plan.planner]
    sighting, record = known.sightings[plan.planner, item], known.ledger[item]
    claim = sighting if sighting.value != NONE and sighting.step >= record.step else record
    if planner.load != NONE or claim.value != zone or views.step - claim.step <= rules[zone]:
        return None
    cells = site.cells[views.robots["cell"]]
    area = site.cells[site.cells["zone"] == zone]
    moves = sum(
        np.maximum(0, np.maximum(area[axis].min() - cells[axis], cells[axis] - area[axis].max()))
        for axis in "xy"
    )
    able = floor.commitments.free & (drivers["errand"] == NONE) & (views.robots["battery"] > moves)
    scout = int(np.argmin(np.where(able, moves, np.inf)))
    steps = int(PACE * np.asarray(moves)[scout]) + ERRAND_SCANS + 1
    spare = planner.deadline - views.step - PACE * plan.duration
    near = steps <= min(_NEAR * site.rules.trip + ERRAND_SCANS, spare / 2)
    saves = np.asarray(moves)[plan.robot] > 2 * steps and plan.probability > LONG_SHOT / 2
    return (scout, steps) if able[scout] and near and saves else None


def verify(sitting: Sitting, drivers: Array, plan: Record, scout: int, steps: int) -> Stage[None]:
    """Send the scout, wait for it, and have it broadcast what it found of the product there."""
    floor, site = sitting.floor, sitting.floor.views._site
    zone, driver = int(plan.zone), drivers[scout]
    bits = [bits_for(site.rules.zones)]
    heard = yield from sitting.say(sitting.chair, Topic.ERRAND, np.array([[zone]]), bits, scout)
    if not heard[0, scout]:
        return
    driver.errand, driver.scans = site.shelves[plan["item"], zone].stand, 0
    try:
        for _ in range(steps + ERRAND_SCANS):
            if driver.errand == NONE or driver.scans >= ERRAND_SCANS:
                break
            yield from floor.wait(1)
    finally:
        driver.errand = NONE
    claims = np.array([(item, zone) for item in items_of(site, site.facts[plan["item"]].product)])
    found = testimony(floor.views, np.array([scout]), claims)[0]
    yield from floor.arrival(floor.views.radio.share(scout, found[found["step"] != NONE]))
