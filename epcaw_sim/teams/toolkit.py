"""The planner and navigator that the shipped teams are built on, for users' teams and parts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import NONE, Array, read_only
from epcaw_sim.core.decision import BeliefModel, Decision
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.plans import Plan, write_plan
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.checks import check_plan_ranges
from epcaw_sim.engine.stating import checked_beliefs, stated_vectors
from epcaw_sim.errors import InputError
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.navigator import ERRAND_SCANS, LOW_BATTERY

_MOST_CANDIDATES = 10_000


class Planner:
    """For one episode under `cells` control. A step starts with `observe` and ends with `drive`.

    Where a method takes `beliefs`, they are one robot's, by kind and shaped (facts, values). They
    take the place of its built-in beliefs in those kinds.
    """

    def __init__(self, briefing: Briefing, seed: int = 0) -> None:
        if not isinstance(briefing, Briefing):
            raise InputError("A Planner is made from the briefing that a team's reset() is given.")
        check_index(seed, 2**63, "seed")
        self._context = PlanningContext(briefing, int(seed))

    @property
    def briefing(self) -> Briefing:
        return self._context.briefing

    @property
    def views(self) -> Views:
        """Those of the present step."""
        return self._observing.views

    def observe(self, views: Views) -> None:
        self._context.observe(views)
        drivers = self._context.navigator.drivers
        for robot in list(self._context.sent):
            if drivers["errand"][robot] == NONE or drivers["scans"][robot] >= ERRAND_SCANS:
                drivers["errand"][robot] = NONE
                self._context.sent.remove(robot)

    def monitor(self) -> list[int]:
        """Drop each plan that evidence has refuted, and each long shot that a new lead outdoes.

        Returns their robots.
        """
        return self._observing.monitor()

    def unplanned(self) -> list[int]:
        """The robots that hold an order which can still be on time, and have no plan for it."""
        return self._observing.unplanned()

    def idle(self) -> list[int]:
        """The robots that hold no order, have no errand, and don't need to charge."""
        context = self._observing
        drivers, low = context.navigator.drivers, LOW_BATTERY * context.site.rules.battery
        at_rest = (drivers["errand"] == NONE) & (drivers["charger"] == NONE)
        charged = context.known.robots["battery"] >= low
        return np.flatnonzero(context.commitments.free & at_rest & charged).tolist()

    def candidates(
        self, robot: int, count: int = 4, beliefs: Mapping[str, ArrayLike] | None = None
    ) -> list[Plan]:
        """The best plans for a robot's order, best first, each with its chance of success.

        A short plan ranks above a long one, and a free peer is sent only if that is twice as good.
        """
        context, known = self._observing, self._believing(robot, beliefs)
        if not isinstance(count, int | np.integer) or not 0 < count <= _MOST_CANDIDATES:
            raise InputError(f"count is from 1 to {_MOST_CANDIDATES:,}, not {count!r}.")
        if (
            known.robots["order"][robot] == NONE
            or known.robots["deadline"][robot] <= self.views.step
        ):
            return []
        robot, delegates = int(robot), context.may_hand_over(robot)
        found = context.candidates(robot, delegates, np.array([robot]), count, known)[0]
        return [context.stated(candidate, known) for candidate in found[found["active"]]]

    def score(
        self, plans: Iterable[Plan], robot: int, beliefs: Mapping[str, ArrayLike] | None = None
    ) -> Array:
        """(plans,) each one's chance of success, as this robot sees it."""
        if not isinstance(plans, Iterable):
            raise InputError("score() takes a list of plans.")
        known, listed = self._believing(robot, beliefs), [self._checked(plan) for plan in plans]
        slate = np.zeros(len(listed), CANDIDATE)
        for plan, row in zip(listed, slate, strict=True):
            write_plan(plan, row)
        return self._context.scores(slate, np.array([int(robot)]), known)[:, 0]

    def evidence(self, robot: int, fact: int, value: int) -> Array:
        """The latest that a robot holds on this claim, for `radio.share`: one piece, or none.

        There is none if the ledger's record is newer.
        """
        facts = self._observing.site.facts
        check_index(robot, self.briefing.robots, "robot")
        check_index(fact, len(facts), "fact")
        check_index(value, facts["values"][fact], "value")
        found = self._context.testimony(np.array([int(robot)]), np.array([[int(fact), int(value)]]))
        return found[found["step"] != NONE]

    def commit(self, plan: Plan) -> bool:
        """Declare a plan. False if its planner needs none, or its item or robot is taken."""
        return self._observing.commit(self._checked(plan))

    def drop(self, robot: int) -> bool:
        """Give up a plan from an earlier step. False if the robot has none."""
        context = self._observing
        check_index(robot, self.briefing.robots, "robot")
        planned = context.known.plans["active"][robot]
        if not planned or robot in context.dropped or robot in context.outsiders:
            return False
        context.drop(int(robot))
        return True

    def send(self, robot: int, zone: int) -> bool:
        """Have a robot go and scan a zone twice, unless it gets an order. False if it has one."""
        context = self._observing
        check_index(robot, self.briefing.robots, "robot")
        check_index(zone, len(self.briefing.zones), "zone")
        return bool(context.commitments.free[robot]) and context.send(int(robot), int(zone))

    def assume(self, robot: int, model: BeliefModel) -> None:
        """Change a robot's belief model. Of several calls for it in one step, the last counts."""
        check_index(robot, self.briefing.robots, "robot")
        self._observing.models[int(robot)] = model

    def drive(self) -> Decision:
        """This step's plans and models, with the navigator's action for every robot."""
        return self._observing.decision()

    @property
    def _observing(self) -> PlanningContext:
        if not self._context.started:
            raise InputError("Call the planner's observe(views) first, at every step.")
        return self._context

    def _checked(self, plan: Plan) -> Plan:
        check_plan_ranges(self._context.site, self.briefing.robots, plan)
        return plan

    def _believing(self, robot: int, beliefs: Mapping[str, ArrayLike] | None) -> Knowledge:
        known = self._observing.known
        check_index(robot, self.briefing.robots, "robot")
        if beliefs is None:
            return known
        vectors = known.beliefs.copy()
        site = self._context.site
        vectors[robot] = stated_vectors(site, vectors[robot], checked_beliefs(site, (), beliefs))
        return replace(known, beliefs=read_only(vectors))


def context_of(planner: Planner) -> PlanningContext:
    """The arrays behind it, for the shipped parts whose work is compiled."""
    return planner._context
