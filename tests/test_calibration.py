import csv
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epcaw_sim.calibration import ece_of_bins, score


@pytest.mark.parametrize(
    ("column", "expected"),
    [("EMOS", (0.2320, 0.0183, 0.0305, 0.2442)), ("ENS", (0.2662, 0.0661, 0.0441, 0.2442))],
)
def test_the_niamey_rain_forecasts_get_their_known_split(shared_data, column, expected):
    with (shared_data / "forecasts" / "precip_Niamey_2016.csv").open() as file:
        rows = list(csv.DictReader(file))
    result = score([float(row[column]) for row in rows], [int(row["obs"]) for row in rows])
    split = (result.brier, result.miscalibration, result.discrimination, result.uncertainty)
    assert split == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("levels", [7, 100_003])
def test_scores_agree_with_scikit_learn_with_and_without_ties(optional_module, levels):
    metrics = optional_module("sklearn.metrics")
    rng = np.random.default_rng(0)
    stated = rng.integers(0, levels + 1, 2000) / levels
    happened = rng.random(2000) < 0.1 + 0.7 * stated**2
    result = score(stated, happened)
    assert result.brier == pytest.approx(metrics.brier_score_loss(happened, stated))
    assert result.log_loss == pytest.approx(metrics.log_loss(happened, stated))

    fitted = (
        optional_module("sklearn.isotonic").IsotonicRegression().fit_transform(stated, happened)
    )
    recalibrated = metrics.brier_score_loss(happened, fitted)
    assert result.miscalibration == pytest.approx(result.brier - recalibrated)

    curve = optional_module("sklearn.calibration").calibration_curve(happened, stated, n_bins=10)
    filled = [(one.frequency, one.confidence) for one in result.bins if one.count]
    np.testing.assert_allclose(np.transpose(filled), curve)


def test_ece_weights_each_bin_by_its_count():
    assert score([0.9, 0.9, 0.9, 0.2], [1, 1, 0, 0]).ece == pytest.approx(0.75 * 0.7 / 3 + 0.05)
    assert ece_of_bins([3, 0, 1], [2.7, 0, 0.2], [2, 0, 0]) == pytest.approx(0.225)
    assert ece_of_bins([0, 0], [0, 0], [0, 0]) == 0


def test_0_and_1_fall_in_the_end_bins_and_empty_bins_are_kept():
    result = score([0, 0.5, 1, 1], [1, 1, 0, 1], bins=4)
    assert [one.count for one in result.bins] == [1, 0, 1, 2]
    assert (result.bins[1].low, result.bins[1].high) == (0.25, 0.5)
    assert math.isnan(result.bins[1].frequency)
    assert math.isfinite(result.log_loss)


def test_a_value_on_an_edge_is_in_the_bin_that_starts_there():
    assert score([0.28, 0.29], [1, 0], bins=100).ece == pytest.approx((0.72 + 0.29) / 2)


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_every_bin_holds_its_low_and_all_that_is_under_its_high(precision):
    for bins in [*range(1, 130), 1000, 10_007]:
        lows = np.array([edge / bins for edge in range(bins)], precision)
        lasts = np.nextafter(np.array([*lows[1:], 1], precision), precision(0))
        for stated in (lows, lasts):
            table = score(stated, np.ones(bins), bins).bins
            assert [one.count for one in table] == [1] * bins
            assert all(one.low <= x < one.high for one, x in zip(table, stated, strict=True))


def test_equal_statements_cannot_discriminate_whatever_their_order():
    result = score([0.75] * 4, [0, 0, 1, 1])
    assert (result.discrimination, result.miscalibration) == (0, 0.25**2)


@given(st.lists(st.tuples(st.floats(0, 1), st.booleans()), min_size=1))
def test_the_split_adds_up_to_the_brier_score(pairs):
    result = score(*zip(*pairs, strict=True))
    total = result.miscalibration - result.discrimination + result.uncertainty
    assert total == pytest.approx(result.brier, abs=1e-12)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([], []), "nothing to score"),
        (([0.5], [0, 1]), "one shape"),
        (([0.5, 50], [0, 1]), "from 0 to 1, but the one at index 1 is 50"),
        (([math.nan], [0]), "from 0 to 1"),
        (([0.5], [0.5]), "outcomes must be 0 or 1"),
        ((["likely"], [0]), "probabilities must be an array of numbers"),
        (([0.5], [1], 0), "bins"),
        (([0.5], [1], 2.5), "bins"),
        (([0.5], [1], 10**12), "bins"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        score(*arguments)
