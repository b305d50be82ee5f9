import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from epcaw_sim.rl.training.regimes import for_training
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.teams.weights import Weights, read_weights, write_weights
from tests.support import mean_of

ROUND = 8 * 30  # robot-steps, with `few_worlds`
TRAIN = f"train tiny --set steps=30 --threads 1 --timesteps {3 * ROUND}"
OLDER = (Path(__file__).parents[1] / "formats/policy-v1.npz").read_bytes()


@pytest.fixture
def undrawn(few_worlds, monkeypatch):
    monkeypatch.setattr("epcaw_sim.rl.training.course.draw_curve", lambda *_: None)


@pytest.fixture
def interrupt(few_worlds, monkeypatch):
    """`interrupt(n)` is Ctrl-C, once, at the nth step from now."""
    from epcaw_sim.rl.training.vec_env import RobotVecEnv

    usual = RobotVecEnv.step_wait

    def arrange(steps):
        left = iter(range(steps - 1, -(10**6), -1))

        def step_wait(env):
            if next(left) == 0:
                raise KeyboardInterrupt
            return usual(env)

        monkeypatch.setattr(RobotVecEnv, "step_wait", step_wait)

    return arrange


def content(name):
    return Path(name).read_bytes()


def test_training_under_the_default_control_learns_to_deliver(extra, epcaw):
    code, out, err = epcaw("train tiny --out p.npz --timesteps 200000 --threads 1")
    assert code == 0, err
    assert "under plans control" in err and "Round 4 of 4" in err and "204,800 robot-steps" in out
    plans = {"control": "plans"}
    untrained = mean_of("success", "tiny", "random", range(10), plans, **plans)
    assert mean_of("success", "tiny", "p.npz", range(10), **plans) > untrained + 0.2
    pixels = np.asarray(Image.open("p.curve.png").convert("RGB"))
    assert (pixels == (0x00, 0x72, 0xB2)).all(axis=-1).sum() > 300
    assert len(content("p.npz")) < 50_000 < len(content("p.checkpoint.npz"))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, ("plans", True, 0)),
        ({"reward.pick": 1}, ("plans", True, 1)),
        ({"reward.shared": False}, ("plans", False, 0)),
        ({"control": "cells"}, ("cells", False, 0.3)),
        ({"control": "cells", "reward.pick": 0}, ("cells", False, 0)),
    ],
)
def test_the_defaults_of_training_give_way_to_what_the_user_set(keys, expected):
    settings = for_training(load_scenario("tiny", keys)).settings
    assert (settings.control, settings.reward.shared, settings.reward.pick) == expected


@pytest.mark.parametrize("control", ["plans", "cells"])
def test_a_seed_gives_one_file_at_any_number_of_threads(undrawn, epcaw, control):
    for name, words in (("a", ""), ("b", "--threads 2"), ("c", "--seed 1")):
        assert epcaw(f"{TRAIN} --set control={control} --out {name} {words}")[0] == 0
    assert content("a") == content("b")
    ours, other = (read_weights(Path(name)) for name in "ac")
    assert ours.header.control == control
    assert not np.allclose(ours.arrays["weight_0"], other.arrays["weight_0"])


def test_the_command_in_the_file_makes_the_file_again(undrawn, epcaw):
    epcaw(f"{TRAIN} --seed 4 --inputs offers,battery --set robots.count=4 --out a.npz")
    header = read_weights(Path("a.npz")).header
    assert header.inputs == {"offers": 36, "battery": 1}
    epcaw(f"{header.command.removeprefix('epcaw')} --out b.npz")
    assert content("a.npz") == content("b.npz")


@pytest.mark.parametrize("control", ["plans", "cells"])
def test_numpy_gives_the_probabilities_that_torch_does(undrawn, epcaw, control):
    import torch

    from epcaw_sim.rl.training.learner import Learner

    epcaw(f"{TRAIN} --set control={control} --out p.npz")
    learner = Learner(load_scenario("tiny", {"control": control}), 9, None, 1)
    assert learner.restore(read_weights(Path("p.checkpoint.npz")).arrays)
    inputs = learner.env.reset()
    expected = learner.model.policy.get_distribution(torch.tensor(inputs)).distribution.probs
    found = torch.tensor(read_weights(Path("p.npz")).logits(inputs)).softmax(-1)
    assert torch.allclose(found, expected, atol=1e-6)


def test_ctrl_c_keeps_a_policy_that_plays_and_resuming_ends_as_if_never_stopped(epcaw, interrupt):
    epcaw(f"{TRAIN} --out whole.npz")
    interrupt(75)
    code, _, err = epcaw(f"{TRAIN} --out p.npz")
    assert code == 1 and "--resume" in err and Path("p.curve.png").exists()
    assert read_weights(Path("p.npz")).header.timesteps == 2 * ROUND
    played = [epcaw(f"run tiny --team {name} --json") for name in ("p.npz", "p.checkpoint.npz")]
    assert json.loads(played[0][1]) == json.loads(played[1][1]) | {"team": "p"}
    code, _, err = epcaw(f"{TRAIN} --out p.npz --resume")
    assert code == 0 and "Round 3" in err and "Round 2" not in err
    assert content("p.npz") == content("whole.npz")


def test_ctrl_c_in_the_first_round_leaves_an_older_policy_alone(epcaw, interrupt, tmp_path):
    Path("p.npz").write_bytes(OLDER)
    interrupt(5)
    code, _, err = epcaw(f"{TRAIN} --out p.npz")
    assert code == 1 and "nothing was written" in err
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [OLDER]


def test_a_finished_run_can_be_trained_further(undrawn, epcaw):
    epcaw(f"{TRAIN} --out p.npz")
    before = read_weights(Path("p.checkpoint.npz")).arrays
    assert epcaw(f"{TRAIN} --out p.npz --resume --timesteps {5 * ROUND}")[0] == 0
    after = read_weights(Path("p.checkpoint.npz")).arrays
    assert len(after["curve"]) == 5 and np.array_equal(after["curve"][:3], before["curve"])
    assert not np.array_equal(after["weight_0"], before["weight_0"])


def test_only_a_whole_checkpoint_of_the_same_run_is_resumed(undrawn, epcaw):
    epcaw(f"{TRAIN} --out p.npz")
    kept = content("p.npz")
    for change in ("--seed 1", "--set stock.drift=2", "--inputs offers"):
        code, _, err = epcaw(f"{TRAIN} --out p.npz --resume {change}")
        assert code == 2 and "It was made by: epcaw train tiny" in err
    saved = read_weights(path := Path("p.checkpoint.npz"))
    for lost in ("curve", "value_net.bias.exp_avg"):
        rest = {name: array for name, array in saved.arrays.items() if name != lost}
        write_weights(path, Weights(saved.header, rest))
        code, _, err = epcaw(f"{TRAIN} --out p.npz --resume")
        assert code == 2 and "damaged" in err
    assert content("p.npz") == kept


@pytest.mark.parametrize(
    "keys",
    [
        "--set control=cells --set observation.image=true",
        "--set control=cells --set observation.belief=false --set radio.actions=true",
        "--set observation.belief=false --set observation.candidates=2",
        "--set steps=1 --set robots.count=9",
        "--set control=cells --set steps=53",
    ],
)
def test_a_policy_plays_under_the_options_that_it_was_trained_with(undrawn, epcaw, keys):
    assert epcaw(f"{TRAIN} --timesteps 1 --out p.npz {keys}")[0] == 0
    assert epcaw(f"run tiny --team p.npz {keys}")[0] == 0


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--timesteps 0", "1 or more"),
        ("--seed -1", "seed"),
        ("--threads 0", "threads"),
        ("--out nowhere/p.npz", "can't be written"),
        ("--out .", "folder"),
        ("--out p.toml", "team file"),
        ("--resume", "no p.checkpoint.npz"),
        ("--inputs ofers", "Did you mean 'offers'"),
        ("--set stock.drfit=2", "Did you mean 'stock.drift'"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(extra, epcaw, tmp_path, words, complaint):
    code, out, err = epcaw(f"{TRAIN} --out p.npz {words}")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert complaint in err
    assert not list(tmp_path.iterdir())


def listing():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize("name", ["p.npz", "p.checkpoint.npz", "p.curve.png"])
def test_no_file_of_training_replaces_one_of_another_kind(extra, epcaw, name):
    with Path(name).open("wb") as file:
        np.savez(file, header=np.arange(3))
    before = listing()
    code, out, err = epcaw(f"{TRAIN} --out p.npz")
    assert (code, out, err.count("\n"), listing()) == (2, "", 1, before)
    assert f"{name}: this file is not a" in err


def test_training_replaces_neither_its_scenario_nor_one_of_its_files_with_another(extra, epcaw):
    Path("my.toml").touch()
    Path("a.npz").symlink_to("my.toml")
    Path("p.npz").write_bytes(OLDER)
    Path("p.checkpoint.npz").symlink_to("p.npz")
    before = listing()
    for line, why in (("my.toml --out a.npz", "reads this"), ("tiny --out p.npz", "two outputs")):
        code, _, err = epcaw(f"train {line} --timesteps 1")
        assert (code, listing()) == (2, before) and why in err


@pytest.mark.parametrize(
    ("words", "room", "name"),
    [
        ("--seed 1", 20_000, "p.checkpoint.npz"),
        ("--resume", 100, "p.npz"),
        ("--resume", None, "p.curve.png"),
    ],
)
def test_a_full_disk_is_reported_and_leaves_the_older_files_whole(
    few_worlds, epcaw, full_disk, words, room, name
):
    line = f"{TRAIN} --timesteps 1 --inputs battery --out p.npz"
    assert epcaw(line)[0] == 0
    before = listing()
    with full_disk(room or len(before["p.npz"])):
        code, out, err = epcaw(f"{line} {words}")
    assert (code, out, listing()) == (1, "", before)
    assert err.splitlines()[1:] == [f"epcaw: {name}: can't be written (File too large)."]
