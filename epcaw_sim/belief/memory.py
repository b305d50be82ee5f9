"""What a robot remembers, and how it takes in evidence that is late or that it may already hold.

For each fact it keeps the latest sighting, and for each value the latest miss with the number of
misses so far. That is enough to apply evidence once, and to work a belief out again from the
last sighting when evidence comes late or the belief model changes.
"""

from typing import Any, NamedTuple

from epcaw_sim.belief.filter import (
    condition,
    forget,
    miss_chance,
    reweigh,
    weigh_grips,
    weigh_record,
    weigh_tip,
)
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import CERTAIN, Reading
from epcaw_sim.core.rows import copy
from epcaw_sim.core.site import Site, distribution, slot
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.jit.scratch import scratch_row
from epcaw_sim.rules.ageing import SINGLE, age, drift_of


class Memory(NamedTuple):
    """One robot's."""

    sightings: Array  # (facts,) SIGHTING
    absences: Array  # (vector,) ABSENCE


@inner
def wipe(site: Site, memory: Memory, fact: Any) -> None:
    sighting, entry = memory.sightings[fact], site.facts[fact]
    sighting.value = sighting.step = NONE
    sighting.grips = sighting.slips = 0
    for value in range(entry.values):
        absence = memory.absences[slot(entry, value)]
        absence.step, absence.times = NONE, 0


@inline
def remember(site: Site, memory: Memory, record: Record, evidence: Record) -> int:
    """Keep a robot's evidence. Returns how many readings in it are news: 0 if none is."""
    sighting, reading = memory.sightings[evidence.fact], evidence.reading
    if evidence.step <= sighting.step or evidence.step < record.since:
        return 0
    if reading == Reading.IS:
        sighting.value, sighting.robot = evidence.value, evidence.robot
        sighting.step = evidence.step
        return 1
    if reading == Reading.GRIPPED or reading == Reading.SLIPPED:
        sighting.grips += reading == Reading.GRIPPED
        sighting.slips += reading == Reading.SLIPPED
        sighting.step = evidence.step
        return 1
    absence = memory.absences[slot(site.facts[evidence.fact], evidence.value)]
    if evidence.step <= absence.step or evidence.step < record.step:
        return 0
    # Misses from before the last sighting or count have already had their say.
    known = absence.times if absence.step > max(sighting.step, record.step) else 0
    absence.step, absence.robot = evidence.step, evidence.robot
    if reading == Reading.IS_NOT:
        absence.times = CERTAIN
        return CERTAIN
    absence.times = max(known, min(CERTAIN - 1, max(known + 1, evidence.times)))
    return max(1, absence.times - known)


@inner
def could_hold(site: Site, memory: Memory, record: Record, evidence: Record) -> bool:
    """Does a robot remember this evidence, or something that has since taken its place?"""
    sighting = memory.sightings[evidence.fact]
    if record.value == NONE or evidence.step < max(record.since, sighting.step):
        return True
    if evidence.reading == Reading.IS:
        agrees = sighting.value == evidence.value or sighting.value == NONE
        return evidence.step == sighting.step and agrees
    absence = memory.absences[slot(site.facts[evidence.fact], evidence.value)]
    return evidence.step <= max(sighting.step, absence.step, record.step - 1)


@inner
def take_in_late(
    site: Site,
    probabilities: Array,
    model: Record,
    memory: Memory,
    record: Record,
    evidence: Record,
    news: int,
    recall: float,
    now: int,
) -> None:
    """Bring a belief up to date with evidence from the radio that `remember` found to be news.

    `recall` is that of the scan behind a miss.
    """
    fact = site.facts[evidence.fact]
    kind, chances = site.kinds[fact.kind], distribution(probabilities, fact)
    if evidence.reading == Reading.IS:
        rethink(site, probabilities, model, memory, record, evidence.fact, now)
    elif evidence.reading == Reading.IS_NOT or evidence.reading == Reading.MISSED:
        # The miss says nothing of the chance that the value has come about since.
        value, since = int(evidence.value), 0.0
        for other in range(fact.values if now > evidence.step else 0):
            still = (1 - model.hazard[fact.kind, other]) ** (now - evidence.step)
            since += chances[other] * (1 - still) * kind.prior[value]
        spared = min(1.0, since / chances[value]) if chances[value] > 0 else 1.0
        reweigh(chances, value, spared + (1 - spared) * miss_chance(recall, news), 1.0)
    else:
        condition(site, probabilities, model, evidence)


@inner
def rethink(
    site: Site,
    probabilities: Array,
    model: Record,
    memory: Memory,
    record: Record,
    index: Any,
    now: int,
) -> None:
    """Work out a belief from the last sighting, or else the record, and all remembered since."""
    fact = site.facts[index]
    chances = scratch_row(fact.values)
    forget(chances, site.kinds[fact.kind])
    if record.value != NONE:
        _retrace(site, chances, model, memory, record, index, now)
    copy(chances, distribution(probabilities, fact))


@inner
def _retrace(
    site: Site, chances: Array, model: Record, memory: Memory, record: Record, index: int, now: int
) -> None:
    fact, sighting = site.facts[index], memory.sightings[index]
    drift = drift_of(site.kinds[fact.kind], model.hazard[fact.kind], SINGLE)
    error, seen = model.record_error[fact.kind], sighting.value != NONE
    step = sighting.step if seen else record.step
    if seen:
        reweigh(chances, sighting.value, 1.0, 0.0)
    else:
        weigh_record(chances, record.value, error)
    # Each later reading is a number that sorts by its step, and then by what it is: a miss of
    # that value, the count, or the tip.
    count, tip, sorts = fact.values, fact.values + 1, fact.values + 2
    readings, held = scratch_row(sorts), 0
    for value in range(fact.values):
        absence = memory.absences[slot(fact, value)]
        if absence.times > 0 and step + seen <= absence.step <= now:
            held = _insert(readings, held, absence.step * sorts + value)
    if record.step > step:
        held = _insert(readings, held, record.step * sorts + count)
    if record.tip != NONE and record.tipped > step:
        held = _insert(readings, held, record.tipped * sorts + tip)
    for place in range(held):
        then, what = divmod(int(readings[place]), sorts)
        age(chances, drift, then - step)
        step = then
        if what == count:
            weigh_record(chances, record.value, error)
        elif what == tip:
            weigh_tip(chances, record.tip, model.tip_accuracy)
        else:
            times = memory.absences[slot(fact, what)].times
            reweigh(chances, what, miss_chance(model.recall[what], times), 1.0)
    age(chances, drift, now - step)
    weigh_grips(chances, site.rules.slip, sighting.grips, sighting.slips)


@inner
def _insert(ordered: Array, count: int, number: int) -> int:
    """Into the first `count`, which stay in order. Returns how many there now are."""
    place = count
    while place > 0 and ordered[place - 1] > number:
        ordered[place], place = ordered[place - 1], place - 1
    ordered[place] = number
    return count + 1
