"""A figure that is pooled over episodes: how it is estimated, compared and written."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments.statistics import Estimate, Sample, estimate, paired, ratio

FEWEST_UNITS = 5  # with fewer, an interval rests on little but the assumption of a normal spread


@dataclass(frozen=True)
class Metric:
    key: str  # in summary.csv
    label: str
    replicates: Callable[[Sample], Array]
    bounds: tuple[float, float] = (0.0, math.inf)  # an interval is cut off at these
    scale: float = 1  # 100 shows a share as per cent
    digits: int = 3
    needs: str | None = None  # a column, without which an episode is left out of every comparison

    def paired(self, *samples: Sample) -> list[Sample]:
        """Each with only the units that count in all."""
        return paired(*(each.having(self.needs) if self.needs else each for each in samples))

    def of(self, *samples: Sample) -> Estimate:
        """With several samples, such as one for each task, the mean of their values."""
        return estimate(self._averaged(self.paired(*samples)), self.bounds)

    def gain(self, samples: Sequence[Sample], baselines: Sequence[Sample]) -> Estimate:
        """The difference on the seeds that all have."""
        ours, theirs = self._both(samples, baselines)
        span = self.bounds[1] - self.bounds[0]
        return estimate(ours - theirs, (-span, span))

    def reduction(self, samples: Sequence[Sample], baselines: Sequence[Sample]) -> Estimate:
        """The share of the baselines' value that is gone."""
        ours, theirs = self._both(samples, baselines)
        return estimate(1 - ratio(ours, theirs), (-math.inf, 1))

    def combined(self, formula: Callable[..., Array], *samples: Sample) -> Estimate:
        """A formula of the samples' values, on the seeds that all have."""
        return estimate(formula(*map(self.replicates, self.paired(*samples))))

    def is_known(self, sample: Sample) -> bool:
        return not math.isnan(self.replicates(sample)[0])

    def shown(self, found: Estimate) -> Estimate:
        """In the unit of its label."""
        return Estimate(*(self.scale * number for number in found))

    def text(self, found: Estimate, signed: bool = False) -> str:
        return written(found, self.scale, self.digits, signed)

    def value_text(self, *samples: Sample) -> str:
        """Without its interval."""
        return self.text(self.of(*samples)._replace(low=math.nan))

    def gain_text(self, samples: Sequence[Sample], baselines: Sequence[Sample]) -> str:
        return self.difference_text(self.gain(samples, baselines), *samples, *baselines)

    def difference_text(self, found: Estimate, *samples: Sample) -> str:
        """Of any difference between these samples. It says so if it is inconclusive."""
        return self.text(found, signed=True) + self._doubt(found, samples)

    def reduction_text(self, samples: Sequence[Sample], baselines: Sequence[Sample]) -> str:
        """In per cent."""
        found = self.reduction(samples, baselines)
        return written(found, 100, 0) + self._doubt(found, [*samples, *baselines])

    def _doubt(self, found: Estimate, samples: Sequence[Sample]) -> str:
        if math.isnan(found.value):
            return ""
        if len(self.paired(*samples)[0].units) < FEWEST_UNITS:
            return " inconclusive: too few seeds"
        return "" if found.low > 0 or found.high < 0 else " inconclusive"

    def _both(self, samples: Sequence[Sample], baselines: Sequence[Sample]) -> tuple[Array, Array]:
        common = self.paired(*samples, *baselines)
        return self._averaged(common[: len(samples)]), self._averaged(common[len(samples) :])

    def _averaged(self, samples: Sequence[Sample]) -> Array:
        return np.mean([self.replicates(sample) for sample in samples], axis=0)


def written(found: Estimate, scale: float, digits: int, signed: bool = False) -> str:
    """Such as `+9.8 [7.1, 12.5]`. An interval that is undefined is left out."""
    if math.isnan(found.value):
        return "n/a"
    value, low, high = (scale * number for number in found)
    text = f"{value:{'+' * signed}z,.{digits}f}"
    return text if math.isnan(low) else f"{text} [{low:z,.{digits}f}, {high:z,.{digits}f}]"
