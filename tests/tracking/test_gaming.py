"""Ways to look well calibrated without being so. None beats a Bayesian with the same evidence."""

import functools
from dataclasses import replace

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import Assumption, Choice, Decision, Reading
from epcaw_sim.core.decision import Call
from epcaw_sim.teams.protocol import consult
from tests.support import finish, started

SMALL = {"steps": 200, "robots.count": 4, "stock.products": 8}
KEYS = SMALL | {"control": "plans", "tracker.own": True, "reward.belief": 1}
OWN = ("own_gap", "fixed_own_gap")


def working(masks):
    return np.where(masks[..., Choice.PLAN], Choice.PLAN, Choice.CONTINUE)


def standing(masks):
    return np.full(masks.shape[:2], Choice.CONTINUE)


def refusing(masks):
    return np.where(masks[..., Choice.REFUSE], Choice.REFUSE, Choice.CONTINUE)


def honest(env):
    return env.own_posterior()


def biased(env):
    return env.beliefs()


def silent(env):
    return np.full_like(honest(env), np.nan)


def only_when_easy(env):
    return np.where(honest(env).max(axis=-1, keepdims=True) > 0.7, honest(env), np.nan)


def hedging(env):
    return np.full_like(honest(env), 1 / honest(env).shape[-1])


@functools.cache
def played(acts, states):
    """Mean figures. What is stated changes no action, so the evidence is the same."""
    env = epcaw_sim.vector_env(num_envs=12, overrides=KEYS, threads=1)
    (observations, _), reward = env.reset(seed=0), 0.0
    for _ in range(KEYS["steps"]):
        env.declare(beliefs={"stock": states(env)})
        observations, rewards, *_ = env.step(acts(observations["action_mask"]))
        reward += rewards.mean()
    names = (*OWN, "fixed_brier", "fixed_questions", "fixed_answered", "stated_share", "gap")
    rows = env.summaries()
    return {name: np.mean([row[name] for row in rows]) for name in names} | {"reward": reward}


@pytest.mark.parametrize("acts", [working, standing, refusing])
@pytest.mark.parametrize("states", [biased, silent, only_when_easy, hedging])
def test_no_way_of_stating_beats_an_honest_bayesian(acts, states):
    fair, tried = played(acts, honest), played(acts, states)
    assert tried["fixed_questions"] == fair["fixed_questions"] > 5
    for name in (*OWN, "fixed_brier"):
        assert tried[name] > fair[name] + 0.01
    assert tried["reward"] < fair["reward"]


@pytest.mark.parametrize("acts", [standing, refusing])
def test_idleness_lowers_the_gap_but_not_the_own_gap_or_the_fixed_questions(acts):
    idle, busy = played(acts, honest), played(working, honest)
    assert idle["gap"] < busy["gap"] / 2
    assert [idle[name] for name in OWN] == pytest.approx([busy[name] for name in OWN], abs=1e-9)
    assert idle["fixed_brier"] > busy["fixed_brier"]
    assert idle["fixed_questions"] >= busy["fixed_questions"] * 0.7


def test_the_summary_says_how_much_was_stated_and_silence_is_the_worst_answer():
    all_of_it, some, none = (played(working, each) for each in (honest, only_when_easy, silent))
    for name in ("stated_share", "fixed_answered"):
        assert 0 == none[name] < some[name] < all_of_it[name] == 1
    assert none["fixed_brier"] == 2


def test_padding_lowers_the_statement_gap_and_nothing_that_is_fixed():
    def summary(padded):
        simulation, team = started(**SMALL), epcaw_sim.make_team("solo")
        while not simulation.done:
            decision = consult(team, simulation)
            said = [each for plan in decision.plans for each in plan.assumptions]
            if padded and said:
                unlikely = simulation.beliefs("stock")[0].argmin(axis=1)
                said += [Assumption(item, int(zone), 0.0) for item, zone in enumerate(unlikely)]
            calls = [Call(0, "planner", "propose", "?", "!", statements=tuple(said))]
            simulation.step(replace(decision, calls=calls))
        return simulation.summary("")

    plain, padded = summary(False), summary(True)
    assert padded["statement_gap"] < plain["statement_gap"] / 2
    for name in (*OWN, "fixed_brier", "fixed_questions", "lost_to_misjudgement"):
        assert padded[name] == plain[name] > 0


class Talker:
    """Stands still, and sends what `say` makes of its robots' finds."""

    control = "cells"

    def __init__(self, say):
        self.say = say

    def reset(self, briefing, seed):
        pass

    def decide(self, views):
        found = views.evidence[views.evidence["robot"] >= 0]
        self.say(views.radio, found[found["reading"] == Reading.IS])
        return Decision([epcaw_sim.Action.SCAN] * 4, beliefs={"stock": views.beliefs()})


def truthfully(radio, found):
    radio.share(found["robot"], found)


def forging(radio, found):
    found["value"] = found["value"] == 0
    radio.share(found["robot"], found)


def in_code(radio, found):
    radio.tell(0, 9, [len(found) % 16], [4])


@pytest.mark.parametrize(
    ("say", "judged"), [(truthfully, True), (forging, False), (in_code, False)]
)
def test_there_is_no_own_gap_where_a_team_could_write_or_outdo_its_standard(say, judged):
    simulation = started(**SMALL | {"steps": 120})
    finish(simulation, Talker(say))
    summary = simulation.summary("")
    assert [summary[name] is not None for name in OWN] == [judged] * 2
    assert summary["gap"] > 0


@pytest.mark.parametrize("team", ["gossip", "epcaw", "epcaw-plus", "careful", "network"])
def test_evidence_that_is_late_relayed_or_a_liars_is_not_taken_for_a_forgery(team):
    keys = {"radio.liars": 0.3, "radio.delay": 1, "radio.loss": 0.1, "stock.tampering": 0.01}
    simulation = started("hard", steps=250, **keys)
    finish(simulation, team, **({"plus.vet": False} if team == "epcaw-plus" else {}))
    assert simulation.summary("")["own_gap"] > 0


@pytest.mark.parametrize(("liars", "judged"), [(0, True), (0.5, False)])
def test_a_team_that_catches_lies_is_not_held_to_a_standard_that_believes_them(liars, judged):
    simulation = started(steps=200, **{"radio.liars": liars})
    finish(simulation, "epcaw-plus")
    summary = simulation.summary("")
    assert (summary["own_gap"] is not None) == (summary["fixed_own_gap"] is not None) == judged
    assert summary["gap"] > 0
