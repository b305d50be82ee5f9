"""Every robot's built-in belief, with its model and its memory."""

from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.belief.filter import condition, predict, start_from_ledger, weigh_scan
from epcaw_sim.belief.memory import Memory, memory_at, remember, rethink, take_in_late, wipe
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import ABSENCE, MODEL, SIGHTING, Reading
from epcaw_sim.core.site import Site, vector_size
from epcaw_sim.jit.decorators import inline, inner


class Minds(NamedTuple):
    """Shapes are those of one world; a batch has one more axis in front."""

    beliefs: Array  # (robots, vector) float32
    models: Array  # (robots,) MODEL
    memory: Memory  # with an axis of robots in front


def new_minds(site: Site, robots: int, batch: int) -> Minds:
    facts, vector = len(site.facts), vector_size(site)
    return Minds(
        beliefs=np.zeros((batch, robots, vector), np.float32),
        models=np.zeros((batch, robots), MODEL),
        memory=Memory(
            np.zeros((batch, robots, facts), SIGHTING), np.zeros((batch, robots, vector), ABSENCE)
        ),
    )


@inline
def minds_at(minds: Minds, index: int) -> Minds:
    memory = memory_at(minds.memory, index)
    return Minds(minds.beliefs[index], minds.models[index], memory)


@inner
def start_minds(site: Site, minds: Minds, model: Record, ledger: Array) -> None:
    """Every robot starts from the ledger alone, under the same model."""
    for robot in range(len(minds.models)):
        minds.models[robot] = model
        memory = memory_at(minds.memory, robot)
        for fact in range(len(site.facts)):
            wipe(site, memory, fact)
    start_from_ledger(site, minds.beliefs[0], model, ledger)
    copy_to_rows(minds.beliefs[0], minds.beliefs)


@inner
def copy_to_rows(source: Array, rows: Array) -> None:
    for index in range(len(rows)):
        row = rows[index]
        for entry in range(len(source)):
            row[entry] = source[entry]


@inner
def rethink_all(
    site: Site, probabilities: Array, model: Record, memory: Memory, ledger: Array, now: int
) -> None:
    for fact in range(len(site.facts)):
        rethink(site, probabilities, model, memory, ledger[fact], fact, now)


@inner
def age_minds(site: Site, minds: Minds) -> None:
    for robot in range(len(minds.models)):
        predict(site, minds.beliefs[robot], minds.models[robot])


@inner
def take_in(site: Site, minds: Minds, ledger: Array, scans: Array, evidence: Array) -> None:
    """Give each robot what it has just sensed, and every robot what the ledger has just posted."""
    for index in range(len(scans)):
        robot, zone = scans[index].robot, scans[index].zone
        weigh_scan(site, minds.beliefs[robot], minds.models[robot].recall[zone], zone)
    for index in range(len(evidence)):
        piece = evidence[index]
        if piece.robot != NONE:
            remember(site, memory_at(minds.memory, piece.robot), ledger[piece.fact], piece)
            if piece.reading != Reading.MISSED:
                condition(site, minds.beliefs[piece.robot], minds.models[piece.robot], piece)
            continue
        for robot in range(len(minds.models)):
            if piece.reading == Reading.RECEIVED:
                wipe(site, memory_at(minds.memory, robot), piece.fact)
            condition(site, minds.beliefs[robot], minds.models[robot], piece)


@inner
def hear(site: Site, minds: Minds, robot: Any, record: Record, evidence: Record, now: int) -> int:
    """Give a robot evidence from the radio. Returns how much of it was news."""
    memory = memory_at(minds.memory, robot)
    news = remember(site, memory, record, evidence)
    if news > 0:
        belief, model = minds.beliefs[robot], minds.models[robot]
        recall = model.recall[evidence.value]
        take_in_late(site, belief, model, memory, record, evidence, news, recall, now)
    return news


@inline
def ignores(model: Record, sender: Any) -> bool:
    return model.ignored[sender // 8] >> sender % 8 & 1 > 0
