"""A user's program, written against 0.1.0. It uses every public name, command and flag.

It runs in an empty folder. `epcaw(line, code)` runs a command, checks its exit code, and returns
what it printed.
"""

import copy
import json
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo

import epcaw_sim
from epcaw_sim import (
    Action,
    Assumption,
    BeliefModel,
    Briefing,
    Choice,
    Decision,
    InputError,
    Plan,
    Team,
    Views,
    calibration,
)

SHORT = {"steps": 30}


class Scouts(Team):
    control, name = "cells", "scouts"

    def __init__(self, eager=True):
        self.eager = eager

    def reset(self, briefing: Briefing, seed: int):
        self.briefing, self.planned = briefing, None
        assert (briefing.robots, briefing.outsiders) == (2, ())
        assert briefing.steps and briefing.zones and briefing.products and briefing.facts

    def decide(self, views: Views):
        robots, radio, evidence = views.robots, views.radio, views.evidence
        found = evidence[(evidence["robot"] >= 0) & (evidence["reading"] == 0)]
        radio.share(sender=found["robot"], evidence=found, to=None)
        numbers = radio.tell(sender=0, topic=9, fields=[[5]], bits=[3], to=1)
        assert radio.heard(numbers)[0, 1] and radio.contents(numbers)[0, 0] == 5
        assert radio.delay == 0 and radio.affordable().all()
        assert views.step == 0 or 9 in radio.inbox(1)["topic"]
        if views.step == 0:
            assert views.supervisor.ask(robot=0, fact=0)
        assert views.supervisor.left >= 0 and views.supervisor.delay > 0
        assert len(views.observations()) == len(views.masks) == 2
        assert "robot 0" in epcaw_sim.text_view((self.briefing, views), 0)
        plans, dropped = [], []
        holder = int(robots["order"].argmax())
        if self.planned is not None:
            dropped, self.planned = [self.planned], None
        elif robots["order"][holder] >= 0:
            item = 2 * int(robots["product"][holder])
            zone = int(views.records(kind="stock")["value"][item]) % 2
            chance = float(views.beliefs(kind="stock")[holder, item, zone])
            assumed = Assumption(fact=item, value=zone, probability=chance, loaded=False)
            plans = [Plan(holder, holder, item, zone, 0.5, (assumed,), duration=5, charger=-1)]
            self.planned = holder
        model = BeliefModel(
            drift={"stock": 0.01}, record_error={"stock": 0.1}, recall=0.8, tip_accuracy=0.5
        )
        return Decision(
            actions=[Action.SCAN if self.eager else Action.WAIT] * 2,
            plans=plans,
            dropped=dropped,
            models={0: model, 1: BeliefModel(ignored=[0])},
            beliefs={"stock": views.beliefs()},
            confidence=[0.5, np.nan],
            refused=[],
            votes=(),
            rules={0: ["scan first"]},
            calls=(),
        )


class Wanderer:
    def reset(self, seed):
        self.chance = np.random.default_rng(seed)

    def act(self, observation):
        return self.chance.choice(np.flatnonzero(observation["action_mask"]))

    def beliefs(self):
        return {"stock": np.full((4, 3), 1 / 3)}

    def confidence(self):
        return 0.1


def finish(env, team):
    while env.agents:
        env.step(env.unwrapped.actions_from(team=team))
    return env.unwrapped.summary()


def environments():
    env = epcaw_sim.parallel_env(scenario="tiny", render_mode="ansi", overrides={}, max_cycles=30)
    observations, infos = env.reset(seed=0, options=None)
    assert env.observation_space(agent="robot_0").contains(observations["robot_0"])
    assert env.action_space(agent="robot_0") == env.action_spaces["robot_0"]
    assert env.observation_spaces.keys() == set(env.possible_agents) == set(env.agents)
    assert env.state_space.contains(env.state()) and "window" in env.observation_slices
    assert env.truth(kind="stock").shape == (4,) and env.posterior(kind="stock").shape == (4, 3)
    env.declare(beliefs={"stock": np.full(env.beliefs(kind="stock").shape, 1 / 3)}, confidence=None)
    *_, infos = copy.deepcopy(env).step(actions=dict.fromkeys(env.agents, Action.NORTH))
    assert abs(infos["robot_1"]["brier"] - 2 / 3) < 1e-6
    assert env.render() and env.render_mode == "ansi" and env.max_cycles == 30
    assert "Your actions" in epcaw_sim.text_view(source=env, robot="robot_0", beliefs=True)
    env.close()

    turns = epcaw_sim.env(scenario="tiny", render_mode=None, overrides=SHORT, max_cycles=None)
    turns.reset(seed=0)
    for _ in turns.agent_iter():
        turns.step(None if turns.last()[3] else Action.WAIT)
    assert turns.summary()["steps"] == 30
    assert pettingzoo.make("parallel", "epcaw/tiny-v0").possible_agents == ["robot_0", "robot_1"]

    many = epcaw_sim.vector_env("tiny", num_envs=3, overrides={"control": "plans"}, threads=2)
    observations, infos = many.reset(seed=0, options=None)
    assert many.observation_space.contains(observations) and many.single_observation_space
    assert many.action_space.shape == (many.num_envs, many.num_robots) and many.single_action_space
    many.declare(beliefs={"stock": many.beliefs(kind="stock")}, confidence=np.full((3, 2), 0.5))
    assert many.step(actions=np.full((3, 2), Choice.CONTINUE))[4]["rewards"].shape == (3, 2)
    assert many.truth(kind="gate").shape[0] == many.posterior(kind="gate").shape[0] == 3
    assert many.state_space.contains(many.state()[0]) and "offers" in many.observation_slices
    assert [summary["seed"] for summary in many.summaries()] == [0, 1, 2]
    many.close_extras()

    one = gymnasium.make("epcaw/tiny-v0", team="epcaw", overrides=SHORT, render_mode=None)
    one.reset(seed=0)
    one.step(action=int(one.unwrapped.action_masks().argmax()))
    assert one.unwrapped.summary()["steps"] == 1
    one.close()


def teams_and_logs():
    env = epcaw_sim.parallel_env("tiny", overrides={"steps": 60})
    recorded = epcaw_sim.record(env=env, path="{episode}-{seed}.jsonl.gz", name="mine")
    recorded.reset(seed=4)
    summary = finish(recorded, Scouts())
    recorded.close()
    assert summary["plans"] > 0 and summary["questions"] == 1
    replay = epcaw_sim.load_replay(path="0-4.jsonl.gz")
    assert len(replay) == 61 and replay.header.team == "mine"
    assert replay.summary["plans"] == len(replay.table(name="plans")["step"])
    for name in ("tracker", "votes", "calls", "statements"):
        assert "step" in replay.table(name)
    assert replay[9].beliefs[:, replay.header.facts[0].entries].shape == (2, 3)

    team = epcaw_sim.make_team(team="epcaw", overrides={"council.size": 2})
    env.reset(seed=0)
    assert finish(env, team)["team"] == team.name == "epcaw"
    state = team.epistemic_state(0)
    assert len(state.known) + len(state.uncertain) > 4
    assert all(type(part) is tuple for part in (state.assumptions, state.rules, state.history))
    team.save_memory("memory.json")
    env.reset(seed=1)
    assert finish(env, epcaw_sim.make_team("careful", {"memory": "memory.json"}))["steps"] == 60
    try:
        epcaw_sim.make_team("nobody")
    except InputError as error:
        assert isinstance(error, ValueError)
    else:
        raise AssertionError("An unknown team was made.")


def evaluations():
    evaluation = epcaw_sim.evaluate(
        scenarios=["tiny"],
        teams={"base": "solo", "scouts": Scouts, "wanderer": Wanderer},
        episodes=2,
        out="from-python",
        seed=7,
        overrides={"steps": 100},
        vary={"scouts:team.eager": [True, False]},
        sequence=1,
        logs="worst",
        jobs=1,
        cluster=None,
        progress=False,
    )
    assert not evaluation.failures and len(evaluation.episodes()) == 8
    assert evaluation.report.parent == evaluation.folder and evaluation.report.exists()
    assert "wanderer" in str(evaluation) and "gain" in evaluation.summary[0]

    scored = calibration.score(probabilities=[0.9, 0.2], outcomes=[1, 0], bins=5)
    assert isinstance(scored, calibration.Score) and isinstance(scored.bins[0], calibration.Bin)
    assert np.isclose(scored.brier, 0.025) and np.isclose(scored.ece, 0.15) and scored.log_loss
    split = scored.miscalibration - scored.discrimination + scored.uncertainty
    last = scored.bins[-1]
    assert np.isclose(split, scored.brier)
    assert (last.low, last.high, last.count, last.confidence, last.frequency) == (0.8, 1, 1, 0.9, 1)


def commands(epcaw):
    Path("my_rule.py").write_text(
        "def boldest(ballot):\n"
        "    return (ballot.scores.max(axis=1) + ballot.mean_weight * ballot.by_ledger) * ballot.thrift\n"
    )
    assert "logistics" in epcaw("list")
    assert json.loads(epcaw("check tiny --set robots.count=3 --json --save a.map"))["robots"] == 3
    assert "rack" in epcaw("check a.map --draw --save map.png")
    rule = "--set team.council.selection=my_rule:boldest"
    summary = json.loads(epcaw(f"run red-item --team epcaw --seed 1 {rule} --log a.gz --json"))
    assert json.loads(epcaw("replay a.gz --verify --json")) == summary
    epcaw("watch red-item --team solo --seed 1 --set steps=40 --log b.gz --save b.gif --step 2")
    epcaw("watch tiny --play --save c.png", code=2)
    epcaw("replay a.gz b.gz --save both.png --step 5")
    epcaw("tour --save tour.png")
    epcaw("calibrate tiny --team solo --episodes 1 --seed 0 --set steps=200 --out c.json")
    options = "--seed 3 --set steps=100 --vary stock.drift=0,4 --sequence 2 --logs all --jobs 1"
    assert "gossip" in epcaw(f"eval tiny --teams solo,gossip --episodes 2 {options} --out results")
    epcaw("eval --teams solo --episodes 1 --out no --jobs 2 --cluster tcp://127.0.0.1:1", code=2)
    epcaw("study peers --quick --jobs 1 --out peers")
    epcaw("study peers --out no --jobs 2 --cluster tcp://127.0.0.1:1", code=2)
    for name in ("map.png", "b.gif", "both.png", "tour.png", "c.json", "peers/report.html"):
        assert Path(name).stat().st_size


def training(epcaw):
    env = epcaw_sim.sb3_env(
        scenario="tiny", num_envs=2, overrides=SHORT, threads=1, inputs=["position"]
    )
    assert env.reset().shape == (4, 2)
    line = "train tiny --seed 1 --set steps=20 --inputs offers,activity --threads 1 --out p.npz"
    epcaw(f"{line} --timesteps 1")
    epcaw(f"{line} --timesteps 6000 --resume")
    assert json.loads(epcaw("run tiny --team p.npz --json"))["team"] == "p"
