import numpy as np
import pytest

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.experiment import Experiment, conduct
from epcaw_sim.experiments.report import Report
from epcaw_sim.experiments.statements import model_chapters, model_tables


def evaluated(teams, out, **keys):
    def report(results):
        return Report("Models", "", model_chapters(results), model_tables(results))

    grid = Design(["stockroom"], teams, 3, overrides={"steps": 80}, **keys)
    return conduct(Experiment([grid], report, ""), out, 1, None, progress=False)


def test_the_report_pools_every_statement_against_the_posterior(server, tmp_path, monkeypatch):
    monkeypatch.setenv("EPCAW_CACHE", str(tmp_path))
    done = evaluated(["solo", "llm-solo"], tmp_path, vary={"team.model": ["scripted", "other"]})
    assert len(done.episodes()) == 9
    rows = [row for row in done.episodes() if row["team.model"] == "other" and row["statements"]]
    gap = np.average([r["statement_gap"] for r in rows], weights=[r["statements"] for r in rows])
    line = next(line for line in str(done).splitlines() if "llm-solo (model=other)" in line)
    assert float(line.split("|")[5].split()[0]) == pytest.approx(gap, abs=1e-3)
    estimates = {row["metric"]: row for row in done.summary if row["team.model"] == "other"}
    for name in ("pooled_statement_gap", "fixed_brier"):
        assert (
            estimates[name]["gain_low"] <= estimates[name]["gain"] <= estimates[name]["gain_high"]
        )
    assert estimates["pooled_statement_gap"]["value"] == pytest.approx(gap)
    assert "built-in filter's" in estimates["brier"]["caveat"]
    assert not estimates["fixed_brier"]["caveat"]
    assert "Statements against the posterior" in done.report.read_text(encoding="utf-8")
    assert len(list((tmp_path / "replies").iterdir())) == len(server.requests)


def test_a_report_of_scripted_teams_has_no_such_section(tmp_path):
    assert not str(evaluated(["solo"], tmp_path))
