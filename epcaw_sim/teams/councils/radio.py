"""A council of robots: the order's holder chairs its nearest peers, and every word goes by radio.

With a delay a sitting spans steps, and with none it ends in the step that it began. A council of
one says nothing, and is the baseline.
"""

from collections.abc import Sequence

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision, Vote
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.plans import Plan, read_plan
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import Channel, nearest_members
from epcaw_sim.teams.councils.protocol import Resolution, Stage, Unfinished, at_once
from epcaw_sim.teams.councils.selection import Ballot, Rule
from epcaw_sim.teams.councils.settings import CouncilSettings, RefineSettings
from epcaw_sim.teams.councils.slate import PlanCode, columns, joined
from epcaw_sim.teams.councils.witness import disputed_claims, hear_witnesses

_SCORE_BITS = 7
_PROPOSALS = 2  # from each member but the chair
_HEARINGS = 2
_RETRY = 0.1  # trips


class RadioCouncil:
    def __init__(
        self,
        settings: CouncilSettings,
        refine: RefineSettings,
        rule: Rule,
        context: PlanningContext,
    ) -> None:
        self.rule, self.floor = rule, settings.floor
        self.pause, self.retry = 0, 1 + int(_RETRY * context.briefing.trip)
        self._settings, self._refine, self._context = settings, refine, context
        self.code = PlanCode(context.site, context.briefing.robots)

    def convene(self, chair: int) -> "RadioSitting":
        hearings = _HEARINGS if self._refine.witness else 0
        return RadioSitting(self._context, self._settings, self.code, chair, hearings)

    def turns(self, chairs: list[int]) -> list[list[int]]:
        return [[chair] for chair in chairs]

    def hold(
        self, sittings: Sequence[Stage[Resolution | None]]
    ) -> list[Resolution | Unfinished | None]:
        (sitting,) = sittings
        try:
            next(sitting)
        except StopIteration as end:
            return [end.value]
        return [Unfinished()]

    def note_ending(self, resolution: Resolution, success: bool) -> None:
        """A chair that was rightly overruled plans on that record no more."""
        if self._refine.constraints and success and (wrong := resolution.overruled):
            counted = self._context.known.ledger["step"][wrong.item]
            self._context.commitments.bans[wrong.planner, wrong.item] = wrong.zone, counted

    def reflect(self) -> None:
        """Its one lesson takes no thought."""

    def rules_of(self, robot: int) -> list[str]:
        return []

    def report(self, decision: Decision) -> Decision:
        return decision


class RadioSitting:
    def __init__(
        self,
        context: PlanningContext,
        settings: CouncilSettings,
        code: PlanCode,
        chair: int,
        hearings: int,
    ) -> None:
        self._context, self._settings, self._hearings = context, settings, hearings
        self._code = code
        self._channel = Channel(context, chair, nearest_members(context, chair, settings.size))
        self._delegates = context.may_hand_over(chair)
        self._believed: Knowledge | None = None  # in place of what the members know
        self._slate = np.zeros(0, CANDIDATE)
        self._announced = 0  # how many plans of the slate the members have been told
        self._rounds: list[tuple[Array, Array]] = []  # the members, and (plans, members) scores
        self._witnesses: list[tuple[int, int]] = []

    def generate(self) -> Stage[bool]:
        """The slate takes first choices, second choices, and then the chair's rest."""
        channel, most = self._channel, self._settings.candidates
        yield from channel.announce(Topic.CALL, np.array([[self._delegates]]), [1])
        own, others = self._proposals(channel.members[:1], most)[0], channel.members[1:]
        offered = own[:0]
        if len(others):
            theirs = self._proposals(others, _PROPOSALS)
            ranks, rows = theirs["active"].T.nonzero()
            senders, offered = others[rows], theirs.take(rows * _PROPOSALS + ranks)
            heard = yield from channel.say(
                senders, Topic.PLAN, self._code.rows(offered), self._code.bits, channel.chair
            )
            offered = offered.compress(heard[:, channel.chair])
        self._slate = joined([own[:1], offered, own[1:]], most)
        return len(self._slate) > 0

    def evaluate(self) -> Stage[None]:
        """The chair reads out the slate, and each member sends its scores."""
        channel, slate = self._channel, self._slate
        if len(channel.members) > 1:
            rows = self._code.rows(slate[self._announced :])
            yield from channel.announce(Topic.PLAN, rows, self._code.bits)
        self._announced = len(slate)
        chances = self._context.scores(slate, channel.members, self._believed)
        self._by_ledger, scores = chances[:, -1], chances[:, :-1]
        if len(channel.members) > 1:
            top = 2**_SCORE_BITS - 1
            sent = np.ceil(scores.T * top - 0.5).astype(np.int64)
            received = yield from channel.collect(Topic.SCORES, sent, [_SCORE_BITS] * len(slate))
            scores = received.T / top
        self._rounds.append((channel.members, scores))

    def settle_disputes(self) -> Stage[bool]:
        """Witnesses speak, and the chair adds the plans that it then thinks best."""
        if len(self._rounds) > self._hearings:
            return False
        claims = disputed_claims(self._slate, self._scores())
        if not (heard := (yield from hear_witnesses(self._channel, claims))):
            return False
        self._witnesses += heard
        own = self._proposals(self._channel.members[:1], _PROPOSALS)[0]
        self._slate = joined([self._slate, own], len(self._slate) + _PROPOSALS)
        return True

    def ballot(self) -> Ballot:
        scores, slate = self._scores(), self._slate
        slate["probability"] = scores.mean(axis=1)
        # No vote sends a robot back to where it has just looked.
        thrift = np.where(slate["refuted"] | (slate["probability"] == 0), 0.0, slate["thrift"])
        return Ballot(scores, self._by_ledger, thrift, self._settings.mean_weight)

    def resolve(self, winner: int) -> Stage[Resolution]:
        if self._settings.size > 1:
            self._context.votes.append(self._vote(winner))
        plan = self._context.stated(self._slate[winner], self._believed)
        favourite = self._slate[np.argmax(self._scores()[:, 0] * self._slate["thrift"])]
        agreed = (favourite["item"], favourite["zone"]) == (plan.item, plan.zone)
        return at_once(Resolution(plan, None if agreed else read_plan(favourite)))

    def _proposals(self, members: Array, count: int) -> Array:
        chair = self._channel.chair
        return self._context.candidates(chair, self._delegates, members, count, self._believed)

    def _scores(self, which: int = -1) -> Array:
        """One round's, of the members who are still in touch."""
        (members, scores), present = self._rounds[which], self._channel.members
        return scores if len(members) == len(present) else scores[:, np.isin(members, present)]

    def _vote(self, winner: int) -> Vote:
        channel = self._channel
        rows = columns(self._slate, "robot", "item", "zone", "probability", "duration")
        return Vote(
            order=channel.order,
            members=tuple(channel.members.tolist()),
            plans=tuple(
                Plan(channel.chair, robot, item, zone, chance, duration=duration)
                for robot, item, zone, chance, duration in rows
            ),
            scores=tuple(map(tuple, self._scores().tolist())),
            first_scores=tuple(map(tuple, self._scores(0).tolist())),
            witnesses=tuple(self._witnesses),
            winner=winner,
        )
