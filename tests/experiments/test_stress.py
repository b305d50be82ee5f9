import re
from dataclasses import replace

import pandas as pd
import pytest

from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.studies.catalogue import STUDIES
from epcaw_sim.studies.stress import design as stress
from epcaw_sim.studies.stress.targets import verdict
from epcaw_sim.teams.parts.plus.settings import PlusSettings


def seeds_at(part, varied):
    designs = [g for g in stress.designs(False) if g.part == part and g.vary == varied]
    return {team: design.episodes for design in designs for team in design.teams}


def test_the_targets_rest_on_100_unseen_seeds():
    assert {design.seed for design in stress.designs(False)} == {1000}
    tasks = seeds_at("tasks", {})
    assert [tasks[team] for team in ("solo", "epcaw", "epcaw-plus")] == [100] * 3
    biased, lying = (
        seeds_at("bias", {"bias.strength": [1]}),
        seeds_at("liars", {"radio.liars": [0.25]}),
    )
    assert [biased[team] for team in ("solo", "epcaw", "epcaw-plus")] == [100] * 3
    assert [lying[team] for team in ("solo", "epcaw-plus")] == [100] * 2


def test_every_part_of_epcaw_plus_is_ablated():
    (design,) = (design for design in stress.designs(False) if design.part == "ablation")
    parts = {name for name, value in PlusSettings() if value is False}
    assert {key for team in design.teams for key in team.overrides} == {f"plus.{p}" for p in parts}


@pytest.mark.parametrize(
    ("found", "at_least", "at_most"),
    [
        ((0.7, 0.6, 0.8), "met", "missed"),
        ((0.55, 0.4, 0.7), "likely", "unlikely"),
        ((0.2, 0.1, 0.3), "missed", "met"),
    ],
)
def test_a_target_is_met_only_by_the_whole_interval(found, at_least, at_most):
    assert [verdict(Estimate(*found), sign, 0.5) for sign in "≥≤"] == [at_least, at_most]


def test_the_printed_targets_follow_from_the_episodes(epcaw, undrawn, monkeypatch):
    def designs(quick):
        small = {"steps": 15, "stock.products": 4, "orders.deadline": 0.01, "orders.rate": 4}
        small |= {"map.file": "logistics.map"}
        long = {"steps": 130, "orders.deadline": 1, "orders.rate": 1, "stock.products": 16}
        return [
            replace(
                g,
                seed=0,
                episodes=1 + (g.episodes >= 50),
                overrides={key: value for key, value in keys.items() if key not in g.vary},
            )
            for g in stress.designs(False)
            for keys in [
                {
                    **g.overrides,
                    **small,
                    **(long if g.episodes >= 50 or g.part == "deadline" else {}),
                }
            ]
        ]

    monkeypatch.setitem(STUDIES, "stress", STUDIES["stress"]._replace(designs=designs))
    code, out, err = epcaw("study", "stress", "--out", "out", "--jobs", 1)
    assert code == 0, err
    lines = [re.split(r" *\| *", line)[1:] for line in out.splitlines()]
    printed = {tuple(row[:2]): row[3].split()[0] for row in lines if len(row) == 7 and row[3]}
    assert "Own gap" in out and "Bits received" in out and "brier-split" in undrawn
    rows = pd.read_csv("out/episodes.csv")

    def measured(*which):
        return pytest.approx(float(printed[which].replace(",", "")), abs=0.051)

    task = rows.query("part == 'tasks' and scenario == 'logistics'").groupby("team")
    gain, bits = task.success.mean() - task.success.mean()["solo"], task.bits.mean()
    closed = 100 * gain["epcaw-plus"] / gain["central"]
    assert closed == measured("Distance closed from solo to central (%)", "logistics")
    assert 100 * bits["epcaw-plus"] / bits["epcaw"] == measured(
        "Share of epcaw's bits (%)", "logistics"
    )
    received = task.bits_received.mean()
    assert 100 * received["epcaw-plus"] / received["epcaw"] == measured(
        "Share of epcaw's bits received (%)", "logistics"
    )
    lying = rows.query("part == 'liars' and `radio.liars` == 0.25").groupby("team").success.mean()
    kept = 100 * (lying["epcaw-plus"] - lying["solo"]) / gain["epcaw-plus"]
    assert kept == measured("Gain over solo kept (%)", "radio.liars = 0.25")
    lying = rows.query("part == 'lying' and `radio.lying` == 0.25").groupby("team").success.mean()
    kept = 100 * (lying["epcaw-plus"] - lying["solo"]) / gain["epcaw-plus"]
    assert kept == measured("Gain over solo kept (%)", "all lie, radio.lying = 0.25")

    for axis in stress.AXES:
        curves = undrawn[axis.name].panels[0].series
        assert [len(series.points) for series in curves] == [len(axis.values)] * len(stress.TEAMS)
    gossip = undrawn["bits"].panels[0].series[-1]
    assert (gossip.name, len(gossip.points)) == ("gossip", len(stress.BUDGETS))
