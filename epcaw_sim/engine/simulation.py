"""One episode at a time, driven from Python."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from epcaw_sim.core.arrays import Array, read_only
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.facts import kind_named
from epcaw_sim.core.plans import write_plan
from epcaw_sim.core.radio import Radio
from epcaw_sim.core.site import Site, block, facts_of, slot
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.core.views import Briefing, Knowledge, Views
from epcaw_sim.engine.checks import (
    changed_model,
    check_index,
    check_plans,
    checked_actions,
    stated_vectors,
)
from epcaw_sim.engine.observation import observation_layout, observe
from epcaw_sim.engine.state import new_state
from epcaw_sim.engine.step import reset, step, transmit
from epcaw_sim.scenario.kinds import describe_kinds
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.site import assumed_model, build_laws, build_site
from epcaw_sim.tracking import summary

Access = Literal["own", "posterior", "truth"]
MAX_SEED = 2**63 - 1


class Simulation:
    """A batch of one world. `state` is live, and its arrays have the batch axis in front."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.site = build_site(scenario)
        self.laws = build_laws(scenario, self.site)
        self.model = assumed_model(scenario, self.site)
        self.layout = observation_layout(scenario, self.site)
        self.state = new_state(self.site, self.laws, scenario.robots, batch=1)
        self.seed: int | None = None
        self.step_count = 0
        self.sent: list[Array] = []  # MESSAGEs offered to the radio for the last step taken
        self._sending: list[Array] = []
        self._unstated = np.zeros((1, 0, 0), np.float32)

    def __getstate__(self) -> dict[str, Any]:
        """Views into the state would come back as copies, so they are made again when needed."""
        cached = ("briefing", "_knowledge", "_radio")
        return {name: value for name, value in vars(self).items() if name not in cached}

    @property
    def done(self) -> bool:
        return self.step_count >= self.scenario.steps

    def reset(self, seed: int) -> None:
        check_index(seed, MAX_SEED + 1, "seed")
        self.seed, self.step_count, self.sent, self._sending = int(seed), 0, [], []
        self.state.tracker.totals.view(np.uint8)[:] = 0
        reset(self.site, self.laws, self.state, 0, self.seed, self.model)

    def step(self, decision: Decision) -> None:
        """Carry out a decision. One that is not valid raises InputError and changes nothing."""
        self.require_running()
        site, state, robots = self.site, self.state, self.scenario.robots
        actions = checked_actions(decision.actions, robots)
        for robot in (*decision.dropped, *decision.models):
            check_index(robot, robots, "robot")
        if decision.plans:
            known = self._knowledge
            kept = known.plans["active"].copy()
            kept[list(decision.dropped)] = False
            check_plans(site, known.robots, known.ledger, decision.plans, kept, self.step_count)
        models = {
            robot: changed_model(site, state.minds.models[0, robot], change)
            for robot, change in decision.models.items()
        }
        stated = self._unstated
        if decision.beliefs:
            stated = stated_vectors(site, state.minds.beliefs[0], decision.beliefs)[None]

        state.actions[0] = actions
        for robot in decision.dropped:
            state.changes[0, robot].drops = True
        for robot, model in models.items():
            state.minds.models[0, robot], state.changes[0, robot].remodelled = model, True
        for place, plan in enumerate(decision.plans):
            write_plan(plan, state.declared[0, place])
        step(site, self.laws, state, stated)
        self.step_count += 1
        self.sent, self._sending = self._sending, []

    def require_started(self) -> None:
        if self.seed is None:
            raise RuntimeError("No episode has started: call reset() first.")

    def require_running(self) -> None:
        self.require_started()
        if self.done:
            raise RuntimeError("The episode is over: call reset() to start another.")

    @cached_property
    def briefing(self) -> Briefing:
        scenario = self.scenario
        return Briefing(
            robots=scenario.robots,
            steps=scenario.steps,
            zones=scenario.floor.zone_names,
            products=scenario.products,
            facts=tuple(name for spec in describe_kinds(scenario).values() for name in spec.names),
            _site=Site(self.site.rules.copy(), *map(read_only, self.site[1:])),
            _model=self.model.copy(),
        )

    def views(self, access: Access = "own") -> Views:
        """With an access other than "own", every robot's belief is the posterior or the truth."""
        world, knowledge = self.state.world, self._knowledge
        if access != "own":
            shared = self.state.tracker.posterior[0].astype(np.float32)
            if access == "truth":
                present = np.flatnonzero(world.truth[0] >= 0)
                facts = self.site.facts.view(np.recarray)[present]
                shared[np.isin(self._fact_of_slot, present)] = 0
                shared[slot(facts, world.truth[0, present])] = 1
            beliefs = np.tile(shared, (self.scenario.robots, 1))
            knowledge = knowledge._replace(beliefs=read_only(beliefs))
        evidence = world.evidence[0, : world.clock["evidence"][0]].copy()
        site = self.briefing._site
        return Views(self.step_count, evidence, self._radio, site, knowledge, self.observations)

    def observations(self) -> list[dict[str, Array]]:
        """New arrays every time, so that they are safe to keep."""
        vectors = np.zeros((1, self.scenario.robots, self.layout.size), np.float32)
        observe(self.site, self.state, self.layout.starts, vectors)
        return [
            {"observation": vector, "action_mask": mask}
            for vector, mask in zip(vectors[0], self.state.world.masks[0].copy(), strict=True)
        ]

    def truth(self, kind: str) -> Array:
        self.require_started()
        return self.state.world.truth[0, facts_of(self.site, kind_named(kind))].astype(np.int64)

    def beliefs(self, kind: str) -> Array:
        self.require_started()
        return block(self.site, self.state.minds.beliefs[0], kind_named(kind)).copy()

    def posterior(self, kind: str) -> Array:
        self.require_started()
        return block(self.site, self.state.tracker.posterior[0], kind_named(kind)).copy()

    def verdicts(self) -> list[Verdict]:
        """On the plans that ended in the last step."""
        tracker = self.state.tracker
        endings = tracker.endings[0, : tracker.totals["endings"][0]]
        return [summary.read_verdict(ending) for ending in endings]

    def summary(self, team: str) -> dict[str, Any]:
        """The episode so far, flat. The manual's page on metrics defines each field."""
        self.require_started()
        clock, totals = self.state.world.clock[0], self.state.tracker.totals[0]
        return {
            "scenario": self.scenario.name,
            "team": team,
            "seed": self.seed,
            "steps": self.step_count,
            "belief_source": "stated" if totals.stated_steps else "built-in",
            "orders": int(clock.orders),
            "on_time": int(clock.on_time),
            "success": float(clock.on_time / max(1, clock.orders)),
            "deliveries": int(clock.deliveries),
            **summary.belief_figures(totals),
            "bits": int(self.state.air.traffic[0].bits),
            **summary.plan_figures(totals),
            **summary.false_belief_figures(totals),
        }

    def details(self) -> dict[str, dict[str, list[float]]]:
        """The sums behind the reliability diagrams and the curves of belief error."""
        return summary.details(self.state.tracker.totals[0])

    def transmit(self, messages: Array) -> Array:
        """Send MESSAGEs that a Radio has checked, and return their numbers."""
        self.require_running()
        numbers = np.empty(len(messages), np.int64)
        transmit(self.site, self.laws, self.state, 0, messages, numbers)
        self._sending.append(messages)
        return numbers

    def heard(self, numbers: Array) -> Array:
        return self.state.air.heard[0].take(numbers, axis=0, mode="wrap")

    def allowances(self) -> Array:
        return self.state.air.transmitters["allowance"][0].copy()

    def inbox(self) -> tuple[Array, Array]:
        traffic = self.state.air.traffic[0]
        numbers = np.arange(traffic.inbox_from, traffic.inbox_to)
        return self.state.air.messages[0].take(numbers, mode="wrap"), self.heard(numbers)

    @cached_property
    def _fact_of_slot(self) -> Array:
        kinds = self.site.kinds
        return np.concatenate(
            [np.tile(k.first + np.arange(k["count"]), k["values"]) for k in kinds]
        )

    @cached_property
    def _radio(self) -> Radio:
        return Radio(self, self.site, self.scenario.robots)

    @cached_property
    def _knowledge(self) -> Knowledge:
        world, minds = self.state.world, self.state.minds
        public = (world.robots, self.state.tracker.plans, world.ledger, world.masks)
        private = (minds.beliefs, minds.models, *minds.memory)
        return Knowledge(*(read_only(array[0]) for array in (*public, *private)))
