"""Plays the episodes that an experiment's folder still lacks."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from epcaw_sim.experiments.design import Cell
from epcaw_sim.experiments.recipes import digest
from epcaw_sim.experiments.store import Store
from epcaw_sim.experiments.work import Done, Meter, Raised, Work, compile_kernels, perform
from epcaw_sim.experiments.workers import Died, Workers
from epcaw_sim.files.writing import replacing
from epcaw_sim.replay.reader import SUFFIX

Logs = Literal["none", "worst", "all"]

_TENTHS = 10  # lines of progress, where there is no terminal to draw a bar on


@dataclass(frozen=True)
class Failure:
    """An episode that a team did not finish. In a sequence it takes the others with it."""

    team: str
    scenario: str
    seed: int
    message: str
    traceback: str

    def __str__(self) -> str:
        return f"{self.team} on {self.scenario} failed on seed {self.seed}: {self.message}"


class Runner:
    def __init__(
        self,
        cells: Sequence[Cell],
        folder: Path,
        store: Store,
        workers: Workers,
        progress: bool,
        meter: Callable[[], Meter] | None,
    ) -> None:
        self._meter = meter
        self._cells, self._folder, self._store, self._workers = cells, folder, store, workers
        self._first = {cell.fingerprint: cell for cell in reversed(cells)}
        self._console = Console(stderr=True, markup=False, highlight=False, quiet=not progress)
        self._failures: list[Failure] = []
        self._stems: dict[str, str] = {}

    def run(self, logs: Logs) -> list[Failure]:
        self._play(list(self._missing(log_all=logs == "all")), "Episodes")
        if logs == "worst":
            self._play(list(self._worst()), "Logs")
        return sorted(self._failures, key=lambda f: (f.scenario, f.team, f.seed))

    def _missing(self, log_all: bool) -> Iterator[Work]:
        seen, kept_before = set(), 0
        for cell in self._cells:
            kept = self._store.seeds(cell.fingerprint, cell.seeds)
            for seeds in cell.units:
                if (cell.fingerprint, seeds) not in seen:
                    seen.add((cell.fingerprint, seeds))
                    work = self._work(cell, seeds, logged=seeds if log_all else ())
                    if work.logs or seeds[0] not in kept:
                        yield work
                    else:
                        kept_before += len(seeds)
        if kept_before:
            self._say(f"Resuming: {kept_before:,} episodes are already in {self._folder}.")

    def _worst(self) -> Iterator[Work]:
        """Each cell's episode of lowest success. Episodes repeat exactly, so it is played again."""
        for cell in self._first.values():
            episodes = self._store.episodes(cell.fingerprint, cell.seeds)
            worst = min(episodes, key=lambda episode: episode.summary["success"], default=None)
            if worst is not None:
                seeds = next(unit for unit in cell.units if worst.seed in unit)
                if (work := self._work(cell, seeds, logged=[worst.seed])).logs:
                    yield work

    def _work(self, cell: Cell, seeds: range, logged: Sequence[int]) -> Work:
        stem = self._stem(self._first[cell.fingerprint])
        files = {seed: f"logs/{stem}-{seed}{SUFFIX}" for seed in logged}
        logs = {seed: file for seed, file in files.items() if not (self._folder / file).exists()}
        memory = f"memory/{stem}-{seeds[0]}.json" if cell.recipe.remembers else None
        return Work(cell.fingerprint, cell.world, cell.recipe, seeds, logs, memory, self._meter)

    def _stem(self, cell: Cell) -> str:
        """Safe as a file's name on any system, and no other cell's."""
        if cell.fingerprint not in self._stems:
            stem = _file_name(cell)
            rivals = [c for c in self._first.values() if _file_name(c).lower() == stem.lower()]
            mark = f"-{digest([cell.part, cell.title])[:6]}" if len(rivals) > 1 else ""
            self._stems[cell.fingerprint] = stem + mark
        return self._stems[cell.fingerprint]

    def _play(self, works: list[Work], noun: str) -> None:
        if not works:
            return
        # Long sequences go first, so that no worker is left with one at the end. The rest go
        # seed by seed, so that a run that is cut short has paired results.
        works.sort(key=lambda work: (-len(work.seeds), work.seeds[0]))
        if self._workers.count > 1:
            compile_kernels({work.recipe for work in works})
        total, ended = sum(len(work.seeds) for work in works), 0
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        drawn = self._console.is_terminal
        with Progress(*columns, console=self._console, disable=not drawn) as bar:
            task = bar.add_task(noun, total=total)
            for work, outcome in self._workers.run(perform, works):
                self._keep(work, outcome)
                before, ended = ended, ended + len(work.seeds)
                bar.update(task, completed=ended)
                if not drawn and _TENTHS * ended // total > _TENTHS * before // total:
                    self._say(f"{noun}: {ended:,} of {total:,}")

    def _keep(self, work: Work, outcome: Done | Raised | Died) -> None:
        if isinstance(outcome, Died):
            outcome = Raised(work.seeds[0], "its worker process died, and died again.", "")
        if isinstance(outcome, Raised):
            cell = self._first[work.fingerprint]
            self._failures.append(Failure(cell.variant, cell.setting, **vars(outcome)))
            self._say(str(self._failures[-1]))
            return
        for name, content in outcome.files.items():
            (self._folder / name).parent.mkdir(exist_ok=True)
            with replacing(self._folder / name) as draft:
                draft.write_bytes(content)
        kept = list(self._store.episodes(work.fingerprint, work.seeds))
        if not kept:
            self._store.add(work.fingerprint, outcome.episodes)
        elif [e.summary for e in kept] != [e.summary for e in outcome.episodes]:
            title = self._first[work.fingerprint].title
            self._say(f"{title} played seed {work.seeds[0]} differently for its log than before.")

    def _say(self, text: str) -> None:
        self._console.print(text, soft_wrap=True, emoji=False)


def _file_name(cell: Cell) -> str:
    return re.sub(r"[^\w=.]+", "-", f"{cell.setting} {cell.variant}", flags=re.ASCII).strip("-.")[
        :120
    ]
