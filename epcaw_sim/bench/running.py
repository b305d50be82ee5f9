"""Plays a suite, as an experiment whose every log is kept."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from epcaw_sim.bench.cards import Scorecard, played_cards
from epcaw_sim.bench.exam import candidates, exam_cost, marks, sit
from epcaw_sim.bench.report import suite_report
from epcaw_sim.bench.scoring import Scoreboard
from epcaw_sim.bench.suites import Suite, suite_named
from epcaw_sim.experiments.cells import is_team_key, value_text
from epcaw_sim.experiments.design import PlayableCell, cells_of
from epcaw_sim.experiments.experiment import Experiment, Reporter, estimate_in_words
from epcaw_sim.experiments.manifest import Manifest
from epcaw_sim.experiments.report import Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.store import Failure
from epcaw_sim.teams.llm.rehearsal import rehearsing


def suite_experiment(
    suite: Suite, teams: Sequence[str], quick: bool, keys: Mapping[str, Any], folder: Path
) -> Experiment:
    words = ["epcaw", "bench", suite.name, "--teams", ",".join(teams), *["--quick"] * quick]
    for key, value in keys.items():
        words += ["--set", f"{key}={value_text(value)}"]
    interface = {key: value for key, value in keys.items() if not is_team_key(key)}
    return Experiment(
        suite.designs(teams, quick, keys),
        partial(_report, suite, quick, interface, folder),
        shlex.join([*words, "--out", str(folder)]),
        quick=quick,
        suite=suite.name,
        overrides=interface,
        sequel=partial(_sit_exam, suite, quick, folder),
    )


def suite_reporter(folder: Path, manifest: Manifest) -> Reporter:
    """Of a stored run. The answers to its exam are in `folder`."""
    return partial(_report, suite_named(manifest.suite), manifest.quick, manifest.overrides, folder)


def cards_in(suite: Suite, quick: bool, folder: Path, results: Results) -> list[Scorecard]:
    cells = candidates(suite, [result.cell for result in results])
    marked = {cell.team: marks(suite, quick, cell, folder) for cell in cells}
    return list(played_cards(results, {team: each for team, each in marked.items() if each}))


def suite_estimate(suite: Suite, teams: Sequence[str], quick: bool, keys: Mapping[str, Any]) -> str:
    designs = suite.designs(teams, quick, keys)
    with rehearsing():
        cells = candidates(suite, cells_of(designs))
        costs = {cell.team: exam_cost(suite, quick, cell) for cell in cells}
    exams = [f"The exam of {team}: {cost}." for team, cost in costs.items() if cost is not None]
    return "\n".join([estimate_in_words(designs), *exams])


def _sit_exam(
    suite: Suite, quick: bool, folder: Path, cells: Sequence[PlayableCell]
) -> Iterator[Failure]:
    return filter(None, (sit(suite, quick, cell, folder) for cell in candidates(suite, cells)))


def _report(
    suite: Suite, quick: bool, keys: Mapping[str, Any], folder: Path, results: Results
) -> Report:
    return suite_report(Scoreboard(suite, quick, cards_in(suite, quick, folder, results)), keys)
