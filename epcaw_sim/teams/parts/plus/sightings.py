"""What the parts share: a sighting as a robot notes it, and the chance that it still holds."""

from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.site import Site
from epcaw_sim.jit.decorators import inner

PLUS = "epcaw-plus"

NOTED = fields(value="i2", source="i2", step="i4")


def new_notes(site: Site, robots: int) -> Array:
    """(robots, facts) NOTED, all blank."""
    notes = np.zeros((robots, len(site.facts)), NOTED)
    notes[...] = NONE, NONE, NONE
    return notes


@inner
def stands(noted: Record, record: Record) -> bool:
    """False if there is no sighting, or if it was of the item that has since been replaced."""
    return noted.value != NONE and noted.step >= record.since


@inner
def still_holds(site: Site, model: Record, fact: Any, noted: Record, step: Any) -> float:
    kind = site.facts[fact].kind
    stays = (1 - model.hazard[kind, noted.value]) ** (1.0 * abs(step - noted.step))
    return stays + (1 - stays) * site.kinds[kind].prior[noted.value]
