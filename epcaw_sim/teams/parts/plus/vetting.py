"""Robots check each reported find against where its witness was scanning, which is public.

The built-in filter takes in all that a peer says or none of it, which is no defence against peers
that lie now and then. So from the first lie that is caught, each robot keeps a filter of its own,
gives it only what passes the check, and plans from that. It reads a message in the next step.
"""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from epcaw_sim.belief.memory import rethink, wipe
from epcaw_sim.belief.minds import Minds, age_minds, hear, ignores, memory_of, remodel, take_in
from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.facts import EVIDENCE, STOCK
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import EVIDENCE_TOPIC, MESSAGE
from epcaw_sim.core.radio import arrivals
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import Site, block
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.testimony import unpack
from epcaw_sim.teams.parts.plus.sightings import PLUS
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_OWN_FILTERS = "the defence against liars"
_REMEMBERED = 128  # steps; an older find is not checked
_SCAN = fields(robot="i4", zone="i4")

Messages = Annotated[Array, MESSAGE, "messages"]
Receivers = Annotated[Array, "?", "messages, robots"]


class Watch(Bundle):
    scanned: Annotated[Array, "i2", "steps, robots"]  # round and round: the zone, or NONE
    caught: Annotated[Array, "?", "robots, robots"]  # by each robot, the peers that have lied to it
    # It has caught so many that it can't do without them, and takes its own radio to lie too.
    wary: Annotated[Array, "?", "robots"]
    remodelled: Annotated[Array, "?", "robots"]  # in the last step
    scans: Annotated[Array, _SCAN, "robots"]  # scratch
    piece: Annotated[Record, EVIDENCE]  # scratch


class Vetting(Part):
    """After `observe`, `messages` are the inbox, and `accepted` says who believes each."""

    def __init__(self, context: PlanningContext, vets: bool) -> None:
        self._context, self._vets, robots = context, vets, context.briefing.robots
        self.watch = Watch.zeros(None, {"steps": _REMEMBERED, "robots": robots})
        self.watch.scanned[:] = NONE
        self._minds: Minds | None = None

    def observe(self, planner: Planner) -> None:
        context, views, watch = self._context, planner.views, self.watch
        site, known = context.site, context.known
        self.messages, heard = arrivals(views.radio)
        self.accepted = heard.copy()
        if not self._vets:
            return
        _vet(site, known, watch, self.messages, self.accepted, views.step)
        if self._minds is None and not watch.caught.any():
            return
        if self._minds is None:
            self._minds, self._built_in = _copy_of_minds(known), None
            _take_back(site, known, self._minds, self.messages, heard & ~self.accepted, views.step)
        else:
            inbox = self.messages, self.accepted
            _follow(site, known, watch, self._minds, *inbox, views.evidence, views.step)
        if self._built_in is not known:
            minds, self._built_in = self._minds, known
            self._own = replace(
                known, beliefs=minds.beliefs, sightings=minds.sightings, absences=minds.absences
            )
        context.known = self._own

    def amend(self, planner: Planner, decision: Decision) -> Decision:
        """Stated from the first step, since a team that starts late answers for its silence."""
        if not self._vets:
            return decision
        for robot in decision.models if self._minds else ():
            self.watch.remodelled[robot] = True
        stock = block(self._context.site, self._context.known.beliefs, STOCK)
        return replace(decision, beliefs={"stock": stock})


def _copy_of_minds(known: Knowledge) -> Minds:
    everyone = np.ones(len(known.robots), np.bool_)
    memory = known.sightings.copy(), known.absences.copy()
    return Minds(known.beliefs.copy(), known.models.copy(), everyone, *memory)


@kernel(PLUS)
def _vet(
    site: Site, known: Knowledge, watch: Watch, messages: Messages, accepted: Receivers, step: int
) -> None:
    """Strike from `accepted` the lies that are caught, and what a caught peer says unchecked."""
    robots, piece = len(known.robots), watch.piece
    for index in range(robots):
        robot = known.robots[index]
        scans = robot.outcome == Outcome.SCANNED and robot.answered == NONE
        watch.scanned[step % _REMEMBERED, index] = site.cells[robot.cell].zone if scans else NONE
    for index in range(len(messages)):
        if messages[index].topic != EVIDENCE_TOPIC:
            continue
        unpack(messages[index], piece)
        is_stock, sender = site.facts[piece.fact].kind == STOCK, messages[index].sender
        zone = watch.scanned[piece.step % _REMEMBERED, piece.robot]
        checked = is_stock and zone != NONE and step - piece.step < _REMEMBERED
        for robot in range(robots):
            if accepted[index, robot] and checked and piece.value != zone:
                _catch(watch, robot, sender)
            if watch.caught[robot, sender]:
                accepted[index, robot] &= watch.wary[robot] and checked and piece.value == zone


@inner
def _catch(watch: Watch, robot: int, liar: Any) -> None:
    watch.caught[robot, liar], count = True, 0
    for peer in range(len(watch.wary)):
        count += watch.caught[robot, peer]
    watch.wary[robot] = 2 * count >= len(watch.wary)


@kernel(_OWN_FILTERS)
def _take_back(
    site: Site, known: Knowledge, minds: Minds, messages: Messages, misled: Receivers, step: int
) -> None:
    """The built-in filter has taken these messages in. Their facts go back to the ledger's word."""
    for index in range(len(messages)):
        for robot in range(len(minds.models)):
            if misled[index, robot]:
                fact, memory = messages[index].fields[0], memory_of(minds, robot)
                wipe(site, memory, fact)
                model, record = minds.models[robot], known.ledger[fact]
                rethink(site, minds.beliefs[robot], model, memory, record, fact, step)


@kernel(_OWN_FILTERS)
def _follow(
    site: Site,
    known: Knowledge,
    watch: Watch,
    minds: Minds,
    messages: Messages,
    accepted: Receivers,
    evidence: Annotated[Array, EVIDENCE, "pieces"],
    step: int,
) -> None:
    """One step of the robots' own filters."""
    scans = 0
    for index in range(len(known.robots)):
        if known.robots[index].outcome == Outcome.SCANNED:
            scan, scans = watch.scans[scans], scans + 1
            scan.robot, scan.zone = index, site.cells[known.robots[index].cell].zone
    age_minds(site, minds, minds.models[0])
    take_in(site, minds, known.ledger, watch.scans[:scans], evidence)
    for robot in range(len(minds.models)):
        if watch.remodelled[robot]:
            minds.models[robot], watch.remodelled[robot] = known.models[robot], False
            remodel(site, minds, robot, known.ledger, step)
        for index in range(len(messages)):
            message = messages[index]
            informs = accepted[index, robot] and message.topic == EVIDENCE_TOPIC
            if informs and not ignores(minds.models[robot], message.sender):
                unpack(message, watch.piece)
                hear(site, minds, robot, known.ledger[watch.piece.fact], watch.piece, step)
