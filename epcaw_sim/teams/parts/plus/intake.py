"""Hands each piece of evidence that a robot has sensed or heard to the parts that learn from it."""

from typing import Annotated, Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import EVIDENCE, RECORD, STOCK, WEIGHT, Reading
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import EVERYONE, EVIDENCE_TOPIC, MESSAGE
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.testimony import unpack
from epcaw_sim.teams.parts.discrepancies import RecordTests
from epcaw_sim.teams.parts.plus.lessons import Lessons, check_record, check_sighting, new_lessons
from epcaw_sim.teams.parts.plus.recall import new_findings, note_scan
from epcaw_sim.teams.parts.plus.reports import (
    Reports,
    new_reports,
    note_aired,
    report_find,
    report_miss,
)
from epcaw_sim.teams.parts.plus.settings import PlusSettings
from epcaw_sim.teams.parts.plus.sightings import NOTED, PLUS, new_notes, stands, still_holds
from epcaw_sim.teams.parts.plus.trust import BELIEVED, RELIABLE, compare
from epcaw_sim.teams.parts.plus.vetting import Vetting
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_GONE = 0.3  # a missed item that is still likelier than this to be there calls for another scan
_MOST_LOOKS = 3  # misses of one item, after which another scan is not worth its step
_LONG_AGO = -(2**30)
_KEYS = fields(report="?", surprise="f8", once="?", audit="?", trust="?")


class Notebooks(Bundle):
    """A robot reads and writes no other's row."""

    last: Annotated[Array, NOTED, "robots, facts"]  # the latest sighting that it believed
    expected: Annotated[Array, "f4", "robots, vector"]  # its belief before this step's evidence
    trust: Annotated[Array, "f8", "robots, robots"]
    wary: Annotated[Array, "?", "robots"]  # it takes its own radio to lie now and then
    findings: Annotated[Array, "f8", "robots, zones, recalls"]
    lessons: Lessons
    reports: Reports
    scanned: Annotated[Array, "i8", "robots, zones"]  # the navigator's
    records: Annotated[Array, RECORD, "facts"]  # the public ledger as it was a step ago


class Intake(Part):
    def __init__(
        self,
        settings: PlusSettings,
        context: PlanningContext,
        history: RecordTests,
        trust: Array,
        vetting: Vetting,
    ) -> None:
        self._context, site, robots = context, context.site, context.briefing.robots
        self._vetting = vetting
        self.books = Notebooks(
            last=new_notes(site, robots),
            expected=context.known.beliefs.copy(),
            trust=trust,
            wary=vetting.watch.wary,
            findings=new_findings(robots, site.rules.zones),
            lessons=new_lessons(site, history),
            reports=new_reports(site, robots),
            scanned=context.navigator.scanned,
            records=context.known.ledger.copy(),
        )
        chosen = tuple(getattr(settings, name) for name in _KEYS.names or ())
        self._keys, self._scratch = np.array([chosen], _KEYS)[0], np.zeros(1, EVIDENCE)[0]

    def observe(self, planner: Planner) -> None:
        site, known, views = self._context.site, self._context.known, planner.views
        messages, heard = self._vetting.messages, self._vetting.accepted
        _take_in(
            site, known, self.books, self._keys, messages, heard, views.evidence, self._scratch
        )
        self.books.expected[:] = known.beliefs


@kernel(PLUS)
def _take_in(
    site: Site,
    known: Knowledge,
    books: Notebooks,
    keys: Annotated[Record, _KEYS],
    messages: Annotated[Array, MESSAGE, "messages"],
    heard: Annotated[Array, "?", "messages, robots"],
    evidence: Annotated[Array, EVIDENCE, "pieces"],
    scratch: Annotated[Record, EVIDENCE],
) -> None:
    """`keys` holds the team's PlusSettings."""
    for index in range(len(messages)):
        message, piece = messages[index], scratch
        if message.topic != EVIDENCE_TOPIC or message.to != EVERYONE:
            continue  # an answer may be hearsay, and its evidence is counted when it is reported
        unpack(message, piece)
        piece.robot = message.sender
        for robot in range(len(books.trust)):
            if heard[index, robot] and _is_current(known, piece):
                _hear(site, known, books, keys, robot, piece)
    for index in range(len(evidence)):
        piece = evidence[index]
        if piece.robot == NONE:
            continue
        # A weight is heard of only when its pick fails, so only a robot's own picks are fair tests.
        if site.facts[piece.fact].kind == WEIGHT and books.records[piece.fact].value != NONE:
            check_record(site, books.lessons, piece.robot, books.records[piece.fact], piece)
        if _is_current(known, piece):
            _sense(site, known, books, keys, piece)
    for fact in range(len(known.ledger)):
        books.records[fact] = known.ledger[fact]


@inner
def _is_current(known: Knowledge, piece: Record) -> bool:
    record = known.ledger[piece.fact]
    return piece.reading <= Reading.MISSED and record.value != NONE and piece.step >= record.since


@inner
def _hear(
    site: Site, known: Knowledge, books: Notebooks, keys: Record, robot: int, piece: Record
) -> None:
    fact, found = site.facts[piece.fact], piece.reading == Reading.IS
    if found:
        _note_sighting(site, known, books, keys, robot, piece)
    trust, scanned = books.trust[robot, piece.robot], piece.reading != Reading.IS_NOT
    if trust > BELIEVED and keys.once:
        note_aired(books.reports.aired[robot, piece.fact], known.ledger[piece.fact], piece)
    if trust > RELIABLE and fact.kind == STOCK and scanned and piece.value < site.rules.zones:
        expected = books.expected[robot, slot(fact, piece.value)]
        note_scan(books.findings[robot, piece.value], expected * 1.0, found, True)


@inner
def _sense(site: Site, known: Knowledge, books: Notebooks, keys: Record, piece: Record) -> None:
    robot, fact, found = piece.robot, site.facts[piece.fact], piece.reading == Reading.IS
    entry, model = slot(fact, piece.value), known.models[robot]
    expected = books.expected[robot, entry] * 1.0
    told = known.robots[robot].answered == piece.fact
    if fact.kind == STOCK and known.robots[robot].outcome == Outcome.SCANNED and not told:
        note_scan(books.findings[robot, piece.value], expected, found, False)
    if found:
        _note_sighting(site, known, books, keys, robot, piece)
        if keys.report:
            report_find(site, known, books.reports, piece, keys.surprise, keys.audit)
        return
    if piece.reading == Reading.MISSED:
        expected *= model.recall[piece.value]
        unsettled = min(known.beliefs[robot, entry], model.recall[piece.value]) > _GONE
        if keys.audit and unsettled and known.absences[robot, entry].times < _MOST_LOOKS:
            books.scanned[robot, piece.value] = _LONG_AGO
            if known.robots[robot].order == NONE:
                return  # it is sure to have time for the second look, so its report can wait
    # A falsified miss is a find in the very zone that was scanned, which no peer could catch.
    if keys.report and not books.wary[robot]:
        report_miss(site, known, books.reports, piece, expected)


@inner
def _note_sighting(
    site: Site, known: Knowledge, books: Notebooks, keys: Record, robot: Any, piece: Record
) -> None:
    last, record = books.last[robot, piece.fact], known.ledger[piece.fact]
    trust, model = books.trust[robot], known.models[robot]
    reliable, earlier = trust[piece.robot] > RELIABLE, stands(last, record)
    if reliable and site.facts[piece.fact].kind != WEIGHT:
        check_record(site, books.lessons, robot, record, piece)
    if earlier and reliable and trust[last.source] > RELIABLE:
        check_sighting(site, known, books.lessons, robot, last, piece)
    # Two lies about a two-valued fact agree, so there only a robot's own eyes are a witness.
    telling = site.facts[piece.fact].values > 2 or piece.robot == robot or last.source == robot
    if earlier and keys.trust and telling and last.source != piece.robot:
        holds = still_holds(site, model, piece.fact, last, piece.step)
        compare(trust, piece.robot, last.source, piece.value == last.value, holds)
    if trust[piece.robot] > BELIEVED and (piece.step >= last.step or not earlier):
        last.value, last.source, last.step = piece.value, piece.robot, piece.step
