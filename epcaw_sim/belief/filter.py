"""The Bayes filter. Beliefs and the posterior are this one filter under different models."""

from typing import Any

from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.compiled import inner
from epcaw_sim.core.facts import CERTAIN, STOCK, Reading
from epcaw_sim.core.lanes import LANES, every, if_above, load, store
from epcaw_sim.core.site import Site, distribution

_IMPOSSIBLE = 1e-30


@inner
def predict(site: Site, probabilities: Array, model: Record) -> None:
    """Age every fact by one step."""
    for index in range(len(site.kinds)):
        kind, hazard = site.kinds[index], model.hazard[index]
        offset, count, values = kind.offset, kind.count, kind.values
        for first in range(0, count if kind.drifts else 0, LANES):
            width, moved = count - first, every(probabilities, 0)
            for value in range(values):
                row = load(probabilities, offset + value * count + first, width)
                moved += row * every(probabilities, hazard[value])
            for value in range(values):
                start = offset + value * count + first
                row = load(probabilities, start, width)
                landed = moved * every(probabilities, kind.prior[value])
                left = row * every(probabilities, hazard[value])
                store(probabilities, start, width, row + (landed - left))


@inner
def start_from_ledger(site: Site, probabilities: Array, model: Record, ledger: Array) -> None:
    """Weigh each record when it was counted, and age it up to step 0."""
    step = 0
    for fact in range(len(ledger)):
        step = min(step, ledger[fact].step)
    for entry in range(len(probabilities)):
        probabilities[entry] = 0
    while step <= 0:
        then = 1
        for index in range(len(ledger)):
            fact, record = site.facts[index], ledger[index]
            if record.step == step:
                chances = distribution(probabilities, fact)
                forget(chances, site.kinds[fact.kind])
                weigh_record(chances, record.value, model.record_error[fact.kind])
            elif step < record.step < then:
                then = record.step
        for _ in range(step, min(then, 0)):
            predict(site, probabilities, model)
        step = then


@inner
def weigh_scan(site: Site, probabilities: Array, model: Record, zone: Any) -> None:
    """Take in a miss of every item in a zone, as `reweigh` would one by one. Finds come after."""
    count, places = site.kinds[STOCK].count, site.kinds[STOCK].values
    zero, one = every(probabilities, 0), every(probabilities, 1)
    miss, least = every(probabilities, 1 - model.recall), every(probabilities, _IMPOSSIBLE)
    for first in range(0, count, LANES):
        width, start = count - first, zone * count + first
        store(probabilities, start, width, load(probabilities, start, width) * miss)
        left = zero
        for place in range(places):
            left += load(probabilities, place * count + first, width)
        scale = if_above(left, least, one / left, zero)
        elsewhere = if_above(left, least, zero, every(probabilities, 1 / (places - 1)))
        for place in range(places):
            row = load(probabilities, place * count + first, width) * scale
            store(
                probabilities,
                place * count + first,
                width,
                row if place == zone else row + elsewhere,
            )


@inner
def age(chances: Array, kind: Record, hazard: Array, steps: int) -> None:
    """Age one fact by so many steps."""
    if not kind.drifts:
        return
    for _ in range(steps):
        moved = 0.0
        for value in range(len(chances)):
            moved += chances[value] * hazard[value]
        for value in range(len(chances)):
            chances[value] += moved * kind.prior[value] - chances[value] * hazard[value]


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
    else:
        if reading == Reading.RECEIVED:
            forget(chances, site.kinds[fact.kind])
        weigh_record(chances, value, model.record_error[fact.kind])


@inner
def miss_chance(model: Record, times: Any) -> float:
    """How likely so many scans are to miss a tag that is there."""
    return 0.0 if times >= CERTAIN else (1 - model.recall) ** times


@inner
def forget(chances: Array, kind: Record) -> None:
    for value in range(len(chances)):
        chances[value] = kind.prior[value]


@inner
def weigh_record(chances: Array, value: Any, error: float) -> None:
    reweigh(chances, value, 1 - error, error / (len(chances) - 1))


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
