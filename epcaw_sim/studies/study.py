"""What the folder of a study offers, under the name STUDY."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.report import Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.work import Meter


class Study(NamedTuple):
    designs: Callable[[bool], Sequence[Design]]  # given whether the run is a quick one
    report: Callable[[Results], Report]  # may count on every cell having results
    meter: Callable[[], Meter] | None = None  # for figures that the summary lacks


def shortened(design: Design) -> Design:
    """For a quick run: three short episodes, or three short sequences of them."""
    sequence = min(4, design.sequence)
    overrides = {**design.overrides, "steps": 300}
    return replace(design, episodes=3 * sequence, sequence=sequence, overrides=overrides)
