import re
from dataclasses import replace

import pandas as pd
import pytest

from epcaw_sim.experiments import running
from epcaw_sim.experiments.design import cells_of
from epcaw_sim.experiments.work import Raised
from epcaw_sim.files.shipped import shipped
from epcaw_sim.studies.catalogue import STUDIES
from epcaw_sim.studies.paper import design as paper

QUICK = ("study", "paper", "--quick", "--out", "out", "--jobs", 1)


@pytest.fixture
def small(monkeypatch, undrawn):
    """The quick study with every task on the smallest map, and on seeds that it never reports."""

    def designs(quick):
        overrides = {"steps": 40, "map.file": str(shipped("envs") / "maps" / "tiny.map")}
        overrides |= {"robots.count": 2, "stock.products": 2, "stock.items": 2}
        overrides |= {"stock.record_error": 0.9, "orders.rate": 1}
        return [
            replace(
                g,
                seed=0,
                episodes=2 * min(2, g.sequence),
                sequence=min(2, g.sequence),
                overrides=overrides,
            )
            for g in paper.designs(quick)
        ]

    monkeypatch.setitem(STUDIES, "paper", STUDIES["paper"]._replace(designs=designs))


def test_the_paper_study_reports_on_unseen_seeds_and_pairs_100_for_its_claims():
    cells = cells_of(paper.designs(False))
    assert {cell.seeds[0] for cell in cells} == {1000}
    claimed = [c for c in cells if c.part == "tasks" and c.team in ("solo", "consistency", "epcaw")]
    assert [len(cell.seeds) for cell in claimed] == [100] * 9
    assert {cell.sequence for cell in cells if cell.part == "learning"} == {20}


def test_each_ablation_differs_from_every_other():
    ablations = [cell for cell in cells_of(paper.designs(True)) if cell.part == "ablations"]
    assert len({cell.fingerprint for cell in ablations}) == len(ablations)


def test_the_study_prints_our_figures_beside_the_reported_ones(epcaw, small, undrawn, monkeypatch):
    works, perform = [], running.perform
    monkeypatch.setattr(running, "perform", lambda work: works.append(work) or perform(work))
    code, out, _ = epcaw(*QUICK)
    assert code == 0
    assert "Our tasks are not the paper's" in out and "A quick run" in out
    table = {row[0]: row[1:] for line in out.splitlines() if (row := re.split(r" *\| *", line)[1:])}
    assert "Own gap" in out and "Bits received" in out and "brier-split" in undrawn
    rows = pd.read_csv("out/episodes.csv")
    tasks = rows.query("part == 'tasks'").groupby(["team", "scenario"])

    success = 100 * tasks.success.mean().groupby("team").mean()
    reported, here = table["Gain of epcaw (points)"][:2]
    assert reported == "9.75"
    assert float(here.split()[0]) == pytest.approx(success["epcaw"] - success["solo"], abs=0.051)
    rates = (tasks.epistemic_outdated.sum() / tasks.orders.sum()).groupby("team").mean()
    reported, here = table["Fewer failures on outdated information (%)"][:2]
    assert reported == "40"
    assert float(here.split()[0]) == pytest.approx(
        100 - 100 * rates["epcaw"] / rates["solo"], abs=0.051
    )

    gains = undrawn["drift"].panels[1].series
    assert [(s.name, s.points[0].x, s.points[-1].x) for s in gains] == [
        ("epcaw", 0, 8),
        ("gossip", 0, 8),
    ]
    # solo's episodes on logistics serve the tasks, the ablations and the drift sweep.
    assert rows.query("team == 'solo' and scenario == 'logistics'").part.nunique() == 3
    solo = [w for w in works if w.recipe.name == "solo"]
    assert len(solo) == 2 * (len(paper.TASKS) + len(paper.DRIFTS) - 1)


def test_a_study_with_an_empty_cell_reports_its_failures_and_no_claims(epcaw, small, monkeypatch):
    perform = running.perform

    def only_solo(work):
        return perform(work) if work.recipe.name == "solo" else Raised(0, "broken", "")

    monkeypatch.setattr(running, "perform", only_solo)
    code, out, err = epcaw(*QUICK)
    assert code == 1 and "Missing episodes" in out and "The claims" not in out
    assert "broken" in err


def test_an_unknown_study_is_refused(epcaw):
    code, _, err = epcaw("study", "papre", "--out", "out")
    assert code == 2 and "Did you mean 'paper'?" in err
