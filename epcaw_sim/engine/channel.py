"""Learned messages: rows of bits that mean whatever a policy makes of them."""

from typing import Annotated, Any

import numpy as np

from epcaw_sim.core.arguments import as_numbers
from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.messages import CHANNEL_TOPIC, CHANNEL_WIDTH, EVERYONE
from epcaw_sim.core.site import Site
from epcaw_sim.engine.observation import Template, Vectors
from epcaw_sim.engine.state import State
from epcaw_sim.errors import InputError
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.world.radio import address, is_learned, place_at_turn, send

CHANNEL = "learned messages"


class Outbox(Bundle):
    words: Annotated[Array, "i1", "robots, bits"]  # for the next step; NONE first for silence
    spoken: Annotated[Array, "?", "robots"]  # it has sent one in this episode


def checked_messages(site: Site, robots: tuple[int, ...], messages: Any) -> Array:
    """As a new array. `robots` is the shape of the axes before the bits."""
    shape = (*robots, int(site.rules["radio_channel"]))
    if shape[-1] == 0:
        raise InputError('Learned messages need a channel, such as overrides={"radio.channel": 8}.')
    words = as_numbers(messages, "Messages", np.float32)
    if words.shape != shape:
        raise InputError(f"Messages must be shaped {shape} (..., bits), not {words.shape}.")
    if not np.where(words[..., :1] == NONE, words == NONE, (words == 0) | (words == 1)).all():
        raise InputError("Each message must be bits of 0 or 1, or all -1 for silence.")
    return words.astype(np.int8)


@kernel(CHANNEL)
def send_words(
    site: Site, states: State, outboxes: Outbox, choices: int, first: int, last: int
) -> None:
    """Empty the outboxes, and leave only the plain `choices` in state.actions.

    The action `choice + choices × (1 + number)` also says the number's bits, the lowest first.
    """
    for index in range(first, last):
        state, outbox = states[index], outboxes[index]
        for robot in range(len(state.actions)):
            word, number = outbox.words[robot], state.actions[robot] // choices - 1
            state.actions[robot] %= choices
            for bit in range(len(word) if number != NONE else 0):
                word[bit] = number >> bit & 1
            if word[0] != NONE:
                address(state.outgoing, robot, EVERYONE, CHANNEL_TOPIC)
                for bit in range(len(word)):
                    state.outgoing.fields[bit // CHANNEL_WIDTH] |= word[bit] << bit % CHANNEL_WIDTH
                    state.outgoing.bits[bit // CHANNEL_WIDTH] += 1
                sent = send(site, state.air, state.outgoing, state.world.clock.step)
                outbox.spoken[robot] |= sent != NONE
                word[0] = NONE


@kernel(CHANNEL)
def observe_channel(
    site: Site, states: State, template: Template, observations: Vectors, first: int, last: int
) -> None:
    """Fill in each sender's slot: a flag that it was heard, and then its bits."""
    start, width = template.starts.channel, 1 + site.rules.radio_channel
    for index in range(first, last):
        air = states[index].air
        for turn in range(air.traffic.inbox_to - air.traffic.inbox_from):
            place = place_at_turn(air, turn)
            message = air.messages[place]
            for robot in range(len(air.transmitters) if is_learned(site, message) else 0):
                if air.heard[place, robot]:
                    slot = start + message.sender * width
                    _show(message, observations[index, robot][slot : slot + width])


@inner
def _show(message: Record, slot: Array) -> None:
    slot[0] = 1
    for bit in range(len(slot) - 1):
        slot[1 + bit] = message.fields[bit // CHANNEL_WIDTH] >> bit % CHANNEL_WIDTH & 1
