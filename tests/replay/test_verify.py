import gzip
from dataclasses import replace

import numpy as np
import pytest

from epcaw_sim import load_replay
from epcaw_sim.cli.options import start_episode
from epcaw_sim.core.events import DeadlineMissed
from epcaw_sim.replay.packing import pack, unpack
from epcaw_sim.replay.records import MESSAGE_ROW
from epcaw_sim.replay.writer import run_logged

SHORT = ("logistics", "epcaw", "steps=170")


def decision(records, holding):
    return next(r for r in records if r["type"] == "decision" and r.get(holding))


def change_messages(records, change):
    """Returns the first step that has any."""
    block = next(record for record in records if record["type"] == "messages")
    rows = unpack(block["rows"], MESSAGE_ROW, (block["count"],))
    change(rows)
    block["rows"] = pack(rows)
    return rows["step"][0]


@pytest.mark.parametrize(
    "episode",
    [
        SHORT,
        ("logistics", "epcaw", "steps=120", "radio.loss=0.2", "radio.delay=2"),
        ("logistics", "gossip", "steps=60", "radio.loss=0.3"),
        ("tiny", "random"),
    ],
)
def test_an_untouched_log_verifies(command, logged, episode):
    verified = command("replay", logged(*episode), "--verify")
    assert verified.code == 0
    assert verified.out.endswith("steps agree.\n")


def test_a_log_of_stated_beliefs_verifies_all_but_their_scores(command, logged):
    verified = command("replay", logged("tiny", "central"), "--verify")
    assert verified.code == 0
    assert "Stated beliefs were not scored again" in verified.out


@pytest.mark.parametrize("team", [("solo",), ("random", "control=plans", "team.control=plans")])
def test_a_slip_is_judged_again_by_the_skill_that_was_stated(command, edited, tmp_path, team):
    keys = [*team[1:], "steps=200", "skill.slip=[0.0, 0.9]", "skill.record_error=0"]
    simulation, team = start_episode("logistics", team[0], 0, keys)
    decide, deft = team.decide, np.zeros_like(simulation.beliefs("skill"))
    deft[..., 0] = 1
    team.decide = lambda views: replace(decide(views), beliefs={"skill": deft})
    summary = run_logged(simulation, team, log := tmp_path / "a.gz")
    assert summary["epistemic_peer"] > 0
    assert command("replay", log, "--verify").code == 0
    forgotten = edited(log, lambda records: [record.pop("skills", None) for record in records])
    assert "differ in events" in command("replay", forgotten, "--verify").out
    for damaged in ([10**6, 0, [1, 0]], [0, 10**6, [1, 0]], [0, 0, [1]], [0, 0, [1, 1]]):
        copy = edited(
            log, lambda records, d=damaged: decision(records, "skills").update(skills=[d])
        )
        assert "can't be carried out" in command("replay", copy, "--verify").out


def another_action(records):
    record = next(r for r in records if r["type"] == "decision" and r["step"] == 57)
    record["actions"][2] = (record["actions"][2] + 1) % 5
    return 57


def another_probability(records):
    record = decision(records, "plans")
    record["plans"][0]["probability"] = (record["plans"][0]["probability"] + 0.5) % 1
    return record["step"]


def another_model(records):
    record = decision(records, "actions")
    record["models"] = {"0": {"record_error": {"stock": 0.9}}}
    return record["step"]


def a_robot_that_is_not_there(records):
    record = decision(records, "plans")
    record["plans"][0]["robot"] = 10**6
    return record["step"]


def no_decision(records):
    records.remove(record := decision(records, "plans"))
    return record["step"]


def evidence_of_no_fact(records):
    def change(rows):
        rows["topic"][0], rows["fields"][0, 0] = 0, 10**9

    return change_messages(records, change)


def a_wider_message(records):
    def change(rows):
        rows["bits"][rows["topic"].argmax(), 0] += 1  # those of evidence have fixed widths

    return change_messages(records, change)


def other_rules(records):
    records[0]["resolved"]["settings"]["belief"]["record_error"] = 0.5
    return 0


def another_summary(records):
    [record for record in records if record["type"] == "summary"][-1]["summary"]["on_time"] += 1
    return 170


@pytest.mark.parametrize(
    "change",
    [
        another_action,
        another_probability,
        another_model,
        a_robot_that_is_not_there,
        no_decision,
        evidence_of_no_fact,
        a_wider_message,
        other_rules,
        another_summary,
    ],
)
def test_a_change_fails_with_exit_1_and_names_its_step(command, logged, edited, change):
    steps = []
    log = edited(logged(*SHORT), lambda records: steps.append(change(records)))
    failed = command("replay", log, "--verify")
    assert failed.code == 1
    assert f"step {steps[0]} differs" in failed.out


def test_a_log_plays_though_its_scenario_no_longer_loads(command, logged, edited, tmp_path):
    log = edited(logged(*SHORT), lambda records: records[0]["resolved"]["settings"].update(gone=1))
    assert command("replay", log, "--verify").code == 2
    assert command("replay", log, "--save", tmp_path / "a.png").code == 0


def test_stated_confidence_and_refusals_under_plans_control_are_logged(command, tmp_path):
    keys = ["control=plans", "team.control=plans", "steps=150"]
    simulation, team = start_episode("logistics", "random", 0, keys)
    decide, stated = team.decide, [0.25] * (simulation.scenario.robots - 1) + [float("nan")]
    team.decide = lambda views: replace(decide(views), confidence=stated)
    run_logged(simulation, team, log := tmp_path / "a.gz")
    replay = load_replay(log)
    assert b"0.25,null]" in gzip.decompress(log.read_bytes())
    missed = [e for frame in replay for e in frame.events if isinstance(e, DeadlineMissed)]
    assert any(event.refused for event in missed)
    assert command("replay", log, "--verify", "--save", tmp_path / "a.png").code == 0


def test_text_that_is_only_shown_and_kinds_with_no_facts_are_not_compared(command, logged, edited):
    def reword(records):
        kinds = records[0]["kinds"]
        kinds[1]["values"], kinds[1]["facts"][0] = ["clear", "barred"], "the big door"
        kinds[-1]["values"].append("a third")

    assert command("replay", edited(logged(*SHORT), reword), "--verify").code == 0
