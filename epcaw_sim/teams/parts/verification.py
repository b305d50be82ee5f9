"""Stage 5, before a plan is declared: a learned rule has a free robot check an old record."""

from dataclasses import replace

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.messages import bits_for
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.site import items_of
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.monitor import LONG_SHOT
from epcaw_sim.planning.navigator import ERRAND_SCANS
from epcaw_sim.planning.scoring import PACE
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import Channel, arrival
from epcaw_sim.teams.councils.protocol import Stage
from epcaw_sim.teams.parts.experience import Experience
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_NEAR = 0.15  # trips: the planner waits for the answer, so the scout must be close to the zone


class Verification(Part):
    def __init__(self, context: PlanningContext, experience: Experience) -> None:
        self._context, self._experience = context, experience

    def before_commit(self, planner: Planner, plan: Plan) -> Stage[bool]:
        if (errand := self._find_scout(plan)) is None:
            return False
        votes, order = self._context.votes, planner.views.robots["order"][plan.planner]
        if votes and votes[-1].order == order:
            votes[-1] = replace(votes[-1], scout=errand[0])
        yield from self._verify(plan, *errand)
        return True

    def _find_scout(self, plan: Plan) -> tuple[int, int] | None:
        """A free robot to check the plan's item, and the steps to allow it, if a rule says so."""
        context, zone = self._context, plan.zone
        site, known, step = context.site, context.known, context.views.step
        holder, limit = known.robots[plan.planner], self._experience.rules[plan.planner, zone]
        sighting, record = known.sightings[plan.planner, plan.item], known.ledger[plan.item]
        claim = sighting if sighting.value != NONE and sighting.step >= record.step else record
        if holder.load != NONE or claim.value != zone or step - claim.step <= limit:
            return None
        cells, area = site.cells[known.robots["cell"]], site.cells[site.cells["zone"] == zone]
        moves = np.sum(
            [abs(cells[at] - cells[at].clip(area[at].min(), area[at].max())) for at in "xy"], axis=0
        )
        unsent = context.navigator.drivers["errand"] == NONE
        able = context.commitments.free & unsent & (known.robots["battery"] > moves)
        scout = int(np.argmin(np.where(able, moves, np.inf)))
        steps = int(PACE * moves[scout]) + ERRAND_SCANS + 1
        spare = holder.deadline - step - PACE * plan.duration
        near = steps <= min(_NEAR * site.rules.trip + ERRAND_SCANS, spare / 2)
        saves = moves[plan.robot] > 2 * steps and plan.probability > LONG_SHOT / 2
        return (scout, steps) if able[scout] and near and saves else None

    def _verify(self, plan: Plan, scout: int, steps: int) -> Stage[None]:
        """Send the scout, wait for it, and have it broadcast what it found of the product there."""
        context, site, chair = self._context, self._context.site, plan.planner
        channel, bits = Channel(context, chair, np.array([chair])), [bits_for(site.rules.zones)]
        heard = yield from channel.say(chair, Topic.ERRAND, np.array([[plan.zone]]), bits, scout)
        if not heard[0, scout]:
            return
        driver = context.navigator.drivers[scout]
        driver.errand, driver.scans = site.shelves[plan.item, plan.zone].stand, 0
        try:
            for _ in range(steps + ERRAND_SCANS):
                if driver.errand == NONE or driver.scans >= ERRAND_SCANS:
                    break
                yield
        finally:
            driver.errand = NONE
        items = items_of(site, site.facts[plan.item].product)
        found = context.testimony(np.array([scout]), np.array([(i, plan.zone) for i in items]))[0]
        yield from arrival(context, context.views.radio.share(scout, found[found["step"] != NONE]))
