"""The studies by name, and how one is run and reported."""

import shlex
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from epcaw_sim import studies
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.experiments.chapters import evaluation_report
from epcaw_sim.experiments.experiment import Evaluation, Experiment, Reporter, conduct
from epcaw_sim.experiments.manifest import Manifest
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
    name: str,
    out: str | Path,
    quick: bool,
    jobs: int | None,
    cluster: str | None,
    time_limit: float | None,
) -> Evaluation:
    study = _named(name)
    words = ["epcaw", "study", name, "--out", str(out), *["--quick"] * quick]
    words += [] if time_limit is None else ["--time-limit", str(time_limit)]
    report = partial(_report, study, quick)
    experiment = Experiment(
        study.designs(quick), report, shlex.join(words), name, quick, study.meter
    )
    return conduct(experiment, out, jobs, cluster, time_limit=time_limit)


def reporter_of(manifest: Manifest) -> Reporter:
    """What makes the report of a stored study or evaluation."""
    if not manifest.study:
        return evaluation_report
    return partial(_report, _named(manifest.study), manifest.quick)


def _named(name: str) -> Study:
    if name not in STUDIES:
        hint = did_you_mean(name, STUDIES) or f" The studies are: {', '.join(STUDIES)}."
        raise InputError(f"There is no study named {name!r}.{hint}")
    return STUDIES[name]


def _report(study: Study, quick: bool, results: Results) -> Report:
    full = study.report(results)
    if not quick:
        return full
    return replace(
        full,
        title=f"{full.title} (quick run)",
        printed=[_QUICK, *full.printed],
        introduction=f"{_QUICK} {full.introduction}",
    )
