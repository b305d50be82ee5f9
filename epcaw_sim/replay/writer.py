"""Writes an episode's log as it runs."""

import math
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim import __version__
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.events import EVENT_TYPES
from epcaw_sim.core.facts import SKILL
from epcaw_sim.core.messages import MESSAGE
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import block, facts_of, skill_fact
from epcaw_sim.engine.frames import Camera, header_of
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.replay.checks import check_vote
from epcaw_sim.replay.packing import pack
from epcaw_sim.replay.records import (
    FORMAT,
    MESSAGE_ROW,
    MOST_BYTES,
    MOST_MESSAGES,
    STEER_ROW,
    VERSION,
    block_steps,
    frame_bytes,
    packed,
    to_json,
)
from epcaw_sim.replay.sinks import Sink
from epcaw_sim.scenario.load import scenario_to_dict
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.protocol import Team

_TYPE_NAMES = {kind: name for name, kind in EVENT_TYPES.items()}


def run_logged(simulation: Simulation, team: Team, path: str | Path | None) -> dict[str, Any]:
    """Play a simulation that has just been reset to its end, and return the summary."""
    for _ in play_logged(simulation, team, path):
        pass
    return simulation.summary(simulation.team_name)


def play_logged(
    simulation: Simulation, team: Team, path: str | Path | None
) -> Generator[Decision, None, None]:
    """`play`, with a log if there is a path. However it ends, the log has every step taken."""
    if path is None:
        yield from play(simulation, team)
        return
    with closing(LogWriter(Sink(path), simulation)) as writer:
        for decision in play(simulation, team):
            writer.note(decision)
            yield decision


class LogWriter:
    """Made when the simulation has just been reset, and told of each decision once enacted."""

    def __init__(self, sink: Sink, simulation: Simulation, name: str | None = None) -> None:
        """`name` is the team's, in place of its own."""
        self._sink, self._simulation, self._name = sink, simulation, name
        self._header, self._scenario = header_of(simulation, ""), simulation.scenario
        self._control, self._stating = self._scenario.settings.control, False
        self._access = "own"
        if frame_bytes(self._header) > MOST_BYTES:
            raise InputError("This scenario's frames are too large to log. Use fewer robots.")
        self._block_steps = block_steps(self._header)
        self._camera = Camera(simulation, self._header)
        self._camera.capture(None)
        self._written = 0  # frames
        self._decisions: list[str] = []
        self._messages: list[tuple[int, Array]] = []

    def note(self, decision: Decision) -> None:
        simulation = self._simulation
        step = simulation.step_count
        for vote in decision.votes:  # the engine checks all of a decision but these
            check_vote(self._header, vote)
        self._camera.capture(decision)
        record = _decision_record(step, decision, simulation.asked)
        if (control := simulation.scenario.settings.control) != self._control:
            record["control"] = self._control = control
        if simulation.access != self._access:
            record["access"] = self._access = simulation.access
        if simulation.answers is not None and simulation.state.tracker.totals["stating"][0]:
            answers = _answers_used(simulation, simulation.answers)
            if answers or not self._stating:
                record["answers"], self._stating = answers, True
        if skills := _skills_used(simulation, decision):
            record["skills"] = skills
        if simulation.steering is not None and len((used := simulation.steering.used()).entries):
            rows = np.rec.fromarrays(list(used), STEER_ROW)
            record["steer"] = {"count": len(rows), "rows": pack(rows)}
        self._decisions.append(to_json(record))
        for messages in simulation.sent:
            self._messages.append((step, messages))
        # The first blocks are short, so that even a log that is cut off early has steps to show.
        if simulation.done:
            self.close()
        elif len(self._camera) >= min(self._block_steps, 3 * self._written):
            self._flush()

    def close(self) -> None:
        try:
            self._flush()
        finally:
            self._sink.finish()

    @property
    def _team(self) -> str:
        return self._name or self._simulation.team_name

    def _flush(self) -> None:
        """Write the steps not yet written. Their frames go last, and vouch for the rest."""
        if not self._decisions:
            return
        decisions, sent, self._decisions, self._messages = self._decisions, self._messages, [], []
        reel, simulation = self._camera.develop(), self._simulation
        count, messages = len(reel.arrays["tally"]), _message_rows(sent)
        records = [{"type": _TYPE_NAMES[type(event)], **vars(event)} for event in reel.events]
        for start in range(0, len(messages), MOST_MESSAGES):
            rows = messages[start : start + MOST_MESSAGES]
            records.append({"type": "messages", "count": len(rows), "rows": pack(rows)})
        if simulation.step_count == reel.first + count - 1:  # not so after an error in `note`
            records.append({"type": "summary", "summary": simulation.summary(self._team)})
        records.append(
            {"type": "frames", "step": reel.first, "count": count, "arrays": packed(reel.arrays)}
        )
        lines = [*decisions, *map(to_json, records)]
        self._sink.add(lines if self._written else [self._header_line(), *lines])
        self._written += count

    def _header_line(self) -> str:
        return to_json(
            {
                "type": "header",
                "format": FORMAT,
                "version": VERSION,
                "made_by": f"epcaw-sim {__version__}",
                **vars(replace(self._header, team=self._team)),
                "resolved": scenario_to_dict(self._scenario),
                "unpiloted": self._simulation.unpiloted,
            }
        )


def _decision_record(
    step: int, decision: Decision, questions: list[tuple[int, int]]
) -> dict[str, Any]:
    record = {
        "type": "decision",
        "step": step,
        "actions": [int(each) for each in np.ravel(decision.actions)],
    }
    if decision.plans:
        record["plans"] = list(decision.plans)
    if decision.dropped:
        record["dropped"] = list(decision.dropped)
    if decision.refused:
        record["refused"] = list(decision.refused)
    if questions:
        record["questions"] = questions
    if decision.confidence is not None:
        stated = np.asarray(decision.confidence, float).tolist()
        record["confidence"] = [None if math.isnan(chance) else chance for chance in stated]
    if decision.messages is not None:
        words = np.asarray(decision.messages).astype(int).tolist()
        record["words"] = [None if row[0] == NONE else "".join(map(str, row)) for row in words]
    if decision.models:
        record["models"] = {int(robot): model for robot, model in decision.models.items()}
    return record


def _answers_used(simulation: Simulation, answers: Array) -> dict[int, list[Any]]:
    """By robot, unrounded: those scored, or stated with a plan or a pick. None is no answer."""
    papers, robots = simulation.state.tracker.papers[0], simulation.state.world.robots[0]
    used = papers["just_scored"] | ((papers["order"] != NONE) & (robots["outcome"] == Outcome.HELD))
    used[[plan.planner for plan in simulation.piloted_plans()]] = True
    return {
        robot: [None if row[0] == NONE else row for row in answers[robot].tolist()]
        for robot in np.flatnonzero(used).tolist()
    }


def _skills_used(simulation: Simulation, decision: Decision) -> list[tuple[int, int, list[float]]]:
    """For each plan, what its planner stated of its robot's skill, by which a slip is judged.

    Beliefs that steer are kept by themselves, and a reference's can be stated again.
    """
    if not simulation.stated.size or simulation.steered or simulation.access != "own":
        return []
    site, used = simulation.site, []
    for plan in (*decision.plans, *simulation.piloted_plans()):
        # A new model changes the built-in belief only after it has filled the gaps in those stated.
        model = decision.models.get(plan.planner)
        if "skill" in (decision.beliefs or ()) or (model and "skill" in model.record_error):
            skill = int(skill_fact(site, plan.robot, plan.item) - facts_of(site, SKILL).start)
            chances = block(site, simulation.stated[0], SKILL)[plan.planner, skill]
            used.append((int(plan.planner), skill, chances.tolist()))
    return used


def _message_rows(sent: list[tuple[int, Array]]) -> Array:
    messages = np.frombuffer(b"".join(batch.tobytes() for _, batch in sent), MESSAGE)
    rows = np.zeros(len(messages), MESSAGE_ROW)
    for name in ("sender", "to", "topic", "fields", "bits"):
        rows[name] = messages[name]
    rows["step"] = np.repeat([step for step, _ in sent], [len(batch) for _, batch in sent])
    return rows
