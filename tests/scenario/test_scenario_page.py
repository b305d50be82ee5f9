import re
import shlex
from pathlib import Path

import pytest

import epcaw_sim
from epcaw_sim.scenario.load import load_scenario

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = (DOCS / "scenarios.md").read_text("utf-8")


def test_the_example_files_load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)))
    Path("shed.map").write_text(blocks["text"], "utf-8")
    Path("shed.toml").write_text(blocks["toml"], "utf-8")
    assert load_scenario("shed.toml").floor.zone_names == ("West", "North East")


def test_one_policy_trains_on_some_layouts_and_plays_on_others(optional_module):
    sb3_contrib = optional_module("sb3_contrib")
    optional_module("torch").set_num_threads(1)  # more would spin while other tests have the cores

    def layouts(*seeds):
        keys = {"map.width": 16, "map.height": 12, "control": "plans"}
        return epcaw_sim.sb3_env("tiny", len(seeds), [keys | {"map.seed": seed} for seed in seeds])

    model = sb3_contrib.MaskablePPO(
        "MlpPolicy", layouts(0, 1, 2), n_steps=100, batch_size=600, n_epochs=1, seed=0
    )
    model.learn(1200)
    unseen = layouts(1000, 1001)
    actions, _ = model.predict(unseen.reset(), action_masks=unseen.action_masks())
    assert (model.num_timesteps, actions.shape) == (1200, (4,))


@pytest.mark.parametrize("page", ["scenarios.md", "inventories.md"])
def test_the_commands_that_need_no_file_and_write_no_report_run(
    command, page, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    lines = re.findall(
        r"^epcaw (\w+ +logistics .*)", (DOCS / page).read_text("utf-8"), re.MULTILINE
    )
    assert lines
    assert [command(*shlex.split(line)).code for line in lines] == [0] * len(lines)


def test_the_example_without_a_header_loads(shared_data, tmp_path):
    (example,) = re.findall(
        r"```toml\n(.*?)```", (DOCS / "inventories.md").read_text("utf-8"), re.DOTALL
    )
    stock = shared_data / "inventory" / "adventureworks_ProductInventory.csv"
    (tmp_path / "ProductInventory.csv").write_bytes(stock.read_bytes())
    (tmp_path / "bikes.toml").write_text(example)
    with pytest.warns(UserWarning, match="left out 4 of 1,069 rows"):
        assert len(load_scenario(tmp_path / "bikes.toml").items) == 1065
