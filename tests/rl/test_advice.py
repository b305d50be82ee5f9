import gzip

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import InputError, make_team
from examples.ask_first import AskFirst
from tests.support import everything

BUSY = {"steps": 70, "orders.rate": 1}


@pytest.mark.parametrize(
    ("team", "keys"),
    [
        ("gossip", {}),
        ("epcaw", {"radio.delay": 2}),
        ("epcaw-plus", {"supervisor.questions": 9, "orders.ambiguous": 0.5}),
        ("oracle", {}),
    ],
)
def test_an_episode_with_advice_is_the_episode_without_it(tmp_path, team, keys):
    advised, plain = (
        epcaw_sim.record(epcaw_sim.parallel_env(overrides=BUSY | keys), tmp_path / name)
        for name in ("advised", "plain")
    )
    advised.reset(seed=0), plain.reset(seed=0)
    expert, chance, advice = make_team(team), np.random.default_rng(0), set()
    while plain.agents:
        advice |= set(advised.unwrapped.actions_from(expert, enact=False).values())
        actions = {agent: chance.integers(7) for agent in plain.agents}
        advised.step(actions), plain.step(actions)
    states = [everything(env.unwrapped._simulation.state) for env in (advised, plain)]
    assert states[0] == states[1] and len(advice) > 2
    assert len({gzip.decompress(log.read_bytes()) for log in tmp_path.iterdir()}) == 1
    assert advised.unwrapped.summary()["bits"] == 0


def test_an_adviser_remembers_and_so_plays_as_well_as_when_it_is_enacted():
    summaries = []
    for enact in (False, True):
        env, team = epcaw_sim.parallel_env(overrides=BUSY | {"control": "plans"}), AskFirst()
        env.reset(seed=0)
        while env.agents:
            env.step(env.actions_from(team, enact=enact))
        summaries.append(env.summary() | {"team": ""})
    assert summaries[0] == summaries[1] and summaries[0]["plans"] > 0


def test_an_adviser_cannot_change_the_control():
    env = epcaw_sim.parallel_env("tiny")
    env.reset(seed=0)
    env.step(dict.fromkeys(env.agents, 0))
    with pytest.raises(InputError, match="needs control = 'plans'"):
        env.actions_from(AskFirst(), enact=False)
    assert env.action_space("robot_0").n == 7
