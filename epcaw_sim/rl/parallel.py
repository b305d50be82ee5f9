"""The PettingZoo parallel environment."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.errors import InputError, did_you_mean
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.robots import ACTIONS
from epcaw_sim.engine.checks import checked_actions
from epcaw_sim.engine.simulation import MAX_SEED, Simulation
from epcaw_sim.rl.watching import Watchers
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.protocol import Team, consult, name_of

Observations = dict[str, dict[str, Array]]
Infos = dict[str, dict[str, float]]

_INFO_KEYS = ("brier", "log_loss", "confidence", "accuracy", "gap")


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
        if render_mode not in (None, *self.metadata["render_modes"]):
            modes = ", ".join(self.metadata["render_modes"])
            raise InputError(f"The render mode is one of {modes}, not {render_mode!r}.")
        length = {} if max_cycles is None else {"steps": max_cycles}
        loaded = load_scenario(scenario, {**(overrides or {}), **length})
        self._simulation = Simulation(loaded)
        self._seeds = np.random.default_rng()
        self._staged: Decision | None = None  # a team's, for the next step
        self._team = "policy"
        self._watchers = Watchers(render_mode)  # an empty list unless drawn or recorded
        self.render_mode, self.max_cycles = render_mode, loaded.steps
        self.possible_agents = [f"robot_{index}" for index in range(loaded.robots)]
        self.agents: list[str] = []
        self.observation_slices = dict(self._simulation.layout.slices)
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, (self._simulation.layout.size,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        state_size = len(_state_of(self._simulation))
        self.state_space = spaces.Box(-1, 1, (state_size,), np.float32)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Without a seed, the next of the sequence that the last seed began. Options are ignored."""
        self._simulation.reset(int(self._seeds.integers(MAX_SEED)) if seed is None else seed)
        if seed is not None:
            self._seeds = np.random.default_rng(seed)
        self.agents, self._staged, self._team = list(self.possible_agents), None, "policy"
        self._watchers.start(self._simulation)
        return self._observations(), self._infos()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        simulation, agents = self._simulation, self.possible_agents
        simulation.require_running()
        chosen = self._in_order(actions)
        staged = self._staged
        decision = Decision(chosen) if staged is None else replace(staged, actions=chosen)
        simulation.step(decision)
        for watcher in self._watchers:
            watcher.note(decision, self._team)
        self._staged, done = None, simulation.done
        if done:
            self.agents = []
        rewards = simulation.state.world.robots["reward"][0].tolist()
        return (
            self._observations(),
            dict(zip(agents, rewards, strict=True)),
            dict.fromkeys(agents, False),
            dict.fromkeys(agents, done),
            self._infos(),
        )

    def actions_from(self, team: Team) -> dict[str, int]:
        """Let a team decide, and return its actions. The next `step` also enacts its plans."""
        if self._staged is None:
            self._staged, self._team = consult(team, self._simulation), name_of(team)
        actions = checked_actions(self._staged.actions, len(self.possible_agents))
        return dict(zip(self.possible_agents, actions, strict=True))

    def truth(self, kind: str = "stock") -> Array:
        """(facts,) each fact's value; -1 for those of an item that is carried or shipped."""
        return self._simulation.truth(kind)

    def beliefs(self, kind: str = "stock") -> Array:
        """(robots, facts, values) the built-in beliefs."""
        return self._simulation.beliefs(kind)

    def posterior(self, kind: str = "stock") -> Array:
        """(facts, values) the exact posterior given everyone's evidence."""
        return self._simulation.posterior(kind)

    def summary(self) -> dict[str, Any]:
        """The episode so far, as `epcaw run --json` prints it."""
        return self._simulation.summary(self._team)

    def state(self) -> Array:
        self._simulation.require_started()
        return _state_of(self._simulation)

    def render(self) -> Array | str | None:
        """A window for "human", an array shaped (height, width, 3), or text for "ansi"."""
        self._simulation.require_started()
        return self._watchers.render()

    def close(self) -> None:
        self._watchers.close()

    def _in_order(self, actions: Mapping[str, Any]) -> list[Any]:
        if not isinstance(actions, Mapping):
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
        return dict(zip(self.possible_agents, self._simulation.observations(), strict=True))

    def _infos(self) -> Infos:
        scores = self._simulation.state.tracker.scores[0, :, STOCK].tolist()
        return {
            agent: dict(zip(_INFO_KEYS, row, strict=False))
            for agent, row in zip(self.possible_agents, scores, strict=True)
        }


def _state_of(simulation: Simulation) -> Array:
    """The truth, for a central critic: time, robots, then each fact's value and its record."""
    site, world, step = simulation.site, simulation.state.world, simulation.step_count
    robots, rules, values = world.robots[0], site.rules, site.facts["values"]
    ordered = robots["order"] >= 0
    here, dock = site.cells[robots["cell"]], site.cells[robots["dock"]]
    each_robot = [
        here["x"] / rules.width,
        here["y"] / rules.height,
        robots["battery"] / rules.battery,
        robots["strong"],
        robots["load"] >= 0,
        ordered * (robots["product"] + 1) / rules.products,
        ordered * dock["x"] / rules.width,
        ordered * dock["y"] / rules.height,
        ordered * np.clip((robots["deadline"] - step) / rules.deadline, -1, 1),
    ]
    facts = [(world.truth[0] + 1) / values, (world.ledger[0]["value"] + 1) / values]
    return np.concatenate([[step / rules.steps], np.ravel(each_robot, "F"), *facts], dtype="f4")
