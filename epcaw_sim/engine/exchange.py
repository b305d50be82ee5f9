"""The radio's two ready-made uses: asking peers about an order, and sharing what one has found."""

from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.belief.minds import minds_at
from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.choices import RadioAction
from epcaw_sim.core.facts import EVIDENCE, LIGHT, Reading, Subject
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import EVERYONE, EVIDENCE_TOPIC, MAX_FIELDS, MESSAGE
from epcaw_sim.core.robots import ACTIONS, Action
from epcaw_sim.core.site import Laws, Site, items_of, slot, weight_fact
from epcaw_sim.engine.delivery import deliver_messages
from epcaw_sim.engine.state import State
from epcaw_sim.jit.decorators import inner, kernel, selector
from epcaw_sim.planning.testimony import testify
from epcaw_sim.planning.topics import Topic
from epcaw_sim.tracking.state import tracker_at
from epcaw_sim.world.radio import Air, air_at, send
from epcaw_sim.world.state import world_at
from epcaw_sim.world.supervisor import ask_meaning

_CLAIMS = MAX_FIELDS // 2
_MOST_SHARED = 16

# A robot's open question, if `due` is not NONE, and when it last shared.
QUESTION = fields(
    due="i8",
    number="i8",
    claims="i8",
    facts=("i4", (_CLAIMS,)),
    values=("i4", (_CLAIMS,)),
    shared="i8",
)


class Exchange(NamedTuple):
    """Every array has the batch as its first axis."""

    questions: Array  # (robots,) QUESTION
    message: Array  # () MESSAGE scratch
    evidence: Array  # () EVIDENCE scratch


def new_exchange(robots: int, batch: int) -> Exchange:
    questions = np.zeros((batch, robots), QUESTION)
    questions["due"] = questions["shared"] = NONE
    return Exchange(questions, np.zeros(batch, MESSAGE), np.zeros(batch, EVIDENCE))


@selector
def knowledge_at(state: State, index: int) -> Knowledge:
    world, minds = state.world, state.minds
    return Knowledge(
        world.robots[index],
        state.tracker.plans[index],
        world.ledger[index],
        world.masks[index],
        minds.beliefs[index],
        minds.models[index],
        minds.memory.sightings[index],
        minds.memory.absences[index],
    )


@kernel("the radio actions")
def take_radio_actions(
    site: Site, laws: Laws, state: State, exchange: Exchange, first: int, last: int
) -> None:
    """Carry out the radio actions in state.actions, whose robots then wait."""
    for index in range(first, last):
        known, air = knowledge_at(state, index), air_at(state.air, index)
        actions, step = state.actions[index], state.world.clock[index].step
        for robot in range(len(actions)):
            question = exchange.questions[index, robot]
            if actions[robot] == RadioAction.ASK and may_ask(known.robots[robot], question):
                question.claims = 0
                ask_meaning(site, state.world.clock[index], known.robots[robot])
                ask(site, known, air, question, exchange.message[index], robot, step)
            elif actions[robot] == RadioAction.SHARE:
                _share(site, known, air, exchange, index, robot, step)
            if actions[robot] >= ACTIONS:
                actions[robot] = Action.WAIT.value
        answer(site, laws, state, exchange, index)


@inner
def may_ask(robot: Record, question: Record) -> bool:
    """Of one robot, or of arrays of them."""
    return (robot["order"] != NONE) & (robot["load"] == NONE) & (question["due"] == NONE)


@inner
def add_claim(question: Record, fact: Any, value: Any) -> None:
    for index in range(question.claims):
        if question.facts[index] == fact and question.values[index] == value:
            return
    if question.claims < _CLAIMS:
        question.facts[question.claims], question.values[question.claims] = fact, value
        question.claims += 1


@inner
def ask(
    site: Site, known: Knowledge, air: Air, question: Record, message: Record, robot: int, step: int
) -> None:
    """Broadcast the question's claims, with each wanted item's likeliest place and its weight."""
    for item in items_of(site, known.robots[robot].product):
        fact, belief, likeliest = site.facts[item], known.beliefs[robot], 0
        for place in range(fact.values):
            if belief[slot(fact, place)] > belief[slot(fact, likeliest)]:
                likeliest = place
        add_claim(question, item, likeliest)
        add_claim(question, weight_fact(site, item), LIGHT)
    _address(message, robot, Topic.CLAIM.value)
    for index in range(question.claims):
        message.fields[2 * index] = question.facts[index]
        message.fields[2 * index + 1] = question.values[index]
        message.bits[2 * index] = site.rules.evidence_bits[0]
        message.bits[2 * index + 1] = site.rules.evidence_bits[1]
    question.number = send(site, air, message, step)
    if question.number != NONE:
        question.due = step + site.rules.radio_delay


@inner
def answer(site: Site, laws: Laws, state: State, exchange: Exchange, index: int) -> None:
    """Each robot that has heard a question speaks in turn, unless it has just heard fresher."""
    world, air = world_at(state.world, index), air_at(state.air, index)
    minds, tracker = minds_at(state.minds, index), tracker_at(state.tracker, index)
    known, evidence, step = knowledge_at(state, index), exchange.evidence[index], world.clock.step
    for asker in range(len(world.robots)):
        question = exchange.questions[index, asker]
        if question.due != step:
            continue
        question.due = NONE
        for claim in range(question.claims):
            sighted = missed = NONE  # the freshest of each that has been said
            for peer in range(len(world.robots)):
                deliver_messages(site, laws, world, air, minds, tracker, state.unpacked[index])
                if not air.heard[question.number % len(air.messages), peer]:
                    continue
                testify(site, known, peer, question.facts[claim], question.values[claim], evidence)
                finds = evidence.reading == Reading.IS
                if evidence.step > (sighted if finds else max(sighted, missed)):
                    _broadcast(site, air, exchange.message[index], evidence, peer, step)
                    sighted, missed = (evidence.step, missed) if finds else (sighted, evidence.step)
    deliver_messages(site, laws, world, air, minds, tracker, state.unpacked[index])


@inner
def _share(
    site: Site, known: Knowledge, air: Air, exchange: Exchange, index: int, robot: int, step: int
) -> None:
    """Broadcast what the robot itself has found against the ledger since it last shared."""
    question, evidence, said = exchange.questions[index, robot], exchange.evidence[index], 0
    for fact in range(len(site.facts)):
        claimed, kind = known.ledger[fact].value, site.kinds[site.facts[fact].kind]
        testable = kind.subject != Subject.ROBOT and not kind.labelled
        if testable and claimed != NONE and said < _MOST_SHARED:
            testify(site, known, robot, fact, np.int32(claimed), evidence)
            against = (evidence.reading == Reading.IS) != (evidence.value == claimed)
            if evidence.step > question.shared and evidence.robot == robot and against:
                _broadcast(site, air, exchange.message[index], evidence, robot, step)
                said += 1
    question.shared = step


@inner
def _address(message: Record, sender: int, topic: int) -> None:
    message.sender, message.to, message.topic = sender, EVERYONE, topic
    for field in range(MAX_FIELDS):
        message.fields[field] = message.bits[field] = 0


@inner
def _broadcast(
    site: Site, air: Air, message: Record, evidence: Record, sender: int, step: int
) -> None:
    """The fields are those of EVIDENCE_FIELDS."""
    _address(message, sender, EVIDENCE_TOPIC)
    into = message.fields
    into[0], into[1], into[2] = evidence.fact, evidence.value, evidence.reading
    into[3], into[4], into[5] = evidence.times, evidence.robot, evidence.step
    for field in range(len(site.rules.evidence_bits)):
        message.bits[field] = site.rules.evidence_bits[field]
    send(site, air, message, step)
