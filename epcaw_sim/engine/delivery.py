"""Hands messages that are due to their receivers, and the evidence in them to their beliefs."""

from typing import Annotated

from epcaw_sim.belief.memory import could_hold, take_in_late
from epcaw_sim.belief.minds import hear, ignores, memory_of, weigh_news
from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.messages import EVERYONE, EVIDENCE_TOPIC, MESSAGE
from epcaw_sim.core.rows import copy
from epcaw_sim.core.site import Laws, Site
from epcaw_sim.engine.state import State
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.testimony import unpack
from epcaw_sim.tracking.posterior import note_unheard
from epcaw_sim.tracking.state import own_rows
from epcaw_sim.world.radio import is_lost, send, size_of
from epcaw_sim.world.sensing import recall_of

RADIO = "the radio"


@kernel(RADIO)
def transmit(
    site: Site,
    laws: Laws,
    states: State,
    topic: int,
    ends: Annotated[Array, "i8", "2, messages"],
    values: Annotated[Array, "i8", "messages, fields"],
    bits: Annotated[Array, "i8", "fields"],
    messages: Annotated[Array, MESSAGE, "messages"],
    numbers: Annotated[Array, "i8", "messages"],
) -> None:
    """Send messages in the first world now. Fills in `messages`, which is blank, and `numbers`."""
    state = states[0]
    for place in range(len(messages)):
        message = messages[place]
        message.sender, message.to, message.topic = ends[0, place], ends[1, place], topic
        copy(values[place], message.fields)
        copy(bits, message.bits)
        state.tracker.totals.forged |= _is_forged(site, state, message)
        numbers[place] = send(site, state.air, message, state.world.clock.step)
    deliver_messages(site, laws, state)


@inner
def deliver_messages(site: Site, laws: Laws, state: State) -> None:
    world, air, minds, tracker = state.world, state.air, state.minds, state.tracker
    traffic, now, evidence = air.traffic, world.clock.step, state.unpacked
    while traffic.arrived < traffic.sent:
        place = traffic.arrived % len(air.messages)
        message = air.messages[place]
        if message.step + site.rules.radio_delay > now:
            return
        informs, bits = message.topic == EVIDENCE_TOPIC, size_of(site, message)
        if informs:
            unpack(message, evidence)
        for robot in range(len(world.robots)):
            if robot == message.sender or (message.to != EVERYONE and message.to != robot):
                continue
            if is_lost(laws.faults.radio_loss, world.clock.seed, traffic.arrived, robot):
                if informs:
                    note_unheard(site, tracker, robot, evidence)
                continue
            air.heard[place, robot] = True
            traffic.bits_received += bits
            if informs and not ignores(minds.models[robot], message.sender):
                record = world.ledger[evidence.fact]
                news = hear(site, minds, robot, record, evidence, now)
                if news > 0 and site.rules.steered:
                    weigh_news(site, minds, state.known.beliefs, robot, record, evidence, news, now)
                if news > 0 and robot < own_rows(tracker):
                    belief, memory = tracker.own[robot], memory_of(minds, robot)
                    model = tracker.model
                    recall = recall_of(laws, world, evidence.robot, evidence.value)
                    take_in_late(site, belief, model, memory, record, evidence, news, recall, now)
        traffic.arrived += 1


@inner
def _is_forged(site: Site, state: State, message: Record) -> bool:
    """Is it evidence that neither its sender nor its witness holds?"""
    minds, evidence = state.minds, state.unpacked
    if message.topic != EVIDENCE_TOPIC:
        return False
    unpack(message, evidence)
    record = state.world.ledger[evidence.fact]
    sender, witness = memory_of(minds, message.sender), memory_of(minds, evidence.robot)
    return not (
        could_hold(site, sender, record, evidence) or could_hold(site, witness, record, evidence)
    )
