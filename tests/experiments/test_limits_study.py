import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from epcaw_sim.experiments.chapters import evaluation_report
from epcaw_sim.experiments.design import Design, cells_of
from epcaw_sim.experiments.experiment import Experiment, conduct
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.files.shipped import shipped
from epcaw_sim.studies.catalogue import STUDIES
from epcaw_sim.studies.limits import design as limits
from epcaw_sim.studies.limits import exact_report
from epcaw_sim.studies.limits.exact.case import Case
from epcaw_sim.studies.limits.meter import VerdictMeter
from tests.support import finish, started


def episodes(keys, team_keys, count, meter=VerdictMeter):
    network = Entrant("network", overrides=team_keys)
    design = Design(["logistics"], [network], count, seed=0, overrides=keys)
    experiment = Experiment([design], evaluation_report, "", meter=meter)
    return conduct(experiment, None, 1, None, progress=False).episodes()


def test_the_limits_study_pairs_100_unseen_seeds_and_no_two_networks_are_alike():
    cells = cells_of(limits.designs(False))
    assert {cell.seeds for cell in cells} == {range(1000, 1100)}
    assert len({cell.fingerprint for cell in cells}) == len(cells)


def test_the_brier_identity_holds_for_verdicts_in_real_episodes_on_a_slow_lossy_radio():
    keys = {"steps": 100, "orders.rate": 1, "radio.delay": 1, "radio.loss": 0.3}
    sums = pd.DataFrame(episodes(keys, {"council.network": {"bits": 2, "review": [3]}}, 24))
    difference = sums.verdict_brier - sums.centre_brier - sums.divergence_brier
    assert abs(difference.mean()) < 3 * difference.sem()
    assert sums.divergence_brier.mean() > 6 * difference.sem()  # so a wrong side would show
    assert sums.questions.min() > 0


def test_a_meter_changes_nothing():
    finish(plain := started(steps=100), "network")
    (row,) = episodes({"steps": 100}, {}, 1)
    assert row["verdicts"] > 10
    assert plain.summary("network").items() <= row.items()


def test_a_meter_reads_before_the_world_moves():
    class Steps(list):
        def read(self, simulation, team):
            self.append(simulation.step_count)

        def figures(self):
            return {"first": self[0], "last": self[-1]}

    (row,) = episodes({"steps": 5}, {}, 1, Steps)
    assert (row["first"], row["last"]) == (0, 4)


def test_the_limits_study_prints_what_its_episodes_add_up_to(epcaw, undrawn, monkeypatch):
    small = {"steps": 40, "map.file": str(shipped("envs") / "maps" / "tiny.map")}
    designs = [replace(limits.designs(True)[0], seed=0, episodes=2, overrides=small)]
    study = STUDIES["limits"]._replace(designs=lambda quick: designs)
    monkeypatch.setitem(STUDIES, "limits", study)
    monkeypatch.setattr(exact_report, "_CASE", Case(seats=4))
    monkeypatch.setattr(exact_report, "_SEARCHED", Case(seats=3))
    code, out, _ = epcaw("study", "limits", "--quick", "--out", "out", "--jobs", 1)
    assert code == 0

    sums = pd.read_csv("out/episodes.csv").query("team == 'chain, 10 bits'").sum(numeric_only=True)
    table = out[out.index("The Brier identity in real episodes") :]
    row = re.search(r"^\| chain, 10 bits .*", table, re.MULTILINE)[0]
    printed = [float(cell.split()[0]) for cell in row.split("|")[3:7]]
    chair, centre = sums.verdict_brier, sums.centre_brier
    expected = np.array([chair, centre, chair - centre, sums.divergence_brier]) / sums.verdicts
    assert printed == pytest.approx(expected, abs=0.00051)
    assert "Own gap" in out and "Bits received" in out and "brier-split" in undrawn
    assert not [name for name, chart in undrawn.items() if chart.empty]
    assert {"exact-bits", "exact-depth", "exact-budget", "identity", "gain"} <= set(undrawn)
