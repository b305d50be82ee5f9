"""A team's figures on a suite, episode by episode: as just played, or as shipped."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim import __version__
from epcaw_sim.bench.suites import DATA, EXAM, Suite
from epcaw_sim.experiments.cells import Means
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statistics import Sample

_COLUMNS = (
    *("success", "bits", "handovers", "prompt_tokens", "reply_tokens", "capped_calls"),
    *("fixed_questions", "fixed_brier", "fixed_own_gap", "fixed_gap"),
)
ROUNDING = 1e-5  # by which a sum in single precision may differ between processors


@dataclass(frozen=True, eq=False)
class Scorecard:
    team: str
    means: Means
    tasks: Mapping[str, Sample]  # only those of which it has every seed
    method: str = ""  # of which it is one run, if of any

    def repeats(self, other: "Scorecard") -> bool:
        return self.tasks.keys() == other.tasks.keys() and all(
            np.allclose(values, other.tasks[task].column(name), ROUNDING, equal_nan=True)
            for task, sample in self.tasks.items()
            for name, values in sample.columns.items()
        )


def played_cards(results: Results, exams: Mapping[str, Sample]) -> Iterator[Scorecard]:
    """`exams` is by team. A task with an episode missing would flatter a team, and is left out."""
    for team, own in results.by("team").items():
        tasks = {
            result.cell.scenario: _kept(result.sample)
            for result in own
            if len(result.sample.units) == len(result.cell.seeds)
        }
        tasks |= {EXAM: exams[team]} if team in exams else {}
        yield Scorecard(team, own[0].cell.means, tasks, own[0].cell.method)


def shipped_cards(suite: Suite, quick: bool) -> dict[str, Scorecard]:
    seeds = np.array(suite.seeds(quick))

    def sample(columns: Mapping[str, Any]) -> Sample:
        return Sample(
            seeds, {n: np.array(rows[: len(seeds)], float) for n, rows in columns.items()}
        )

    teams = json.loads(_file(suite).read_text(encoding="utf-8"))["teams"]
    return {
        team: Scorecard(
            team, Means(**own["means"]), {task: sample(each) for task, each in own["tasks"].items()}
        )
        for team, own in teams.items()
    }


def ship(suite: Suite, cards: Sequence[Scorecard]) -> None:
    """Make these the suite's shipped results. They are unrounded, with a line for each task."""

    def entry(card: Scorecard) -> str:
        tasks = ",\n".join(f'  "{task}": {_line(card.tasks[task])}' for task in suite.scored)
        means = json.dumps(asdict(card.means))
        return f' "{card.team}": {{"means": {means}, "tasks": {{\n{tasks}}}}}'

    teams = ",\n".join(map(entry, cards))
    text = f'{{"made_by": "epcaw-sim {__version__}", "teams": {{\n{teams}}}}}\n'
    _file(suite).write_text(text, encoding="utf-8", newline="\n")


def _file(suite: Suite) -> Path:
    return DATA / f"{suite.name}.json"


def _kept(sample: Sample) -> Sample:
    return Sample(sample.units, {name: sample.column(name) for name in _COLUMNS})


def _line(sample: Sample) -> str:
    columns = {n: np.where(np.isnan(c), None, c).tolist() for n, c in sample.columns.items()}  # type: ignore[call-overload]
    return json.dumps(columns, separators=(",", ":"))
