from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from epcaw_sim.experiments.design import cells_of
from epcaw_sim.experiments.statistics import Sample
from epcaw_sim.studies.catalogue import STUDIES
from epcaw_sim.studies.confidence import design as confidence
from epcaw_sim.studies.confidence import figures as confidence_figures
from epcaw_sim.studies.peers import design as peers
from epcaw_sim.tracking.orders import RANKS, Phase


@pytest.mark.parametrize(
    ("study", "claimed"),
    [(confidence, ("unaided", "calibrator", "refusal", "ask gate")), (peers, ("greedy", "bandit"))],
)
def test_claims_rest_on_100_unseen_seeds(study, claimed):
    cells = cells_of(study.designs(False))
    assert {cell.seeds[0] for cell in cells} == {1000}
    assert all(max(len(c.seeds) for c in cells if c.team == team) == 100 for team in claimed)


def test_the_auroc_from_bins_is_that_of_scikit_learn():
    chance = np.random.default_rng(0)
    ranks = chance.integers(RANKS, size=500)
    outcomes = chance.random(500) < ranks / RANKS
    columns = {
        f"order_ranks.{name}": np.tile(np.bincount(ranks, weights, RANKS), (1, 1, len(Phase)))
        for name, weights in (("count", None), ("correct", outcomes))
    }
    found = confidence_figures.auroc(Phase.AFTER).of(Sample(np.array([0]), columns))
    assert found.value == pytest.approx(roc_auc_score(outcomes, ranks))


@pytest.mark.parametrize(
    ("name", "team", "column", "figures"),
    [
        ("confidence", "refusal", "wasted_steps", {"gain", "questions-by-fact"}),
        ("peers", "bandit", "regret", {"regret", "spread"}),
    ],
)
def test_a_quick_study_prints_what_its_rows_say(
    command, undrawn, monkeypatch, tmp_path, name, team, column, figures
):
    study = STUDIES[name]
    short = {"steps": 150 if name == "confidence" else 300}
    designs = [replace(g, episodes=2, overrides=g.overrides | short) for g in study.designs(True)]
    monkeypatch.setitem(STUDIES, name, study._replace(designs=lambda quick: designs))
    done = command("study", name, "--quick", "--jobs", 1, "--out", tmp_path / "out")
    assert done.code == 0
    rows = pd.read_csv(tmp_path / "out" / "episodes.csv")
    mean = rows[(rows["team"] == team) & (rows["part"] == rows["part"][0])][column].mean()
    printed = [line for line in done.out.splitlines() if f"| {team} " in line]
    assert f" {mean:,.{int(name == 'peers')}f} " in printed[0]
    assert {*figures, "brier-split"} <= set(undrawn) and "Own gap" in done.out
