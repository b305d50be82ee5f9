import sys
from unittest.mock import Mock

import numpy as np
import pytest

import epcaw_sim

pytestmark = pytest.mark.usefixtures("extra")

KEYS = {"steps": 60, "control": "plans"}


def best_offer(masks):
    return np.where(masks[..., epcaw_sim.Choice.PLAN], epcaw_sim.Choice.PLAN, 0)


def episode(env):
    """The first observations, and each step's masks and results."""
    first, steps = env.reset(), []
    for _ in range(KEYS["steps"]):
        masks = np.stack(env.env_method("action_masks"))
        steps.append((masks, *env.step(best_offer(masks))))
    return first, steps


def world_seeds(env):
    return [info["summary"]["seed"] for info in episode(env)[1][-1][-1][::2]]


def test_a_slot_is_one_robot_of_the_pettingzoo_environment_to_its_last_observation():
    env = epcaw_sim.sb3_env("tiny", 3, KEYS, threads=1)
    env.seed(5)
    first, steps = episode(env)
    endings, paid = steps[-1][-1], np.zeros(env.num_envs)
    for world in range(3):
        own, slots = epcaw_sim.parallel_env("tiny", overrides=KEYS), [2 * world, 2 * world + 1]
        seen, _ = own.reset(seed=endings[2 * world]["summary"]["seed"])
        vectors = first[slots]
        for masks, following, rewards, _, _ in steps:
            assert np.array_equal(vectors, [each["observation"] for each in seen.values()])
            assert np.array_equal(masks[slots], [each["action_mask"] for each in seen.values()])
            seen, pay, *_ = own.step(dict(zip(seen, best_offer(masks[slots]), strict=True)))
            assert rewards[slots].tolist() == list(pay.values())
            vectors, paid[slots] = following[slots], paid[slots] + rewards[slots]
        for slot, last in zip(slots, seen.values(), strict=True):
            assert np.array_equal(endings[slot]["terminal_observation"], last["observation"])
            assert endings[slot]["summary"].items() <= own.summary().items()
    assert paid.sum() > 0
    assert [ending["episode"] for ending in endings] == [{"r": r, "l": 60} for r in paid]


def test_the_last_step_is_a_truncation_and_gives_the_next_episodes_start():
    env, twin = (epcaw_sim.sb3_env("tiny", 2, KEYS, threads=1) for _ in range(2))
    env.seed(1), twin.seed(1), twin.reset()
    _, steps = episode(env)
    _, following, _, dones, infos = steps[-1]
    assert dones.all() and not any(step[3].any() for step in steps[:-1])
    assert all(info["TimeLimit.truncated"] for info in infos)
    assert np.array_equal(following, twin.reset())


def test_worlds_differ_repeat_on_a_seed_and_never_have_a_seed_that_eval_would_use():
    env = epcaw_sim.sb3_env("tiny", 3, KEYS, threads=1)
    env.seed(1000)
    first, second = world_seeds(env), world_seeds(env)
    env.seed(1000)
    assert world_seeds(env) == first
    assert len({*first, *second}) == 6 and min(first + second) > 10**18


@pytest.mark.parametrize("image", [False, True])
def test_inputs_are_the_named_parts_in_the_order_given(image):
    whole = epcaw_sim.sb3_env("tiny", 2, threads=1)
    named = epcaw_sim.sb3_env("tiny", 2, {"observation.image": image}, 1, ["position", "window"])
    whole.seed(0), named.seed(0)
    slices, found = epcaw_sim.parallel_env("tiny").observation_slices, named.reset()
    assert np.array_equal(found, whole.reset()[:, np.r_[slices["position"], slices["window"]]])
    assert all(row in named.observation_space for row in found)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [(["batery"], "Did you mean 'battery'"), (["offers"], "no part"), ([], "list"), ("x", "list")],
)
def test_an_input_that_the_observation_lacks_is_named(inputs, message):
    with pytest.raises(epcaw_sim.InputError, match=message):
        epcaw_sim.sb3_env("tiny", 1, inputs=inputs)


@pytest.mark.parametrize("inputs", [5, [1], ["position", None]])
def test_inputs_that_are_not_names_are_refused(inputs):
    with pytest.raises(epcaw_sim.InputError, match="list"):
        epcaw_sim.sb3_env("tiny", 1, inputs=inputs)


@pytest.mark.parametrize("seed", [-1, 1.0, "1", [0.5]])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(epcaw_sim.InputError, match="seed"):
        epcaw_sim.sb3_env("tiny", 1).seed(seed)


@pytest.mark.parametrize(
    "actions", [None, [0], [0, [0, 0]], [0.0, 0.0], ["0", "0"], [0, None], [0, -1], [0, 2**70]]
)
def test_bad_actions_are_refused_and_take_no_step(actions):
    env, twin = (epcaw_sim.sb3_env("tiny", 1) for _ in range(2))
    for each in (env, twin):
        each.seed(0), each.reset()
    with pytest.raises(epcaw_sim.InputError, match=r"[Aa]ction"):
        env.step(actions)
    assert np.array_equal(env.step([1, 2])[0], twin.step([1, 2])[0])


def test_plain_ppo_runs_on_it_normalised_and_repeats_on_a_seed():
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import VecNormalize

    def trained(seed):
        env = VecNormalize(epcaw_sim.sb3_env("tiny", 2, {"steps": 10}, threads=1))
        model = PPO("MlpPolicy", env, n_steps=16, n_epochs=1, seed=seed).learn(64)
        assert [info["l"] for info in model.ep_info_buffer] == [10] * 4
        return model.policy.parameters_to_vector().tolist()

    assert trained(0) == trained(0) != trained(1)


def test_slots_of_different_worlds_get_their_own_tables_end_to_end():
    worlds = [
        {"observation.layout": "entities", "map.file": m} for m in ("tiny.map", "stockroom.map")
    ]
    env = epcaw_sim.sb3_env("tiny", 2, worlds, 1, ["own", "obstacles", "own_mask"])
    env.seed(0)
    found = env.reset()
    for world, summary in enumerate(env._worlds.summaries()):
        own = epcaw_sim.parallel_env("tiny", overrides=worlds[world]).reset(summary["seed"])[0]
        for robot, seen in enumerate(own.values()):
            expected = np.concatenate([seen[name].ravel() for name in env.inputs])
            assert np.array_equal(found[2 * world + robot], expected)
    env.set_options({"overrides": worlds[0] | {"stock.record_error": 0, "stock.drift": 0}})
    env.reset(), env.step(np.zeros(4, int))
    assert [summary["wrong_records"] for summary in env._worlds.summaries()] == [0, 0]


def test_one_world_can_be_filmed_and_logged(monkeypatch, tmp_path):
    from stable_baselines3.common.vec_env import VecVideoRecorder

    moviepy = Mock()  # which only encodes the frames, and would hold Pillow back a version
    for name in ("moviepy", "moviepy.video.io.ImageSequenceClip"):
        monkeypatch.setitem(sys.modules, name, moviepy)
    env = epcaw_sim.sb3_env("tiny", 2, {"steps": 3}, 1, render_mode="rgb_array", render_world=1)
    env = VecVideoRecorder(env, str(tmp_path), lambda step: step == 0, video_length=4)
    env = epcaw_sim.record(env, tmp_path / "{episode}.gz", world=1)
    env.reset()
    infos = [env.step(np.full(4, 1 + step))[3] for step in range(4)]
    env.close()
    (frames,), options = moviepy.ImageSequenceClip.call_args
    assert options == {"fps": 10} and len({frame.tobytes() for frame in frames}) == 5
    assert frames[0].dtype == np.uint8 and frames[0].shape[-1] == 3
    logged = epcaw_sim.load_replay(tmp_path / "0.gz").summary
    assert logged["seed"] == infos[2][2]["summary"]["seed"] and logged["steps"] == 3
