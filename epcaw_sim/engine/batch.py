"""A batch of worlds in step with one another: what every face of the simulator drives."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from epcaw_sim import __version__
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.choices import Choice, RadioAction
from epcaw_sim.core.facts import kind_named
from epcaw_sim.core.robots import ACTIONS
from epcaw_sim.core.site import block, facts_of
from epcaw_sim.engine.channel import Outbox, send_words
from epcaw_sim.engine.exchange import (
    RADIO_ACTIONS,
    Exchange,
    clear_exchange,
    may_ask,
    take_radio_actions,
)
from epcaw_sim.engine.judging import judge_declared
from epcaw_sim.engine.observing import Buffers, Observer
from epcaw_sim.engine.pilot import (
    PLANS_CONTROL,
    Pilot,
    make_offers,
    new_pilots,
    start_pilots,
    take_choices,
)
from epcaw_sim.engine.state import SIMULATOR, new_state
from epcaw_sim.engine.stating import enter_beliefs
from epcaw_sim.engine.steering import steer
from epcaw_sim.engine.step import reset
from epcaw_sim.errors import InputError
from epcaw_sim.jit.kernels import expect
from epcaw_sim.planning.routes import Routes, new_routes
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.site import build_laws, build_site
from epcaw_sim.tracking import summary
from epcaw_sim.tracking.feasibility import JUDGING
from epcaw_sim.tracking.fields import (
    OWN,
    OWN_ANSWERS,
    OWN_BELIEFS,
    OWN_CHOICES,
    OWN_STATEMENTS,
    names_in,
)
from epcaw_sim.tracking.losses import Judge, new_judges

MAX_SEED = 2**63 - 1


class Batch:
    """`state` is live, and its arrays have the batch as their first axis.

    Methods that take `first` and `last` work on that range of worlds and hold no lock, so threads
    can share a batch out. Under `plans` control, `unpiloted` robots take `cells` actions. It may
    be one of several batches that hold `among` worlds in all.
    """

    def __init__(
        self, scenario: Scenario, size: int, unpiloted: tuple[int, ...] = (), among: int = 0
    ) -> None:
        self.size, self.unpiloted, self._among = size, unpiloted, among or size
        self.robots, self._steps = scenario.robots, scenario.steps
        self.site = build_site(scenario)
        self.laws = build_laws(scenario, self.site)
        self.state = new_state(self.site, self.laws, scenario.robots, size)
        self.starts = self.state.world.robots["cell"].copy()  # (batch, robots)
        self.step_count = 0
        self.started = False
        self._set_scenario(scenario)
        self.outsiders: tuple[int, ...] = ()
        self._judges: Judge | None = None
        self.unstated = np.zeros((size, 0, 0), np.float32)
        self._exchange = Exchange.zeros(size, {"robots": scenario.robots})
        self._channel, self.steered = scenario.settings.radio.channel, bool(self.site.rules.steered)
        self.outbox = Outbox.zeros(size, {"robots": scenario.robots, "bits": self._channel})

    def _set_scenario(self, scenario: Scenario) -> None:
        """All that depends on its control."""
        self.scenario, self._observer = scenario, Observer(scenario, self.site)
        self.layout, settings = self._observer.layout, scenario.settings
        self.piloted = settings.control == "plans"
        self._radio_actions = settings.radio.actions and not self.piloted
        self.silent_choices = ACTIONS + len(RadioAction) * self._radio_actions
        if self.piloted:
            self.silent_choices = Choice.PLAN + settings.observation.candidates
        self._sayings = 1 + 2**settings.radio.channel * settings.radio.channel_actions
        self.choices = self.silent_choices * self._sayings
        self.counts_bits = bool(
            self.piloted or self._radio_actions or settings.radio.channel or settings.reward.bits
        )
        self.pilots: Pilot | None = None
        self.buffers = Buffers(self.size, self.robots, self.layout.size)
        expect(SIMULATOR, *((PLANS_CONTROL, JUDGING) if self.piloted else ()))
        if self._radio_actions:
            expect(RADIO_ACTIONS)

    @property
    def done(self) -> bool:
        return self.step_count >= self._steps

    def require_started(self) -> None:
        if not self.started:
            raise RuntimeError("No episode has started: call reset() first.")

    def require_running(self) -> None:
        if not self.started or self.step_count >= self._steps:
            self.require_started()
            raise RuntimeError("The episode is over: call reset() to start another.")

    def begin(self) -> None:
        """The first part of a reset. `start` does the rest, for a range of worlds."""
        state, rules = self.state, self.site.rules
        state.tracker.totals.view(np.uint8)[:] = 0
        self.step_count, self.started = 0, True
        state.answers[..., 0] = NONE
        state.tracker.totals["stating"] = rules.keeps_own and rules.reward_belief > 0
        clear_exchange(self._exchange)
        self.outbox.words[:], self.outbox.spoken[:] = NONE, False
        if self.piloted:
            self._make_pilots()

    def start(self, seeds: Array, first: int, last: int) -> None:
        state, worlds = self.state, slice(first, last)
        reset(self.site, self.laws, state, seeds, first, last)
        self.starts[worlds] = state.world.robots["cell"][worlds]
        if self.steered:
            state.known.beliefs[worlds] = state.minds.beliefs[worlds]
        if self.pilots is not None:
            pilots = self.pilots.map(lambda array: array[worlds])
            start_pilots(pilots, self.starts[worlds], self.unpiloted)
            self._make_offers(first, last)

    def _make_pilots(self) -> Pilot:
        if self.pilots is None:
            candidates = self.scenario.settings.observation.candidates
            self.pilots = new_pilots(self.site, self.robots, self.size, candidates, self._among)
            self._make_judges(self.pilots.routes)
        return self.pilots

    def _make_offers(self, first: int, last: int) -> None:
        assert self.pilots is not None
        make_offers(self.site, self.state, self._exchange, self.pilots, first, last)

    def expect_no_plans(self) -> None:
        """Spare the tracker the own posteriors for this episode, unless a key asks for them."""
        self.state.tracker.totals["own_lost"] = not (self.piloted or self.site.rules.keeps_own)

    def require_own(self) -> None:
        self.require_started()
        if self.state.tracker.totals["own_lost"].any():
            raise InputError(
                "Under plain actions, own posteriors and the fixed questions are kept only with "
                'overrides={"tracker.own": True}.'
            )

    def enter(self, beliefs: Mapping[str, Array]) -> Array:
        """Note checked beliefs for the next step, and return what `advance` takes as `stated`.

        A batch that is `steered` needs this before every step, even if nothing is stated.
        """
        vectors = enter_beliefs(self.site, self.state, beliefs)
        if self.steered:
            steer(self.site, self.state, vectors, beliefs)
        return self.unstated if vectors is None else vectors

    def judge(self, first: int, last: int) -> None:
        """Work out the losses of the plans that are about to be declared."""
        judges = self._judges or self._make_judges(
            new_routes(self.site, self.robots, batch=self.size)
        )
        judge_declared(self.site, self.state, judges, first, last)

    def _make_judges(self, routes: Routes) -> Judge:
        self._judges = new_judges(self.site, self.state.known, routes, self.outsiders)
        return self._judges

    def advance(self, stated: Array, vectors: Array, first: int, last: int) -> None:
        """Step on the actions in state.actions, which must be in range. The caller counts steps.

        `vectors` gets the observations, unless it is `UNOBSERVED`.
        """
        site, laws, state, exchange = self.site, self.laws, self.state, self._exchange
        if self._channel:
            send_words(site, state, self.outbox, int(self.silent_choices), first, last)
        if self.pilots is not None:
            take_choices(site, laws, state, exchange, self.pilots, first, last)
            self.judge(first, last)
        elif self._radio_actions:
            take_radio_actions(site, laws, state, exchange, first, last)
        self._observer.step(laws, state, stated, vectors, first, last)
        if self.pilots is not None:
            self._make_offers(first, last)
        if self._observer.needs_finish and len(vectors):
            self._observer.finish(state, self.pilots, vectors, first, last)

    def observe(self, vectors: Array, first: int, last: int) -> None:
        self._observer.observe(self.state, vectors, first, last)
        self._observer.finish(self.state, self.pilots, vectors, first, last)

    def masks(self) -> Array:
        """(batch, robots, choices), as a new array. What a robot says is never masked."""
        masks = self.state.world.masks if self.pilots is None else self.pilots.masks
        if self._radio_actions:
            masks = self._with_radio_actions(masks)
        return masks.copy() if self._sayings == 1 else np.tile(masks, self._sayings)

    def _with_radio_actions(self, masks: Array) -> Array:
        robots, extra = self.state.world.robots, np.ones((*masks.shape[:2], 2), np.int8)
        extra[..., 0] = may_ask(
            robots.view(np.recarray), self._exchange.questions.view(np.recarray)
        )
        return np.concatenate([masks, extra], axis=-1)

    def all_truth(self, kind: str) -> Array:
        self.require_started()
        return self.state.world.truth[:, facts_of(self.site, kind_named(kind))].astype(np.int64)

    def all_beliefs(self, kind: str) -> Array:
        self.require_started()
        return block(self.site, self.state.minds.beliefs, kind_named(kind)).copy()

    def all_posteriors(self, kind: str) -> Array:
        self.require_started()
        return block(self.site, self.state.tracker.posterior, kind_named(kind)).copy()

    def all_own_posteriors(self, kind: str) -> Array:
        self.require_own()
        return block(self.site, self.state.tracker.own, kind_named(kind)).copy()

    def summary_of(self, index: int, team: str) -> dict[str, Any]:
        """One world's episode so far, flat. The manual's page on metrics defines each field."""
        self.require_started()
        clock, totals = self.state.world.clock[index], self.state.tracker.totals[index]
        figures = {
            "scenario": self.scenario.name,
            "team": team,
            "seed": int(clock.seed),
            "steps": self.step_count,
            "belief_source": "stated" if totals.stated_steps else "built-in",
            "orders": int(clock.orders),
            "on_time": int(clock.on_time),
            "success": float(clock.on_time / max(1, clock.orders)),
            "deliveries": int(clock.deliveries),
            "false_completions": int(clock.rejected),
            "refusals": int(clock.refusals),
            "questions": int(clock.questions),
            **summary.belief_figures(totals),
            "bits": int(self.state.air.traffic[index].bits),
            "bits_received": int(self.state.air.traffic[index].bits_received),
            **summary.plan_figures(totals),
            **summary.false_belief_figures(totals),
            **summary.claim_figures(totals),
            **summary.fixed_figures(totals),
            "version": __version__,
        }
        unknown = (*OWN, *names_in("fixed questions")) if totals.own_lost else ()
        if self.outbox.spoken[index].any():  # the own posterior can't read what robots were told
            unknown += OWN_BELIEFS if totals.stated_beliefs else ()
            unknown += OWN_ANSWERS if totals.stating else ()
            unknown += (*OWN_STATEMENTS, *OWN_CHOICES) if self.steered else ()
        return figures | {name: None for name in unknown if name in figures}
