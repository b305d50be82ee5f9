import json
from pathlib import Path

import numpy as np
import pytest

from epcaw_sim import InputError, make_team
from tests.support import finish, started

FORMATS = Path(__file__).parents[1] / "formats"


def test_a_team_file_extends_a_shipped_team_and_overrides_come_last(tmp_path):
    path = tmp_path / "small.toml"
    path.write_text('extends = "epcaw"\n[council]\nsize = 3\ncandidates = 7\n')
    team = make_team(path, {"council.candidates": 2, "refine.witness": False})
    votes = [vote for d in finish(started(steps=150), team)[0] for vote in d.votes]
    assert team.name == "small"
    assert {(len(vote.members), vote.witnesses) for vote in votes} == {(3, ())}
    assert max(len(vote.plans) for vote in votes) == 2


@pytest.mark.parametrize(
    ("team", "keys", "message"),
    [
        ("epcav", {}, "Did you mean 'epcaw'"),
        ("epcaw", {"council.sise": 3}, "Did you mean 'council.size'"),
        ("epcaw", {"council.selection": "varience"}, "Did you mean 'variance'"),
        ("solo", {"council.specialists": True}, "council of 3 or more"),
        ("no_such_module:Team", {}, "No module named"),
        ("json:JSONDecoder", {}, "has no `decide`"),
    ],
)
def test_a_wrong_team_is_named(team, keys, message):
    with pytest.raises(InputError, match=message):
        make_team(team, keys)


def test_a_team_file_cannot_name_code(tmp_path):
    (tmp_path / "t.toml").write_text('council.selection = "this:s"')
    with pytest.raises(InputError, match="can't name code"):
        make_team(tmp_path / "t.toml")


def longest(ballot):
    return -ballot.thrift


def test_a_users_selection_rule_picks_the_winner():
    keys = {"council.selection": f"{__name__}:longest", "council.floor": 0}
    decisions, _ = finish(started(steps=100), "consistency", **keys)
    usual, _ = finish(started(steps=100), "consistency")
    first, expected = (next(p for d in each for p in d.plans) for each in (decisions, usual))
    assert first.duration > expected.duration or first.robot != first.planner


def rules_at_step_0(team):
    return finish(started(seed=9, steps=1), team)[0][0].rules


def test_a_team_keeps_what_it_learned_only_on_request():
    for remember in (False, True):
        team = make_team("epcaw", {"remember": remember})
        finish(started(steps=400), team)
        assert bool(rules_at_step_0(team)) == remember


def test_a_saved_memory_gives_the_same_team(tmp_path):
    team = make_team("epcaw", {"remember": True})
    finish(started(steps=400), team)
    team.save_memory(tmp_path / "memory.json")
    loaded = make_team("epcaw", {"memory": tmp_path / "memory.json"})
    ours, theirs = started(seed=1, steps=200), started(seed=1, steps=200)
    finish(ours, team)
    finish(theirs, loaded)
    assert ours.summary("") == theirs.summary("")
    with pytest.raises(InputError, match="another map"):
        finish(started("tiny"), loaded)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer"),
        ({"outcomes": [1]}, "damaged"),
        ({"outcomes": [1, 1, -50]}, "damaged"),
        ({"version": 2}, "damaged"),
        ({"format": "x"}, "not a team"),
    ],
)
def test_a_memory_that_cannot_be_used_says_why(tmp_path, change, message):
    stored = json.loads((FORMATS / "memory-v1.json").read_text())
    (tmp_path / "m.json").write_text(json.dumps(stored | change))
    team = make_team("epcaw", {"memory": tmp_path / "m.json"})
    with pytest.raises(InputError, match=message):
        finish(started(FORMATS / "scenario-v1.toml", steps=1), team)


def test_a_version_1_team_file_and_its_memory_still_open():
    decisions, _ = finish(
        started(FORMATS / "scenario-v1.toml", steps=1), make_team(FORMATS / "team-v1.toml")
    )
    assert decisions[0].models


@pytest.mark.parametrize("version", [1, 2])
def test_a_memory_of_each_version_opens_whole(tmp_path, version):
    stored = json.loads((FORMATS / f"memory-v{version}.json").read_text())
    team = make_team("epcaw", {"memory": FORMATS / f"memory-v{version}.json"})
    team.reset(started(FORMATS / "scenario-v1.toml").briefing, 0)
    team.save_memory(tmp_path / "again.json")
    again = json.loads((tmp_path / "again.json").read_text())
    if version == 1:
        for table in ("log_likelihood", "discrepancies"):
            old, new = (np.ravel(each[table]) for each in (stored, again))
            assert old[old != 0].tolist() == new[new != 0].tolist() != []
        firsts = team._kept.experience.history.firsts
        for robot, kind, value in np.argwhere(stored["discrepancies"]):
            assert again["discrepancies"][robot][firsts[kind] + value] > 0
        expected, had, variance = stored["outcomes"]
        assert (again["slope"][0], again["curvature"][0][0]) == (had - expected, variance) != (0, 0)
    else:
        assert again == stored and any(stored["slope"])
