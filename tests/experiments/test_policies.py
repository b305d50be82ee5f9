import json
import threading

import numpy as np
import pytest
from contestants import Doubter, Wanderer

import epcaw_sim
from epcaw_sim import InputError
from epcaw_sim.teams.load import users_team


class Records(Wanderer):
    def __init__(self, everyone):
        self.seen = []
        everyone.append(self)

    def reset(self, seed):
        super().reset(seed)
        self.seed = seed

    def act(self, observation):
        self.seen.append(observation)
        return super().act(observation)


def play(team, seed=0):
    """Returns the summary, and each step's observations as the environment gave them."""
    env = epcaw_sim.parallel_env("tiny", overrides={"steps": 20})
    history = [env.reset(seed)[0]]
    while env.agents:
        history.append(env.step(env.actions_from(team))[0])
    return env.summary(), history[:-1]


def test_each_robot_has_its_own_instance_seed_and_observations():
    made = []
    _, history = play(users_team(Records, "Records", {"everyone": made}))
    assert len({policy.seed for policy in made}) == len(made) == 2
    for robot, policy in enumerate(made):
        np.testing.assert_equal(policy.seen, [step[f"robot_{robot}"] for step in history])


def test_instances_last_from_one_episode_to_the_next():
    made = []
    team = users_team(Records, "Records", {"everyone": made})
    play(team, 0)
    play(team, 1)
    assert [len(policy.seen) for policy in made] == [40, 40]


def test_a_policy_that_is_already_made_is_copied_for_each_robot():
    policy = Wanderer()
    assert play(users_team(policy, "it", {}))[0] == play(users_team(Wanderer, "it", {}))[0]
    assert not hasattr(policy, "chance")


def test_stated_beliefs_are_scored_in_place_of_the_built_in_ones():
    summary, _ = play(epcaw_sim.make_team("contestants:Doubter"))
    assert summary["belief_source"] == "stated"
    assert summary["brier"] == pytest.approx(1 - 1 / 3)
    assert play(epcaw_sim.make_team("contestants:Wanderer"))[0]["belief_source"] == "built-in"


def test_run_and_eval_give_a_policy_the_same_row(epcaw, evaluate):
    name = "contestants:Doubter"
    code, out, _ = epcaw("run", "tiny", "--team", name, "--seed", 2, "--set", "steps=60", "--json")
    assert code == 0
    assert json.loads(out) == evaluate([name]).episodes()[2]


def test_a_policy_can_be_watched(epcaw, tmp_path):
    words = ("--team", "contestants:Doubter", "--set", "steps=3", "--save", "it.gif")
    assert epcaw("watch", "tiny", *words)[0] == 0
    assert (tmp_path / "it.gif").read_bytes().startswith(b"GIF")


class Lists(Wanderer):
    def beliefs(self):
        return [0.5, 0.5]


class Locked(Wanderer):
    def __init__(self):
        self.lock = threading.Lock()


class Forgets:
    def act(self, observation):
        return 0


_SHARED = Wanderer()


@pytest.mark.parametrize(
    ("code", "arguments", "complaint"),
    [
        (Lists, {}, "must return a dict"),
        (Doubter, {"places": 7}, r"must be shaped \(2, 4, 3\)"),
        (lambda sizes=iter((3, 4)): Doubter(next(sizes)), {}, "same kinds and shapes"),  # noqa: B008
        (lambda: _SHARED, {}, "a new policy each time"),
        (Locked(), {}, "can't be copied"),
        (Forgets, {}, "has no `reset`"),
        (Doubter, {"colour": 1}, "colour"),
        (Wanderer(), {"colour": 1}, "already made"),
    ],
)
def test_a_policy_that_breaks_the_protocol_is_told_how(code, arguments, complaint):
    with pytest.raises(InputError, match=complaint):
        play(users_team(code, "mine", arguments))
