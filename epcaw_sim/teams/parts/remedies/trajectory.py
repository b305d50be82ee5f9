"""What has happened on the way with each order, as its robots could log it."""

from dataclasses import dataclass, field

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.facts import Reading
from epcaw_sim.core.plan_record import PLAN
from epcaw_sim.core.plans import write_plan
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import slot
from epcaw_sim.core.views import Views, knowledge_of, site_of


@dataclass
class Trajectory:
    order: int
    robot: int  # that holds it
    dealt: int  # the step
    planned: bool = False
    committed: int = NONE  # the step at which its latest plan was made
    noticed: int = NONE  # and first seen, which under plans control is a step later
    plans: int = 0
    misses: int = 0  # scans and picks that did not find a plan's item in its zone
    backtracks: int = 0  # moves to a cell where its robot had been already, with no load
    visited: set[int] = field(default_factory=set)
    success: bool | None = None  # None while it is open


class Trajectories:
    """One episode's. An order's trajectory goes with it from robot to robot."""

    def __init__(self, robots: int, outsiders: tuple[int, ...]) -> None:
        self.open: dict[int, Trajectory] = {}  # by order
        self.plans = np.zeros(robots, PLAN)  # by holder, as they are once the decision is made
        self.scans, self.finds = np.zeros((2, robots))
        self._ours = [robot for robot in range(robots) if robot not in outsiders]

    def follow(self, views: Views, decision: Decision) -> None:
        self.plans[:] = knowledge_of(views).plans
        self.plans["active"][list(decision.dropped)] = False
        for plan in decision.plans:
            write_plan(plan, self.plans[plan.planner])
            self.plans["committed"][plan.planner] = views.step
        columns = [views.robots[name] for name in ("order", "deadline", "cell", "outcome", "load")]
        columns += [self.plans["active"], self.plans["committed"]]
        rows, before = list(zip(*(column.tolist() for column in columns), strict=True)), self.open
        self.open = {}
        for robot in self._ours:
            order, deadline, cell, outcome, load, planned, committed = rows[robot]
            if order == NONE or deadline <= views.step:
                continue
            path = before.pop(order, None) or Trajectory(order, robot, views.step)
            if path.robot != robot:
                path.robot, path.visited = robot, set()
            if outcome == Outcome.MOVED and load == NONE:
                path.backtracks += cell in path.visited
                path.visited.add(cell)
            elif outcome in (Outcome.SCANNED, Outcome.ABSENT) and path.planned:
                path.misses += _just_missed(views, robot)
            if planned and committed != path.committed:
                path.committed, path.noticed, path.plans = committed, views.step, path.plans + 1
            path.planned, self.open[order] = planned, path
        outcomes = views.robots["outcome"].tolist()
        for path in before.values():
            path.success = outcomes[path.robot] == Outcome.DELIVERED
        if Outcome.SCANNED in outcomes:
            self._note_scans(views)

    def _note_scans(self, views: Views) -> None:
        scanned, evidence = views.robots["outcome"] == Outcome.SCANNED.value, views.evidence
        of_stock = evidence["fact"] < len(site_of(views).shelves)
        finders = evidence["robot"][of_stock & (evidence["reading"] == Reading.IS.value)]
        self.scans += scanned
        self.finds += scanned * np.bincount(finders, minlength=len(scanned))


def _just_missed(views: Views, robot: int) -> bool:
    known = knowledge_of(views)
    item, zone = known.plans["item"][robot], known.plans["zone"][robot]
    return bool(known.absences["step"][robot, slot(site_of(views).facts[item], zone)] == views.step)
