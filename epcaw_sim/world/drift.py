"""How facts change, and how the ledger trails behind them."""

from typing import Any

from epcaw_sim.core.arrays import NONE, Record
from epcaw_sim.core.facts import GATE, Reading, Subject
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.rules.chance import Stream, below, uniform, weighted
from epcaw_sim.world.state import World, report


@inline
def drifted(kind: Record, hazard: float, value: int, seed: Any, step: int, fact: int) -> int:
    """A fact's value after one step of drift."""
    if uniform(seed, Stream.DRIFT, step, fact) < hazard:
        return weighted(kind.prior, kind.values, uniform(seed, Stream.LANDING, step, fact))
    return value


@inner
def counted(kind: Record, error: float, value: int, seed: Any, step: int, fact: int) -> int:
    """What a count writes down: the value, or by mistake any one of the others."""
    size = kind.values
    if kind.labelled:
        return 0
    if uniform(seed, Stream.MISCOUNT, step, fact) < error:
        return (value + 1 + below(size - 1, uniform(seed, Stream.WRONG_VALUE, step, fact))) % size
    return value


@inner
def drift(site: Site, laws: Laws, world: World) -> None:
    seed, step = world.clock.seed, world.clock.step
    model = laws.shifted if step >= laws.faults.shift_at else laws.model
    for index in range(len(site.kinds)):
        kind = site.kinds[index]
        if not kind.drifts:
            continue
        for fact in range(kind.first, kind.first + kind.count):
            value = world.truth[fact]
            held_open = index == GATE and world.floor[site.facts[fact].cell].occupant != NONE
            if value != NONE and not held_open:
                hazard = model.hazard[index, value]
                world.truth[fact] = drifted(kind, hazard, value, seed, step, fact)


@inner
def post(site: Site, laws: Laws, world: World, fact: int, reading: Reading) -> None:
    """Count a fact and write its record."""
    entry, record = site.facts[fact], world.ledger[fact]
    seed, step, error = world.clock.seed, world.clock.step, laws.model.record_error[entry.kind]
    record.value = counted(site.kinds[entry.kind], error, world.truth[fact], seed, step, fact)
    record.step = step
    report(world, NONE, fact, reading, record.value)


@inner
def renew(site: Site, laws: Laws, world: World, fact: int, draw: float) -> None:
    """Draw a fact afresh, and post its receipt."""
    kind, record = site.kinds[site.facts[fact].kind], world.ledger[fact]
    world.truth[fact] = weighted(kind.prior, kind.values, draw)
    record.since, record.tip = world.clock.step, NONE
    post(site, laws, world, fact, Reading.RECEIVED)


@inline
def _is_due(kind: Record, record: Record, seed: Any, step: int, fact: int) -> bool:
    """Records that were overdue before the episode are counted over its first period, by lot."""
    if record.step > -kind.count_every:
        return step - record.step >= kind.count_every
    return step > below(kind.count_every, uniform(seed, Stream.OVERDUE, 0, fact))


@inner
def keep_ledger(site: Site, laws: Laws, world: World) -> None:
    """Restock the items that are due, and count the facts that are due."""
    seed, step = world.clock.seed, world.clock.step
    for item in range(len(world.restock_at)):
        if world.restock_at[item] == step:
            for index in range(len(site.kinds)):
                kind = site.kinds[index]
                if kind.subject == Subject.ITEM and kind.count > 0:
                    fact = kind.first + item
                    renew(site, laws, world, fact, uniform(seed, Stream.FRESH, step, fact))
    for index in range(len(site.kinds)):
        kind = site.kinds[index]
        if kind.count_every > 0:
            for fact in range(kind.first, kind.first + kind.count):
                record = world.ledger[fact]
                if record.value != NONE and _is_due(kind, record, seed, step, fact):
                    post(site, laws, world, fact, Reading.COUNTED)
