import numpy as np
import pytest

from epcaw_sim.teams.parts.partners import LinUCB
from tests.support import finish, started


def played(choice, seed=0, keys=None, steps=2000, **partners):
    simulation = started("delegation", seed, steps=steps, **(keys or {}))
    decisions, _ = finish(simulation, "solo", partners={"choice": choice, **partners})
    return simulation, [plan for decision in decisions for plan in decision.plans]


def test_linucb_is_ridge_regression_with_a_bonus_of_one_deviation():
    chance = np.random.default_rng(0)
    prior, spread = chance.normal(size=5), chance.random(5) + 0.2
    tried, rewards, arms = (chance.normal(size=size) for size in ((30, 5), 30, (4, 5)))
    bandit = LinUCB(prior, spread, 0.7)
    for arm, reward in zip(tried, rewards, strict=True):
        bandit.learn(arm, reward)
    precision = np.diag(spread**-2) + tried.T @ tried
    weights = np.linalg.solve(precision, prior / spread**2 + tried.T @ rewards)
    doubt = np.sqrt(np.diag(arms @ np.linalg.solve(precision, arms.T)))
    assert bandit.bounds(arms) == pytest.approx(arms @ weights + 0.7 * doubt)


def test_a_fixed_choice_keeps_to_the_next_robot_and_a_random_one_spreads_out():
    shares = {}
    for choice in ("fixed", "random"):
        simulation, plans = played(choice)
        offsets = np.bincount([(plan.robot - plan.planner) % 6 for plan in plans], minlength=6)
        shares[choice] = offsets[1:] / offsets[1:].sum()
        assert simulation.summary("")["handovers"] == offsets[1:].sum() > 80
    assert shares["fixed"][0] > 0.6
    assert shares["random"].max() < 0.33


def test_greedy_beats_chance_and_the_bandit_beats_greedy():
    random, greedy, bandit = (
        sum(played(choice, seed)[0].summary("")["regret"] for seed in range(3))
        for choice in ("random", "greedy", "bandit")
    )
    assert random > 1.3 * greedy > 1.3 * 1.3 * bandit


def test_robots_learn_of_their_partners_only_by_radio():
    heard, deaf = (played("random", keys={"radio.loss": loss}, steps=1000)[0] for loss in (0, 1))
    others = ~np.eye(6, dtype=bool).repeat(2, axis=1)
    assert deaf.beliefs("skill")[others] == pytest.approx(1 / 8)
    assert heard.beliefs("skill")[others].max() > 0.25


def test_a_bandit_waits_for_answers_that_are_slow_or_lost():
    simulation, _ = played("bandit", keys={"radio.delay": 1, "radio.loss": 0.3}, steps=1000)
    assert simulation.summary("")["handovers"] > 35


@pytest.mark.parametrize(
    ("keys", "learns"), [({"radio.delay": 1}, True), ({"radio.loss": 1}, False)]
)
def test_a_bandit_learns_from_the_reports_that_reach_it(monkeypatch, keys, learns):
    lessons = []
    monkeypatch.setattr(LinUCB, "learn", lambda *lesson: lessons.append(lesson))
    simulation = started("delegation", steps=500, **keys)
    finish(simulation, "consistency", partners={"choice": "bandit"})
    assert (len(lessons) > 0.7 * simulation.summary("")["handovers"] > 0) == learns
