"""The fair references as one policy over any number of robots, and as a team."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.batch import Batch
from epcaw_sim.errors import InputError
from epcaw_sim.teams.description import Description, ShippedTeam
from epcaw_sim.teams.fair.choosing import choose
from epcaw_sim.teams.fair.driving import Fetcher

_READ = ("observation", "action_mask", "window", "activity")


class FairPolicy:
    """Maps observations, with any leading axes, to actions. It is told only how to read them."""

    def __init__(self, slices: Mapping[str, slice], control: str, seed: int | None) -> None:
        if control == "cells" and "belief_leads" not in slices:
            raise InputError(
                "Under cells control the fair reference reads the flat observation with its "
                'beliefs. It needs observation.layout = "flat" and observation.belief = true.'
            )
        self._slices, self._control, self._chance = slices, control, np.random.default_rng(seed)
        self._fetchers: dict[tuple[int, ...], Fetcher] = {}

    def __call__(self, observation: Mapping[str, Any]) -> Array:
        parts = {name: np.asarray(observation[name]) for name in _READ if name in observation}
        if self._control == "plans":
            return choose(parts, self._slices)
        actions = np.zeros(parts["action_mask"].shape[:-1], np.int64)
        for robot in np.ndindex(actions.shape):
            own = {name: part[robot] for name, part in parts.items()}
            if robot not in self._fetchers or own["observation"][self._slices["time"]] == 0:
                self._fetchers[robot] = Fetcher(self._slices, *self._chance.spawn(1))
            actions[robot] = self._fetchers[robot].act(own)
        return actions


def fair_policy(env: Any, seed: int | None = None) -> FairPolicy:
    """The fair reference for an environment, as a function from observations to actions.

    An observation may be one robot's, or have leading axes of worlds and robots. Nothing is done
    to the environment. Under `cells` control it remembers what each robot has seen, so give it
    every step's observations, with the robots in the same places.
    """
    plain = getattr(env, "unwrapped", env)
    if not hasattr(plain, "observation_slices"):
        raise InputError(
            "fair_policy needs an environment with observation_slices, such as vector_env's, "
            f"and {type(env).__name__} has none."
        )
    slices = plain.observation_slices
    parts = {*slices, *getattr(plain, "observation_columns", ())}
    return FairPolicy(slices, "plans" if "activity" in parts else "cells", seed)


class FairTeam(ShippedTeam):
    def __init__(self, name: str, control: str) -> None:
        self.name, self.control = name, control

    def _describe(self) -> Description:
        settings = ("fair", self.control)
        return Description("its own", "each robot's observation", False, settings, uses_filter=True)

    def _fit(self, batch: Batch) -> None:
        self._slices = batch.layout.slices
        FairPolicy(self._slices, self.control, None)  # it refuses a layout that it can't read

    def reset(self, briefing: Briefing, seed: int) -> None:
        self._policy = FairPolicy(self._slices, self.control, seed)

    def decide(self, views: Views) -> Decision:
        each = views.observations()
        return Decision(self._policy({key: [own[key] for own in each] for key in each[0]}))
