"""Makes frames from a simulation."""

from typing import Any

import numpy as np

from epcaw_sim.core import events
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.frame import LEAST_PERCENT, FactKind, Frame, Header, Reel
from epcaw_sim.core.robots import Outcome
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.scenario.kinds import describe_kinds

_BIN_TOTALS = {
    "count": ("guesses", "plans"),
    "stated": ("confidence", "plan_probability"),
    "correct": ("correct", "plan_successes"),
}


def header_of(simulation: Simulation, team: str) -> Header:
    scenario, site = simulation.scenario, simulation.site
    simulation.require_started()
    assert simulation.seed is not None
    kinds = tuple(
        FactKind(
            kind.name.lower(),
            spec.names,
            spec.values,
            () if spec.cells is None else tuple(spec.cells.tolist()),
        )
        for kind, spec in describe_kinds(scenario).items()
    )
    return Header(
        scenario=scenario.name,
        team=team,
        seed=simulation.seed,
        steps=scenario.steps,
        width=scenario.floor.width,
        terrain=tuple(site.cells["terrain"].tolist()),
        cell_zones=tuple(site.cells["zone"].tolist()),
        products=scenario.products,
        firsts=tuple(site.firsts.tolist()),
        kinds=kinds,
        racks=tuple(map(tuple, site.shelves["rack"].tolist())),
        stands=tuple(map(tuple, site.shelves["stand"].tolist())),
        strong=tuple(simulation.laws.strong.tolist()),
        battery=int(site.rules.battery),
        own_posteriors=True,
    )


class Camera:
    """Follows one episode from its reset. Call `capture` then and after every step.

    A capture only copies bytes. They become frames in `develop`, many steps at a time, because
    numpy's overhead for each call would otherwise cost more than a step does.
    """

    def __init__(self, simulation: Simulation, header: Header) -> None:
        self._simulation, self._header = simulation, header
        self._next = 0  # the step of the first capture that is not yet developed
        self._last_order = NONE
        self._shots: list[list[bytes]] = []
        self._actions: list[Any] = []
        self._events: list[events.Event] = []

    def __len__(self) -> int:
        return len(self._shots)

    def capture(self, decision: Decision | None) -> None:
        simulation = self._simulation
        state, step = simulation.state, simulation.step_count
        beliefs = state.minds.beliefs
        if decision is None:
            self._actions.append([NONE] * self._header.robots)
        else:
            self._actions.append(np.array(decision.actions) % simulation.silent_choices)
            self._events += _decided(decision, step, simulation)
            if simulation.stated.size:
                beliefs = simulation.stated
        shot = [source.tobytes() for source in self._sources().values()]
        self._shots.append(
            [*shot, *(_percents(each).tobytes() for each in (beliefs, state.tracker.own))]
        )

    def develop(self) -> Reel:
        """The frames captured since the last call."""
        count, first = len(self._shots), self._next
        *copies, beliefs, own = (b"".join(column) for column in zip(*self._shots, strict=True))
        raw = {
            name: np.frombuffer(data, source.dtype).reshape(count, *source.shape[1:])
            for (name, source), data in zip(self._sources().items(), copies, strict=True)
        }
        arrays = {
            name: np.empty((count, *shape), dtype)
            for name, (dtype, shape) in self._header.arrays.items()
        }
        for name, data in (("beliefs", beliefs), ("own_posterior", own)):
            arrays[name] = np.frombuffer(data, np.uint8).reshape(arrays[name].shape)
        arrays["posterior"] = _percents(raw["posterior"])
        self._fill_robots(arrays["robots"], raw["robots"], raw["plans"])
        _fill_figures(arrays, raw)
        happened = sorted(self._events + self._happened(raw["robots"], raw["truth"]), key=_in_order)
        self._next, self._shots, self._actions, self._events = first + count, [], [], []
        return Reel(first, arrays, happened)

    def frame(self, decision: Decision | None) -> Frame:
        self.capture(decision)
        return self.develop().frame(self._simulation.step_count)

    def _sources(self) -> dict[str, Array]:
        state = self._simulation.state
        world, tracker = state.world, state.tracker
        return {
            "robots": world.robots,
            "truth": world.truth,
            "ledger": world.ledger,
            "clock": world.clock,
            "traffic": state.air.traffic,
            "plans": tracker.plans,
            "scores": self._simulation.scores()[None],
            "totals": tracker.totals,
            "posterior": tracker.posterior,
        }

    def _fill_robots(self, rows: Array, robots: Array, plans: Array) -> None:
        for name in ("cell", "battery", "load", "order", "outcome"):
            rows[name] = robots[name]
        for name in ("product", "dock", "deadline"):
            rows[name] = np.where(robots["order"] == NONE, NONE, robots[name])
        for name in ("item", "zone"):
            rows[name] = np.where(plans["active"], plans[name], NONE)
        charger = self._simulation.site.cells["fact"][plans["charger"]]
        used = np.arange(plans["facts"].shape[-1]) < plans["assumptions"][..., None]
        charged = ((plans["facts"] == charger[..., None]) & used & (plans["spent"] > 0)).any(-1)
        rows["charger"] = np.where(plans["active"] & ~charged, plans["charger"], NONE)
        rows["action"] = self._actions

    def _happened(self, robots: Array, truth: Array) -> list[events.Event]:
        def each(chosen: Array, *names: str) -> list[tuple[Any, ...]]:
            steps, indices = np.nonzero(chosen)
            columns = (steps + self._next, indices, *(robots[name][chosen] for name in names))
            return list(zip(*(column.tolist() for column in columns), strict=True))

        # Orders are dealt in the order of their numbers, which tells a deal from a handover.
        newest = np.maximum.accumulate(np.append(self._last_order, robots["order"].max(axis=1)))
        self._last_order = int(newest[-1])
        dealt = each(robots["order"] > newest[:-1, None], "order", "product", "deadline")
        handled = each(robots["handled"] != NONE, "handled", "outcome")
        lapsed = (robots["missed"] != NONE) & (robots["outcome"] != Outcome.REJECTED)
        steps = self._next + np.arange(len(robots))[:, None]
        put = robots["answer_at"] - self._simulation.site.rules.answer_delay == steps - 1
        asked = each(put, "asked", "answered")  # a quick answer has already closed its question
        answers = [
            (step, robot, fact, int(truth[step - self._next, fact]))
            for step, robot, fact in each(robots["answered"] != NONE, "answered")
        ]
        return [
            *(
                events.ItemHandled(step, robot, item, Outcome(outcome).name.lower())
                for step, robot, item, outcome in handled
            ),
            *(events.QuestionAsked(step, robot, max(facts)) for step, robot, *facts in asked),
            *(
                events.QuestionAnswered(step, robot, fact, None if value == NONE else value)
                for step, robot, fact, value in answers
            ),
            *(events.DeadlineMissed(*row) for row in each(lapsed, "missed", "refused")),
            *(events.OrderDealt(*row) for row in dealt),
        ]


def _fill_figures(arrays: dict[str, Array], raw: dict[str, Array]) -> None:
    facts, scores, bins, tally = (arrays[name] for name in ("facts", "scores", "bins", "tally"))
    facts["truth"], facts["record"] = raw["truth"], raw["ledger"]["value"]
    facts["counted"] = raw["ledger"]["step"]
    for name in scores.dtype.names or ():
        scores[name] = raw["scores"][name]
    for name, totals in _BIN_TOTALS.items():
        bins[name][:, 0], bins[name][:, 1] = (raw["totals"][total] for total in totals)
    tally["orders"], tally["on_time"] = raw["clock"]["orders"], raw["clock"]["on_time"]
    tally["bits"], tally["stated"] = raw["traffic"]["bits"], raw["totals"]["stated_steps"]


def _decided(decision: Decision, step: int, simulation: Simulation) -> list[events.Event]:
    found: list[events.Event] = [events.PlanEnded(step, end) for end in simulation.verdicts()]
    found += [events.ModelCalled(step, call) for call in decision.calls]
    for robot, rules in decision.rules.items():
        found.append(events.RulesLearned(step, robot, tuple(rules)))
    for vote in decision.votes:
        found.append(events.CouncilVoted(step, vote))
    for plan in (*decision.plans, *simulation.piloted_plans()):
        found.append(events.PlanDeclared(step, plan, *simulation.references(plan)))
    return found


def _in_order(event: events.Event) -> tuple[int, int]:
    """Plans are dropped, then voted on and declared; then robots act, and their plans may end."""
    if isinstance(event, events.PlanEnded):
        dropped = event.verdict.committed < event.verdict.step < event.step
        return event.step, 0 if dropped else 3
    if isinstance(event, events.OrderDealt):
        return event.step, 4
    acted = events.ItemHandled | events.QuestionAnswered | events.DeadlineMissed
    return event.step, 2 if isinstance(event, acted) else 1


def _percents(probabilities: Array) -> Array:
    scaled = np.multiply(probabilities, 100, dtype=np.float32)
    scaled += 0.5
    percents = scaled.astype(np.uint8)
    percents *= percents >= LEAST_PERCENT
    return percents
