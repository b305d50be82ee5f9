"""The PettingZoo parallel environment."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.batch import MAX_SEED
from epcaw_sim.engine.checks import checked_actions
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.replay.reader import Log
from epcaw_sim.rl.advice import Adviser
from epcaw_sim.rl.declaration import Declaration
from epcaw_sim.rl.spaces import global_state, observation_space, state_space
from epcaw_sim.rl.watching import Watchers
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.protocol import Team, consult

Observations = dict[str, dict[str, Array]]
Infos = dict[str, dict[str, float]]


class WarehouseEnv(ParallelEnv):
    """Made by `epcaw_sim.parallel_env`. The manual's page on the environment has the rules."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "epcaw_warehouse_v0",
        "render_modes": ["human", "rgb_array", "ansi"],
        "render_fps": 10,
        "is_parallelizable": True,
    }

    def __init__(
        self,
        scenario: str | Path | Scenario = "logistics",
        render_mode: str | None = None,
        overrides: Mapping[str, Any] | None = None,
        max_cycles: int | None = None,
    ) -> None:
        check_render_mode(render_mode)
        length = {} if max_cycles is None else {"steps": max_cycles}
        loaded = load_scenario(scenario, {**(overrides or {}), **length})
        self._simulation = Simulation(loaded)
        self._seeds = np.random.default_rng()
        self.np_random = np.random.default_rng()  # for wrappers: the warehouse never draws from it
        self._staged: Decision | None = None  # a team's, for the next step
        self._declared, self._adviser = Declaration(), Adviser()
        self._origin: tuple[Log, int] | None = None  # of a fork, until it is stepped
        self._watchers = Watchers(render_mode)  # an empty list unless drawn or recorded
        self.render_mode, self.max_cycles = render_mode, loaded.steps
        self.possible_agents = [f"robot_{index}" for index in range(loaded.robots)]
        self.agents: list[str] = []
        self.state_space = state_space(self._simulation)
        self._always = [dict.fromkeys(self.possible_agents, flag) for flag in (False, True)]
        self._set_spaces()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """With no seed, the next of the sequence that the last seed began. Ignores options."""
        self._simulation.reset(int(self._seeds.integers(MAX_SEED)) if seed is None else seed)
        if seed is not None:
            self._seeds, self.np_random = (
                np.random.default_rng(seed),
                np.random.default_rng([seed, 1]),
            )
        self._staged, self._declared, self._origin = None, Declaration(), None
        self._adviser = Adviser()
        self._take_stock()
        self._watchers.start(self._simulation)
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        simulation, agents = self._simulation, self.possible_agents
        simulation.require_running()
        chosen, staged = self._in_order(actions), self._staged
        if staged is None and not self._declared and not self._watchers:
            if simulation.step_count == 0:
                checked_actions(chosen, len(agents), simulation.choices)
                simulation.expect_no_plans()
            observations = simulation.act(chosen)
        else:
            decision = self._declared.amend(replace(staged or Decision(()), actions=chosen))
            simulation.step(decision)
            self._staged, self._declared = None, Declaration()
            self._watchers.note(decision)
            observations = simulation.observations()
        self._origin = None
        done = simulation.done
        if done:
            self.agents = []
        rewards = simulation.state.world.robots["reward"].tolist()[0]
        return (
            dict(zip(agents, observations, strict=False)),
            dict(zip(agents, rewards, strict=False)),
            self._always[False].copy(),
            self._always[done].copy(),
            self._infos(),
        )

    def actions_from(self, team: Team, enact: bool = True) -> dict[str, int]:
        """Let a team decide, and return its actions. The next `step` also enacts its plans.

        A team may take over in mid-episode. The control then becomes that team's, until `reset`.
        Without `enact` the team only advises, and the episode goes on as if it had not been asked.
        """
        simulation = self._simulation
        if not enact:
            decision = self._adviser.advice(team, simulation)
        elif (staged := self._staged) is not None:
            decision = staged
        else:
            decision = self._staged = consult(team, simulation)
            self._origin = None
            self._take_stock()
        actions = checked_actions(decision.actions, len(self.possible_agents), simulation.choices)
        return dict(zip(self.possible_agents, actions, strict=True))

    def declare(
        self,
        beliefs: Mapping[str, ArrayLike] | None = None,
        confidence: ArrayLike | None = None,
        messages: ArrayLike | None = None,
    ) -> None:
        """State what the robots now believe, to be scored in the next `step`, and what they say.

        `beliefs` is by kind, (robots, facts, values); under "order", the facts are the items of
        each robot's order. `confidence` is (robots,): the probability of delivering the present
        order on time. NaN states nothing, and calls add up. `messages` is (robots, radio.channel)
        bits to broadcast, with a row of -1 for silence.
        """
        self._declared = self._declared.adding(self._simulation, (), beliefs, confidence, messages)

    def truth(self, kind: str = "stock") -> Array:
        """(facts,) each fact's value; -1 for those of an item that is carried or shipped."""
        return self._simulation.truth(kind)

    def beliefs(self, kind: str = "stock") -> Array:
        """(robots, facts, values) the built-in beliefs."""
        return self._simulation.beliefs(kind)

    def posterior(self, kind: str = "stock") -> Array:
        """(facts, values) the exact posterior given everyone's evidence."""
        return self._simulation.posterior(kind)

    def own_posterior(self, kind: str = "stock") -> Array:
        """(robots, facts, values) the true model, on the evidence that each robot holds."""
        return self._simulation.own_posterior(kind)

    def summary(self) -> dict[str, Any]:
        """The episode so far, as `epcaw run --json` prints it."""
        return self._simulation.summary(self._simulation.team_name)

    def state(self) -> Array:
        self._simulation.require_started()
        return global_state(self._simulation)[0]

    def render(self) -> Array | str | None:
        """A window for "human", an array shaped (height, width, 3), or text for "ansi"."""
        self._simulation.require_started()
        return self._watchers.render()

    def close(self) -> None:
        self._watchers.close()

    def observations(self) -> Observations:
        """The present ones, as the last `reset` or `step` gave them. A fork has had neither."""
        self._simulation.require_started()
        return self._observations()

    def _take_stock(self) -> None:
        """After anything but `step` has moved the simulation on, or changed its control."""
        self.agents = [] if self._simulation.done else list(self.possible_agents)
        if self._control != self._simulation.scenario.settings.control:
            self._set_spaces()

    def _set_spaces(self) -> None:
        simulation, agents = self._simulation, self.possible_agents
        self._control = simulation.scenario.settings.control
        self.observation_slices = dict(simulation.layout.slices)
        self.observation_columns = dict(simulation.layout.columns)
        self.observation_spaces = {
            agent: observation_space(simulation.layout, simulation.choices) for agent in agents
        }
        self.action_spaces = {agent: spaces.Discrete(simulation.choices) for agent in agents}

    def _in_order(self, actions: Mapping[str, Any]) -> list[Any]:
        if type(actions) is not dict and not isinstance(actions, Mapping):
            raise InputError("Actions must be a dict with an entry for each agent.")
        try:
            if len(actions) == len(self.agents):
                return [actions[agent] for agent in self.agents]
        except KeyError:
            pass
        for agent in actions:
            if agent not in self.agents:
                hint = did_you_mean(str(agent), self.agents)
                raise InputError(f"There is no agent {agent!r}.{hint}")
        missing = ", ".join(agent for agent in self.agents if agent not in actions)
        raise InputError(f"Every agent needs an action, and there is none for {missing}.")

    def _observations(self) -> Observations:
        return dict(zip(self.possible_agents, self._simulation.observations(), strict=False))

    def _infos(self) -> Infos:
        scores = self._simulation.stock_scores.T.tolist()
        infos = {
            agent: {"brier": b, "log_loss": n, "confidence": c, "accuracy": a, "gap": g}
            for agent, b, n, c, a, g in zip(self.possible_agents, *scores, strict=False)
        }
        if self._simulation.counts_bits:
            spent = self._simulation.state.air.transmitters["spent"].tolist()[0]
            for info, bits in zip(infos.values(), spent, strict=False):
                info["bits"] = float(bits)
        return infos


def check_render_mode(render_mode: str | None) -> None:
    modes = WarehouseEnv.metadata["render_modes"]
    if render_mode not in (None, *modes):
        raise InputError(f"The render mode is one of {', '.join(modes)}, not {render_mode!r}.")
