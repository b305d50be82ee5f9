"""A log as users read it from Python."""

import warnings
from collections.abc import Callable
from dataclasses import fields
from operator import index
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.events import CouncilVoted, ModelCalled, PlanEnded
from epcaw_sim.core.frame import Frame, Header
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.errors import InputError
from epcaw_sim.replay.frame_store import FrameStore
from epcaw_sim.replay.reader import Log, read_log

Table = dict[str, Any]  # each column by name

_VOTE_COLUMNS = "step vote order plan robot item zone member score first_score winner witness"
_CALL_COLUMNS = "robot role task prompt reply prompt_tokens reply_tokens status problem"
_STATEMENT_COLUMNS = "step call robot role task fact value stated posterior correct"


class Replay:
    """A sequence of frames: `replay[0]` is the reset, and `replay[n]` follows the nth step."""

    def __init__(self, log: Log) -> None:
        self._frame_store = log.frame_store
        self.header: Header = log.frame_store.header
        self.summary: dict[str, Any] = log.summary

    def __len__(self) -> int:
        return len(self._frame_store)

    def __getitem__(self, step: int) -> Frame:
        return self._frame_store.frame(range(len(self))[index(step)])

    def table(self, name: str) -> Table:
        """The columns of "tracker", "plans", "votes", "calls" or "statements", for pandas."""
        if name not in _TABLES:
            raise InputError(f"There is no table {name!r}. The tables are {', '.join(_TABLES)}.")
        return _TABLES[name](self._frame_store)


def load_replay(path: str | Path) -> Replay:
    """A log file, or a shipped sample by name. One that was cut off loads with a warning."""
    log = read_log(path)
    if log.warning:
        warnings.warn(log.warning, stacklevel=2)
    return Replay(log)


def _tracker(frame_store: FrameStore) -> Table:
    scores = np.concatenate(list(frame_store.runs_of("scores")))
    step, robot, kind = np.indices(scores.shape).reshape(3, -1)
    names = np.array([kind.name for kind in frame_store.header.kinds])
    figures = {name: scores[name].ravel().astype(float) for name in scores.dtype.names or ()}
    return {"step": step, "robot": robot, "kind": names[kind], **figures}


def _plans(frame_store: FrameStore) -> Table:
    ended = [event.verdict for event in frame_store.events if isinstance(event, PlanEnded)]
    return {key.name: [getattr(verdict, key.name) for verdict in ended] for key in fields(Verdict)}


def _votes(frame_store: FrameStore) -> Table:
    rows: list[tuple[Any, ...]] = []
    for number, event in enumerate(e for e in frame_store.events if isinstance(e, CouncilVoted)):
        vote = event.vote
        heard = {robot for robot, _ in vote.witnesses}
        for row, plan in enumerate(vote.plans):
            about = (event.step, number, vote.order, row, plan.robot, plan.item, plan.zone)
            for column, member in enumerate(vote.members):
                first = vote.first_scores[row][column] if row < len(vote.first_scores) else None
                score = vote.scores[row][column]
                rows.append((*about, member, score, first, row == vote.winner, member in heard))
    return _columns(_VOTE_COLUMNS, rows)


def _calls(frame_store: FrameStore) -> Table:
    called = [event for event in frame_store.events if isinstance(event, ModelCalled)]
    rows = [(e.step, *(getattr(e.call, name) for name in _CALL_COLUMNS.split())) for e in called]
    return _columns(f"step {_CALL_COLUMNS}", rows)


def _statements(frame_store: FrameStore) -> Table:
    rows: list[tuple[Any, ...]] = []
    for number, event in enumerate(e for e in frame_store.events if isinstance(e, ModelCalled)):
        call, then = event.call, frame_store.frame(max(0, event.step - 1))
        about = (event.step, number, call.robot, call.role, call.task)
        for said in call.statements:
            truth = int(then.facts["truth"][said.fact])
            right = (
                int(then.posterior[frame_store.header.facts[said.fact].entries][said.value]) / 100
            )
            correct = None if truth == NONE else truth == said.value
            rows.append((*about, said.fact, said.value, said.probability, right, correct))
    return _columns(_STATEMENT_COLUMNS, rows)


def _columns(names: str, rows: list[tuple[Any, ...]]) -> Table:
    return {name: [row[at] for row in rows] for at, name in enumerate(names.split())}


_TABLES: dict[str, Callable[[FrameStore], Table]] = {
    "tracker": _tracker,
    "plans": _plans,
    "votes": _votes,
    "calls": _calls,
    "statements": _statements,
}
