"""An `epcaw eval` as a source."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import epcaw_sim
from docs.figures.source import Rows, Source
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.cells import toml_text, value_text
from epcaw_sim.experiments.design import FIRST_SEED, Design
from epcaw_sim.experiments.metrics import ALL, mean
from epcaw_sim.experiments.results import Results, read_results
from epcaw_sim.experiments.store import existing_store

_METRICS = {metric.key: metric for metric in ALL}


def evaluation(
    name: str, design: Design, metrics: Sequence[str], needs: Sequence[str] = ()
) -> Source:
    """Its rows are `[setting][team][metric]`, and `[metric + "_gain"]` over the first team.

    A metric is one of summary.csv, or any field of the summary. `needs` names the scenarios that
    are other people's files.
    """
    measure = partial(_measure, design, metrics, needs)
    return Source(name, _command(name, design), measure, needs, () if needs else [design])


def results_in(folder: Path) -> Results:
    """Figures are made only of an experiment that has all its episodes."""
    with existing_store(folder) as store:
        if failures := store.failures():
            raise InputError(f"{folder}: {failures[0]}")
        return read_results(store, store.manifest().cells)


def _measure(design: Design, metrics: Sequence[str], needs: Sequence[str], folder: Path) -> Rows:
    scenarios = [folder / each if each in needs else each for each in design.scenarios]
    arguments = vars(replace(design, scenarios=scenarios))
    del arguments["part"], arguments["title"]
    epcaw_sim.evaluate(**arguments, out=folder, jobs=None)
    results = results_in(folder)
    rows: dict[str, dict[str, Any]] = {}
    for result in results:
        row: dict[str, Any] = {"episodes": result.sample.episodes}
        for key in metrics:
            metric, baseline = _METRICS.get(key) or mean(key), results.baseline(result)
            row[key] = metric.of(result.sample)
            if result is not baseline:
                row[f"{key}_gain"] = metric.gain([result.sample], [baseline.sample])
        rows.setdefault(result.cell.setting, {})[result.cell.variant] = row
    return rows


def _command(name: str, design: Design) -> str:
    words: list[Any] = ["epcaw", "eval", *design.scenarios, "--teams", ",".join(design.teams)]
    words += ["--episodes", design.episodes]
    if design.seed != FIRST_SEED:
        words += ["--seed", design.seed]
    if design.sequence != 1:
        words += ["--sequence", design.sequence]
    for key, value in design.overrides.items():
        words += ["--set", f"{key}={value_text(value)}"]
    for key, values in design.vary.items():
        words += ["--vary", f"{key}={toml_text(values)[1:-1]}"]
    return shlex.join(map(str, [*words, "--out", name]))
