import numpy as np
import pytest

from epcaw_sim.teams.councils.selection import RULES, Ballot, select

# The chair's favourite; the best on average; one that all agree on; one that a lone member has
# seen, against the ledger; and one that is hopeless.
SCORES = np.array(
    [
        [0.99, 0.50, 0.50],
        [0.60, 0.90, 0.90],
        [0.60, 0.60, 0.60],
        [0.30, 0.30, 0.99],
        [0.01, 0.01, 0.01],
    ]
)
BY_LEDGER = np.array([0.99, 0.9, 0.6, 0.3, 0.01])


@pytest.mark.parametrize(
    ("rule", "winner"), [("own", 0), ("mean", 1), ("variance", 2), ("ips", 3), ("pooling", 3)]
)
def test_each_rule_picks_its_own_kind_of_plan(rule, winner):
    assert select(RULES[rule], Ballot(SCORES, BY_LEDGER, np.ones(5), 0.2), floor=0.6) == winner


def test_without_the_floor_the_most_consistent_plan_is_the_hopeless_one():
    ballot = Ballot(SCORES[[1, 4]], BY_LEDGER[[1, 4]], np.ones(2), 0.0)
    assert [select(RULES["variance"], ballot, floor) for floor in (0, 0.6)] == [1, 0]


def test_the_authors_rule_is_the_mean_log_ratio_of_grade_to_predicted_grade():
    ballot = Ballot(np.array([[1.0, 0.5, 0.0]]), np.array([0.25]), np.ones(1), 0.2)
    assert RULES["ips"](ballot) == pytest.approx(np.log([5 / 2, 3 / 2, 1 / 2]).mean())


@pytest.mark.parametrize(("rule", "merit"), [("ips", 0.0), ("pooling", 0.25)])
def test_specialists_who_know_only_the_ledger_add_nothing_to_it(rule, merit):
    factors = np.array([[0.5, 1.0, 0.5]])
    ballot = Ballot(factors, np.array([0.25]), np.ones(1), 0.2, by_remit=factors)
    assert RULES[rule](ballot) == pytest.approx(merit, abs=1e-9)
