"""Studies: fixed experiments with a report of their own.

Each module here with no underscore in its name is the study of that name. It defines the fields of
`Study`, any of which may be in a module NAME_report instead.
"""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import NamedTuple

from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.experiments.design import Grid
from epcaw_sim.experiments.experiment import Evaluation, Experiment, conduct
from epcaw_sim.experiments.report import Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.work import Meter


class Study(NamedTuple):
    grids: Callable[[bool], Sequence[Grid]]  # given whether the run is a quick one
    report: Callable[[Results], Report]  # may count on every cell having results
    meter: Callable[[], Meter] | None = None  # for figures that the summary lacks


def _found() -> dict[str, Study]:
    modules, studies = [module.name for module in iter_modules(__path__)], {}
    for name in (name for name in modules if "_" not in name):
        files = [file for file in (f"{name}_report", name) if file in modules]
        defined = {k: v for f in files for k, v in vars(import_module(f"{__name__}.{f}")).items()}
        studies[name] = Study(
            **{field: defined[field] for field in Study._fields if field in defined}
        )
    return studies


STUDIES = _found()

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
        study.grids(quick), report, command, needs_every_cell=True, meter=study.meter
    )
    return conduct(experiment, out, jobs, cluster)
