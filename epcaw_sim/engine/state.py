"""All that changes in a batch of episodes."""

from typing import Annotated

from epcaw_sim.belief.minds import Minds
from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import EVIDENCE
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import MESSAGE
from epcaw_sim.core.plan_record import PLAN
from epcaw_sim.core.site import Laws, Site, sizes_of
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.tracking.state import Tracker, new_trackers
from epcaw_sim.world.radio import Air, new_air
from epcaw_sim.world.state import World, new_worlds

SIMULATOR = "the simulator"

# What each robot has decided, beside its action. The step clears it.
CHANGE = fields(drops="?", refuses="?", remodelled="?")


class State(Bundle):
    world: World
    air: Air
    minds: Minds
    tracker: Tracker
    known: Knowledge  # the parts of those that a planner may read; stated beliefs, if they steer
    actions: Annotated[Array, "i8", "robots"]
    confidence: Annotated[Array, "f8", "robots"]  # as stated; NONE for no statement
    answers: Annotated[Array, "f4", "robots, tags, places"]  # as stated; NONE first for none
    changes: Annotated[Array, CHANGE, "robots"]
    declared: Annotated[Array, PLAN, "robots"]  # by planner; those not in use are not active
    unpacked: Annotated[Record, EVIDENCE]  # scratch
    outgoing: Annotated[Record, MESSAGE]  # scratch


def new_state(site: Site, laws: Laws, robots: int, batch: int) -> State:
    sizes = sizes_of(site, robots, tags=site.rules.items_each)
    world, minds = new_worlds(site, robots, batch), Minds.zeros(batch, sizes)
    air, tracker = new_air(site, robots, batch), new_trackers(site, laws, robots, batch)
    public = world.robots, tracker.plans, world.ledger, world.masks
    beliefs = minds.beliefs.copy() if site.rules.steered else minds.beliefs
    known = Knowledge(*public, beliefs, minds.models, minds.sightings, minds.absences)
    state = State.zeros(
        batch, sizes, world=world, air=air, minds=minds, tracker=tracker, known=known
    )
    state.confidence[:] = state.answers[:] = NONE
    return state
