"""The one path from a declared experiment to its results, and from stored results to tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, get_args

from epcaw_sim import __version__
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.design import Design, PlayableCell, cells_of
from epcaw_sim.experiments.estimates import estimates
from epcaw_sim.experiments.fingerprints import simulator_fingerprint
from epcaw_sim.experiments.first_manifest import FIRST_RELEASE
from epcaw_sim.experiments.manifest import Manifest
from epcaw_sim.experiments.notable import notable_episodes
from epcaw_sim.experiments.notebook import evaluation_html
from epcaw_sim.experiments.replays import with_replays
from epcaw_sim.experiments.report import Report, write_report
from epcaw_sim.experiments.results import Results, read_results, rows
from epcaw_sim.experiments.resuming import claim
from epcaw_sim.experiments.running import Logs, Runner, Terms
from epcaw_sim.experiments.runs import runs_rows
from epcaw_sim.experiments.saving import save, write_csv
from epcaw_sim.experiments.store import (
    EPISODES,
    REPORT,
    RUNS,
    SUMMARY,
    Failure,
    Store,
    existing_store,
    store_to_fill,
)
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.experiments.time_limit import check_time_limit
from epcaw_sim.experiments.transcripts import with_transcripts
from epcaw_sim.experiments.unfinished import plain_report, with_missing, with_unmeasured
from epcaw_sim.experiments.work import Meter
from epcaw_sim.experiments.workers import Workers, start_workers
from epcaw_sim.files.reading import is_file
from epcaw_sim.files.writing import check_writable, guarding_inputs, writing
from epcaw_sim.teams.llm.rehearsal import rehearsing
from epcaw_sim.teams.llm.spending import Purse, new_purse, paying_from

Reporter = Callable[[Results], Report]
Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Experiment:
    designs: Sequence[Design]
    report: Reporter
    command: str  # that repeats it
    study: str = ""  # a study's report is made only when every cell has results
    quick: bool = False
    meter: Callable[[], Meter] | None = None
    suite: str = ""
    overrides: Mapping[str, Any] = field(default_factory=dict)  # as in a manifest
    # What else its teams do once they have played, within the same budget.
    sequel: Callable[[Sequence[PlayableCell]], Iterable[Failure]] = lambda cells: ()


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` returns. Printing it gives the tables that the command prints."""

    folder: Path | None
    summary: Rows = field(repr=False)  # those of summary.csv
    failures: list[Failure] = field(repr=False)
    reused: int  # episodes that the folder held already
    runs: Rows = field(repr=False)  # those of runs.csv
    _printed: Sequence[TextTable | str] = field(repr=False)
    _episodes: Callable[[], Rows] = field(repr=False)

    @property
    def report(self) -> Path | None:
        return None if self.folder is None else self.folder / REPORT

    def episodes(self) -> Rows:
        """The rows of episodes.csv, with numbers as numbers."""
        return self._episodes()

    def __str__(self) -> str:
        return "\n\n".join(map(str, self._printed))

    def _repr_html_(self) -> str:
        return evaluation_html(self._printed, self.failures, self.report)


@guarding_inputs()
def conduct(
    experiment: Experiment,
    out: str | Path | None,
    jobs: int | None,
    cluster: str | None,
    logs: Logs = "none",
    progress: bool = True,
    time_limit: float | None = None,
    budget: int | None = None,
) -> Evaluation:
    """Bad input is refused before the folder is touched."""
    if logs not in get_args(Logs):
        raise InputError(f"logs is one of {', '.join(get_args(Logs))}, not {logs!r}.")
    if out is None and logs != "none":
        raise InputError("Logs are kept in a folder, so give one as `out`.")
    if budget is not None and cluster is not None:
        raise InputError("A budget can't be kept on a cluster. Use team.max_tokens there.")
    check_time_limit(time_limit)
    folder, cells = None if out is None else Path(out), cells_of(experiment.designs)
    made_by = (experiment.command, __version__, simulator_fingerprint())
    manifest = Manifest(
        *made_by, cells, experiment.study, experiment.quick, experiment.suite, experiment.overrides
    )
    with (
        new_purse(budget) as purse,
        start_workers(jobs, cluster) as workers,
        store_to_fill(folder) as store,
    ):
        if folder is not None:
            for name in (EPISODES, SUMMARY, RUNS, REPORT):
                check_writable(folder / name)
        claim(store, manifest)
        terms = Terms(experiment.meter, time_limit, purse)
        reused = Runner(cells, folder, store, workers, progress, terms).run(logs)
        with paying_from(purse):
            for failure in experiment.sequel(cells):
                store.add_failure(failure)
        return _publish(store, manifest, experiment.report, folder, workers, reused)


def estimate_in_words(designs: Sequence[Design]) -> str:
    """What all their episodes would cost. No server is called, and nothing is written."""
    with rehearsing(), start_workers(1, None) as workers, store_to_fill(None) as store:
        cells = cells_of(designs)
        store.begin(Manifest("", __version__, "", cells, "", False))
        return Runner(cells, None, store, workers, False, Terms(None, None, Purse())).estimate()


def rebuild(folder: Path, reporter_of: Callable[[Manifest], Reporter]) -> Evaluation:
    """Rewrite a folder's tables, figures and report. Its store is only read."""
    with existing_store(folder) as store, start_workers(1, None) as workers:
        manifest = store.manifest()
        if len(versions := store.versions()) > 1:
            raise InputError(
                f"{store.path} mixes rows of epcaw-sim {' and '.join(sorted(versions))}, "
                "and rows of different versions are never pooled."
            )
        _keep_first_report(folder)
        return _publish(store, manifest, reporter_of(manifest), folder, workers, reused=0)


def _publish(
    store: Store,
    manifest: Manifest,
    reporter: Reporter,
    folder: Path | None,
    workers: Workers,
    reused: int,
) -> Evaluation:
    cells, failures = manifest.cells, store.failures()
    results = read_results(store, cells)
    summary, runs = list(estimates(results, cells)), list(runs_rows(results))
    enough = bool(results) and (len(results) == len(cells) or not manifest.study)
    report = with_missing((reporter if enough else plain_report)(results), results, manifest)
    report = with_unmeasured(report, results, manifest)
    if folder is None:
        episodes = partial(deepcopy, list(rows(store, cells)))
    else:
        write_csv(folder / EPISODES, rows(store, cells))
        write_csv(folder / SUMMARY, summary)
        if runs:
            write_csv(folder / RUNS, runs)
        if not manifest.suite:  # whose report must follow from its rows alone, to be checked
            notable = notable_episodes(store, cells, folder)
            report = with_replays(report, notable, folder, workers)
            report = with_transcripts(report, results, notable)
        write_report(folder, report, manifest, failures, workers)
        folder = folder.absolute()
        episodes = partial(_stored_rows, folder, cells)
    return Evaluation(folder, summary, failures, reused, runs, report.printed, episodes)


def _stored_rows(folder: Path, cells: Sequence[Cell]) -> Rows:
    with existing_store(folder) as store:
        return list(rows(store, cells))


def _keep_first_report(folder: Path) -> None:
    """Only the first release's page has its tracebacks, and what its users' teams had."""
    if is_file(folder / REPORT):
        with writing(folder / REPORT):
            page = (folder / REPORT).read_bytes()
        kept = folder / f"report-{FIRST_RELEASE}.html"
        if f"<footer>epcaw-sim {FIRST_RELEASE},".encode() in page and not kept.exists():
            save(kept, page)
