"""A robot's epistemic state, for people to inspect."""

from dataclasses import dataclass

from epcaw_sim.core.facts import KIND_NAMES
from epcaw_sim.core.plans import Assumption, Plan
from epcaw_sim.core.views import Briefing, Views

KNOWN = 0.9


@dataclass(frozen=True)
class EpistemicState:
    """Facts are by name, each with the robot's top guess at its value and its confidence."""

    known: dict[str, tuple[int, float]]  # confidence of 0.9 or more
    uncertain: dict[str, tuple[int, float]]
    assumptions: tuple[Assumption, ...]  # of the plan that it is carrying out
    rules: tuple[str, ...]
    history: tuple[tuple[Plan, bool], ...]  # its latest plans, and whether each succeeded


def epistemic_state(
    briefing: Briefing,
    views: Views,
    robot: int,
    plan: Plan | None,
    rules: list[str],
    history: list[tuple[Plan, bool]],
) -> EpistemicState:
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
        history=tuple(history),
    )
