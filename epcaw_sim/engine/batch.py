"""A batch of worlds in step with one another: what every face of the simulator drives."""

import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from epcaw_sim import __version__
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.choices import Choice, RadioAction
from epcaw_sim.core.facts import kind_named
from epcaw_sim.core.robots import ACTIONS
from epcaw_sim.core.site import block, facts_of
from epcaw_sim.engine.exchange import (
    RADIO_ACTIONS,
    Exchange,
    clear_exchange,
    may_ask,
    take_radio_actions,
)
from epcaw_sim.engine.judging import judge_declared
from epcaw_sim.engine.layout import observation_layout
from epcaw_sim.engine.observation import observe
from epcaw_sim.engine.offer_features import observe_offers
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
from epcaw_sim.engine.step import reset, step
from epcaw_sim.errors import InputError
from epcaw_sim.jit.kernels import expect
from epcaw_sim.planning.routes import Routes, new_routes
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.site import build_laws, build_site
from epcaw_sim.tracking import summary
from epcaw_sim.tracking.feasibility import JUDGING
from epcaw_sim.tracking.fields import OWN, names_in
from epcaw_sim.tracking.losses import Judge, new_judges

MAX_SEED = 2**63 - 1
UNOBSERVED = np.zeros((0, 0, 0), np.float32)
_SPARE_BUFFERS = 3
_ALONE = [np.empty(0)]
_UNSHARED = sys.getrefcount(_ALONE[0])  # of an array that only a list holds; a view adds to it


class Batch:
    """`state` is live, and its arrays have the batch as their first axis.

    Methods that take `first` and `last` work on that range of worlds and hold no lock, so threads
    can share a batch out. Under `plans` control, `unpiloted` robots take `cells` actions.
    """

    def __init__(self, scenario: Scenario, size: int, unpiloted: tuple[int, ...] = ()) -> None:
        self.size, self.unpiloted = size, unpiloted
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

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_buffers": []}

    def _set_scenario(self, scenario: Scenario) -> None:
        """All that depends on its control."""
        self.scenario, self.layout = scenario, observation_layout(scenario, self.site)
        settings = scenario.settings
        self.piloted = settings.control == "plans"
        self._radio_actions = settings.radio.actions and not self.piloted
        self.choices = ACTIONS + len(RadioAction) * self._radio_actions
        if self.piloted:
            self.choices = Choice.PLAN + settings.observation.candidates
        self.pilots: Pilot | None = None
        self._buffers: list[Array] = []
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

    def restart(self, seeds: Array, spread: Callable[[Callable[[int, int], None]], None]) -> None:
        """Start every world afresh. `spread` calls its argument on ranges that cover the batch."""
        site, state = self.site, self.state
        state.tracker.totals.view(np.uint8)[:] = 0
        spread(lambda *span: reset(site, self.laws, state, seeds, *span))
        self.step_count, self.started = 0, True
        state.answers[..., 0] = NONE
        state.tracker.totals["stating"] = site.rules.keeps_own and site.rules.reward_belief > 0
        clear_exchange(self._exchange)
        self.starts = state.world.robots["cell"].copy()
        if self.piloted:
            self._start_pilots()
            spread(self._make_offers)

    def _start_pilots(self) -> Pilot:
        if self.pilots is None:
            candidates = self.scenario.settings.observation.candidates
            self.pilots = new_pilots(self.site, self.robots, self.size, candidates)
            self._make_judges(self.pilots.routes)
        start_pilots(self.pilots, self.starts, self.unpiloted)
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
        """Note checked beliefs for the next step, and return what `advance` takes as `stated`."""
        vectors = enter_beliefs(self.site, self.state, beliefs)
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
        if self.pilots is not None:
            take_choices(site, laws, state, exchange, self.pilots, first, last)
            self.judge(first, last)
        elif self._radio_actions:
            take_radio_actions(site, laws, state, exchange, first, last)
        step(site, laws, state, stated, self.layout.template, vectors, first, last)
        if self.pilots is not None:
            self._make_offers(first, last)
            if len(vectors):
                observe_offers(site, state, self.pilots, self.layout.template, vectors, first, last)

    def blank_observations(self) -> Array:
        """An array that nobody else holds. Asking the system for a big one anew is slow."""
        for index in range(len(self._buffers)):
            if sys.getrefcount(self._buffers[index]) <= _UNSHARED:
                return self._buffers[index]
        buffer = np.empty((self.size, self.robots, self.layout.size), np.float32)
        self._buffers = [*self._buffers[1 - _SPARE_BUFFERS :], buffer]
        return buffer

    def observe(self, vectors: Array, first: int, last: int) -> None:
        site, state, template = self.site, self.state, self.layout.template
        observe(site, state, template, vectors, first, last)
        if self.pilots is not None:
            observe_offers(site, state, self.pilots, template, vectors, first, last)

    def masks(self) -> Array:
        """(batch, robots, choices), as a new array."""
        if self.pilots is not None:
            return self.pilots.masks.copy()
        masks = self.state.world.masks
        if not self._radio_actions:
            return masks.copy()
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
        return figures | {name: None for name in unknown if name in figures}
