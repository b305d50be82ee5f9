"""The team that acts at random."""

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.teams.description import Description, ShippedTeam


class RandomTeam(ShippedTeam):
    """Each robot takes any allowed action."""

    def __init__(self, name: str, control: str) -> None:
        self.name, self.control = name, control

    def _describe(self) -> Description:
        return Description("none", "each robot's observation", False, ("random", self.control))

    def reset(self, briefing: Briefing, seed: int) -> None:
        self._chance = np.random.default_rng(seed)

    def decide(self, views: Views) -> Decision:
        return Decision((views.masks + self._chance.random(views.masks.shape)).argmax(axis=1))
