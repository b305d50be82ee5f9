"""What `epcaw study peers` plays."""

from dataclasses import replace
from typing import Any

import numpy as np

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant

TASK = "delegation"
SPREADS = (0.2, 0.45, 0.7, 0.98)  # from the best level's chance of a slip to the worst's


def _solo(name: str, **partners: Any) -> Entrant:
    return Entrant("solo", name, {"partners": partners})


GREEDY, BANDIT = _solo("greedy", choice="greedy"), _solo("bandit", choice="bandit")
_OTHERS = (
    _solo("fixed", choice="fixed"),
    _solo("random", choice="random"),
    _solo("bandit, no bonus", choice="bandit", exploration=0),
    _solo("bandit, no answers", choice="bandit", answers=False),
)


def designs(quick: bool) -> list[Design]:
    """The widest spread is the scenario's own, so those episodes are played once."""
    slips = [np.linspace(0.5 - at / 2, 0.5 + at / 2, 8).round(4).tolist() for at in SPREADS]
    full = [
        Design([TASK], [GREEDY, BANDIT], 100, part="choice"),
        Design([TASK], _OTHERS, 40, part="choice"),
        Design([TASK], [GREEDY, BANDIT], 40, vary={"skill.slip": slips}, part="spread"),
    ]
    return (
        [replace(design, episodes=3, overrides={"steps": 1000}) for design in full]
        if quick
        else full
    )
