"""Where a team states nothing, the built-in filter is scored. Those figures are not the team's."""

from collections.abc import Iterator, Set

import numpy as np

from epcaw_sim.experiments.statistics import Sample
from epcaw_sim.tracking.fields import names_in

# Each names columns, or tables of bins. The posterior's score and the missing information are
# absent, because they follow from the evidence that a team gathers, whatever it believes.
_BELIEFS = (
    *("brier", "own_gap", "brier_remainder", "gap", "miscalibration", "ece"),
    *("belief_bins", "curve"),
)
_ANSWERS = ("fixed_brier", "fixed_own_gap", "fixed_gap")
_PROBABILITIES = ("overconfidence", "plan_brier", "plan_bins")
_ASSUMPTIONS = (*names_in("misjudged plans"), "collective_errors")


def borrowed(sample: Sample, belief_sources: Set[str], fixed_sources: Set[str]) -> set[str]:
    """The columns that are in whole or part the filter's, for a team that doesn't act on it."""
    names = set(_borrowed(sample, belief_sources, fixed_sources))
    return {column for column in sample.columns if column.partition(".")[0] in names}


def _borrowed(sample: Sample, belief_sources: Set[str], fixed_sources: Set[str]) -> Iterator[str]:
    scored = sample.column("belief_bins.count").sum(axis=-1) > 0
    if belief_sources != {"stated"} or (scored & (sample.column("stated_share") < 1)).any():
        yield from _BELIEFS
    if fixed_sources != {"stated"}:
        yield from _ANSWERS
    # Plans with assumptions that no one stated are the planner's offers, under plans control.
    if sample.count("assumptions") and not sample.count("statements"):
        yield from _ASSUMPTIONS
        silent = np.isnan(sample.column("confidence_brier")) & (sample.column("plans") > 0)
        # Episodes with no fixed questions date from when a plan kept the planner's probability.
        if silent.any() or not fixed_sources:
            yield from _PROBABILITIES
