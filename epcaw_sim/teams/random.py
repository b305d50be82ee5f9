"""The team that acts at random."""

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views


class RandomTeam:
    """Each robot takes any allowed action."""

    def __init__(self, name: str, control: str) -> None:
        self.name, self.control = name, control

    def reset(self, briefing: Briefing, seed: int) -> None:
        self._chance = np.random.default_rng(seed)

    def decide(self, views: Views) -> Decision:
        return Decision((views.masks + self._chance.random(views.masks.shape)).argmax(axis=1))
