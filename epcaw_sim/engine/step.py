"""The one implementation of a step: decision, world, evidence, beliefs, tracker."""

from typing import Annotated, TypeAlias

from epcaw_sim.belief.minds import Minds, age_minds, memory_of, rethink_all, start_minds, take_in
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import MODEL, STOCK
from epcaw_sim.core.messages import MESSAGE
from epcaw_sim.core.robots import Action
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.engine.delivery import deliver_messages, is_forged
from epcaw_sim.engine.state import SIMULATOR, State
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.tracking.audits import open_plan
from epcaw_sim.tracking.confidence import note_claims, settle_claims
from epcaw_sim.tracking.fixed_questions import count_ended_orders, mark_answers
from epcaw_sim.tracking.plans import close_plan, follow_plans
from epcaw_sim.tracking.posterior import (
    age_posterior,
    start_posterior,
    tell_drift,
    update_posterior,
)
from epcaw_sim.tracking.scores import round_posterior, score
from epcaw_sim.tracking.state import Tracker, own_rows
from epcaw_sim.world.orders import assign, refuse, release_item
from epcaw_sim.world.radio import clear_air, end_step, send
from epcaw_sim.world.start import start_world
from epcaw_sim.world.state import World
from epcaw_sim.world.step import clear_events, share_rewards, step_world, update_masks

RADIO = "the radio"
Stated: TypeAlias = Annotated[Array, "f4", "worlds, robots, vector"]  # with 0 robots if none state


@kernel(SIMULATOR)
def step(site: Site, laws: Laws, states: State, stated: Stated, first: int, last: int) -> None:
    """Advance a range of worlds."""
    for index in range(first, last):
        state = states[index]
        world, air, minds, tracker = state.world, state.air, state.minds, state.tracker
        actions, is_stated = state.actions, stated.shape[1] > 0

        clear_events(world)
        if is_stated:  # they are about the present, so they are scored before it passes
            _score_stated(site, world, tracker, stated[index])
        note_claims(world, tracker, state.confidence)
        keeps_own = own_rows(tracker) > 0  # a call that is passed so many arrays is worth sparing
        if keeps_own:
            mark_answers(site, world, tracker, minds.beliefs, state.answers)
        believed, changes = stated[index] if is_stated else minds.beliefs, state.changes
        _enact(site, world, minds, tracker, believed, actions, changes, state.declared)
        step_world(site, laws, world, actions, minds.beliefs)
        age_minds(site, minds)
        if world.clock.step == laws.faults.shift_at:
            tell_drift(tracker, laws.shifted)
        age_posterior(site, tracker)
        _absorb(site, world, minds, tracker)
        if air.traffic.arrived < air.traffic.sent:
            deliver_messages(site, laws, state)
        end_step(site, air)
        follow_plans(site, world, minds, tracker)
        settle_claims(site, world, tracker)
        if keeps_own:
            count_ended_orders(site, world, tracker)
        if is_stated:
            round_posterior(tracker)
        else:
            score(site, world, tracker, minds.beliefs, True)
        if site.rules.reward_shared:
            share_rewards(world)
        update_masks(site, world, minds.beliefs)


@kernel(SIMULATOR)
def reset(
    site: Site,
    laws: Laws,
    states: State,
    model: Annotated[Record, MODEL],
    seeds: Annotated[Array, "i8", "worlds"],
    first: int,
    last: int,
) -> None:
    """Start a range of worlds afresh. The caller has zeroed their trackers' totals."""
    for index in range(first, last):
        state = states[index]
        world, air, minds, tracker = state.world, state.air, state.minds, state.tracker
        start_world(site, laws, world, seeds[index])
        clear_air(site, laws, air, seeds[index])
        start_minds(site, minds, model, world.ledger)
        if laws.faults.shift_at <= site.rules.steps:  # the last episode may have shifted it
            tell_drift(tracker, laws.model)
        start_posterior(site, tracker, world.ledger)
        for robot in range(len(world.robots)):
            claim = tracker.claims[robot]
            tracker.plans[robot].active, claim.order, claim.count = False, NONE, 0
            tracker.papers[robot].order = tracker.papers[robot].scored = NONE
            for item in range(tracker.spells.shape[1]):
                tracker.spells[robot, item].place = tracker.spells[robot, item].last = NONE
        _absorb(site, world, minds, tracker)
        score(site, world, tracker, minds.beliefs, False)
        update_masks(site, world, minds.beliefs)


@kernel(RADIO)
def transmit(
    site: Site,
    laws: Laws,
    states: State,
    messages: Annotated[Array, MESSAGE, "messages"],
    numbers: Annotated[Array, "i8", "messages"],
) -> None:
    """Send messages in the first world now, and write the number that each was given."""
    state = states[0]
    for place in range(len(messages)):
        state.tracker.totals.forged |= is_forged(site, state, messages[place])
        numbers[place] = send(site, state.air, messages[place], state.world.clock.step)
    deliver_messages(site, laws, state)


@inner
def _score_stated(site: Site, world: World, tracker: Tracker, stated: Array) -> None:
    tracker.totals.settled = False
    score(site, world, tracker, stated, True)
    tracker.totals.settled = False
    tracker.totals.stated_steps += 1
    for robot in range(0 if site.rules.keeps_own else len(stated)):
        world.robots[robot].reward -= site.rules.reward_belief * tracker.scores[robot, STOCK].brier


@inner
def _enact(
    site: Site,
    world: World,
    minds: Minds,
    tracker: Tracker,
    believed: Array,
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
        if changes[robot].refuses:
            refuse(site, world, robot)
        if changes[robot].remodelled:
            tracker.totals.settled = False
            belief, memory = minds.beliefs[robot], memory_of(minds, robot)
            rethink_all(site, belief, minds.models[robot], memory, world.ledger, world.clock.step)
        changes[robot].drops = changes[robot].refuses = changes[robot].remodelled = False
    for place in range(len(declared)):
        plan = declared[place]
        if plan.active:
            assign(world, plan.planner, plan.robot, plan.item)
            open_plan(site, world, minds, tracker, believed, plan)
            plan.active = False


@inner
def _absorb(site: Site, world: World, minds: Minds, tracker: Tracker) -> None:
    scans, evidence = world.scans[: world.clock.scans], world.evidence[: world.clock.evidence]
    take_in(site, minds, world.ledger, scans, evidence)
    # A count out of its turn is forged, so an exact reader of the ledger gives it no weight.
    update_posterior(site, tracker, scans, evidence[: world.clock.honest])
