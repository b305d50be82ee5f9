"""A council of language roles: a model makes every plan, and states every probability in it."""

from collections.abc import Sequence
from dataclasses import replace

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.site import slot
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.scoring import REFUTED
from epcaw_sim.teams.councils.answers import FixedAnswers
from epcaw_sim.teams.councils.protocol import Resolution, Stage, Unfinished
from epcaw_sim.teams.councils.robots import RobotSitting
from epcaw_sim.teams.councils.roles import Roles, RoleSitting, against_predictions
from epcaw_sim.teams.councils.selection import RULES
from epcaw_sim.teams.llm.asking import Asker, Talk
from epcaw_sim.teams.llm.memory import RoleMemory
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.llm.view import Wording, plan_line


class LanguageCouncil:
    def __init__(
        self, settings: LanguageSettings, prompts: Prompts, rates: str, context: PlanningContext
    ) -> None:
        """`rates` are put before every view, if there are any."""
        selection = settings.council.selection
        self.rule = against_predictions if selection == "ips" else RULES[selection]
        self.floor, self.pause, self.retry = settings.council.floor, settings.pause, 0
        self._settings, self._context, self._words = settings, context, Wording(context.briefing)
        self._asker = Asker(settings, prompts, context.seed)
        self._roles = [
            Roles(robot, context, self._words, prompts, settings, rates, RoleMemory())
            for robot in range(context.briefing.robots)
        ]
        self._answers = FixedAnswers(context, self._roles)
        self._to_diagnose: list[tuple[Plan, Plan, str]] = []

    def convene(self, chair: int) -> RoleSitting:
        if self._settings.council.size > 1:
            return RobotSitting(self._roles, chair)
        return RoleSitting(self._roles[chair])

    def turns(self, chairs: list[int]) -> list[list[int]]:
        """Robots that want the same product decide in turn, or they might pick the same item."""
        products, turns = self._context.views.robots["product"], []
        while chairs:
            turns.append(sorted({int(products[chair]): chair for chair in chairs[::-1]}.values()))
            chairs = [chair for chair in chairs if chair not in turns[-1]]
        return turns

    def hold(
        self, sittings: Sequence[Stage[Resolution | None]]
    ) -> list[Resolution | Unfinished | None]:
        return self._asker.hold([_until_it_waits(sitting) for sitting in sittings])

    def note_ending(self, resolution: Resolution, success: bool) -> None:
        plan = resolution.plan
        outcome = "It succeeded." if success else self._failure(plan)
        told = f"A plan for {plan_line(self._words, plan)}, given {plan.probability:.0%}"
        ended = f"{told}, ended at step {self._context.views.step}. {outcome}"
        self._roles[plan.planner].memory.plans.append((success, ended))
        if self._settings.council.constraints and resolution.overruled:
            self._to_diagnose.append((plan, resolution.overruled, outcome))

    def reflect(self) -> None:
        cases, self._to_diagnose = self._to_diagnose, []
        talks = [self._roles[case[0].planner].diagnose(*case) for case in cases]
        for (plan, *_), constraint in zip(cases, self._asker.hold(talks), strict=True):
            constraints = self._roles[plan.planner].memory.constraints
            if constraint and constraint not in constraints:
                constraints.append(constraint)
                self._context.rules[plan.planner] = list(reversed(constraints))
        if self._settings.fixed_questions and self._settings.council.size == 1:
            self._answers.ask(self._asker)

    def rules_of(self, robot: int) -> list[str]:
        return list(self._roles[robot].memory.constraints)

    def report(self, decision: Decision) -> Decision:
        if self._settings.fixed_questions and self._settings.council.size > 1:
            # A chair answers once it has heard its council, which is when the answers are marked.
            deadlines = self._context.views.robots["deadline"].tolist()
            ending = [r for r, due in enumerate(deadlines) if due == self._context.views.step + 1]
            self._answers.ask(self._asker, [*ending, *(plan.planner for plan in decision.plans)])
        beliefs = self._answers.stated(decision)
        return replace(decision, calls=self._asker.take_calls(), beliefs=beliefs)

    def _failure(self, plan: Plan) -> str:
        """As its planner knows it, who may not have been the robot that went."""
        belief, facts = self._context.known.beliefs[plan.planner], self._context.site.facts
        doubted = [
            self._words.claim(each.fact, each.value)
            for each in plan.assumptions
            if belief[slot(facts[each.fact], each.value)] < REFUTED
        ]
        return f"It failed, and you doubt that {doubted[0]}." if doubted else "It failed."


def _until_it_waits(sitting: Stage[Resolution | None]) -> Talk[Resolution | Unfinished | None]:
    """The sitting's questions to the model, up to where a part holds it over to the next step."""
    answers = None
    try:
        while isinstance(questions := sitting.send(answers), list):
            answers = yield questions
    except StopIteration as end:
        resolution: Resolution | None = end.value
        return resolution
    return Unfinished()
