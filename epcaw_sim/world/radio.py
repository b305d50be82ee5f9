"""The radio: it counts bits, holds each robot to a budget, and can delay and lose."""

from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.chance import Stream, uniform
from epcaw_sim.core.compiled import inner, selector
from epcaw_sim.core.messages import MAX_FIELDS, MAX_SENDS, MESSAGE
from epcaw_sim.core.site import Site

# Messages are numbered as they are sent, and those from inbox_from up to inbox_to are in the inbox.
TRAFFIC = fields(bits="i8", sent="i8", arrived="i8", inbox_from="i8", inbox_to="i8")
TRANSMITTER = fields(allowance="f8", sends="i8")  # bits in hand; messages sent in this step


class Air(NamedTuple):
    traffic: Record  # () TRAFFIC
    transmitters: Array  # (robots,) TRANSMITTER
    messages: Array  # a ring of MESSAGE, indexed by number
    heard: Array  # (messages, robots) bool


def new_air(site: Site, robots: int, batch: int) -> Air:
    ring = MAX_SENDS * robots * (site.rules.radio_delay + 2)
    return Air(
        traffic=np.zeros(batch, TRAFFIC),
        transmitters=np.zeros((batch, robots), TRANSMITTER),
        messages=np.zeros((batch, ring), MESSAGE),
        heard=np.zeros((batch, ring, robots), np.bool_),
    )


@selector
def air_at(air: Air, index: int) -> Air:
    return Air(air.traffic[index], air.transmitters[index], air.messages[index], air.heard[index])


@inner
def clear_air(site: Site, air: Air) -> None:
    traffic = air.traffic
    traffic.bits = traffic.sent = traffic.arrived = traffic.inbox_from = traffic.inbox_to = 0
    for robot in range(len(air.transmitters)):
        air.transmitters[robot].allowance = site.rules.radio_burst
        air.transmitters[robot].sends = 0


@inner
def send(site: Site, air: Air, message: Record, step: int) -> int:
    """Put a message on the air and return its number, or NONE if its sender can't afford it."""
    bits = site.rules.header_bits
    for field in range(MAX_FIELDS):
        bits += message.bits[field]
    transmitter = air.transmitters[message.sender]
    if bits > transmitter.allowance or transmitter.sends >= MAX_SENDS:
        return NONE
    transmitter.allowance -= bits
    transmitter.sends += 1
    number = air.traffic.sent
    place = number % len(air.messages)
    air.messages[place] = message
    air.messages[place].step = step
    for robot in range(len(air.transmitters)):
        air.heard[place, robot] = False
    air.traffic.bits += bits
    air.traffic.sent += 1
    return number


@inner
def is_lost(loss: float, seed: Any, number: int, receiver: int) -> bool:
    return loss > 0 and uniform(seed, Stream.LOSS, number, receiver) < loss


@inner
def end_step(site: Site, air: Air) -> None:
    """Top up the budgets, and show in the inbox all that has arrived since the last step ended."""
    rules = site.rules
    for robot in range(len(air.transmitters)):
        transmitter = air.transmitters[robot]
        transmitter.allowance = min(rules.radio_burst, transmitter.allowance + rules.radio_budget)
        transmitter.sends = 0
    air.traffic.inbox_from, air.traffic.inbox_to = air.traffic.inbox_to, air.traffic.arrived
