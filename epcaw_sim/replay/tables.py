"""A log as tables, for pandas."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.events import CouncilVoted, ModelCalled, PlanEnded
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.replay.frame_store import FrameStore

Table = dict[str, Any]  # each column by name

_VOTE_COLUMNS = "step vote order plan robot item zone member score first_score winner witness"
_CALL_COLUMNS = "robot role task prompt reply prompt_tokens reply_tokens status problem"
_STATEMENT_COLUMNS = "step call robot role task fact value stated posterior correct"


def _tracker(frames: FrameStore) -> Table:
    scores = np.concatenate(list(frames.runs_of("scores")))
    step, robot, kind = np.indices(scores.shape).reshape(3, -1)
    names = np.array([kind.name for kind in frames.header.kinds])
    figures = {name: scores[name].ravel().astype(float) for name in scores.dtype.names or ()}
    return {"step": step, "robot": robot, "kind": names[kind], **figures}


def _items(frames: FrameStore) -> Table:
    """`belief` and `posterior` are of the true place. An item that is off its rack has no row."""
    header, stock = frames.header, frames.header.blocks[STOCK]
    items, runs, first = len(header.items), [], 0
    arrays = (frames.runs_of(name) for name in ("facts", "beliefs", "posterior"))
    for facts, beliefs, posterior in zip(*arrays, strict=True):
        step, robot, item = np.nonzero(
            np.broadcast_to(
                facts["truth"][:, None, :items] != NONE, (len(facts), header.robots, items)
            )
        )
        held = beliefs[..., stock].reshape(len(facts), header.robots, -1, items)
        best = posterior[..., stock].reshape(len(facts), -1, items)
        truth, record = (facts[name][step, item] for name in ("truth", "record"))
        runs.append(
            {
                "step": first + step,
                "robot": robot,
                "item": item,
                "truth": truth,
                "record": record,
                "guess": held.argmax(axis=2)[step, robot, item],
                "confidence": held.max(axis=2)[step, robot, item] / 100,
                "belief": held[step, robot, truth, item] / 100,
                "posterior_guess": best.argmax(axis=1)[step, item],
                "posterior": best[step, truth, item] / 100,
            }
        )
        first += len(facts)
    return {name: np.concatenate([run[name] for run in runs]) for name in runs[0]}


def _plans(frames: FrameStore) -> Table:
    ended = [event.verdict for event in frames.events if isinstance(event, PlanEnded)]
    return {key.name: [getattr(verdict, key.name) for verdict in ended] for key in fields(Verdict)}


def _votes(frames: FrameStore) -> Table:
    rows: list[tuple[Any, ...]] = []
    for number, event in enumerate(e for e in frames.events if isinstance(e, CouncilVoted)):
        vote = event.vote
        heard = {robot for robot, _ in vote.witnesses}
        for row, plan in enumerate(vote.plans):
            about = (event.step, number, vote.order, row, plan.robot, plan.item, plan.zone)
            for column, member in enumerate(vote.members):
                first = vote.first_scores[row][column] if row < len(vote.first_scores) else None
                score = vote.scores[row][column]
                rows.append((*about, member, score, first, row == vote.winner, member in heard))
    return _columns(_VOTE_COLUMNS, rows)


def _calls(frames: FrameStore) -> Table:
    called = [event for event in frames.events if isinstance(event, ModelCalled)]
    rows = [(e.step, *(getattr(e.call, name) for name in _CALL_COLUMNS.split())) for e in called]
    return _columns(f"step {_CALL_COLUMNS}", rows)


def _statements(frames: FrameStore) -> Table:
    rows: list[tuple[Any, ...]] = []
    for number, event in enumerate(e for e in frames.events if isinstance(e, ModelCalled)):
        call, then = event.call, frames.frame(max(0, event.step - 1))
        about = (event.step, number, call.robot, call.role, call.task)
        for said in call.statements:
            truth = int(then.facts["truth"][said.fact])
            right = int(then.posterior[frames.header.facts[said.fact].entries][said.value]) / 100
            correct = None if truth == NONE else truth == said.value
            rows.append((*about, said.fact, said.value, said.probability, right, correct))
    return _columns(_STATEMENT_COLUMNS, rows)


def _columns(names: str, rows: list[tuple[Any, ...]]) -> Table:
    return {name: [row[at] for row in rows] for at, name in enumerate(names.split())}


TABLES: dict[str, Callable[[FrameStore], Table]] = {
    "tracker": _tracker,
    "items": _items,
    "plans": _plans,
    "votes": _votes,
    "calls": _calls,
    "statements": _statements,
}
