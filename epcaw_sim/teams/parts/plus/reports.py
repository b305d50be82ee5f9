"""A robot broadcasts only the evidence that would surprise a peer who knows what has been said."""

from typing import Annotated

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import EVIDENCE, STOCK, Reading
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import MAX_SENDS
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner
from epcaw_sim.teams.parts.plus.sightings import NOTED, new_notes, stands, still_holds
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner, context_of

_EXPECTED = 0.15  # a miss is news if a find was this likely
_LOST = 1.0  # trips for which an item has been unaccounted for, when all join in the search for it
_EVEN_SHARE = 0.45  # a miss is then news from this chance of a find, times the number of zones
_SECONDING = 0.5  # how a second witness ranks, where 1 is a plain contradiction
_AT_ONCE = MAX_SENDS // 2  # leaves room for questions and answers


class Reports(Bundle):
    # The last sighting on the air, as far as each robot knows. A miss there takes its value away,
    # and a second witness its source.
    aired: Annotated[Array, NOTED, "robots, facts"]
    drafts: Annotated[Array, EVIDENCE, "robots, facts"]
    surprise: Annotated[Array, "f8", "robots, facts"]  # of each draft still to be sent; 0 for none


def new_reports(site: Site, robots: int) -> Reports:
    aired = new_notes(site, robots)
    return Reports(aired, np.zeros(aired.shape, EVIDENCE), np.zeros(aired.shape))


@inner
def note_aired(aired: Record, record: Record, piece: Record) -> None:
    if piece.step < aired.step:
        return
    same = stands(aired, record) and aired.value == piece.value
    if piece.reading == Reading.IS:
        aired.source = NONE if same and aired.source != piece.robot else piece.robot
        aired.value, aired.step = piece.value, piece.step
    elif same:
        aired.value, aired.step = NONE, piece.step


@inner
def report_find(
    site: Site, known: Knowledge, reports: Reports, piece: Record, least: float, seconds: bool
) -> None:
    """A sighting is news unless peers have heard the same, and doubt it by less than `least`."""
    aired, record = reports.aired[piece.robot, piece.fact], known.ledger[piece.fact]
    contested = record.step > aired.step and record.value != piece.value
    surprise = 1.0
    if stands(aired, record) and aired.value == piece.value and not contested:
        surprise = 1 - still_holds(site, known.models[piece.robot], piece.fact, aired, piece.step)
        lone = aired.source != NONE and aired.source != piece.robot
        if seconds and lone and site.facts[piece.fact].kind == STOCK:
            surprise = max(surprise, _SECONDING)
    if surprise > least:
        _draft(known, reports, piece, surprise)


@inner
def report_miss(
    site: Site, known: Knowledge, reports: Reports, piece: Record, expected: float
) -> None:
    """`expected` is the chance that the robot gave to finding the item."""
    aired, record = reports.aired[piece.robot, piece.fact], known.ledger[piece.fact]
    unseen = piece.step - max(0, aired.step, record.since)
    lost = not stands(aired, record) and unseen > _LOST * site.rules.trip
    least = _EVEN_SHARE / site.rules.zones if lost else _EXPECTED
    if expected > max(least, reports.surprise[piece.robot, piece.fact]):
        _draft(known, reports, piece, expected)
        absence = known.absences[piece.robot, slot(site.facts[piece.fact], piece.value)]
        reports.drafts[piece.robot, piece.fact].times = max(1, absence.times)


@inner
def _draft(known: Knowledge, reports: Reports, piece: Record, surprise: float) -> None:
    robot, fact = piece.robot, piece.fact
    reports.drafts[robot, fact] = piece
    reports.surprise[robot, fact] = max(surprise, reports.surprise[robot, fact])
    note_aired(reports.aired[robot, fact], known.ledger[fact], piece)


class Reporting(Part):
    """Sends the drafts, the most surprising first. What a robot can't afford now waits."""

    def __init__(self, reports: Reports) -> None:
        self._reports = reports

    def observe(self, planner: Planner) -> None:
        drafts, surprise, radio = self._reports.drafts, self._reports.surprise, planner.views.radio
        for robot in planner.briefing.outsiders:
            surprise[robot] = 0
        senders, facts = np.nonzero(surprise)
        if not len(senders):
            return
        ranked = np.lexsort((-surprise[senders, facts], senders))
        senders, facts = senders[ranked], facts[ranked]
        places = np.arange(len(senders)) - np.searchsorted(senders, senders)
        fits = places < np.minimum(context_of(planner).spare_messages(), _AT_ONCE)[senders]
        if fits.any():
            radio.share(senders[fits], drafts[senders[fits], facts[fits]])
            surprise[senders[fits], facts[fits]] = 0
