"""What the robots know, as compiled code takes it."""

from typing import NamedTuple

from epcaw_sim.core.arrays import Array


class Knowledge(NamedTuple):
    """The arrays behind Views, which are read-only to a team."""

    robots: Array  # (robots,) ROBOT
    plans: Array  # (robots,) PLAN
    ledger: Array  # (facts,) RECORD
    masks: Array  # (robots, actions)
    beliefs: Array  # (robots, vector)
    models: Array  # (robots,) MODEL
    sightings: Array  # (robots, facts) SIGHTING
    absences: Array  # (robots, vector) ABSENCE
