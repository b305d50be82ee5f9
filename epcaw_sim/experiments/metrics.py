"""The figures that reports give, and how each is computed and written."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments.statistics import Estimate, Sample, estimate, paired, ratio

_SHARE, _COUNT = (0.0, 1.0), (0.0, math.inf)


@dataclass(frozen=True)
class Metric:
    key: str  # in summary.csv
    label: str
    replicates: Callable[[Sample], Array]
    bounds: tuple[float, float] = _COUNT  # an interval is cut off at these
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

    def text(self, found: Estimate, signed: bool = False) -> str:
        return written(found, self.scale, self.digits, signed)

    def value_text(self, *samples: Sample) -> str:
        """Without its interval."""
        return self.text(self.of(*samples)._replace(low=math.nan))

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


def mean(
    column: str, label: str, bounds: tuple[float, float] = _COUNT, scale: float = 1, digits: int = 3
) -> Metric:
    """The mean over episodes of a field of the summary."""
    return Metric(column, label, lambda sample: sample.mean(column), bounds, scale, digits)


def users_metric(name: str) -> Metric:
    return replace(mean(name, name, (-math.inf, math.inf)), needs=name)


def per_order(key: str, label: str, *columns: str) -> Metric:
    """All episodes' failed plans over all their orders; undefined for a team that declares none.

    The columns are summed, and default to `key`.
    """

    def replicates(sample: Sample) -> Array:
        counts = np.sum([sample.total(column) for column in columns or [key]], axis=0)
        return ratio(counts, sample.total("orders") * (sample.total("plans") > 0))

    return Metric(f"{key}_per_order", label, replicates)


def _plan_brier(sample: Sample) -> Array:
    squares = {"squares": sample.column("plan_brier") * sample.column("plans")}
    return ratio(Sample(sample.units, squares).total("squares"), sample.total("plans"))


def _base_rate_brier(sample: Sample) -> Array:
    rate = ratio(sample.total("plan_bins.correct").sum(axis=1), sample.total("plans"))
    return rate * (1 - rate)


SUCCESS = replace(mean("success", "Success (%)", _SHARE, scale=100, digits=1), needs="success")
WRONG_RECORDS = mean("wrong_records", "Wrong records (%)", _SHARE, scale=100, digits=1)
BRIER = mean("brier", "Belief Brier")
GAP = mean("gap", "Gap")
ECE = mean("ece", "Belief ECE", _SHARE)
OVERCONFIDENCE = mean("overconfidence", "Overconfidence", (-1, 1))
BITS = mean("bits", "Radio (kbit)", scale=1e-3, digits=1)
PLAN_BRIER = Metric("pooled_plan_brier", "Plan Brier", _plan_brier, _SHARE)
BASE_RATE_BRIER = Metric("base_rate_brier", "Base-rate Brier", _base_rate_brier, _SHARE)
PLAN_SKILL = Metric(
    "plan_skill",
    "Skill",
    lambda sample: 1 - ratio(_plan_brier(sample), _base_rate_brier(sample)),
    (-math.inf, 1),
)
SKILL_NOTE = (
    "The base-rate forecast gives every plan the team's own overall success rate, known in "
    "hindsight. Skill is 1 − plan Brier / base-rate Brier: above 0 beats that forecast."
)
BRIER_SPLIT = (
    mean("posterior_brier", "irreducible"),
    Metric(
        "information_lost", "information lost", lambda s: s.mean("gap") - s.mean("miscalibration")
    ),
    mean("miscalibration", "miscalibration"),
)
EPISTEMIC = (
    per_order("epistemic_outdated", "outdated information"),
    per_order("epistemic_resources", "resources"),
    per_order("epistemic_time", "time"),
)
_OTHER_CAUSES = ("execution", "communication", "coordination")
CAUSES = (
    *EPISTEMIC,
    per_order("epistemic_identity", "identity"),
    *(per_order(f"failed_{cause}", cause) for cause in _OTHER_CAUSES),
)
EXPLANATIONS = tuple(
    per_order(f"due_to_{reason}", reason.replace("_", " "))
    for reason in ("overconfidence", "missing_information", "bad_luck")
)
FAILURES = per_order(
    "failures", "Failures per order", *(f"failed_{c}" for c in ("epistemic", *_OTHER_CAUSES))
)
HEADLINE = (SUCCESS, FAILURES, OVERCONFIDENCE, BRIER, GAP, ECE, BITS)
LEARNED = (SUCCESS, FAILURES, OVERCONFIDENCE, ECE)
ALL = (
    *HEADLINE,
    WRONG_RECORDS,
    PLAN_BRIER,
    BASE_RATE_BRIER,
    PLAN_SKILL,
    *BRIER_SPLIT,
    *CAUSES,
    *EXPLANATIONS,
)
