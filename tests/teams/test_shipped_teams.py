import numpy as np
import pytest

from epcaw_sim import make_team
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.load import needs_model, shipped_teams
from tests.support import NOTHING_HIDDEN, finish, mean_of, started

EAST, WEST = 2, 1  # in red-item


def test_on_red_item_solo_sends_a_peer_east_and_fails_on_outdated_information():
    told = 0
    for seed in range(20):
        simulation = started("red-item", seed)
        first = finish(simulation, "solo")[1][0]
        story = (first.planner, first.robot, first.zone, first.actual, first.cause, first.failed_on)
        failed = simulation.summary("")["on_time"] == 0
        told += failed and story == (0, 1, EAST, WEST, "epistemic", "outdated")
    assert told >= 18


def test_on_red_item_epcaw_hears_the_witness_and_delivers():
    told = 0
    for seed in range(20):
        simulation = started("red-item", seed)
        decisions, verdicts = finish(simulation, "epcaw")
        vote = next(vote for decision in decisions for vote in decision.votes)
        told += (2, 0) in vote.witnesses and verdicts[0].success and verdicts[0].zone == WEST
    assert told >= 18


def test_without_a_radio_the_witness_cannot_help():
    assert mean_of("success", "red-item", "epcaw", range(5), **{"radio.budget": 0}) == 0
    assert mean_of("success", "red-item", "epcaw", range(5), **{"radio.loss": 1}) == 0


def test_a_council_on_a_slow_radio_decides_in_one_round_trip():
    slow = {"radio.delay": 1, "steps": 90}
    order = {"script.orders": [{"step": 3, "product": "red", "deadline": 60, "robot": 0}]}
    _, verdicts = finish(started("red-item", **slow, **order), "epcaw")
    assert (verdicts[0].zone, verdicts[0].success) == (WEST, True)
    assert verdicts[0].committed == 3 + 2


@pytest.mark.parametrize("team", [team for team in shipped_teams() if not needs_model(team)])
def test_every_team_repeats_itself_on_a_seed_even_on_a_bad_radio(team):
    keys = {"steps": 200, "radio.loss": 0.2, "radio.delay": 1, "radio.budget": 16}
    players, summaries = make_team(team), []
    simulation = started(seed=4, control=players.control, **keys)
    for _ in range(2):
        simulation.reset(4)
        finish(simulation, players)
        summaries.append(simulation.summary(team))
    assert summaries[0] == summaries[1]
    talkers = ("consistency", "epcaw", "epcaw-ips", "gossip", "ppo", "network", "epcaw-plus")
    talkers += ("fair-plans", "mappo", "text-bayesian")
    assert (summaries[0]["bits"] > 0) == (team in talkers)


def test_knowing_more_pays():
    success = {
        team: mean_of("success", "logistics", team, range(6))
        for team in ("random", "solo", "epcaw", "gossip", "central", "oracle")
    }
    assert success["random"] < 0.05
    assert 0.55 < success["solo"] < 0.75
    for team in ("epcaw", "gossip", "central"):
        assert success["solo"] + 0.08 < success[team] < success["oracle"]


def test_without_repair_an_order_gets_one_plan_and_a_failure_frees_its_robot():
    _, verdicts = finish(simulation := started(), "no-repair")
    assert len({verdict.order for verdict in verdicts}) == len(verdicts) > 40
    assert simulation.summary("")["refusals"] > 0.6 * sum(not each.success for each in verdicts)
    assert simulation.summary("")["success"] < mean_of("success", "logistics", "solo", [0])


def test_the_ceiling_is_above_the_reference_that_does_not_scout():
    central, ceiling = (
        mean_of("success", "logistics", team, range(3)) for team in ("central", "central-plus")
    )
    assert ceiling > central + 0.03


def test_with_nothing_hidden_solo_hardly_fails():
    assert mean_of("success", "logistics", "solo", range(6), **NOTHING_HIDDEN) > 0.93


@pytest.mark.parametrize("task", ["allocation", "search"])
def test_in_each_task_shared_knowledge_is_worth_15_points(task):
    solo, central = (mean_of("success", task, team, range(6)) for team in ("solo", "central"))
    assert central > solo + 0.15


def test_the_references_are_scored_on_what_they_plan_from():
    assert mean_of("gap", "tiny", "central", [0]) < 1e-9
    assert mean_of("brier", "tiny", "oracle", [0]) == 0


def test_gossip_sends_its_most_surprising_evidence_first():
    one_message = {"radio.budget": 40, "radio.burst": 1}
    simulation = started("red-item", **one_message)
    next(play(simulation, make_team("gossip")))
    messages = np.concatenate(simulation.sent)
    assert messages[messages["sender"] == 2]["fields"][:, :2].tolist() == [[0, WEST]]
    assert (simulation.beliefs("stock")[:, 0, WEST] > 0.9).all()


def test_epcaw_delivers_most_orders_on_a_bare_public_map(shared_data):
    assert mean_of("success", shared_data / "maps/warehouse_small.map", "epcaw", [0]) >= 0.5


def test_32_robots_in_one_cell_aisles_do_not_gridlock(shared_data):
    simulation = started(shared_data / "maps/warehouse-10-20-10-2-1.map", **{"robots.count": 32})
    so_far = [int(simulation.state.world.clock[0].on_time) for _ in play(simulation, make_team())]
    quarters = np.diff([0, *(so_far[len(so_far) * part // 4 - 1] for part in (1, 2, 3, 4))])
    assert simulation.summary("")["success"] >= 0.5
    assert quarters[3] >= 0.8 * quarters[1]
