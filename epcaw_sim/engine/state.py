"""All that changes in a batch of episodes."""

from typing import NamedTuple

import numpy as np

from epcaw_sim.belief.minds import Minds, new_minds
from epcaw_sim.core.arrays import NONE, Array, fields
from epcaw_sim.core.facts import EVIDENCE
from epcaw_sim.core.plan_record import PLAN
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.tracking.state import Tracker, new_trackers
from epcaw_sim.world.radio import Air, new_air
from epcaw_sim.world.state import World, new_worlds

# What each robot has decided, beside its action. The step clears it.
CHANGE = fields(drops="?", refuses="?", remodelled="?")


class State(NamedTuple):
    """Every array has the batch as its first axis."""

    world: World
    air: Air
    minds: Minds
    tracker: Tracker
    actions: Array  # (robots,)
    confidence: Array  # (robots,) as stated; NONE for no statement
    answers: Array  # (robots, items of a product, places) as stated; NONE first for no statement
    changes: Array  # (robots,) CHANGE
    declared: Array  # (robots,) PLAN, by planner; those not in use are not active
    unpacked: Array  # () EVIDENCE scratch


def new_state(site: Site, laws: Laws, robots: int, batch: int) -> State:
    return State(
        world=new_worlds(site, robots, batch),
        air=new_air(site, robots, batch),
        minds=new_minds(site, robots, batch),
        tracker=new_trackers(site, laws, robots, batch),
        actions=np.zeros((batch, robots), np.int64),
        confidence=np.full((batch, robots), NONE, np.float64),
        answers=np.full((batch, robots, site.rules.items_each, site.rules.zones + 1), NONE, "f4"),
        changes=np.zeros((batch, robots), CHANGE),
        declared=np.zeros((batch, robots), PLAN),
        unpacked=np.zeros(batch, EVIDENCE),
    )
