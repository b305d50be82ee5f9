"""Scores every robot's belief against the truth and the posterior."""

import math

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.site import Site
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.jit.lanes import (
    LANES,
    Lanes,
    every,
    if_above,
    if_equal,
    load,
    prefetch,
    product,
    store,
    total,
)
from epcaw_sim.tracking.state import (
    CURVE_POINTS,
    Tracker,
    bin_of,
    own_posterior,
    own_rows,
)
from epcaw_sim.tracking.tallies import bin_guesses, bin_statements, follow_spells, forget_picked
from epcaw_sim.world.state import World

LOG_LOSS_FLOOR = 1e-15
_SPLIT_EVERY = 20  # steps between two samples for the Brier split, which reads every statement


@inner
def score_stock(site: Site, world: World, tracker: Tracker, beliefs: Array, counted: bool) -> None:
    """Fill in the robots' scores for stock, and add to the totals if this step is `counted`."""
    step, stock = world.clock.step, site.kinds[STOCK]
    _note_truth(world, tracker)
    for robot in range(len(beliefs)):
        belief = beliefs[robot]
        _measure(stock, belief, tracker, robot, tracker.scores[STOCK, robot])
        if counted:
            follow_spells(tracker, robot, belief, step)
            if (step + robot) % _SPLIT_EVERY == 0:
                bin_statements(tracker, robot, stock, belief)
            if robot < own_rows(tracker):
                _split(stock, belief, own_posterior(tracker, robot), tracker)
    if counted:
        bin_guesses(tracker)
        forget_picked(tracker)
        _add_step(site, world, tracker)


@inner
def score_other_kinds(site: Site, world: World, tracker: Tracker, beliefs: Array) -> None:
    """No total rests on these, so they need only be scored when they are to be read."""
    _note_truth(world, tracker)
    for robot in range(len(beliefs)):
        for index in range(STOCK + 1, len(site.kinds)):
            _measure(
                site.kinds[index], beliefs[robot], tracker, robot, tracker.scores[index, robot]
            )


@inner
def _note_truth(world: World, tracker: Tracker) -> None:
    for fact in range(len(world.truth)):
        tracker.truth[fact] = world.truth[fact] + 1


@inner
def _split(stock: Record, belief: Array, own: Array, tracker: Tracker) -> None:
    """Add one robot's share of the step's own gap and missing information."""
    zero, one, count = every(belief, 0), every(belief, 1), stock.count
    own_gap = missing = zero
    for first in range(0, count, LANES):
        width = count - first
        if width >= LANES:  # with the width a constant, the loop has no branches
            own_gaps, missings = _apart(stock, belief, own, tracker, first, LANES)
        else:
            own_gaps, missings = _apart(stock, belief, own, tracker, first, width)
        counts = if_above(load(tracker.truth, first, width), zero, one, zero)
        own_gap, missing = own_gap + own_gaps * counts, missing + missings * counts
    beliefs = len(tracker.plans) * max(1, tracker.scores[STOCK, 0].facts)
    tracker.totals.own_gap += total(own_gap) / beliefs
    tracker.totals.missing_information += total(missing) / beliefs


@inline
def _apart(
    stock: Record, belief: Array, own: Array, tracker: Tracker, first: int, width: int
) -> tuple[Lanes, Lanes]:
    """For eight items: how far the own posterior is from the belief, and from the posterior."""
    posterior, ahead = tracker.rounded, tracker.next_world.entries
    own_gaps = missings = every(belief, 0)
    for value in range(stock.values):
        start = first + value * stock.count
        prefetch(own, start + ahead)
        held = load(own, start, width)
        above, beside = load(belief, start, width) - held, held - load(posterior, start, width)
        own_gaps, missings = own_gaps + above * above, missings + beside * beside
    return own_gaps, missings


@inner
def _measure(kind: Record, belief: Array, tracker: Tracker, robot: int, into: Record) -> None:
    """A SCORE for one kind. Also fills in its part of a robot's guesses and tops."""
    count, zero, one = kind.count, every(belief, 0), every(belief, 1)
    floor = every(belief, LOG_LOSS_FLOOR)
    scored = brier = gap = confidence = correct = zero
    log_loss, likelihood = 0.0, 1.0  # a running product, so that few logarithms are needed
    for first in range(0, count, LANES):
        width, start = count - first, kind.offset + first
        truth = load(tracker.truth, kind.first + first, width)
        if width >= LANES:  # with the width a constant, the loop has no branches
            squares, gaps, chance, top, guess = _sweep(kind, belief, tracker, truth, start, LANES)
        else:
            squares, gaps, chance, top, guess = _sweep(kind, belief, tracker, truth, start, width)
        errors = (one - chance) * (one - chance) + squares
        counts, top = if_above(truth, zero, one, zero), if_above(top, one, one, top)
        store(tracker.tops[robot], kind.first + first, width, top)
        store(tracker.guesses[robot], kind.first + first, width, guess * counts)
        scored, brier, gap = scored + counts, brier + errors * counts, gap + gaps * counts
        confidence += top * counts
        correct += if_equal(guess, truth, counts, zero)
        likelihood *= product(if_above(truth, zero, if_above(chance, floor, chance, floor), one))
        if likelihood < 1e-150:
            log_loss, likelihood = log_loss - math.log(likelihood), 1.0
    into.facts = int(total(scored))
    share = 1 / max(1, into.facts)
    into.brier, into.gap = total(brier) * share, total(gap) * share
    into.log_loss = max(0.0, log_loss - math.log(likelihood)) * share
    into.confidence, into.accuracy = total(confidence) * share, total(correct) * share


@inline
def _sweep(
    kind: Record, belief: Array, tracker: Tracker, truth: Lanes, start: int, width: int
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """For eight facts: squares of the false values, gap, chance of the truth, top chance, guess."""
    zero, one, count = every(belief, 0), every(belief, 1), kind.count
    posterior, ahead = tracker.rounded, tracker.next_world.entries
    squares = gaps = chance = top = guess = number = zero
    for value in range(kind.values):
        prefetch(belief, start + value * count + ahead)
        row, number = load(belief, start + value * count, width), number + one
        apart = row - load(posterior, start + value * count, width)
        squares, gaps = squares + if_equal(truth, number, zero, row * row), gaps + apart * apart
        chance = if_equal(truth, number, row, chance)
        guess, top = if_above(row, top, number, guess), if_above(row, top, row, top)
    return squares, gaps, chance, top, guess


@inner
def _add_step(site: Site, world: World, tracker: Tracker) -> None:
    stock, totals, scored = site.kinds[STOCK], tracker.totals, tracker.scores[STOCK, 0].facts
    if scored == 0:
        return
    wrong, brier, gap = 0, 0.0, 0.0
    _measure(stock, tracker.rounded, tracker, 0, tracker.best)
    for item in range(stock.count):
        place = world.truth[item]
        if place != NONE:
            wrong += world.ledger[item].value != place
    for robot in range(len(tracker.plans)):
        brier += tracker.scores[STOCK, robot].brier / len(tracker.plans)
        gap += tracker.scores[STOCK, robot].gap / len(tracker.plans)
    totals.steps += 1
    totals.scored_beliefs += scored * len(tracker.plans)
    totals.brier += brier
    totals.gap += gap
    totals.posterior_brier += tracker.best.brier
    totals.wrong_records += wrong / scored
    point = bin_of(world.clock.step / (site.rules.steps + 1), CURVE_POINTS)
    totals.curve_steps[point] += 1
    totals.curve_brier[point] += brier
    totals.curve_gap[point] += gap
