import numpy as np
import pytest

from epcaw_sim import InputError, calibration, make_team
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.teams.episode import play
from epcaw_sim.tracking.state import BINS, SPLIT_BINS, bin_of
from tests.support import SCAN, WAIT, act, red, staged, started, walk


def by_hand(simulation, kind):
    truth = simulation.truth(kind)
    beliefs = simulation.beliefs(kind)[:, truth >= 0].astype(float)
    happened = np.eye(beliefs.shape[-1])[truth[truth >= 0]]
    return {
        "brier": ((beliefs - happened) ** 2).sum(-1),
        "gap": ((beliefs - simulation.posterior(kind)[truth >= 0]) ** 2).sum(-1),
        "log_loss": -np.log(np.maximum((beliefs * happened).sum(-1), 1e-15)),
        "confidence": beliefs.max(-1),
        "accuracy": beliefs.argmax(-1) == happened.argmax(-1),
    }


def test_every_score_of_every_robot_and_kind_and_the_summary_match_plain_numpy():
    simulation, steps, wrong = started("hard", steps=150), [], []
    for _ in play(simulation, make_team("epcaw")):
        for index, kind in enumerate(KIND_NAMES):
            for name, values in by_hand(simulation, kind).items():
                scored = simulation.scores()[:, index][name]
                assert scored == pytest.approx(values.mean(axis=1), abs=2e-6), (kind, name)
        steps.append(by_hand(simulation, "stock"))
        truth = simulation.truth("stock")
        wrong.append((simulation.views().records()["value"] != truth)[truth >= 0].mean())
    summary = simulation.summary("epcaw")
    for name in ("brier", "gap"):
        assert summary[name] == pytest.approx(np.mean([step[name].mean() for step in steps]))
    pooled = [
        np.concatenate([s[name].ravel() for s in steps]) for name in ("confidence", "accuracy")
    ]
    assert summary["ece"] == pytest.approx(calibration.score(pooled[0].clip(0, 1), pooled[1]).ece)
    assert summary["wrong_records"] == pytest.approx(np.mean(wrong))


def test_the_miscalibration_is_the_part_of_the_gap_that_binning_explains():
    simulation, beliefs, posteriors = started(steps=400), [], []
    for _ in play(simulation, make_team("solo")):
        scored = simulation.truth("stock") >= 0
        beliefs.append(simulation.beliefs("stock")[:, scored].ravel())
        posteriors.append(np.tile(simulation.posterior("stock")[scored].ravel(), 8))
    stated, best = np.concatenate(beliefs), np.concatenate(posteriors)
    bins = np.minimum((stated * 20).astype(int), 19)
    between = np.bincount(bins, stated - best) ** 2 / np.maximum(1, np.bincount(bins))
    expected = between.sum() / (len(stated) / 25)
    assert simulation.summary("")["miscalibration"] == pytest.approx(expected, rel=0.05)


def test_a_robot_with_the_true_model_and_all_the_evidence_has_no_gap():
    model = {"stock.stay": 50, "stock.record_error": 0.1, "robots.recall": 0.8, "stock.drift": 1}
    same = {"belief.stay": 50, "belief.record_error": 0.1, "belief.recall": 0.8}
    simulation = staged([[1, 1]], model | same | {"stock.busy_share": 0, "stock.count_every": 30})
    walk(simulation, *[SCAN, WAIT, WAIT, WAIT] * 25)
    assert simulation.summary("")["gap"] < 1e-10 < simulation.summary("")["brier"]


def test_uniform_stated_beliefs_get_their_analytic_brier_score():
    simulation = started("tiny")
    for _ in range(10):
        act(simulation, WAIT, WAIT, beliefs={"stock": np.full((2, 4, 3), 1 / 3)})
    summary = simulation.summary("")
    assert (summary["belief_source"], summary["brier"]) == ("stated", pytest.approx(2 / 3))


@pytest.mark.parametrize("stated", [np.ones((2, 4, 3)), np.full((4, 3), 1 / 3), np.nan])
def test_stated_beliefs_must_be_distributions_of_the_right_shape(stated):
    with pytest.raises(InputError, match="belief"):
        act(started("tiny"), WAIT, WAIT, beliefs={"stock": stated})


def test_a_confident_false_belief_is_timed_until_its_holder_finds_out():
    simulation = staged([[1, 1]], red("West", "East") | {"belief.recall": 1})
    walk(simulation, *[WAIT] * 7, SCAN)
    summary = simulation.summary("")
    assert (summary["false_beliefs"], summary["false_belief_steps"]) == (1, 7)
    assert summary["false_belief_returns"] == 0


def test_a_false_belief_that_a_wrong_count_brings_back_is_a_return():
    always_wrong = {"stock.record_error": 1, "stock.count_every": 10, "stock.products": ["red"]}
    gullible = {"belief.record_error": 0, "belief.recall": 1}
    simulation = staged([[1, 1]], red("West", "East") | always_wrong | gullible)
    walk(simulation, *([WAIT] * 4 + [SCAN]) * 40)
    assert simulation.summary("")["false_belief_returns"] > 0.2


def test_a_stated_percent_on_an_edge_is_in_the_bin_that_starts_there():
    for bins in (BINS, SPLIT_BINS):
        assert [bin_of(n / 100, bins) for n in range(100)] == [n * bins // 100 for n in range(100)]
