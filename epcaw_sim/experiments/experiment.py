"""The one path from a declared experiment to a folder of results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from epcaw_sim.errors import InputError
from epcaw_sim.experiments.comparison import estimates
from epcaw_sim.experiments.design import Cell, Design, cells_of
from epcaw_sim.experiments.report import Report, write_report
from epcaw_sim.experiments.results import Results, read_results, rows
from epcaw_sim.experiments.running import Failure, Logs, Runner
from epcaw_sim.experiments.store import EPISODES, REPORT, SUMMARY, open_store
from epcaw_sim.experiments.tables import TextTable, write_csv
from epcaw_sim.experiments.work import Meter
from epcaw_sim.experiments.workers import start_workers


@dataclass(frozen=True)
class Experiment:
    designs: Sequence[Design]
    report: Callable[[Results], Report]
    command: str  # that repeats it
    needs_every_cell: bool = False  # or else its report can't be made
    meter: Callable[[], Meter] | None = None


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` returns. Printing it gives the tables that the command prints."""

    folder: Path
    summary: list[dict[str, Any]] = field(repr=False)  # the rows of summary.csv
    failures: list[Failure] = field(repr=False)
    _printed: Sequence[TextTable | str] = field(repr=False)
    _cells: Sequence[Cell] = field(repr=False)

    @property
    def report(self) -> Path:
        return self.folder / REPORT

    def episodes(self) -> list[dict[str, Any]]:
        """The rows of episodes.csv, read from the folder, with numbers as numbers."""
        with open_store(self.folder) as store:
            return list(rows(store, self._cells))

    def __str__(self) -> str:
        return "\n\n".join(map(str, self._printed))


def conduct(
    experiment: Experiment,
    out: str | Path,
    jobs: int | None,
    cluster: str | None,
    logs: Logs = "none",
    progress: bool = True,
) -> Evaluation:
    """Bad input is refused before the folder is touched."""
    if logs not in get_args(Logs):
        raise InputError(f"logs is one of {', '.join(get_args(Logs))}, not {logs!r}.")
    folder, cells = Path(out), cells_of(experiment.designs)
    with start_workers(jobs, cluster) as workers, open_store(folder) as store:
        store.claim(folder, cells, experiment.command)
        failures = Runner(cells, folder, store, workers, progress, experiment.meter).run(logs)
        write_csv(folder / EPISODES, rows(store, cells))
        results = read_results(store, cells)
        summary = list(estimates(results, cells))
        write_csv(folder / SUMMARY, summary)
        enough = len(results) >= (len(cells) if experiment.needs_every_cell else 1)
        report = experiment.report(results) if enough else Report("Too few episodes finished")
        write_report(folder, report, experiment.command, failures, workers)
    return Evaluation(folder.absolute(), summary, failures, report.printed, cells)
