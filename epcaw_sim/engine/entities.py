"""What a robot observes, as tables whose widths suit any warehouse. It reads no hidden fact."""

from typing import Annotated

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import BROKEN, CERTAIN, GATE, HEAVY, LOOKALIKE, MAX_ROBOTS, SKILL, Reading
from epcaw_sim.core.messages import EVIDENCE_TOPIC
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.rows import fill
from epcaw_sim.core.site import Laws, Site, apart, genuine_fact, skill_fact, slot, weight_fact
from epcaw_sim.engine.observation import Vectors
from epcaw_sim.engine.state import State
from epcaw_sim.engine.step import Stated, advance_world
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner, kernel
from epcaw_sim.jit.scratch import scratch_row
from epcaw_sim.planning.topics import Topic
from epcaw_sim.world.radio import first_turn, is_learned, place_at_turn

ENTITIES = "the entities observation"

_COLUMNS = {
    "own": """time battery allowance strong loaded checked has_order ambiguous time_left dock_dx
        dock_dy slip""",
    "items": "available record_age sighting_age tip_age recorded_heavy heavy lookalike",
    "places": "belief recorded sighted tipped misses miss_age missing here dx dy",
    "robots": "dx dy battery strong loaded has_order same_product",
    "fixtures": "gate charger dx dy recorded_out record_age out",
    "messages": "evidence question other dx dy found wanted",
}
COLUMNS = {table: tuple(names.split()) for table, names in _COLUMNS.items()}
_OUTCOME = len(COLUMNS["own"])
COLUMNS["own"] += tuple(outcome.name.lower() for outcome in Outcome)
_ITEM, _PLACE, _ROBOT, _FIXTURE, _MESSAGE = (len(names) for names in list(COLUMNS.values())[1:])
_HALF_AGE = 4  # trips; an age is shown as age ÷ (age + this)
_FAR = 2**40

_TABLES = (*COLUMNS, "obstacles", "activity")
# Where each table and its mask start in the vector, and four settings.
TABLE_STARTS = fields(
    **{f"{table}{end}": "i8" for table in _TABLES for end in ("", "_mask")},
    nearest="i8",
    heard="i8",
    piloted="?",
    belief="?",
)


class Surroundings(Bundle):
    """What is the same in all of a scenario's tables."""

    starts: Annotated[Record, TABLE_STARTS]
    blocked: Annotated[Array, "f4", "height, width"]  # with a margin as wide as the window's radius
    fixtures: Annotated[Array, "i4", "cells, nearest"]  # facts, the nearest first
    racks: Annotated[Array, "f4", "items, zones, 2"]  # x and y, in trips


@kernel(ENTITIES)
def observe_entities(
    site: Site, states: State, around: Surroundings, observations: Vectors, first: int, last: int
) -> None:
    """Fill a range of `observations`, but for the offers, the activity and the channel."""
    for index in range(first, last):
        _observe_world(site, states[index], around, observations[index])


@kernel(ENTITIES)
def step_with_entities(
    site: Site,
    laws: Laws,
    states: State,
    stated: Stated,
    around: Surroundings,
    observations: Vectors,
    first: int,
    last: int,
) -> None:
    """As `step` does for the flat layout, observe each world while it is still in the cache."""
    for index in range(first, last):
        advance_world(site, laws, states[index], stated[index])
        _observe_world(site, states[index], around, observations[index])


@inner
def _observe_world(site: Site, state: State, around: Surroundings, rows: Array) -> None:
    at = around.starts
    for robot in range(len(rows)):
        row = rows[robot]
        fill(row, 0)
        _own(site, state, at, robot, row)
        if state.world.robots[robot].order != NONE:
            _items(site, state, around, robot, row)
        _robots(site, state, at, robot, row)
        _fixtures(site, state, around, robot, row)
        _messages(site, state, at, robot, row)
        if at.piloted:
            row[at.activity_mask] = 1
        else:
            _obstacles(site, around, site.cells[state.world.robots[robot].cell], row)


@inline
def _within_one(number: float) -> float:
    return max(-1.0, min(1.0, number))


@inline
def _age(site: Site, steps: int) -> float:
    return steps / (steps + _HALF_AGE * site.rules.trip)


@inline
def _offset(site: Site, here: Record, cell: int, into: Array) -> None:
    """The first two numbers are dx and dy, in trips."""
    scale, there = 1 / site.rules.trip, site.cells[cell]
    into[0], into[1] = (
        _within_one((there.x - here.x) * scale),
        _within_one((there.y - here.y) * scale),
    )


@inline
def _chance(site: Site, state: State, at: Record, robot: int, fact: int, value: int) -> float:
    return min(1.0, state.minds.beliefs[robot, slot(site.facts[fact], value)]) * at.belief


@inner
def _own(site: Site, state: State, at: Record, index: int, row: Array) -> None:
    robot, rules, step = state.world.robots[index], site.rules, state.world.clock.step
    own, row[at.own_mask] = row[at.own :], 1
    own[0], own[1] = step / rules.steps, robot.battery / rules.battery
    own[2] = state.air.transmitters[index].allowance / max(1.0, rules.radio_burst)
    own[3], own[4], own[5] = robot.strong, robot.load != NONE, robot.checked
    own[_OUTCOME + robot.outcome] = 1
    if robot.order != NONE:
        own[6], own[7] = 1, robot.ambiguous
        own[8] = _within_one((robot.deadline - step) / rules.deadline)
        _offset(site, site.cells[robot.cell], robot.dock, own[9:])
        skill, slip = skill_fact(site, index, site.firsts[robot.product]), 0.0
        for level in range(site.kinds[SKILL].values):
            slip += _chance(site, state, at, index, skill, level) * rules.slip[level]
        own[11] = min(1.0, slip)


@inner
def _items(site: Site, state: State, around: Surroundings, index: int, row: Array) -> None:
    world, at = state.world, around.starts
    robot, step, places = world.robots[index], world.clock.step, site.rules.zones + 1
    first = site.firsts[robot.product]
    for item in range(first, site.firsts[robot.product + 1]):
        record, sighting, tag = world.ledger[item], state.minds.sightings[index, item], item - first
        if record.value == NONE:
            continue
        own, weight = row[at.items + tag * _ITEM :], weight_fact(site, item)
        table, row[at.items_mask + tag] = row[at.places + tag * places * _PLACE :], 1
        fill(row[at.places_mask + tag * places : at.places_mask + (tag + 1) * places], 1)
        own[0] = record.reserved_by == NONE or item == robot.reserved
        own[1], table[record.value * _PLACE + 1] = _age(site, step - record.step), 1
        if sighting.value != NONE:
            own[2], table[sighting.value * _PLACE + 2] = _age(site, step - sighting.step), 1
        if record.tip != NONE:
            own[3], table[record.tip * _PLACE + 3] = _age(site, step - record.tipped), 1
        own[4] = world.ledger[weight].value == HEAVY
        own[5] = _chance(site, state, at, index, weight, HEAVY)
        if genuine_fact(site, item) != NONE:
            own[6] = _chance(site, state, at, index, genuine_fact(site, item), LOOKALIKE)
        _places(site, state, around, index, item, table)


@inner
def _places(
    site: Site, state: State, around: Surroundings, index: int, item: int, table: Array
) -> None:
    fact, zones, minds = site.facts[item], site.rules.zones, state.minds
    here, step = site.cells[state.world.robots[index].cell], state.world.clock.step
    x, y, racks = here.x / site.rules.trip, here.y / site.rules.trip, around.racks[item]
    belief, absences = minds.beliefs[index][fact.offset :], minds.absences[index][fact.offset :]
    stride, sighted = fact.stride, minds.sightings[index, item].step
    for place in range(zones + 1 if around.starts.belief else 0):
        table[place * _PLACE] = min(1.0, belief[place * stride])
    for zone in range(zones):
        absence, own = absences[zone * stride], table[zone * _PLACE :]
        if absence.step > sighted:
            own[4], own[5] = absence.times / CERTAIN, _age(site, step - absence.step)
        own[8], own[9] = _within_one(racks[zone, 0] - x), _within_one(racks[zone, 1] - y)
    table[zones * _PLACE + 6] = 1
    if here.zone != NONE:
        table[here.zone * _PLACE + 7] = 1


@inner
def _robots(site: Site, state: State, at: Record, index: int, row: Array) -> None:
    robots = state.world.robots
    robot, shown = robots[index], min(at.nearest, len(robots) - 1)
    here, nearest = site.cells[robot.cell], scratch_row(shown)
    fill(nearest, _FAR)
    for other in range(len(robots)):
        # A number that sorts by distance, and then by index. It sinks to its place with no branch.
        key = apart(here, site.cells[robots[other].cell]) * MAX_ROBOTS + other
        sinking = 1.0 * (_FAR if other == index else key)
        for rank in range(shown):
            nearest[rank], sinking = min(nearest[rank], sinking), max(nearest[rank], sinking)
    for rank in range(shown):
        peer, own = robots[int(nearest[rank]) % MAX_ROBOTS], row[at.robots + rank * _ROBOT :]
        _offset(site, here, peer.cell, own)
        own[2], own[3], own[4] = peer.battery / site.rules.battery, peer.strong, peer.load != NONE
        own[5], row[at.robots_mask + rank] = peer.order != NONE, 1
        own[6] = (peer.order != NONE) & (robot.order != NONE) & (peer.product == robot.product)


@inner
def _fixtures(site: Site, state: State, around: Surroundings, index: int, row: Array) -> None:
    """A gate that is out of use is shut, and a charger broken: the second value of each."""
    world, at = state.world, around.starts
    cell = world.robots[index].cell
    for rank in range(around.fixtures.shape[1]):
        fact, own = around.fixtures[cell, rank], row[at.fixtures + rank * _FIXTURE :]
        own[0 if site.facts[fact].kind == GATE else 1] = row[at.fixtures_mask + rank] = 1
        _offset(site, site.cells[cell], site.facts[fact].cell, own[2:])
        own[4] = world.ledger[fact].value == BROKEN
        own[5] = _age(site, world.clock.step - world.ledger[fact].step)
        own[6] = _chance(site, state, at, index, fact, BROKEN)


@inner
def _obstacles(site: Site, around: Surroundings, here: Record, row: Array) -> None:
    at, side = around.starts, len(around.blocked) - site.rules.height + 1
    for y in range(side):
        line, own = around.blocked[here.y + y][here.x :], row[at.obstacles + y * side :]
        for x in range(side):
            own[x] = line[x]
        row[at.obstacles_mask + y] = 1


@inner
def _messages(site: Site, state: State, at: Record, index: int, row: Array) -> None:
    air, robots, shown = state.air, state.world.robots, 0
    robot, first = robots[index], first_turn(air, at.heard, state.world.clock.step, index)
    for turn in range(first, first + air.traffic.inbox_to - air.traffic.inbox_from):
        place = place_at_turn(air, turn)
        message = air.messages[place]
        if shown < at.heard and air.heard[place, index] and not is_learned(site, message):
            own, row[at.messages_mask + shown] = row[at.messages + shown * _MESSAGE :], 1
            _offset(site, site.cells[robot.cell], robots[message.sender].cell, own[3:])
            if message.topic == EVIDENCE_TOPIC:
                own[0], own[5] = 1, message.fields[2] == Reading.IS
                own[6] = (
                    robot.order != NONE and site.facts[message.fields[0]].product == robot.product
                )
            else:
                own[1 if message.topic == Topic.CLAIM else 2] = 1
            shown += 1
