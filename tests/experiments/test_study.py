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
                overrides={**g.overrides, **overrides},
            )
            for g in paper.designs(quick)
        ]

    monkeypatch.setitem(STUDIES, "paper", STUDIES["paper"]._replace(designs=designs))


def test_the_paper_study_reports_on_unseen_seeds_and_pairs_100_for_its_claims():
    cells = cells_of(paper.designs(False))
    assert {cell.seeds[0] for cell in cells} == {1000}
    claimed = [c for c in cells if c.part == "tasks" and c.team in ("solo", "consistency", "epcaw")]
    assert [len(cell.seeds) for cell in claimed] == [100] * 9
    headline = [
        c for c in cells if c.part in ("ladder", "radio", "checks", "memory") or "map" in c.part
    ]
    assert {len(cell.seeds) // cell.sequence for cell in headline} == {100}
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
    # solo's episodes on logistics serve five parts, and are played once.
    assert rows.query("team == 'solo' and scenario == 'logistics'").part.nunique() == 5
    assert len({(work.fingerprint, work.seeds) for work in works}) == len(works) < len(rows) - 20

    def printed(title, *names):
        lines = out.partition(f"{title}\n\n")[2].partition("\n\n")[0].splitlines()
        found = (re.split(r" *\| *", line)[1:] for line in lines)
        (row,) = (row[len(names) :] for row in found if tuple(row[: len(names)]) == names)
        return [cell.split() for cell in row]

    def shown(cell):
        assert cell[1].startswith("[")  # its interval
        return pytest.approx(float(cell[0]), abs=0.051)

    for task in paper.LADDER_TASKS:
        rungs = (
            100
            * rows.query(f"part == 'ladder' and scenario == '{task}'")
            .groupby("team")
            .success.mean()
        )
        assert len(rungs) == 13
        _, over_solo, added, *_ = printed(f"The ladder on {task}", "stage 5: the witness")
        assert rungs["stage 5: the witness"] - rungs["solo"] == shown(over_solo)
        assert rungs["stage 5: the witness"] - rungs["stage 3: consistency"] == shown(added)
    for regime in paper.REGIMES:
        cells = rows[
            (rows.part == paper.MAP + regime)
            & rows[paper.SHARING].astype(str).str.lower().eq("false")
        ]
        rules = 100 * cells.groupby(paper.RULE).success.mean()
        _, *leads, _ = printed("The map", regime, "not shared")
        assert [rules[rule] - rules["mean"] for rule in paper.RULES[1:]] == list(map(shown, leads))
    assert {"ladder", "map"} <= undrawn.keys()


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
