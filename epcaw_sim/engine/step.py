"""The one implementation of a step: decision, world, evidence, beliefs, tracker."""

from epcaw_sim.belief.memory import memory_at
from epcaw_sim.belief.minds import Minds, age_minds, minds_at, rethink_all, start_minds, take_in
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.compiled import inner, kernel
from epcaw_sim.core.robots import Action
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.engine.delivery import deliver_messages
from epcaw_sim.engine.state import State
from epcaw_sim.tracking.plans import close_plan, follow_plans, open_plan
from epcaw_sim.tracking.posterior import age_posterior, start_posterior, update_posterior
from epcaw_sim.tracking.scores import score
from epcaw_sim.tracking.state import Tracker, tracker_at
from epcaw_sim.world.orders import assign, release_item
from epcaw_sim.world.radio import air_at, clear_air, end_step, send
from epcaw_sim.world.start import start_world
from epcaw_sim.world.state import World, world_at
from epcaw_sim.world.step import step_world, update_masks

_PURPOSE = "the simulator, which takes about half a minute"


@kernel(_PURPOSE)
def step(site: Site, laws: Laws, state: State, stated: Array) -> None:
    """Advance every world. `stated` is (batch, robots, vector), or has no robots if none state."""
    for index in range(len(state.actions)):
        world, air = world_at(state.world, index), air_at(state.air, index)
        minds, tracker = minds_at(state.minds, index), tracker_at(state.tracker, index)
        actions, is_stated = state.actions[index], stated.shape[1] > 0

        if is_stated:  # they are about the present, so they are scored before it passes
            score(site, world, tracker, stated[index], True)
            tracker.totals.stated_steps += 1
        _enact(site, world, minds, tracker, actions, state.changes[index], state.declared[index])
        step_world(site, laws, world, actions, minds.beliefs)
        age_minds(site, minds)
        age_posterior(site, tracker)
        _absorb(site, world, minds, tracker)
        deliver_messages(site, laws, world, air, minds, tracker, state.unpacked[index])
        end_step(site, air)
        follow_plans(site, world, minds, tracker)
        if not is_stated:
            score(site, world, tracker, minds.beliefs, True)
        update_masks(site, world, minds.beliefs)


@kernel(_PURPOSE)
def reset(site: Site, laws: Laws, state: State, index: int, seed: int, model: Record) -> None:
    """Start one world afresh. The caller has zeroed its tracker's totals."""
    world, air = world_at(state.world, index), air_at(state.air, index)
    minds, tracker = minds_at(state.minds, index), tracker_at(state.tracker, index)
    start_world(site, laws, world, seed)
    clear_air(site, air)
    start_minds(site, minds, model, world.ledger)
    start_posterior(site, tracker, memory_at(minds.memory, 0), world.ledger)
    for robot in range(len(world.robots)):
        tracker.plans[robot].active = False
        for item in range(tracker.spells.shape[1]):
            tracker.spells[robot, item].place = tracker.spells[robot, item].last = NONE
    _absorb(site, world, minds, tracker)
    score(site, world, tracker, minds.beliefs, False)
    update_masks(site, world, minds.beliefs)


@kernel(_PURPOSE)
def transmit(
    site: Site, laws: Laws, state: State, index: int, messages: Array, numbers: Array
) -> None:
    """Send messages in one world now, and write the number that each was given."""
    world, air = world_at(state.world, index), air_at(state.air, index)
    minds, tracker = minds_at(state.minds, index), tracker_at(state.tracker, index)
    for place in range(len(messages)):
        numbers[place] = send(site, air, messages[place], world.clock.step)
    deliver_messages(site, laws, world, air, minds, tracker, state.unpacked[index])


@inner
def _enact(
    site: Site,
    world: World,
    minds: Minds,
    tracker: Tracker,
    actions: Array,
    changes: Array,
    declared: Array,
) -> None:
    """All of a decision that takes no time: masks, changes of model, plans dropped and declared."""
    tracker.totals.endings = 0
    for robot in range(len(actions)):
        if not world.masks[robot, actions[robot]]:
            actions[robot] = Action.WAIT.value
        if changes[robot].drops and tracker.plans[robot].active:
            close_plan(site, world, minds, tracker, robot, False)
            release_item(world, robot)
        if changes[robot].remodelled:
            belief, memory = minds.beliefs[robot], memory_at(minds.memory, robot)
            rethink_all(site, belief, minds.models[robot], memory, world.ledger, world.clock.step)
        changes[robot].drops = changes[robot].remodelled = False
    for place in range(len(declared)):
        plan = declared[place]
        if plan.active:
            assign(world, plan.planner, plan.robot, plan.item)
            open_plan(site, world, minds, tracker, plan)
            plan.active = False


@inner
def _absorb(site: Site, world: World, minds: Minds, tracker: Tracker) -> None:
    evidence = world.evidence[: world.clock.evidence]
    take_in(site, minds, world.ledger, evidence)
    update_posterior(site, tracker, evidence)
