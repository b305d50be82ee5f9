import numpy as np
import pytest
from scipy.special import expit, logit

from epcaw_sim import make_team
from epcaw_sim.scenario.kinds import describe_kinds
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.parts.confidence import TrackRecord
from epcaw_sim.teams.toolkit import context_of
from tests.support import finish, mean_of, red, staged, started

EAST = 2  # in red-item


def test_robots_learn_each_zones_drift_and_the_record_error():
    team = make_team("epcaw", {"remember": True})
    for seed in range(4):
        decisions, _ = finish(simulation := started(seed=seed), team)
    models = next(decision.models for decision in reversed(decisions) if decision.models)
    true = describe_kinds(simulation.scenario)[0].hazard[:-1]
    learned = np.mean([model.drift["stock"][:-1] for model in models.values()], axis=0)
    assert np.corrcoef(true, learned)[0, 1] > 0.75
    assert learned.mean() == pytest.approx(true.mean(), rel=0.3)
    errors = [model.record_error["stock"] for model in models.values()]
    assert np.mean(errors) == pytest.approx(0.15, abs=0.07)


def test_learned_drift_makes_beliefs_better_calibrated():
    fixed, learning = (
        mean_of("ece", "logistics", "solo", [0, 1], {"refine.drift": on}) for on in (False, True)
    )
    assert learning < fixed / 2


@pytest.mark.parametrize("team", ["solo", "epcaw"])
def test_corrected_confidence_lowers_the_plan_brier_score_and_changes_no_choice(team):
    def verdicts(on):
        keys = {"refine.confidence": on}
        return [v for seed in range(30) for v in finish(started("search", seed), team, **keys)[1]]

    plain, corrected = verdicts(False), verdicts(True)
    assert [(v.step, v.item, v.success) for v in plain] == [
        (v.step, v.item, v.success) for v in corrected
    ]
    before, after = (
        np.mean([(v.probability - v.success) ** 2 for v in each]) for each in (plain, corrected)
    )
    assert after < before


def test_the_correction_learns_the_weights_of_a_logistic_model():
    chance, record, weights = np.random.default_rng(0), TrackRecord(), np.array([-0.6, 0.3, 0.5])
    for log_odds, *traits in chance.normal(size=(4000, 4)):
        record.learn(
            log_odds, np.array(traits), chance.random() < expit(log_odds + weights @ traits)
        )
    learned = [logit(record.chance(0.0, trait)) for trait in np.eye(3)]
    assert learned == pytest.approx(weights, abs=0.12)


def test_the_witness_settles_the_dispute():
    decisions, _ = finish(started("red-item"), "epcaw")
    vote = next(vote for decision in decisions for vote in decision.votes)
    assert np.var(vote.first_scores, axis=1).max() > 0.1
    assert np.var(vote.scores, axis=1).max() < 0.001


@pytest.mark.parametrize("constraints", [False, True])
def test_a_planner_that_is_overruled_stops_proposing_that_record_at_once(constraints):
    team = make_team("epcaw-ips", {"refine.constraints": constraints, "council.floor": 0.2})
    plan = next(plan for each in play(started("red-item"), team) for plan in each.plans)
    assert plan.zone != EAST
    bans = context_of(team._episode.planner).commitments.bans
    assert (bans["zone"][0, 0] == EAST) == constraints


def test_a_robots_epistemic_state_is_open_to_inspection():
    simulation, team = staged([[6, 2]], red("West", "East") | {"stock.missing": 0.3}), make_team()
    finish(simulation, team)
    state = team.epistemic_state(0)
    assert state.known["blue"][0] == simulation.truth("stock")[1]
    assert len(state.known) + len(state.uncertain) == len(simulation.site.facts)
    assert state.history[-1][1] is True
