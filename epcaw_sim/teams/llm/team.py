"""The scripted teams' monitor and navigator, with a model making every plan."""

from dataclasses import replace

import numpy as np

from epcaw_sim.core.decision import Decision, Vote
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.site import slot
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.errors import InputError
from epcaw_sim.planning.candidates import MOST_HANDOVERS
from epcaw_sim.planning.epistemic import EpistemicState
from epcaw_sim.planning.monitor import Alert
from epcaw_sim.planning.scoring import REFUTED
from epcaw_sim.planning.selection import own
from epcaw_sim.teams.description import Description
from epcaw_sim.teams.llm.asking import Asker, Talk
from epcaw_sim.teams.llm.memory import Memory
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.roles import Mind
from epcaw_sim.teams.llm.server import check_setup
from epcaw_sim.teams.llm.settings import UPKEEP, LanguageSettings
from epcaw_sim.teams.llm.view import Wording
from epcaw_sim.teams.planner import PlannerTeam
from epcaw_sim.teams.settings import TeamSettings


class LanguageTeam(PlannerTeam):
    def __init__(self, name: str, language: LanguageSettings) -> None:
        super().__init__(name, TeamSettings(), own)
        council = language.council
        if not language.model.strip():
            raise InputError(
                f"The team {name} needs a model. Name one with --set team.model=NAME, and set "
                "OPENAI_BASE_URL to its server's address, and OPENAI_API_KEY if that needs a key."
            )
        if not council.roles and (council.selection != "own" or council.constraints):
            raise InputError(
                f"The team {name} has one mind. Constraints, and every selection but `own`, "
                "need council.roles = true."
            )
        self.language, self.prompts = language, Prompts(language.prompts)
        check_setup()

    def _describe(self) -> Description:
        return replace(
            super()._describe(),
            plans_from=f"each robot's text view, by {self.language.model}",
            settings=(self.language.model_dump(mode="json", exclude=UPKEEP), self.prompts.texts),
        )

    def reset(self, briefing: Briefing, seed: int) -> None:
        super().reset(briefing, seed)
        self._asker = Asker(self.language, self.prompts, seed)
        self._next_decision = [0] * briefing.robots  # steps
        self._to_diagnose: list[tuple[int, Plan, Plan, str]] = []

    def decide(self, views: Views) -> Decision:
        self._votes: list[Vote] = []
        self._constrained: dict[int, list[str]] = {}
        decision = super().decide(views)
        calls = self._asker.take_calls()
        return replace(decision, votes=self._votes, rules=self._constrained, calls=calls)

    def epistemic_state(self, robot: int) -> EpistemicState:
        constraints = tuple(self._minds[robot].memory.constraints)
        return replace(super().epistemic_state(robot), rules=constraints)

    def _set_up(self, views: Views) -> None:
        super()._set_up(views)
        words = Wording(self._briefing)
        self._minds = [
            Mind(robot, self._floor, words, self.prompts, self.language, Memory())
            for robot in range(len(views.robots))
        ]

    def _conclude(self, views: Views, robot: int, success: bool) -> None:
        choice = self._under_way[robot]
        super()._conclude(views, robot, success)
        plan, mind = choice.plan, self._minds[choice.plan.planner]
        outcome = "It succeeded." if success else self._failure(views, plan)
        story = f"A plan for {mind.told(plan)}, given {plan.probability:.0%}, ended at step"
        mind.memory.plans.append((bool(success), f"{story} {views.step}. {outcome}"))
        if self.language.council.constraints and choice.overruled:
            self._to_diagnose.append((plan.planner, plan, choice.overruled, outcome))

    def _failure(self, views: Views, plan: Plan) -> str:
        """As its planner knows it, who may not have been the robot that went."""
        words, belief = self._minds[plan.planner].words, views._knowledge.beliefs[plan.planner]
        doubted = [
            words.claim(each.fact, each.value)
            for each in plan.assumptions
            if belief[slot(views._site.facts[each.fact], each.value)] < REFUTED
        ]
        return f"It failed, and you doubt that {doubted[0]}." if doubted else "It failed."

    def _make_plans(self, views: Views) -> list[Plan]:
        self._diagnose()
        unplanned = np.flatnonzero(self._alerts == Alert.UNPLANNED).tolist()
        waiting = [robot for robot in unplanned if views.step >= self._next_decision[robot]]
        orders, products, plans = views.robots["order"].tolist(), views.robots["product"], []
        while waiting:
            # Robots that want the same product decide in turn, or they might pick the same item.
            turn = sorted({int(products[robot]): robot for robot in waiting[::-1]}.values())
            waiting = [robot for robot in waiting if robot not in turn]
            talks = [self._minds[r].plan(self._handovers[orders[r]] < MOST_HANDOVERS) for r in turn]
            for robot, result in zip(turn, self._asker.hold(talks), strict=True):
                self._next_decision[robot] = views.step + self.language.pause
                if result is not None and self._still_possible(views, result[0].plan):
                    plans.append(self._declare(views, result[0]))
                    self._votes += filter(None, result[1:])
        return plans

    def _diagnose(self) -> None:
        cases, self._to_diagnose = self._to_diagnose, []
        talks: list[Talk[str]] = [self._minds[case[0]].diagnose(*case[1:]) for case in cases]
        for (robot, *_), constraint in zip(cases, self._asker.hold(talks), strict=True):
            constraints = self._minds[robot].memory.constraints
            if constraint and constraint not in constraints:
                constraints.append(constraint)
                self._constrained[robot] = list(reversed(constraints))
