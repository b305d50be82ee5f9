"""A robot's epistemic state: what it knows, doubts and assumes, its rules and its history."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.robots import Outcome
from epcaw_sim.render.event_index import back_from, latest
from epcaw_sim.render.scene import Layer, Scene
from epcaw_sim.render.sentences import claim, kept_percent, percent

_KNOWN = 90  # percent
_HISTORY = 8  # plans
_PLACES = 4


class HeldClaim(NamedTuple):
    words: str
    share: float
    figure: str
    holds: bool | None  # None if the truth is hidden


class RobotState(NamedTuple):
    state: str
    task: str
    plan: str
    claims: tuple[HeldClaim, ...]
    rules: tuple[str, ...]
    certainty: str
    history: str
    endings: tuple[bool, ...]  # whether each of its latest plans succeeded, the oldest first
    miscalibrated: str


def robot_state(scene: Scene) -> RobotState:
    row, header, event_index = scene.row, scene.header, scene.event_index
    state = [
        "strong" if header.strong[scene.robot] else "",
        f"battery {percent(int(row['battery']) / header.battery)}",
        Outcome(row["outcome"]).name.lower().replace("_", " "),
    ]
    learned = latest(event_index.rules[scene.robot], scene.step)
    ended = islice(back_from(event_index.endings[scene.robot], scene.step), _HISTORY)
    verdicts = [event.verdict for event in ended][::-1]
    overstated = sum(bool(verdict.miscalibrated) for verdict in verdicts)
    plan, claims = _claims(scene)
    return RobotState(
        " · ".join(filter(None, state)),
        task(scene),
        plan,
        tuple(_held(scene, fact, value) for fact, value in claims),
        learned.rules if learned else (),
        _certainty(scene),
        "Latest plans" if verdicts else "None of its plans has ended",
        tuple(verdict.success for verdict in verdicts),
        f"{overstated} miscalibrated" if overstated and not scene.look.blind else "",
    )


def task(scene: Scene) -> str:
    row, header = scene.row, scene.header
    if row["product"] == NONE:
        return "No order"
    left = int(row["deadline"]) - scene.step
    time = f"{abs(left)} step{'' if abs(left) == 1 else 's'} {'late' if left < 0 else 'left'}"
    if row["load"] != NONE:
        return f"Carries {header.items[row['load']]}, {time}"
    if NONE not in (row["item"], row["zone"]):
        return f"To {header.zones[row['zone']]} for {header.items[row['item']]}, {time}"
    return f"Wants {header.products[row['product']]}, {time}"


def _claims(scene: Scene) -> tuple[str, list[tuple[int, int]]]:
    """Its plan's assumptions that still matter, or else the likeliest places of its item."""
    declared = latest(scene.event_index.plans[scene.robot], scene.step)
    records, item = scene.frame.facts["record"], scene.wanted
    if declared is not None and scene.row["item"] != NONE:
        plan = declared.plan
        assumed = [(a.fact, a.value) for a in plan.assumptions if records[a.fact] != NONE]
        title = f"Its plan, {percent(plan.probability)} sure, assumes"
        once_each = list(dict.fromkeys(assumed))  # a gate is assumed on the way out and back
        return title if assumed else f"{title} nothing more", once_each
    chances = scene.chances(Layer.BELIEF, 0)[:, item].tolist() if records[item] != NONE else []
    likely = [place for place, chance in enumerate(chances) if chance]
    places = sorted(likely, key=lambda place: -chances[place])[:_PLACES]
    title = "It has no plan, and believes" if places else "It has no plan"
    return title, [(item, place) for place in places]


def _held(scene: Scene, fact: int, value: int) -> HeldClaim:
    chance = int(scene.frame.beliefs[scene.robot, scene.header.facts[fact].entries][value])
    holds = None if scene.look.blind else bool(scene.frame.facts["truth"][fact] == value)
    return HeldClaim(claim(scene.header, fact, value), chance / 100, kept_percent(chance), holds)


def _certainty(scene: Scene) -> str:
    kinds = [index for index, kind in enumerate(scene.header.kinds) if kind.facts]
    tops = np.concatenate([scene.chances(Layer.BELIEF, kind).max(axis=0) for kind in kinds])
    tops = tops[scene.frame.facts["record"] != NONE]
    known = np.count_nonzero(tops >= _KNOWN)
    return f"Sure of {known} facts, unsure of {len(tops) - known}"
