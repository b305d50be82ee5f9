"""The studies by name, and how one is run."""

import shlex
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from epcaw_sim import studies
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.experiments.experiment import Evaluation, Experiment, conduct
from epcaw_sim.experiments.report import Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.studies.study import Study

STUDIES: dict[str, Study] = {
    module.name: import_module(f"{studies.__name__}.{module.name}").STUDY
    for module in iter_modules(studies.__path__)
    if module.ispkg
}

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
    experiment = Experiment(
        study.designs(quick), report, command, needs_every_cell=True, meter=study.meter
    )
    return conduct(experiment, out, jobs, cluster)
