"""What the folder of a study offers, under the name STUDY."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.report import Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.work import Meter


class Study(NamedTuple):
    designs: Callable[[bool], Sequence[Design]]  # given whether the run is a quick one
    report: Callable[[Results], Report]  # may count on every cell having results
    meter: Callable[[], Meter] | None = None  # for figures that the summary lacks
