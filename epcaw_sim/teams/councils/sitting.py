"""One meeting by radio on one order, in at most two rounds.

In a round the chair reads out its plans, and each member that hears answers: with its scores, a
better plan if it has one, and its evidence. A second round is held only if the first brought news
or missed a member. Meanwhile the robot sets off on the chair's favourite.
"""

from dataclasses import dataclass, field
from functools import partial
from itertools import compress

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Vote
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import bits_for
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.plans import Plan, read_plan
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import Channel, nearest_members, wait
from epcaw_sim.teams.councils.copies import Copies
from epcaw_sim.teams.councils.protocol import Resolution, Stage, at_once
from epcaw_sim.teams.councils.scores import ScoreSheet, SpecialistsSheet
from epcaw_sim.teams.councils.selection import Ballot
from epcaw_sim.teams.councils.settings import MAX_CANDIDATES, CouncilSettings
from epcaw_sim.teams.councils.slate import PlanCode, columns, extended, packed
from epcaw_sim.teams.councils.witness import Claim, Stance, present_case, stance_of, testify

_ROUNDS = 2
_SCORE_BITS = 7
_COUNT_BITS = bits_for(MAX_CANDIDATES + 1)
_OPENING = 3  # the chair's own plans fill one part in so many of the slate
_SECOND_THOUGHTS = 2  # plans that it may add once it has heard evidence
_BETTER = 1.2  # a member proposes only a plan that it thinks this much better than any on the slate
_PLENTY = 16  # messages that a chair must be able to afford before it has any repeated


@dataclass
class Minutes:
    """What one chair keeps from sitting to sitting."""

    aired: dict[Claim, int] = field(default_factory=dict)  # the step of the evidence that it sent
    lossy: bool = False  # an answer has failed to come, so messages are sent twice


class RadioSitting:
    def __init__(
        self,
        context: PlanningContext,
        settings: CouncilSettings,
        code: PlanCode,
        chair: int,
        minutes: Minutes,
        witness: bool,
    ) -> None:
        self._context, self._settings, self._code = context, settings, code
        self._minutes, self._witness = minutes, witness
        self._channel = Channel(context, chair, nearest_members(context, chair, settings.size))
        self._delegates = context.may_hand_over(chair)
        self._believed: Knowledge | None = None  # in place of what the members know
        self._slate = self._offered = np.zeros(0, CANDIDATE)
        self._rounds = 0
        self._witnesses: list[tuple[int, int]] = []
        self._news: set[int] = set()  # the facts that the chair heard of in the last round

    def generate(self) -> Stage[bool]:
        """The chair's plans. Members propose theirs in answer."""
        members, most = self._channel.members, self._settings.candidates
        kind = SpecialistsSheet if self._settings.specialists else ScoreSheet
        self._sheet = kind(self._context, members, self._believed)
        alone = len(members) == 1
        self._slate = extended(
            self._slate, self._own_plans(most if alone else -(-most // _OPENING)), most
        )
        return at_once(len(self._slate) > 0 or not alone)

    def evaluate(self) -> Stage[None]:
        if self._may_consult():
            self._rounds += 1
            yield from self._hold_round()
        self._sheet.score(self._slate)

    def settle_disputes(self) -> Stage[bool]:
        """The slate takes the plans that the chair now thinks best, and then the members'."""
        slate, news, before = self._slate, self._news, len(self._slate)
        if news:
            self._sheet.void(slate, news)
            slate = extended(slate, self._own_plans(_SECOND_THOUGHTS), before + _SECOND_THOUGHTS)
        if len(self._offered):
            slate = extended(slate, self._offered, self._settings.candidates)
        self._slate, self._offered, self._news = slate, slate[:0], set()
        missed = len(self._sheet.members) < len(self._channel.members) and self._may_consult()
        return at_once(bool(news) or len(slate) > before or missed)

    def ballot(self) -> Ballot:
        slate, sheet = self._slate, self._sheet
        self._scores = sheet.table()
        slate["probability"] = sheet.probabilities(self._scores)
        # No vote sends a robot back to where it has just looked.
        thrift = np.where(slate["refuted"] | (slate["probability"] == 0), 0.0, slate["thrift"])
        weight = self._settings.mean_weight
        return Ballot(self._scores, sheet.by_ledger, thrift, weight, sheet.by_remit())

    def resolve(self, winner: int) -> Stage[Resolution]:
        if self._settings.size > 1:
            self._context.votes.append(self._vote(winner))
        plan = self._context.stated(self._slate[winner], self._believed)
        favourite = self._slate[np.argmax(self._sheet.own * self._slate["thrift"])]
        agreed = (favourite["item"], favourite["zone"]) == (plan.item, plan.zone)
        return at_once(Resolution(plan, None if agreed else read_plan(favourite)))

    def _may_consult(self) -> bool:
        """A chair that has the evidence gains less from a second round than its delay costs."""
        rounds = 1 if self._witness and self._context.views.radio.delay else _ROUNDS
        return len(self._channel.members) > 1 and self._rounds < rounds

    def _hold_round(self) -> Stage[None]:
        context, slate, chair = self._context, self._slate, self._channel.chair
        stance = stance_of(context, chair, slate) if self._witness else None
        listeners = yield from self._call(stance)

        chances, top = context.scores(slate, listeners)[:, :-1], 2**_SCORE_BITS - 1
        levels = np.ceil(self._sheet.to_send(slate, listeners, chances).T * top - 0.5)
        answers = self._send(listeners, Topic.SCORES, levels, [_SCORE_BITS] * len(slate), chair)
        proposers, offered = self._proposals(listeners, chances)
        rows, said = self._code.rows(offered), []
        proposals = self._send(proposers, Topic.PLAN, rows, self._code.bits, chair)
        self._sheet.score(slate)  # for the record, before it hears the witnesses
        if stance is not None:
            leads = dict(zip(proposers.tolist(), columns(offered, "item", "zone"), strict=True))
            said = testify(context, stance, listeners, leads, self._times)
        yield from wait(context, context.views.radio.delay)

        arrived, received = answers.received(chair)
        self._sheet.enter(listeners[arrived], received[:, 1 : 1 + len(slate)] / top)
        self._minutes.lossy |= len(received) < len(self._channel.members) - 1
        self._offered = offered.compress(proposals.heard()[:, chair])
        for robot, facts, messages in said:
            heard = list(compress(facts, messages.heard()[:, chair].tolist()))
            self._witnesses += [(robot, fact) for fact in heard]
            self._news.update(heard)
        context.bring_up_to_date(slate)
        context.bring_up_to_date(self._offered)

    def _call(self, stance: Stance | None) -> Stage[Array]:
        """The chair reads out the slate, and its stance. Returns the members who heard it all."""
        context, slate, minutes = self._context, self._slate, self._minutes
        chair, members = self._channel.chair, self._channel.members
        room = int(context.spare_messages()[chair])
        self._times = 2 if minutes.lossy and room >= _PLENTY else 1
        favourite = self._set_off() if context.views.radio.delay else NONE
        fields = [(int(self._delegates), 1), (self._times - 1, 1)]
        fields += [(len(slate), _COUNT_BITS), (favourite + 1, _COUNT_BITS)]
        if self._rounds > 1:
            fields += [(int(member in self._sheet.members), 1) for member in members[1:].tolist()]
        for row in self._code.rows(slate).tolist():
            fields += zip(row, self._code.bits, strict=True)
        if stance is not None:
            fields += stance.fields(context)
            present_case(context, chair, stance, minutes.aired, self._times, room // 2)
        call = [
            self._send(chair, Topic.CALL, np.array([row]), bits) for row, bits in packed(fields)
        ]
        yield from wait(context, context.views.radio.delay)
        for part in call:
            members = members[part.heard()[0, members]]
        context.bring_up_to_date(slate)
        if favourite != NONE and slate["robot"][favourite] in members:
            context.set_off(read_plan(slate[favourite]))
        return members

    def _send(
        self, sender: int | Array, topic: Topic, rows: Array, bits: list[int], to: int | None = None
    ) -> Copies:
        send = partial(self._channel.send, sender, topic, rows, bits, to)
        return Copies(self._context.views.radio, self._times, len(rows), send)

    def _proposals(self, listeners: Array, chances: Array) -> tuple[Array, Array]:
        """The members that have a better plan than any on the slate, and those plans."""
        unheard = np.array([each not in self._sheet.members for each in listeners.tolist()], bool)
        members = listeners[unheard]
        best = self._context.candidates(self._channel.chair, self._delegates, members, 1)[:, 0]
        to_beat = (chances[:, unheard] * self._slate["thrift"][:, None]).max(axis=0, initial=0.0)
        better = best["active"] & (best["worth"] > _BETTER * to_beat)
        return members[better], best.compress(better)

    def _set_off(self) -> int:
        """The chair starts on the best plan of its own. Returns the best of all, or NONE."""
        slate, chair = self._slate, self._channel.members[:1]
        worth = self._context.scores(slate, chair)[:, 0] * slate["thrift"]
        if (its_own := worth * (slate["robot"] == chair)).any():
            self._context.set_off(read_plan(slate[its_own.argmax()]))
        return int(worth.argmax()) if worth.any() else NONE

    def _own_plans(self, count: int) -> Array:
        chair, alone = self._channel.chair, self._channel.members[:1]
        return self._context.candidates(chair, self._delegates, alone, count, self._believed)[0]

    def _vote(self, winner: int) -> Vote:
        channel = self._channel
        rows = columns(self._slate, "robot", "item", "zone", "probability", "duration")
        return Vote(
            order=channel.order,
            members=tuple(self._sheet.members),
            plans=tuple(
                Plan(channel.chair, robot, item, zone, chance, duration=duration)
                for robot, item, zone, chance, duration in rows
            ),
            scores=tuple(map(tuple, self._scores.tolist())),
            first_scores=tuple(map(tuple, self._sheet.first_table(self._scores).tolist())),
            witnesses=tuple(self._witnesses),
            winner=winner,
        )
