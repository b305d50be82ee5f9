"""A council's sitting: generate, evaluate, settle disputes, select. All of it goes by radio.

The order's holder chairs. Each stage is a generator that yields while its messages are on the air,
so with a delay a sitting spans steps, and with none it ends in the step that it began.
"""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import CHARGER, GATE
from epcaw_sim.core.messages import bits_for
from epcaw_sim.core.views import Views
from epcaw_sim.planning.candidates import CANDIDATE, Commitments, generate
from epcaw_sim.planning.routes import Routes
from epcaw_sim.planning.scoring import evaluate
from epcaw_sim.planning.topics import Topic

T = TypeVar("T")
Stage: TypeAlias = Generator[None, None, T]

_SCORE_BITS = 7
_PROPOSALS = 2  # from each member but the chair
_ORDER_BITS = 8  # a message names its order by the low bits of the order's number
_GATES_A_FIELD = 30


@dataclass
class Floor:
    """What every sitting of a team works with. `views` is always that of the present step."""

    views: Views
    routes: Routes
    commitments: Commitments
    outsiders: tuple[int, ...]
    # Amends proposals in place, given the floor, holder, delegates, members and proposals.
    amend: Callable[["Floor", int, bool, Array, Array], None] | None = None

    def proposals(self, holder: int, delegates: bool, members: Array, count: int) -> Array:
        """(members, count) CANDIDATE"""
        views, found = self.views, np.zeros((len(members), count), CANDIDATE)
        site, known, step = views._site, views._knowledge, views.step
        generate(
            site, known, self.routes, self.commitments, step, holder, delegates, members, found
        )
        if self.amend is not None:
            self.amend(self, holder, delegates, members, found)
        return found

    def wait(self, steps: int) -> Stage[None]:
        until = self.views.step + steps
        while self.views.step < until:
            yield

    def arrival(self, numbers: Array) -> Stage[Array]:
        """Wait for messages to arrive. Returns (messages, robots): who has received each."""
        yield from self.wait(self.views.radio.delay)
        return self.views.radio.heard(numbers)


@dataclass
class Sitting:
    floor: Floor
    chair: int
    order: int
    delegates: bool
    members: Array  # the chair first; one that falls out of touch leaves
    slate: Array = field(default_factory=lambda: np.zeros(0, CANDIDATE))
    scores: Array = field(default_factory=lambda: np.zeros((0, 1)))  # (plans, members)
    first_scores: Array | None = None
    by_ledger: Array = field(default_factory=lambda: np.zeros(0))
    witnesses: list[tuple[int, int]] = field(default_factory=list)
    _announced: int = 0  # how many plans of the slate the members have been told

    def announce(self, topic: Topic, rows: Array, bits: list[int]) -> Stage[None]:
        """The chair broadcasts. A member that misses any of it can't answer, and leaves."""
        if len(self.members) > 1 and len(rows):
            heard = yield from self.say(self.chair, topic, rows, bits, None)
            self._keep(np.asarray(heard.all(axis=0))[self.members])

    def collect(self, topic: Topic, rows: Array, bits: list[int]) -> Stage[Array]:
        """Each member sends its row to the chair. Returns those that got through, as they came."""
        if len(self.members) == 1:
            return rows
        numbers = self.send(self.members[1:], topic, rows[1:], bits, self.chair)
        heard, received = yield from self.receive(numbers)
        present = np.append(True, heard[:, self.chair])
        self._keep(present)
        return np.vstack([rows[:1], received[:, : len(bits)]])[present]

    def say(
        self, sender: int | Array, topic: Topic, rows: Array, bits: list[int], to: int | None
    ) -> Stage[Array]:
        return (yield from self.floor.arrival(self.send(sender, topic, rows, bits, to)))

    def send(
        self, sender: int | Array, topic: Topic, rows: Array, bits: list[int], to: int | None
    ) -> Array:
        """Put a message on the air for each row, and return their numbers."""
        about = np.full((len(rows), 1), self.order % 2**_ORDER_BITS)
        fields, radio = np.hstack([about, rows]), self.floor.views.radio
        return radio.tell(sender, topic, fields, [_ORDER_BITS, *bits], to)

    def receive(self, numbers: Array) -> Stage[tuple[Array, Array]]:
        """Wait for messages. Returns who has received each, and its row as it went on the air."""
        heard = yield from self.floor.arrival(numbers)
        return heard, self.floor.views.radio.contents(numbers)[:, 1:]

    def generate(self, candidates: int) -> Stage[None]:
        """Stage 1. The slate takes first choices, second choices, and then the chair's rest."""
        yield from self.announce(Topic.CALL, np.array([[self.delegates]]), [1])
        floor, others = self.floor, self.members[1:]
        own = floor.proposals(self.chair, self.delegates, self.members[:1], candidates)[0]
        offered = own[:0]
        if len(others):
            theirs = floor.proposals(self.chair, self.delegates, others, _PROPOSALS).T
            senders, offered = np.tile(others, _PROPOSALS)[theirs["active"].ravel()], theirs
            offered = offered[offered["active"]]
            heard = yield from self.say(senders, Topic.PLAN, *self._encode(offered), self.chair)
            offered = offered[heard[:, self.chair]]
        self._extend([own[:1], offered, own[1:]], candidates)

    def reconsider(self) -> None:
        """The chair adds the plans that it now thinks best."""
        own = self.floor.proposals(self.chair, self.delegates, self.members[:1], _PROPOSALS)[0]
        self._extend([own], len(self.slate) + _PROPOSALS)

    def evaluate(self) -> Stage[None]:
        """Stage 2. The chair reads out the slate, and each member sends its scores."""
        yield from self.announce(Topic.PLAN, *self._encode(self.slate[self._announced :]))
        self._announced = len(self.slate)
        views, chances = self.floor.views, np.zeros((len(self.slate), len(self.members) + 1))
        evaluate(views._site, views._knowledge, views.step, self.slate, self.members, chances)
        self.by_ledger, self.scores = chances[:, -1], chances[:, :-1]
        if len(self.members) > 1:
            top = 2**_SCORE_BITS - 1
            sent = np.ceil(self.scores.T * top - 0.5).astype(np.int64)
            received = yield from self.collect(Topic.SCORES, sent, [_SCORE_BITS] * len(self.slate))
            self.scores = received.T / top
        if self.first_scores is None:
            self.first_scores = self.scores

    def _keep(self, present: Array) -> None:
        present[0] = True
        if not present.all():
            self.members = self.members[present]
            if self.first_scores is not None:
                self.first_scores = self.first_scores[:, present]
            if len(self.scores):
                self.scores = self.scores[:, present]

    def _extend(self, parts: list[Array], most: int) -> None:
        plans = np.concatenate([self.slate, *parts], dtype=CANDIDATE)
        keys = plans[["item", "zone", "robot", "charger", "gates"]].tolist()
        active = plans["active"].tolist()
        first = {key: place for place, key in reversed(list(enumerate(keys))) if active[place]}
        self.slate = plans[sorted(first.values())[:most]]

    def _encode(self, plans: Array) -> tuple[Array, list[int]]:
        """A plan on the air. The rest of it follows from these fields and the public map."""
        site, robots = self.floor.views._site, len(self.floor.commitments.free)
        chargers, gates = site.kinds[CHARGER], int(site.kinds[GATE]["count"])
        charger = site.cells["fact"][plans["charger"]] - chargers["first"] + 1
        tag = plans["item"] - site.firsts[site.facts["product"][plans["item"]]]
        columns = [
            (tag, bits_for(site.rules["items_each"])),
            (plans["zone"], bits_for(site.rules["zones"])),
            (plans["robot"], bits_for(robots)),
            (np.where(plans["charger"] == NONE, 0, charger), bits_for(chargers["count"] + 1)),
        ]
        for first in range(0, gates, _GATES_A_FIELD):
            width = min(_GATES_A_FIELD, gates - first)
            columns.append((plans["gates"] >> first & 2**width - 1, width))
        return np.array([values for values, _ in columns]).T, [bits for _, bits in columns]


def nearest_members(floor: Floor, chair: int, size: int) -> Array:
    views = floor.views
    cells = views._site.cells[views.robots["cell"]]
    apart = abs(cells["x"] - cells["x"][chair]) + abs(cells["y"] - cells["y"][chair])
    ranked = np.argsort(apart, kind="stable").tolist()
    return np.array([robot for robot in ranked if robot not in floor.outsiders][:size])
