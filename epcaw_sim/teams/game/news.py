"""What has happened to each robot since the last step, from its own senses and the radio."""

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.facts import Reading
from epcaw_sim.core.messages import EVIDENCE_TOPIC
from epcaw_sim.core.plans import read_plan
from epcaw_sim.core.robots import Outcome
from epcaw_sim.core.site import slot
from epcaw_sim.planning.scoring import REFUTED
from epcaw_sim.teams.game.state import GameState, HeardWords
from epcaw_sim.teams.llm.quoting import quoted

_OUTCOMES = {
    Outcome.DELIVERED: "You delivered your order on time.",
    Outcome.DELIVERED_LATE: "You delivered your order late.",
    Outcome.REJECTED: "The dock rejected your load: it was not what the order meant.",
}


def gather_news(game: GameState) -> None:
    """Once a step. It also drops the plans that a robot's own evidence has refuted."""
    dropped = game.planner.monitor()
    for robot, own in game.robots.items():
        state, before = game.views.robots[robot], len(own.news)
        if (outcome := Outcome(state.outcome)) in _OUTCOMES:
            own.news.append(_OUTCOMES[outcome])
        elif state.missed != NONE and not state.refused:
            own.news.append("Your order's deadline passed.")
        if robot in dropped and state.load == NONE:
            own.news.append(_why_dropped(game, robot))
        plan = game.context.known.plans[robot]
        if own.handed_over and state.order == own.order:
            own.news.append("Your handover didn't get through, so the order is still yours.")
        elif plan.active and plan.planner != robot and plan.committed == game.views.step - 1:
            own.news.append(
                f"Robot {plan.planner} passed its order to you at step {plan.committed}."
            )
        if state.answered != NONE:
            own.news.append(_supervisors_answer(game, robot, int(state.answered)))
            own.reports = True
        found = _finds_an_item(game, robot)
        if state.order != own.order and state.order != NONE:
            game.end_check(robot)
        elif own.checking != NONE and (found or robot not in game.context.sent):
            own.news.append(
                f"You have checked {quoted(game.words.zones[own.checking])}."
                if not found
                else "You have found one of your items, and broke off your check."
            )
            game.end_check(robot)
            own.reports = True
        if found or len(own.news) > before or state.order != own.order or state.voided:
            own.wake_at = 0
        own.order, own.handed_over = int(state.order), False
    deliver_words(game)


def deliver_words(game: GameState) -> None:
    radio, step = game.views.radio, game.views.step
    due = [said for said in game.on_the_air if said.step + radio.delay <= step]
    game.on_the_air = game.on_the_air[len(due) :]
    for said in due:
        for robot, text in said.as_heard(radio).items():
            if own := game.robots.get(robot):
                own.heard.append(HeardWords(said.step, said.sender, text))
                own.unread += 1


def _why_dropped(game: GameState, robot: int) -> str:
    plan, words = read_plan(game.context.known.plans[robot]), game.words
    belief = game.context.known.beliefs[robot]
    chances = {
        (each.fact, each.value): belief[slot(words.site.facts[each.fact], each.value)]
        for each in plan.assumptions
    }
    doubted = min(chances, key=chances.__getitem__)
    reason = "you have a better lead"
    if chances[doubted] <= REFUTED:
        reason = f"your evidence is against its premise that {words.claim(*doubted)}"
    what = f"{words.fact(plan.item)} from {quoted(words.zones[plan.zone])}"
    return f"You stopped fetching {what}, since {reason}."


def _supervisors_answer(game: GameState, robot: int, fact: int) -> str:
    clues = game.journal.clues(fact, robot)
    told = [c for c in clues if (c.type, c.robot, c.step) == ("seen", robot, game.views.step)]
    if not told:
        return f"The supervisor had no answer, since {game.words.fact(fact)} has been picked."
    return f"The supervisor says that {game.words.claim(fact, told[-1].value)}."


def _finds_an_item(game: GameState, robot: int) -> bool:
    """Has it just seen one of its order's items, or been sent a sighting of one?"""
    if not (wanted := game.items_wanted(robot)):
        return False
    evidence, inbox = game.views.evidence, game.views.radio.inbox(robot)
    seen = evidence["fact"][(evidence["robot"] == robot) & (evidence["reading"] == Reading.IS)]
    fact, _, reading = inbox["fields"][inbox["topic"] == EVIDENCE_TOPIC].T[:3]
    return bool(np.isin(wanted, [*seen, *fact[reading == Reading.IS]]).any())
