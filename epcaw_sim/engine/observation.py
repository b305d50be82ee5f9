"""What a robot observes, as a flat vector with named parts. It reads no hidden fact."""

from typing import Annotated, TypeAlias

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import Kind, Reading, Subject
from epcaw_sim.core.messages import EVIDENCE_FIELDS, TOPIC_BITS
from epcaw_sim.core.rows import copy, fill
from epcaw_sim.core.site import Site, items_of
from epcaw_sim.engine.state import SIMULATOR, State
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner, kernel
from epcaw_sim.jit.lanes import LANES, every, load, store
from epcaw_sim.world.radio import Air, first_turn, is_learned, place_at_turn
from epcaw_sim.world.state import World

CHANNELS = ("wall", "rack", "dock", "charger", "gate", "robot", "wanted")
_ROBOT, _WANTED = CHANNELS.index("robot"), CHANNELS.index("wanted")
_MESSAGE_FIELDS = len(EVIDENCE_FIELDS)
MESSAGE_SIZE = 3 + _MESSAGE_FIELDS  # present, sender and topic come first
LEAD_SIZE = 4  # available, dx, dy, confidence
_TOPICS = 2**TOPIC_BITS - 1

_PARTS = """window position robot time battery strong loaded checked outcome has_order ambiguous
    product time_left to_dock records record_ages tips evidence_readings evidence_values messages
    belief_stock belief_leads offers activity channel"""
# Where each part starts in the vector, also by kind of fact, and three settings.
STARTS = fields(
    **dict.fromkeys((*_PARTS.split(), "radius", "heard", "horizon"), "i8"),
    kinds=("i8", (len(Kind),)),
)
Vectors: TypeAlias = Annotated[Array, "f4", "worlds, robots, size"]


class Template(Bundle):
    """What is the same in all of a scenario's observations."""

    starts: Annotated[Record, STARTS]
    # The window's channels of terrain for the whole map, with a margin of wall as wide as its
    # radius, and LANES more on the right.
    terrain: Annotated[Array, "f4", "height, channels, width"]
    zones: Annotated[Array, "i1", "cells, 2"]  # the lowest and highest that a window there shows


@kernel(SIMULATOR)
def observe(
    site: Site, states: State, template: Template, observations: Vectors, first: int, last: int
) -> None:
    """Fill a range of `observations`."""
    for index in range(first, last):
        observe_world(site, states[index], template, observations[index])


@inner
def observe_world(site: Site, state: State, template: Template, rows: Array) -> None:
    at, world = template.starts, state.world
    for robot in range(len(rows)):
        row = rows[robot]
        fill(row, 0)
        _window(site, world, template, robot, row[at.window :])
        _self_and_order(site, world, at, robot, row)
        if robot == 0:
            _ledger(site, world, at, row)
        else:
            copy(rows[0][at.records : at.evidence_readings], row[at.records :])
        _messages(site, state.air, at, world.clock.step, robot, row)
        if at.belief_leads > at.belief_stock:
            _belief(site, world, at, robot, state.minds.beliefs[robot], row)
    _evidence(site, world, at, rows)


@inner
def _window(site: Site, world: World, template: Template, index: int, window: Array) -> None:
    robot, radius, width = world.robots[index], template.starts.radius, site.rules.width
    here, side = site.cells[robot.cell], 2 * radius + 1
    left, top = here.x - radius, here.y - radius
    # Lanes that run past a line's end are written over by the next line, and the last by zeros.
    lines = template.terrain[here.y : here.y + side]
    for channel in range(_ROBOT):
        for y in range(side):
            for x in range(0, side, LANES):
                terrain = load(lines[y, channel], here.x + x, LANES)
                store(window, (channel * side + y) * side + x, LANES, terrain)
    store(window, _ROBOT * side * side, LANES, every(window, 0))
    start, end = max(0, left), min(width, left + side)
    for y in range(max(0, top), min(site.rules.height, top + side)):
        cells, line = world.floor[y * width + start :], (_ROBOT * side + y - top) * side
        shown = window[line + start - left :]
        for x in range(end - start):
            shown[x] = cells[x].occupant != NONE
    window[(_ROBOT * side + radius) * side + radius] = 0  # itself
    if robot.load != NONE:
        _mark(site.cells[robot.dock], left, top, side, window)
    elif robot.order != NONE:
        lowest, highest = template.zones[robot.cell, 0], template.zones[robot.cell, 1]
        for item in items_of(site, robot.product):
            for zone in range(lowest, highest + 1 if world.ledger[item].value != NONE else 0):
                _mark(site.cells[site.shelves[item, zone].rack], left, top, side, window)


@inline
def _mark(cell: Record, left: int, top: int, side: int, window: Array) -> None:
    x, y = cell.x - left, cell.y - top
    if (x >= 0) & (x < side) & (y >= 0) & (y < side):  # one test, which nearly always fails
        window[(_WANTED * side + y) * side + x] = 1


@inner
def _self_and_order(site: Site, world: World, at: Record, index: int, row: Array) -> None:
    robot, rules, step = world.robots[index], site.rules, world.clock.step
    here = site.cells[robot.cell]
    row[at.position], row[at.position + 1] = here.x / rules.width, here.y / rules.height
    row[at.robot], row[at.time] = index / len(world.robots), step / rules.steps
    row[at.battery] = robot.battery / rules.battery
    row[at.strong], row[at.loaded] = robot.strong, robot.load != NONE
    if robot.checked:
        row[at.checked] = 1
    row[at.outcome + robot.outcome] = 1
    if robot.order != NONE:
        dock = site.cells[robot.dock]
        if robot.ambiguous:
            row[at.ambiguous] = 1
        row[at.has_order], row[at.product] = 1, (robot.product + 1) / rules.products
        row[at.time_left] = max(-1.0, min(1.0, (robot.deadline - step) / rules.deadline))
        row[at.to_dock] = (dock.x - here.x) / rules.width
        row[at.to_dock + 1] = (dock.y - here.y) / rules.height


@inner
def _ledger(site: Site, world: World, at: Record, row: Array) -> None:
    for fact in range(len(site.facts)):
        record = world.ledger[fact]
        row[at.records + fact] = (record.value + 1) / site.facts[fact].values
        row[at.record_ages + fact] = (world.clock.step - record.step) / at.horizon
    for item in range(at.evidence_readings - at.tips):
        row[at.tips + item] = (world.ledger[item].tip + 1) / site.facts[item].values


@inner
def _evidence(site: Site, world: World, at: Record, rows: Array) -> None:
    """A find outranks a miss, for the survey at step 0 gives a robot several readings of a fact."""
    for index in range(world.clock.evidence):
        piece = world.evidence[index]
        if piece.robot != NONE:
            row, reading = rows[piece.robot], (piece.reading + 1) / (Reading.SLIPPED.value + 1)
            if row[at.evidence_readings + piece.fact] == 0 or piece.reading == Reading.IS:
                row[at.evidence_readings + piece.fact] = reading
                values = site.facts[piece.fact].values
                row[at.evidence_values + piece.fact] = (piece.value + 1) / values


@inline
def _messages(site: Site, air: Air, at: Record, step: int, robot: int, row: Array) -> None:
    """Without a channel they are the first to arrive, as policies trained on that expect."""
    shown, first = 0, first_turn(air, at.heard, step, robot) if site.rules.radio_channel else 0
    for turn in range(first, first + air.traffic.inbox_to - air.traffic.inbox_from):
        place = place_at_turn(air, turn)
        heard = shown < at.heard and air.heard[place, robot]
        if heard and not is_learned(site, air.messages[place]):
            message, entry = air.messages[place], at.messages + shown * MESSAGE_SIZE
            row[entry], row[entry + 1] = 1, message.sender / len(air.transmitters)
            row[entry + 2] = message.topic / _TOPICS
            for field in range(_MESSAGE_FIELDS):
                row[entry + 3 + field] = message.fields[field] / 2.0 ** message.bits[field]
            shown += 1


@inner
def _belief(site: Site, world: World, at: Record, index: int, belief: Array, row: Array) -> None:
    robot, rules = world.robots[index], site.rules
    here, places = site.cells[robot.cell], rules.zones + 1
    first = site.firsts[max(0, robot.product)]
    for item in range(first, site.firsts[robot.product + 1] if robot.order != NONE else first):
        tag = item - first
        if world.ledger[item].value == NONE:
            continue
        fact, likeliest, lead = site.facts[item], 0, at.belief_leads + tag * LEAD_SIZE
        chances, shown = belief[fact.offset :], row[at.belief_stock + tag * places :]
        stride, highest = fact.stride, np.float32(-1)
        for place in range(places):
            chance = shown[place] = min(np.float32(1), chances[place * stride])
            higher = (chance > highest) & (place < rules.zones)
            likeliest, highest = (place if higher else likeliest), (chance if higher else highest)
        rack = site.cells[site.shelves[item, likeliest].rack]
        row[lead] = world.ledger[item].reserved_by == NONE or item == robot.reserved
        row[lead + 1] = (rack.x - here.x) / rules.width
        row[lead + 2] = (rack.y - here.y) / rules.height
        row[lead + 3] = highest
    for which in range(len(site.kinds)):
        if at.kinds[which] != NONE:
            _show_kind(site, world, site.kinds[which], index, belief, row[at.kinds[which] :])


@inline
def _show_kind(
    site: Site, world: World, kind: Record, index: int, belief: Array, shown: Array
) -> None:
    robot, first, count, least = world.robots[index], 0, kind.count, first_shown(kind)
    if kind.subject == Subject.ROBOT:
        count = kind.count // len(world.robots)
        first = index * count
    elif kind.subject == Subject.ITEM:
        first = site.firsts[max(0, robot.product)]
        count = site.firsts[robot.product + 1] - first if robot.order != NONE else 0
    width = kind.values - least
    for value in range(width):
        chances = belief[kind.offset + (least + value) * kind.count + first :]
        for entry in range(count):
            if kind.subject != Subject.ITEM or world.ledger[first + entry].value != NONE:
                shown[entry * width + value] = min(np.float32(1), chances[entry])


@inline
def first_shown(kind: Record) -> int:
    """Of a fact with two values, the second's chance says all. A skill shows every level."""
    return 1 if kind.values == 2 and kind.subject != Subject.ROBOT else 0
