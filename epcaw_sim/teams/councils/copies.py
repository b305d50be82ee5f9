"""Messages that are sent more than once, so that one loss does not silence a member."""

from collections.abc import Callable

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.radio import Radio


class Copies:
    """Some messages, each put on the air so many times."""

    def __init__(self, radio: Radio, times: int, count: int, send: Callable[[], Array]) -> None:
        """`send` sends all `count` once, and returns their numbers."""
        self._radio = radio
        self._numbers = [send() for _ in range(times)] if count else [np.zeros(0, np.int64)]

    def heard(self) -> Array:
        """(messages, robots): who has received a copy of each."""
        heard, *repeats = map(self._radio.heard, self._numbers)
        for again in repeats:
            heard |= again
        return heard

    def received(self, robot: int) -> tuple[Array, Array]:
        """Which have reached this robot, and the fields of the last copy of each that did."""
        numbers = self._numbers[0]
        for again in self._numbers[1:]:
            numbers = np.where(self._radio.heard(again)[:, robot], again, numbers)
        arrived = self._radio.heard(numbers)[:, robot]
        return arrived, self._radio.contents(numbers[arrived])
