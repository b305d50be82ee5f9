"""Learned rules change what robots do."""

import numpy as np
import pytest

from epcaw_sim import Action, Outcome, Part, make_team
from epcaw_sim.teams.episode import play
from tests.support import finish, mean_of, staged, started

HALL = """epcaw-map 1
zone West: x 0-5, y 0-2
zone East: x 24-29, y 0-2
grid
R............................R
..............................
..........D...................
"""
WEST, EAST = 0, 1
REFINING = {"refine.rules": True, "refine.drift": True}


def hall(seed, ordered_at=0, **keys):
    """The ledger puts everything in East, from where it has all long gone."""
    items = [{"item": item, "record": "East", "place": "West", "age": 300} for item in range(5)]
    order = {"step": ordered_at, "product": "red", "deadline": ordered_at + 130, "robot": 0}
    settings = {
        "map.trip": 40,
        "stock.products": ["red", "a", "b", "c", "d"],
        "robots.battery": 10,
        "belief.stay": 200,
        "steps": ordered_at + 140,
        "script.items": items,
        "script.orders": [order],
    }
    return staged([[12, 1]], settings | keys, HALL, seed)


def misled(rules):
    team = make_team("solo", {"remember": True, "refine.rules": rules})
    _, verdicts = finish(hall(0), team)
    assert (verdicts[0].zone, verdicts[0].failed_on) == (EAST, "outdated")
    return team


@pytest.mark.parametrize(("rules", "failed"), [(False, [EAST]), (True, [])])
def test_a_robot_that_was_misled_asks_before_it_plans_on_that_zone_again(rules, failed):
    decisions, verdicts = finish(simulation := hall(1), misled(rules))
    assert [verdict.zone for verdict in verdicts if not verdict.success] == failed
    assert verdicts[-1].success and simulation.summary("")["questions"] == rules
    said = decisions[0].rules.get(0, ())
    assert any(rule.startswith("verify East's records older than") for rule in said) == rules


@pytest.mark.parametrize(("rules", "failed"), [(False, [EAST]), (True, [])])
def test_with_no_questions_it_checks_that_zone_while_it_is_idle(rules, failed):
    _, verdicts = finish(hall(1, 100, **{"supervisor.questions": 0}), misled(rules))
    assert [verdict.zone for verdict in verdicts if not verdict.success] == failed


def test_a_robot_that_was_never_misled_checks_nothing():
    simulation = hall(0, 100, **{"script.items": []})
    decisions, verdicts = finish(simulation, "solo", **REFINING)
    assert not any(any(each.actions) for each in decisions[:100])
    assert verdicts[0].success and simulation.summary("")["questions"] == 0


def test_a_pick_that_proves_too_heavy_teaches_every_robot_and_a_scan_only_its_own():
    simulation, team = (
        started("allocation", **{"supervisor.questions": 0}),
        make_team("solo", REFINING),
    )
    rules = {}
    for decision in play(simulation, team):
        rules |= decision.rules
    assert all('verify "light" records' in rules[robot] for robot in range(8))
    assert len({tuple(each) for each in rules.values()}) == 8


def test_checks_at_random_are_about_as_many_and_do_less_on_audit():
    def played(aim):
        success, questions, scans = [], 0, 0
        for seed in range(6):
            simulation = started("audit", seed)
            for _ in play(simulation, make_team("solo", REFINING | {"refine.aim": aim})):
                robots = simulation.views().robots
                scans += np.sum((robots["outcome"] == Outcome.SCANNED) & (robots["order"] < 0))
            success.append(simulation.summary("")["success"])
            questions += simulation.summary("")["questions"]
        return np.mean(success), questions, scans

    (aimed, *checks), (blind, *as_many) = played("rules"), played("random")
    assert as_many == pytest.approx(checks, rel=0.25)
    assert aimed > blind > mean_of("success", "audit", "solo", range(6))


def test_on_audit_the_true_model_is_worth_ten_points():
    issued, true = (
        mean_of("success", "audit", "solo", range(6), **keys) for keys in ({}, {"bias.strength": 0})
    )
    assert true > issued + 0.1


def test_a_users_errand_comes_before_a_rules():
    class Sender(Part):
        def before_driving(self, planner):
            if planner.views.step == 0:
                planner.send(0, WEST)

    team = make_team("solo", {"remember": True, "refine.rules": True, "parts": Sender})
    finish(hall(0), team)
    decisions, _ = finish(hall(1, 100), team)
    assert [each.actions[0] for each in decisions[:14]].count(Action.SCAN) == 2


def test_a_rule_is_shown_only_once_it_is_made():
    simulation, team = started(steps=150), make_team("epcaw")
    for _ in play(simulation, team):
        assert all(len(rule) < 48 for rule in team.epistemic_state(0).rules)
    assert team.epistemic_state(0).rules
