"""What each tool does, and when a turn comes."""

import json

import pytest

import epcaw_sim
from epcaw_sim import InputError
from epcaw_sim.teams.game.readers.bayesian import BayesianReader
from epcaw_sim.teams.game.turn import MOST_CALLS
from tests.game.players import by_reader, choices, red_item

WEST = {"item": "red", "zone": "West", "probability": 0.9}


def test_only_the_robot_with_a_decision_gets_a_turn_and_the_navigator_does_the_rest():
    game = red_item()
    turn = next(game)
    assert (turn.robot, turn.step, turn.kind) == (0, 3, "decide")
    assert turn.call("fetch", **WEST).startswith("You set off")
    assert turn.done
    assert [(turn.robot, turn.step, turn.kind) for turn in game] == [(0, 3, "questions")]
    assert (game.summary()["on_time"], game.turns) == (1, 2)


def test_a_game_has_every_figure_of_a_shipped_team_and_its_log_verifies(tmp_path, command):
    game = epcaw_sim.text_game("stockroom", 3, log=tmp_path / "game.jsonl.gz", name="mine")
    by_reader(game)
    summary, shipped = game.summary(), epcaw_sim.run("stockroom", "solo", 3).summary
    assert summary.keys() == shipped.keys()
    assert (summary["team"], summary["orders"]) == ("mine", shipped["orders"])
    done = command("replay", tmp_path / "game.jsonl.gz", "--verify", "--json")
    assert (done.code, json.loads(done.out)) == (0, summary)


def test_the_log_has_each_turns_text_calls_results_and_reasoning(tmp_path):
    game = red_item(log=tmp_path / "game.jsonl.gz")
    turn = next(game)
    turn.note("The ledger is old.", 120, 7)
    turn.call("fly")
    result = turn.call("fetch", json.dumps(WEST))
    summary, replay = game.summary(), epcaw_sim.load_replay(tmp_path / "game.jsonl.gz")
    calls, said = replay.table("calls"), replay.table("statements")
    assert calls["prompt"][:2] == [turn.text, ""]
    assert calls["reasoning"][:2] == ["The ledger is old.", ""]
    assert calls["reply"][1] == f"fetch({json.dumps(WEST)})\n{result}"
    assert calls["status"][:2] == ["invalid", "valid"]
    assert (summary["prompt_tokens"], summary["reply_tokens"]) == (120, 7)
    assert (said["stated"], said["correct"]) == ([0.9], [True])
    assert summary["statement_brier"] == pytest.approx(0.1**2)


def test_a_failed_fetch_brings_another_turn_that_says_why():
    game = red_item(**{"script.orders": [{"product": "red", "deadline": 79, "robot": 0}]})
    next(game).call("fetch", item="red", zone="East", probability=1)
    next(game)
    turn = next(game)
    assert 'You stopped fetching "red" from "East", since your evidence is against' in turn.text
    assert 'you scanned and did not find it in "East"' in turn.text


def test_a_check_drives_to_the_zone_and_reports_what_it_found():
    game = red_item(**{"robots.recall": 1})
    next(game).call("check", zone="west")
    turn = next(game)
    assert (turn.kind, turn.step > 10) == ("decide", True)
    assert f'you saw it in "West" at step {turn.step}' in turn.text
    game = red_item(**{"robots.recall": 1})
    next(game).call("check", zone="East")
    assert 'You have checked "East".' in next(game).text


def test_the_supervisor_answers_truly_after_its_delay_and_only_so_often():
    game = red_item(**{"supervisor.questions": 1, "map.trip": 40})
    next(game).call("ask_supervisor", about="red")
    turn = next(game)
    assert turn.step == 3 + 4
    assert 'The supervisor says that "red" is in "West".' in turn.text
    assert turn.call("ask_supervisor", about="red") == "Error: The team has no questions left."


def test_the_supervisor_settles_an_ambiguous_order():
    game = red_item(**{"orders.ambiguous": 1})
    turn = next(game)
    assert 'It is as likely to mean "green".' in turn.text
    turn.call("ask_supervisor", about="order")
    assert "as likely" not in next(game).text


def test_a_handover_passes_the_order_and_a_refusal_ends_it():
    game = red_item()
    turn = next(game)
    assert choices(turn, "hand_over", "robot") == [1, 2]
    turn.call("hand_over", robot=1, **WEST)
    assert (game.summary()["handovers"], game.summary()["on_time"]) == (1, 1)
    game = red_item()
    next(game).call("refuse")
    assert [turn.kind for turn in game] == ["questions"]
    assert (game.summary()["wrong_refusals"], game.summary()["on_time"]) == (1, 0)


def test_choices_are_in_the_warehouses_order_whatever_the_robot_believes():
    for seed in range(4):
        turn = next(epcaw_sim.text_game("stale-records", seed))
        assert choices(turn, "fetch", "item") == ["bolts #1", "bolts #2", "bolts #3"]
        assert choices(turn, "fetch", "zone") == ["Amber", "Birch", "Cedar", "Dune", "Elm", "Fern"]


def test_hidden_rates_are_in_no_text():
    keys = {"stock.record_error": 0.0625, "robots.recall": 0.875}
    stated, hidden = (next(red_item(rates=rates, **keys)) for rates in ("stated", "hidden"))
    assert "0.0625" in stated.text
    assert "0.875" in stated.text
    assert not any(character.isdigit() for character in hidden.rules)
    assert hidden.situation == stated.situation


@pytest.mark.parametrize("scenario", ["stale-records", "few-checks", "stockroom", "false-tips"])
def test_the_text_alone_gives_the_trackers_own_posterior(scenario):
    """The reader's filter is plain numpy on parsed text, and the tracker's is compiled."""
    game = epcaw_sim.text_game(scenario, 1, overrides={"radio.budget": 0, "steps": 150})
    turns = [turn for turn in game if not _answer_silently(turn)]
    summary = game.summary()
    assert summary["fixed_answered"] == 1
    assert summary["fixed_questions"] >= sum(turn.kind == "questions" for turn in turns) > 2
    assert summary["fixed_own_gap"] < 1e-6
    assert summary["statement_own_gap"] < 1e-6


def _answer_silently(turn):
    reader = BayesianReader()
    reader.reset(0)
    reader._ask_peers = lambda *given: False  # or the own gaps would be null
    reader.play(turn)


def test_an_agent_that_only_waits_is_still_asked_and_gets_the_worst_marks():
    game = epcaw_sim.text_game("stale-records", 0)
    kinds = [turn.kind for turn in game]
    summary = game.summary()
    assert kinds.count("questions") == summary["orders"] == 5
    assert (summary["fixed_questions"], summary["fixed_answered"]) == (15, 0)
    assert (summary["fixed_brier"], summary["success"]) == (2, 0)


def test_stopping_early_scores_as_waiting_does():
    waited = epcaw_sim.text_game("few-checks", 2)
    for turn in waited:
        turn.call("wait")
    assert epcaw_sim.text_game("few-checks", 2).summary() == waited.summary()


@pytest.mark.parametrize(
    ("name", "arguments", "hint"),
    [
        ("fecth", {}, "Did you mean 'fetch'?"),
        (None, {}, "There are: recall, check"),
        ("fetch", {"item": "red"}, "zone: Field required. fetch takes item, zone, probability."),
        ("fetch", WEST | {"speed": 2}, "speed: Extra inputs are not permitted"),
        ("fetch", WEST | {"probability": 90}, "from 0 to 1, and not a percent"),
        ("fetch", WEST | {"probability": float("nan")}, "finite number"),
        ("fetch", WEST | {"zone": "South"}, 'They are: "North", "West", "East".'),
        ("fetch", WEST | {"item": "blue"}, 'They are: "red".'),
        ("fetch", '{"item": "red", ', "Invalid JSON"),
        ("fetch", ["red"], "fetch takes item, zone, probability"),
        ("hand_over", WEST | {"robot": 7}, "These are: 1, 2."),
        ("say", {"text": "x" * 401}, "from 1 to 400 characters"),
        ("say", {"text": "Hello", "to": 0}, "another robot's number"),
        ("answer", {"item": "red", "chances": {}}, "No question is open"),
        ("ask_supervisor", {"about": "order"}, "no ambiguous order"),
        ("wait", {"steps": 0}, "at least 1"),
    ],
)
def test_a_bad_call_says_what_to_do_and_changes_nothing(name, arguments, hint):
    game = red_item()
    turn = next(game)
    result = turn.call(name, arguments)
    assert result.startswith("Error: ")
    assert hint in result
    assert not turn.done
    turn.call("fetch", WEST)
    summary = game.summary()
    assert (summary["on_time"], summary["invalid_replies"], summary["bits"]) == (1, 1, 0)


def test_a_turn_of_questions_takes_only_answers_and_ends_with_the_last():
    game = epcaw_sim.text_game("few-checks", 0)
    next(game).call("refuse")
    turn = next(game)
    assert "only asks questions" in turn.call("check", zone="Elm")
    assert "not percents" in turn.call("answer", item="bolts #1", chances={"Elm": 60})
    assert turn.call("answer", item="bolts #1", chances={}) == 'Noted. Still to answer: "bolts #2".'
    assert "Error" in turn.call("answer", item="bolts #1", chances={"Elm": 1})
    turn.call("answer", item="bolts #2", chances={"missing": 0.5})
    assert turn.done
    assert turn.call("wait") == "Error: This turn is over."


def test_a_turn_ends_after_its_last_call():
    turn = next(red_item())
    results = [turn.call("recall") for _ in range(MOST_CALLS)]
    assert turn.done
    assert ["last call" in result for result in results] == [False] * (MOST_CALLS - 1) + [True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rates": "some"}, "'stated' or 'hidden'"),
        ({"robots": [9]}, "no robot 9"),
        ({"robots": [0], "others": "oracle"}, "neither the posterior nor the truth"),
        ({"robots": [0], "others": "ppo"}, "`cells` control"),
        ({"overrides": {"team.gossip": True}}, "the caller plays every robot"),
        ({"seed": -1}, "no seed"),
    ],
)
def test_a_bad_argument_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        epcaw_sim.text_game("stockroom", **arguments)


@pytest.mark.parametrize("loss", [0, 1])
def test_each_robot_is_told_what_came_of_a_handover_by_radio(loss):
    game = red_item(**{"radio.handovers": True, "radio.loss": loss})
    next(game).call("hand_over", robot=1, item="red", zone="East", probability=1)
    next(game)
    turn = next(game)
    assert turn.robot == 1 - loss
    assert ("didn't get through" in turn.text) == bool(loss)
    assert ("Robot 0 passed its order to you at step 3." in turn.text) != bool(loss)
