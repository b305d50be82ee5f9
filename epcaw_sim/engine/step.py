"""The one implementation of a step: decision, world, evidence, beliefs, tracker."""

from typing import Annotated, TypeAlias

from epcaw_sim.belief.minds import (
    Minds,
    age_beliefs,
    age_minds,
    remodel,
    start_minds,
    take_in,
    weigh_evidence,
)
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.robots import Action
from epcaw_sim.core.rows import copy
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.engine.delivery import deliver_messages
from epcaw_sim.engine.handovers import send_handover
from epcaw_sim.engine.observation import Template, Vectors, observe_world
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
from epcaw_sim.tracking.scores import score_other_kinds, score_stock
from epcaw_sim.tracking.state import Tracker
from epcaw_sim.world.orders import assign, refuse, release_item
from epcaw_sim.world.radio import clear_air, end_step
from epcaw_sim.world.start import start_world
from epcaw_sim.world.state import World
from epcaw_sim.world.step import clear_events, share_rewards, step_world, update_masks

Stated: TypeAlias = Annotated[Array, "f4", "worlds, robots, vector"]  # with 0 robots if none state


@kernel(SIMULATOR)
def step(
    site: Site,
    laws: Laws,
    states: State,
    stated: Stated,
    template: Template,
    observations: Vectors,
    first: int,
    last: int,
) -> None:
    """Advance a range of worlds. Unless `observations` is empty, each is observed at once."""
    for index in range(first, last):
        advance_world(site, laws, states[index], stated[index])
        if len(observations) > 0:
            observe_world(site, states[index], template, observations[index])


@inner
def advance_world(site: Site, laws: Laws, state: State, stated: Array) -> None:
    world, minds, tracker = state.world, state.minds, state.tracker
    clear_events(world)
    if len(stated) > 0:  # they are about the present, so they are scored before it passes
        _score_stated(site, world, tracker, stated)
    note_claims(world, tracker, state.confidence)
    mark_answers(site, world, tracker, minds.beliefs, state.answers)
    _enact(site, laws, state, stated if len(stated) > 0 else state.known.beliefs)
    step_world(site, laws, world, state.actions, state.known.beliefs)
    age_minds(site, minds, laws.assumed)
    if world.clock.step == laws.faults.shift_at:
        tell_drift(tracker, laws.shifted)
    age_posterior(site, tracker)
    _absorb(site, world, minds, tracker)
    if site.rules.steered:
        _carry_forward(site, laws, world, minds, state.known.beliefs)
    deliver_messages(site, laws, state)
    end_step(site, state.air)
    for robot in range(len(world.robots) if site.rules.reward_bits > 0 else 0):
        world.robots[robot].reward -= site.rules.reward_bits * state.air.transmitters[robot].spent
    follow_plans(site, world, minds, tracker)
    settle_claims(site, world, tracker)
    count_ended_orders(site, world, tracker)
    copy(tracker.posterior, tracker.rounded)
    if len(stated) == 0:
        score_stock(site, world, tracker, minds.beliefs, True)
    if site.rules.reward_shared:
        share_rewards(world)
    update_masks(site, world, minds.beliefs)


@kernel(SIMULATOR)
def reset(
    site: Site,
    laws: Laws,
    states: State,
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
        start_minds(site, minds, laws.assumed, world.ledger)
        if laws.faults.shift_at <= site.rules.steps:  # the last episode may have shifted it
            tell_drift(tracker, laws.model)
        start_posterior(site, tracker, world.ledger)
        for robot in range(len(world.robots)):
            claim = tracker.claims[robot]
            tracker.plans[robot].active, claim.order, claim.count = False, NONE, 0
            tracker.papers[robot].order = tracker.papers[robot].scored = NONE
            for item in range(tracker.spells.shape[1]):
                tracker.misled[robot, item], tracker.spells[robot, item].last = 0, NONE
        _absorb(site, world, minds, tracker)
        copy(tracker.posterior, tracker.rounded)
        score_stock(site, world, tracker, minds.beliefs, False)
        update_masks(site, world, minds.beliefs)


@kernel(SIMULATOR)
def finish_scores(site: Site, states: State) -> None:
    """Of the first world's built-in beliefs, of which a step scores stock alone."""
    score_other_kinds(site, states[0].world, states[0].tracker, states[0].minds.beliefs)


@inner
def _score_stated(site: Site, world: World, tracker: Tracker, stated: Array) -> None:
    score_stock(site, world, tracker, stated, True)
    score_other_kinds(site, world, tracker, stated)
    tracker.totals.stated_steps += 1
    for robot in range(0 if site.rules.keeps_own else len(stated)):
        world.robots[robot].reward -= site.rules.reward_belief * tracker.scores[STOCK, robot].brier


@inner
def _enact(site: Site, laws: Laws, state: State, believed: Array) -> None:
    """All of a decision that takes no time: masks, changes of model, plans dropped and declared."""
    world, minds, tracker = state.world, state.minds, state.tracker
    actions, changes, declared = state.actions, state.changes, state.declared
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
            remodel(site, minds, robot, world.ledger, world.clock.step)
        changes[robot].drops = changes[robot].refuses = changes[robot].remodelled = False
    for place in range(len(declared)):
        plan = declared[place]
        if plan.active:
            assign(world, plan.planner, plan.robot, plan.item)
            open_plan(site, world, minds, tracker, believed, plan)
            if site.rules.radio_handovers and plan.robot != plan.planner:
                send_handover(site, laws, state, plan)
            plan.active = False


@inner
def _absorb(site: Site, world: World, minds: Minds, tracker: Tracker) -> None:
    scans, evidence = world.scans[: world.clock.scans], world.evidence[: world.clock.evidence]
    take_in(site, minds, world.ledger, scans, evidence)
    # A count out of its turn is forged, so an exact reader of the ledger gives it no weight.
    update_posterior(site, tracker, scans, evidence[: world.clock.honest])


@inner
def _carry_forward(site: Site, laws: Laws, world: World, minds: Minds, steering: Array) -> None:
    """What was stated before the step takes in the step's evidence, or offers would ignore it."""
    scans, evidence = world.scans[: world.clock.scans], world.evidence[: world.clock.evidence]
    age_beliefs(site, minds, steering, laws.assumed)
    weigh_evidence(site, steering, minds.models, scans, evidence)
