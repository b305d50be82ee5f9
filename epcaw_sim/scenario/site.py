"""Turns a scenario into the arrays that compiled code reads."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import Kind
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.messages import TOPIC_BITS, bits_for, evidence_choices
from epcaw_sim.core.site import (
    CELL,
    FACT,
    FAULTS,
    FIRST_RECORD,
    KIND,
    ORDER,
    PIN,
    RULES,
    SHELF,
    WITNESS,
    Laws,
    Site,
)
from epcaw_sim.rules.chance import Stream, shuffled
from epcaw_sim.scenario.cells import drivable
from epcaw_sim.scenario.kinds import KindSpec, describe_kinds, hazard_of
from epcaw_sim.scenario.models import assumed_model, true_model
from epcaw_sim.scenario.scenario import Scenario

_MOVES = ((0, -1), (1, 0), (0, 1), (-1, 0))  # (dx, dy) north, east, south, west


def build_site(scenario: Scenario) -> Site:
    kinds, facts = _kinds_and_facts(describe_kinds(scenario))
    cells = _cells(scenario)
    placed = np.flatnonzero(facts["cell"] != NONE)
    cells["fact"][facts["cell"][placed]] = placed
    counts = scenario.item_counts
    facts["product"] = NONE
    facts["product"][: sum(counts)] = np.repeat(range(len(counts)), counts)
    rules = _rules(scenario)
    rules.evidence_bits[:] = [bits_for(n) for n in evidence_choices(rules, facts, scenario.robots)]
    return Site(rules, cells, kinds, facts, _shelves(scenario, cells), np.cumsum([0, *counts]))


def build_laws(scenario: Scenario, site: Site) -> Laws:
    settings, script = scenario.settings, scenario.settings.script
    docks = np.flatnonzero(site.cells["terrain"] == Terrain.DOCK)
    place = scenario.places.index
    pins = [(pin.item, place(pin.record), pin.age, place(pin.place)) for pin in script.items]
    orders = [
        (
            order.step,
            scenario.products.index(order.product),
            docks[order.dock],
            order.deadline,
            NONE if order.robot is None else order.robot,
        )
        for order in sorted(script.orders, key=lambda order: order.step)
    ]
    # Strong robots are spread evenly over the indices, so that any prefix has its share of them.
    strong_so_far = np.floor(np.arange(scenario.robots + 1) * settings.robots.strong + 0.5)
    return Laws(
        model=true_model(scenario),
        shifted=true_model(scenario, shifted=True),
        assumed=assumed_model(scenario),
        faults=_faults(scenario),
        docks=docks,
        free_cells=_free_cells(site.cells, scenario.robots),
        starts=np.array([y * scenario.floor.width + x for x, y in script.robots], np.int64),
        strong=np.diff(strong_so_far) > 0,
        records=np.array(list(scenario.records), FIRST_RECORD),
        pins=np.array(pins, PIN),
        witnesses=np.array([(pin.item, r) for pin in script.items for r in pin.seen_by], WITNESS),
        orders=np.array(orders, ORDER),
    )


def _faults(scenario: Scenario) -> Record:
    settings, faults = scenario.settings, np.zeros(1, FAULTS)[0]
    faults.radio_loss = settings.radio.loss
    faults.liars = int(settings.radio.liars * scenario.robots + 0.5)
    faults.lying = settings.radio.lying
    faults.broken_scanners = int(settings.scanners.broken * scenario.robots + 0.5)
    faults.remaining_recall = settings.scanners.remaining
    faults.ambiguous = settings.orders.ambiguous
    faults.tips = hazard_of(scenario, settings.tips.every) if settings.tips.every else 0.0
    faults.forgeries = settings.stock.tampering / scenario.trip
    shift = settings.shift.at
    faults.shift_at = 1 + (scenario.steps if shift is None else int(shift * scenario.steps))
    return faults


def _rules(scenario: Scenario) -> Record:
    settings = scenario.settings
    rules = np.zeros(1, RULES)[0]
    rules.steps, rules.trip = scenario.steps, scenario.trip
    rules.height, rules.width = scenario.floor.terrain.shape
    rules.zones = len(scenario.floor.zone_names)
    rules.products, rules.items_each = len(scenario.products), max(scenario.item_counts)
    rules.classes = settings.skill.classes
    rules.battery = scenario.in_steps(settings.robots.battery)
    rules.charge = -(-rules.battery // scenario.in_steps(settings.robots.charge_time))
    rules.sight = settings.gates.sight
    rules.restock = max(1, scenario.in_steps(settings.stock.restock))
    rules.recover = scenario.in_steps(settings.skill.recover)
    rules.check = scenario.in_steps(settings.lookalikes.check)
    rules.questions = settings.supervisor.questions
    rules.answer_delay = scenario.in_steps(settings.supervisor.delay)
    rules.survey = settings.stock.survey
    rules.order_interval = scenario.trip / (settings.orders.rate * scenario.robots)
    rules.deadline = scenario.in_steps(settings.orders.deadline)
    rules.in_turns = settings.orders.dealing == "turns"
    rules.slip[: len(settings.skill.slip)] = settings.skill.slip
    rules.radio_budget = settings.radio.budget
    rules.radio_burst = settings.radio.budget * settings.radio.burst
    rules.radio_delay, rules.radio_handovers = settings.radio.delay, settings.radio.handovers
    rules.header_bits = bits_for(scenario.robots) + bits_for(scenario.robots + 1) + TOPIC_BITS
    rules.radio_channel, rules.steered = settings.radio.channel, settings.belief.planner == "stated"
    rules.keeps_own = settings.tracker.own
    for name, value in settings.reward:
        rules[f"reward_{name}"] = value
    return rules


def _kinds_and_facts(specs: dict[Kind, KindSpec]) -> tuple[Array, Array]:
    kinds = np.zeros(len(specs), KIND)
    facts = np.zeros(sum(len(spec.names) for spec in specs.values()), FACT)
    first = offset = 0
    for kind, spec in specs.items():
        entry, count, size = kinds[kind], len(spec.names), len(spec.values)
        entry["first"], entry["count"], entry["values"], entry["offset"] = (
            first,
            count,
            size,
            offset,
        )
        entry.count_every, entry.shortfall = spec.count_every, spec.shortfall
        entry.drifts, entry.labelled = spec.hazard is not None, spec.labelled
        entry.subject, entry.need = spec.subject, spec.need
        entry.prior[:size] = spec.prior
        own = facts[first : first + count]
        own["kind"], own["values"], own["stride"] = kind, size, count
        own["offset"] = offset + np.arange(count)
        own["cell"] = NONE if spec.cells is None else spec.cells
        first, offset = first + count, offset + count * size
    return kinds, facts


def _cells(scenario: Scenario) -> Array:
    floor = scenario.floor
    cells = np.zeros(floor.terrain.size, CELL)
    cells["terrain"], cells["zone"] = floor.terrain.ravel(), floor.zones.ravel()
    cells["y"], cells["x"] = np.divmod(np.arange(len(cells)), floor.width)
    cells["fact"] = NONE
    is_open = drivable(floor.terrain)
    index = np.where(is_open, np.arange(len(cells)).reshape(is_open.shape), NONE)
    padded = np.pad(index, 1, constant_values=NONE)
    for move, (dx, dy) in enumerate(_MOVES):
        cells["next"][:, move] = padded[cells["y"] + 1 + dy, cells["x"] + 1 + dx]
    cells["nook"] = _nook_depths(cells["next"], is_open.ravel())
    return cells


def _nook_depths(neighbours: Array, is_open: Array) -> Array:
    """Peel off the cells that have one way out, then number them from each dead end's mouth."""
    ways_out = np.where(is_open, (neighbours != NONE).sum(axis=1), 0)
    peeled: dict[int, int] = {}  # cell: its way out
    waiting = np.flatnonzero(ways_out == 1).tolist()
    while waiting:
        cell = waiting.pop()
        for out in neighbours[cell].tolist():
            if out != NONE and out not in peeled:
                peeled[cell] = out
                ways_out[out] -= 1
                if ways_out[out] == 1:
                    waiting.append(out)
    depths = np.zeros(len(neighbours), np.int64)
    for cell, out in reversed(peeled.items()):
        depths[cell] = depths[out] + 1
    return np.minimum(depths, np.iinfo(np.int16).max)


def _shelves(scenario: Scenario, cells: Array) -> Array:
    """Deal each zone's racks to the items in turn, so that a product's items get different ones."""
    items, zones = len(scenario.items), len(scenario.floor.zone_names)
    shelves = np.zeros((items, zones), SHELF)
    racks = np.flatnonzero(cells["terrain"] == Terrain.RACK)
    beside = cells["next"][racks]
    merit = (beside != NONE) * (
        1
        + 4 * (cells["terrain"][beside] != Terrain.GATE)
        + 2 * (cells["zone"][beside] == cells["zone"][racks, None])
        + (cells["terrain"][beside] == Terrain.FLOOR)
    )
    stands = beside[np.arange(len(racks)), merit.argmax(axis=1)]
    for zone in range(zones):
        own = np.flatnonzero(cells["zone"][racks] == zone)
        dealt = np.resize(own[shuffled(len(own), Stream.RACK, zone)], items)
        shelves["rack"][:, zone], shelves["stand"][:, zone] = racks[dealt], stands[dealt]
    return shelves


def _free_cells(cells: Array, robots: int) -> Array:
    """Plain floor, in a zone and out of dead ends if there is room enough there."""
    plain = cells["terrain"] == Terrain.FLOOR
    roomy = plain & (cells["nook"] == 0) & (cells["zone"] != NONE)
    return np.flatnonzero(roomy if roomy.sum() >= 2 * robots else plain)
