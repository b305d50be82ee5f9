"""A robot's own words on the radio, at eight bits a byte of UTF-8.

They go in packets, each of which the radio charges for, delays, and may lose by itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.messages import MAX_FIELDS
from epcaw_sim.core.radio import Radio
from epcaw_sim.planning.topics import Topic

LONGEST_MESSAGE = 400  # characters
LOST = "[lost]"  # stands for a packet that didn't come
_FIELD = 3  # bytes


class Utterance(NamedTuple):
    sender: int
    step: int
    numbers: Array  # of the packets that were sent
    pieces: list[str]  # the text of each
    whole: bool  # or the sender could afford no more

    def as_heard(self, radio: Radio) -> dict[int, str]:
        """By listener, in the step in which it arrives."""
        if not self.pieces:
            return {}
        heard = radio.heard(self.numbers)
        return {
            robot: "".join(
                piece if came else LOST
                for piece, came in zip(self.pieces, heard[:, robot], strict=True)
            )
            for robot in np.flatnonzero(heard.any(axis=0)).tolist()
        }


def speak(radio: Radio, step: int, sender: int, text: str, to: int | None) -> Utterance:
    """As much of the text as the sender can afford."""
    numbers, pieces = [], list(_packets(text))
    for piece in pieces:
        data = piece.encode()
        fields = [data[at : at + _FIELD] for at in range(0, len(data), _FIELD)]
        values, bits = list(map(int.from_bytes, fields)), [8 * len(field) for field in fields]
        (number,) = radio.tell(sender, Topic.WORDS, values, bits, to)
        if number == NONE:
            break
        numbers.append(number)
    sent = pieces[: len(numbers)]
    return Utterance(sender, step, np.array(numbers, np.int64), sent, len(sent) == len(pieces))


def _packets(text: str) -> Iterator[str]:
    """No character is split between two."""
    while text:
        piece = text.encode()[: _FIELD * MAX_FIELDS].decode(errors="ignore")
        yield piece
        text = text[len(piece) :]
