"""Plays the episodes that an experiment's folder still lacks."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.design import PlayableCell
from epcaw_sim.experiments.fingerprints import digest
from epcaw_sim.experiments.results import success_of
from epcaw_sim.experiments.saving import save
from epcaw_sim.experiments.store import Failure, Store
from epcaw_sim.experiments.time_limit import perform_within
from epcaw_sim.experiments.work import Done, Meter, Raised, Work, compile_kernels, perform
from epcaw_sim.experiments.workers import Died, Workers
from epcaw_sim.files.formats import LOG, MEMORY
from epcaw_sim.replay.reader import SUFFIX

Logs = Literal["none", "worst", "all"]

_TENTHS = 10  # lines of progress, where there is no terminal to draw a bar on


class Runner:
    def __init__(
        self,
        cells: Sequence[PlayableCell],
        folder: Path | None,
        store: Store,
        workers: Workers,
        progress: bool,
        meter: Callable[[], Meter] | None,
        time_limit: float | None,
    ) -> None:
        self._meter, self._time_limit = meter, time_limit
        self._cells, self._folder, self._store, self._workers = cells, folder, store, workers
        self._first = {cell.fingerprint: cell for cell in reversed(cells)}
        self._console = Console(stderr=True, markup=False, highlight=False, quiet=not progress)
        self._stems: dict[str, str] = {}

    def run(self, logs: Logs) -> int:
        """Returns the number of episodes that were there already."""
        works, reused = self._missing(log_all=logs == "all")
        if reused:
            self._say(
                f"Resuming: {reused:,} episodes are already in {self._folder}, and are reused."
            )
        self._play(works, "Episodes")
        if logs == "worst":
            self._play(list(self._worst()), "Logs")
        return reused

    def _missing(self, log_all: bool) -> tuple[list[Work], int]:
        works, seen, reused = [], set(), 0
        for cell in self._cells:
            kept = self._store.seeds(cell.fingerprint, cell.seeds)
            for seeds in cell.units:
                if (cell.fingerprint, seeds) not in seen:
                    seen.add((cell.fingerprint, seeds))
                    work = self._work(cell, seeds, logged=seeds if log_all else ())
                    if kept.issuperset(seeds):
                        reused += len(seeds)
                    if work.logs or not kept.issuperset(seeds):
                        works.append(work)
        return works, reused

    def _worst(self) -> Iterator[Work]:
        """Each cell's episode of lowest success. Episodes repeat exactly, so it is played again."""
        for cell in self._first.values():
            episodes = self._store.episodes(cell.fingerprint, cell.seeds)
            scores = [(success_of(episode.summary), episode.seed) for episode in episodes]
            if scored := [score for score in scores if score[0] is not None]:
                _, worst = min(scored)
                seeds = next(unit for unit in cell.units if worst in unit)
                if (work := self._work(cell, seeds, logged=[worst])).logs:
                    yield work

    def _work(self, cell: PlayableCell, seeds: range, logged: Sequence[int]) -> Work:
        logs, memory = {}, None
        if self._folder is not None:
            stem = self._stem(self._first[cell.fingerprint])
            files = {seed: f"logs/{stem}-{seed}{SUFFIX}" for seed in logged}
            logs = {
                seed: name for seed, name in files.items() if not (self._folder / name).exists()
            }
            memory = f"memory/{stem}-{seeds[0]}.json" if cell.recipe.remembers else None
        return Work(
            cell.fingerprint,
            cell.world,
            cell.recipe,
            seeds,
            logs,
            memory,
            self._meter,
            cell.measures,
        )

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
        compile_kernels({work.recipe for work in works})
        play = perform if self._time_limit is None else partial(perform_within, self._time_limit)
        total, ended = sum(len(work.seeds) for work in works), 0
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        drawn = self._console.is_terminal
        with Progress(*columns, console=self._console, disable=not drawn) as bar:
            task = bar.add_task(noun, total=total)
            for work, outcome in self._workers.run(play, works):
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
            failure = Failure(cell.variant, cell.setting, **vars(outcome))
            self._store.add_failure(failure)
            self._say(str(failure))
            return
        if self._folder is not None:
            for name, content in outcome.files.items():
                save(self._folder / name, content, MEMORY if name == work.memory else LOG)
        kept = list(self._store.episodes(work.fingerprint, work.seeds))
        if len(kept) < len(work.seeds):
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
