"""A team's end of the radio."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.messages import (
    EVERYONE,
    EVIDENCE_FIELDS,
    EVIDENCE_TOPIC,
    MAX_FIELDS,
    MAX_WIDTH,
    TOPIC_BITS,
    evidence_choices,
)
from epcaw_sim.core.site import Site
from epcaw_sim.errors import InputError


class Carrier(Protocol):
    """What carries the messages: the engine."""

    @property
    def step_count(self) -> int: ...
    def transmit(self, topic: int, ends: Array, values: Array, bits: Array) -> Array: ...
    def heard(self, numbers: Array) -> Array: ...
    def contents(self, numbers: Array) -> Array: ...
    def allowances(self) -> Array: ...
    def inbox(self) -> tuple[Array, Array]: ...


class Radio:
    """Sends at once. With no delay, receivers' beliefs have changed by the time a call returns.

    Each call takes one sender or one for each message, and returns each message's number: -1 for a
    message that its sender could not afford, which is not sent.
    """

    def __init__(self, carrier: Carrier, site: Site, robots: int) -> None:
        self._carrier, self._site, self._robots = carrier, site, robots
        self.delay = int(site.rules.radio_delay)
        self._choices = np.array(evidence_choices(site.rules, site.facts, robots))
        self._evidence_bits = site.rules.evidence_bits.astype(np.int64)
        self._evidence_cost = int(site.rules.header_bits + self._evidence_bits.sum())

    def share(self, sender: ArrayLike, evidence: Array, to: ArrayLike | None = None) -> Array:
        """Send each piece of evidence as one message, to everyone unless `to` names a robot."""
        evidence = np.atleast_1d(evidence)
        if not set(EVIDENCE_FIELDS) <= set(evidence.dtype.names or ()):
            raise InputError("share() takes rows of views.evidence, as an array.")
        values = np.array([evidence[name] for name in EVIDENCE_FIELDS], np.int64).T.copy()
        self._choices[-1] = self._carrier.step_count + 1
        if np.count_nonzero((values < 0) | (values >= self._choices)) or np.count_nonzero(
            values[:, 1] >= self._site.facts["values"][values[:, 0]]
        ):
            raise InputError("That is not evidence which a robot here could have sensed by now.")
        ends = self._ends(sender, to, len(values))
        return self._carrier.transmit(EVIDENCE_TOPIC, ends, values, self._evidence_bits)

    def tell(
        self,
        sender: ArrayLike,
        topic: int,
        fields: ArrayLike,
        bits: Sequence[int],
        to: ArrayLike | None = None,
    ) -> Array:
        """Send the team's own message for each row of whole numbers, each so many bits wide."""
        values = np.array(fields, copy=None, ndmin=2)
        if not EVIDENCE_TOPIC < topic < 2**TOPIC_BITS:
            raise InputError(f"A topic is a number from 1 to {2**TOPIC_BITS - 1}, not {topic}.")
        if values.shape[1] != len(bits) or not 0 < len(bits) <= MAX_FIELDS:
            raise InputError(f"A message has 1 to {MAX_FIELDS} fields, and a width for each.")
        if values.dtype.kind not in "iub" or min(bits) < 1 or max(bits) > MAX_WIDTH:
            raise InputError(f"A field is a whole number, 1 to {MAX_WIDTH} bits wide.")
        values, widths = np.ascontiguousarray(values, np.int64), np.array(bits, np.int64)
        if np.count_nonzero(values >> widths):
            raise InputError(f"A field does not fit in its width of {list(bits)} bits.")
        return self._carrier.transmit(
            int(topic), self._ends(sender, to, len(values)), values, widths
        )

    def heard(self, numbers: Array) -> Array:
        """(messages, robots): who has received each, up to one step after its arrival."""
        heard = self._carrier.heard(numbers)
        return heard & (numbers != NONE)[:, None] if NONE in numbers.tolist() else heard

    def contents(self, numbers: Array) -> Array:
        """(messages, fields): what each says to those who have received it. A liar's is false."""
        return self._carrier.contents(numbers)

    def affordable(self) -> Array:
        """(robots,): how many pieces of evidence each could send now."""
        return (self._carrier.allowances() // self._evidence_cost).astype(np.int64)

    def inbox(self, robot: int) -> Array:
        """The messages that reached a robot during the last step, oldest first."""
        check_index(robot, self._robots, "robot")
        messages, heard = self._carrier.inbox()
        return messages[heard[:, robot]]

    def _ends(self, sender: ArrayLike, to: ArrayLike | None, count: int) -> Array:
        """(2, messages): each one's sender and receiver."""
        ends = []
        for given in (sender,) if to is None else (sender, to):
            robots = [given] if type(given) is int else np.asarray(given).ravel().tolist()
            for robot in robots:
                if type(robot) is not int or not 0 <= robot < self._robots:
                    raise InputError(
                        f"Senders and receivers are robots from 0 to {self._robots - 1}."
                    )
            if len(robots) not in (1, count):
                raise InputError("Give one sender or receiver, or one for each message.")
            ends.append(robots * count if len(robots) == 1 else robots)
        return np.array([ends[0], [EVERYONE] * count] if to is None else ends, np.int64)


def arrivals(radio: Radio) -> tuple[Array, Array]:
    """Every robot's inbox at once: the messages, and (messages, robots) who received each."""
    return radio._carrier.inbox()
