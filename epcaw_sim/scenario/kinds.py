"""What each kind of fact is in a scenario: one entry a kind."""

from dataclasses import dataclass

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.chance import Stream, shuffled
from epcaw_sim.core.facts import Kind, Shortfall
from epcaw_sim.core.floor import Terrain
from epcaw_sim.scenario.scenario import Scenario


@dataclass(frozen=True)
class KindSpec:
    names: tuple[str, ...]  # of its facts
    values: tuple[str, ...]
    prior: Array  # (values,)
    record_error: float
    shortfall: Shortfall
    hazard: Array | float | None = None  # a step, by value; None for a fact that never drifts
    count_every: int = 0  # steps
    cells: Array | None = None  # (facts,) for facts that have a place on the map


def describe_kinds(scenario: Scenario) -> dict[Kind, KindSpec]:
    return {
        Kind.STOCK: _stock(scenario),
        Kind.GATE: _gates(scenario),
        Kind.CHARGER: _chargers(scenario),
        Kind.WEIGHT: _weights(scenario),
        Kind.SKILL: _skills(scenario),
    }


def hazard_of(scenario: Scenario, stay: float) -> float:
    """The chance in one step of a change that comes once in `stay` trips."""
    return min(1.0, 1 / (stay * scenario.trip))


def _stock(scenario: Scenario) -> KindSpec:
    stock, names = scenario.settings.stock, scenario.floor.zone_names
    zones = len(names)
    factor = np.ones(zones + 1)
    factor[shuffled(zones, Stream.BUSY)[: round(stock.busy_share * zones)]] = stock.busy_factor
    for name, given in stock.zones.items():
        factor[names.index(name)] = given
    return KindSpec(
        names=scenario.items,
        values=scenario.places,
        prior=np.append(np.full(zones, (1 - stock.missing) / zones), stock.missing),
        record_error=stock.record_error,
        shortfall=Shortfall.OUTDATED,
        hazard=np.minimum(1.0, factor * stock.drift * hazard_of(scenario, stock.stay)),
        count_every=scenario.in_steps(stock.count_every),
    )


def _gates(scenario: Scenario) -> KindSpec:
    gates = scenario.settings.gates
    cells = np.flatnonzero(scenario.floor.terrain == Terrain.GATE)
    return KindSpec(
        names=tuple(f"gate {index}" for index in range(len(cells))),
        values=("open", "shut"),
        prior=np.array([1 - gates.shut, gates.shut]),
        record_error=gates.record_error,
        shortfall=Shortfall.TIME,
        hazard=hazard_of(scenario, gates.stay),
        count_every=scenario.in_steps(gates.count_every),
        cells=cells,
    )


def _chargers(scenario: Scenario) -> KindSpec:
    chargers = scenario.settings.chargers
    cells = np.flatnonzero(scenario.floor.terrain == Terrain.CHARGER)
    return KindSpec(
        names=tuple(f"charger {index}" for index in range(len(cells))),
        values=("working", "broken"),
        prior=np.array([1 - chargers.broken, chargers.broken]),
        record_error=chargers.record_error,
        shortfall=Shortfall.RESOURCES,
        hazard=hazard_of(scenario, chargers.stay),
        count_every=scenario.in_steps(chargers.count_every),
        cells=cells,
    )


def _weights(scenario: Scenario) -> KindSpec:
    weight = scenario.settings.weight
    return KindSpec(
        names=tuple(f"weight of {item}" for item in scenario.items),
        values=("light", "heavy"),
        prior=np.array([1 - weight.heavy, weight.heavy]),
        record_error=weight.record_error,
        shortfall=Shortfall.RESOURCES,
    )


def _skills(scenario: Scenario) -> KindSpec:
    skill = scenario.settings.skill
    return KindSpec(
        names=tuple(
            f"skill of robot {robot} with class {load_class}"
            for robot in range(scenario.robots)
            for load_class in range(skill.classes)
        ),
        values=tuple(f"level {level}" for level in range(len(skill.slip))),
        prior=np.full(len(skill.slip), 1 / len(skill.slip)),
        record_error=skill.record_error,
        shortfall=Shortfall.PEER,
    )
