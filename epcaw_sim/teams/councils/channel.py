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
    yield from wait(context, context.views.radio.delay)
    return context.views.radio.heard(numbers)


def nearest_members(context: PlanningContext, chair: int, size: int) -> Array:
    cells = context.site.cells[context.views.robots["cell"]]
    apart = abs(cells["x"] - cells["x"][chair]) + abs(cells["y"] - cells["y"][chair])
    ranked = np.argsort(apart, kind="stable").tolist()
    return np.array([robot for robot in ranked if robot not in context.outsiders][:size])


@dataclass
class Channel:
    context: PlanningContext
    chair: int  # holds the order
    members: Array  # the chair first; one that falls out of touch leaves

    def __post_init__(self) -> None:
        self.order = int(self.context.views.robots["order"][self.chair])

    def announce(self, topic: Topic, rows: Array, bits: list[int]) -> Stage[None]:
        """The chair broadcasts. A member that misses any of it can't answer, and leaves."""
        if len(self.members) > 1 and len(rows):
            heard = yield from self.say(self.chair, topic, rows, bits, None)
            present = np.asarray(heard.all(axis=0))[self.members]
            present[0] = True
            self.members = self.members[present]

    def collect(self, topic: Topic, rows: Array, bits: list[int]) -> Stage[Array]:
        """Each member sends its row to the chair. Returns those that got through, as they came."""
        if len(self.members) == 1:
            return rows
        numbers = self.send(self.members[1:], topic, rows[1:], bits, self.chair)
        heard, received = yield from self.receive(numbers)
        present = np.append(True, heard[:, self.chair])
        self.members = self.members[present]
        return np.vstack([rows[:1], received[:, : len(bits)]])[present]

    def say(
        self, sender: int | Array, topic: Topic, rows: Array, bits: list[int], to: int | None
    ) -> Stage[Array]:
        return (yield from arrival(self.context, self.send(sender, topic, rows, bits, to)))

    def send(
        self, sender: int | Array, topic: Topic, rows: Array, bits: list[int], to: int | None
    ) -> Array:
        """Put a message on the air for each row, and return their numbers."""
        about = np.full((len(rows), 1), self.order % 2**_ORDER_BITS)
        fields, radio = np.hstack([about, rows]), self.context.views.radio
        return radio.tell(sender, topic, fields, [_ORDER_BITS, *bits], to)

    def receive(self, numbers: Array) -> Stage[tuple[Array, Array]]:
        """Wait for messages. Returns who has received each, and its row as it went on the air."""
        heard = yield from arrival(self.context, numbers)
        return heard, self.context.views.radio.contents(numbers)[:, 1:]
