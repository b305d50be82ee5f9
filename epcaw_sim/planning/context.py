"""One team's means of planning in one episode, and the decision that it is putting together."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import TypeAlias

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, raw
from epcaw_sim.core.decision import BeliefModel, Decision, Vote
from epcaw_sim.core.facts import EVIDENCE
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.plan_record import CANDIDATE
from epcaw_sim.core.plans import Plan, read_plan, write_plan
from epcaw_sim.core.site import Site, sizes_of, slots
from epcaw_sim.core.views import Briefing, Views, knowledge_of, site_of
from epcaw_sim.planning.candidates import (
    MOST_HANDOVERS,
    Commitments,
    generate,
    lay_out_again,
    new_commitments,
)
from epcaw_sim.planning.monitor import LONG_SHOT, Alert, monitor, watch_plans_under_way
from epcaw_sim.planning.navigator import Mode, Navigator, drive, start_navigator
from epcaw_sim.planning.routes import Routes, new_routes
from epcaw_sim.planning.scoring import EVERYTHING, evaluate
from epcaw_sim.planning.testimony import gather_testimony
from epcaw_sim.planning.zones import zone_centres

# Takes the arguments of `candidates.propose`.
Generate: TypeAlias = Callable[
    [Site, Knowledge, Routes, Commitments, int, int, bool, Array, Array], None
]


class PlanningContext:
    """`views` and `known` are those of the present step."""

    views: Views
    known: Knowledge

    def __init__(self, briefing: Briefing, seed: int) -> None:
        self.briefing, self.site, self.seed = briefing, site_of(briefing), seed
        self.outsiders, robots = briefing.outsiders, briefing.robots
        self.routes = new_routes(self.site, robots)
        self.commitments = new_commitments(self.site, robots, robots)
        self.navigator = Navigator.zeros(None, sizes_of(self.site, robots))
        start_navigator(self.navigator, np.array(briefing.starts), Mode.AUTOMATIC, self.outsiders)
        self.handovers: Counter[int] = Counter()  # by order
        self.sent: set[int] = set()  # robots on errands that a user has given them
        self.started = False
        self.generate: Generate = generate
        self._alerts = np.zeros(robots, np.int64)
        self._assigned: set[int] = set()
        self._under_way: dict[int, int] = {}  # by holder, the robot that has set off for its order

    def observe(self, views: Views) -> None:
        """Begin a step."""
        self.views, self.site, self.known = views, site_of(views), knowledge_of(views)
        raw(self.commitments.plans)[:] = raw(self.known.plans)
        self.commitments.free[:] = self.known.robots["order"] == NONE
        self.plans: list[Plan] = []
        self.dropped: list[int] = []
        self.models: dict[int, BeliefModel] = {}
        self.votes: list[Vote] = []
        self.rules: dict[int, list[str]] = {}
        for robot in self.outsiders:
            self.commitments.free[robot] = False
        if not self.started:
            self.started = True
            watch_plans_under_way(self.site, self.known, self.navigator.watches)

    def monitor(self) -> list[int]:
        """Drop each plan that evidence has refuted, or outdone. Returns their robots."""
        watches, alerts, before = self.navigator.watches, self._alerts, len(self.dropped)
        monitor(self.site, self.known, self.commitments, self.views.step, watches, alerts)
        for robot in self.outsiders:
            self.commitments.free[robot], alerts[robot] = False, Alert.NOTHING
        # The monitor has read the plans in afresh, so this step's changes are made again.
        for robot in self.dropped:
            self.commitments.plans["active"][robot], alerts[robot] = False, Alert.NOTHING
        for plan in self.plans:
            self._note(plan)
        for robot in (alerts >= Alert.REFUTED.value).nonzero()[0].tolist():
            if alerts[robot] == Alert.REFUTED or self._is_outdone(robot):
                self.drop(robot)
        return self.dropped[before:]

    def drop(self, robot: int) -> None:
        self.commitments.plans["active"][robot] = False
        self.dropped.append(robot)

    def send(self, robot: int, zone: int) -> bool:
        """On an errand, to scan the zone. False if no robot can stand in it."""
        if self._centres[zone] == NONE:
            return False
        driver = self.navigator.drivers[robot]
        driver.errand, driver.scans, driver.charger = self._centres[zone], 0, NONE
        self.sent.add(robot)
        return True

    def unplanned(self) -> list[int]:
        """Those that hold an order which can still be on time, and have no plan for it."""
        robots, planned = self.known.robots, self.commitments.plans["active"].tolist()
        waiting = [
            robot
            for robot, order in enumerate(robots["order"].tolist())
            if order != NONE and not planned[robot]
        ]
        if not waiting:
            return waiting
        settled = (*self.outsiders, *(plan.planner for plan in self.plans))
        deadlines = robots["deadline"]
        return [r for r in waiting if r not in settled and deadlines[r] > self.views.step]

    def may_hand_over(self, holder: int) -> bool:
        passed_on = self.handovers[int(self.known.robots["order"][holder])]
        return passed_on < MOST_HANDOVERS and holder not in self._assigned

    def spare_messages(self) -> Array:
        """(robots,) pieces of evidence that each can send, and still afford a handover."""
        return np.maximum(0, self.views.radio.affordable() - self.site.rules["radio_handovers"])

    def assign(self, holder: int, partner: int) -> None:
        """Until `unassign`, the order's plans are for this partner; with NONE, for its holder."""
        self._assigned.add(holder)
        self.commitments.partners[holder] = partner

    def withdraw_partner(self, holder: int) -> bool:
        """False if it had none."""
        partner, self.commitments.partners[holder] = self.commitments.partners[holder], NONE
        return bool(partner != NONE)

    def unassign(self, holder: int) -> None:
        self._assigned.discard(holder)
        self.commitments.partners[holder] = NONE

    def set_off(self, plan: Plan) -> None:
        """Until `halt`, the robot starts on a plan that has not been declared."""
        self.halt(plan.planner)
        if plan.robot == plan.planner or plan.robot not in self._under_way.values():
            stand = self.site.shelves["stand"][plan.item, plan.zone]
            heading = stand if plan.charger == NONE else plan.charger
            self.navigator.drivers["heading"][plan.robot] = heading
            self._under_way = {h: r for h, r in self._under_way.items() if r != plan.robot}
            self._under_way[plan.planner] = plan.robot

    def halt(self, holder: int) -> None:
        if holder in self._under_way:
            self.navigator.drivers["heading"][self._under_way.pop(holder)] = NONE

    def candidates(
        self,
        holder: int,
        delegates: bool,
        members: Array,
        count: int,
        known: Knowledge | None = None,
    ) -> Array:
        """(members, count) CANDIDATE: each member's plans for the holder's order, best first."""
        found = np.zeros((len(members), count), CANDIDATE)
        state = self.site, known or self.known, self.routes, self.commitments
        self.generate(*state, self.views.step, holder, delegates, members, found)
        return found

    def bring_up_to_date(self, slate: Array) -> None:
        """For plans that were made in an earlier step."""
        if len(slate) and slate["committed"].min() < self.views.step:
            state = self.site, self.known, self.routes, self.commitments
            lay_out_again(*state, self.views.step, slate)

    def scores(
        self, slate: Array, members: Array, known: Knowledge | None = None, remit: int = EVERYTHING
    ) -> Array:
        """(plans, members + 1) chances of success. The last column is by the ledger alone."""
        chances = np.zeros((len(slate), len(members) + 1))
        evaluate(self.site, known or self.known, self.views.step, slate, members, remit, chances)
        return chances

    def stated(self, candidate: np.record, known: Knowledge | None = None) -> Plan:
        """The plan, with its planner's belief in each assumption."""
        count, beliefs = candidate.assumptions, (known or self.known).beliefs
        believed = beliefs[candidate.planner].take(
            slots(self.site, candidate.facts[:count], candidate.values[:count])
        )
        candidate.stated[:count] = np.minimum(believed, 1.0)
        return read_plan(candidate)

    def testimony(self, robots: Array, claims: Array) -> Array:
        """(robots, claims) EVIDENCE. A claim is a fact and a value; a step of NONE is silence."""
        found = np.zeros((len(robots), len(claims)), EVIDENCE)
        gather_testimony(self.site, self.known, robots, claims, found)
        return found

    def commit(self, plan: Plan) -> bool:
        """False, and nothing changes, if its order needs no plan or it is no longer possible."""
        if plan.planner not in self.unplanned() or not self._is_possible(plan):
            return False
        self._note(plan)
        self.handovers[int(self.known.robots["order"][plan.planner])] += plan.robot != plan.planner
        self.plans.append(plan)
        return True

    def decision(self) -> Decision:
        """End the step: the navigator chooses every robot's action."""
        actions = np.zeros(self.briefing.robots, np.int64)
        state = self.site, self.known, self.routes, self.commitments, self.navigator
        drive(*state, self.views.step, self.seed, actions)
        models = {robot: new for robot, new in self.models.items() if robot not in self.outsiders}
        return Decision(
            actions, self.plans, self.dropped, models, votes=self.votes, rules=self.rules
        )

    @cached_property
    def _centres(self) -> Array:
        return zone_centres(self.site)

    def _note(self, plan: Plan) -> None:
        write_plan(plan, self.commitments.plans[plan.robot])
        self.commitments.plans["committed"][plan.robot] = self.views.step
        self.commitments.free[plan.robot] = False

    def _is_outdone(self, robot: int) -> bool:
        active = self.commitments.plans["active"]
        active[robot] = False  # so that its own item counts as available
        best = self.candidates(robot, False, np.array([robot]), 1)[0, 0]
        active[robot] = True
        return bool(best.active and best.probability >= 1.5 * LONG_SHOT)

    def _is_possible(self, plan: Plan) -> bool:
        robots, plans, free = self.known.robots, self.commitments.plans, self.commitments.free
        if self.site.facts["product"][plan.item] != robots["product"][plan.planner]:
            return False
        if (load := robots["load"][plan.planner]) != NONE:
            return bool(load == plan.item and plan.robot == plan.planner)
        taken = (plans["active"] & (plans["item"] == plan.item)).any()
        in_stock = self.known.ledger["value"][plan.item] != NONE
        return bool(in_stock and not taken and (plan.robot == plan.planner or free[plan.robot]))
