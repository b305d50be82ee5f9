"""The rules of the world that have been corrected, by which an older log may no longer verify."""

import re
from collections.abc import Callable
from typing import NamedTuple

from epcaw_sim.engine.simulation import Simulation


class Correction(NamedTuple):
    version: str  # the first that has it
    what: str
    bears_on: Callable[[Simulation], bool]  # given the episode at its reset


def is_older(version: str, than: str) -> bool:
    """A version that can't be read is older than none."""
    one, other = ([int(part) for part in re.findall(r"\d+", text)[:3]] for text in (version, than))
    return bool(one) and one < other


def _has_overdue_records(simulation: Simulation) -> bool:
    periods = simulation.site.kinds["count_every"][simulation.site.facts["kind"]]
    return bool(((periods > 0) & (-simulation.state.world.ledger["step"][0] >= periods)).any())


CORRECTIONS = (
    Correction(
        "0.2.0",
        "records that are overdue at step 0 are counted over one period, and not all at step 1",
        _has_overdue_records,
    ),
)
