import gzip
import json

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import Choice, InputError, Outcome
from epcaw_sim.replay.reader import read_log
from epcaw_sim.replay.verify import verify
from tests.support import INTERACT, act, red, robots, staged

STATED = {"belief.planner": "stated"}
PLANS = {"control": "plans"}
KINDS = ("stock", "gate", "charger", "weight", "skill")
SURE_GRIPS = {"skill": np.full((8, 16, 2), [1, 0])}


def posteriors(env):
    return {kind: env.posterior(kind)[..., None, :, :].repeat(8, axis=-3) for kind in KINDS}


def built_in(env):
    return {kind: env.beliefs(kind) for kind in KINDS}


def successes(stating, keys, worlds=6, asks=False):
    """Of robots that always take their first offer."""
    env = epcaw_sim.vector_env("logistics", worlds, PLANS | keys, 1)
    seen, ended = env.reset(seed=1000)[0], [False]
    for step in range(env._batch.scenario.steps):
        env.declare(beliefs=stating and stating(env))
        actions = seen["action_mask"][..., Choice.PLAN] * Choice.PLAN
        if asks and step % 2:
            actions = np.where(seen["action_mask"][..., Choice.ASK], Choice.ASK, actions)
        seen, _, _, ended, _ = env.step(actions)
    assert all(ended)
    return np.array([summary["success"] for summary in env.summaries()]), seen["observation"]


def test_stating_the_posterior_gains_ten_points_only_if_it_steers():
    usual, _ = successes(None, {})
    assert successes(posteriors, STATED)[0].mean() > usual.mean() + 0.1
    short = {"steps": 200}
    assert np.array_equal(successes(posteriors, short)[1], successes(None, short)[1])


@pytest.mark.parametrize("stating", [None, built_in])
def test_stating_the_built_in_belief_or_nothing_changes_nothing(stating):
    short = {"steps": 300}
    steered, usual = successes(stating, short | STATED, 2, True), successes(None, short, 2, True)
    assert np.array_equal(steered[0], usual[0]) and np.array_equal(steered[1], usual[1])


@pytest.mark.parametrize("kind", ["stock", "order"])
def test_a_declaration_shapes_the_next_offers_and_never_those_that_were_shown(kind):
    east = {"stock": [[[0, 1, 0], [np.nan] * 3]], "order": [[[0, 1, 0]]]}[kind]
    simulation = staged([(4, 1)], PLANS | STATED | red())

    def offered():
        return simulation.pilots.offers[0, 0, 0]["zone"]

    assert offered() == 0
    act(simulation, Choice.CONTINUE, beliefs={kind: east})
    assert offered() == 1
    act(simulation, Choice.CONTINUE)  # a declaration lasts one step
    assert offered() == 0
    act(simulation, Choice.PLAN, beliefs={kind: east})
    assert [plan.zone for plan in simulation.piloted_plans()] == [0]
    assert simulation.beliefs("stock")[0, 0].argmax() == 0


def test_what_was_stated_takes_in_the_evidence_of_its_step():
    simulation = staged([(1, 0)], STATED | red(place="East") | {"belief.recall": 0.5})
    act(simulation, 5, beliefs={"stock": [[[0.4, 0.4, 0.2], [np.nan] * 3]]})  # a scan, in vain
    assert simulation.views().beliefs()[0, 0] == pytest.approx([0.25, 0.5, 0.25], abs=1e-3)


@pytest.mark.parametrize("tag", [0, 1])
def test_a_pick_names_the_item_that_is_stated_to_be_there(tag):
    floor = "epcaw-map 1\nzone All: x 0-2, y 0-1\ngrid\nR.R\nD.C\n"
    items = [{"item": item, "record": "All", "place": "All"} for item in (0, 1)]
    keys = STATED | red() | {"stock.items": 2, "script.items": items}
    simulation, stated = staged([(1, 0)], keys, floor), np.full((1, 4, 2), [0.1, 0.9])
    stated[0, tag] = 0.9, 0.1
    act(simulation, INTERACT, beliefs={"stock": stated})
    assert robots(simulation)[0].outcome == Outcome.HELD and robots(simulation)[0].load == tag


def first_offers(seen):
    return {agent: Choice.PLAN * own["action_mask"][Choice.PLAN] for agent, own in seen.items()}


def test_a_steered_episode_verifies_and_forks(tmp_path):
    path, keys = tmp_path / "a.jsonl", PLANS | STATED | {"steps": 150, "orders.rate": 0.8}
    keys["skill.slip"] = [0.1, 0.9]  # so that verdicts rest on stated skills
    env = epcaw_sim.record(epcaw_sim.parallel_env(overrides=keys), path)
    history = [env.reset(seed=2)[0]]
    while env.agents:
        env.unwrapped.declare(beliefs=posteriors(env.unwrapped) | SURE_GRIPS)
        history.append(env.step(first_offers(history[-1]))[0])
    assert verify(read_log(path)).difference is None
    fork = epcaw_sim.load_replay(path).env_at(90)
    seen = fork.observations()
    for then in history[90:120]:
        assert all(np.array_equal(seen[a]["observation"], then[a]["observation"]) for a in seen)
        fork.declare(beliefs=posteriors(fork) | SURE_GRIPS)
        seen = fork.step(first_offers(seen))[0]

    lines = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    for line in (line for line in lines if "steer" in line):
        line["steer"]["count"] = 10**12
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    with pytest.raises(InputError, match="damaged"):
        verify(read_log(path))
