"""The best beliefs that the evidence allows: from everyone's, and from each robot's own."""

from epcaw_sim.belief.filter import condition, predict
from epcaw_sim.belief.memory import Memory
from epcaw_sim.belief.minds import copy_to_rows, rethink_all
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.compiled import inner
from epcaw_sim.core.facts import Reading
from epcaw_sim.core.site import Site, slot
from epcaw_sim.tracking.state import Tracker


@inner
def start_posterior(site: Site, tracker: Tracker, blank: Memory, ledger: Array) -> None:
    rethink_all(site, tracker.posterior, tracker.model, blank, ledger, 0)
    copy_to_rows(tracker.posterior, tracker.warranted)
    for robot in range(len(tracker.unheard)):
        for entry in range(tracker.unheard.shape[1]):
            tracker.unheard[robot, entry] = NONE


@inner
def age_posterior(site: Site, tracker: Tracker) -> None:
    """A gate that a robot holds open is aged like any other: that robot sees it straight after."""
    predict(site, tracker.posterior, tracker.model, tracker.moved)
    for robot in range(len(tracker.warranted)):
        predict(site, tracker.warranted[robot], tracker.model, tracker.scratch[0])


@inner
def update_posterior(site: Site, tracker: Tracker, evidence: Array) -> None:
    for index in range(len(evidence)):
        piece = evidence[index]
        condition(site, tracker.posterior, tracker.model, piece)
        if piece.robot != NONE:
            condition(site, tracker.warranted[piece.robot], tracker.model, piece)
        else:
            for robot in range(len(tracker.warranted)):
                condition(site, tracker.warranted[robot], tracker.model, piece)


@inner
def note_unheard(site: Site, tracker: Tracker, robot: int, evidence: Record) -> None:
    """Keep which values a message that the robot never got spoke against."""
    fact, reading = site.facts[evidence.fact], evidence.reading
    denies = reading == Reading.IS_NOT or reading == Reading.MISSED
    for value in range(fact.values):
        if denies if value == evidence.value else reading == Reading.IS:
            entry = slot(fact, value)
            tracker.unheard[robot, entry] = max(tracker.unheard[robot, entry], evidence.step)
