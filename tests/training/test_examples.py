"""Each example, and each command of docs/training.md, runs at a small size."""

import csv
import re
from importlib import import_module
from pathlib import Path

import pytest

import epcaw_sim
from epcaw_sim.experiments import report
from tests.support import mean_of

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "training.md").read_text("utf-8")


def figures(text):
    return [float(number) for number in re.findall(r"\d+\.\d+$", text, re.MULTILINE)]


def test_the_hand_written_team_beats_solo():
    team, seeds = "examples.ask_first:AskFirst", range(6)
    asking = mean_of("success", "logistics", team, seeds, control="plans")
    assert asking > mean_of("success", "logistics", "solo", seeds) + 0.05


def test_the_stable_baselines3_example_learns(extra, capsys):
    import_module("examples.sb3_ppo").main(40_000)
    before, after = figures(capsys.readouterr().out)
    assert after > 1.1 * before


def test_the_torchrl_example_changes_its_networks_and_finishes_its_episodes(
    optional_module, capsys, monkeypatch
):
    optional_module("torchrl")
    example, made = import_module("examples.torchrl_ppo"), []
    usual = example.MLP

    def noted(*sizes, **options):
        network = usual(*sizes, **options)
        made.append((network, network[0].weight.clone()))
        return network

    monkeypatch.setattr(example, "MLP", noted)
    example.main(2)
    successes = figures(capsys.readouterr().out)
    assert len(successes) == len(made) == 2 and sum(successes) > 0
    for network, first in made:
        assert network[0].weight.isfinite().all() and not network[0].weight.equal(first)


@pytest.mark.parametrize(
    "keys", [{}, {"control": "plans"}, {"observation.image": True, "radio.actions": True}]
)
@pytest.mark.parametrize("make", [epcaw_sim.parallel_env, epcaw_sim.env])
def test_torchrl_accepts_the_specs_across_an_episodes_end(optional_module, make, keys):
    envs = optional_module("torchrl.envs")
    turns = make is epcaw_sim.env
    warehouse = make("tiny", overrides=keys | {"steps": 5})
    env = envs.PettingZooWrapper(warehouse, return_state=True, use_mask=turns, seed=0)
    envs.check_env_specs(env)
    steps = env.rollout(24, break_when_any_done=False)
    assert steps["next", "truncated"].any() and not steps["next", "terminated"].any()


def test_one_eval_scores_the_recurrent_policys_own_beliefs_beside_epcaws(
    optional_module, epcaw, monkeypatch
):
    optional_module("torch")
    monkeypatch.setattr(report, "_save_figures", lambda *_: {})
    example, team = (
        import_module("examples.recurrent_belief"),
        "examples.recurrent_belief:Recurrent",
    )
    monkeypatch.setattr(example, "WORLDS", 8)
    example.main(3)
    code, _, err = epcaw(f"eval tiny --teams epcaw,{team} --episodes 3 --jobs 1 --out o")
    assert code == 0, err
    rows = list(csv.DictReader(Path("o/episodes.csv").read_text().splitlines()))
    sources = {(row["team"], row["belief_source"]) for row in rows}
    assert sources == {("epcaw", "built-in"), ("recurrent", "stated")}
    briers = [float(row["brier"]) for row in rows if row["team"] == "recurrent"]
    assert sum(briers) / 3 < 0.45  # uniform beliefs over three places score 2/3


def test_the_pages_commands_run_at_a_small_size(few_worlds, epcaw, monkeypatch):
    monkeypatch.setattr(report, "_save_figures", lambda *_: {})
    shorter = {"train": "--timesteps 1", "eval": "--episodes 2 --jobs 1"}
    lines = re.findall(r"^epcaw ((\w+) .*)", PAGE, re.MULTILINE)
    assert {command for _, command in lines} == set(shorter)
    for line, command in lines:
        code, _, err = epcaw(f"{line} --set steps=4 {shorter[command]}")
        assert code == 0, (line, err)


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=lambda c: c.split()[1]
)
def test_the_pages_python_runs_at_a_small_size(optional_module, code):
    for module in re.findall(r"^from (\w+)", code, re.MULTILINE):
        optional_module(module)
    exec(code.replace("200_000", "1"), {})
