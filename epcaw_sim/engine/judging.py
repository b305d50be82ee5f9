"""Has the tracker judge the plans of a step, before they are enacted."""

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.site import Site
from epcaw_sim.engine.exchange import knowledge_at
from epcaw_sim.engine.state import State
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.routes import Routes, routes_at
from epcaw_sim.tracking.losses import Judge, judge_at, judge_plans
from epcaw_sim.tracking.state import is_judged, tracker_at


@kernel("the tracker's judgement of plans")
def judge_declared(
    site: Site, state: State, routes: Routes, judges: Judge, first: int, last: int
) -> None:
    for index in range(first, last):
        tracker, declared = tracker_at(state.tracker, index), state.declared[index]
        if is_judged(tracker) and _any_active(declared):
            judge, held = judge_at(judges, index), knowledge_at(state, index)
            known = Knowledge(
                held.robots,
                held.plans,
                held.ledger,
                held.masks,
                judge.beliefs,
                judge.models,
                held.sightings,
                held.absences,
            )
            truth, step = state.world.truth[index], state.world.clock[index].step
            paths, changes = routes_at(routes, index), state.changes[index]
            judge_plans(site, known, paths, judge, tracker, truth, changes, declared, step)


@inner
def _any_active(plans: Array) -> bool:
    found = False
    for index in range(len(plans)):
        found |= plans[index].active
    return found
