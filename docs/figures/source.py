"""What a source of figures is."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.work import Meter

Rows = Mapping[str, Any]  # what JSON can hold, and `Estimate`s


@dataclass(frozen=True)
class Source:
    name: str  # an identifier, since marks use it
    command: str  # with which a reader gets the same figures
    measure: Callable[[Path], Rows]  # given a folder of its own, which may hold an earlier run
    needs: Sequence[str] = ()  # other people's files, which are copied there from --data
    # If `measure` leaves an experiment in its folder, some episodes are stored to be played again.
    designs: Sequence[Design] = ()
    meter: Callable[[], Meter] | None = None
    replayed: int = 1  # how many of its teams; each costs the tests one episode
