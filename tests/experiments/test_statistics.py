import numpy as np
import pytest
from scipy import stats

from epcaw_sim import calibration
from epcaw_sim.experiments import metrics
from epcaw_sim.experiments.statistics import Estimate, Sample
from epcaw_sim.tracking.fields import FIELDS


def sample(units=None, **columns):
    """A flat column has one episode in each unit."""
    arrays = {name: np.array(values, float) for name, values in columns.items()}
    arrays = {name: a[:, None] if a.ndim == 1 else a for name, a in arrays.items()}
    count = len(next(iter(arrays.values())))
    return Sample(np.arange(count) if units is None else np.array(units), arrays)


def t_interval(values):
    return (np.mean(values), *stats.ttest_1samp(values, 0).confidence_interval())


@pytest.fixture
def chance():
    return np.random.default_rng(0)


@pytest.mark.parametrize("count", [2, 5, 100])
def test_a_mean_has_students_interval(chance, count):
    values = 0.5 + 0.01 * chance.random(count)
    assert metrics.SUCCESS.of(sample(success=values)) == pytest.approx(t_interval(values))


def test_a_gain_has_the_paired_interval(chance):
    base = chance.random(30)
    better = base + chance.normal(0.05, 0.01, 30)
    found = metrics.SUCCESS.gain([sample(success=better)], [sample(success=base)])
    assert found[1:] == pytest.approx(stats.ttest_rel(better, base).confidence_interval())


def test_a_gain_uses_only_the_seeds_that_both_teams_finished():
    ours, theirs = sample([0, 1, 3], success=[0.5, 0.7, 0.9]), sample(success=[0.4, 0.5, 0, 0.6])
    assert metrics.SUCCESS.gain([ours], [theirs]) == pytest.approx(t_interval([0.1, 0.2, 0.3]))


def test_a_mean_over_tasks_keeps_each_seeds_tasks_together(chance):
    ours, theirs = chance.random((2, 3, 20))
    found = metrics.SUCCESS.gain(*([sample(success=s) for s in team] for team in (ours, theirs)))
    assert found == pytest.approx(t_interval((ours - theirs).mean(axis=0)))


def test_a_sequence_is_resampled_whole(chance):
    values = 0.4 + 0.2 * chance.random((6, 1)) + 0.01 * chance.random((6, 20))
    sequences = sample(success=values)
    assert metrics.SUCCESS.of(sequences) == pytest.approx(t_interval(values.mean(axis=1)))
    late = sequences.at(slice(15, 20))
    assert metrics.SUCCESS.of(late) == pytest.approx(t_interval(values[:, 15:].mean(axis=1)))


def test_a_reduction_per_order_agrees_with_the_bootstrap(chance):
    orders = chance.integers(20, 60, 400)
    before = chance.poisson(orders * chance.uniform(0.5, 1.5, 400))
    after = chance.binomial(before, 0.6)
    ours, theirs = (sample(epistemic_time=n, orders=orders, plans=orders) for n in (after, before))
    found = metrics.EPISTEMIC[2].reduction([ours], [theirs])
    expected = stats.bootstrap(
        (after, before), lambda a, b, axis: 1 - a.sum(axis) / b.sum(axis), paired=True, rng=chance
    ).confidence_interval
    assert found.value == pytest.approx(1 - after.sum() / before.sum())
    assert found[1:] == pytest.approx(expected, abs=0.05 * (expected.high - expected.low))


def test_intervals_of_a_rate_cover_its_true_value_95_times_in_100(chance):
    covered = 0
    for _ in range(2000):
        orders = chance.integers(20, 60, 12)
        failed = chance.poisson(0.5 * orders)
        found = metrics.EPISTEMIC[2].of(sample(epistemic_time=failed, orders=orders, plans=orders))
        covered += found.low <= 0.5 <= found.high
    assert covered / 2000 == pytest.approx(0.95, abs=0.015)


def test_plan_scores_pool_every_plan_of_every_episode(chance):
    stated = [chance.random(count) for count in (5, 40, 17)]
    outcomes = [chance.random(len(each)) < each for each in stated]
    briers = [np.mean((p - y) ** 2) for p, y in zip(stated, outcomes, strict=True)]
    plans = sample(
        plans=[*map(len, stated), 0],
        plan_brier=[*briers, np.nan],
        **{"plan_bins.correct": [[[won, 0]] for won in (*map(sum, outcomes), 0)]},
    )
    expected = calibration.score(np.concatenate(stated), np.concatenate(outcomes))
    assert metrics.PLAN_BRIER.of(plans).value == pytest.approx(expected.brier)
    assert metrics.BASE_RATE_BRIER.of(plans).value == pytest.approx(expected.uncertainty)
    skill = 1 - expected.brier / expected.uncertainty
    assert metrics.PLAN_SKILL.of(plans).value == pytest.approx(skill)


def test_episodes_without_a_figure_stay_out_of_its_mean():
    assert metrics.OVERCONFIDENCE.of(sample(overconfidence=[0.1, np.nan, 0.3])).value == 0.2


def test_a_team_that_declares_no_plans_is_not_credited_with_no_failures():
    silent = sample(epistemic_time=[0, 0], orders=[5, 5], plans=[0, 0])
    assert metrics.EPISTEMIC[2].value_text(silent) == "n/a"


def test_the_interval_of_a_share_stays_between_0_and_1():
    assert metrics.SUCCESS.of(sample(success=[0, 1, 1]))[1:] == (0, 1)


def test_one_episode_gives_a_value_and_no_interval():
    assert metrics.SUCCESS.text(metrics.SUCCESS.of(sample(success=[0.25]))) == "25.0"


def test_teams_with_no_seed_in_common_have_no_gain():
    found = metrics.SUCCESS.gain([sample([0], success=[1])], [sample([1], success=[0])])
    assert metrics.SUCCESS.text(found) == "n/a"


def test_a_gain_is_written_in_points_with_its_sign():
    found = Estimate(0.0975, -0.00001, 0.2)
    assert metrics.SUCCESS.text(found, signed=True) == "+9.8 [0.0, 20.0]"


def test_a_fields_metric_has_the_label_and_bounds_of_its_entry():
    shown = [metric for metric in metrics.ALL if metric.key in FIELDS]
    assert {"own_gap", "lost_to_luck", "fixed_brier"} <= {metric.key for metric in shown}
    for metric in shown:
        assert metric.label.startswith(FIELDS[metric.key].label)
        assert metric.bounds == FIELDS[metric.key].bounds


def test_ece_is_that_of_all_episodes_guesses_together(chance):
    stated = chance.random((40, 50))
    right = chance.random(stated.shape) < stated
    columns = {
        f"belief_bins.{name}": [
            [np.histogram(each, 10, (0, 1), weights=weight)[0]]
            for each, weight in zip(stated, weights, strict=True)
        ]
        for name, weights in (
            ("count", 1 + 0 * stated),
            ("stated", stated),
            ("correct", 1.0 * right),
        )
    }
    found = metrics.ECE.of(sample(**columns)).value
    assert found == pytest.approx(calibration.score(stated.ravel(), right.ravel()).ece)
    assert (
        found
        < np.mean([calibration.score(*each).ece for each in zip(stated, right, strict=True)]) / 3
    )


def test_a_figure_that_is_unfair_in_some_episodes_is_not_taken_from_the_rest():
    some = sample(
        own_gap=[0.1, np.nan],
        fixed_own_gap=[0.1, np.nan],
        fixed_questions=[4, 4],
        miscalibrated_plans=[1, np.nan],
        plans=[5, 5],
    )
    shown = (metrics.OWN_GAP, metrics.FIXED[2], metrics.MISJUDGED[0])
    assert [metric.value_text(some) for metric in shown] == ["n/a"] * 3


@pytest.mark.parametrize(
    ("gains", "words"),
    [
        ([0.1, 0.11, 0.12, 0.1, 0.11], "]"),
        ([-0.1, -0.11, -0.12, -0.1, -0.11], "]"),
        ([0.1, -0.1, 0.2, -0.1, 0.1], "] inconclusive"),
        ([0.1, 0.11, 0.12, 0.1], "] inconclusive: too few seeds"),
        ([0.1], "+10.0 inconclusive: too few seeds"),
    ],
)
def test_a_difference_says_when_it_is_inconclusive(gains, words):
    ours, theirs = sample(success=0.5 + np.array(gains)), sample(success=[0.5] * 9)
    assert metrics.SUCCESS.gain_text([ours], [theirs]).endswith(words)
    assert metrics.SUCCESS.reduction_text([ours], [theirs]).endswith(words.split("0")[-1])
