"""Talk by radio about one order. Each stage waits while its messages are on the air."""

from dataclasses import dataclass

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.topics import Topic
from epcaw_sim.teams.councils.protocol import Stage

_ORDER_BITS = 8  # a message names its order by the low bits of the order's number


def wait(context: PlanningContext, steps: int) -> Stage[None]:
    until = context.views.step + steps
    while context.views.step < until:
        yield


def arrival(context: PlanningContext, numbers: Array) -> Stage[Array]:
    """Wait for messages to arrive. Returns (messages, robots): who has received each."""
    if context.views.radio.delay:
        yield from wait(context, context.views.radio.delay)
    return context.views.radio.heard(numbers)


def nearest_members(context: PlanningContext, chair: int, size: int) -> Array:
    if size == 1:
        return np.array([chair])
    cells = context.site.cells.take(context.known.robots["cell"])
    xs, ys = cells["x"], cells["y"]
    ranked = (abs(xs - xs[chair]) + abs(ys - ys[chair])).argsort(kind="stable").tolist()
    return np.array([robot for robot in ranked if robot not in context.outsiders][:size])


@dataclass
class Channel:
    context: PlanningContext
    chair: int  # holds the order
    members: Array  # the chair first; one that misses `announce` or `collect` leaves

    def __post_init__(self) -> None:
        self.order = int(self.context.known.robots["order"][self.chair])

    def announce(self, topic: Topic, rows: Array, bits: list[int]) -> Stage[None]:
        """The chair broadcasts. A member that misses any of it can't answer, and leaves."""
        if len(self.members) > 1 and len(rows):
            heard = yield from self.say(self.chair, topic, rows, bits, None)
            if np.count_nonzero(heard) < heard.size - len(heard):  # the chair doesn't hear itself
                self.members = self.members[np.append(True, heard[:, self.members[1:]].all(axis=0))]

    def collect(self, topic: Topic, rows: Array, bits: list[int]) -> Stage[Array]:
        """Each member sends its row to the chair. Returns those that got through, as they came."""
        if len(self.members) == 1:
            return rows
        numbers = self.send(self.members[1:], topic, rows[1:], bits, self.chair)
        heard, received = yield from self.receive(numbers)
        rows = np.concatenate([rows[:1], received[:, : len(bits)]])
        if np.count_nonzero(heard) < len(heard):
            present = np.append(True, heard[:, self.chair])
            self.members, rows = self.members[present], rows[present]
        return rows

    def say(
        self, sender: int | Array, topic: Topic, rows: Array, bits: list[int], to: int | None
    ) -> Stage[Array]:
        return (yield from arrival(self.context, self.send(sender, topic, rows, bits, to)))

    def send(
        self, sender: int | Array, topic: Topic, rows: Array, bits: list[int], to: int | None
    ) -> Array:
        """Put a message on the air for each row, and return their numbers."""
        fields = np.empty((len(rows), 1 + len(bits)), np.int64)
        fields[:, 0], fields[:, 1:] = self.order % 2**_ORDER_BITS, rows
        return self.context.views.radio.tell(sender, topic, fields, [_ORDER_BITS, *bits], to)

    def receive(self, numbers: Array) -> Stage[tuple[Array, Array]]:
        """Wait for messages. Returns who has received each, and its row as it went on the air."""
        heard = yield from arrival(self.context, numbers)
        return heard, self.context.views.radio.contents(numbers)[:, 1:]
