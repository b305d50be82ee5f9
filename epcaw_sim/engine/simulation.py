"""One episode at a time, driven from Python."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import Array, raw, read_only
from epcaw_sim.core.decision import Decision, Vote
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import CHANNEL_TOPIC, MESSAGE
from epcaw_sim.core.plans import Plan, read_plan, write_plan
from epcaw_sim.core.radio import Radio
from epcaw_sim.core.robots import ACTIONS
from epcaw_sim.core.site import Site, slots
from epcaw_sim.core.supervisor import Supervisor
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.batch import MAX_SEED, Batch
from epcaw_sim.engine.briefings import briefing_of, reference_beliefs
from epcaw_sim.engine.channel import checked_messages
from epcaw_sim.engine.checks import (
    changed_model,
    check_decision,
    checked_actions,
    checked_confidence,
)
from epcaw_sim.engine.delivery import transmit
from epcaw_sim.engine.observing import UNOBSERVED
from epcaw_sim.engine.pilot import start_pilots
from epcaw_sim.engine.stating import ORDER, checked_beliefs
from epcaw_sim.engine.steering import Steer, SteerKeeper
from epcaw_sim.engine.step import finish_scores
from epcaw_sim.planning.monitor import watch_plans_under_way
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.tracking import summary
from epcaw_sim.tracking.fairness import Fairness
from epcaw_sim.tracking.fields import OWN, names_in
from epcaw_sim.tracking.orders import OrderTracker
from epcaw_sim.tracking.state import CONFIDENT, FIXED_SCORES, Sight
from epcaw_sim.tracking.statements import Statements
from epcaw_sim.world.supervisor import put_question

Access = Literal["own", "posterior", "truth"]
_SIGHTS = {sight.name.lower(): sight for sight in Sight}
_OWN = Sight.OWN  # an enum's member is slow to look up in every step


class Simulation(Batch):
    """A batch of one world. A team's decisions say nothing for its `outsiders`."""

    def __init__(
        self, scenario: Scenario, outsiders: tuple[int, ...] = (), unpiloted: tuple[int, ...] = ()
    ) -> None:
        super().__init__(scenario, 1, unpiloted)
        self.outsiders = outsiders
        self.seed: int | None = None
        self.sent: list[Array] = []  # MESSAGEs that teams offered the radio for the last step taken
        self._sending: list[Array] = []
        self.asked: list[tuple[int, int]] = []  # (robot, fact) of that step's questions
        self._asking: list[tuple[int, int]] = []
        self._orders: OrderTracker | None = None
        self._statements = Statements()
        self.stated = self.unstated  # the beliefs that were scored with the last decision
        self.answers: Array | None = None  # those that it gave to the fixed questions
        self.steering: SteerKeeper | None = None  # of those beliefs, if they steered
        self.logged_steer: Steer | None = None  # to steer the next step as a log says
        self.access: Access = "own"  # of the team that made the last decision
        self._sight, self._fairness = Sight.OWN, Fairness()
        self._own_scenario = scenario
        self.team: Any = None  # the one that has been reset for this episode
        self._team_names: list[str] = []

    def __getstate__(self) -> dict[str, Any]:
        """Views into the state would come back as copies, so they are made again when needed."""
        cached = ("_public_site", "_knowledge", "_radio", "_supervisor", "stock_scores")
        kept = {name: part for name, part in vars(self).items() if name not in cached}
        return kept | {"team": None}

    def reset(self, seed: int) -> None:
        check_index(seed, MAX_SEED + 1, "seed")
        self.seed, self.sent, self._sending = int(seed), [], []
        self._statements, self.stated = Statements(), self.unstated
        self.asked, self._asking, self._orders = [], [], None
        self.team, self._team_names, self.access = None, [], "own"
        self._sight, self._fairness = Sight.OWN, Fairness()
        if self.scenario is not self._own_scenario:
            self._set_scenario(self._own_scenario)
        self.begin()
        self.start(np.array([seed], np.int64), 0, 1)

    def close(self) -> None:
        """Its team and radio refer back to it, so its arrays would wait for the collector."""
        vars(self).clear()

    @property
    def team_name(self) -> str:
        """Of all that have played in this episode, such as "solo then epcaw"."""
        return " then ".join(self._team_names) or "policy"

    def seat(self, team: Any, name: str) -> None:
        before = self.team_name.split(" then ") if self.step_count else []
        self.team, self._team_names = team, list(dict.fromkeys([*before, *name.split(" then ")]))

    def switch_control(self, control: str) -> None:
        """From now until the next reset. The plans that are under way go on."""
        if control != self.scenario.settings.control:
            self._set_scenario(load_scenario(self.scenario, {"control": control}))
            if self.piloted:
                start_pilots(pilots := self._make_pilots(), self.starts, self.unpiloted)
                watch_plans_under_way(self.site, self._knowledge, pilots.navigator.watches[0])
                self._make_offers(0, 1)

    def act(self, actions: Any) -> list[dict[str, Array]]:
        """The short way to step on actions and nothing else. Returns the observations."""
        self.state.actions[0] = checked_actions(actions, self.robots, self.choices)
        if self._sight != _OWN:  # a reference has played until now
            self.access = "own"
            self._score_statements(Decision(()))
        vectors = self.buffers.take()
        self._finish_step(self.enter({}) if self.steered else self.unstated, vectors)
        return self.layout.by_robot(vectors[0], self.masks()[0])

    def step(self, decision: Decision) -> None:
        """Carry out a decision. One that is not valid raises InputError and changes nothing."""
        self.require_running()
        site, state, robots = self.site, self.state, self.robots
        actions = checked_actions(decision.actions, robots, self.choices)
        pilots = set(range(robots)) - set(self.unpiloted) if self.piloted else set()
        check_decision(site, self._knowledge, decision, pilots, self.step_count)
        models = {
            robot: changed_model(site, state.minds.models[0], robot, change)
            for robot, change in decision.models.items()
        }
        beliefs = checked_beliefs(site, (robots,), decision.beliefs) if decision.beliefs else {}
        if ORDER in beliefs:
            self.require_own()
        words = (
            None
            if decision.messages is None
            else checked_messages(site, (robots,), decision.messages)
        )
        if decision.confidence is not None:
            state.confidence[0] = checked_confidence(decision.confidence, (robots,))

        stated = self.enter(beliefs)
        self.answers = state.answers[0].copy() if beliefs else None
        self.steering = SteerKeeper(site, state) if beliefs and self.steered else None
        if self.logged_steer is not None:
            state.known.beliefs[0] = state.minds.beliefs[0]
            state.known.beliefs.put(*self.logged_steer)
            self.steering, self.logged_steer = SteerKeeper(site, state), None
        self._score_statements(decision)
        state.actions[0] = actions
        if words is not None:
            self.outbox.words[0] = words
        for robot in decision.dropped:
            state.changes[0, robot].drops = True
        for robot in decision.refused:
            state.changes[0, robot].refuses = True
        for robot, model in models.items():
            raw(state.minds.models)[0, robot] = raw(model)[0]
            state.changes[0, robot].remodelled = True
        for plan in decision.plans:
            write_plan(plan, state.declared[0, plan.planner])
        for vote in decision.votes:
            self._note_doubts(vote, stated if stated.size else state.minds.beliefs)
        if decision.plans and not self.piloted:
            self.judge(0, 1)
        self._finish_step(stated, UNOBSERVED, decision.confidence is not None)

    def _score_statements(self, decision: Decision) -> None:
        site, tracker, sight = self.site, self.state.tracker, _SIGHTS[self.access]
        if sight != self._sight:
            tracker.totals["sight"] = self._sight = sight
        if self._channel and self.outbox.spoken.any():
            self._fairness.note_messages(self.laws, CHANNEL_TOPIC)
        self._fairness.note(decision, sight, site, self.state.minds.beliefs[0])
        if decision.plans or decision.calls:
            posterior, own = tracker.posterior[0], tracker.own[0]
            own = np.broadcast_to(posterior, own.shape) if sight == Sight.POSTERIOR else own
            self._statements.note(decision, site, self.state.world.truth[0], posterior, own)

    def _note_doubts(self, vote: Vote, beliefs: Array) -> None:
        """Mark the winning plan's assumptions that a member besides the chair was unsure of."""
        for chair in vote.members[:1]:
            plan, others = self.state.declared[0, chair], sorted({*vote.members} - {chair})
            used = slice(plan.assumptions if plan.active else 0)
            entries = slots(self.site, plan.facts[used], plan.values[used])
            plan.doubted[used] = (beliefs[0].take(entries, axis=1)[others] < CONFIDENT).any(axis=0)

    def _finish_step(self, stated: Array, vectors: Array, confident: bool = False) -> None:
        if self.step_count == 0 and not self.state.tracker.totals["own_lost"][0]:
            self._orders = OrderTracker(self.site, self.state.world)
        if confident and self._orders is not None:
            self._orders.note(self.state.confidence[0])
        self.advance(stated, vectors, 0, 1)
        self.stated = stated
        self.step_count += 1
        if self._orders is not None:
            self._orders.follow()
            for robot, fact in self._asking:
                self._orders.note_question(robot, fact, self.state.minds.beliefs[0, robot])
        self.sent, self._sending = self._sending, []
        self.asked, self._asking = self._asking, []

    def piloted_plans(self) -> list[Plan]:
        """Those that robots chose in the last step, under plans control."""
        if self.pilots is None:
            return []
        plans = self.state.tracker.plans[0, self.pilots.seats["declared"][0]]
        return [read_plan(plan) for plan in plans]

    @property
    def briefing(self) -> Briefing:
        return briefing_of(self, self._public_site)

    def views(self, access: Access = "own") -> Views:
        """With an access other than "own", every robot's belief is the posterior or the truth."""
        world, knowledge = self.state.world, self._knowledge
        if access != "own":
            beliefs = reference_beliefs(self, knows_truth=access == "truth")
            knowledge = replace(knowledge, beliefs=read_only(beliefs))
        evidence = world.evidence[0].take(np.arange(world.clock["evidence"][0]))
        masks, site = knowledge.masks, self._public_site
        if self.choices != ACTIONS or self.piloted:
            masks = masks if self.unpiloted else read_only(self.masks()[0])
        lines, step = (self._radio, self._supervisor), self.step_count
        observe = partial(self.observations, masks if self.unpiloted else None)
        return Views(step, masks, evidence, *lines, site, knowledge, observe)

    def observations(self, masks: Array | None = None) -> list[dict[str, Array]]:
        """Arrays that nothing else will write to, so that they are safe to keep."""
        self.observe(vectors := self.buffers.take(), 0, 1)
        return self.layout.by_robot(vectors[0], self.masks()[0] if masks is None else masks.copy())

    def truth(self, kind: str) -> Array:
        return self.all_truth(kind)[0]

    def beliefs(self, kind: str) -> Array:
        return self.all_beliefs(kind)[0]

    def posterior(self, kind: str) -> Array:
        return self.all_posteriors(kind)[0]

    def own_posterior(self, kind: str) -> Array:
        return self.all_own_posteriors(kind)[0]

    def scores(self) -> Array:
        """(robots, kinds) SCORE, live: of the beliefs stated in the last step, or the built-in."""
        if not self.stated.size:
            finish_scores(self.site, self.state)
        return self.state.tracker.scores[0].T

    @cached_property
    def stock_scores(self) -> Array:
        """(robots, fields) SCORE's means, live. Plain numbers are quicker to read than records."""
        return self.state.tracker.scores[0, STOCK, :, None].view(np.float64)[:, :-1]

    def references(self, plan: Plan) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """Of each assumption of a plan just declared: the posterior, and its planner's own."""
        audit, count = self.state.tracker.audits[0, plan.robot], len(plan.assumptions)
        posterior, own = (audit[name][:count].round(6).tolist() for name in ("posterior", "own"))
        return tuple(posterior), tuple(own)

    def verdicts(self) -> list[Verdict]:
        """On the plans that ended in the last step."""
        tracker = self.state.tracker
        endings = tracker.endings[0, : tracker.totals["endings"][0]]
        return [summary.read_verdict(ending) for ending in endings]

    def summary(self, team: str) -> dict[str, Any]:
        figures = self.summary_of(0, team) | self._statements.figures()
        followed = self._orders.figures(self.state.minds.beliefs[0]) if self._orders else {}
        totals = self.state.tracker.totals[0]
        unfair = OWN if totals["own_lost"] or totals["forged"] else self._fairness.unfair
        figures |= dict.fromkeys(names_in("following orders")) | followed
        if len(self._team_names) > 1 and totals["stating"] and figures["fixed_answered"] != 1:
            figures |= dict.fromkeys(FIXED_SCORES)  # one team would answer for another's silence
        return figures | dict.fromkeys(unfair)

    def details(self) -> dict[str, dict[str, list[float]]]:
        """The sums behind the reliability diagrams and the curves of belief error."""
        sums = summary.details(self.state.tracker.totals[0]) | self._statements.details()
        return sums | (self._orders.details() if self._orders else {})

    def transmit(self, topic: int, ends: Array, values: Array, bits: Array) -> Array:
        """Send what a Radio has checked, and return the messages' numbers."""
        self.require_running()
        messages, numbers = np.zeros(len(values), MESSAGE), np.empty(len(values), np.int64)
        transmit(self.site, self.laws, self.state, topic, ends, values, bits, messages, numbers)
        self._sending.append(messages)
        if len(messages):
            self._fairness.note_messages(self.laws, topic)
        return numbers

    def heard(self, numbers: Array) -> Array:
        return self.state.air.heard[0].take(numbers, axis=0, mode="wrap")

    def contents(self, numbers: Array) -> Array:
        return self.state.air.messages[0].take(numbers, mode="wrap")["fields"]

    def question(self, robot: int, fact: int) -> bool:
        self.require_running()
        check_index(robot, self.robots, "robot")
        check_index(fact, len(self.site.facts), "fact")
        world = self.state.world
        put = put_question(self.site, world.clock[0], world.robots[0, robot], fact)
        if put:
            self._asking.append((int(robot), int(fact)))
        return put

    def questions_left(self) -> int:
        return int(self.site.rules.questions - self.state.world.clock["questions"][0])

    def allowances(self) -> Array:
        return self.state.air.transmitters["allowance"][0].copy()

    def inbox(self) -> tuple[Array, Array]:
        traffic = self.state.air.traffic[0]
        numbers = np.arange(traffic.inbox_from, traffic.inbox_to)
        return self.state.air.messages[0].take(numbers, mode="wrap"), self.heard(numbers)

    @cached_property
    def _public_site(self) -> Site:
        return self.site.map(lambda part: read_only(part) if part.shape else part.copy())

    @cached_property
    def _radio(self) -> Radio:
        return Radio(self, self.site, self.robots)

    @cached_property
    def _supervisor(self) -> Supervisor:
        return Supervisor(self, self.site)

    @cached_property
    def _knowledge(self) -> Knowledge:
        return self.state.known[0].map(read_only)
