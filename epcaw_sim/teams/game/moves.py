"""What each tool does. A method returns its result, or raises BadCall having changed nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.plans import Assumption, Plan
from epcaw_sim.core.site import slot
from epcaw_sim.errors import did_you_mean
from epcaw_sim.teams.game.situation import heard_lines, item_lines, sighting_lines
from epcaw_sim.teams.game.state import GameState
from epcaw_sim.teams.game.tools import BadCall
from epcaw_sim.teams.llm.forms import completed
from epcaw_sim.teams.llm.layout import lay_out
from epcaw_sim.teams.llm.quoting import bounded, quoted
from epcaw_sim.teams.text.speech import LONGEST_MESSAGE, speak

_WAITS = 4  # a robot that names no time waits for one part in so many of its order's
_LISTED = 30  # names in a message, and messages in a recollection
_TOO_MUCH = 1.05  # chances that add up to more are no rounding


class Moves:
    """One robot's, in one turn."""

    def __init__(self, game: GameState, robot: int, questions: Sequence[int] = ()) -> None:
        self._game, self._robot, self._words = game, robot, game.words
        self.questions = list(questions)  # the items that it has yet to answer for
        self.ended = False
        self.stated: list[Assumption] = []  # by the last call

    def recall(self, about: str | None) -> str:
        game, robot, words = self._game, self._robot, self._words
        if about is None or not about.strip():
            lines = [
                *sighting_lines(game, robot),
                *heard_lines(game.robots[robot].heard[-_LISTED:], 0),
            ]
            return "\n".join(lines) or "You have seen no item, and heard nothing."
        index = _named(
            about, [*words.products, *words.items, *words.zones], "item, product or zone"
        )
        if index < len(words.products):
            return "\n".join(item_lines(game, robot, game.briefing.items_of(index)))
        if (item := index - len(words.products)) < len(words.items):
            return "\n".join(item_lines(game, robot, [item]))
        lines = sighting_lines(game, robot, zone=item - len(words.items))
        return "\n".join(lines) or "You know of no item that was last seen there."

    def check(self, zone: str) -> str:
        index = _named(zone, self._words.zones, "zone")
        if self._game.views.robots["load"][self._robot] != NONE:
            raise BadCall("You carry a load, and must deliver it first.")
        if not self._game.start_check(self._robot, index):
            raise BadCall("No robot can stand in that zone.")
        self._game.planner.drop(self._robot)
        return self._end(f"You set off to check {quoted(self._words.zones[index])}.")

    def ask_supervisor(self, about: str) -> str:
        views = self._game.views
        state = views.robots[self._robot]
        if about.strip(' "').lower() != "order":
            fact = _named(about, self._words.items, "item")
            if self._game.context.known.ledger["value"][fact] == NONE:
                raise BadCall("That item has been picked, and is not in stock.")
        elif state.order != NONE and state.ambiguous:
            fact = int(state.meaning)
        else:
            raise BadCall("You hold no ambiguous order. Ask about an item.")
        if not views.supervisor.ask(self._robot, fact):
            raise BadCall(
                "You must wait for the answer to your last question."
                if views.supervisor.left
                else "The team has no questions left."
            )
        self._game.robots[self._robot].wake_at = due = views.step + views.supervisor.delay
        return self._end(f"The supervisor will answer at step {due}.")

    def fetch(self, item: str, zone: str, probability: float) -> str:
        plan = self._commit(self._robot, item, zone, probability)
        return self._end(f"You set off, and would deliver in about {plan.duration} steps.")

    def hand_over(self, robot: int, item: str, zone: str, probability: float) -> str:
        self._require_order()
        context = self._game.context
        if robot not in (free := self.free_robots()):
            others = f"These are: {', '.join(map(str, free[:_LISTED]))}." if free else "None is."
            raise BadCall(f"Robot {robot} is not free to take an order. {others}")
        if not context.may_hand_over(self._robot):
            raise BadCall("This order has changed hands too often. Fetch it or refuse it.")
        plan = self._commit(robot, item, zone, probability)
        self._game.robots[self._robot].handed_over = True
        would = f"would deliver in about {plan.duration} steps"
        if self._words.site.rules["radio_handovers"]:
            return self._end(f"If the radio gets the order to robot {robot}, it {would}.")
        return self._end(f"Robot {robot} sets off, and {would}.")

    def refuse(self) -> str:
        self._require_order()
        self._game.planner.drop(self._robot)
        self._game.end_check(self._robot)
        self._game.refused.append(self._robot)
        return self._end("You have refused the order.")

    def say(self, text: str, to: int | None) -> str:
        views, robots = self._game.views, self._game.briefing.robots
        if robots == 1:
            raise BadCall("There is no other robot to hear you.")
        if to is not None and (to == self._robot or not 0 <= to < robots):
            raise BadCall(
                f"`to` is another robot's number, from 0 to {robots - 1}, or is left out."
            )
        if len(text) > LONGEST_MESSAGE or not (text := bounded(text, LONGEST_MESSAGE)):
            raise BadCall(f"A message has from 1 to {LONGEST_MESSAGE} characters.")
        said = speak(views.radio, views.step, self._robot, text, to)
        if not said.pieces:
            raise BadCall("Your radio hasn't the budget for that now. Say less, or do without.")
        self._game.on_the_air.append(said)
        sent = quoted("".join(said.pieces), LONGEST_MESSAGE)
        return "Sent." if said.whole else f"Your radio's budget ran out after {sent}."

    def answer(self, item: str, chances: dict[str, float]) -> str:
        if not self.questions:
            raise BadCall("No question is open. They are asked once you have decided on an order.")
        words = self._words
        asked = self.questions[_named(item, [words.items[i] for i in self.questions], "open item")]
        named = {_named(place, words.places, "place"): each for place, each in chances.items()}
        if not all(0 <= each <= 1 for each in named.values()) or sum(named.values()) > _TOO_MUCH:
            raise BadCall("Chances are from 0 to 1, not percents, and add up to at most 1.")
        first = words.site.firsts[words.site.facts["product"][asked]]
        self._game.answers[self._robot, asked - first] = completed(named, len(words.places))
        self.questions.remove(asked)
        left = ", ".join(map(words.fact, self.questions))
        return f"Noted. Still to answer: {left}." if left else self._end("Noted.")

    def wait(self, steps: int | None) -> str:
        if steps is not None and steps < 1:
            raise BadCall("`steps` is at least 1, or is left out.")
        views = self._game.views
        if not self.questions:
            left = int(views.robots["deadline"][self._robot]) - views.step
            usual = min(left, self._words.site.rules["deadline"]) // _WAITS
            self._game.robots[self._robot].wake_at = views.step + (steps or max(1, usual))
        return self._end("You wait.")

    def free_robots(self) -> list[int]:
        return np.flatnonzero(self._game.context.commitments.free).tolist()

    def free_items(self) -> list[int]:
        """Of its order."""
        wanted, reserver = self._game.items_wanted(self._robot), self._game.reserver
        return [item for item in wanted if reserver(item) in (NONE, self._robot)]

    def _end(self, result: str) -> str:
        self.ended = True
        return result

    def _require_order(self) -> None:
        if not self._game.has_open_order(self._robot):
            carries = self._game.views.robots["load"][self._robot] != NONE
            raise BadCall("You already carry your item." if carries else "You hold no order.")

    def _commit(self, doer: int, item: str, zone: str, probability: float) -> Plan:
        self._require_order()
        game, words, free = self._game, self._words, self.free_items()
        if not free:
            raise BadCall("None of the order's items is in stock and unreserved. Wait, or refuse.")
        chosen = free[_named(item, [words.items[each] for each in free], "free item of the order")]
        place = _named(zone, words.zones, "zone")
        if not 0 <= probability <= 1:
            raise BadCall("`probability` is from 0 to 1, and not a percent.")
        active = game.context.commitments.plans["active"]
        under_way, active[self._robot] = active[self._robot], False  # so that its item is free
        plan = lay_out(game.context, self._robot, doer, chosen, place)
        active[self._robot] = under_way
        if plan is None:
            raise BadCall("The navigator knows no route to that zone. Choose another.")
        game.planner.drop(self._robot)
        game.planner.commit(plan := self._stating(plan, probability))
        for robot in (self._robot, doer):
            game.end_check(robot)
        self.stated = [Assumption(chosen, place, probability)]
        return plan

    def _stating(self, plan: Plan, probability: float) -> Plan:
        """The item's place is the agent's to judge. Gates, weight and time are the navigator's."""
        game, facts = self._game, self._words.site.facts
        belief = game.context.known.beliefs[self._robot]
        assumptions = tuple(
            replace(
                each,
                probability=probability
                if each.fact == plan.item
                else min(1.0, float(belief[slot(facts[each.fact], each.value)])),
            )
            for each in plan.assumptions
        )
        stock = game.views.beliefs()[self._robot].copy()
        stock[plan.item] = np.arange(stock.shape[1]) == plan.zone
        (rest,) = game.planner.score([plan], self._robot, {"stock": stock})
        return replace(plan, probability=probability * min(1.0, rest), assumptions=assumptions)


def _named(given: str, names: Sequence[str], what: str) -> int:
    """Letter case and quotes matter only where they tell two names apart."""
    if given in names:
        return names.index(given)
    plain = given.strip(" \"'").casefold()
    for index, name in enumerate(names):
        if name.strip(" \"'").casefold() == plain:
            return index
    listed = f" They are: {', '.join(map(quoted, names))}."
    if len(names) > _LISTED:
        listed = did_you_mean(plain[:100], names).replace("<", "\\u003c")
    raise BadCall(f"There is no {what} named {quoted(given, 60)}.{listed}")
