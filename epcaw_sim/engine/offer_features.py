"""What a robot observes under `plans` control: its offers, and what it is doing."""

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.site import Site, slot
from epcaw_sim.engine.observation import Template, Vectors
from epcaw_sim.engine.pilot import PLANS_CONTROL, Pilot
from epcaw_sim.engine.state import State
from epcaw_sim.jit.decorators import kernel


@kernel(PLANS_CONTROL)
def observe_offers(
    site: Site,
    states: State,
    pilots: Pilot,
    template: Template,
    observations: Vectors,
    first: int,
    last: int,
) -> None:
    """Fill in OFFER_FEATURES and ACTIVITIES, in that order."""
    rules, at = site.rules, template.starts
    for index in range(first, last):
        known, pilot = states[index].known, pilots[index]
        step = states[index].world.clock.step
        each = (at.activity - at.offers) // pilot.offers.shape[1]
        for robot in range(len(known.robots)):
            belief, plan = known.beliefs[robot], pilot.commitments.plans[robot]
            for rank in range(pilot.offers.shape[1]):
                offer = pilot.offers[robot, rank]
                if not offer.active:
                    continue
                row = observations[index, robot][at.offers + rank * each :]
                sighting, record = known.sightings[robot, offer.item], known.ledger[offer.item]
                sighted = sighting.value == offer.zone and sighting.step >= record.step
                age = step - (sighting.step if sighted else record.step)
                slack = known.robots[robot].deadline - step - offer.duration
                row[0], row[1] = 1, offer.probability
                row[2], row[3] = (
                    min(1, offer.duration / rules.deadline),
                    min(1, slack / rules.deadline),
                )
                row[4] = min(1.0, belief[slot(site.facts[offer.item], offer.zone)])
                row[5], row[6] = age / (age + 4 * rules.trip), sighted
                row[7], row[8] = offer.robot != robot, offer.charger != NONE
            row, asked = observations[index, robot][at.activity :], pilot.seats[robot].asked
            driver = pilot.navigator.drivers[robot]
            if plan.active:
                row[0], row[1] = 1, min(1.0, belief[slot(site.facts[plan.item], plan.zone)])
            row[2], row[3], row[4] = driver.errand != NONE, driver.charger != NONE, asked != NONE
            row[5] = 1 if asked == NONE else min(1, (step - asked) / rules.deadline)
