"""Adds a step's stock beliefs, which have just been scored, to the episode's bins and counts."""

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import STOCK
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.jit.lanes import LANES, differ, every, if_above, if_equal, load, total
from epcaw_sim.tracking.state import BINS, CONFIDENT, SPLIT_BINS, Tracker, bin_of

GIVEN_UP = 0.5
_AT_ONCE = 2048  # guesses that single precision can add up with an error under 1e-6


def _least_in(place: int) -> np.float32:
    nearest = np.float32(place / BINS)
    return (
        nearest if bin_of(float(nearest), BINS) == place else np.nextafter(nearest, np.float32(1))
    )


_EDGES = np.array([_least_in(place) for place in range(BINS)])


@inner
def bin_guesses(tracker: Tracker) -> None:
    """All that reach an edge are added to the bin above it, and taken from the one below."""
    robots, items = tracker.misled.shape
    together = 1 + _AT_ONCE // items
    for place in range(BINS):
        for first in range(0, robots, together):
            count, confidence, correct = _sums_from(
                tracker, _EDGES[place], first, min(robots, first + together)
            )
            _add_guesses(tracker.totals, place, count, confidence, correct)
            if place > 0:
                _add_guesses(tracker.totals, place - 1, -count, -confidence, -correct)


@inline
def _sums_from(tracker: Tracker, edge: float, first: int, last: int) -> tuple[float, float, float]:
    """Of these robots' guesses that reach it: their number, confidence and number right."""
    items, truth = tracker.misled.shape[1], tracker.truth
    zero, one, least = every(truth, 0), every(truth, 1), every(truth, edge)
    count = confidence = correct = zero
    for item in range(0, items, LANES):
        places = load(truth, item, items - item)
        scored = if_above(places, zero, one, zero)
        for robot in range(first, last):
            top = load(tracker.tops[robot], item, items - item)
            counts = if_above(least, top, zero, scored)
            count, confidence = count + counts, confidence + top * counts
            correct += if_equal(
                load(tracker.guesses[robot], item, items - item), places, counts, zero
            )
    return total(count), total(confidence), total(correct)


@inline
def _add_guesses(
    totals: Record, place: int, count: float, confidence: float, correct: float
) -> None:
    totals.guesses[place] += int(count)
    totals.confidence[place] += confidence
    totals.correct[place] += int(correct)


@inner
def follow_spells(tracker: Tracker, robot: int, belief: Array, step: int) -> None:
    """Count confident false beliefs: how long they last, and how often they come back."""
    misled, items = tracker.misled[robot], tracker.misled.shape[1]
    zero, confident, given_up = every(belief, 0), every(belief, CONFIDENT), every(belief, GIVEN_UP)
    for first in range(0, items, LANES):
        before, guess = (
            load(misled, first, items - first),
            load(tracker.guesses[robot], first, items - first),
        )
        false = if_equal(guess, load(tracker.truth, first, items - first), zero, guess)
        enough = if_above(before, zero, given_up, confident)
        now = if_above(enough, load(tracker.tops[robot], first, items - first), zero, false)
        if differ(now, before):  # which is rare
            for item in range(first, min(items, first + LANES)):
                _follow_spell(tracker, robot, item, belief[item::items], step)


@inner
def _follow_spell(tracker: Tracker, robot: int, item: int, chances: Array, step: int) -> None:
    spell, totals, place = tracker.spells[robot, item], tracker.totals, int(tracker.truth[item]) - 1
    wrong, guess = int(tracker.misled[robot, item]) - 1, int(tracker.guesses[robot, item]) - 1
    if place == NONE or wrong == place:
        wrong = NONE
    elif wrong != NONE and chances[wrong] < GIVEN_UP:
        totals.found_out += 1
        totals.found_out_steps += step - spell.since
        spell.last, wrong = wrong, NONE
    if wrong == NONE and guess != place and tracker.tops[robot, item] >= CONFIDENT:
        totals.false_beliefs += 1
        totals.false_returns += guess == spell.last
        wrong, spell.last, spell.since = guess, NONE, step
    tracker.misled[robot, item] = wrong + 1


@inner
def forget_picked(tracker: Tracker) -> None:
    """The item that is restocked in its place is a new one."""
    for item in range(tracker.spells.shape[1]):
        for robot in range(len(tracker.spells) if tracker.truth[item] == 0 else 0):
            tracker.spells[robot, item].last = NONE


@inner
def bin_statements(tracker: Tracker, robot: int, stock: Record, belief: Array) -> None:
    """Nearly all are in the lowest bin. So all start there, and the others are moved."""
    totals, score = tracker.totals, tracker.scores[STOCK, robot]
    _add_statements(totals, 0, score.facts * stock.values, 1.0 * score.facts, 1.0 * score.facts)
    totals.statement_gap += score.gap * score.facts
    zero, edge, size = every(belief, 0), every(belief, 1 / SPLIT_BINS), stock.values * stock.count
    for first in range(0, size, LANES):
        if differ(if_above(edge, load(belief, first, size - first), zero, edge), zero):
            for entry in range(first, min(size, first + LANES)):
                stated, best = belief[entry], tracker.rounded[entry]
                if stated >= 1 / SPLIT_BINS and tracker.truth[entry % stock.count] > 0:
                    _add_statements(totals, 0, -1, -stated, -best)
                    _add_statements(totals, bin_of(stated, SPLIT_BINS), 1, stated, best)


@inline
def _add_statements(totals: Record, place: int, count: int, stated: float, best: float) -> None:
    totals.statements[place] += count
    totals.statement_belief[place] += stated
    totals.statement_posterior[place] += best
