"""The best beliefs that the evidence allows: from everyone's, and from each robot's own."""

from epcaw_sim.belief.filter import condition, predict, start_from_ledger, weigh_scan
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import MAX_VALUES, STOCK, Reading
from epcaw_sim.core.rows import copy, fill
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.decorators import inner
from epcaw_sim.tracking.state import Tracker, own_rows


@inner
def tell_drift(tracker: Tracker, model: Record) -> None:
    for value in range(MAX_VALUES):
        tracker.model.hazard[STOCK, value] = model.hazard[STOCK, value]


@inner
def start_posterior(site: Site, tracker: Tracker, ledger: Array) -> None:
    start_from_ledger(site, tracker.posterior, tracker.model, ledger)
    for robot in range(len(tracker.own)):
        copy(tracker.posterior, tracker.own[robot])
        fill(tracker.unheard[robot], NONE)


@inner
def age_posterior(site: Site, tracker: Tracker) -> None:
    """A gate that a robot holds open is aged like any other: that robot sees it straight after."""
    predict(site, tracker.posterior, tracker.model)
    for robot in range(own_rows(tracker)):
        predict(site, tracker.own[robot], tracker.model)


@inner
def update_posterior(site: Site, tracker: Tracker, scans: Array, evidence: Array) -> None:
    robots = own_rows(tracker)
    for index in range(len(scans)):
        scan = scans[index]
        weigh_scan(site, tracker.posterior, scan.recall, scan.zone)
        if scan.robot < robots:
            weigh_scan(site, tracker.own[scan.robot], scan.recall, scan.zone)
    for index in range(len(evidence)):
        piece = evidence[index]
        if piece.reading != Reading.MISSED:
            condition(site, tracker.posterior, tracker.model, piece)
            for robot in range(robots):
                if piece.robot == NONE or piece.robot == robot:
                    condition(site, tracker.own[robot], tracker.model, piece)


@inner
def note_unheard(site: Site, tracker: Tracker, robot: int, evidence: Record) -> None:
    """Keep which values a message that the robot never got spoke against."""
    fact, reading = site.facts[evidence.fact], evidence.reading
    denies = reading == Reading.IS_NOT or reading == Reading.MISSED
    for value in range(fact.values):
        if denies if value == evidence.value else reading == Reading.IS:
            entry = slot(fact, value)
            tracker.unheard[robot, entry] = max(tracker.unheard[robot, entry], evidence.step)
