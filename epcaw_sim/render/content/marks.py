"""What the map shows besides the ground: robots, fixtures, and marks for what leaves no trace."""

from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.frame import FactKind
from epcaw_sim.core.robots import Outcome
from epcaw_sim.render import theme
from epcaw_sim.render.content.headings import Marked
from epcaw_sim.render.event_index import latest, since
from epcaw_sim.render.scene import Scene

_LINGER = 6  # steps for which a mark stays
_LOW_BATTERY = 0.2


class Badge(NamedTuple):
    robot: int
    icon: str
    colour: theme.Colour


class RobotLooks(NamedTuple):
    """Each is (robots,)."""

    cell: Array
    charge: Array  # percent
    low: Array
    loaded: Array
    scanning: Array


def robot_looks(scene: Scene) -> RobotLooks:
    robots = scene.frame.robots
    charge = robots["battery"] / scene.header.battery
    percents = np.rint(100 * charge.clip(0, 1)).astype(int)
    loaded, scanning = robots["load"] != NONE, robots["outcome"] == Outcome.SCANNED
    return RobotLooks(robots["cell"], percents, charge <= _LOW_BATTERY, loaded, scanning)


def fixture_looks(kind: FactKind) -> list[Marked]:
    """Of a gate or a charger, with each of its values."""
    return [Marked(name, name, theme.BAD if name == "shut" else theme.DIM) for name in kind.values]


def handovers(scene: Scene) -> tuple[tuple[int, int], ...]:
    """The robot that has just given an order away, and the one that took it."""
    events = since(scene.event_index.handovers, scene.step, _LINGER)
    return tuple((event.plan.planner, event.plan.robot) for event in events)


def badges(scene: Scene) -> tuple[Badge, ...]:
    event_index, step = scene.event_index, scene.step
    refusals = since(event_index.refusals, step, _LINGER)
    found = [Badge(event.robot, "refusal", theme.BAD) for event in refusals]
    for robot, questions in event_index.questions.items():
        asked, answered = latest(questions, step), latest(event_index.answers[robot], step)
        if asked is not None and (answered is None or answered.step < asked.step):
            found.append(Badge(robot, "question", theme.POSTERIOR))
    return tuple(found)
