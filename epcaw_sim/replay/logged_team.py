"""A log's decisions, as a team that makes them again. It asks no model, and runs no user's code."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import BeliefModel, Decision
from epcaw_sim.core.events import CouncilVoted, ModelCalled, RulesLearned
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.core.messages import EVERYONE, EVIDENCE_FIELDS, EVIDENCE_TOPIC
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.radio import Radio
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Access, Simulation
from epcaw_sim.engine.stating import ORDER, stated_shape
from epcaw_sim.engine.steering import Steer, check_steer
from epcaw_sim.errors import InputError
from epcaw_sim.replay.packing import unpack
from epcaw_sim.replay.reader import Log, typed
from epcaw_sim.replay.records import MESSAGE_ROW, MOST_MESSAGES, STEER_ROW
from epcaw_sim.scenario.load import scenario_from_dict
from epcaw_sim.teams.description import Description, ShippedTeam

_EVIDENCE = np.dtype([(name, "<i4") for name in EVIDENCE_FIELDS])


@dataclass(frozen=True)
class _Packed:
    count: int
    rows: str


@dataclass(frozen=True)
class _Logged:
    actions: list[Any]
    plans: tuple[Plan, ...] = ()
    dropped: tuple[int, ...] = ()
    refused: tuple[int, ...] = ()
    questions: tuple[tuple[int, int], ...] = ()
    models: dict[int, BeliefModel] = field(default_factory=dict)
    confidence: list[float | None] | None = None
    control: Literal["cells", "plans"] | None = None
    access: Access | None = None
    answers: dict[int, list[list[float] | None]] | None = None
    words: list[Annotated[str, Field(pattern="^[01]+$")] | None] | None = None
    steer: _Packed | None = None
    skills: tuple[tuple[int, int, list[float]], ...] = ()  # planner, fact of that kind, chances


def simulation_of(log: Log) -> Simulation:
    """The log's world, just reset."""
    scenario, unpiloted = scenario_from_dict(log.resolved), typed(tuple[int, ...], log.unpiloted)
    for robot in unpiloted:
        check_index(robot, scenario.robots, "robot")
    simulation = Simulation(scenario, unpiloted=unpiloted)
    simulation.reset(log.frames.header.seed)
    return simulation


class LoggedTeam(ShippedTeam):
    def __init__(self, log: Log) -> None:
        self._frames = log.frames
        self._access: Access = "own"
        self._decisions: dict[int, Any] = {}
        self._blocks: dict[int, list[_Packed]] = defaultdict(list)  # by the step that ends them
        self._unpacked: tuple[int, Array] = -1, np.zeros(0, MESSAGE_ROW)
        try:
            self._index(log)
        except InputError as error:
            raise self._damaged(error) from None
        self.name = log.frames.header.team
        self.control = scenario_from_dict(log.resolved).settings.control

    def reset(self, briefing: Briefing, seed: int) -> None:
        """It keeps nothing from step to step."""

    def decide(self, views: Views) -> Decision:
        step = views.step + 1
        if step not in self._decisions or step >= len(self._frames):
            raise InputError(f"The log has no decision for step {step}.")
        given = dict(vars(typed(_Logged, self._decisions[step])))
        if control := given.pop("control"):
            self._simulation.switch_control(control)
        self._access = self._simulation.access = given.pop("access") or self._access
        beliefs = self._beliefs(step, given.pop("answers"))
        if skills := given.pop("skills"):
            beliefs["skill"] = self._skills(skills)
        if steer := given.pop("steer"):
            self._simulation.logged_steer = self._steer(steer)
        if words := given.pop("words"):
            silence = [NONE] * self._simulation.scenario.settings.radio.channel
            given["messages"] = [
                silence if word is None else list(map(int, word)) for word in words
            ]
        for robot, fact in given.pop("questions"):
            views.supervisor.ask(robot, fact)
        _send(views.radio, self._messages(step))
        events = self._frames.frame(step).events
        return Decision(
            **given,
            beliefs=beliefs,
            votes=[event.vote for event in events if isinstance(event, CouncilVoted)],
            rules={event.robot: event.rules for event in events if isinstance(event, RulesLearned)},
            calls=[event.call for event in events if isinstance(event, ModelCalled)],
        )

    def _describe(self) -> Description:
        return Description(plans_from="a log")

    def _control_at(self, step: int) -> str:
        return self._setting("control", step) or self.control

    def _fit(self, simulation: Simulation) -> None:
        self._simulation = simulation
        named = {"actions": [], "access": self._setting("access", simulation.step_count)}
        self._access = typed(_Logged, named).access or "own"

    def _setting(self, key: str, step: int) -> Any:
        """A decision names its control and its access only when they change."""
        so_far = (self._decisions.get(earlier, {}) for earlier in range(step, 0, -1))
        return next((record[key] for record in so_far if key in record), None)

    def _beliefs(self, step: int, answers: dict[int, Any] | None) -> dict[str, Any]:
        """A reference's can be stated again. Of anyone else's stock, the log keeps the answers."""
        beliefs: dict[str, Any] = {}
        before, after = (self._frames.frame(at).tally["stated"] for at in (step - 1, step))
        if self._access != "own" and after > before:
            views = self._simulation.views(self._access)
            beliefs = {kind: views.beliefs(kind) for kind in KIND_NAMES}
        if answers is not None:
            shape = self._simulation.state.answers.shape[1:]
            rows = beliefs[ORDER] = np.full(shape, np.nan).tolist()
            for robot, given in answers.items():
                check_index(robot, len(rows), "robot")
                rows[robot] = [row or rows[robot][0] for row in given]
        return beliefs

    def _skills(self, logged: tuple[tuple[int, int, list[float]], ...]) -> Array:
        facts, levels = stated_shape(self._simulation.site, "skill")
        stated = np.full((self._simulation.robots, facts, levels), np.nan)
        for planner, fact, chances in logged:
            check_index(planner, len(stated), "robot")
            check_index(fact, facts, "skill")
            if len(chances) != levels:
                raise InputError(f"A stated skill has {levels} levels, not {len(chances)}.")
            stated[planner, fact] = chances
        return stated

    def _steer(self, packed: _Packed) -> Steer:
        state = self._simulation.state
        try:
            check_index(packed.count - 1, state.known.beliefs.size, "stated chance")
            rows = unpack(packed.rows, STEER_ROW, (packed.count,))
            check_steer(state, steer := Steer(rows["entry"], rows["chance"]))
        except ValueError as error:
            raise self._damaged(error) from None
        return steer

    def _index(self, log: Log) -> None:
        """A block's messages follow its decisions."""
        self._block_of: dict[int, int] = {}
        waiting, last = [], 0
        for record in log.inputs:
            if record["type"] == "decision":
                last = typed(int, record.get("step"))
                self._decisions[last] = record
                waiting.append(last)
                continue
            self._blocks[last].append(block := typed(_Packed, record))
            if not 0 < block.count <= MOST_MESSAGES:
                raise InputError("a count of messages is out of range")
            self._block_of |= dict.fromkeys(waiting, last)
            waiting = []

    def _messages(self, step: int) -> Array:
        """Only one block is unpacked at a time."""
        if (block := self._block_of.get(step)) is None:
            return np.zeros(0, MESSAGE_ROW)
        if self._unpacked[0] != block:
            try:
                parts = [
                    unpack(each.rows, MESSAGE_ROW, (each.count,)) for each in self._blocks[block]
                ]
            except ValueError as error:
                raise self._damaged(error) from None
            self._unpacked = block, np.concatenate(parts)
        rows = self._unpacked[1]
        return rows[rows["step"] == step]

    def _damaged(self, error: Exception) -> "DamagedLog":
        return DamagedLog(f"{self._frames.source}: the log is damaged: {error}.")


class DamagedLog(InputError):
    """As against a decision that is whole, and that today's rules don't allow."""


def _send(radio: Radio, messages: Array) -> None:
    """By way of the radio, whose checks keep bad numbers from compiled code."""

    def form(row: Array) -> tuple[int, bool, bytes, int]:
        """With its sender, who may be repeating what the one before has just said."""
        return (
            int(row["topic"]),
            bool(row["to"] == EVERYONE),
            row["bits"].tobytes(),
            int(row["sender"]),
        )

    for (topic, broadcast, widths, _), alike in groupby(messages, form):
        rows, bits = np.array(list(alike), MESSAGE_ROW), list(widths.rstrip(b"\0"))
        to = None if broadcast else rows["to"]
        if topic == EVIDENCE_TOPIC:
            evidence = rows["fields"][:, : len(EVIDENCE_FIELDS)].copy().view(_EVIDENCE)[:, 0]
            radio.share(rows["sender"], evidence, to)
        else:
            radio.tell(rows["sender"], topic, rows["fields"][:, : len(bits)], bits, to)
