"""`plans` control: the planner makes offers, a policy chooses, and the navigator drives."""

from typing import Annotated

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.choices import Choice
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.site import Laws, Site, apart, sizes_of, slot
from epcaw_sim.engine.exchange import Exchange, add_claim, answer, ask, may_ask
from epcaw_sim.engine.state import State
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.candidates import (
    MOST_HANDOVERS,
    Commitments,
    is_available,
    new_commitments,
    propose,
)
from epcaw_sim.planning.monitor import Alert, review
from epcaw_sim.planning.navigator import (
    ERRAND_SCANS,
    Mode,
    Navigator,
    idle_charger,
    start_navigator,
    steer,
)
from epcaw_sim.planning.routes import Routes, new_routes
from epcaw_sim.world.handling import can_check
from epcaw_sim.world.supervisor import ask_meaning

PLANS_CONTROL = "plans control"
_PLAN = Choice.PLAN.value
_WORTH_CHARGING = 0.8  # share of a battery
_ROUTE_BYTES = 512 * 2**20  # for a whole batch

# `order` is the one that `asked` and `handovers` are about.
SEAT = fields(order="i4", asked="i4", handovers="i4", declared="?")


class Pilot(Bundle):
    routes: Routes
    commitments: Commitments
    navigator: Navigator
    seats: Annotated[Array, SEAT, "robots"]
    alerts: Annotated[Array, "i8", "robots"]
    offers: Annotated[Array, CANDIDATE, "robots, candidates"]
    masks: Annotated[Array, "i1", "robots, choices"]
    everyone: Annotated[Array, "i8", "robots"]  # 0, 1, 2...


def new_pilots(site: Site, robots: int, batch: int, candidates: int, among: int) -> Pilot:
    """The batch is part of `among` worlds, which share the memory for routes."""
    pilots = Pilot.zeros(
        batch,
        sizes_of(site, robots, candidates=candidates, choices=_PLAN + candidates),
        routes=new_routes(site, robots, _ROUTE_BYTES // among, batch),
        commitments=new_commitments(site, robots, robots, batch),
    )
    pilots.everyone[:] = range(robots)
    return pilots


def start_pilots(pilots: Pilot, homes: Array, outsiders: tuple[int, ...]) -> None:
    """`homes` is (batch, robots): the cells where the robots start."""
    start_navigator(pilots.navigator, homes, Mode.COMMANDED, outsiders)
    pilots.seats[:] = NONE, 0, 0, False


@kernel(PLANS_CONTROL)
def make_offers(
    site: Site, states: State, exchanges: Exchange, pilots: Pilot, first: int, last: int
) -> None:
    """After a step: find the refuted plans, offer new ones, and say what each robot may choose."""
    for index in range(first, last):
        known, step, pilot = states[index].known, states[index].world.clock.step, pilots[index]
        commitments, alerts = pilot.commitments, pilot.alerts
        review(site, known, commitments, step, pilot.navigator.watches, alerts)
        for robot in range(len(alerts)):
            if pilot.navigator.drivers[robot].mode == Mode.OUTSIDER:
                commitments.free[robot], alerts[robot] = False, Alert.NOTHING
            commitments.plans[robot].active &= alerts[robot] != Alert.REFUTED
        for robot in range(len(alerts)):
            _offer(site, known, pilot, robot, step)
            _mask(site, known, pilot, exchanges[index].questions[robot], robot)


@inner
def _offer(site: Site, known: Knowledge, pilot: Pilot, robot: int, step: int) -> None:
    seat, driver, plan = (
        pilot.seats[robot],
        pilot.navigator.drivers[robot],
        pilot.commitments.plans[robot],
    )
    if seat.order != known.robots[robot].order:
        seat.order, seat.asked, seat.handovers = known.robots[robot].order, NONE, 0
        driver.errand = driver.charger = NONE
    if driver.scans >= ERRAND_SCANS:
        driver.errand = NONE
    for rank in range(pilot.offers.shape[1]):
        pilot.offers[robot, rank].active = False
    if pilot.alerts[robot] != Alert.NOTHING and driver.errand == NONE:
        kept, plan.active = plan.active, False  # so that its own item counts as available
        delegates = not kept and seat.handovers < MOST_HANDOVERS
        alone, offers = pilot.everyone[robot : robot + 1], pilot.offers[robot : robot + 1]
        propose(site, known, pilot.routes, pilot.commitments, step, robot, delegates, alone, offers)
        plan.active = kept


@inner
def _mask(site: Site, known: Knowledge, pilot: Pilot, question: Record, index: int) -> None:
    robot, driver, mask = known.robots[index], pilot.navigator.drivers[index], pilot.masks[index]
    ours, unloaded = driver.mode != Mode.OUTSIDER, robot.load == NONE
    idle = ours and unloaded and not pilot.commitments.plans[index].active and driver.errand == NONE
    choosing, offered = idle and robot.order != NONE, pilot.offers[index, 0].active
    mask[Choice.CONTINUE.value] = True
    mask[Choice.ASK.value] = choosing and may_ask(robot, question)
    scouts = idle and (offered or (robot.order == NONE and driver.charger == NONE))
    mask[Choice.VERIFY.value] = scouts or (ours and can_check(site, robot))
    low = robot.battery < _WORTH_CHARGING * site.rules.battery
    mask[Choice.CHARGE.value] = idle and low and driver.charger == NONE
    mask[Choice.REFUSE.value] = choosing
    for rank in range(pilot.offers.shape[1]):
        mask[_PLAN + rank] = pilot.offers[index, rank].active


@kernel(PLANS_CONTROL)
def take_choices(
    site: Site, laws: Laws, states: State, exchanges: Exchange, pilots: Pilot, first: int, last: int
) -> None:
    """Before a step: turn the choices in state.actions into plans, messages and moves."""
    for index in range(first, last):
        state, exchange, pilot = states[index], exchanges[index], pilots[index]
        actions, step, seed = (
            state.actions,
            state.world.clock.step,
            np.int64(state.world.clock.seed),
        )
        for robot in range(len(actions)):
            pilot.seats[robot].declared = False
        for robot in range(len(actions)):
            if pilot.navigator.drivers[robot].mode != Mode.OUTSIDER:
                state.changes[robot].drops = pilot.alerts[robot] == Alert.REFUTED
                if pilot.masks[robot, actions[robot]]:
                    _take_choice(site, state, exchange, pilot, robot)
        answer(site, laws, state, exchange)
        steer(
            site,
            state.known,
            pilot.routes,
            pilot.commitments,
            pilot.navigator,
            step,
            int(seed),
            actions,
        )


@inner
def _take_choice(site: Site, state: State, exchange: Exchange, pilot: Pilot, robot: int) -> None:
    known, clock, choice = state.known, state.world.clock, state.actions[robot]
    driver = pilot.navigator.drivers[robot]
    if choice >= _PLAN:
        if _commit(site, known, pilot, pilot.offers[robot, choice - _PLAN], state.declared):
            state.changes[robot].drops = True
            _restate(site, state.declared[robot], state.confidence[robot], state.answers[robot])
    elif choice == Choice.ASK:
        question, pilot.seats[robot].asked = exchange.questions[robot], clock.step
        ask_meaning(site, clock, known.robots[robot])
        _claim_offers(question, pilot.offers[robot])
        ask(site, known, state.air, question, exchange.message, robot, clock.step)
    elif choice == Choice.VERIFY and known.robots[robot].load != NONE:
        driver.checks = True
    elif choice == Choice.VERIFY:
        driver.errand, driver.scans = _place_to_verify(site, known, pilot, robot), 0
    elif choice == Choice.CHARGE:
        driver.charger = idle_charger(site, known, pilot.navigator.drivers, robot)
    elif choice == Choice.REFUSE:
        state.changes[robot].refuses = True


@inner
def _commit(site: Site, known: Knowledge, pilot: Pilot, offer: Record, declared: Array) -> bool:
    """False if another robot's choice in this same step has taken the offer's item or robot."""
    commitments, holder = pilot.commitments, offer.planner
    kept, commitments.plans[holder].active = commitments.plans[holder].active, False
    in_hand = known.robots[holder].load != NONE
    taken = not in_hand and not is_available(known, commitments, offer.item)
    if taken or (offer.robot != holder and not commitments.free[offer.robot]):
        commitments.plans[holder].active = kept
        return False
    plan, seat = commitments.plans[offer.robot], pilot.seats[offer.robot]
    plan.active, plan.planner, plan.robot, plan.order = True, holder, offer.robot, offer.order
    plan.item, plan.zone, plan.charger = offer.item, offer.zone, offer.charger
    plan.duration, plan.committed = offer.duration, offer.committed
    plan.probability, plan.assumptions = offer.probability, offer.assumptions
    for entry in range(offer.assumptions):
        fact, value = offer.facts[entry], offer.values[entry]
        plan.facts[entry], plan.values[entry] = fact, value
        plan.loaded[entry], plan.spent[entry] = offer.loaded[entry], False
        plan.stated[entry] = min(1.0, known.beliefs[holder, slot(site.facts[fact], value)])
    declared[holder], commitments.free[offer.robot] = plan, False
    seat.order, seat.asked, seat.declared = offer.order, pilot.seats[holder].asked, True
    pilot.seats[holder].handovers += offer.robot != holder  # in case the radio loses it
    seat.handovers = pilot.seats[holder].handovers
    return True


@inner
def _restate(site: Site, plan: Record, confidence: float, answers: Array) -> None:
    """What the policy declared with its choice takes the place of the planner's probabilities."""
    if confidence != NONE:
        plan.probability = confidence
    answer = answers[plan.item - site.firsts[site.facts[plan.item].product]]
    for entry in range(plan.assumptions if answer[0] != NONE else 0):
        if plan.facts[entry] == plan.item:
            plan.stated[entry] = min(1.0, answer[plan.values[entry]])


@inner
def _claim_offers(question: Record, offers: Array) -> None:
    question.claims = 0
    for rank in range(min(2, len(offers))):
        for entry in range(offers[rank].assumptions if offers[rank].active else 0):
            add_claim(question, offers[rank].facts[entry], offers[rank].values[entry])


@inner
def _place_to_verify(site: Site, known: Knowledge, pilot: Pilot, robot: int) -> int:
    """The first offer's rack; with no offer, a near zone that it has long not scanned."""
    offer = pilot.offers[robot, 0]
    if offer.active:
        return site.shelves[offer.item, offer.zone].stand
    here, found, best = site.cells[known.robots[robot].cell], NONE, -np.inf
    for zone in range(site.rules.zones):
        stand = site.shelves[0, zone].stand
        merit = -max(0, pilot.navigator.scanned[robot, zone]) - 4.0 * apart(here, site.cells[stand])
        if merit > best and site.cells[stand].zone == zone:
            found, best = stand, merit
    return found
