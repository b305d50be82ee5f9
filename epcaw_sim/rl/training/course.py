"""A training run and its files: the policy, the checkpoint and the learning curve."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from epcaw_sim.errors import InputError
from epcaw_sim.rl.training.curve import draw_curve
from epcaw_sim.rl.training.files import Files
from epcaw_sim.rl.training.learner import Learner
from epcaw_sim.rl.training.mappo.learner import CentralLearner
from epcaw_sim.scenario.load import scenario_to_dict
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.scenario.schema import Settings
from epcaw_sim.teams.weights import PolicyHeader, Weights, damaged, read_weights, write_weights

_CURVE = "curve"  # in a checkpoint: each round's mean success
# Of scenarios, since 0.1.0.
_LATER_KEYS = (
    "inventory.encoding",
    "tracker.own",
    "radio.lying",
    "radio.handovers",
    "radio.channel",
    "radio.channel_actions",
    "belief.planner",
    "reward.bits",
    "observation.layout",
    "observation.nearest",
)


def _as_first_released(scenario: Scenario) -> dict[str, Any]:
    """Without the later keys that are at their defaults, so that older checkpoints still resume."""
    stored = scenario_to_dict(scenario)
    settings, defaults = stored["settings"], Settings().model_dump(mode="json")
    for section, key in (later.split(".") for later in _LATER_KEYS):
        if settings[section][key] == defaults[section][key]:
            del settings[section][key]
    stored["settings"] = {name: part for name, part in settings.items() if part != {}}
    return stored


class Course:
    """The checkpoint is written after every round, and the other two files are made from it.

    So wherever a run is stopped, what is kept is the policy of a whole number of rounds.
    """

    def __init__(
        self, learner: Learner | CentralLearner, timesteps: int, files: Files, command: str
    ) -> None:
        self._learner, self._files, self._command = learner, files, command
        self.rounds = math.ceil(timesteps / learner.round_size)
        self._latest: Weights | None = None
        outline = [_as_first_released(learner.scenario), learner.seed, learner.inputs]
        self._run = hashlib.sha256(json.dumps([*outline, asdict(learner.regime)]).encode())

    @property
    def curve(self) -> list[float]:
        return self._latest.arrays[_CURVE].tolist() if self._latest else []

    @property
    def timesteps(self) -> int:
        return len(self.curve) * self._learner.round_size

    def resume(self) -> None:
        path = self._files.checkpoint
        saved = read_weights(path)
        if saved.header.run != self._run.hexdigest():
            raise InputError(
                f"{path} is of another scenario, seed or version. To resume, only --timesteps and "
                f"--threads may change. It was made by: {saved.header.command}"
            )
        if np.ndim(saved.arrays.get(_CURVE, 0)) != 1 or not self._learner.restore(saved.arrays):
            raise damaged(path, "it lacks part of the state of training")
        self._latest = saved

    def train(self) -> Iterator[float]:
        """Play the rounds that are left, and yield each one's success once it is saved."""
        learner = self._learner
        while (number := len(self.curve)) < self.rounds:
            success = learner.play_round(number, self.rounds)
            header = PolicyHeader(
                control=learner.scenario.settings.control,
                inputs=learner.inputs,
                actions=learner.actions,
                layers=len(learner.regime.hidden) + 1,
                timesteps=(number + 1) * learner.round_size,
                command=self._command,
                run=self._run.hexdigest(),
            )
            curve = {_CURVE: np.array([*self.curve, success])}
            self._latest = Weights(header, learner.actor() | learner.state() | curve)
            write_weights(self._files.checkpoint, self._latest)
            yield success

    def save(self) -> bool:
        """Write the policy and the plot. False, with nothing written, if no round has ended."""
        if self._latest is None:
            return False
        write_weights(self._files.policy, self._latest.stripped())
        header = self._latest.header
        title = f"{self._learner.scenario.name}, {header.control} control"
        draw_curve(self._files.plot, title, self.curve, self._learner.round_size)
        return True
