"""How a plan ended, and why."""

from dataclasses import dataclass
from enum import IntEnum


class Cause(IntEnum):
    """Why a plan failed. The first that applies is the cause."""

    COMMUNICATION = 0
    EPISTEMIC = 1
    EXECUTION = 2
    COORDINATION = 3


class Explanation(IntEnum):
    """What would have saved a plan that failed on a false assumption."""

    BAD_LUCK = 0
    OVERCONFIDENCE = 1
    MISSING_INFORMATION = 2


@dataclass(frozen=True)
class Verdict:
    """A plan that has ended. A field that does not apply is None."""

    step: int
    committed: int  # the step at which it was declared
    order: int
    planner: int
    robot: int
    item: int
    zone: int
    probability: float  # of success, as stated
    success: bool
    despite: bool  # it succeeded though an assumption was false when it was declared
    cause: str | None  # a Cause, in lower case
    failed_on: str | None  # a Shortfall, in lower case
    explanation: str | None  # an Explanation, in lower case
    fact: int | None  # of the false assumption; None also if that was the deadline
    assumed: int | None  # the value assumed
    actual: int | None  # the value at the end
    record_age: int | None  # of that fact, at commitment, as are the three probabilities below
    stated: float | None
    posterior: float | None
    warranted: float | None  # under the true model, from the evidence that the planner held
    # The rest are None too in a log from before 0.2.0, and where the own posterior was not kept.
    lost_to_misjudgement: float | None = None
    lost_to_missing_information: float | None = None
    lost_to_luck: float | None = None
    miscalibrated: bool | None = None
    masked: bool | None = None
    recurrent: bool | None = None
