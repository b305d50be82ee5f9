"""Games with several kinds of player, and agents as teams."""

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import InputError
from epcaw_sim.teams.game.readers.bayesian import BayesianReader
from tests.game.players import by_reader, red_item
from tests.support import mean_of


class Informer:
    def play(self, turn):
        turn.call("say", text=f"I am {turn.robot}.", to=0)


def test_other_agents_play_their_own_robots_and_the_caller_sees_only_its_turns():
    game = red_item(options={"robots": [0], "others": Informer})
    turn = next(game)
    turn.call("say", text="Who is there?")
    turn = next(game)
    assert (turn.robot, turn.step) == (0, 3)
    assert '"I am 1."' in turn.text
    assert '"I am 2."' in turn.text
    assert game.summary()["team"] == "agent with Informer"


def test_the_shipped_peer_answers_plain_words():
    game = red_item(options={"robots": [0]})
    next(game).call("say", text="hi, has anyone seen my item")
    assert r"\"red\": I saw it in \"West\" at step 0" in next(game).text


def test_a_shipped_teams_evidence_reaches_the_agent_by_radio():
    game = red_item(options={"robots": [0], "others": "gossip"})
    assert 'robot 2 saw it in "West" at step 0' in next(game).text


def test_a_shipped_team_plays_the_rest_of_a_fleet_and_answers_for_its_own_robots():
    keys = {"steps": 400}
    game = epcaw_sim.text_game("logistics", 0, overrides=keys, robots=[0, 1], others="solo")
    assert {turn.robot for turn in by_reader(game)} == {0, 1}
    summary, alone = game.summary(), epcaw_sim.run("logistics", "solo", 0, keys).summary
    assert summary["fixed_answered"] == 1
    assert summary["on_time"] >= alone["on_time"] - 3 > 3


class Bayesian(BayesianReader):
    rates = "stated"


def test_an_agent_class_is_a_team_with_the_figures_of_its_own_loop():
    game = epcaw_sim.text_game("witness", 1000)
    by_reader(game)
    evaluation = epcaw_sim.evaluate(
        "witness", teams={"agent": Bayesian}, episodes=1, progress=False
    )
    assert evaluation.episodes() == [game.summary()]


@pytest.mark.parametrize("attributes", [{"rates": "all"}, {"episodes_at_once": 0}])
def test_a_bad_attribute_of_an_agent_is_refused(attributes):
    with pytest.raises(InputError):
        epcaw_sim.run("witness", type("Bad", (Informer,), attributes))


def test_the_games_tell_reasoning_and_talking_from_the_lack_of_them():
    """The manual has these margins on 100 seeds."""
    games, seeds = ("stale-records", "witness", "few-checks"), range(5)
    success = {
        reader: np.mean([mean_of("success", game, f"text-{reader}", seeds) for game in games])
        for reader in ("bayesian", "ledger", "random", "first")
    }
    assert success["bayesian"] > success["ledger"] + 0.1 > success["random"] + 0.2
    assert success["ledger"] > success["first"] + 0.1
    talking, silent = (
        mean_of("success", "witness", "text-bayesian", seeds, **{"radio.budget": budget})
        for budget in (128, 0)
    )
    assert talking > silent + 0.1
