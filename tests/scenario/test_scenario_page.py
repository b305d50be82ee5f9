import re
import runpy
from pathlib import Path

from epcaw_sim.scenario.load import load_scenario

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGE = (DOCS / "scenarios.md").read_text("utf-8")


def test_the_table_of_keys_is_current():
    updated = runpy.run_path(str(DOCS / "update_keys.py"))["with_current_keys"](PAGE)
    assert updated == PAGE, "Run: python -m docs.update_keys"


def test_the_example_files_load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = dict(reversed(re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)))
    Path("shed.map").write_text(blocks["text"], "utf-8")
    Path("shed.toml").write_text(blocks["toml"], "utf-8")
    assert load_scenario("shed.toml").floor.zone_names == ("West", "North East")
