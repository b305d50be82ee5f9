"""Studies: fixed experiments with a report of their own. A new one is a file and an entry here."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from epcaw_sim.core.errors import InputError, did_you_mean
from epcaw_sim.experiments.conduct import Evaluation, Experiment, conduct
from epcaw_sim.experiments.design import Grid
from epcaw_sim.experiments.report import Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.studies import paper, paper_report


class Study(NamedTuple):
    grids: Callable[[bool], Sequence[Grid]]  # given whether the run is a quick one
    report: Callable[[Results], Report]  # may count on every cell having results


STUDIES = {"paper": Study(paper.grids, paper_report.report)}

_QUICK = "A quick run has a few short episodes. It shows the form of the study, not its results."


def run_study(
    name: str, out: str | Path, quick: bool, jobs: int | None, cluster: str | None
) -> Evaluation:
    if name not in STUDIES:
        hint = did_you_mean(name, STUDIES) or f" The studies are: {', '.join(STUDIES)}."
        raise InputError(f"There is no study named {name!r}.{hint}")
    study = STUDIES[name]

    def report(results: Results) -> Report:
        full = study.report(results)
        if not quick:
            return full
        return replace(
            full,
            title=f"{full.title} (quick run)",
            printed=[_QUICK, *full.printed],
            introduction=f"{_QUICK} {full.introduction}",
        )

    command = shlex.join(["epcaw", "study", name, "--out", str(out), *["--quick"] * quick])
    experiment = Experiment(study.grids(quick), report, command, needs_every_cell=True)
    return conduct(experiment, out, jobs, cluster)
