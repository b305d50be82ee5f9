"""A few whole episodes of a source, which a test plays again to see that its rows are current.

Beliefs are summed in single precision, in an order that depends on the processor. So on another
machine a score may differ in its last digits, and now and then that tips a close choice, after
which the whole episode differs. A change to the code alters nearly every episode of the teams that
it touches. A team therefore counts as changed only if all of its stored episodes differ.
"""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from docs.figures.source import Rows, Source
from epcaw_sim.experiments.design import Design, PlayableCell, cells_of
from epcaw_sim.experiments.fingerprints import digest
from epcaw_sim.experiments.store import existing_store
from epcaw_sim.experiments.work import Raised, Work, perform

_EPISODES = 5  # of each team; all but the first are played only if those before them differ
_KEY_FIGURES = (
    *("orders", "on_time", "plans", "bits", "questions", "epistemic_outdated", "brier", "own_gap"),
    *("overconfidence", "lost_to_luck", "collective_errors", "wasted_steps", "regret"),
)
_ROUNDING = 1e-4  # far above what the order of a sum does, and below what a table shows


def sample_of(source: Source, folder: Path) -> Rows:
    """From the experiment that measuring the source has left in its folder."""
    names = [*_KEY_FIGURES, *(source.meter().figures() if source.meter else ())]
    teams = []
    with existing_store(folder) as store:
        for design, cell in _chosen(source):
            episodes = {
                each.seed: {name: each.summary[name] for name in names}
                for each in store.episodes(cell.fingerprint, cell.seeds[:_EPISODES])
            }
            teams.append({"design": design, "title": cell.title, "episodes": episodes})
    return {"designs": _digest(source.designs), "teams": teams}


def changes(source: Source, sample: Rows) -> Iterator[str]:
    """Each way in which today's code would measure something other than what is stored."""
    if sample["designs"] != _digest(source.designs):
        yield "Its teams, scenarios, keys or seeds have changed."
        return
    for team in sample["teams"]:
        cells = cells_of([source.designs[team["design"]]])
        (cell,) = (each for each in cells if each.title == team["title"])
        found = []
        for seed, stored in team["episodes"].items():
            found.append(_difference(stored, _played(source, cell, int(seed))))
            if not found[-1]:
                break
        else:
            yield f"{cell.title} plays differently: in its first episode, {found[0]}."


def _chosen(source: Source) -> list[tuple[int, PlayableCell]]:
    """By lot, and no team twice until each has been drawn. Sequences take too long to play."""
    cells = [
        (at, cell)
        for at, design in enumerate(source.designs)
        for cell in cells_of([design])
        if cell.unit_size == 1
    ]
    random.Random(source.name).shuffle(cells)
    teams = [cell.recipe.name for _, cell in cells]
    order = sorted(range(len(cells)), key=lambda at: teams[:at].count(teams[at]))
    return [cells[at] for at in order[: source.replayed]]


def _digest(designs: Sequence[Design]) -> str:
    parts = ("scenarios", "teams", "episodes", "seed", "overrides", "vary", "sequence")
    return digest([[repr(getattr(design, part)) for part in parts] for design in designs])


def _played(source: Source, cell: PlayableCell, seed: int) -> Mapping[str, Any]:
    seeds = range(seed, seed + 1)
    done = perform(Work(cell.fingerprint, cell.world, cell.recipe, seeds, {}, None, source.meter))
    if isinstance(done, Raised):
        raise RuntimeError(f"{cell.title} failed on seed {seed}.\n{done.traceback}")
    return done.episodes[0].summary


def _difference(stored: Mapping[str, float | None], played: Mapping[str, Any]) -> str:
    differing = (name for name in stored if not _alike(stored[name], played[name]))
    return ", ".join(f"{name} was {stored[name]} and is {played[name]}" for name in differing)


def _alike(old: float | None, new: float | None) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=_ROUNDING, abs_tol=_ROUNDING)
    return old == new
