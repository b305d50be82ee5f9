"""A language model's answers to the fixed questions. It sees none of them again."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.stating import ORDER
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.councils.roles import Roles
from epcaw_sim.teams.llm import forms
from epcaw_sim.teams.llm.asking import Asker, Talk
from epcaw_sim.teams.llm.quoting import quoted
from epcaw_sim.teams.llm.server import Unreachable


class FixedAnswers:
    """An answer stands until its order's first plan, or its end. A restocked item is a new one."""

    def __init__(self, context: PlanningContext, roles: Sequence[Roles]) -> None:
        self._context, self._roles = context, roles
        self._begun = False
        self._planned: set[int] = set()  # orders
        # By order, item and the step of its receipt; None where the model gave no usable reply.
        self._answers: dict[tuple[int, int, int], Array | None] = {}

    def ask(self, asker: Asker, only: Collection[int] | None = None) -> None:
        """Every robot that has a question open, or `only` some."""
        due = [
            (robot, key)
            for robot, key in self._questions()
            if key not in self._answers and (only is None or robot in only)
        ]
        if not due or asker.offline:
            return
        try:
            found = asker.hold([self._locate(self._roles[robot], key[1]) for robot, key in due])
        except Unreachable as error:
            if self._begun:
                raise
            # The cache may hold the whole of an episode that was played without these questions.
            asker.offline = error
            return
        self._answers |= {key: answer for (_, key), answer in zip(due, found, strict=True)}
        self._begun = True

    def stated(self, decision: Decision) -> dict[str, Array] | None:
        """Rows shaped (robots, items of a product, places), with NaN for no answer."""
        if not self._begun:
            return None
        site, briefing = self._context.site, self._context.briefing
        rows = np.full((briefing.robots, site.rules.items_each, len(briefing.zones) + 1), np.nan)
        questions = self._questions()
        self._answers = {key: self._answers[key] for _, key in questions if key in self._answers}
        for robot, key in questions:
            if (answer := self._answers.get(key)) is not None:
                rows[robot, key[1] - site.firsts[site.facts["product"][key[1]]]] = answer
        orders = self._context.known.robots["order"]
        self._planned.update(int(orders[plan.planner]) for plan in decision.plans)
        return {ORDER: rows}

    def _questions(self) -> list[tuple[int, tuple[int, int, int]]]:
        """Each with its robot."""
        context, found = self._context, []
        robots, ledger = context.known.robots, context.known.ledger
        unplanned = ~context.known.plans["active"] & (robots["deadline"] > context.views.step)
        for robot in np.flatnonzero(unplanned & (robots["order"] != NONE)).tolist():
            order = int(robots["order"][robot])
            if order not in self._planned and robot not in context.outsiders:
                items = context.briefing.items_of(robots["product"][robot])
                stocked = (item for item in items if ledger["value"][item] != NONE)
                found += [(robot, (order, item, int(ledger["since"][item]))) for item in stocked]
        return found

    def _locate(self, roles: Roles, item: int) -> Talk[Array]:
        places = roles.words.places
        fields = {"item": roles.words.fact(item), "places": ", ".join(map(quoted, places))}
        question = roles.question(roles.names[0], "locate", forms.whereabouts(places), **fields)
        (answer,) = yield [replace(question, series="fixed")]
        named = {places.index(each["place"]): each["percent"] / 100 for each in answer["places"]}
        return forms.completed(named, len(places))
