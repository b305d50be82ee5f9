"""Has the tracker judge the plans of a step, before they are enacted."""

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.site import Site
from epcaw_sim.engine.state import State
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.tracking.feasibility import JUDGING
from epcaw_sim.tracking.losses import Judge, judge_plans
from epcaw_sim.tracking.state import is_judged


@kernel(JUDGING)
def judge_declared(site: Site, states: State, judges: Judge, first: int, last: int) -> None:
    for index in range(first, last):
        state = states[index]
        tracker, truth, step = state.tracker, state.world.truth, state.world.clock.step
        if is_judged(tracker) and _any_active(state.declared):
            judge_plans(site, judges[index], tracker, truth, state.changes, state.declared, step)


@inner
def _any_active(plans: Array) -> bool:
    found = False
    for index in range(len(plans)):
        found |= plans[index].active
    return found
