"""The Brier score's three parts, and what taking a cause away does to each label."""

import numpy as np
import pytest

import epcaw_sim
from benchmarks.own_posterior import measured
from tests.support import NOTHING_HIDDEN, finish, mean_of, started

TRUE_MODEL = {"bias.strength": 0}


def summaries(team, seeds, scenario="logistics", **keys):
    simulation, rows = started(scenario, **keys), []
    for seed in seeds:
        simulation.reset(seed)
        finish(simulation, team)
        rows.append(simulation.summary(team))
    return rows


def mean(rows, field):
    return np.mean([row[field] for row in rows])


def test_each_part_is_the_distance_that_the_manual_gives():
    env = epcaw_sim.parallel_env("tiny", overrides={"steps": 60})
    team, parts = epcaw_sim.make_team("gossip"), []
    env.reset(seed=4)
    while env.agents:
        env.step(env.actions_from(team))
        there = env.truth() >= 0
        own, belief = env.own_posterior()[:, there], env.beliefs()[:, there]
        apart = np.array([belief - own, own - env.posterior()[there]])
        parts.append((apart**2).sum(axis=-1).mean(axis=(1, 2)))
    summary = env.summary()
    assert [summary["own_gap"], summary["missing_information"]] == pytest.approx(
        np.mean(parts, axis=0), rel=1e-4
    )
    named = ("posterior_brier", "missing_information", "own_gap", "brier_remainder")
    assert sum(summary[name] for name in named) == pytest.approx(summary["brier"])


def test_with_one_robot_nothing_is_missing_and_the_remainder_is_sampling_error():
    rows = summaries("solo", range(40), **{"robots.count": 1, "steps": 300})
    remainders = [row["brier_remainder"] for row in rows]
    error = np.std(remainders, ddof=1) / np.sqrt(len(rows))
    assert abs(np.mean(remainders)) < 2.5 * error < mean(rows, "own_gap") / 5
    assert mean(rows, "missing_information") < 1e-9


@pytest.mark.parametrize("team", ["solo", "gossip", "epcaw"])
def test_the_remainder_is_under_four_percent_of_the_brier_score(team):
    rows = summaries(team, range(12))
    assert abs(mean(rows, "brier_remainder")) < 0.04 * mean(rows, "brier")


@pytest.mark.parametrize(("team", "most"), [("solo", 1e-9), ("gossip", 0.01), ("epcaw", 0.01)])
def test_evidence_by_radio_leaves_the_own_posterior_close_to_exact(team, most):
    assert measured(started(steps=250), team)["error"] < most


def test_the_true_model_takes_away_the_own_gap_and_misjudgement_and_nothing_else():
    biased, true = summaries("solo", range(4)), summaries("solo", range(4), **TRUE_MODEL)
    assert mean(true, "own_gap") < 0.001 < 0.1 < mean(biased, "own_gap")
    assert abs(mean(true, "lost_to_misjudgement")) < 0.01 < mean(biased, "lost_to_misjudgement")
    assert mean(true, "miscalibrated_plans") == 0 < mean(biased, "miscalibrated_plans")
    assert mean(true, "missing_information") > 0.2
    assert mean(true, "lost_to_missing_information") > 0.05


def test_planning_from_the_posterior_leaves_only_luck():
    rows = summaries("central", range(4))
    assert abs(mean(rows, "lost_to_misjudgement")) < 0.01
    assert abs(mean(rows, "lost_to_missing_information")) < 0.01 < mean(rows, "lost_to_luck")


def test_nothing_is_lost_where_nothing_is_hidden():
    keys = NOTHING_HIDDEN | TRUE_MODEL | {"skill.record_error": 0, "steps": 200}
    (row,) = summaries("solo", [0], **keys)
    assert row["plans"] > 5
    for loss in ("misjudgement", "missing_information", "luck"):
        assert abs(row[f"lost_to_{loss}"]) < 0.01


def test_a_team_that_sees_the_truth_has_no_own_posterior():
    (row,) = summaries("oracle", [0], "tiny")
    assert row["own_gap"] is row["lost_to_luck"] is row["miscalibrated_plans"] is None


@pytest.mark.parametrize("team", ["solo", "epcaw"])
def test_a_failure_is_put_down_to_its_largest_loss(team):
    simulation = started("logistics", 1)
    _, verdicts = finish(simulation, team)
    counted = dict.fromkeys(("overconfidence", "missing_information", "bad_luck"), 0)
    for verdict in (each for each in verdicts if each.cause == "epistemic"):
        losses = {
            "bad_luck": max(0.05, verdict.lost_to_luck),
            "overconfidence": verdict.lost_to_misjudgement,
            "missing_information": verdict.lost_to_missing_information,
        }
        assert verdict.explanation == max(losses, key=losses.get)
        counted[verdict.explanation] += 1
    summary = simulation.summary(team)
    assert counted == {name: summary[f"due_to_{name}"] for name in counted}
    assert sum(counted.values()) == summary["failed_epistemic"] > 0


def test_a_misjudged_peer_is_counted_unless_the_records_of_skill_are_right():
    wrong, right = (
        mean_of("epistemic_peer", "allocation", "solo", range(3), **{"skill.record_error": error})
        for error in (0.5, 0)
    )
    assert wrong > 0 == right
