"""Plays the episodes that an experiment's folder still lacks."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from epcaw_sim.experiments.costs import episodes_at_once, estimate_cost
from epcaw_sim.experiments.design import PlayableCell
from epcaw_sim.experiments.notable import (
    LOGS,
    OVERCONFIDENT_LOGS,
    TRANSCRIPTS,
    WORST,
    file_stems,
    log_name,
    notable_episodes,
)
from epcaw_sim.experiments.recipes import Recipe
from epcaw_sim.experiments.saving import save
from epcaw_sim.experiments.store import Failure, Store
from epcaw_sim.experiments.time_limit import perform_within
from epcaw_sim.experiments.work import Done, Meter, Raised, Work, compile_kernels, perform
from epcaw_sim.experiments.workers import Died, Workers
from epcaw_sim.files.formats import LOG, MEMORY
from epcaw_sim.teams.description import Description, describe
from epcaw_sim.teams.llm.overlap import overlapped
from epcaw_sim.teams.llm.rehearsal import Cost
from epcaw_sim.teams.llm.spending import Purse

Logs = Literal["none", "worst", "all"]

_TENTHS = 10  # lines of progress, where there is no terminal to draw a bar on


@dataclass(frozen=True)
class Terms:
    """What every episode of a run is played under."""

    meter: Callable[[], Meter] | None
    time_limit: float | None
    purse: Purse


class Runner:
    def __init__(
        self,
        cells: Sequence[PlayableCell],
        folder: Path | None,
        store: Store,
        workers: Workers,
        progress: bool,
        terms: Terms,
    ) -> None:
        self._cells, self._folder, self._store, self._workers = cells, folder, store, workers
        self._terms, self._stems = terms, file_stems(cells)
        self._first = {cell.fingerprint: cell for cell in reversed(cells)}
        self._console = Console(stderr=True, markup=False, highlight=False, quiet=not progress)
        self._described: Callable[[Recipe], Description] = cache(lambda r: describe(r.make()))
        self._over_budget = False

    def run(self, logs: Logs) -> int:
        """Returns the number of episodes that were there already."""
        works, reused = self._missing(log_all=logs == "all")
        if reused:
            self._say(
                f"Resuming: {reused:,} episodes are already in {self._folder}, and are reused."
            )
        self._play(works, "Episodes")
        if logs == "worst":
            self._play(list(self._notable()), "Logs")
        if (purse := self._terms.purse).file:
            self._say(f"Spent {purse.spent:,} of the budget of {purse.budget:,} tokens.")
        return reused

    def estimate(self) -> str:
        works, _ = self._missing(log_all=False)
        return self._estimate(works)[1] or "No team here makes its calls through epcaw-sim."

    def _missing(self, log_all: bool) -> tuple[list[Work], int]:
        works, seen, reused = [], set(), 0
        for cell in self._cells:
            kept = self._store.seeds(cell.fingerprint, cell.seeds)
            for seeds in cell.units:
                if (cell.fingerprint, seeds) not in seen:
                    seen.add((cell.fingerprint, seeds))
                    stored = kept.issuperset(seeds)
                    paid = not stored and self._described(cell.recipe).transcribed
                    place = LOGS if log_all else TRANSCRIPTS
                    logged = dict.fromkeys(seeds, place) if log_all or paid else {}
                    work = self._work(cell, seeds, logged, stored)
                    reused += len(seeds) * stored
                    if work.logs or not stored:
                        works.append(work)
        return works, reused

    def _notable(self) -> Iterator[Work]:
        """Episodes repeat exactly, so one whose log wasn't kept is played again."""
        assert self._folder is not None
        wanted: dict[tuple[str, range], dict[int, str]] = {}
        for episode in notable_episodes(self._store, list(self._first.values()), self._folder):
            cell, seed = self._first[episode.cell.fingerprint], episode.seed
            place = LOGS if episode.reason == WORST else OVERCONFIDENT_LOGS
            copy = self._folder / log_name(LOGS, self._stems[cell.fingerprint], seed)
            if episode.log is None:
                seeds = next(unit for unit in cell.units if seed in unit)
                wanted.setdefault((cell.fingerprint, seeds), {}).setdefault(seed, place)
            elif place == LOGS and episode.log != copy:
                save(copy, episode.log.read_bytes(), LOG)
        for (fingerprint, seeds), places in wanted.items():
            yield self._work(self._first[fingerprint], seeds, places, stored=True)

    def _work(
        self, cell: PlayableCell, seeds: range, logged: Mapping[int, str], stored: bool
    ) -> Work:
        """`logged` gives the folder for each seed's log. One whose row isn't stored is stale."""
        logs, memory = {}, None
        if self._folder is not None:
            stem = self._stems[cell.fingerprint]
            files = {seed: log_name(place, stem, seed) for seed, place in logged.items()}
            logs = {
                seed: name
                for seed, name in files.items()
                if not stored or not (self._folder / name).exists()
            }
            memory = f"memory/{stem}-{seeds[0]}.json" if cell.recipe.remembers else None
        return Work(
            cell.fingerprint,
            cell.world,
            cell.recipe,
            seeds,
            logs,
            memory,
            self._terms.meter,
            cell.measures,
            self._terms.purse,
        )

    def _estimate(self, works: Sequence[Work]) -> tuple[Cost, str]:
        if not (paid := [work for work in works if self._described(work.recipe).rehearsable]):
            return Cost(), ""
        cost, episodes = estimate_cost(paid), sum(len(work.seeds) for work in paid)
        return cost, (
            f"Estimate for {episodes:,} episode{'s' * (episodes > 1)}: {cost}. That is for a model "
            "that guesses and doesn't reason aloud. Cached replies cost nothing."
        )

    def _play(self, works: list[Work], noun: str) -> None:
        if not works:
            return
        # Long sequences go first, so that no worker is left with one at the end. The rest go
        # seed by seed, so that a run that is cut short has paired results.
        works.sort(key=lambda work: (-len(work.seeds), work.seeds[0]))
        compile_kernels({work.recipe for work in works})
        cost, estimate = self._estimate(works)
        if estimate:
            self._say(estimate)
        total, ended = sum(len(work.seeds) for work in works), 0
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        drawn = self._console.is_terminal
        with Progress(*columns, console=self._console, disable=not drawn) as bar:
            task = bar.add_task(noun, total=total)
            for work, outcome in self._outcomes(works, cost):
                self._keep(work, outcome)
                before, ended = ended, ended + len(work.seeds)
                bar.update(task, completed=ended)
                if not drawn and _TENTHS * ended // total > _TENTHS * before // total:
                    self._say(f"{noun}: {ended:,} of {total:,}")

    def _outcomes(
        self, works: list[Work], cost: Cost
    ) -> Iterator[tuple[Work, Done | Raised | Died]]:
        """Episodes that mostly wait share this process, unless they need one of their own."""
        time_limit, purse = self._terms.time_limit, self._terms.purse
        if time_limit is not None:
            yield from self._workers.run(partial(perform_within, time_limit), works)
            return
        overlaps = {work: self._described(work.recipe).overlap for work in works}
        waiting = [] if self._workers.is_cluster else [w for w in works if overlaps[w] > 1]
        yield from self._workers.run(perform, [w for w in works if not waiting or overlaps[w] == 1])
        if waiting:
            allowed = min(overlaps[work] for work in waiting)
            budget = None if purse.file is None else purse.budget
            yield from overlapped(
                perform, waiting, episodes_at_once(waiting, allowed, cost, budget)
            )

    def _keep(self, work: Work, outcome: Done | Raised | Died) -> None:
        if isinstance(outcome, Died):
            outcome = Raised(work.seeds[0], "its worker process died, and died again.", "")
        if isinstance(outcome, Raised):
            cell = self._first[work.fingerprint]
            failure = Failure(
                cell.variant, cell.setting, outcome.seed, outcome.message, outcome.traceback
            )
            self._store.add_failure(failure)
            if not (outcome.over_budget and self._over_budget):
                self._say(str(failure))
            self._over_budget |= outcome.over_budget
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
