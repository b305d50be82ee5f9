"""What the game keeps from step to step."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Call, Decision
from epcaw_sim.core.plans import write_plan
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.planning.navigator import Mode
from epcaw_sim.teams.llm.view import Wording
from epcaw_sim.teams.text.journal import Journal
from epcaw_sim.teams.text.speech import Utterance
from epcaw_sim.teams.toolkit import Planner, context_of


class HeardWords(NamedTuple):
    step: int
    sender: int
    text: str


@dataclass
class PlayerState:
    order: int = NONE  # as of the last step
    news: list[str] = field(default_factory=list)  # since its last turn
    heard: list[HeardWords] = field(default_factory=list)
    unread: int = 0  # of those
    wake_at: int = 0  # the step until which it waits, unless there is news
    checking: int = NONE  # a zone
    handed_over: bool = False  # in the last step
    reports: bool = False  # it has done what it set out to do, though it may hold no order


class GameState:
    """For one episode. It drives every robot but the briefing's outsiders."""

    def __init__(self, briefing: Briefing, seed: int) -> None:
        self.briefing, self.planner = briefing, Planner(briefing, seed)
        self.context = context_of(self.planner)
        self.words, self.journal = Wording(briefing), Journal()
        played = (robot for robot in range(briefing.robots) if robot not in briefing.outsiders)
        self.robots = {robot: PlayerState() for robot in played}
        self.on_the_air: list[Utterance] = []
        self.turns_left = 0

    def begin_step(self, views: Views) -> None:
        self.planner.observe(views)
        self.journal.note(views)
        self.calls: list[Call] = []
        self.refused: list[int] = []
        places, each = len(self.words.places), self.words.site.rules["items_each"]
        self.answers: Array = np.full((self.briefing.robots, each, places), np.nan)

    def respect(self, others: Decision) -> None:
        """Leave alone the items that another team has reserved in this step."""
        plans = self.context.commitments.plans
        plans["active"][[robot for robot in others.dropped if robot not in self.robots]] = False
        for plan in others.plans:
            if plan.planner not in self.robots and plan.robot not in self.robots:
                write_plan(plan, plans[plan.robot])

    @property
    def views(self) -> Views:
        return self.context.views

    def has_decided(self, robot: int) -> bool:
        """In this step."""
        plans = self.context.plans
        return robot in self.refused or any(robot in (p.planner, p.robot) for p in plans)

    def has_open_order(self, robot: int) -> bool:
        """One that can still be on time, and whose item it has yet to pick."""
        state = self.views.robots[robot]
        return bool(state.order != NONE and state.load == NONE and state.deadline > self.views.step)

    def items_wanted(self, robot: int) -> list[int]:
        """Those of its order's product that are in stock."""
        if not self.has_open_order(robot):
            return []
        items = self.briefing.items_of(self.views.robots["product"][robot])
        return [item for item in items if self.context.known.ledger["value"][item] != NONE]

    def reserver(self, item: int) -> int:
        """The robot whose plan names it, or NONE."""
        plans = self.context.commitments.plans
        return next(iter(np.flatnonzero(plans["active"] & (plans["item"] == item)).tolist()), NONE)

    def start_check(self, robot: int, zone: int) -> bool:
        if not self.context.send(robot, zone):
            return False
        # The navigator would call off the errand of a robot that holds an order.
        self.context.navigator.drivers["mode"][robot] = Mode.COMMANDED
        self.robots[robot].checking = zone
        return True

    def end_check(self, robot: int) -> None:
        drivers = self.context.navigator.drivers
        drivers["mode"][robot], drivers["errand"][robot] = Mode.AUTOMATIC, NONE
        self.robots[robot].checking = NONE
