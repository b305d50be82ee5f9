"""`plans` control: the planner makes offers, a policy chooses, and the navigator drives."""

from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields, repeated
from epcaw_sim.core.choices import Choice
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.site import Laws, Site, apart, slot
from epcaw_sim.engine.exchange import Exchange, add_claim, answer, ask, knowledge_at, may_ask
from epcaw_sim.engine.state import State
from epcaw_sim.jit.decorators import inner, kernel, selector
from epcaw_sim.planning.candidates import (
    CANDIDATE,
    MOST_HANDOVERS,
    Commitments,
    commitments_at,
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
    new_navigator,
    steer,
)
from epcaw_sim.planning.routes import Routes, new_routes, routes_at
from epcaw_sim.planning.traffic import Traffic
from epcaw_sim.world.handling import can_check
from epcaw_sim.world.radio import air_at
from epcaw_sim.world.supervisor import ask_meaning

PURPOSE = "plans control, which takes about half a minute"
_PLAN = Choice.PLAN.value
_WORTH_CHARGING = 0.8  # share of a battery
_ROUTE_BYTES = 512 * 2**20  # for a whole batch

# `order` is the one that `asked` and `handovers` are about.
SEAT = fields(order="i4", asked="i4", handovers="i4", declared="?")


class Pilot(NamedTuple):
    """Every array has the batch as its first axis."""

    routes: Routes
    commitments: Commitments
    navigator: Navigator
    seats: Array  # (robots,) SEAT
    alerts: Array  # (robots,)
    offers: Array  # (robots, candidates) CANDIDATE
    masks: Array  # (robots, choices)
    everyone: Array  # (robots,) 0, 1, 2...


def new_pilots(site: Site, homes: Array, candidates: int, outsiders: tuple[int, ...]) -> Pilot:
    """`homes` is (batch, robots): the cells where the robots start."""
    batch, robots = homes.shape
    seats = np.zeros(robots, SEAT)
    seats["order"] = NONE
    one = Pilot(
        new_routes(site, robots, _ROUTE_BYTES // batch),
        new_commitments(site, robots),
        new_navigator(site, homes[0], Mode.COMMANDED, outsiders),
        seats,
        np.zeros(robots, np.int64),
        np.zeros((robots, candidates), CANDIDATE),
        np.zeros((robots, _PLAN + candidates), np.int8),
        np.arange(robots),
    )
    pilots = repeated(one, batch)
    pilots.navigator.drivers["home"] = homes
    return pilots


@selector
def pilot_at(pilots: Pilot, index: int) -> Pilot:
    navigator, traffic = pilots.navigator, pilots.navigator.traffic
    return Pilot(
        routes_at(pilots.routes, index),
        commitments_at(pilots.commitments, index),
        Navigator(
            navigator.drivers[index],
            navigator.scanned[index],
            navigator.watches[index],
            Traffic(traffic.movers[index], traffic.squares[index], traffic.ranking[index]),
        ),
        pilots.seats[index],
        pilots.alerts[index],
        pilots.offers[index],
        pilots.masks[index],
        pilots.everyone[index],
    )


@kernel(PURPOSE)
def make_offers(
    site: Site, state: State, exchange: Exchange, pilots: Pilot, first: int, last: int
) -> None:
    """After a step: find the refuted plans, offer new ones, and say what each robot may choose."""
    for index in range(first, last):
        known, pilot = knowledge_at(state, index), pilot_at(pilots, index)
        step = state.world.clock[index].step
        _take_stock(site, known, pilot, step)
        for robot in range(len(known.robots)):
            _offer(site, known, pilot, robot, step)
            _mask(site, known, pilot, exchange.questions[index, robot], robot)


@inner
def _take_stock(site: Site, known: Knowledge, pilot: Pilot, step: int) -> None:
    """Apart from its caller, where numba would drop the writes to a selector's arrays as unused."""
    commitments = pilot.commitments
    review(site, known, commitments, step, pilot.navigator.watches, pilot.alerts)
    for robot in range(len(known.robots)):
        if pilot.navigator.drivers[robot].mode == Mode.OUTSIDER:
            commitments.free[robot], pilot.alerts[robot] = False, Alert.NOTHING
        commitments.plans[robot].active &= pilot.alerts[robot] != Alert.REFUTED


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


@kernel(PURPOSE)
def take_choices(
    site: Site, laws: Laws, state: State, exchange: Exchange, pilots: Pilot, first: int, last: int
) -> None:
    """Before a step: turn the choices in state.actions into plans, messages and moves."""
    for index in range(first, last):
        known, pilot, air = (
            knowledge_at(state, index),
            pilot_at(pilots, index),
            air_at(state.air, index),
        )
        actions, changes, clock = (
            state.actions[index],
            state.changes[index],
            state.world.clock[index],
        )
        for robot in range(len(actions)):
            pilot.seats[robot].declared = False
        for robot in range(len(actions)):
            driver, choice = pilot.navigator.drivers[robot], actions[robot]
            if driver.mode == Mode.OUTSIDER:
                continue
            changes[robot].drops = pilot.alerts[robot] == Alert.REFUTED
            if not pilot.masks[robot, choice]:
                continue
            if choice >= _PLAN:
                offer = pilot.offers[robot, choice - _PLAN]
                if _commit(site, known, pilot, offer, state.declared[index]):
                    changes[robot].drops = True
                    plan, answers = state.declared[index, robot], state.answers[index, robot]
                    _restate(site, plan, state.confidence[index, robot], answers)
            elif choice == Choice.ASK:
                question, pilot.seats[robot].asked = exchange.questions[index, robot], clock.step
                ask_meaning(site, clock, known.robots[robot])
                _claim_offers(question, pilot.offers[robot])
                ask(site, known, air, question, exchange.message[index], robot, clock.step)
            elif choice == Choice.VERIFY and known.robots[robot].load != NONE:
                driver.checks = True
            elif choice == Choice.VERIFY:
                driver.errand, driver.scans = _place_to_verify(site, known, pilot, robot), 0
            elif choice == Choice.CHARGE:
                driver.charger = idle_charger(site, known, pilot.navigator.drivers, robot)
            elif choice == Choice.REFUSE:
                changes[robot].refuses = True
        answer(site, laws, state, exchange, index)
        seed = int(np.int64(clock.seed))
        steer(
            site, known, pilot.routes, pilot.commitments, pilot.navigator, clock.step, seed, actions
        )


@inner
def _commit(site: Site, known: Knowledge, pilot: Pilot, offer: Record, declared: Array) -> bool:
    """False if another robot's choice in this same step has taken the offer's item or robot."""
    commitments, holder = pilot.commitments, offer.planner
    kept, commitments.plans[holder].active = commitments.plans[holder].active, False
    in_hand = known.robots[holder].load != NONE
    taken = not in_hand and not is_available(known, commitments, np.int64(offer.item))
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
    seat.handovers = pilot.seats[holder].handovers + (offer.robot != holder)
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
