"""The Gymnasium environment: one robot is the learner's, and a team drives the rest."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakSet

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.batch import MAX_SEED
from epcaw_sim.engine.channel import checked_messages
from epcaw_sim.engine.checks import checked_action, checked_actions
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.files.settings import split_overrides
from epcaw_sim.rl.declaration import Declaration
from epcaw_sim.rl.parallel import WarehouseEnv, check_render_mode
from epcaw_sim.rl.spaces import observation_space, robot_infos
from epcaw_sim.rl.watching import Watchers
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.description import name_of
from epcaw_sim.teams.importing import copy_of
from epcaw_sim.teams.load import as_team
from epcaw_sim.teams.protocol import Team, consult, with_default_control

_LEARNER = 0
_PLAYING: "WeakSet[SingleRobotEnv]" = WeakSet()  # those that have been reset and not closed


class SingleRobotEnv(gymnasium.Env):
    """Made by `gymnasium.make("epcaw/logistics-v0", team=...)`. The learner drives robot 0."""

    metadata = {key: WarehouseEnv.metadata[key] for key in ("render_modes", "render_fps")}  # noqa: RUF012

    def __init__(
        self,
        scenario: str | Path = "logistics",
        team: str | Path | Team = "solo",
        overrides: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        check_render_mode(render_mode)
        for_scenario, for_team = split_overrides(overrides)
        self._team = as_team(team, for_team)
        loaded = with_default_control(load_scenario(scenario, for_scenario), self._team.control)
        mixed = loaded.settings.control == "plans" and self._team.control == "cells"
        if loaded.settings.control != self._team.control and not mixed:
            raise InputError(f"The team {name_of(self._team)} needs control = 'plans'.")
        if loaded.settings.tracker.own and loaded.settings.reward.belief:
            raise InputError(
                "With tracker.own, reward.belief charges for unstated beliefs, and this "
                "environment can't state any. Use parallel_env or vector_env."
            )
        unpiloted = tuple(range(_LEARNER + 1, loaded.robots)) if mixed else ()
        self._simulation = Simulation(loaded, (_LEARNER,), unpiloted)
        self._alone = loaded.robots == 1
        self._watchers, self.render_mode = Watchers(render_mode), render_mode
        self.observation_space = observation_space(
            self._simulation.layout, self._simulation.choices
        )
        self.action_space = spaces.Discrete(self._simulation.choices)
        self.observation_slices = dict(self._simulation.layout.slices)
        self.observation_columns = dict(self._simulation.layout.columns)
        self._declared = Declaration()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The team was copied with the environment, so it plays on."""
        vars(self).update(state)
        self._simulation.team = self._team

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, float]]:
        if seed is not None:
            check_index(seed, MAX_SEED + 1, "seed")
        super().reset(seed=None if seed is None else int(seed))
        if any(env._team is self._team and not env._simulation.done for env in _PLAYING - {self}):
            self._team = copy_of(self._team, name_of(self._team))  # as under gymnasium.make_vec
        _PLAYING.add(self)
        self._simulation.reset(int(self.np_random.integers(MAX_SEED)) if seed is None else seed)
        self._declared = Declaration()
        self._watchers.start(self._simulation)
        return self._simulation.observations()[_LEARNER], self._info()

    def step(self, action: Any) -> tuple[dict[str, Array], float, bool, bool, dict[str, float]]:
        simulation = self._simulation
        simulation.require_running()
        own = checked_action(action, _LEARNER, simulation.choices)
        decision = Decision([own]) if self._alone else consult(self._team, simulation)
        actions = checked_actions(decision.actions, simulation.scenario.robots, simulation.choices)
        actions[_LEARNER] = own
        words = decision.messages
        if words is not None:  # the team doesn't speak for the learner
            words = checked_messages(simulation.site, (simulation.robots,), words)
            words[_LEARNER] = NONE
        decision = replace(decision, actions=actions, beliefs=None, confidence=None, messages=words)
        simulation.step(decision := self._declared.amend(decision))
        self._declared = Declaration()
        self._watchers.note(decision)
        reward = float(simulation.state.world.robots[0, _LEARNER].reward)
        return simulation.observations()[_LEARNER], reward, False, simulation.done, self._info()

    def declare(self, messages: ArrayLike | None = None) -> None:
        """(robots, radio.channel) bits to broadcast in the next `step`; a row of -1 is silence."""
        self._declared = self._declared.adding(self._simulation, (), None, None, messages)

    def action_masks(self) -> Array:
        """Under the name that MaskablePPO looks for."""
        return self._simulation.masks()[0, _LEARNER].astype(np.bool_)

    def truth(self, kind: str = "stock") -> Array:
        return self._simulation.truth(kind)

    def beliefs(self, kind: str = "stock") -> Array:
        return self._simulation.beliefs(kind)

    def posterior(self, kind: str = "stock") -> Array:
        return self._simulation.posterior(kind)

    def own_posterior(self, kind: str = "stock") -> Array:
        """(robots, facts, values) the true model, on the evidence that each robot holds."""
        return self._simulation.own_posterior(kind)

    def summary(self) -> dict[str, Any]:
        return self._simulation.summary(name_of(self._team))

    def render(self) -> Any:
        self._simulation.require_started()
        return self._watchers.render()

    def close(self) -> None:
        _PLAYING.discard(self)
        self._watchers.close()

    def _info(self) -> dict[str, float]:
        infos = robot_infos(self._simulation, self._simulation.counts_bits)
        return {name: float(each[0, _LEARNER]) for name, each in infos.items()}
