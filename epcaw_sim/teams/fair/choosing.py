"""The fair reference under `plans` control. It keeps nothing from one step to the next."""

from collections.abc import Mapping

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.choices import ACTIVITIES, Choice
from epcaw_sim.teams.inputs import gather

_PREFERRED = np.array([Choice.ASK, Choice.PLAN, Choice.CHARGE, Choice.VERIFY, Choice.CONTINUE])
_SINCE_ASKED = ACTIVITIES.index("since_asked")
_FRESH = 0.2  # the share of an order's time for which its peers' answers will do


def choose(observation: Mapping[str, Array], slices: Mapping[str, slice]) -> Array:
    """Ask, unless it has an offer and fresh answers. Else take the best offer, charge, or scout.

    Leading axes, of worlds or robots, are kept.
    """
    allowed = observation["action_mask"].astype(np.bool_)
    stale = gather(observation, slices, ["activity"])[..., _SINCE_ASKED] > _FRESH
    allowed[..., Choice.ASK] &= stale | ~allowed[..., Choice.PLAN]
    return _PREFERRED[allowed[..., _PREFERRED].argmax(axis=-1)]
