"""Writes an episode's log as it runs."""

import gzip
import math
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from epcaw_sim import __version__
from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.events import EVENT_TYPES
from epcaw_sim.core.messages import MESSAGE
from epcaw_sim.engine.frames import Camera, header_of
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.files.formats import LOG
from epcaw_sim.files.writing import check_writable, replacing
from epcaw_sim.replay.checks import check_vote
from epcaw_sim.replay.packing import pack
from epcaw_sim.replay.records import FORMAT, MESSAGE_ROW, VERSION, block_steps, packed, to_json
from epcaw_sim.scenario.load import scenario_to_dict
from epcaw_sim.teams.description import name_of
from epcaw_sim.teams.episode import play
from epcaw_sim.teams.protocol import Team

_TYPE_NAMES = {kind: name for name, kind in EVENT_TYPES.items()}


def run_logged(simulation: Simulation, team: Team, path: str | Path | None) -> dict[str, Any]:
    """Play a simulation that has just been reset to its end, and return the summary."""
    for _ in play_logged(simulation, team, path):
        pass
    return simulation.summary(name_of(team))


def play_logged(
    simulation: Simulation, team: Team, path: str | Path | None
) -> Generator[Decision, None, None]:
    """`play`, with a log if there is a path. However it ends, the log has every step taken."""
    if path is None:
        yield from play(simulation, team)
        return
    writer = LogWriter(path, simulation, name_of(team))
    try:
        for decision in play(simulation, team):
            writer.note(decision)
            yield decision
    finally:
        writer.flush()


class LogWriter:
    """Made when the simulation has just been reset, and told of each decision once it is enacted.

    Each block of steps is appended as a gzip member of its own, so the file is whole between two
    blocks and nothing is held open. A file already at the path stays until a step has been taken.
    """

    def __init__(self, path: str | Path, simulation: Simulation, team: str) -> None:
        self.team = team  # may still be changed before the first step
        check_writable(Path(path), LOG)
        self._path, self._simulation = Path(path).absolute(), simulation
        self._header = header_of(simulation, team)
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
        self._decisions.append(_decision_line(step, decision, simulation.asked))
        for messages in simulation.sent:
            self._messages.append((step, messages))
        # The first blocks are short, so that even a log that is cut off early has steps to show.
        if simulation.done or len(self._camera) >= min(self._block_steps, 3 * self._written):
            self.flush()

    def flush(self) -> None:
        """Write the steps not yet written. Their frames go last, and vouch for the rest."""
        if not self._decisions:
            return
        decisions, sent, self._decisions, self._messages = self._decisions, self._messages, [], []
        reel, simulation = self._camera.develop(), self._simulation
        count, messages = len(reel.arrays["tally"]), _message_rows(sent)
        records = [{"type": _TYPE_NAMES[type(event)], **vars(event)} for event in reel.events]
        if len(messages):
            records.append({"type": "messages", "count": len(messages), "rows": pack(messages)})
        if simulation.step_count == reel.first + count - 1:  # not so after an error in `note`
            records.append({"type": "summary", "summary": simulation.summary(self.team)})
        records.append(
            {"type": "frames", "step": reel.first, "count": count, "arrays": packed(reel.arrays)}
        )
        lines = [*decisions, *map(to_json, records)]
        if self._written:
            with self._path.open("ab") as file:
                file.write(_member(lines))
        else:
            with replacing(self._path, LOG) as draft:
                draft.write_bytes(_member([self._header_line(), *lines]))
        self._written += count

    def _header_line(self) -> str:
        return to_json(
            {
                "type": "header",
                "format": FORMAT,
                "version": VERSION,
                "made_by": f"epcaw-sim {__version__}",
                **vars(replace(self._header, team=self.team)),
                "resolved": scenario_to_dict(self._simulation.scenario),
                "unpiloted": self._simulation.unpiloted,
            }
        )


def _decision_line(step: int, decision: Decision, questions: list[tuple[int, int]]) -> str:
    record = {"type": "decision", "step": step, "actions": np.asarray(decision.actions).tolist()}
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
    if decision.models:
        record["models"] = {int(robot): model for robot, model in decision.models.items()}
    return to_json(record)


def _message_rows(sent: list[tuple[int, Array]]) -> Array:
    messages = np.frombuffer(b"".join(batch.tobytes() for _, batch in sent), MESSAGE)
    rows = np.zeros(len(messages), MESSAGE_ROW)
    for name in ("sender", "to", "topic", "fields", "bits"):
        rows[name] = messages[name]
    rows["step"] = np.repeat([step for step, _ in sent], [len(batch) for _, batch in sent])
    return rows


def _member(lines: list[str]) -> bytes:
    return gzip.compress("\n".join([*lines, ""]).encode(), compresslevel=1, mtime=0)
