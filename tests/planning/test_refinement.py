import numpy as np
import pytest

from epcaw_sim import make_team
from epcaw_sim.scenario.kinds import describe_kinds
from epcaw_sim.teams.toolkit import context_of
from tests.support import finish, mean_of, red, staged, started

HALL = """epcaw-map 1
zone West: x 0-9, y 0-2
zone East: x 20-29, y 0-2
grid
R............................R
..............................
..........D...................
"""


def episode(team, seed):
    """The ledger puts everything in East, from where it has all long gone."""
    items = [{"item": item, "record": "East", "place": "West", "age": 300} for item in range(5)]
    settings = {
        "map.trip": 40,
        "stock.products": ["red", "a", "b", "c", "d"],
        "robots.battery": 10,
        "radio.budget": 500,
        "belief.stay": 200,
        "steps": 140,
        "script.items": items,
        "script.orders": [{"step": 0, "product": "red", "deadline": 130, "robot": 0}],
    }
    return finish(staged([[10, 1], [19, 0]], settings, HALL, seed), team)


def test_a_learned_rule_adds_a_verification_that_prevents_a_repeat_failure():
    failures = {}
    for rules in (False, True):
        team = make_team("epcaw", {"remember": True, "refine.rules": rules, "refine.drift": False})
        _, first = episode(team, 0)
        decisions, second = episode(team, 1)
        assert (first[0].zone, first[0].failed_on) == (1, "outdated")
        failures[rules] = [verdict.zone for verdict in second if not verdict.success]
        scouts = [vote.scout for decision in decisions for vote in decision.votes]
        assert (scouts[0] is not None) == rules
    assert failures == {False: [1], True: []}
    assert second[-1].success
    assert any(
        rule.startswith("verify East's records older than") for rule in decisions[0].rules[0]
    )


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


def test_outcomes_bring_stated_confidence_down_to_what_plans_achieve():
    plain, corrected = (
        mean_of("overconfidence", "logistics", "solo", range(3), {"refine.confidence": on})
        for on in (False, True)
    )
    assert abs(corrected) < 0.08 < 0.15 < plain


def test_the_witness_settles_the_dispute():
    decisions, _ = finish(started("red-item"), "epcaw")
    vote = next(vote for decision in decisions for vote in decision.votes)
    assert np.var(vote.first_scores, axis=1).max() > 0.1
    assert np.var(vote.scores, axis=1).max() < 0.001


def test_a_planner_that_was_rightly_overruled_stops_proposing_that_record():
    for constraints in (False, True):
        team = make_team("epcaw-ips", {"refine.constraints": constraints, "council.floor": 0.2})
        _, verdicts = finish(started("red-item"), team)
        assert verdicts[0].success
        assert (
            context_of(team._episode.planner).commitments.bans["zone"][0, 0] == 2
        ) == constraints


def test_a_robots_epistemic_state_is_open_to_inspection():
    simulation, team = staged([[6, 2]], red("West", "East") | {"stock.missing": 0.3}), make_team()
    finish(simulation, team)
    state = team.epistemic_state(0)
    assert state.known["blue"][0] == simulation.truth("stock")[1]
    assert len(state.known) + len(state.uncertain) == len(simulation.site.facts)
    assert state.history[-1][1] is True
