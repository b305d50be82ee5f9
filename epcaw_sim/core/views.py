"""What a team is given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.facts import kind_named
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.radio import Radio
from epcaw_sim.core.robots import ROBOT
from epcaw_sim.core.site import Site, block, facts_of
from epcaw_sim.core.supervisor import Supervisor

# A reward may hold a score against the truth.
_PUBLIC = np.dtype((np.record, ROBOT[[name for name in ROBOT.names or () if name != "reward"]]))


@dataclass(frozen=True, eq=False)
class Briefing:
    """What every robot knows before an episode starts."""

    robots: int
    steps: int
    zones: tuple[str, ...]
    products: tuple[str, ...]
    facts: tuple[str, ...]  # each fact's name; the first are the items
    outsiders: tuple[int, ...]  # robots that are not the team's: their actions are ignored
    _site: Site
    _model: Record  # MODEL that every robot starts with


@dataclass(frozen=True, eq=False)
class Views:
    """What the robots know now. The arrays are read-only and live: copy what you keep.

    Robots, plans and records are public. Row r of a belief, and evidence with robot r, is that
    robot's alone until it is sent.
    """

    step: int
    masks: Array  # (robots, actions): 1 for each action that is allowed
    evidence: Array  # what was sensed or posted to the ledger in the last step
    radio: Radio
    supervisor: Supervisor
    _site: Site
    _knowledge: Knowledge
    _observe: Callable[[], list[dict[str, Array]]]

    @property
    def robots(self) -> Array:
        """Each robot's cell, battery, strong, outcome, load, order, product, dock and deadline."""
        return self._knowledge.robots.view(_PUBLIC)

    def observations(self) -> list[dict[str, Array]]:
        """Each robot's observation, as the PettingZoo environment gives it."""
        return self._observe()

    def beliefs(self, kind: str = "stock") -> Array:
        """(robots, facts, values)"""
        return block(self._site, self._knowledge.beliefs, kind_named(kind))

    def records(self, kind: str = "stock") -> Array:
        """The ledger: each fact's claimed value, the step of its count, and who has reserved it."""
        return self._knowledge.ledger[facts_of(self._site, kind_named(kind))]
