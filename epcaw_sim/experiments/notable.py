"""The episodes of each cell that are worth a look, and where their logs lie."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from epcaw_sim.experiments.cells import Cell
from epcaw_sim.experiments.fingerprints import digest
from epcaw_sim.experiments.results import success_of
from epcaw_sim.experiments.store import Store
from epcaw_sim.files.reading import is_file
from epcaw_sim.replay.reader import SUFFIX

WORST, OVERCONFIDENT = "worst", "most overconfident"
# The first holds just what `--logs` names. The second has each episode that called a model.
LOGS, TRANSCRIPTS, OVERCONFIDENT_LOGS = LOG_FOLDERS = "logs", "transcripts", "overconfident"


class NotableEpisode(NamedTuple):
    cell: Cell
    reason: str  # WORST or OVERCONFIDENT
    seed: int
    value: float  # its success, or its overconfidence
    log: Path | None  # if one is kept


def notable_episodes(store: Store, cells: Sequence[Cell], folder: Path) -> list[NotableEpisode]:
    """An episode with no order due is never the worst, nor one with no plan overconfident."""
    stems, found = file_stems(cells), []
    for cell in cells:
        successes, excesses = [], []
        for episode in store.episodes(cell.fingerprint, cell.seeds):
            if (success := success_of(episode.summary)) is not None:
                successes.append((success, episode.seed))
            if episode.summary.get("plans") and episode.summary.get("overconfidence") is not None:
                excesses.append((-episode.summary["overconfidence"], episode.seed))
        for reason, ranked, sign in ((WORST, successes, 1), (OVERCONFIDENT, excesses, -1)):
            if ranked:
                value, seed = min(ranked)
                log = kept_log(folder, stems[cell.fingerprint], seed)
                found.append(NotableEpisode(cell, reason, seed, sign * value, log))
    return found


def kept_log(folder: Path, stem: str, seed: int) -> Path | None:
    return next(filter(is_file, (folder / log_name(at, stem, seed) for at in LOG_FOLDERS)), None)


def log_name(place: str, stem: str, seed: int) -> str:
    return f"{place}/{stem}-{seed}{SUFFIX}"


def file_stems(cells: Sequence[Cell]) -> dict[str, str]:
    """By fingerprint. Each is safe as a file's name on any system, and is no other's."""
    firsts = {cell.fingerprint: cell for cell in reversed(cells)}
    names = {
        fingerprint: plain_name(f"{c.setting} {c.variant}") for fingerprint, c in firsts.items()
    }
    uses = Counter(name.lower() for name in names.values())
    for fingerprint, cell in firsts.items():
        if uses[names[fingerprint].lower()] > 1:
            names[fingerprint] += f"-{digest([cell.part, cell.title])[:6]}"
    return names


def plain_name(words: str) -> str:
    return re.sub(r"[^\w=.]+", "-", words, flags=re.ASCII).strip("-.")[:120]
