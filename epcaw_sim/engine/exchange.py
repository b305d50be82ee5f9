"""The radio's two ready-made uses: asking peers about an order, and sharing what one has found."""

from typing import Annotated, Any

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.choices import RadioAction
from epcaw_sim.core.facts import EVIDENCE, LIGHT, Reading, Subject
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.messages import EVERYONE, EVIDENCE_TOPIC, MAX_FIELDS, MESSAGE
from epcaw_sim.core.robots import ACTIONS, Action
from epcaw_sim.core.site import Laws, Site, items_of, slot, weight_fact
from epcaw_sim.engine.delivery import deliver_messages
from epcaw_sim.engine.state import State
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.testimony import testify
from epcaw_sim.planning.topics import Topic
from epcaw_sim.world.radio import Air, address, send
from epcaw_sim.world.supervisor import ask_meaning

RADIO_ACTIONS = "the radio actions"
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


class Exchange(Bundle):
    questions: Annotated[Array, QUESTION, "robots"]
    message: Annotated[Record, MESSAGE]  # scratch
    evidence: Annotated[Record, EVIDENCE]  # scratch


def clear_exchange(exchange: Exchange) -> None:
    exchange.questions["due"] = exchange.questions["shared"] = NONE


@kernel(RADIO_ACTIONS)
def take_radio_actions(
    site: Site, laws: Laws, states: State, exchanges: Exchange, first: int, last: int
) -> None:
    """Carry out the radio actions in state.actions, whose robots then wait."""
    for index in range(first, last):
        state, exchange = states[index], exchanges[index]
        known, actions, clock = state.known, state.actions, state.world.clock
        for robot in range(len(actions)):
            question = exchange.questions[robot]
            if actions[robot] == RadioAction.ASK and may_ask(known.robots[robot], question):
                question.claims = 0
                ask_meaning(site, clock, known.robots[robot])
                ask(site, known, state.air, question, exchange.message, robot, clock.step)
            elif actions[robot] == RadioAction.SHARE:
                _share(site, known, state.air, exchange, robot, clock.step)
            if actions[robot] >= ACTIONS:
                actions[robot] = Action.WAIT.value
        answer(site, laws, state, exchange)


@inner
def may_ask(robot: Record, question: Record) -> bool:
    """Of one robot, or of record arrays of them."""
    return (robot.order != NONE) & (robot.load == NONE) & (question.due == NONE)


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
    address(message, robot, EVERYONE, Topic.CLAIM.value)
    for index in range(question.claims):
        message.fields[2 * index] = question.facts[index]
        message.fields[2 * index + 1] = question.values[index]
        message.bits[2 * index] = site.rules.evidence_bits[0]
        message.bits[2 * index + 1] = site.rules.evidence_bits[1]
    question.number = send(site, air, message, step)
    if question.number != NONE:
        question.due = step + site.rules.radio_delay


@inner
def answer(site: Site, laws: Laws, state: State, exchange: Exchange) -> None:
    """Each robot that has heard a question speaks in turn, unless it has just heard fresher."""
    world, air, known = state.world, state.air, state.known
    evidence, step = exchange.evidence, world.clock.step
    for asker in range(len(world.robots)):
        question = exchange.questions[asker]
        if question.due != step:
            continue
        question.due = NONE
        for claim in range(question.claims):
            sighted = missed = NONE  # the freshest of each that has been said
            for peer in range(len(world.robots)):
                deliver_messages(site, laws, state)
                if not air.heard[question.number % len(air.messages), peer]:
                    continue
                testify(site, known, peer, question.facts[claim], question.values[claim], evidence)
                finds = evidence.reading == Reading.IS
                if evidence.step > (sighted if finds else max(sighted, missed)):
                    _broadcast(site, air, exchange.message, evidence, peer, step)
                    sighted, missed = (evidence.step, missed) if finds else (sighted, evidence.step)
    deliver_messages(site, laws, state)


@inner
def _share(
    site: Site, known: Knowledge, air: Air, exchange: Exchange, robot: int, step: int
) -> None:
    """Broadcast what the robot itself has found against the ledger since it last shared."""
    question, evidence, said = exchange.questions[robot], exchange.evidence, 0
    for fact in range(len(site.facts)):
        claimed, kind = known.ledger[fact].value, site.kinds[site.facts[fact].kind]
        testable = kind.subject != Subject.ROBOT and not kind.labelled
        if testable and claimed != NONE and said < _MOST_SHARED:
            testify(site, known, robot, fact, claimed, evidence)
            against = (evidence.reading == Reading.IS) != (evidence.value == claimed)
            if evidence.step > question.shared and evidence.robot == robot and against:
                _broadcast(site, air, exchange.message, evidence, robot, step)
                said += 1
    question.shared = step


@inner
def _broadcast(
    site: Site, air: Air, message: Record, evidence: Record, sender: int, step: int
) -> None:
    """The fields are those of EVIDENCE_FIELDS."""
    address(message, sender, EVERYONE, EVIDENCE_TOPIC)
    into = message.fields
    into[0], into[1], into[2] = evidence.fact, evidence.value, evidence.reading
    into[3], into[4], into[5] = evidence.times, evidence.robot, evidence.step
    for field in range(len(site.rules.evidence_bits)):
        message.bits[field] = site.rules.evidence_bits[field]
    send(site, air, message, step)
