"""Whom to hand an order to, when peers' skills are hidden.

A partner reports its first grip to the robot that chose it, as evidence, and that robot's belief in
its skill is the partner's record.
"""

from collections import deque
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.facts import Reading
from epcaw_sim.core.messages import EVIDENCE_FIELDS
from epcaw_sim.core.site import load_class
from epcaw_sim.files.section import Section
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.channel import Channel
from epcaw_sim.teams.councils.protocol import Stage
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

_ANSWER_BITS = 5
_CONSTANT, _RECORD, _ANSWER, _ROUND, _SHARED = range(5)  # features that all peers have; how many


class PartnerSettings(Section):
    choice: Literal["none", "fixed", "random", "greedy", "bandit"] = Field(
        "none", description="Hand each new order to a free peer, chosen this way."
    )
    exploration: float = Field(1.0, ge=0, le=100, description="The bandit's weight on doubt.")
    answers: bool = Field(True, description="The bandit asks each peer how well it would grip.")


class LinUCB:
    """Ridge regression of reward on an arm's features, with a bonus for what it has not tried.

    Each weight starts at `prior`, give or take `spread`.
    """

    def __init__(self, prior: Array, spread: Array, exploration: float) -> None:
        self._weights, self._inverse = prior.copy(), np.diag(spread**2)
        self._exploration = exploration

    def bounds(self, arms: Array) -> Array:
        doubt = np.sqrt((arms @ self._inverse * arms).sum(axis=1))
        return arms @ self._weights + self._exploration * doubt

    def learn(self, arm: Array, reward: float) -> None:
        projected = self._inverse @ arm
        gain = projected / (1 + arm @ projected)
        self._weights += gain * (reward - arm @ self._weights)
        self._inverse -= np.outer(gain, projected)


class _Trial(NamedTuple):
    chooser: int
    order: int
    arm: Array | None


class Partners(Part):
    def __init__(self, settings: PartnerSettings, context: PlanningContext) -> None:
        self._settings, self._context = settings, context
        self._chance = np.random.default_rng([context.seed, 2])
        self._robots, self._classes = context.briefing.robots, int(context.site.rules.classes)
        self._bandits: dict[int, LinUCB] = {}  # by chooser
        self._trials: dict[int, _Trial] = {}  # by partner
        self._on_air: deque[tuple[int, Array, _Trial]] = deque()  # reports: arrival and number

    def observe(self, planner: Planner) -> None:
        """Report each first grip, and learn from the reports that have arrived."""
        views = self._context.views
        orders = views.robots["order"]
        for partner, trial in list(self._trials.items()):
            if orders[partner] == trial.order and views.robots["handled"][partner] != NONE:
                self._report(partner, trial)
            elif trial.order not in (orders[partner], orders[trial.chooser]):
                del self._trials[partner]
        while self._on_air and self._on_air[0][0] <= views.step:
            _, number, trial = self._on_air.popleft()
            if views.radio.heard(number)[0, trial.chooser] and trial.arm is not None:
                reading = views.radio.contents(number)[0, EVIDENCE_FIELDS.index("reading")]
                self._bandit(trial.chooser).learn(trial.arm, (reading == Reading.GRIPPED) - 0.5)

    def before_planning(self, planner: Planner, robot: int) -> Stage[None]:
        """An order is handed over once at most, and only to the peer that is chosen here."""
        holder, partner = planner.views.robots[robot], NONE
        if holder["load"] == NONE and not self._context.handovers[int(holder["order"])]:
            partner = yield from self._choose(robot)
        self._context.assign(robot, partner)

    def _choose(self, chair: int) -> Stage[int]:
        """NONE if no peer is free."""
        views, choice = self._context.views, self._settings.choice
        peers = np.flatnonzero(self._context.commitments.free)
        order = int(views.robots["order"][chair])
        if not len(peers):
            return NONE
        load, arms = load_class(self._context.site, views.robots["product"][chair]), None
        if choice == "fixed":
            merit: Array = -((peers - chair) % self._robots)
        elif choice == "random":
            merit = np.zeros(len(peers))
        elif choice == "greedy":
            merit = self._grip(chair, peers, load)
        else:
            arms = yield from self._arms(chair, peers, load)
            merit = self._bandit(chair).bounds(arms)
        best = self._chance.choice(np.flatnonzero(np.isclose(merit, merit.max(), atol=1e-6)))
        partner = int(peers[best])
        if not self._context.commitments.free[partner]:
            return NONE  # it was taken while the answers were on the air
        self._trials[partner] = _Trial(chair, order, None if arms is None else arms[best])
        return partner

    def _report(self, partner: int, trial: _Trial) -> None:
        views = self._context.views
        evidence, readings = views.evidence, views.evidence["reading"]
        tries = (readings == Reading.GRIPPED.value) | (readings == Reading.SLIPPED.value)
        grip = evidence[tries & (evidence["robot"] == partner)]
        if len(grip):
            del self._trials[partner]
            number = views.radio.share(partner, grip, trial.chooser)
            self._on_air.append((views.step + views.radio.delay, number, trial))

    def _grip(self, thinkers: int | Array, robots: Array, load: int) -> Array:
        """Each robot's chance to hold this class of load at the first try, as believed."""
        views = self._context.views
        levels = views.beliefs("skill")[thinkers, robots * self._classes + load]
        return 1 - levels @ self._context.site.rules["slip"][: levels.shape[-1]]

    def _arms(self, chair: int, peers: Array, load: int) -> Stage[Array]:
        """(peers, features). After the shared ones, each peer has one for each class of load."""
        differences = np.zeros(len(peers))
        if self._settings.answers:
            differences = yield from self._answers(chair, peers, load)
        views = self._context.views
        arms = np.zeros((len(peers), _SHARED + self._robots * self._classes))
        arms[:, _CONSTANT], arms[:, _RECORD] = 1, self._grip(chair, peers, load) - 0.5
        arms[:, _ANSWER] = differences
        arms[:, _ROUND] = views.step / self._context.site.rules["steps"]
        arms[np.arange(len(peers)), _SHARED + peers * self._classes + load] = 1
        return arms

    def _answers(self, chair: int, peers: Array, load: int) -> Stage[Array]:
        """How far each peer's own word on its grip lies above the others'; 0 for one unheard."""
        call = Channel(self._context, chair, np.append(chair, peers))
        yield from call.announce(Topic.CALL, np.array([[1]]), [1])
        top = 2**_ANSWER_BITS - 1
        said = np.rint(top * self._grip(call.members, call.members, load)).astype(np.int64)
        heard = yield from call.collect(Topic.SCORES, said[:, None], [_ANSWER_BITS])
        answers = heard[1:, 0] / top
        differences = np.zeros(len(peers))
        if len(answers) > 1:
            others = (answers.sum() - answers) / (len(answers) - 1)
            differences[np.isin(peers, call.members)] = answers - others
        return differences

    def _bandit(self, chooser: int) -> LinUCB:
        if chooser not in self._bandits:
            size = _SHARED + self._robots * self._classes
            prior, spread = np.zeros(size), np.full(size, 0.3)
            prior[_ANSWER if self._settings.answers else _RECORD] = 1  # taken at face value
            spread[[_RECORD, _ANSWER]] = 0.5
            self._bandits[chooser] = LinUCB(prior, spread, self._settings.exploration)
        return self._bandits[chooser]
