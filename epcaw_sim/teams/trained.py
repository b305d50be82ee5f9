"""The team whose robots share one trained network. It needs only NumPy."""

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.batch import Batch
from epcaw_sim.errors import InputError
from epcaw_sim.teams.description import Description, ShippedTeam
from epcaw_sim.teams.inputs import gather
from epcaw_sim.teams.weights import Weights, best_allowed


class TrainedTeam(ShippedTeam):
    """Each robot draws an allowed action as in training, or if `greedy` takes the likeliest."""

    def __init__(self, name: str, weights: Weights, greedy: bool) -> None:
        self.name, self.control = name, str(weights.header.control)
        self.weights, self.greedy = weights, greedy

    def _describe(self) -> Description:
        settings = list(self.weights.header.inputs), self.greedy
        arrays = dict(self.weights.stripped().arrays)
        return Description("none", "each robot's observation", False, settings, (arrays,))

    def _fit(self, batch: Batch) -> None:
        """Find the parts that it reads in this scenario's observations, or refuse the scenario."""
        header, layout = self.weights.header, batch.layout
        found = layout.sizes
        misfits = [
            f"it reads {size} numbers of {name!r}, and the scenario has {found.get(name, 'none')}"
            for name, size in header.inputs.items()
            if found.get(name) != size
        ]
        if header.actions != batch.choices:
            misfits.append(f"it has {header.actions} actions, and the scenario has {batch.choices}")
        if misfits:
            raise InputError(
                f"The policy {self.name} doesn't fit {batch.scenario.name}: {'; '.join(misfits)}. "
                f"It was made by: {header.command}"
            )
        self._slices = layout.slices

    def reset(self, briefing: Briefing, seed: int) -> None:
        self._chance = np.random.default_rng(seed)

    def decide(self, views: Views) -> Decision:
        observations, names = views.observations(), self.weights.header.inputs
        stacked = {key: np.stack([each[key] for each in observations]) for key in observations[0]}
        logits = self.weights.logits(gather(stacked, self._slices, names))
        chance = None if self.greedy else self._chance
        return Decision(best_allowed(logits, stacked["action_mask"], chance))
