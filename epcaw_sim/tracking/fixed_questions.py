"""The questions that no agent chooses: where is each item of this order's product?

They are scored once for each order: at its first plan or, if it never has one, at its end.
"""

from typing import Any

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.site import Site, items_of, slot
from epcaw_sim.jit.decorators import inner
from epcaw_sim.tracking.state import BUILT_IN, GIVEN, WORST, Tracker, own_posterior, own_rows
from epcaw_sim.world.state import World

_BRIER, _GAP, _OWN_GAP = range(3)  # as in FIXED_SCORES


@inner
def mark_answers(
    site: Site, world: World, tracker: Tracker, beliefs: Array, answers: Array
) -> None:
    """Before a step, which may be the one that calls for the marks. It uses the answers up.

    `answers` is (robots, items of a product, places); a row that starts with NONE is no answer.
    """
    for index in range(own_rows(tracker)):
        robot, paper = world.robots[index], tracker.papers[index]
        is_open = robot.order != NONE and robot.deadline > world.clock.step
        # The marks stand from the pick on, or the item that was found would drop out of them.
        stand = robot.load != NONE and paper.order == robot.order
        paper.order = robot.order if is_open and robot.order != paper.scored else NONE
        paper.just_scored = False
        if paper.order != NONE and not stand:
            own = own_posterior(tracker, index)
            _mark(
                site,
                world.truth,
                tracker.rounded,
                own,
                beliefs[index],
                answers[index],
                robot,
                paper,
            )
        for tag in range(answers.shape[1]):
            answers[index, tag, 0] = NONE


@inner
def _mark(
    site: Site,
    truth: Array,
    posterior: Array,
    own: Array,
    belief: Array,
    answers: Array,
    robot: Record,
    paper: Record,
) -> None:
    sums, paper.questions, paper.answers = paper.sums, 0, 0
    for source in range(sums.shape[0]):
        for column in range(sums.shape[1]):
            sums[source, column] = 0.0
    for item in items_of(site, robot.product):
        if truth[item] == NONE:
            continue
        fact, answer = site.facts[item], answers[item - site.firsts[robot.product]]
        source = GIVEN if answer[0] != NONE else BUILT_IN
        paper.questions += 1
        paper.answers += source == GIVEN
        for place in range(fact.values):
            entry = slot(fact, place)
            said = 1.0 * (answer[place] if source == GIVEN else belief[entry])
            sums[source, _BRIER] += (said - (place == truth[item])) ** 2
            sums[source, _GAP] += (said - posterior[entry]) ** 2
            sums[source, _OWN_GAP] += (said - own[entry]) ** 2
        if source == BUILT_IN:
            sums[WORST, _BRIER] += 2.0
            sums[WORST, _GAP] += _furthest(posterior, fact)
            sums[WORST, _OWN_GAP] += _furthest(own, fact)


@inner
def _furthest(probabilities: Array, fact: Record) -> float:
    """The squared distance to certainty of the least likely value, which no answer can exceed."""
    squares, least = 0.0, 1.0
    for value in range(fact.values):
        chance = 1.0 * probabilities[slot(fact, value)]
        squares, least = squares + chance * chance, min(least, chance)
    return squares + 1 - 2 * least


@inner
def count_marks(site: Site, world: World, tracker: Tracker, robot: Any) -> None:
    paper, totals = tracker.papers[robot], tracker.totals
    totals.fixed_questions += paper.questions
    totals.fixed_answers += paper.answers
    for source in range(paper.sums.shape[0]):
        for column in range(paper.sums.shape[1]):
            totals.fixed_sums[source, column] += paper.sums[source, column]
    if site.rules.keeps_own and paper.questions > 0:
        # The own posterior can't read learned messages, so its gap would punish listening.
        gap = _GAP if site.rules.radio_channel > 0 else _OWN_GAP
        charged = (paper.sums[GIVEN, gap] + paper.sums[WORST, gap]) / paper.questions
        world.robots[robot].reward -= site.rules.reward_belief * charged
    paper.scored, paper.order, paper.handovers, paper.just_scored = paper.order, NONE, 0, True


@inner
def count_ended_orders(site: Site, world: World, tracker: Tracker) -> None:
    for index in range(own_rows(tracker)):
        robot, order = world.robots[index], tracker.papers[index].order
        if order != NONE and (robot.order != order or robot.missed == order):
            count_marks(site, world, tracker, index)
