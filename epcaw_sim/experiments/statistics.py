"""Intervals by the jackknife over whole episodes, or whole sequences.

A statistic is held as its replicates: an array whose first entry is its value on all the units,
and whose others leave out one unit each. Arithmetic on the replicates of paired samples gives the
replicates of a gain, a ratio or a mean over tasks.
"""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from epcaw_sim.core.arrays import Array

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """NaN stands for a value that is undefined, and for the interval of a single unit."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Sample:
    """A cell's finished units. NaN in a column is a figure that an episode does not have."""

    units: Array  # (units,) the first seed of each, rising
    columns: Mapping[str, Array]  # each (units, episodes in a unit), or with one more axis of bins

    @property
    def episodes(self) -> int:
        return self.column("success").size

    def column(self, name: str) -> Array:
        """All NaN for a field that no episode has, such as one added after they were played."""
        if name in self.columns:
            return self.columns[name]
        bins = (1,) if "." in name else ()  # as in "curve.count"
        return np.full((*next(iter(self.columns.values())).shape[:2], *bins), np.nan)

    def count(self, column: str) -> int:
        """Of the episodes in which it is above 0."""
        return int((self.column(column) > 0).sum())

    def total(self, column: str) -> Array:
        """NaN if no episode has the figure."""
        values = self.column(column)
        totals = _replicated(np.nansum(values, axis=1))
        return totals * np.nan if np.isnan(values).all() else totals

    def whole_total(self, column: str) -> Array:
        """NaN unless every episode has the figure, since those that lack it are no random few."""
        return _replicated(self.column(column).sum(axis=1))

    def pooled(self, column: str, count: str) -> Array:
        """Of a mean over some things in each episode: the mean over all of them.

        `count` says how many an episode had, in one number or in bins. The result is NaN if an
        episode had some and lacks their mean.
        """
        means, counts = self.column(column), self.column(count)
        counts = np.nan_to_num(counts.sum(axis=2) if counts.ndim > 2 else counts)
        sums = np.where(counts > 0, means * counts, 0)
        return ratio(_replicated(sums.sum(axis=1)), _replicated(counts.sum(axis=1)))

    def without(self, columns: Set[str]) -> "Sample":
        return Sample(self.units, {n: c for n, c in self.columns.items() if n not in columns})

    def having(self, column: str) -> "Sample":
        """Only the units in which some episode has the figure."""
        return self.only(np.count_nonzero(~np.isnan(self.column(column)), axis=1) > 0)

    def only(self, kept: Array) -> "Sample":
        """`kept` is a mask of units."""
        if kept.all():
            return self
        return Sample(self.units[kept], {name: c[kept] for name, c in self.columns.items()})

    def mean(self, column: str) -> Array:
        """Over the episodes that have the figure."""
        present = ~np.isnan(self.column(column))
        return ratio(self.total(column), _replicated(present.sum(axis=1)))

    def at(self, positions: slice) -> "Sample":
        """Only the episodes at these positions in their sequences."""
        return Sample(self.units, {name: c[:, positions] for name, c in self.columns.items()})


def paired(*samples: Sample) -> list[Sample]:
    """Each sample with only the units that all of them have."""
    common = sorted(set.intersection(*(set(sample.units.tolist()) for sample in samples)))
    return [sample.only(np.isin(sample.units, common)) for sample in samples]


def ratio(above: Array, below: Array) -> Array:
    """NaN where `below` is 0."""
    return above / np.where(below == 0, np.nan, below)


def estimate(replicates: Array, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Estimate:
    """With Student's t. For a mean, or a difference of paired means, that is the t interval."""
    return _interval(replicates[0], _margin_over_units(replicates[1:]), bounds)


def over_runs(runs: Array, less: Array | None, bounds: tuple[float, float]) -> Estimate:
    """The interquartile mean of a method's runs, or its difference from that of the runs `less`.

    Each is (runs, replicates), on the same units. Runs share the luck of their units, so their
    spread doesn't show it, and the two margins are added in quadrature.
    """
    methods = [runs] if less is None else [runs, -less]
    if any(np.isnan(method[:, 0]).any() for method in methods):
        return Estimate(np.nan, np.nan, np.nan)
    replicates = np.sum([_middle(method).mean(axis=0) for method in methods], axis=0)
    between = _margin_over_runs([method[:, 0] for method in methods if len(method) > 1])
    return _interval(replicates[0], np.hypot(between, _margin_over_units(replicates[1:])), bounds)


def _middle(runs: Array) -> Array:
    """Without the lowest and the highest quarter, rounded down."""
    cut = len(runs) // 4
    return np.sort(runs, axis=0)[cut : len(runs) - cut]


def _margin_over_runs(methods: Sequence[Array]) -> float:
    """Yuen's, of a trimmed mean or of a difference between two."""
    variance = spread = 0.0
    for values in methods:
        middle = _middle(values)
        winsorized, kept = np.clip(values, middle[0], middle[-1]), len(middle)
        own = len(values) * winsorized.var() / (kept * (kept - 1))
        variance, spread = variance + own, spread + own**2 / (kept - 1)
    return _margin(variance, variance**2 / spread) if spread else 0.0


def _margin_over_units(left_out: Array) -> float:
    freedom = len(left_out) - 1
    return _margin(freedom * left_out.var(), freedom) if freedom > 0 else np.nan


def _margin(variance: float, freedom: float) -> float:
    return np.sqrt(variance) * stdtrit(freedom, (1 + CONFIDENCE) / 2)


def _interval(value: float, margin: float, bounds: tuple[float, float]) -> Estimate:
    low, high = np.clip([value - margin, value + margin], *bounds).tolist()
    return Estimate(float(value), low, high)


def _replicated(by_unit: Array) -> Array:
    total = by_unit.sum(axis=0, keepdims=True)
    return np.concatenate([total, total - by_unit])
