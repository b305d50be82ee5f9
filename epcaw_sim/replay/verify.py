"""Runs a log's decisions again under today's rules, and finds the first step that differs."""

import math
from collections import defaultdict
from dataclasses import dataclass, field, is_dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import BeliefModel, Decision
from epcaw_sim.core.events import CouncilVoted, ModelCalled, RulesLearned
from epcaw_sim.core.frame import LEAST_PERCENT, Frame
from epcaw_sim.core.messages import EVERYONE, EVIDENCE_FIELDS, EVIDENCE_TOPIC
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.radio import Radio
from epcaw_sim.engine.checks import check_index
from epcaw_sim.engine.frames import Camera, header_of
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.replay.packing import unpack
from epcaw_sim.replay.reader import MOST_BYTES, Log, typed
from epcaw_sim.replay.records import MESSAGE_ROW
from epcaw_sim.scenario.load import scenario_from_dict

_EVIDENCE = np.dtype([(name, "<i4") for name in EVIDENCE_FIELDS])

# Beliefs are summed in single precision, in an order that depends on the processor.
_TOLERANCE = 1e-3

# A log keeps stated beliefs to a whole percent, which is too coarse to score them again.
_SCORED_FIGURES = (
    *("belief_source", "brier", "gap", "ece", "miscalibration", "posterior_brier", "wrong_records"),
    *("false_beliefs", "false_belief_steps", "false_belief_returns", "collective_errors"),
)


class Difference(NamedTuple):
    step: int
    what: str


@dataclass(frozen=True)
class _Logged:
    actions: list[Any]
    plans: tuple[Plan, ...] = ()
    dropped: tuple[int, ...] = ()
    refused: tuple[int, ...] = ()
    questions: tuple[tuple[int, int], ...] = ()
    models: dict[int, BeliefModel] = field(default_factory=dict)
    confidence: list[float | None] | None = None


@dataclass(frozen=True)
class _Messages:
    count: int
    rows: str


def first_difference(log: Log) -> Difference | None:
    frame_store = log.frame_store
    scenario, unpiloted = scenario_from_dict(log.resolved), typed(tuple[int, ...], log.unpiloted)
    for robot in unpiloted:
        check_index(robot, scenario.robots, "robot")
    simulation = Simulation(scenario, unpiloted=unpiloted)
    simulation.reset(frame_store.header.seed)
    if header_of(simulation, frame_store.header.team) != frame_store.header:
        return Difference(0, "the scenario no longer gives this warehouse")
    decisions, messages = _inputs(log)
    camera, decision = Camera(simulation, frame_store.header), None
    for step in range(len(frame_store)):
        if step:
            try:
                if step not in decisions:
                    raise InputError("the log has none")
                given, events = (
                    dict(vars(typed(_Logged, decisions[step]))),
                    frame_store.frame(step).events,
                )
                for robot, fact in given.pop("questions"):
                    simulation.question(robot, fact)
                calls = [event.call for event in events if isinstance(event, ModelCalled)]
                votes = [event.vote for event in events if isinstance(event, CouncilVoted)]
                decision = Decision(**given, votes=votes, calls=calls)
                _send(simulation.views().radio, messages[step])
                simulation.step(decision)
            except InputError as error:
                why = str(error).rstrip(".")
                return Difference(step, f"its decision can't be carried out ({why})")
        if parts := _differing(frame_store.frame(step), camera.frame(decision)):
            return Difference(step, f"the log and the new run differ in {', '.join(parts)}")
    if not simulation.done:  # the summary may count messages of a step that was never taken
        return None
    again = simulation.summary(frame_store.header.team)
    skipped = _SCORED_FIGURES if frame_store.frame(len(frame_store) - 1).tally["stated"] else ()
    for name, value in log.summary.items():
        if name in again and name not in ("team", *skipped) and not _close(value, again[name]):
            return Difference(len(frame_store) - 1, f"the summary's {name} is now {again[name]}")
    return None


def _inputs(log: Log) -> tuple[dict[Any, Any], dict[int, list[Array]]]:
    decisions, messages, left = {}, defaultdict(list), MOST_BYTES // MESSAGE_ROW.itemsize
    for record in log.inputs:
        try:
            if record["type"] == "decision":
                decisions[typed(int, record.get("step"))] = record
                continue
            block = typed(_Messages, record)
            left -= block.count
            if block.count < 1 or left < 0:
                raise InputError("a count of messages is out of range")
            for row in unpack(block.rows, MESSAGE_ROW, (block.count,)):
                messages[int(row["step"])].append(row)
        except ValueError as error:
            raise InputError(f"{log.frame_store.source}: the log is damaged: {error}.") from None
    return decisions, messages


def _send(radio: Radio, messages: list[Array]) -> None:
    """By way of the radio, whose checks keep bad numbers from compiled code."""

    def form(row: Array) -> tuple[int, bool, bytes]:
        return int(row["topic"]), bool(row["to"] == EVERYONE), row["bits"].tobytes()

    for (topic, broadcast, widths), alike in groupby(messages, form):
        rows, bits = np.array(list(alike), MESSAGE_ROW), list(widths.rstrip(b"\0"))
        to = None if broadcast else rows["to"]
        if topic == EVIDENCE_TOPIC:
            evidence = rows["fields"][:, : len(EVIDENCE_FIELDS)].copy().view(_EVIDENCE)[:, 0]
            radio.share(rows["sender"], evidence, to)
        else:
            radio.tell(rows["sender"], topic, rows["fields"][:, : len(bits)], bits, to)


def _differing(logged: Frame, again: Frame) -> list[str]:
    caused = tuple(e for e in logged.events if not isinstance(e, RulesLearned))
    same = {
        "robots": np.array_equal(logged.robots, again.robots),
        "facts": np.array_equal(logged.facts, again.facts),
        "events": _close(caused, again.events),
        "tally": all(logged.tally[key] == again.tally[key] for key in ("on_time", "bits")),
        "posterior": _within_a_percent(logged.posterior, again.posterior),
        "beliefs": _within_a_percent(logged.beliefs, again.beliefs),
        # The other scores jump when rounding breaks a tie between two top guesses.
        "scores": all(
            np.allclose(logged.scores[key], again.scores[key], atol=_TOLERANCE)
            for key in ("brier", "gap")
        ),
    }
    skipped = ("beliefs", "scores") if logged.tally["stated"] else ()
    return [name for name, agrees in same.items() if not agrees and name not in skipped]


def _within_a_percent(one: Array, other: Array) -> bool:
    one, other = (np.maximum(array, LEAST_PERCENT).astype(np.int16) for array in (one, other))
    return bool((abs(one - other) <= 1).all())


def _close(one: Any, other: Any) -> bool:
    if is_dataclass(one) and type(one) is type(other):
        return _close(tuple(vars(one).values()), tuple(vars(other).values()))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_close, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, abs_tol=_TOLERANCE)
    return bool(one == other)
