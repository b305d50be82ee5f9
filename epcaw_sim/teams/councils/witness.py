"""Stage 5, in the sitting: a member that knows better than the chair sends its evidence."""

from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.site import items_of, slots
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.councils.copies import Copies
from epcaw_sim.teams.councils.slate import columns

_DISPUTED = 0.15  # a member disputes a claim if its belief is this far from the chair's
_BELIEF_BITS = 4
_LEVELS = 2**_BELIEF_BITS - 1

Claim = tuple[int, int]  # a fact and a value


class Stance(NamedTuple):
    """What the chair says of each claim that its plans rest on, and of the records of its items.

    Which claims those are follows from the plans and the ledger, so they cost no bits.
    """

    claims: list[Claim]
    levels: Array  # of its belief
    evidence: Array  # its latest, of which only the step goes on the air

    def fields(self, context: PlanningContext) -> list[tuple[int, int]]:
        """Each with its width."""
        step_bits = int(context.site.rules["evidence_bits"][-1])
        return [
            *((level, _BELIEF_BITS) for level in self.levels.tolist()),
            *((step + 1, step_bits) for step in self.evidence["step"].tolist()),
        ]


class Testimony(NamedTuple):
    robot: int
    facts: list[int]
    messages: Copies


def stance_of(context: PlanningContext, chair: int, slate: Array) -> Stance:
    robots, records = context.known.robots, context.known.ledger["value"]
    claims = [
        claim
        for count, facts, values in columns(slate, "assumptions", "facts", "values")
        for claim in zip(facts[:count], values, strict=False)
    ]
    if robots["load"][chair] == NONE:
        wanted = items_of(context.site, robots["product"][chair])
        claims += [(item, int(records[item])) for item in wanted if records[item] != NONE]
    claims = list(dict.fromkeys(claims))
    believed, evidence = _views_on(context, np.array([chair]), claims)
    return Stance(claims, np.rint(believed[0] * _LEVELS).astype(np.int64), evidence[0])


def present_case(
    context: PlanningContext,
    chair: int,
    stance: Stance,
    aired: dict[Claim, int],
    times: int,
    most: int,
) -> None:
    """The chair sends what it has seen for itself, unless `aired` shows that it has done so."""
    news: list[int] = []
    for place, (fact, value, robot, step) in enumerate(
        columns(stance.evidence, "fact", "value", "robot", "step")
    ):
        if robot == chair and step > aired.get((fact, value), NONE) and len(news) < most:
            aired[fact, value] = step
            news.append(place)
    _share(context, chair, stance.evidence.take(news), times)


def testify(
    context: PlanningContext, stance: Stance, members: Array, leads: dict[int, Claim], times: int
) -> list[Testimony]:
    """Each member speaks in turn, unless it has just heard as fresh a word on that claim.

    It speaks where it disputes the chair with fresher evidence, and for its own lead.
    """
    stated, claims = len(stance.claims), list(dict.fromkeys([*stance.claims, *leads.values()]))
    believed, evidence = _views_on(context, members, claims)
    steps, speaks = evidence["step"], np.zeros(evidence.shape, np.bool_)
    disputes = abs(believed[:, :stated] - stance.levels / _LEVELS) > _DISPUTED
    speaks[:, :stated] = disputes & (steps[:, :stated] > stance.evidence["step"])
    for row, member in enumerate(members.tolist()):
        if member in leads and (column := claims.index(leads[member])) >= stated:
            speaks[row, column] = steps[row, column] != NONE
    said: list[Testimony] = []
    heard: dict[tuple[int, Claim], int] = {}  # by robot and claim, the step of the freshest word
    for row in np.flatnonzero(speaks.any(axis=1)).tolist():
        member, held = int(members[row]), evidence[row].compress(speaks[row])
        news = {
            (fact, value): (place, step)
            for place, (fact, value, step) in enumerate(columns(held, "fact", "value", "step"))
            if step > heard.get((member, (fact, value)), NONE)
        }
        if news:
            sent = _share(context, member, held.take([place for place, _ in news.values()]), times)
            said.append(Testimony(member, [fact for fact, _ in news], sent))
            for (claim, (_, step)), reached in zip(news.items(), sent.heard(), strict=True):
                for robot in members[reached[members]].tolist():
                    heard[robot, claim] = max(step, heard.get((robot, claim), NONE))
    return said


def _share(context: PlanningContext, robot: int, evidence: Array, times: int) -> Copies:
    radio = context.views.radio
    return Copies(radio, times, len(evidence), lambda: radio.share(robot, evidence))


def _views_on(context: PlanningContext, robots: Array, claims: list[Claim]) -> tuple[Array, Array]:
    """(robots, claims): each one's belief, and its latest evidence."""
    table = np.array(claims, np.int64).reshape(-1, 2)
    entries = slots(context.site, table[:, 0], table[:, 1])
    believed = context.known.beliefs[robots[:, None], entries]
    return np.minimum(believed, 1.0), context.testimony(robots, table)
