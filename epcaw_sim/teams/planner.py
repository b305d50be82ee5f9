"""The team that every scripted planner is: `solo`, `epcaw` and the rest differ only in settings."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.decision import BeliefModel, Decision
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.core.plans import Plan, write_plan
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.planning.candidates import MOST_HANDOVERS, new_commitments
from epcaw_sim.planning.council import Floor, Stage
from epcaw_sim.planning.discrepancies import new_tests, rate_grid, test_records
from epcaw_sim.planning.epistemic import EpistemicState, epistemic_state
from epcaw_sim.planning.experience import Experience
from epcaw_sim.planning.gossip import Gossip
from epcaw_sim.planning.monitor import LONG_SHOT, Alert, monitor
from epcaw_sim.planning.navigator import Mode, drive, new_navigator
from epcaw_sim.planning.partners import Partners
from epcaw_sim.planning.plus.crew import Crew
from epcaw_sim.planning.routes import new_routes
from epcaw_sim.planning.selection import Rule
from epcaw_sim.planning.workflow import Choice, Workflow
from epcaw_sim.teams.description import Description, ShippedTeam
from epcaw_sim.teams.importing import is_reference
from epcaw_sim.teams.memory import load_experience, save_experience, warehouse_of
from epcaw_sim.teams.settings import TeamSettings

_RETRY = 0.1  # trips until a robot that found no plan looks again
_REFLECT = 1.0  # trips between two revisions of what has been learned
_HISTORY = 20  # plans that a robot's epistemic state lists


class PlannerTeam(ShippedTeam):
    control = "cells"

    def __init__(self, name: str, settings: TeamSettings, rule: Rule) -> None:
        self.name, self.settings, self.access = name, settings, settings.access
        self._rule = rule
        self._warehouse: str | None = None

    def _describe(self) -> Description:
        settings, rule = self.settings, self.settings.council.selection
        return Description(
            "built-in",
            "its robots' own beliefs",
            settings.remember,
            (settings.model_dump(mode="json", exclude={"description", "memory", "remedies"}),),
            files=(settings.memory,) if settings.memory else (),
            code=(rule,) if is_reference(rule) else (),
            compiles_like=("epcaw", "gossip", *(["epcaw-plus"] if settings.plus.used else [])),
            observes=False,
        )

    def _fit(self, simulation: Simulation) -> None:
        if self.settings.memory is not None:
            briefing = simulation.briefing
            load_experience(Path(self.settings.memory), briefing, Experience(briefing))

    def reset(self, briefing: Briefing, seed: int) -> None:
        if not (self.settings.remember and self._warehouse == warehouse_of(briefing)):
            self._experience = Experience(briefing)
            if self.settings.memory is not None:
                load_experience(Path(self.settings.memory), briefing, self._experience)
        self._briefing, self._seed, self._warehouse = briefing, seed, warehouse_of(briefing)
        self._sittings: dict[int, tuple[int, Stage[Choice | None]]] = {}  # by chair, with order
        self._under_way: dict[int, Choice] = {}  # by robot
        self._handovers: Counter[int] = Counter()  # by order
        self._retry_at = [0] * briefing.robots
        self._past: list[list[tuple[Plan, bool]]] = [[] for _ in range(briefing.robots)]
        self._rules_said: list[list[str]] = [[] for _ in range(briefing.robots)]
        self._alerts = np.zeros(briefing.robots, np.int64)
        self._tests = new_tests(briefing._site, briefing.robots)
        self._rates = rate_grid(briefing._site)

    def decide(self, views: Views) -> Decision:
        if views.step == 0:
            self._set_up(views)
        site, known, floor = views._site, views._knowledge, self._floor
        floor.views, self._workflow.votes = views, []
        if self._gossip is not None:
            self._gossip.broadcast(views)
        models, rules = self._learn(views)
        if self._crew is not None:
            models |= self._crew.take_stock()
        if self._partners is not None:
            self._partners.take_stock()
        monitor(site, known, floor.commitments, views.step, self._navigator.watches, self._alerts)
        for robot in floor.outsiders:
            floor.commitments.free[robot], self._alerts[robot] = False, Alert.NOTHING
            models.pop(robot, None)
        dropped = self._drop_plans(views)
        plans = self._make_plans(views)
        if self._crew is not None:
            self._crew.send_scouts()
        actions = np.zeros(len(self._alerts), np.int64)
        navigator = self._navigator
        drive(
            site, known, floor.routes, floor.commitments, navigator, views.step, self._seed, actions
        )
        stated = None
        if self.access != "own":
            stated = {kind: views.beliefs(kind) for kind in KIND_NAMES}
        votes = self._workflow.votes
        return Decision(actions, plans, dropped, models, stated, votes=votes, rules=rules)

    def epistemic_state(self, robot: int) -> EpistemicState:
        """What a robot knows, doubts and assumes, as of the last decision."""
        choice, rules = self._under_way.get(robot), self._experience.rules_in_words(robot)
        plan = None if choice is None else choice.plan
        views, past = self._floor.views, self._past[robot]
        return epistemic_state(self._briefing, views, robot, plan, rules, past)

    def save_memory(self, path: str | Path) -> None:
        """Write what the team has learned, for the `memory` key of another team."""
        if self._warehouse is None:
            raise RuntimeError("The team has played no episode, so it has nothing to save.")
        save_experience(Path(path), self._briefing, self._experience)

    def _set_up(self, views: Views) -> None:
        site, robots, settings = views._site, len(views.robots), self.settings
        outsiders = self._briefing.outsiders
        self._floor = Floor(
            views, new_routes(site, robots), new_commitments(site, robots), outsiders
        )
        self._navigator = new_navigator(site, views.robots["cell"], Mode.AUTOMATIC, outsiders)
        self._gossip = Gossip(views, outsiders) if settings.gossip else None
        self._workflow = Workflow(
            self._floor,
            settings.council,
            settings.refine,
            self._rule,
            self._experience,
            self._navigator.drivers,
            votes=[],
        )
        self._crew = None
        if settings.plus.used:
            self._crew = Crew(settings.plus, self._floor, self._navigator, self._experience.history)
        self._partners = None
        if settings.partners.choice != "none":
            self._partners = Partners(settings.partners, self._floor, self._seed)
        self._reflect_every = int(_REFLECT * site.rules.trip) + 1

    def _learn(self, views: Views) -> tuple[dict[int, BeliefModel], dict[int, list[str]]]:
        """Stage 5, over time. Returns the models and the rules that changed."""
        refine, experience = self.settings.refine, self._experience
        active = views._knowledge.plans["active"]
        for robot in [robot for robot in self._under_way if not active[robot]]:
            self._conclude(views, robot, views.robots["outcome"][robot] == Outcome.DELIVERED)
        if not (refine.drift or refine.rules):
            return {}, {}
        site, known = views._site, views._knowledge
        test_records(site, known, views.evidence, self._rates, self._tests, experience.history)
        if views.step % self._reflect_every or not experience.history.discrepancies.any():
            return {}, {}
        models, changed = experience.reflect(), {}
        for robot, said in enumerate(self._rules_said if refine.rules else ()):
            if (rules := experience.rules_in_words(robot)) != said:
                changed[robot] = self._rules_said[robot] = rules
        return models if refine.drift else {}, changed

    def _conclude(self, views: Views, robot: int, success: bool) -> None:
        choice = self._under_way.pop(robot)
        self._experience.note_outcome(choice.plan.probability, success)
        self._past[robot] = [*self._past[robot][1 - _HISTORY :], (choice.plan, bool(success))]
        if self.settings.refine.constraints and success and choice.overruled:
            item, zone = choice.overruled.item, choice.overruled.zone
            counted = views._knowledge.ledger["step"][item]
            self._floor.commitments.bans[choice.plan.planner, item] = zone, counted

    def _drop_plans(self, views: Views) -> list[int]:
        dropped = []
        for robot, alert in enumerate(self._alerts.tolist()):
            if alert < Alert.REFUTED:
                continue
            plan = self._floor.commitments.plans[robot]
            plan.active = False
            if alert == Alert.NEW_LEAD:
                best = self._floor.proposals(robot, False, np.array([robot]), 1)[0, 0]
                if not best.active or best.probability < 1.5 * LONG_SHOT:
                    plan.active = True
                    continue
            dropped.append(robot)
            self._conclude(views, robot, success=False)
            self._alerts[robot], self._retry_at[robot] = Alert.UNPLANNED, 0
        return dropped

    def _make_plans(self, views: Views) -> list[Plan]:
        unplanned = np.flatnonzero(self._alerts == Alert.UNPLANNED).tolist()
        orders, plans = views.robots["order"].tolist(), []
        for chair, (order, _) in list(self._sittings.items()):
            if chair not in unplanned or orders[chair] != order:
                self._sittings.pop(chair)[1].close()
        for chair in unplanned:
            if chair not in self._sittings:
                if views.step < self._retry_at[chair]:
                    continue
                delegates = self._handovers[orders[chair]] < MOST_HANDOVERS
                self._sittings[chair] = orders[chair], self._plan_for(chair, delegates)
            try:
                next(self._sittings[chair][1])
            except StopIteration as end:
                del self._sittings[chair]
                if end.value is None:
                    self._retry_at[chair] = views.step + 1 + int(_RETRY * views._site.rules.trip)
                elif self._still_possible(views, end.value.plan):
                    plans.append(self._declare(views, end.value))
        return plans

    def _plan_for(self, chair: int, delegates: bool) -> Stage[Choice | None]:
        if self._crew is not None:
            yield from self._crew.consult(chair, delegates)
        if self._partners is None:
            return (yield from self._workflow.plan_for(chair, delegates))
        robot, chosen = self._floor.views.robots[chair], self._floor.commitments.partners
        if robot["load"] == NONE and not self._handovers[robot["order"]]:
            chosen[chair] = yield from self._partners.choose(chair)
        try:
            choice = yield from self._workflow.plan_for(chair, False)
        finally:
            delegated, chosen[chair] = chosen[chair] != NONE, NONE
        if choice is None and delegated:  # the partner could not be in time
            choice = yield from self._workflow.plan_for(chair, False)
        return choice

    def _still_possible(self, views: Views, plan: Plan) -> bool:
        """A sitting that took time may have lost its item or robot, or had its order amended."""
        commitments, load = self._floor.commitments, views.robots["load"][plan.planner]
        if views._site.facts["product"][plan.item] != views.robots["product"][plan.planner]:
            return False
        if load != NONE:
            return bool(load == plan.item and plan.robot == plan.planner)
        taken = (commitments.plans["active"] & (commitments.plans["item"] == plan.item)).any()
        in_stock = views._knowledge.ledger["value"][plan.item] != NONE
        return bool(
            in_stock and not taken and (plan.robot == plan.planner or commitments.free[plan.robot])
        )

    def _declare(self, views: Views, choice: Choice) -> Plan:
        plan, commitments = choice.plan, self._floor.commitments
        write_plan(plan, commitments.plans[plan.robot])
        commitments.plans["committed"][plan.robot], commitments.free[plan.robot] = views.step, False
        self._under_way[plan.robot] = choice
        if plan.robot != plan.planner:
            self._handovers[int(views.robots["order"][plan.planner])] += 1
        if self.settings.refine.confidence:
            return replace(plan, probability=self._experience.confidence(plan.probability))
        return plan
