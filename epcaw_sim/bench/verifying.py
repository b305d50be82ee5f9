"""Checks a folder of results against its logs. It runs no team's code, and changes nothing."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from epcaw_sim import __version__
from epcaw_sim.bench.differences import agree, files_differing
from epcaw_sim.bench.exam import candidates, marks
from epcaw_sim.bench.running import suite_reporter
from epcaw_sim.bench.suites import Suite, SuiteTask, check_keys, suite_named
from epcaw_sim.errors import InputError, reason_of
from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.experiment import rebuild
from epcaw_sim.experiments.manifest import Manifest
from epcaw_sim.experiments.notable import LOGS, file_stems, log_name
from epcaw_sim.experiments.store import STORE, Store, existing_store, require_store
from epcaw_sim.experiments.work import Episode
from epcaw_sim.experiments.workers import Died, start_workers
from epcaw_sim.replay.reader import Log, read_log
from epcaw_sim.replay.verify import has_stated_beliefs, verify
from epcaw_sim.scenario.load import load_scenario, scenario_from_dict, scenario_to_dict
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.tracking.fields import FIELDS

_OF_ALL_BELIEFS = ("belief_bins", "curve")  # tables of an episode's details


@dataclass(frozen=True)
class CheckedResult:
    manifest: Manifest
    problems: list[str]

    def __str__(self) -> str:
        manifest = self.manifest
        teams = ", ".join(dict.fromkeys(cell.method or cell.team for cell in manifest.cells))
        what = f"{teams} on {manifest.suite}" + " (a quick run)" * manifest.quick
        if not self.problems:
            count = sum(len(cell.seeds) for cell in manifest.cells)
            return f"Verified: {what}. All {count:,} episodes and the tables follow from the logs."
        other = f" It was made by epcaw-sim {manifest.version}, and this is {__version__}."
        more = len(self.problems) - 10
        lines = [f"Not verified: {what}." + other * (manifest.version != __version__)]
        return "\n  ".join([*lines, *self.problems[:10], *[f"And {more:,} more."] * (more > 0)])


@dataclass(frozen=True, eq=False)
class _Claim:
    """That a log is of this task, and gives this episode."""

    log: Path
    task: SuiteTask
    keys: Mapping[str, Any]
    access: str
    episode: Episode


def verify_result(folder: Path, jobs: int | None) -> CheckedResult:
    """The quick checks come first, and one that fails spares the rest."""
    with _copy_of_store(folder) as copy:
        with existing_store(copy) as store:
            manifest = store.manifest()
            if not manifest.suite:
                raise InputError(f"{folder} holds results, but not those of `epcaw bench`.")
            suite = suite_named(manifest.suite)
            if problems := list(_departures(suite, manifest, store, folder)):
                return CheckedResult(manifest, problems)
            claims = list(_claims(suite, manifest, store, folder))
        rebuild(copy, partial(suite_reporter, folder))
        if problems := list(files_differing(folder, copy)):
            return CheckedResult(manifest, problems)
    with start_workers(jobs, None) as workers:
        found = dict(workers.run(_problem_with, claims))
    died = "playing it again killed the process"
    words = {claim: died if isinstance(each, Died) else each for claim, each in found.items()}
    return CheckedResult(manifest, [f"{c.log}: {words[c]}" for c in claims if words[c]])


def world_of(scenario: Scenario) -> dict[str, Any]:
    """All that decides its episodes, which is neither its words nor where its files lie."""
    whole = scenario_to_dict(scenario)
    del whole["settings"]["description"], whole["settings"]["map"]["file"]
    return whole


@contextmanager
def _copy_of_store(folder: Path) -> Iterator[Path]:
    """In a folder of its own, where the tables can be made again. Errors name the original."""
    require_store(folder)
    with TemporaryDirectory() as scratch:
        try:
            shutil.copyfile(folder / STORE, Path(scratch, STORE))
        except OSError as error:
            raise InputError(f"{folder / STORE}: can't be copied ({reason_of(error)}).") from None
        try:
            yield Path(scratch)
        except InputError as error:
            raise type(error)(str(error).replace(scratch, str(folder))) from None


def _departures(suite: Suite, manifest: Manifest, store: Store, folder: Path) -> Iterator[str]:
    """From the whole suite, as it is defined."""
    seeds, teams = suite.seeds(manifest.quick), dict.fromkeys(c.team for c in manifest.cells)
    asked = [(task.name, team, seeds, 1, 0) for task in suite.tasks for team in teams]
    if not asked or asked != [_outline(cell) for cell in manifest.cells]:
        yield f"Its tasks or seeds are not those of {suite.name}."
        return
    try:
        check_keys(manifest.overrides)
    except InputError as error:
        yield str(error)
    for cell in manifest.cells:
        if missing := len(seeds) - len(store.seeds(cell.fingerprint, seeds)):
            yield f"{cell.title} lacks {missing} of its {len(seeds)} episodes."
    for cell in candidates(suite, manifest.cells):
        if marks(suite, manifest.quick, cell, folder) is None:
            yield f"The exam of {cell.team} is unfinished, or its answers are missing."


def _outline(cell: Cell) -> tuple[Any, ...]:
    return cell.scenario, cell.team, cell.seeds, cell.sequence, len(cell.varied)


def _claims(suite: Suite, manifest: Manifest, store: Store, folder: Path) -> Iterator[_Claim]:
    tasks, stems = {task.name: task for task in suite.tasks}, file_stems(manifest.cells)
    for cell in manifest.cells:
        for episode in store.episodes(cell.fingerprint, cell.seeds):
            log = folder / log_name(LOGS, stems[cell.fingerprint], episode.seed)
            yield _Claim(log, tasks[cell.scenario], manifest.overrides, cell.means.access, episode)


def _problem_with(claim: _Claim) -> str:
    """Empty if there is none."""
    try:
        log = read_log(claim.log)
        return _unfairness(claim, log) or _disagreement(claim.episode, log)
    except InputError as error:
        return str(error).removeprefix(str(claim.log)).lstrip(":, ")


def _unfairness(claim: _Claim, log: Log) -> str:
    logged, task = scenario_from_dict(log.resolved), claim.task
    keys = {"control": logged.settings.control, **claim.keys, **task.keys}
    if world_of(logged) != world_of(load_scenario(task.file, keys)) or log.unpiloted:
        return f"its world is not that of the task {task.name}."
    if log.frames.header.seed != claim.episode.seed:
        return f"its seed is {log.frames.header.seed}."
    if log.warning or log.frames.header.steps != logged.steps:
        return "it ends before its episode does."
    for record in log.inputs:
        if record.get("access", claim.access) != claim.access:
            return "its team saw more than the report says."
    return ""


def _disagreement(stored: Episode, log: Log) -> str:
    checked = verify(log)
    if checked.difference is not None:
        return str(checked)
    simulation, stated = checked.simulation, has_stated_beliefs(log)
    again = simulation.summary(log.frames.header.team) | {"version": log.made_by}
    for name, field in FIELDS.items():
        # Of the beliefs that a team states, a log keeps only the answers finely enough to score.
        found = log.summary.get(name) if stated and field.of_beliefs else again[name]
        for value in (stored.summary.get(name), log.summary.get(name)):
            if not agree(value, found):
                return f"{name} is given as {value}, and its decisions give {found}."
    details = simulation.details()
    for table in {*details, *stored.details} - set(_OF_ALL_BELIEFS if stated else ()):
        ours, theirs = details.get(table, {}), stored.details.get(table, {})
        if ours.keys() != theirs.keys() or not all(
            len(ours[name]) == len(theirs[name]) and all(map(agree, ours[name], theirs[name]))
            for name in ours
        ):
            return f"the sums in {table} are not those that its decisions give."
    return ""
