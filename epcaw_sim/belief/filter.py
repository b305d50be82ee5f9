"""The Bayes filter. Beliefs and the posterior are this one filter under different models."""

from typing import Any

from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.compiled import inner
from epcaw_sim.core.facts import CERTAIN, Reading
from epcaw_sim.core.site import Site, distribution


@inner
def predict(site: Site, probabilities: Array, model: Record, scratch: Array) -> None:
    """Age every fact by one step. `scratch` has the type of the probabilities."""
    number = probabilities.dtype.type
    for index in range(len(site.kinds)):
        kind = site.kinds[index]
        if not kind.drifts:
            continue
        count = kind.count
        moved = scratch[:count]
        for fact in range(count):
            moved[fact] = 0
        for value in range(kind.values):
            row = probabilities[kind.offset + value * count :]
            hazard = number(model.hazard[index, value])
            for fact in range(count):
                moved[fact] += row[fact] * hazard
        for value in range(kind.values):
            row = probabilities[kind.offset + value * count :]
            hazard, landing = number(model.hazard[index, value]), number(kind.prior[value])
            for fact in range(count):
                row[fact] += moved[fact] * landing - row[fact] * hazard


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
    """Take in evidence about the present."""
    fact, reading, value = site.facts[evidence.fact], evidence.reading, int(evidence.value)
    chances = distribution(probabilities, fact)
    if reading == Reading.IS:
        reweigh(chances, value, 1.0, 0.0)
    elif reading == Reading.IS_NOT:
        reweigh(chances, value, 0.0, 1.0)
    elif reading == Reading.MISSED:
        reweigh(chances, value, miss_chance(model, 1), 1.0)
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
    if total < 1e-30:
        # The model called this evidence impossible, so the evidence is all that there is to go by.
        own, total = if_so, if_so + if_not * (len(chances) - 1)
        for other in range(len(chances)):
            chances[other] = 1
    scale = if_not / total
    for other in range(len(chances)):
        chances[other] *= scale
    chances[value] = own / total
