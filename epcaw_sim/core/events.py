"""What happens in an episode, as small typed records.

An event's step is that of the first frame to show it.
"""

from dataclasses import dataclass
from typing import TypeAlias

from epcaw_sim.core.decision import Call, Vote
from epcaw_sim.core.plans import Plan
from epcaw_sim.core.verdicts import Verdict


@dataclass(frozen=True)
class OrderDealt:
    step: int
    robot: int
    order: int
    product: int
    deadline: int


@dataclass(frozen=True)
class DeadlineMissed:
    """An order was refused, or ran out of time. One whose load is rejected has an ItemHandled."""

    step: int
    robot: int
    order: int
    refused: bool = False  # given up before its deadline


@dataclass(frozen=True)
class ItemHandled:
    """A robot tried to pick an item, checked it, or handed it in."""

    step: int
    robot: int
    item: int
    outcome: str  # an Outcome, in lower case


@dataclass(frozen=True)
class QuestionAsked:
    step: int
    robot: int
    fact: int


@dataclass(frozen=True)
class QuestionAnswered:
    step: int
    robot: int
    fact: int
    value: int | None  # None if the fact's item has been picked meanwhile


@dataclass(frozen=True)
class ModelCalled:
    step: int
    call: Call


@dataclass(frozen=True)
class CouncilVoted:
    step: int
    vote: Vote


@dataclass(frozen=True)
class PlanDeclared:
    step: int
    plan: Plan
    # Of each assumption. A log from before 0.2.0 has neither.
    posterior: tuple[float, ...] | None = None
    own_posterior: tuple[float, ...] | None = None


@dataclass(frozen=True)
class PlanEnded:
    step: int
    verdict: Verdict


@dataclass(frozen=True)
class RulesLearned:
    step: int
    robot: int
    rules: tuple[str, ...]  # all that it now holds


Event: TypeAlias = (
    OrderDealt
    | DeadlineMissed
    | ItemHandled
    | QuestionAsked
    | QuestionAnswered
    | ModelCalled
    | CouncilVoted
    | PlanDeclared
    | PlanEnded
    | RulesLearned
)

# By the name that a log gives them.
EVENT_TYPES: dict[str, type[Event]] = {
    "order": OrderDealt,
    "missed": DeadlineMissed,
    "handled": ItemHandled,
    "question": QuestionAsked,
    "answer": QuestionAnswered,
    "call": ModelCalled,
    "vote": CouncilVoted,
    "plan": PlanDeclared,
    "verdict": PlanEnded,
    "rules": RulesLearned,
}
