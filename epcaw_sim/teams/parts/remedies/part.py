"""The remedies, as one part. They only amend a team's decision, so they suit any team."""

from dataclasses import replace
from typing import Any

import numpy as np

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.choices import Choice
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.facts import GENUINE, MEANING
from epcaw_sim.core.robots import Action
from epcaw_sim.core.views import Views, knowledge_of, site_of
from epcaw_sim.engine.checks import check_plan_ranges, checked_actions
from epcaw_sim.planning.scoring import PACE
from epcaw_sim.teams.description import Description
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.parts.remedies import gate
from epcaw_sim.teams.parts.remedies.calibrator import load_calibrator
from epcaw_sim.teams.parts.remedies.critic import CRITIC, chance_to_fill, new_critic
from epcaw_sim.teams.parts.remedies.review import Head, Review, review
from epcaw_sim.teams.parts.remedies.settings import RemedySettings
from epcaw_sim.teams.parts.remedies.trajectory import Trajectories
from epcaw_sim.teams.toolkit import Planner

_REVIEW_EVERY = 0.1  # trips


class Remedies(Part):
    def __init__(self, remedies: RemedySettings, control: str) -> None:
        self.remedies, self.control = remedies, control
        uses_it = remedies.confidence == "calibrator" or remedies.ask != "never"
        self.calibrator = load_calibrator(remedies.calibrator) if uses_it else None

    def added_to(self, team: Description) -> Description:
        """A calibrator is known by its content, and not by where it lies."""
        keys = self.remedies.model_dump(mode="json", exclude={"calibrator"})
        settings = (*team.settings, keys, self.calibrator and self.calibrator.model_dump())
        return replace(team, settings=settings, compiles=(*team.compiles, CRITIC))

    def reset(self, planner: Planner, seed: int) -> None:
        briefing = planner.briefing
        self._critic = new_critic(site_of(briefing), briefing.robots)
        self._paths = Trajectories(briefing.robots, briefing.outsiders)
        self._chance = np.random.default_rng([seed, 1])
        self._period = max(1, round(_REVIEW_EVERY * briefing.trip))
        self._patience = max(1, round(self.remedies.patience * briefing.trip))
        self._reviewed: dict[int, Any] = {}  # by robot, how things stood at its last review

    def amend(self, planner: Planner, decision: Decision) -> Decision:
        views, remedies = planner.views, self.remedies
        _check(views, decision)
        self._paths.follow(views, decision)
        self.reviews = self._review(views)
        if remedies.refusal:
            decision = self._refuse(views, decision)
        if remedies.critic:
            decision = self._criticise(views, decision)
        if remedies.ask != "never":
            self._ask(views)
        if remedies.confidence != "none" and (self.reviews or decision.confidence is not None):
            decision = self._state(views, decision)
        return decision

    def _review(self, views: Views) -> list[Review]:
        """Of the orders on which something has changed, or which haven't been looked at lately."""
        robots, reviews = views.robots, []
        loads, checked = robots["load"].tolist(), robots["checked"].tolist()
        ambiguous, docked = robots["ambiguous"].tolist(), robots["cell"] == robots["dock"]
        for path in self._paths.open.values():
            robot, loaded = path.robot, loads[path.robot] != NONE
            moment = views.step if loaded and docked[robot] else NONE
            stretch = (views.step - path.dealt) // self._period
            standing = path.order, path.plans, loaded, checked[robot], ambiguous[robot]
            now = standing, moment, stretch
            if (loaded or path.planned) and self._reviewed.get(robot) != now:
                self._reviewed[robot] = now
                reviews.append(review(views, self._critic, self._paths, path))
        return reviews

    def _refuse(self, views: Views, decision: Decision) -> Decision:
        """A robot must consider it whenever a plan begins, and whenever its patience is spent."""
        site, known, step = site_of(views), knowledge_of(views), views.step
        refused = [
            path.robot
            for path in self._paths.open.values()
            if (path.noticed == step or (step - path.dealt) % self._patience == 0)
            and known.robots["load"][path.robot] == NONE
            and chance_to_fill(site, known, self._critic, path.robot, step)
            < self.remedies.refuse_below
        ]
        if not refused:
            return decision
        self.reviews = [each for each in self.reviews if each.path.robot not in refused]
        plans = [plan for plan in decision.plans if plan.planner not in refused]
        return replace(decision, plans=plans, refused=sorted({*decision.refused, *refused}))

    def _criticise(self, views: Views, decision: Decision) -> Decision:
        checking = [each.path.robot for each in self.reviews if self._test_weakest(views, each)]
        if not checking:
            return decision
        actions = np.array(checked_actions(decision.actions, *views.masks.shape))
        actions[checking] = Choice.VERIFY if self.control == "plans" else Action.INTERACT
        return replace(decision, actions=actions)

    def _test_weakest(self, views: Views, found: Review) -> bool:
        """Of the assumptions that doing the job would not test. True for a full check now."""
        site, robot = site_of(views), found.path.robot
        for fact in [fact for chance, fact in found.weakest if chance < gate.SUSPECT]:
            kind = site.facts["kind"][fact]
            if kind == MEANING:
                views.supervisor.ask(robot, fact)
            elif kind == GENUINE and found.head == "carrying" and found.duration > 1:
                return bool(PACE * found.duration + site.rules["check"] <= found.time_left)
        return False

    def _ask(self, views: Views) -> None:
        assert self.calibrator is not None
        ask = self.remedies.ask
        for found in [each for each in self.reviews if gate.is_askable(views, each)]:
            facts = [fact for _, fact in found.weakest]
            if ask == "gate":
                asks = self._calibrated("plan", found) <= gate.threshold(views, self.calibrator)
            else:
                asks = self._chance.random() < gate.affordable_share(views, self.calibrator)
            if asks:
                doer = int(self._paths.plans["robot"][found.path.robot])
                fact = int(self._chance.choice(facts)) if ask == "random" else facts[0]
                views.supervisor.ask(doer, fact)

    def _state(self, views: Views, decision: Decision) -> Decision:
        confidence, plans = np.full(len(views.robots), np.nan), decision.plans
        by_holder = {found.path.robot: found for found in self.reviews}
        for robot, found in by_holder.items():
            confidence[robot] = self._opinion(found.head, found)
        if self.remedies.confidence != "own":
            plans = [
                replace(plan, probability=self._opinion("plan", by_holder[plan.planner]))
                if plan.planner in by_holder
                else plan  # which the engine will refuse
                for plan in plans
            ]
        return replace(decision, plans=plans, confidence=confidence)

    def _opinion(self, head: Head, found: Review) -> float:
        if self.remedies.confidence == "calibrator":
            return self._calibrated(head, found)
        return found.own if self.remedies.confidence == "own" else found.critic

    def _calibrated(self, head: Head, found: Review) -> float:
        assert self.calibrator is not None
        return self.calibrator.predict(head, found.features)


def _check(views: Views, decision: Decision) -> None:
    """The engine checks a decision only later, and the critic's compiled code checks no bounds."""
    robots = len(views.masks)
    for robot in decision.dropped:
        check_index(robot, robots, "robot")
    for plan in decision.plans:
        check_plan_ranges(site_of(views), robots, plan)
