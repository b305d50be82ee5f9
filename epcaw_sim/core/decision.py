"""What a team decides in one step."""

from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import as_number, as_numbers, as_robots, as_sequence, check_mapping
from epcaw_sim.core.plans import Assumption, Plan

# A reply was used; or unusable and asked for again; or unusable for the last time; or, with the
# team's cap reached, never asked for.
CallStatus = Literal["valid", "retried", "invalid", "capped"]
_VIEWS = (Iterator, ValuesView)


@dataclass(frozen=True)
class BeliefModel:
    """What a robot assumes of the world. A kind that is left out keeps its present setting."""

    # By kind: the chance in a step that a fact is drawn afresh; one number, or one for each value.
    drift: Mapping[str, float | Sequence[float]] = field(default_factory=dict)
    record_error: Mapping[str, float] = field(default_factory=dict)
    recall: float | Sequence[float] | None = None  # one number, or one for each zone
    tip_accuracy: float | None = None
    ignored: Sequence[int] | None = None  # robots whose evidence it hears and does not take in

    def __post_init__(self) -> None:
        given = vars(self)
        for name in ("drift", "record_error"):
            check_mapping(given[name], f"A belief model's {name}", "kind of fact")
        given["drift"] = {kind: _plain(rates, "Drift") for kind, rates in self.drift.items()}
        errors = self.record_error.items()
        given["record_error"] = {kind: as_number(error, "A record error") for kind, error in errors}
        if self.recall is not None:
            given["recall"] = _plain(self.recall, "Recall")
        if self.tip_accuracy is not None:
            given["tip_accuracy"] = as_number(self.tip_accuracy, "The accuracy of tips")
        if self.ignored is not None:
            given["ignored"] = as_robots(self.ignored, "`ignored`")


@dataclass(frozen=True)
class Vote:
    """One sitting of a council. A table has a row for each plan and a column for each member."""

    order: int
    members: tuple[int, ...]  # those whose scores reached the first, who holds the order
    plans: tuple[Plan, ...]
    scores: tuple[tuple[float, ...], ...]  # as they stood at selection
    first_scores: tuple[tuple[float, ...], ...]  # before any witness; later plans have no row
    witnesses: tuple[tuple[int, int], ...]  # (robot, fact) of each that was heard
    winner: int  # index into plans
    scout: int | None = None  # a robot sent to verify the winner before it is declared
    roles: tuple[str, ...] = ()  # of each member, where one robot's model plays them all


@dataclass(frozen=True)
class Call:
    """One request to a language model, on a robot's behalf. A retry is a call of its own."""

    robot: int
    role: str
    task: str
    prompt: str
    reply: str = ""
    prompt_tokens: int = 0
    reply_tokens: int = 0
    status: CallStatus = "valid"
    problem: str = ""  # why there was no reply to use
    statements: tuple[Assumption, ...] = ()  # the probabilities that the reply gave to facts
    reasoning: str = ""  # what the model thought aloud, where the server gives that apart

    def __post_init__(self) -> None:
        said = as_sequence(self.statements, "a call's statements", Assumption)
        vars(self)["statements"] = tuple(said)


@dataclass(frozen=True)
class Decision:
    """Plans are dropped first, then declared, and then the robots act."""

    actions: Sequence[int] | ArrayLike  # one for each robot
    plans: Sequence[Plan] = ()
    dropped: Sequence[int] = ()  # robots that give up their plans
    models: Mapping[int, BeliefModel] = field(default_factory=dict)  # by robot
    # By kind, (robots, facts, values): scored in place of the built-in beliefs.
    beliefs: Mapping[str, ArrayLike] | None = None
    # For each robot, its probability of delivering its order on time; NaN for no statement.
    confidence: ArrayLike | None = None
    refused: Sequence[int] = ()  # robots that give up their orders, and any plans for them
    # The next three change nothing in the warehouse.
    votes: Sequence[Vote] = ()
    rules: Mapping[int, Sequence[str]] = field(default_factory=dict)  # by robot, when they change
    calls: Sequence[Call] = ()  # counted and scored in the summary
    # (robots, radio.channel) learned bits to broadcast. A row of -1 is silence.
    messages: ArrayLike | None = None

    def __post_init__(self) -> None:
        """Any iterable will do for a list. The engine checks the values, against its warehouse."""
        given = vars(self)
        for name in ("actions", "confidence"):
            if given[name] is not None and isinstance(given[name], _VIEWS):
                given[name] = list(given[name])
        for name, kind in (("plans", Plan), ("votes", Vote), ("calls", Call)):
            if not _is_empty(given[name]):
                given[name] = as_sequence(given[name], f"a decision's {name}", kind)
        for name in ("dropped", "refused"):
            if not _is_empty(given[name]):
                given[name] = as_robots(given[name], f"`{name}`")
        for name in ("models", "rules"):
            check_mapping(given[name], f"A decision's {name}", "robot")
        if self.models:
            as_sequence(self.models.values(), "a decision's models", BeliefModel)
        if self.rules:
            rules = self.rules.items()
            given["rules"] = {r: as_sequence(said, "a robot's rules", str) for r, said in rules}
        if self.beliefs is not None:
            check_mapping(self.beliefs, "Stated beliefs", "kind of fact")


def _is_empty(given: Any) -> bool:
    """As most parts of most decisions are, which spares them their checks."""
    return type(given) in (list, tuple) and not given


def _plain(numbers: Any, what: str) -> Any:
    return as_numbers(numbers, what).tolist()
