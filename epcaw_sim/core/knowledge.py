"""What the robots know, as compiled code takes it."""

from typing import Annotated

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.facts import ABSENCE, MODEL, RECORD, SIGHTING
from epcaw_sim.core.plan_record import PLAN
from epcaw_sim.core.robots import ROBOT
from epcaw_sim.jit.bundles import Bundle


class Knowledge(Bundle):
    """The arrays behind Views, which are read-only to a team."""

    robots: Annotated[Array, ROBOT, "robots"]
    plans: Annotated[Array, PLAN, "robots"]
    ledger: Annotated[Array, RECORD, "facts"]
    masks: Annotated[Array, "i1", "robots, actions"]
    beliefs: Annotated[Array, "f4", "robots, vector"]
    models: Annotated[Array, MODEL, "robots"]
    sightings: Annotated[Array, SIGHTING, "robots, facts"]
    absences: Annotated[Array, ABSENCE, "robots, vector"]
