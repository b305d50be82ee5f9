"""The radio: it counts bits, holds each robot to a budget, and can delay, lose and lie."""

from typing import Annotated, Any

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import Reading
from epcaw_sim.core.messages import (
    CHANNEL_TOPIC,
    EVIDENCE_FIELDS,
    EVIDENCE_TOPIC,
    MAX_FIELDS,
    MAX_SENDS,
    MESSAGE,
    SCORES_TOPIC,
)
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.rules.chance import Stream, below, is_drawn, uniform

_FACT, _VALUE, _READING, _TIMES, _, _STEP = range(len(EVIDENCE_FIELDS))

# Messages are numbered as they are sent, and those from inbox_from up to inbox_to are in the inbox.
TRAFFIC = fields(
    seed="i8",
    bits="i8",
    bits_received="i8",
    sent="i8",
    arrived="i8",
    inbox_from="i8",
    inbox_to="i8",
)
TRANSMITTER = fields(
    allowance="f8",  # bits in hand
    sends="i8",  # messages sent in this step
    spending="i8",  # bits sent in this step
    spent="i8",  # and in the last
    lying="f8",  # the share of its messages that are false
)


class Air(Bundle):
    traffic: Annotated[Record, TRAFFIC]
    transmitters: Annotated[Array, TRANSMITTER, "robots"]
    messages: Annotated[Array, MESSAGE, "ring"]  # indexed by number, round and round
    heard: Annotated[Array, "?", "ring, robots"]


def new_air(site: Site, robots: int, batch: int) -> Air:
    ring = MAX_SENDS * robots * (site.rules.radio_delay + 2)
    return Air.zeros(batch, {"robots": robots, "ring": ring})


@inner
def clear_air(site: Site, laws: Laws, air: Air, seed: Any) -> None:
    traffic = air.traffic
    traffic.seed, traffic.bits_received = seed, 0
    traffic.bits = traffic.sent = traffic.arrived = traffic.inbox_from = traffic.inbox_to = 0
    for robot in range(len(air.transmitters)):
        transmitter, liars = air.transmitters[robot], laws.faults.liars
        transmitter.allowance, transmitter.sends = site.rules.radio_burst, 0
        transmitter.spending = transmitter.spent = 0
        lies = is_drawn(seed, Stream.LIAR, robot, liars, len(air.transmitters))
        transmitter.lying = laws.faults.lying if lies else 0.0


@inner
def size_of(site: Site, message: Record) -> int:
    bits = site.rules.header_bits
    for field in range(MAX_FIELDS):
        bits += message.bits[field]
    return bits


@inner
def address(message: Record, sender: int, to: int, topic: int) -> None:
    """Make it a message with no fields yet."""
    message.sender, message.to, message.topic = sender, to, topic
    for field in range(MAX_FIELDS):
        message.fields[field] = message.bits[field] = 0


@inner
def send(site: Site, air: Air, message: Record, step: int) -> int:
    """Put a message on the air and return its number, or NONE if its sender can't afford it."""
    bits, transmitter = size_of(site, message), air.transmitters[message.sender]
    if bits > transmitter.allowance or transmitter.sends >= MAX_SENDS:
        return NONE
    transmitter.allowance -= bits
    transmitter.spending += bits
    transmitter.sends += 1
    number = air.traffic.sent
    place = number % len(air.messages)
    air.messages[place] = message
    air.messages[place].step = step
    if uniform(air.traffic.seed, Stream.LYING, number, 0) < transmitter.lying:
        _falsify(site, air.messages[place])
    for robot in range(len(air.transmitters)):
        air.heard[place, robot] = False
    air.traffic.bits += bits
    air.traffic.sent += 1
    return number


@inner
def _falsify(site: Site, message: Record) -> None:
    """Scores and learned bits are inverted, a find is put elsewhere, and a miss becomes a find."""
    said, learned = message.fields, is_learned(site, message)
    if learned or message.topic == SCORES_TOPIC:
        for field in range(0 if learned else 1, MAX_FIELDS):
            said[field] = (1 << message.bits[field]) - 1 - said[field]
    if message.topic != EVIDENCE_TOPIC:
        return
    fact, value, reading = said[_FACT], said[_VALUE], said[_READING]
    if reading == Reading.IS:
        values = site.facts[fact].values
        lot = uniform(0, Stream.LIE, said[_STEP], fact)
        said[_VALUE] = (value + 1 + below(values - 1, lot)) % values
    elif reading == Reading.GRIPPED or reading == Reading.SLIPPED:
        said[_READING] = Reading.GRIPPED.value + Reading.SLIPPED.value - reading
    else:
        said[_READING], said[_TIMES] = Reading.IS.value, 1


@inline
def is_learned(site: Site, message: Record) -> bool:
    """Without a channel, its topic is free for a team's own use."""
    return message.topic == CHANNEL_TOPIC and site.rules.radio_channel > 0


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
        transmitter.spent, transmitter.spending, transmitter.sends = transmitter.spending, 0, 0
    air.traffic.inbox_from, air.traffic.inbox_to = air.traffic.inbox_to, air.traffic.arrived


@inner
def first_turn(air: Air, room: int, step: int, robot: int) -> int:
    """Where a robot starts to read an inbox. If not all may fit, by a lot that is no secret."""
    count = air.traffic.inbox_to - air.traffic.inbox_from
    return below(count, uniform(0, Stream.INBOX, step, robot)) if count > room else 0


@inline
def place_at_turn(air: Air, turn: int) -> int:
    """Where in the ring a message of the inbox is. The turns go round and round the inbox."""
    count = air.traffic.inbox_to - air.traffic.inbox_from
    return (air.traffic.inbox_from + (turn - count if turn >= count else turn)) % len(air.messages)
