"""From a model's choice of item, zone and robot to a route, a duration and assumptions."""

from dataclasses import replace

import numpy as np

from epcaw_sim.core.arrays import NONE, read_only
from epcaw_sim.core.facts import AS_WRITTEN
from epcaw_sim.core.plans import Plan, read_plan
from epcaw_sim.core.site import distribution, items_of, needed_fact
from epcaw_sim.planning.context import PlanningContext

_NO_HURRY = 10**6  # steps


def lay_out(
    context: PlanningContext, planner: int, robot: int, item: int, zone: int
) -> Plan | None:
    """The shared planner's best way to carry the choice out; None if there is no route at all.

    It is asked as if the choice were known to be right and `robot` held the order. So it can
    neither prefer another plan nor veto this one, even for being too slow.
    """
    site, known = context.site, context.known
    robots, beliefs = known.robots.copy(), known.beliefs.copy()
    for name in ("order", "product", "dock", "deadline", "ambiguous", "meaning"):
        robots[name][robot] = robots[name][planner]
    for other in items_of(site, robots[planner].product):
        distribution(beliefs[planner], site.facts[other])[:] = 0
    needs = [(needed_fact(kind, item, zone, False), 0) for kind in site.kinds]
    for fact, value in ((item, zone), (robots[planner].meaning, AS_WRITTEN), *needs):
        if fact != NONE:
            distribution(beliefs[planner], site.facts[fact])[value] = 1
    supposed = replace(known, robots=read_only(robots), beliefs=read_only(beliefs))
    for extra in (0, _NO_HURRY):
        robots["deadline"][robot] += extra
        best = context.candidates(robot, False, np.array([planner]), 1, supposed)[0, 0]
        if best.active:
            return replace(read_plan(best), planner=planner)
    return None
