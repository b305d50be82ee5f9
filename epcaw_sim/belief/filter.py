"""The Bayes filter. Beliefs and the posterior are this one filter under different models."""

from typing import Any

from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.facts import CERTAIN, STOCK, Reading
from epcaw_sim.core.rows import copy
from epcaw_sim.core.site import Site, distribution
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.jit.lanes import LANES, every, if_above, load, prefetch, store
from epcaw_sim.jit.scratch import LONGEST, scratch_like, scratch_row
from epcaw_sim.rules.ageing import DOUBLE, age, drift_of

_IMPOSSIBLE = 1e-30
_AHEAD = 2048  # entries; a batch does not fit in the cache, so they are asked for before their use


@inner
def predict(site: Site, probabilities: Array, model: Record) -> None:
    """Age every fact by one step."""
    for index in range(len(site.kinds)):
        kind, hazard = site.kinds[index], model.hazard[index]
        if kind.drifts:
            alike = True
            for value in range(kind.values):
                alike &= hazard[value] == hazard[0]
            if alike:
                _predict_alike(probabilities[kind.offset :], kind, hazard[0])
            else:
                for first in range(0, kind.count, LONGEST):
                    _predict_unlike(
                        probabilities[kind.offset + first :],
                        kind,
                        hazard,
                        min(LONGEST, kind.count - first),
                    )


@inline
def _predict_alike(block: Array, kind: Record, hazard: float) -> None:
    """The chance of a move is one rate, wherever a fact may be."""
    rate, count = every(block, hazard), kind.count
    for value in range(kind.values):
        landed = rate * every(block, kind.prior[value])
        for first in range(0, count, LANES):
            prefetch(block, value * count + first + _AHEAD)
            row = load(block, value * count + first, count - first)
            store(block, value * count + first, count - first, row + (landed - row * rate))


@inline
def _predict_unlike(block: Array, kind: Record, hazard: Array, facts: int) -> None:
    """The first so many facts of a block."""
    moved, count = scratch_like(block, facts + -facts % LANES), kind.count
    for value in range(kind.values):
        rate = every(block, hazard[value])
        for first in range(0, facts, LANES):
            left = load(block, value * count + first, facts - first) * rate
            store(moved, first, LANES, load(moved, first, LANES) + left)
    for value in range(kind.values):
        rate, prior = every(block, hazard[value]), every(block, kind.prior[value])
        for first in range(0, facts, LANES):
            prefetch(block, value * count + first + _AHEAD)
            row = load(block, value * count + first, facts - first)
            landed = load(moved, first, LANES) * prior
            store(block, value * count + first, facts - first, row + (landed - row * rate))


@inner
def start_from_ledger(site: Site, probabilities: Array, model: Record, ledger: Array) -> None:
    """Weigh each record when it was counted, and age it up to step 0."""
    for index in range(len(ledger)):
        fact, record = site.facts[index], ledger[index]
        kind, chances = site.kinds[fact.kind], scratch_row(fact.values)
        forget(chances, kind)
        weigh_record(chances, record.value, model.record_error[fact.kind])
        age(chances, drift_of(kind, model.hazard[fact.kind], DOUBLE), -record.step)
        copy(chances, distribution(probabilities, fact))


@inner
def weigh_scan(site: Site, probabilities: Array, recall: float, zone: Any) -> None:
    """Take in a miss of every item in a zone, as `reweigh` would one by one. Finds come after."""
    stock = site.kinds[STOCK]
    for first in range(0, stock.count, LANES):
        _miss_lanes(probabilities, stock, 1 - recall, zone, first, stock.count - first)


@inline
def _miss_lanes(
    probabilities: Array, stock: Record, miss: float, zone: Any, first: int, width: int
) -> None:
    count, places, start = stock.count, stock.values, zone * stock.count + first
    zero, least = every(probabilities, 0), every(probabilities, _IMPOSSIBLE)
    there = load(probabilities, start, width) * every(probabilities, miss)
    store(probabilities, start, width, there)
    left = zero
    for place in range(places):
        left += load(probabilities, place * count + first, width)
    scale = if_above(left, least, every(probabilities, 1) / left, zero)
    elsewhere = if_above(left, least, zero, every(probabilities, 1 / (places - 1)))
    for place in range(places):
        row = load(probabilities, place * count + first, width)
        store(probabilities, place * count + first, width, row * scale + elsewhere)
    store(probabilities, start, width, there * scale)


@inner
def condition(site: Site, probabilities: Array, model: Record, evidence: Record) -> None:
    """Take in evidence about the present. A scan's misses go through `weigh_scan` instead."""
    fact, reading, value = site.facts[evidence.fact], evidence.reading, int(evidence.value)
    chances = distribution(probabilities, fact)
    if reading == Reading.IS:
        reweigh(chances, value, 1.0, 0.0)
    elif reading == Reading.IS_NOT:
        reweigh(chances, value, 0.0, 1.0)
    elif reading == Reading.GRIPPED:
        weigh_grips(chances, site.rules.slip, 1, 0)
    elif reading == Reading.SLIPPED:
        weigh_grips(chances, site.rules.slip, 0, 1)
    elif reading == Reading.TIPPED:
        weigh_tip(chances, value, model.tip_accuracy)
    else:
        if reading == Reading.RECEIVED:
            forget(chances, site.kinds[fact.kind])
        weigh_record(chances, value, model.record_error[fact.kind])


@inner
def miss_chance(recall: float, times: Any) -> float:
    """How likely so many scans are to miss a tag that is there."""
    return 0.0 if times >= CERTAIN else (1 - recall) ** times


@inner
def forget(chances: Array, kind: Record) -> None:
    for value in range(len(chances)):
        chances[value] = kind.prior[value]


@inner
def weigh_record(chances: Array, value: Any, error: float) -> None:
    reweigh(chances, value, 1 - error, error / (len(chances) - 1))


@inner
def weigh_tip(chances: Array, value: Any, accuracy: float) -> None:
    by_lot = (1 - accuracy) / len(chances)
    reweigh(chances, value, accuracy + by_lot, by_lot)


@inner
def weigh_grips(chances: Array, slip: Array, grips: Any, slips: Any) -> None:
    for turn in range(max(grips, slips)):
        total = 0.0
        for level in range(len(chances)):
            chances[level] *= 1 - slip[level] if turn < grips else 1.0
            chances[level] *= slip[level] if turn < slips else 1.0
            total += chances[level]
        for level in range(len(chances)):
            chances[level] = chances[level] / total if total > 0 else 1 / len(chances)


@inner
def reweigh(chances: Array, value: Any, if_so: float, if_not: float) -> None:
    """Bayes' rule, for evidence with one likelihood under `value` and one under every other."""
    own, rest = chances[value] * if_so, 0.0
    chances[value] = 0
    for other in range(len(chances)):
        rest += chances[other]
    total = own + rest * if_not
    if total <= _IMPOSSIBLE:
        # The model called this evidence impossible, so the evidence is all that there is to go by.
        own, total = if_so, if_so + if_not * (len(chances) - 1)
        for other in range(len(chances)):
            chances[other] = 1
    scale = if_not / total
    for other in range(len(chances)):
        chances[other] *= scale
    chances[value] = own / total
