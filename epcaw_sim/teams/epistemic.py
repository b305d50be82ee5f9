"""A robot's epistemic state, for people to inspect."""

from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.core.plans import Assumption, Plan
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

KNOWN = 0.9
_LATEST = 20


@dataclass(frozen=True)
class EpistemicState:
    """Facts are by name, each with the robot's top guess at its value and its confidence."""

    known: dict[str, tuple[int, float]]  # confidence of 0.9 or more
    uncertain: dict[str, tuple[int, float]]
    assumptions: tuple[Assumption, ...]  # of the plan that it is carrying out
    rules: tuple[str, ...]
    history: tuple[tuple[Plan, bool], ...]  # its latest plans, and whether each succeeded


class History(Part):
    """Each robot's latest plans, and whether each succeeded."""

    def __init__(self) -> None:
        self.plans: defaultdict[int, deque[tuple[Plan, bool]]]
        self.plans = defaultdict(partial(deque, maxlen=_LATEST))

    def plan_ended(self, planner: Planner, plan: Plan, success: bool) -> None:
        self.plans[plan.robot].append((plan, success))


def epistemic_state(
    planner: Planner, robot: int, plan: Plan | None, rules: list[str], history: History
) -> EpistemicState:
    briefing, views = planner.briefing, planner.views
    check_index(robot, briefing.robots, "robot")
    beliefs = [chances for kind in KIND_NAMES for chances in views.beliefs(kind)[robot]]
    guesses = {
        name: (int(chances.argmax()), float(chances.max()))
        for name, chances in zip(briefing.facts, beliefs, strict=True)
    }
    return EpistemicState(
        known={name: guess for name, guess in guesses.items() if guess[1] >= KNOWN},
        uncertain={name: guess for name, guess in guesses.items() if guess[1] < KNOWN},
        assumptions=() if plan is None else plan.assumptions,
        rules=tuple(rules),
        history=tuple(history.plans[robot]),
    )
