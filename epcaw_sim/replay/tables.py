"""A log as tables, for pandas."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.events import CouncilVoted, ModelCalled, PlanDeclared, PlanEnded
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.replay.frame_store import FrameStore

Table = dict[str, Any]  # each column by name

_VOTE_COLUMNS = "step vote order plan robot item zone member score first_score winner witness"
_CALL_COLUMNS = "robot role task prompt reply prompt_tokens reply_tokens status problem reasoning"
_STATEMENT_COLUMNS = "step call robot role task fact value stated posterior correct own_posterior"
_ASSUMPTION_COLUMNS = "step planner robot fact value stated posterior correct own_posterior"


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
    per = 100 if header.own_posteriors else np.nan  # an older log has none
    own_name = "own_posterior" if header.own_posteriors else "beliefs"
    arrays = (frames.runs_of(name) for name in ("facts", "beliefs", "posterior", own_name))
    for facts, beliefs, posterior, own in zip(*arrays, strict=True):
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
                "own_posterior": own[..., stock].reshape(held.shape)[step, robot, truth, item]
                / per,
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
            entries = frames.header.facts[said.fact].entries
            right, own = int(then.posterior[entries][said.value]) / 100, None
            if then.own_posterior is not None:
                own = int(then.own_posterior[call.robot, entries][said.value]) / 100
            correct = None if truth == NONE else truth == said.value
            rows.append((*about, said.fact, said.value, said.probability, right, correct, own))
    return _columns(_STATEMENT_COLUMNS, rows)


def _assumptions(frames: FrameStore) -> Table:
    rows: list[tuple[Any, ...]] = []
    for event in (each for each in frames.events if isinstance(each, PlanDeclared)):
        plan, truths = event.plan, frames.frame(max(0, event.step - 1)).facts["truth"]
        unknown = [None] * len(plan.assumptions)
        given = plan.assumptions, event.posterior or unknown, event.own_posterior or unknown
        for said, right, own in zip(*given, strict=True):
            correct = None if truths[said.fact] == NONE else bool(truths[said.fact] == said.value)
            about = event.step, plan.planner, plan.robot, said.fact, said.value
            rows.append((*about, said.probability, right, correct, own))
    return _columns(_ASSUMPTION_COLUMNS, rows)


def _columns(names: str, rows: list[tuple[Any, ...]]) -> Table:
    return {name: [row[at] for row in rows] for at, name in enumerate(names.split())}


TABLES: dict[str, Callable[[FrameStore], Table]] = {
    "tracker": _tracker,
    "items": _items,
    "plans": _plans,
    "assumptions": _assumptions,
    "votes": _votes,
    "calls": _calls,
    "statements": _statements,
}
