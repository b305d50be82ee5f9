"""A world at step 0."""

from typing import Any

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import MEANING, Reading
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.jit.decorators import inner
from epcaw_sim.jit.scratch import scratch_row
from epcaw_sim.rules.ageing import DOUBLE, STEPPED_TRIPS, age, drift_of
from epcaw_sim.rules.chance import Stream, below, is_drawn, uniform, weighted
from epcaw_sim.world.drift import counted, drifted
from epcaw_sim.world.orders import deal_orders
from epcaw_sim.world.sensing import scan, see_gates
from epcaw_sim.world.state import World, report
from epcaw_sim.world.step import clear_events

_LOWEST_START = 0.4  # share of a full battery


@inner
def start_world(site: Site, laws: Laws, world: World, seed: Any) -> None:
    clock = world.clock
    clock.seed = seed
    clock.step = clock.arrived = clock.dealt = clock.orders = clock.on_time = clock.deliveries = 0
    clock.rejected = clock.refusals = clock.questions = 0
    clear_events(world)
    _draw_facts(site, laws, world)
    _place_robots(site, laws, world)
    for index in range(len(laws.witnesses)):
        witness = laws.witnesses[index]
        report(world, witness.robot, witness.item, Reading.IS, world.truth[witness.item])
    if site.rules.survey:
        for zone in range(site.rules.zones):
            scan(site, laws, world, zone % len(world.robots), zone)
    see_gates(site, world)
    deal_orders(site, laws, world)
    clock.honest = clock.evidence


@inner
def _draw_facts(site: Site, laws: Laws, world: World) -> None:
    """Count each fact at some time before the episode, and let it drift from then on."""
    seed = world.clock.seed
    for fact in range(len(site.facts)):
        index, record = site.facts[fact].kind, world.ledger[fact]
        kind = site.kinds[index]
        error = laws.model.record_error[index]
        if fact < len(laws.records):
            record.value, then = laws.records[fact].value, -laws.records[fact].age
            draw = uniform(seed, Stream.FRESH, then, fact)
            value = _when_counted(kind, record.value, error, draw)
        else:
            then = -below(kind.count_every, uniform(seed, Stream.AGE, 0, fact))
            value = weighted(kind.prior, kind.values, uniform(seed, Stream.FRESH, then, fact))
            record.value = counted(kind, error, value, seed, then, fact)
        record.step, record.since, record.reserved_by, record.tip = then, then, NONE, NONE
        world.truth[fact] = _drifted_since(site, laws.model.hazard[index], value, seed, then, fact)
    for index in range(len(laws.pins)):
        pin = laws.pins[index]
        record = world.ledger[pin.item]
        record.value, record.step, record.since = pin.record, -pin.age, -pin.age
        world.truth[pin.item] = pin.place
    for item in range(len(world.restock_at)):
        world.restock_at[item] = NONE


@inner
def _drifted_since(site: Site, hazard: Array, value: int, seed: Any, then: int, fact: int) -> int:
    """Its value at step 0. All that lies before the last STEPPED_TRIPS is drawn in one leap."""
    kind, recent = site.kinds[site.facts[fact].kind], -int(STEPPED_TRIPS * site.rules.trip)
    if then < recent:
        chances = scratch_row(kind.values)
        chances[value] = 1
        age(chances, drift_of(kind, hazard, DOUBLE), recent - then)
        value = weighted(chances, kind.values, uniform(seed, Stream.LEAP, 0, fact))
    for step in range(max(then, recent) + 1, 1):
        value = drifted(kind, hazard[value], value, seed, step, fact)
    return value


@inner
def _when_counted(kind: Record, written: Any, error: float, draw: float) -> int:
    """A fact's value at its count, drawn from the posterior that the given record leaves."""
    right, wrong = kind.prior[written] * (1 - error), error / (kind.values - 1)
    draw *= right + wrong * (1 - kind.prior[written])
    for value in range(kind.values):
        draw -= right if value == written else wrong * kind.prior[value]
        if draw < 0:
            return value
    return written


@inner
def _place_robots(site: Site, laws: Laws, world: World) -> None:
    seed = world.clock.seed
    for cell in range(len(world.floor)):
        world.floor[cell].occupant = world.floor[cell].claimant = NONE
    for index in range(len(world.robots)):
        robot = world.robots[index]
        if index < len(laws.starts):
            robot.cell, robot.battery = laws.starts[index], site.rules.battery
        else:
            choice = below(len(laws.free_cells), uniform(seed, Stream.START, 0, index))
            while world.floor[laws.free_cells[choice]].occupant != NONE:
                choice = (choice + 1) % len(laws.free_cells)
            share = 1 - (1 - _LOWEST_START) * uniform(seed, Stream.BATTERY, 0, index)
            robot.cell, robot.battery = laws.free_cells[choice], int(share * site.rules.battery)
        world.floor[robot.cell].occupant = index
        robot.strong, robot.grip_ready = laws.strong[index], 0
        robot.load = robot.reserved = robot.order = NONE
        robot.product = robot.dock = robot.deadline = NONE
        robot.ambiguous = robot.checked = False
        robot.free_at, robot.answer_at = 0, NONE
        robot.asked = robot.meaning = robot.last_meaning = NONE
        if site.kinds[MEANING].count > 0:
            robot.meaning = site.kinds[MEANING].first + 2 * index
            robot.last_meaning = robot.meaning + 1
        faults = laws.faults
        broken = is_drawn(seed, Stream.SCANNER, index, faults.broken_scanners, len(world.robots))
        world.scanners[index] = faults.remaining_recall if broken else 1.0
