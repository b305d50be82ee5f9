"""A sitting of language robots, each with its own evidence. Every word of it goes by radio.

The chair reads out its plans. Each member that hears them sends back its scores, and a sentence on
what it knows. Having heard those, the chair proposes once more, and a new plan gets a second vote.
"""

from collections.abc import Sequence
from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Vote
from epcaw_sim.core.messages import bits_for
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import Channel, nearest_members, wait
from epcaw_sim.teams.councils.protocol import Stage
from epcaw_sim.teams.councils.roles import Roles, RoleSitting
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.asking import Answer, Question
from epcaw_sim.teams.llm.quoting import SENTENCE_LENGTH, bounded, quoted
from epcaw_sim.teams.llm.settings import MAX_CANDIDATES
from epcaw_sim.teams.text.speech import speak

_GRADE_BITS = 3
_PER_GRADE = (2**_GRADE_BITS - 1) / 4  # so that a liar's 1 arrives as a 5


class RobotSitting(RoleSitting):
    def __init__(self, everyone: Sequence[Roles], chair: int) -> None:
        super().__init__(everyone[chair])
        self._everyone, self._voters = everyone, [chair]
        self._channel = Channel(
            self._context, chair, nearest_members(self._context, chair, self._council.size)
        )
        self._predicts = ["others"] if self._council.selection == "ips" else []
        self._rounds, self._has_heard = 0, False

    def evaluate(self) -> Stage[None]:
        context, channel = self._context, self._channel
        if context.views.robots["load"][channel.chair] != NONE:
            return
        self._rounds += 1
        yield from channel.announce(Topic.PLAN, *self._on_the_air())
        members, names = channel.members, list(ascii_uppercase[: len(self._slate)])
        answers = yield [self._review(member, names) for member in members.tolist()]
        # (members, plans × 2): each plan's score, and the one predicted of the others
        keys = ["score", *(self._predicts or ["score"])]
        marks = np.array(
            [[answer[name][key] for name in names for key in keys] for answer in answers]
        )
        present = yield from self._collect(marks, answers)
        self._voters = members[present].tolist()
        self._grades, self._predicted = marks[present].reshape(-1, len(names), 2).T

    def settle_disputes(self) -> Stage[bool]:
        if self._rounds > 1 or not self._has_heard:
            return False
        before = self._slate
        yield from self.generate()
        known = {(plan.robot, plan.item, plan.zone) for plan in before}
        new = [plan for plan in self._slate if (plan.robot, plan.item, plan.zone) not in known]
        self._slate = [*before[: MAX_CANDIDATES - len(new)], *new]
        return bool(new)

    def _on_the_air(self) -> tuple[Array, list[int]]:
        site, briefing = self._context.site, self._context.briefing
        first = site.firsts[site.facts["product"][self._slate[0].item]]
        rows = [[plan.item - first, plan.zone, plan.robot] for plan in self._slate]
        choices = site.rules.items_each, site.rules.zones, briefing.robots
        return np.array(rows), [bits_for(each) for each in choices]

    def _review(self, member: int, names: list[str]) -> Question:
        roles, chair = self._everyone[member], self._channel.chair
        told = (self._with_assumptions(replace(plan, planner=member)) for plan in self._slate)
        fields: dict[str, object] = {
            "plans": "\n".join(f"{name}: {line}" for name, line in zip(names, told, strict=True)),
            "predict": roles.prompts.fill("predict", peers="others") if self._predicts else "",
        }
        form = forms.scores(names, self._predicts, remark=member != chair and self._rounds == 1)
        if member == chair:
            return roles.question("member", "score", form, self._slate, **fields)
        order = self._context.views.robots[chair]
        fields |= {"chair": chair, "product": quoted(self._words.products[order.product])}
        fields["left"] = order.deadline - self._context.views.step
        fields["remark"] = roles.prompts.fill("remark") if self._rounds == 1 else ""
        stocked = self._context.known.ledger["value"] != NONE
        items = [item for item in self._context.briefing.items_of(order.product) if stocked[item]]
        return roles.question("member", "review", form, self._slate, items, **fields)

    def _collect(self, marks: Array, answers: list[Answer]) -> Stage[Array]:
        """Returns the members whose marks came, and rewrites those as the chair heard them."""
        context, channel = self._context, self._channel
        peers, radio, step = channel.members[1:], context.views.radio, context.views.step
        if not len(peers):
            return np.array([True])
        each = 1 if self._predicts else 2  # with no predictions, every second column repeats
        levels = np.rint((marks[1:, ::each] - 1) * _PER_GRADE)
        numbers = channel.send(
            peers, Topic.SCORES, levels, [_GRADE_BITS] * levels.shape[1], channel.chair
        )
        remarks = [
            speak(radio, step, peer, bounded(answer["remark"], SENTENCE_LENGTH), channel.chair)
            for peer, answer in zip(peers.tolist(), answers[1:], strict=True)
            if "remark" in answer
        ]
        yield from wait(context, radio.delay)
        for said in remarks:
            if text := said.as_heard(radio).get(channel.chair):
                self._roles.memory.hear(said.sender, step, text)
                self._has_heard = True
        received = radio.contents(numbers)[:, 1 : 1 + levels.shape[1]]
        marks[1:] = np.repeat(1 + np.rint(received / _PER_GRADE), each, axis=1)
        return np.append(True, radio.heard(numbers)[:, channel.chair])

    def _vote(self, winner: int) -> Vote:
        return replace(super()._vote(winner), members=tuple(self._voters), roles=())
