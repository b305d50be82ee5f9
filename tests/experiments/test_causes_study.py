from dataclasses import replace

import pandas as pd
import pytest

from epcaw_sim.experiments.design import cells_of
from epcaw_sim.files.shipped import shipped
from epcaw_sim.studies.catalogue import STUDIES
from epcaw_sim.studies.causes import design as causes
from epcaw_sim.studies.causes.meter import FirstPlanMeter
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.load import make_team
from tests.support import started


def test_the_causes_study_pairs_every_team_on_unseen_seeds():
    cells = cells_of(causes.designs(False))
    assert {cell.seeds for cell in cells} == {range(1000, 1040)}
    assert len({cell.fingerprint for cell in cells}) == len(cells) == 3 * 8 + 3


def test_the_meter_sums_the_first_plan_of_each_order_that_falls_due():
    simulation, team, meter = started(steps=250), make_team("solo"), FirstPlanMeter()
    deadlines, durations, first = {}, {}, {}
    meter.read(simulation, team)
    for decision in play(simulation, team):
        if simulation.step_count < 250:  # nothing reads after the last step
            meter.read(simulation, team)
        deadlines |= dict(simulation.views().robots[["order", "deadline"]].tolist())
        durations |= {(simulation.step_count - 1, p.robot): p.duration for p in decision.plans}
        first = {verdict.order: verdict for verdict in simulation.verdicts()} | first
    due = [verdict for verdict in first.values() if deadlines[verdict.order] <= 250]
    worths = [
        1 - 0.7 * durations[v.committed, v.robot] / (deadlines[v.order] - v.committed)
        for v in due
        if v.success
    ]
    found = meter.figures()
    assert 0 < len(worths) < len(due) < len(first)
    assert (found["first_plans"], found["first_successes"]) == (len(due), len(worths))
    assert found["first_worth"] == pytest.approx(sum(worths))
    assert found["first_lost_to_luck"] == pytest.approx(sum(v.lost_to_luck for v in due))


def test_each_term_is_set_beside_the_gain_from_removing_its_cause(epcaw, undrawn, monkeypatch):
    small = {"steps": 100, "map.file": str(shipped("envs") / "maps" / "tiny.map")}
    small |= {"robots.count": 2, "stock.products": 4, "stock.drift": 8, "stock.record_error": 0.6}
    designs = [
        replace(each, scenarios=["logistics"], seed=0, episodes=2, overrides=each.overrides | small)
        for each in causes.designs(True)
    ]
    monkeypatch.setitem(STUDIES, "causes", STUDIES["causes"]._replace(designs=lambda _: designs))
    code, out, _ = epcaw("study", "causes", "--quick", "--out", "out", "--jobs", 1)
    assert code == 0 and "Masked (%)" in out and "Recurrent (%)" in out
    sums = (
        pd.read_csv("out/episodes.csv")
        .query("part == 'tasks'")
        .groupby("team")
        .sum(numeric_only=True)
    )
    rates = 100 * sums.div(sums.orders, axis=0)
    drawn = pd.DataFrame(undrawn["causes"].rows()).query("x == 'solo'").groupby("panel").value
    for cause, before, after in (
        ("Misjudgement", "solo", "solo, true model"),
        ("Missing information", "solo, true model", "central"),
        ("Luck", "central", "oracle"),
    ):
        term = rates.loc["solo", f"first_lost_to_{cause.lower().replace(' ', '_')}"]
        gains = (rates.loc[after] - rates.loc[before])[["first_worth", "on_time"]]
        assert list(drawn.get_group(f"{cause}, on logistics")) == pytest.approx([term, *gains])
