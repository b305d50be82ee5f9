"""What the episodes of language teams would cost, and how many may wait at once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from epcaw_sim.experiments.work import Done, Work, perform, scenario_of
from epcaw_sim.scenario.memory import knowledge_bytes, radio_bytes
from epcaw_sim.teams.llm.rehearsal import Cost, rehearsing

_REHEARSED = 2  # episodes of each cell
_MOST_BYTES = 2e9  # of the worlds that are under way at once


def estimate_cost(works: Sequence[Work]) -> Cost:
    """A few episodes of each cell are played, with a stand-in that replies by lot."""
    episodes: Counter[str] = Counter()
    rehearsed: dict[str, list[list[int]]] = {}
    for work in works:
        episodes[work.fingerprint] += len(work.seeds)
        if len(rows := rehearsed.setdefault(work.fingerprint, [])) < _REHEARSED:
            rows.append(_rehearse(work))
    total = sum(np.mean(rehearsed[cell], axis=0) * count for cell, count in episodes.items())
    return Cost(*np.ceil(total + np.zeros(3)).astype(int).tolist())


def episodes_at_once(works: Sequence[Work], allowed: int, cost: Cost, budget: int | None) -> int:
    """No more than a budget should see to their ends, or it would leave them all unfinished."""
    worlds = map(scenario_of, {work.world for work in works})
    largest = max(knowledge_bytes(world) + radio_bytes(world) for world in worlds)
    most = min(allowed, _MOST_BYTES // largest)
    if budget is not None and cost.tokens > budget:
        most = min(most, len(works) * budget // cost.tokens // 2)
    return max(1, int(most))


def _rehearse(work: Work) -> list[int]:
    with rehearsing():
        done = perform(replace(work, seeds=work.seeds[:1], logs={}, memory=None, metrics={}))
    summary = done.episodes[0].summary if isinstance(done, Done) else {}
    return [summary.get(name, 0) for name in ("model_calls", "prompt_tokens", "reply_tokens")]
