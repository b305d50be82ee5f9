"""Stage 4, execute: turns each robot's plan, errand or idleness into this step's action."""

from enum import IntEnum
from typing import Annotated, Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import CHARGER, GATE, WORKING
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.robots import FIRST_MOVE, INTERACT, SCAN, Action
from epcaw_sim.core.site import Site, apart, slot
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner, kernel
from epcaw_sim.planning.candidates import Commitments
from epcaw_sim.planning.monitor import WATCH, start_watch
from epcaw_sim.planning.routes import ALL_GATES, UNREACHABLE, Routes, believed_shut, field, gate_bit
from epcaw_sim.planning.scoring import PACE, PLANNER
from epcaw_sim.planning.traffic import Traffic, clear_traffic, settle
from epcaw_sim.rules.chance import Stream, uniform
from epcaw_sim.rules.picking import tag_in_reach

_RESCAN = 0.5  # trips after which a robot scans a zone again in passing
_SOONEST = 10  # steps, however short a trip is
_MOST_SCANS = 4  # for its item, in the zone where its plan says that it is
# Shares of a battery at which an idle robot starts and stops charging.
LOW_BATTERY, _FULL = 0.45, 0.95
_NEVER = -(2**30)
ERRAND_SCANS = 2

_PATIENCE = 3  # steps that a robot waits behind another before it steps aside


class Mode(IntEnum):
    AUTOMATIC = 0  # charges by itself when it is idle and low
    COMMANDED = 1  # charges when it is told to
    OUTSIDER = 2  # driven by someone else: an obstacle


DRIVER = fields(
    home="i4",  # the cell where it waits
    errand="i4",  # a cell whose zone it is to scan
    heading="i4",  # a cell to make for while a plan for it is still being settled
    charger="i4",  # the cell where it is to charge while idle
    goal="i4",
    urgency="i4",  # steps that it has spent on the way to that goal
    stuck="i4",  # steps for which it has wanted to move and has not
    mode="i1",  # a Mode
    scans="i4",  # for this plan or errand
    checks="?",  # it is to give its load a full check
)


class Navigator(Bundle):
    drivers: Annotated[Array, DRIVER, "robots"]
    scanned: Annotated[Array, "i8", "robots, zones"]  # the step of each robot's last scan
    watches: Annotated[Array, WATCH, "robots"]
    traffic: Traffic


def start_navigator(
    navigator: Navigator, homes: Array, mode: Mode, outsiders: tuple[int, ...]
) -> None:
    """Of one world or of a batch, as `homes` is."""
    drivers = navigator.drivers
    drivers.view(np.uint8)[:] = navigator.watches.view(np.uint8)[:] = 0
    drivers["home"], drivers["mode"] = homes, mode
    drivers["mode"][..., list(outsiders)] = Mode.OUTSIDER
    drivers["errand"] = drivers["heading"] = drivers["charger"] = drivers["goal"] = NONE
    navigator.scanned[:] = _NEVER
    clear_traffic(navigator.traffic)


@inner
def steer(
    site: Site,
    known: Knowledge,
    routes: Routes,
    commitments: Commitments,
    navigator: Navigator,
    step: int,
    seed: int,
    actions: Annotated[Array, "i8", "robots"],
) -> None:
    movers = navigator.traffic.movers
    for index in range(len(actions)):
        plan, driver = commitments.plans[index], navigator.drivers[index]
        if driver.mode == Mode.OUTSIDER:
            movers[index].cell, movers[index].choices = known.robots[index].cell, 1
            continue
        if plan.active and plan.committed == step:
            driver.scans = 0
            start_watch(site, known.beliefs[index], plan, navigator.watches[index])
        goal = _goal(site, known, commitments, navigator.drivers, index, step)
        driver.urgency = driver.urgency + 1 if goal == driver.goal else 1
        driver.goal = goal
        distances = routes.distances[_field_to_goal(site, known, routes, plan, index, goal)]
        actions[index] = _work(site, known, plan, navigator, index, distances, step)
        busy = actions[index] != Action.WAIT
        stayed = movers[index].cell == known.robots[index].cell
        driver.stuck = driver.stuck + 1 if stayed and not busy and goal != movers[index].cell else 0
        lot = uniform(seed, Stream.DETOUR, step, index)
        _rank_cells(site, known, movers[index], index, distances, busy, driver.stuck, lot)
        _set_priority(site, known.robots[index], driver, movers[index], plan.active)
    settle(navigator.traffic)
    for index in range(len(actions)):
        for direction in range(4):
            if site.cells[movers[index].cell].next[direction] == movers[index].next:
                actions[index] = FIRST_MOVE + direction


drive = kernel(PLANNER)(steer)


@inner
def _goal(
    site: Site, known: Knowledge, commitments: Commitments, drivers: Array, index: int, step: int
) -> int:
    robot, plan, driver = known.robots[index], commitments.plans[index], drivers[index]
    if plan.active or robot.load != NONE:
        driver.errand = driver.charger = NONE
    elif not commitments.free[index] and driver.mode == Mode.AUTOMATIC:
        driver.errand = NONE
    if robot.load != NONE:
        return robot.dock
    if plan.active:
        if plan.charger != NONE and _must_charge(site, known, plan, step):
            return plan.charger
        return site.shelves[plan.item, plan.zone].stand
    if driver.heading != NONE:
        return driver.heading
    if driver.errand != NONE:
        return driver.errand
    wanted = _FULL if driver.charger != NONE else LOW_BATTERY * (driver.mode == Mode.AUTOMATIC)
    driver.charger = NONE
    if robot.battery < wanted * site.rules.battery:
        driver.charger = idle_charger(site, known, drivers, index)
    if driver.charger != NONE:
        return driver.charger
    # One that holds an order waits for its plan where it is, unless that would block a dead end.
    return driver.home if commitments.free[index] or site.cells[robot.cell].nook > 0 else robot.cell


@inner
def _must_charge(site: Site, known: Knowledge, plan: Record, step: int) -> bool:
    """Until the battery will last the plan, and on until it is full if there is time."""
    robot, fact = known.robots[plan.robot], site.cells[plan.charger].fact
    for index in range(plan.assumptions):
        if plan.facts[index] == fact and not plan.spent[index]:
            return True
    works = known.beliefs[plan.robot, slot(site.facts[fact], WORKING)] > 0.5
    wants = robot.battery < PACE * plan.duration or step + PACE * plan.duration < robot.deadline
    return robot.cell == plan.charger and works and wants and robot.battery < site.rules.battery


@inner
def idle_charger(site: Site, known: Knowledge, drivers: Array, index: int) -> int:
    """The best bet for its distance and its queue."""
    chargers, here = site.kinds[CHARGER], site.cells[known.robots[index].cell]
    found, best = NONE, 0.0
    for fact in range(chargers.first, chargers.first + chargers.count):
        cell = site.facts[fact].cell
        works = known.beliefs[index, slot(site.facts[fact], WORKING)]
        wait = 0.25 * site.rules.trip
        for other in range(index):
            wait += 0.25 * site.rules.trip * (drivers[other].charger == cell)
        merit = works / (apart(here, site.cells[cell]) + wait)
        if merit > best:
            found, best = cell, merit
    return found


@inner
def _field_to_goal(
    site: Site, known: Knowledge, routes: Routes, plan: Record, index: int, goal: int
) -> int:
    """By the plan's gates if there is such a route; else by those believed open; else by any."""
    robot, shut = known.robots[index], believed_shut(site, known.beliefs[index])
    unplanned = 0
    if plan.active:
        unplanned = ALL_GATES
        for entry in range(plan.assumptions):
            is_gate = site.facts[plan.facts[entry]].kind == GATE
            if is_gate and plan.loaded[entry] == (robot.load != NONE):
                unplanned &= ~gate_bit(site, plan.facts[entry])
                # Until it has passed or refuted the gate, it takes its planner's word for it.
                shut &= ALL_GATES if plan.spent[entry] else ~gate_bit(site, plan.facts[entry])
    row = NONE
    for barred in (unplanned | shut, shut, 0):
        row = field(site, routes, goal, barred)
        if _moves_left(site, routes.distances[row], robot.cell) < UNREACHABLE:
            break
    return row


@inner
def _moves_left(site: Site, distances: Array, cell: Any) -> int:
    """A robot may stand on a gate that its field bars, so its neighbours count too."""
    moves = distances[cell]
    for direction in range(4):
        there = site.cells[cell].next[direction]
        if there != NONE:
            moves = min(moves, distances[there] + 1)
    return moves


@inner
def _work(
    site: Site,
    known: Knowledge,
    plan: Record,
    navigator: Navigator,
    index: int,
    distances: Array,
    step: int,
) -> int:
    """INTERACT or SCAN if there is cause to, and WAIT for a robot that is free to move."""
    robot, driver = known.robots[index], navigator.drivers[index]
    zone, moves = site.cells[robot.cell].zone, _moves_left(site, distances, robot.cell)
    fetching = plan.active and robot.load == NONE
    checks, driver.checks = driver.checks, False
    if known.masks[index, INTERACT]:
        item, rack_zone = tag_in_reach(site, known.ledger, robot, step, known.beliefs[index])
        if fetching and item == plan.item == robot.reserved and rack_zone == plan.zone:
            return INTERACT
        charges = driver.goal == driver.charger or (fetching and driver.goal == plan.charger)
        if checks or (moves == 0 and (robot.load != NONE or charges)):
            return INTERACT
    if zone == NONE:
        driver.scans += robot.cell == driver.errand  # there is nothing here to scan
        return Action.WAIT.value
    if driver.errand != NONE:
        looks = zone == site.cells[driver.errand].zone and driver.scans < ERRAND_SCANS
    else:
        looks = fetching and zone == plan.zone and moves > 2 and driver.scans < _MOST_SCANS
        looks = looks and known.sightings[index, plan.item].step < plan.committed
    spare = (plan.committed + PACE * plan.duration + 0.2 * site.rules.trip) < robot.deadline
    if robot.load != NONE:
        spare = step + PACE * moves + 4 < robot.deadline or step >= robot.deadline
    due = step - navigator.scanned[index, zone] > max(_RESCAN * site.rules.trip, _SOONEST)
    if looks or (due and (spare if plan.active else driver.heading == NONE)):
        driver.scans += looks
        navigator.scanned[index, zone] = step
        return SCAN
    return Action.WAIT.value


@inner
def _rank_cells(
    site: Site,
    known: Knowledge,
    mover: Record,
    index: int,
    distances: Array,
    busy: bool,
    stuck: int,
    lot: float,
) -> None:
    """List the cells that the robot could take, nearest its goal first, and ties by lot."""
    mover.cell = mover.cells[0] = known.robots[index].cell
    mover.choices = 1
    if busy:
        return
    turn = int(8 * lot)
    for offset in range(4):
        direction = (turn + (offset if turn < 4 else 4 - offset)) % 4
        if known.masks[index, FIRST_MOVE + direction]:
            cell, place = site.cells[mover.cell].next[direction], mover.choices
            cost = _cost(site, distances, mover.cell, cell, stuck)
            while (
                place > 0
                and _cost(site, distances, mover.cell, mover.cells[place - 1], stuck) > cost
            ):
                mover.cells[place] = mover.cells[place - 1]
                place -= 1
            mover.cells[place] = cell
            mover.choices += 1


@inline
def _cost(site: Site, distances: Array, here: Any, cell: Any, stuck: int) -> int:
    """A robot that gives way keeps out of dead ends, and one that is stuck tries a way round."""
    cornered = site.cells[cell].nook > site.cells[here].nook and distances[cell] > distances[here]
    return distances[cell] + 4 * cornered + 2 * (cell == here and stuck >= _PATIENCE)


@inner
def _set_priority(site: Site, robot: Record, driver: Record, mover: Record, planned: bool) -> None:
    """Longest on the way goes first, plans before the rest, and leaving a dead end before all."""
    if robot.cell == driver.goal:
        driver.urgency = 0
    mover.priority = driver.urgency + planned * site.rules.trip
    depth = site.cells[robot.cell].nook
    if site.cells[mover.cells[0]].nook < depth:
        mover.priority += 1e7 * depth
