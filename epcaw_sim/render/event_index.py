"""An episode's events, indexed for the questions that panels ask."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TypeAlias, TypeVar

from epcaw_sim.core.events import (
    CouncilVoted,
    DeadlineMissed,
    Event,
    ItemHandled,
    ModelCalled,
    OrderDealt,
    PlanDeclared,
    PlanEnded,
    QuestionAnswered,
    QuestionAsked,
    RulesLearned,
)
from epcaw_sim.replay.frame_store import FrameStore

E = TypeVar("E", bound=Event)
FailureEvent: TypeAlias = PlanEnded | DeadlineMissed

_PATIENCE = 2  # failed plans for one order, after which the view looks for another to follow


def back_from(events: Sequence[E], step: int) -> Iterator[E]:
    """The events up to a step, newest first."""
    end = bisect_right(events, step, key=lambda event: event.step)
    return (events[index] for index in range(end - 1, -1, -1))


def since(events: Sequence[E], step: int, steps: int) -> Iterator[E]:
    """The events of the last so many steps, newest first."""
    return takewhile(lambda event: event.step > step - steps, back_from(events, step))


def latest(events: Sequence[E], step: int) -> E | None:
    return next(back_from(events, step), None)


class EventIndex:
    def __init__(self, frame_store: FrameStore) -> None:
        self.frame_store = frame_store
        self.failures: list[FailureEvent] = []
        self.votes: list[CouncilVoted] = []
        self.calls: list[ModelCalled] = []
        self.handovers: list[PlanDeclared] = []
        self.refusals: list[DeadlineMissed] = []
        self.plans: dict[int, list[PlanDeclared]] = defaultdict(list)  # by robot, as are the next
        self.endings: dict[int, list[PlanEnded]] = defaultdict(list)
        self.rules: dict[int, list[RulesLearned]] = defaultdict(list)
        self.questions: dict[int, list[QuestionAsked]] = defaultdict(list)
        self.answers: dict[int, list[QuestionAnswered]] = defaultdict(list)
        self.call_numbers: dict[int, list[int]] = defaultdict(list)  # indices into `calls`
        self.closings: dict[int, list[ItemHandled | DeadlineMissed]] = defaultdict(list)
        # With no robot chosen, the view stays with one order to its end, then takes the next.
        self._spotlight: list[tuple[int, int]] = [(0, 0)]  # step, robot
        self._following, self._setbacks = False, 0
        self._read = 0
        self.catch_up()

    def catch_up(self) -> None:
        fresh, self._read = self.frame_store.events[self._read :], len(self.frame_store.events)
        failed = {(e.step, e.verdict.robot) for e in fresh if isinstance(e, PlanEnded)}
        for event in fresh:
            self._follow(event)
            match event:
                case CouncilVoted():
                    self.votes.append(event)
                case ModelCalled():
                    self.call_numbers[event.call.robot].append(len(self.calls))
                    self.calls.append(event)
                case PlanDeclared():
                    self.plans[event.plan.robot].append(event)
                    self.handovers += [event] * (event.plan.robot != event.plan.planner)
                case QuestionAsked():
                    self.questions[event.robot].append(event)
                case QuestionAnswered():
                    self.answers[event.robot].append(event)
                case RulesLearned():
                    self.rules[event.robot].append(event)
                case PlanEnded():
                    self.endings[event.verdict.robot].append(event)
                    if not event.verdict.success:
                        self.failures.append(event)
                case DeadlineMissed():
                    self.refusals += [event] * event.refused
                    self.failures += [event] * ((event.step, event.robot) not in failed)

    def spotlight(self, step: int) -> int:
        return self._spotlight[bisect_right(self._spotlight, step, key=lambda at: at[0]) - 1][1]

    def _follow(self, event: Event) -> None:
        robot = self._spotlight[-1][1]
        match event:
            case OrderDealt() if not self._following or self._setbacks >= _PATIENCE:
                self._spotlight.append((event.step, event.robot))
                self._following, self._setbacks = True, 0
            case PlanDeclared() if event.plan.planner == robot:
                self._spotlight.append((event.step, event.plan.robot))
            case PlanDeclared() if self._setbacks >= _PATIENCE:
                self._spotlight.append((event.step, event.plan.robot))
                self._following, self._setbacks = True, 0
            case PlanEnded(verdict=end) if end.robot == robot and end.step == end.committed:
                self._spotlight.append((event.step, end.planner))  # its handover was lost
            case PlanEnded(verdict=end) if end.robot == robot and not end.success:
                self._setbacks += 1
            case ItemHandled() if not event.outcome.startswith(("delivered", "rejected")):
                pass
            case ItemHandled() | DeadlineMissed():
                self.closings[event.robot].append(event)
                self._following &= event.robot != robot
