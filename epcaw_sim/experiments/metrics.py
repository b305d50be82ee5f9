"""The figures that reports give. A field of the summary has the label and bounds of its entry."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.statistics import Sample, ratio
from epcaw_sim.tracking.fields import FIELDS, OWN_BELIEFS, names_in

_SHARE = (0.0, 1.0)
_UNITS = {1: "", 100: " (%)", 1e-3: " (kbit)"}  # by scale


def _of_field(
    name: str, replicates: Callable[[Sample], Array], scale: float = 1, digits: int = 3
) -> Metric:
    field = FIELDS[name]
    return Metric(name, field.label + _UNITS[scale], replicates, field.bounds, scale, digits)


def mean(name: str, scale: float = 1, digits: int = 3) -> Metric:
    """The mean of a field over the episodes that have it."""
    return _of_field(name, lambda sample: sample.mean(name), scale, digits)


def _pooled(name: str, count: str, scale: float = 1, digits: int = 3) -> Metric:
    """Of a field that is a mean over `count` things: the mean over all episodes' things."""
    return _of_field(name, lambda sample: sample.pooled(name, count), scale, digits)


def users_metric(name: str) -> Metric:
    return Metric(name, name, lambda sample: sample.mean(name), (-math.inf, math.inf), needs=name)


def _per_order(*columns: str) -> Metric:
    """All episodes' plans of some kinds over all their orders; undefined if none was declared."""

    def replicates(sample: Sample) -> Array:
        counts = np.sum([sample.whole_total(column) for column in columns], axis=0)
        return ratio(counts, sample.total("orders") * (sample.total("plans") > 0))

    return Metric(f"{columns[0]}_per_order", FIELDS[columns[0]].label, replicates)


def _share(name: str, of: str) -> Metric:
    def replicates(sample: Sample) -> Array:
        return ratio(sample.whole_total(name), sample.whole_total(of))

    return replace(_of_field(name, replicates, 100, 1), key=f"{name}_share", bounds=_SHARE)


def _split_term(name: str) -> Metric:
    """A mean over only some of the episodes would not add up to the Brier score of them all."""
    return _of_field(name, lambda s: np.where(np.isnan(s.whole_total(name)), np.nan, s.mean(name)))


def ece_of(count: Array, stated: Array, correct: Array) -> Array:
    """From sums by bin, each (replicates, bins)."""
    return ratio(abs(stated - correct).sum(axis=1), count.sum(axis=1))


def pooled_ece(bins: str) -> Callable[[Sample], Array]:
    """One episode's bins are too noisy: a mean of episodes' ECEs is above 0 for any forecaster."""
    return lambda s: ece_of(*(s.total(f"{bins}.{key}") for key in ("count", "stated", "correct")))


def _base_rate(bins: str, count: str) -> Callable[[Sample], Array]:
    """The Brier score of giving everything the share that came true."""

    def replicates(sample: Sample) -> Array:
        rate = ratio(sample.total(f"{bins}.correct").sum(axis=1), sample.total(count))
        return rate * (1 - rate)

    return replicates


SUCCESS = replace(mean("success", scale=100, digits=1), needs="success")
WRONG_RECORDS = mean("wrong_records", scale=100, digits=1)

BRIER, GAP = mean("brier"), mean("gap")
BRIER_SPLIT = tuple(map(_split_term, ("posterior_brier", *OWN_BELIEFS)))
OWN_GAP = BRIER_SPLIT[2]
ECE = replace(_of_field("ece", pooled_ece("belief_bins")), key="pooled_ece")
STATED_SHARE = mean("stated_share", scale=100, digits=0)
FIXED = (
    _pooled("fixed_answered", "fixed_questions", scale=100, digits=0),
    _pooled("fixed_brier", "fixed_questions"),
    _pooled("fixed_own_gap", "fixed_questions"),
    _pooled("fixed_gap", "fixed_questions"),
)

BITS, BITS_RECEIVED = (mean(name, scale=1e-3, digits=1) for name in ("bits", "bits_received"))
HANDOVERS = mean("handovers", digits=1)
RADIO = (BITS, BITS_RECEIVED, HANDOVERS)
RADIO_NOTE = (
    "A broadcast is sent once, and received by each robot that hears it. A handover tells a peer "
    "an item and a zone, and costs no bits unless radio.handovers is on. All three are for an "
    "episode."
)

OVERCONFIDENCE = mean("overconfidence")
PLAN_BRIER = replace(_pooled("plan_brier", "plans"), key="pooled_plan_brier")
BASE_RATE_BRIER = Metric(
    "base_rate_brier", "Base-rate Brier", _base_rate("plan_bins", "plans"), _SHARE
)
PLAN_SKILL = Metric(
    "plan_skill",
    "Skill",
    lambda s: 1 - ratio(PLAN_BRIER.replicates(s), BASE_RATE_BRIER.replicates(s)),
    (-math.inf, 1),
)
SKILL_NOTE = (
    "The base-rate forecast gives every plan the team's own overall success rate, known in "
    "hindsight. Skill is 1 − plan Brier / base-rate Brier: above 0 beats that forecast."
)
LOSSES = tuple(_pooled(name, "first_plans_judged") for name in names_in("losses"))
MISJUDGED = (
    _share("miscalibrated_plans", of="plans"),
    _share("masked_plans", of="miscalibrated_plans"),
    _share("recurrent_plans", of="plans"),
)
SEARCHES = (_per_order("confident_failures"), _per_order("honest_searches"))

EPISTEMIC = tuple(_per_order(f"epistemic_{kind}") for kind in ("outdated", "resources", "time"))
PEER, EXECUTION = _per_order("epistemic_peer"), _per_order("failed_execution")
CAUSES = (
    *EPISTEMIC,
    _per_order("epistemic_identity"),
    PEER,
    EXECUTION,
    _per_order("failed_communication"),
    _per_order("failed_coordination"),
)
EXPLANATIONS = tuple(map(_per_order, names_in("explanations")))
FAILURES = replace(
    _per_order(*names_in("causes")), key="failures_per_order", label="Failures per order"
)

STATEMENTS = (
    mean("statements", digits=1),
    *(
        replace(_pooled(f"statement_{name}", "statements"), key=f"pooled_statement_{name}")
        for name in ("own_gap", "gap", "excess", "brier", "posterior_brier")
    ),
    Metric(
        "statement_base_rate_brier",
        "Base-rate Brier",
        _base_rate("statement_bins", "statements"),
        _SHARE,
    ),
)

LEARNED = (SUCCESS, FAILURES, OVERCONFIDENCE, ECE)
# No report shows these three. They are rows of summary.csv that programs may read.
_EPISODE_ECE, _RECALIBRABLE = mean("ece"), mean("miscalibration")
_REST_OF_GAP = Metric("information_lost", "", lambda s: s.mean("gap") - s.mean("miscalibration"))
ALL = (
    *(SUCCESS, FAILURES, OVERCONFIDENCE, BRIER, GAP, _EPISODE_ECE, BITS, WRONG_RECORDS),
    *(PLAN_BRIER, BASE_RATE_BRIER, PLAN_SKILL, BRIER_SPLIT[0], _REST_OF_GAP, _RECALIBRABLE),
    *(*CAUSES, *EXPLANATIONS, *BRIER_SPLIT[1:], ECE, STATED_SHARE, *FIXED, *STATEMENTS),
    *(*LOSSES, *MISJUDGED, *SEARCHES, BITS_RECEIVED, HANDOVERS),
)
