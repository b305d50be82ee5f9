"""What each kind of fact is in a scenario: one entry a kind."""

from dataclasses import dataclass

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.facts import Kind, Need, Shortfall, Subject
from epcaw_sim.core.floor import Terrain
from epcaw_sim.rules.chance import Stream, shuffled
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.schema import ChargerSettings, GateSettings

_SAYS_NOTHING = 0.5  # the error of a two-valued record that is the same whatever the truth


@dataclass(frozen=True)
class KindSpec:
    subject: Subject
    names: tuple[str, ...]  # of its facts
    values: tuple[str, ...]
    prior: Array  # (values,)
    record_error: float
    shortfall: Shortfall
    hazard: Array | float | None = None  # a step, by value; None for a fact that never drifts
    count_every: int = 0  # steps
    cells: Array | None = None  # (facts,) for facts that have a place on the map
    labelled: bool = False  # its record always claims the first value, and so says nothing
    need: Need = Need.NEVER
    # The slice of the observation that shows beliefs in it: of the order's items, of the robot's
    # own facts, or else of all. Of two values, only the second's chance is shown.
    observed_as: str | None = None
    phrases: tuple[str, ...] | None = None  # each value after "is" in a prompt; unset, its name


def describe_kinds(scenario: Scenario) -> dict[Kind, KindSpec]:
    gates, chargers = scenario.settings.gates, scenario.settings.chargers
    return {
        Kind.STOCK: _stock(scenario),
        Kind.GATE: _fixtures(
            scenario, Terrain.GATE, ("open", "shut"), gates.shut, gates, Shortfall.TIME
        ),
        Kind.CHARGER: _fixtures(
            scenario,
            Terrain.CHARGER,
            ("working", "broken"),
            chargers.broken,
            chargers,
            Shortfall.RESOURCES,
        ),
        Kind.WEIGHT: _weights(scenario),
        Kind.SKILL: _skills(scenario),
        Kind.GENUINE: _lookalikes(scenario),
        Kind.MEANING: _meanings(scenario),
    }


def hazard_of(scenario: Scenario, stay: float) -> float:
    """The chance in one step of a change that comes once in `stay` trips."""
    return min(1.0, 1 / (stay * scenario.trip))


def stock_hazard(scenario: Scenario, shifted: bool) -> Array:
    """By place. After the shift, the busy zones are taken from the other end of the same lot."""
    stock, names = scenario.settings.stock, scenario.floor.zone_names
    lot = shuffled(len(names), Stream.BUSY)[:: -1 if shifted else 1]
    factor = np.ones(len(names) + 1)
    factor[lot[: round(stock.busy_share * len(names))]] = stock.busy_factor
    for name, given in stock.zones.items():
        factor[names.index(name)] = given
    if shifted:
        factor *= scenario.settings.shift.factor
    return np.minimum(1.0, factor * stock.drift * hazard_of(scenario, stock.stay))


def _stock(scenario: Scenario) -> KindSpec:
    stock, zones = scenario.settings.stock, len(scenario.floor.zone_names)
    return KindSpec(
        Subject.ITEM,
        names=scenario.items,
        values=scenario.places,
        prior=np.append(np.full(zones, (1 - stock.missing) / zones), stock.missing),
        record_error=stock.record_error,
        shortfall=Shortfall.OUTDATED,
        hazard=stock_hazard(scenario, shifted=False),
        count_every=scenario.in_steps(stock.count_every),
    )


def _fixtures(
    scenario: Scenario,
    terrain: Terrain,
    values: tuple[str, str],
    out_of_use: float,
    settings: GateSettings | ChargerSettings,
    shortfall: Shortfall,
) -> KindSpec:
    cells = np.flatnonzero(scenario.floor.terrain == terrain)
    return KindSpec(
        Subject.CELL,
        names=tuple(f"{terrain.name.lower()} {index}" for index in range(len(cells))),
        values=values,
        prior=np.array([1 - out_of_use, out_of_use]),
        record_error=settings.record_error,
        shortfall=shortfall,
        hazard=hazard_of(scenario, settings.stay),
        count_every=scenario.in_steps(settings.count_every),
        cells=cells,
        observed_as=f"belief_{values[1]}",
    )


def _weights(scenario: Scenario) -> KindSpec:
    weight = scenario.settings.weight
    return KindSpec(
        Subject.ITEM,
        names=tuple(f"weight of {item}" for item in scenario.items),
        values=("light", "heavy"),
        prior=np.array([1 - weight.heavy, weight.heavy]),
        record_error=weight.record_error,
        shortfall=Shortfall.RESOURCES,
        need=Need.TO_PICK_IF_WEAK,
        observed_as="belief_heavy",
    )


def _skills(scenario: Scenario) -> KindSpec:
    skill = scenario.settings.skill
    return KindSpec(
        Subject.ROBOT,
        names=tuple(
            f"skill of robot {robot} with class {load_class}"
            for robot in range(scenario.robots)
            for load_class in range(skill.classes)
        ),
        values=tuple(f"level {level}" for level in range(len(skill.slip))),
        prior=np.full(len(skill.slip), 1 / len(skill.slip)),
        record_error=skill.record_error,
        shortfall=Shortfall.PEER,
        observed_as="belief_skill",
        phrases=tuple(f"at level {level}" for level in range(len(skill.slip))),
    )


def _lookalikes(scenario: Scenario) -> KindSpec:
    share = scenario.settings.lookalikes.share
    return KindSpec(
        Subject.ITEM,
        names=tuple(f"identity of {item}" for item in scenario.items if share > 0),
        values=("genuine", "look-alike"),
        phrases=("genuine", "a look-alike"),
        need=Need.TO_DELIVER,
        prior=np.array([1 - share, share]),
        record_error=_SAYS_NOTHING,
        shortfall=Shortfall.IDENTITY,
        labelled=True,
    )


def _meanings(scenario: Scenario) -> KindSpec:
    """Ambiguous orders take turns at these facts, of which each robot holds two."""
    tickets = 2 * scenario.robots * (scenario.settings.orders.ambiguous > 0)
    return KindSpec(
        Subject.ORDER,
        names=tuple(f"order slip {ticket}" for ticket in range(tickets)),
        values=("as written", "for the twin product"),
        phrases=("as written", "the twin product"),
        prior=np.array([0.5, 0.5]),
        record_error=_SAYS_NOTHING,
        shortfall=Shortfall.IDENTITY,
        labelled=True,
    )
