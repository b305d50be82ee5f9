"""How well stated probabilities of binary events match what happened."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import isotonic_regression

__all__ = ["Bin", "Score", "score"]

_MAX_BINS = 100_000
_LEAST_PROBABILITY = float(np.finfo(np.float64).eps)


@dataclass(frozen=True)
class Bin:
    """The statements from `low` up to `high`. Only the last bin includes its `high`."""

    low: float
    high: float
    count: int
    confidence: float  # mean stated probability; NaN if the bin is empty
    frequency: float  # share of the events that happened; NaN if the bin is empty


@dataclass(frozen=True)
class Score:
    """`brier` is `miscalibration - discrimination + uncertainty`."""

    brier: float
    log_loss: float  # nats; a certain statement that was wrong costs about 36, not infinity
    ece: float  # mean distance from a bin's confidence to its frequency, weighted by count
    miscalibration: float  # the Brier score that isotonic recalibration would save
    discrimination: float  # what recalibrated statements gain over stating the base rate
    uncertainty: float  # the Brier score of stating the base rate
    bins: tuple[Bin, ...]  # all of them, empty or not


def score(probabilities: ArrayLike, outcomes: ArrayLike, bins: int = 10) -> Score:
    """Score probabilities against outcomes of the same shape, each 0 or 1.

    The split of the Brier score is the CORP one of Dimitriadis, Gneiting and Jordan (PNAS, 2021).
    It uses no bins: `bins` equal intervals serve only `ece` and the reliability table. A value on
    an edge is in the bin that starts there, and float32 values meet edges rounded to float32.
    """
    stated, happened = _checked(probabilities, outcomes)
    if isinstance(bins, bool) or not isinstance(bins, int | np.integer) or bins < 1:
        raise ValueError(f"bins must be a whole number of at least 1, not {bins!r}.")
    if bins > _MAX_BINS:
        raise ValueError(f"bins must be at most {_MAX_BINS:,}, not {bins:,}.")
    # A float32 0.29 is under the float64 0.29, but on the edge in its own precision.
    precision = np.float32 if np.asarray(probabilities).dtype == np.float32 else np.float64
    lows = (np.arange(bins) / bins).astype(precision)
    index = np.searchsorted(lows, stated, side="right") - 1
    count = np.bincount(index, minlength=bins)
    confidence_sum = np.bincount(index, stated, bins)
    correct_sum = np.bincount(index, happened, bins)

    brier = _brier(stated, happened)
    recalibrated = _brier(_recalibrate(stated, happened), happened)
    uncertainty = _brier(happened.mean(), happened)
    given_to_outcome = np.where(happened == 1, stated, 1 - stated)
    return Score(
        brier=brier,
        log_loss=abs(float(np.log(np.maximum(given_to_outcome, _LEAST_PROBABILITY)).mean())),
        ece=ece_of_bins(count, confidence_sum, correct_sum),
        # Neither can be negative, except by rounding.
        miscalibration=max(0.0, brier - recalibrated),
        discrimination=max(0.0, uncertainty - recalibrated),
        uncertainty=uncertainty,
        bins=_table(count, confidence_sum, correct_sum),
    )


def ece_of_bins(count: ArrayLike, confidence_sum: ArrayLike, correct_sum: ArrayLike) -> float:
    """Expected calibration error from each bin's totals; 0 if every bin is empty."""
    total = np.sum(np.asarray(count))
    return float(np.abs(np.subtract(confidence_sum, correct_sum)).sum() / total) if total else 0.0


def _brier(stated: NDArray[np.float64] | float, happened: NDArray[np.float64]) -> float:
    return float(np.mean((stated - happened) ** 2))


def _recalibrate(stated: NDArray[np.float64], happened: NDArray[np.float64]) -> NDArray[np.float64]:
    """The best non-decreasing function of the statements. Equal statements get equal values."""
    _, group, sizes = np.unique(stated, return_inverse=True, return_counts=True)
    return isotonic_regression(np.bincount(group, happened) / sizes, weights=sizes).x[group]


def _table(count: NDArray, confidence_sum: NDArray, correct_sum: NDArray) -> tuple[Bin, ...]:
    bins = len(count)
    divisor = np.where(count > 0, count, np.nan)
    confidence, frequency = confidence_sum / divisor, correct_sum / divisor
    return tuple(
        Bin(i / bins, (i + 1) / bins, int(count[i]), float(confidence[i]), float(frequency[i]))
        for i in range(bins)
    )


def _checked(
    probabilities: ArrayLike, outcomes: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    stated, happened = _numbers(probabilities, "probabilities"), _numbers(outcomes, "outcomes")
    if stated.shape != happened.shape:
        raise ValueError(
            f"probabilities and outcomes must have one shape, not {stated.shape} and "
            f"{happened.shape}."
        )
    if stated.size == 0:
        raise ValueError("There is nothing to score: probabilities and outcomes are empty.")
    stated, happened = stated.ravel(), happened.ravel()
    for rule, values, valid in (
        ("probabilities must be from 0 to 1", stated, (stated >= 0) & (stated <= 1)),
        ("outcomes must be 0 or 1", happened, (happened == 0) | (happened == 1)),
    ):
        if not valid.all():
            first = valid.argmin()
            raise ValueError(f"{rule}, but the one at index {first} is {values[first]}.")
    return stated, happened


def _numbers(values: ArrayLike, name: str) -> NDArray[np.float64]:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers: {error}.") from None
