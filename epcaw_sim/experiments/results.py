"""An experiment's episodes, read back as rows and as samples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.attribution import borrowed
from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.metric import Metric
from epcaw_sim.experiments.statistics import Sample
from epcaw_sim.experiments.store import Store

NOT_STATED = "not stated"


@dataclass(frozen=True, eq=False)
class Result:
    """A cell that finished at least one unit."""

    cell: Cell
    scored: Sample  # all that was measured
    belief_source: str
    borrowed: frozenset[str]  # the columns that are the built-in filter's, and not the team's
    current: bool  # its episodes were measured against each robot's own posterior

    @cached_property
    def sample(self) -> Sample:
        """Only what is the team's own. Tables and figures are made from this."""
        return self.scored.without(self.borrowed)

    def borrows(self, metric: Metric) -> bool:
        if not self.borrowed:
            return False
        return metric.is_known(self.scored) and not metric.is_known(self.sample)

    @property
    def whose_beliefs(self) -> str:
        return NOT_STATED if "brier" in self.borrowed else self.belief_source

    @property
    def reference(self) -> bool:
        return self.cell.means.access != "own"

    @property
    def capped(self) -> int:
        """The episodes in which a cap on a model's calls or tokens held the team back."""
        return self.sample.count("capped_calls")

    @property
    def name(self) -> str:
        """A reference is marked wherever it appears, and so is a team that met a cap."""
        marks = ["reference"] if self.reference else []
        if self.capped:
            marks.append("capped")
        return f"{self.cell.variant} ({', '.join(marks)})" if marks else self.cell.variant


class Results(list[Result]):
    """Setting by setting, and otherwise in the order in which they were asked for."""

    def where(self, **wanted: Any) -> "Results":
        """Those whose cell has these attributes, such as `part`, `scenario` or `team`."""
        return Results(r for r in self if all(getattr(r.cell, k) == v for k, v in wanted.items()))

    def by(self, attribute: str) -> dict[str, "Results"]:
        groups: dict[str, Results] = defaultdict(Results)
        for result in self:
            groups[getattr(result.cell, attribute)].append(result)
        return dict(groups)

    def baseline(self, result: Result) -> Result:
        """The first team in the same setting."""
        return self.where(part=result.cell.part, setting=result.cell.setting)[0]

    @property
    def current(self) -> bool:
        return all(result.current for result in self)

    @property
    def samples(self) -> list[Sample]:
        return [result.sample for result in self]


def read_results(store: Store, cells: Sequence[Cell]) -> Results:
    settings = list(dict.fromkeys((cell.part, cell.setting) for cell in cells))
    ordered = sorted(cells, key=lambda cell: settings.index((cell.part, cell.setting)))
    return Results(result for cell in ordered if (result := _read(store, cell)) is not None)


def success_of(row: dict[str, Any]) -> float | None:
    """None if no order fell due, though the row then says 0."""
    return row["success"] if row["orders"] else None


def labels(cell: Cell, cells: Sequence[Cell]) -> dict[str, Any]:
    """The columns that say which cell a row is of. Every cell of an experiment has the same."""
    keys = dict.fromkeys(key for each in cells for key in each.varied)
    named = {"scenario": cell.scenario, "team": cell.team}
    part = {"part": cell.part} if cell.part else {}
    return part | named | {key: cell.varied.get(key) for key in keys}


def rows(store: Store, cells: Sequence[Cell]) -> Iterator[dict[str, Any]]:
    """Those of episodes.csv, in an order that doesn't depend on how the work was shared out."""
    in_sequences = any(cell.sequence > 1 for cell in cells)
    for cell in cells:
        which = labels(cell, cells)
        for episode in store.episodes(cell.fingerprint, cell.seeds):
            sequence, position = divmod(episode.seed - cell.seeds[0], cell.sequence)
            place = {"sequence": sequence + 1, "position": position + 1} if in_sequences else {}
            named = {"scenario": cell.scenario, "team": cell.team}
            yield which | place | episode.summary | named


def _read(store: Store, cell: Cell) -> Result | None:
    kept, length = store.seeds(cell.fingerprint, cell.seeds), cell.sequence
    units = [
        first for first in cell.seeds[::length] if kept.issuperset(range(first, first + length))
    ]
    if not units:
        return None
    whole = {seed for first in units for seed in range(first, first + length)}
    damaged = InputError(f"{store.path}: an episode of {cell.title} is damaged.")
    # Packed numbers take a tenth of the memory that the parsed rows would.
    packed: dict[str, Array] = defaultdict(lambda: np.full(len(whole), np.nan))
    texts: dict[str, set[str]] = defaultdict(set)
    current = True
    episodes = (each for each in store.episodes(cell.fingerprint, cell.seeds) if each.seed in whole)
    for place, episode in enumerate(episodes):
        current = current and "own_gap" in episode.summary
        for name, value in (episode.summary | {"success": success_of(episode.summary)}).items():
            if isinstance(value, str):
                texts[name].add(value)
            elif value is not None:
                packed[name][place] = value
        for table, sums in episode.details.items():
            for name, values in sums.items():
                column = f"{table}.{name}"
                if column not in packed:  # an episode leaves out a table of zeros
                    packed[column] = np.zeros((len(whole), len(values)))
                if len(values) != packed[column].shape[1]:
                    raise damaged
                packed[column][place] = values
    if texts.keys() & packed.keys():
        raise damaged
    columns = {name: c.reshape(len(units), length, *c.shape[1:]) for name, c in packed.items()}
    sample, sources = Sample(np.array(units), columns), texts["belief_source"]
    foreign = () if cell.means.uses_filter else borrowed(sample, sources, texts["fixed_source"])
    return Result(cell, sample, " and ".join(sorted(sources)), frozenset(foreign), current)
