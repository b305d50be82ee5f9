"""Files that a release stored open, whole, and mean what they meant."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from epcaw_sim import load_replay
from epcaw_sim.replay.reader import samples
from epcaw_sim.tracking.fields import FIELDS
from tests.release.conftest import RELEASES
from tests.release.model import addressed
from tests.release.pin import PORT

CORRECTED = RELEASES[0] / "files" / "logs" / "overdue-counts.jsonl.gz"
LOGS = sorted({log for release in RELEASES for log in release.glob("files/logs/*")} - {CORRECTED})
# This team extends epcaw, whose councils and rules have changed, so it makes other choices.
REPLANNED = "run scenario.toml --team team.toml"
OF_THE_WORLD = {"scenario", "team", "seed", "steps", "orders", "impossible_orders"}


def test_its_scenario_map_team_memory_calibrator_policy_and_replies_give_what_they_gave(
    release, among_its_files, command, optional_module, monkeypatch
):
    def unreachable(*_):
        raise openai.APIConnectionError(request=SimpleNamespace(headers={}))

    openai = optional_module("openai")
    monkeypatch.setattr("epcaw_sim.teams.llm.server._client", unreachable)
    with addressed(PORT):
        for line, before in json.loads((release / "printed.json").read_text()).items():
            done = command(*line.split(), "--json")
            assert done.code == 0, done.err
            changed = changes(before, json.loads(done.out))
            assert not (changed.keys() & OF_THE_WORLD if line == REPLANNED else changed), line


def changes(before, now):
    """Of what the release printed, with room for another processor's rounding."""
    if isinstance(before, dict):
        assert before.keys() <= now.keys()
        kept = (key for key in before if not (key in FIELDS and FIELDS[key].redefined))
        return {key: found for key in kept if (found := changes(before[key], now[key]))}
    same = now == (pytest.approx(before, abs=1e-3) if isinstance(before, float) else before)
    return None if same else (before, now)


@pytest.mark.parametrize("log", LOGS, ids=lambda log: log.name.partition(".")[0])
def test_a_seed_and_the_logged_decisions_give_the_same_world_at_every_step(command, log):
    done = command("replay", log, "--verify")
    assert done.code == 0, done.out
    assert f"all {len(load_replay(log)) - 1} steps agree" in done.out


def test_a_log_whose_world_a_corrected_rule_changes_plays_and_says_what_changed(command, tmp_path):
    done = command("replay", CORRECTED, "--verify", "--save", tmp_path / "a.png")
    assert done.code == 1 and (tmp_path / "a.png").exists()
    assert "step 1 differs" in done.out
    assert "0.1.0 wrote this log, and since then records that are overdue" in done.out


@pytest.mark.parametrize("name", samples())
def test_every_shipped_log_verifies(command, name):
    assert command("replay", name, "--verify").code == 0


def test_its_checkpoint_resumes(among_its_files, command, optional_module):
    optional_module("sb3_contrib")
    before = Path("policy.npz").read_bytes()
    words = "train tiny --timesteps 20000 --set steps=40 --out policy.npz --resume"
    assert command(*words.split()).code == 0
    assert Path("policy.npz").read_bytes() != before
