"""What the workflow asks of a council."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

from epcaw_sim.core.decision import Decision, Vote
from epcaw_sim.core.plans import Plan
from epcaw_sim.teams.councils.selection import Ballot, Rule

T = TypeVar("T")
# Yields None to wait for the next step. What else it may yield is up to its council's `hold`.
Stage: TypeAlias = Generator[Any, Any, T]


@dataclass(frozen=True)
class Resolution:
    plan: Plan  # with the probability that the council gives it
    overruled: Plan | None = None  # the chair's own favourite, if another won
    vote: Vote | None = None  # to be logged if the plan is declared


class Unfinished:
    """Stands for the result of a sitting that goes on in the next step."""


class Sitting(Protocol):
    """One meeting on one order."""

    def generate(self) -> Stage[bool]:
        """Make a slate of plans. False if there is none."""

    def evaluate(self) -> Stage[None]:
        """Have each member score the slate."""

    def settle_disputes(self) -> Stage[bool]:
        """True if the members have learned something, and should score again."""

    def ballot(self) -> Ballot:
        """A plan with no thrift is ruled out."""

    def resolve(self, winner: int) -> Stage[Resolution]:
        """State the winner's probabilities."""


class Council(Protocol):
    """A team's, for one episode."""

    rule: Rule
    floor: float  # a plausible plan is worth this share of the best
    pause: int  # the fewest steps between two sittings of one chair
    retry: int  # the same after one that found no plan, unless a plan is dropped meanwhile

    def convene(self, chair: int) -> Sitting: ...

    def turns(self, chairs: list[int]) -> list[list[int]]:
        """The chairs in groups that sit side by side. Each group commits before the next sits."""

    def hold(
        self, sittings: Sequence[Stage[Resolution | None]]
    ) -> list[Resolution | Unfinished | None]:
        """Take each as far as it can go in this step."""

    def note_ending(self, resolution: Resolution, success: bool) -> None: ...

    def reflect(self) -> None:
        """Once a step, before any sitting: draw what lessons there are from the endings noted."""

    def rules_of(self, robot: int) -> list[str]: ...

    def report(self, decision: Decision) -> Decision:
        """Add what it has stated and spent in this step, beside its plans."""


def at_once(result: T) -> Stage[T]:
    """A stage that takes no time."""
    yield from ()
    return result
