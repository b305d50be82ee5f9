"""`watch --play`: the user drives one robot, and sees only what it knows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.events import ItemHandled
from epcaw_sim.core.frame import Frame
from epcaw_sim.core.robots import Action, Outcome
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.checks import checked_actions
from epcaw_sim.errors import InputError
from epcaw_sim.render.controls import Binding, Controls
from epcaw_sim.teams.description import access_of, name_of
from epcaw_sim.teams.protocol import Team

_KEYS = (
    ("Arrows", "move", {"up": "NORTH", "right": "EAST", "down": "SOUTH", "left": "WEST"}),
    ("S", "scan this zone", {"s": "SCAN"}),
    ("Enter  E", "pick from the rack beside you, deliver, or charge",
     {"return": "INTERACT", "enter": "INTERACT", "e": "INTERACT"}),
    ("Space", "wait a step", {"space": "WAIT"}),
)  # fmt: skip


class DrivenTeam:
    """A team that plays until a robot is put to work, and then leaves that one's moves to the user.

    It goes on planning for that robot, so the plan is on the screen as advice.
    """

    def __init__(self, team: Team) -> None:
        if team.control != "cells":
            raise InputError('--play needs a team with control = "cells".')
        self._team, self.control = team, team.control
        self.name, self.access = f"{name_of(team)}+human", access_of(team)
        self.robot: int | None = None
        self.action = Action.WAIT
        self.recovering = False  # from a slip, as the robot last acted

    def reset(self, briefing: Briefing, seed: int) -> None:
        self._team.reset(briefing, seed)

    def decide(self, views: Views) -> Decision:
        decision = self._team.decide(views)
        if self.robot is None:
            holders = np.flatnonzero(views.robots["order"] != NONE).tolist()
            self.robot = next(iter([plan.robot for plan in decision.plans] + holders), None)
            return decision
        self.recovering = views.step < views.robots["grip_ready"][self.robot]
        actions = checked_actions(decision.actions, *views.masks.shape)
        actions[self.robot] = self.action.value
        return replace(decision, actions=actions)


def _with_vain_attempt(frame: Frame, team: DrivenTeam) -> Frame:
    """The world ignores an attempt that can't be made, and a player should hear why."""
    robot = team.robot
    assert robot is not None
    row = frame.robots[robot]
    if team.action is not Action.INTERACT or row["outcome"] != Outcome.WAITED:
        return frame
    if row["load"] != NONE:
        attempt = ItemHandled(frame.step, robot, int(row["load"]), "not_at_dock")
    else:
        why = "grip_not_ready" if team.recovering else "out_of_reach"
        attempt = ItemHandled(frame.step, robot, 0, why)
    return replace(frame, events=(*frame.events, attempt))


def take_the_wheel(controls: Controls, team: DrivenTeam, frames: Iterator[Frame]) -> None:
    """From here on, the world takes one step for each key."""
    viewer = controls.viewer
    frame_store = viewer.panes[0].frame_store
    while team.robot is None and len(frame_store) <= viewer.steps:
        frame_store.add_frame(next(frames))

    def show_present() -> None:
        over = viewer.last == viewer.steps
        viewer.seek(viewer.last)
        viewer.look.robot, viewer.look.blind = team.robot, not over
        viewer.centre()
        if over:
            controls.extra, viewer.subtitle = [], "The episode is over, and all is on show."

    def act(action: Action) -> None:
        team.action = action
        frame_store.add_frame(_with_vain_attempt(next(frames), team))
        show_present()

    viewer.subtitle = f"You drive robot {team.robot}: arrows move, S scans, Enter acts, Space waits"
    controls.extra = [
        Binding(label, meaning, {key: partial(act, Action[name]) for key, name in keys.items()})
        for label, meaning, keys in _KEYS
    ]
    show_present()
