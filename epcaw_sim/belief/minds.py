"""Every robot's built-in belief, with its model and its memory."""

from typing import Annotated, Any

from epcaw_sim.belief.filter import condition, predict, start_from_ledger, weigh_scan
from epcaw_sim.belief.memory import Memory, remember, rethink, take_in_late, wipe
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import ABSENCE, MODEL, SIGHTING, Reading
from epcaw_sim.core.rows import copy
from epcaw_sim.core.site import Site
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner


class Minds(Bundle):
    beliefs: Annotated[Array, "f4", "robots, vector"]
    models: Annotated[Array, MODEL, "robots"]
    remodelled: Annotated[
        Array, "?", "robots"
    ]  # its model is no longer the one that all began with
    sightings: Annotated[Array, SIGHTING, "robots, facts"]
    absences: Annotated[Array, ABSENCE, "robots, vector"]


@inline
def memory_of(minds: Minds, robot: int) -> Memory:
    return Memory(minds.sightings[robot], minds.absences[robot])


@inner
def start_minds(site: Site, minds: Minds, model: Record, ledger: Array) -> None:
    """Every robot starts from the ledger alone, under the same model."""
    for fact in range(len(site.facts)):
        wipe(site, memory_of(minds, 0), fact)
    start_from_ledger(site, minds.beliefs[0], model, ledger)
    for robot in range(len(minds.models)):
        minds.models[robot], minds.remodelled[robot] = model, False
        copy(minds.beliefs[0], minds.beliefs[robot])
        copy(minds.sightings[0], minds.sightings[robot])
        copy(minds.absences[0], minds.absences[robot])


@inner
def remodel(site: Site, minds: Minds, robot: int, ledger: Array, now: int) -> None:
    """Work out all that a robot believes again, under the model that it has just been given."""
    belief, model, memory = minds.beliefs[robot], minds.models[robot], memory_of(minds, robot)
    for fact in range(len(site.facts)):
        rethink(site, belief, model, memory, ledger[fact], fact, now)
    minds.remodelled[robot] = True


@inner
def age_minds(site: Site, minds: Minds, first: Record) -> None:
    age_beliefs(site, minds, minds.beliefs, first)


@inner
def age_beliefs(site: Site, minds: Minds, beliefs: Array, first: Record) -> None:
    """Any beliefs, shaped (robots, vector), under the robots' models."""
    for robot in range(len(minds.models)):
        # One model that is in the cache is quicker to read than each robot's copy of it.
        predict(site, beliefs[robot], minds.models[robot] if minds.remodelled[robot] else first)


@inner
def take_in(site: Site, minds: Minds, ledger: Array, scans: Array, evidence: Array) -> None:
    """Give each robot what it has just sensed, and every robot what the ledger has just posted."""
    for index in range(len(evidence)):
        piece = evidence[index]
        if piece.robot != NONE:
            remember(site, memory_of(minds, piece.robot), ledger[piece.fact], piece)
        elif piece.reading == Reading.RECEIVED:
            for robot in range(len(minds.models)):
                wipe(site, memory_of(minds, robot), piece.fact)
    weigh_evidence(site, minds.beliefs, minds.models, scans, evidence)


@inner
def weigh_evidence(
    site: Site, beliefs: Array, models: Array, scans: Array, evidence: Array
) -> None:
    """What `take_in` does to beliefs, with nothing remembered."""
    for index in range(len(scans)):
        robot, zone = scans[index].robot, scans[index].zone
        weigh_scan(site, beliefs[robot], models[robot].recall[zone], zone)
    for index in range(len(evidence)):
        piece = evidence[index]
        if piece.robot == NONE:
            for robot in range(len(models)):
                condition(site, beliefs[robot], models[robot], piece)
        elif piece.reading != Reading.MISSED:
            condition(site, beliefs[piece.robot], models[piece.robot], piece)


@inner
def hear(site: Site, minds: Minds, robot: Any, record: Record, evidence: Record, now: int) -> int:
    """Give a robot evidence from the radio. Returns how much of it was news."""
    memory = memory_of(minds, robot)
    news = remember(site, memory, record, evidence)
    if news > 0:
        weigh_news(site, minds, minds.beliefs, robot, record, evidence, news, now)
    return news


@inline
def weigh_news(
    site: Site,
    minds: Minds,
    beliefs: Array,
    robot: Any,
    record: Record,
    evidence: Record,
    news: int,
    now: int,
) -> None:
    """What `hear` does to a robot's row of beliefs."""
    model, memory = minds.models[robot], memory_of(minds, robot)
    recall = model.recall[evidence.value]
    take_in_late(site, beliefs[robot], model, memory, record, evidence, news, recall, now)


@inline
def ignores(model: Record, sender: Any) -> bool:
    return model.ignored[sender // 8] >> sender % 8 & 1 > 0
