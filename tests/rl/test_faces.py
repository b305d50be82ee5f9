"""What wrappers and trainers do to every face."""

import copy
import multiprocessing

import gymnasium
import numpy as np
import pytest

import epcaw_sim
from epcaw_sim import InputError, make_team

KEYS = {"reward.belief": 1, "reward.confidence": 1, "steps": 80}


def declared(face, calls):
    worlds = (1,) * (face == "vector_env")
    env = getattr(epcaw_sim, face)("tiny", **({"num_envs": 1} if worlds else {}), overrides=KEYS)
    env.reset(seed=0)
    parts = {
        "stock": {"beliefs": {"stock": np.full((*worlds, 2, 4, 3), 1 / 3)}},
        "gate": {"beliefs": {"gate": np.full(env.beliefs("gate").shape, 0.5)}},
        "sure": {"confidence": np.full((*worlds, 2), 0.75)},
    }
    for _ in range(80):
        for call in calls:
            env.declare(**parts[call])
        for _ in range(2 if face == "env" else 1):
            env.step({"env": 0, "vector_env": [[0, 0]]}.get(face, {"robot_0": 0, "robot_1": 0}))
    return env.summaries()[0] if worlds else env.summary()


@pytest.mark.parametrize("face", ["parallel_env", "env", "vector_env"])
@pytest.mark.parametrize("calls", [("stock", "sure", "gate"), ("sure", "gate", "stock")])
def test_several_declarations_before_one_step_all_count(face, calls):
    summary = declared(face, calls)
    assert summary["brier"] == pytest.approx(2 / 3)
    assert summary["confidence_brier"] == pytest.approx(0.75**2)


def test_a_reset_mask_that_leaves_a_world_out_is_refused_and_changes_nothing():
    env = epcaw_sim.vector_env("tiny", 2)
    env.reset(seed=0, options={"reset_mask": np.array([True, True])})
    env.step(np.zeros((2, 2), int))
    with pytest.raises(InputError, match="reset together"):
        env.reset(options={"reset_mask": np.array([True, False])})
    assert [summary["steps"] for summary in env.summaries()] == [1, 1]


@pytest.mark.parametrize("seed", [1.0, "1", -1, [0.5, 1]])
def test_a_bad_seed_is_bad_input_on_every_face(seed):
    for env in (
        epcaw_sim.vector_env("tiny", 2),
        epcaw_sim.parallel_env("tiny"),
        gymnasium.make("epcaw/tiny-v0").unwrapped,
    ):
        with pytest.raises(InputError):
            env.reset(seed=seed)


def test_a_world_whose_seed_is_none_draws_its_own():
    env = epcaw_sim.vector_env("tiny", 2)
    env.reset(seed=[None, 5])
    assert env.summaries()[1]["seed"] == 5


def _step(env):
    env.step(np.zeros((4, 2), int))
    env.close()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_vector_environment_steps_in_a_forked_child():
    env = epcaw_sim.vector_env("tiny", 4, threads=2)
    env.reset(seed=0)
    env.step(np.zeros((4, 2), int))
    child = multiprocessing.get_context("fork").Process(target=_step, args=(env,), daemon=True)
    child.start()
    child.join(60)
    ended = child.exitcode
    child.kill()
    assert ended == 0


def test_environments_that_are_given_one_team_each_play_as_if_they_had_their_own():
    def summaries(team):
        many = gymnasium.make_vec("epcaw/tiny-v0", 2, team=team, overrides={"steps": 120})
        many.reset(seed=0)
        for _ in range(120):
            many.step([0, 0])
        return [env.unwrapped.summary() for env in many.envs]

    assert summaries(make_team("epcaw")) == summaries("epcaw")


def test_a_copy_of_the_single_robot_environment_plays_on_as_the_original_does():
    env = gymnasium.make("epcaw/logistics-v0", team="epcaw", overrides={"steps": 120}).unwrapped
    env.reset(seed=0)
    for _ in range(60):
        env.step(0)
    twin = copy.deepcopy(env)
    for _ in range(60):
        env.step(0), twin.step(0)
    assert twin.summary() == env.summary()


def test_one_team_in_two_parallel_environments_is_refused_in_words():
    envs, team = [epcaw_sim.parallel_env("tiny") for _ in range(2)], make_team("solo")
    for env in envs:
        env.reset(seed=0)
    with pytest.raises(InputError, match="one environment at a time"):
        for env in envs * 2:
            env.step(env.actions_from(team))


@pytest.mark.parametrize("given", ["epcaw", None, 3])
def test_actions_from_what_is_no_team_is_bad_input(given):
    env = epcaw_sim.parallel_env("tiny")
    env.reset(seed=0)
    with pytest.raises(InputError, match="not a team"):
        env.actions_from(given)


@pytest.mark.parametrize("face", ["parallel_env", "env"])
def test_supersuits_frame_skip_works(face, optional_module):
    supersuit = optional_module("supersuit")
    skips = (1, 3) if face == "parallel_env" else 2
    env = supersuit.frame_skip_v0(getattr(epcaw_sim, face)("tiny"), skips)
    env.reset(seed=0)
    for _ in range(4):
        env.step(dict.fromkeys(env.agents, 0) if face == "parallel_env" else 0)
    assert env.unwrapped.summary()["steps"] >= 4


def test_teammates_that_drive_by_cells_see_the_masks_of_cells():
    masks = []

    class Driver:
        control = "cells"

        def reset(self, briefing, seed):
            pass

        def decide(self, views):
            masks.append((views.observations()[1]["action_mask"].tolist(), views.masks[1].tolist()))
            return epcaw_sim.Decision([0, 0])

    env = gymnasium.make("epcaw/tiny-v0", team=Driver(), overrides={"control": "plans"})
    env.reset(seed=0)
    assert len(env.step(0)[0]["action_mask"]) == 9
    ((observed, allowed),) = masks
    assert observed == allowed and len(allowed) == 7
