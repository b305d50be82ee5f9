"""Scores every robot's belief against the truth and the posterior."""

import math

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.compiled import inner
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.site import Site
from epcaw_sim.tracking.state import BINS, CURVE_POINTS, SPLIT_BINS, Tracker, bin_of
from epcaw_sim.world.state import World

LOG_LOSS_FLOOR = 1e-15
CONFIDENT = 0.9
GIVEN_UP = 0.5
_SPLIT_EVERY = 20  # steps between two samples for the Brier split, which reads every statement
_SQUARES, _GAP, _TOP, _GUESS = range(4)  # rows of the scratch array


@inner
def score(site: Site, world: World, tracker: Tracker, beliefs: Array, counted: bool) -> None:
    """Fill in tracker.scores, and add to the episode's totals if this step is `counted`."""
    for entry in range(len(tracker.posterior)):
        tracker.rounded[entry] = tracker.posterior[entry]
    step, totals = world.clock.step, tracker.totals
    for robot in range(len(beliefs)):
        belief = beliefs[robot]
        for index in range(len(site.kinds)):
            kind = site.kinds[index]
            _measure(kind, belief, tracker.rounded, tracker.scratch)
            _average(kind, belief, world.truth, tracker.scratch, tracker.scores[robot, index])
            if counted and index == STOCK:
                _bin_guesses(kind, world.truth, tracker.scratch, totals)
                spells = tracker.spells[robot]
                _follow_spells(kind, belief, world.truth, tracker.scratch, spells, totals, step)
                if (step + robot) % _SPLIT_EVERY == 0:
                    _bin_statements(kind, belief, tracker.rounded, world.truth, totals)
    if counted:
        _add_step(site, world, tracker)


@inner
def _measure(kind: Record, belief: Array, posterior: Array, scratch: Array) -> None:
    """For each fact: the sum of squares, the gap, and the top guess with its confidence."""
    count, number = kind.count, belief.dtype.type
    squares, gap, top, guess = scratch[_SQUARES], scratch[_GAP], scratch[_TOP], scratch[_GUESS]
    for fact in range(count):
        squares[fact] = gap[fact] = top[fact] = guess[fact] = 0
    for value in range(kind.values):
        row, best = belief[kind.offset + value * count :], posterior[kind.offset + value * count :]
        for fact in range(count):
            squares[fact] += row[fact] * row[fact]
            gap[fact] += (row[fact] - best[fact]) * (row[fact] - best[fact])
        for fact in range(count):
            higher = row[fact] > top[fact]
            guess[fact] += number(higher) * (number(value) - guess[fact])
            top[fact] = row[fact] if higher else top[fact]


@inner
def _average(kind: Record, belief: Array, truth: Array, scratch: Array, into: Record) -> None:
    scored = correct = 0
    brier = gap = confidence = log_loss = 0.0
    likelihood = 1.0  # a running product, so that few logarithms are needed
    for fact in range(kind.count):
        value = truth[kind.first + fact]
        if value != NONE:
            chance = belief[kind.offset + value * kind.count + fact]
            scored += 1
            brier += max(0.0, scratch[_SQUARES, fact] - 2.0 * chance + 1.0)
            gap += scratch[_GAP, fact]
            confidence += min(1.0, scratch[_TOP, fact])
            correct += scratch[_GUESS, fact] == value
            likelihood *= min(1.0, max(LOG_LOSS_FLOOR, chance))
            if likelihood < 1e-250:
                log_loss, likelihood = log_loss - math.log(likelihood), 1.0
    share = 1 / max(1, scored)
    into.facts, into.brier, into.gap = scored, brier * share, gap * share
    into.log_loss = (log_loss - math.log(likelihood)) * share
    into.confidence, into.accuracy = confidence * share, correct * share


@inner
def _bin_guesses(stock: Record, truth: Array, scratch: Array, totals: Record) -> None:
    for item in range(stock.count):
        if truth[item] != NONE:
            confidence = min(1.0, scratch[_TOP, item])
            place = bin_of(confidence, BINS)
            totals.guesses[place] += 1
            totals.confidence[place] += confidence
            totals.correct[place] += scratch[_GUESS, item] == truth[item]


@inner
def _follow_spells(
    stock: Record,
    belief: Array,
    truth: Array,
    scratch: Array,
    spells: Array,
    totals: Record,
    step: int,
) -> None:
    """Count confident false beliefs: how long they last, and how often they come back."""
    for item in range(stock.count):
        spell, guess = spells[item], int(scratch[_GUESS, item])
        if truth[item] == NONE:
            spell.place = spell.last = NONE
            continue
        if spell.place == truth[item]:
            spell.place = NONE
        elif spell.place != NONE and belief[spell.place * stock.count + item] < GIVEN_UP:
            totals.found_out += 1
            totals.found_out_steps += step - spell.since
            spell.last, spell.place = spell.place, NONE
        if spell.place == NONE and scratch[_TOP, item] >= CONFIDENT and guess != truth[item]:
            totals.false_beliefs += 1
            totals.false_returns += guess == spell.last
            spell.place, spell.last, spell.since = guess, NONE, step


@inner
def _bin_statements(
    stock: Record, belief: Array, posterior: Array, truth: Array, totals: Record
) -> None:
    for value in range(stock.values):
        for item in range(stock.count):
            if truth[item] != NONE:
                entry = value * stock.count + item
                place = bin_of(belief[entry], SPLIT_BINS)
                totals.statements[place] += 1
                totals.statement_belief[place] += belief[entry]
                totals.statement_posterior[place] += posterior[entry]
                totals.statement_gap += (belief[entry] - posterior[entry]) ** 2


@inner
def _add_step(site: Site, world: World, tracker: Tracker) -> None:
    stock, totals, scored = site.kinds[STOCK], tracker.totals, tracker.scores[0, STOCK].facts
    if scored == 0:
        return
    wrong, irreducible, brier, gap = 0, 0.0, 0.0, 0.0
    for item in range(stock.count):
        place = world.truth[item]
        if place != NONE:
            wrong += world.ledger[item].value != place
            irreducible += 1 - 2 * tracker.posterior[place * stock.count + item]
            for value in range(stock.values):
                irreducible += tracker.posterior[value * stock.count + item] ** 2
    for robot in range(len(tracker.scores)):
        brier += tracker.scores[robot, STOCK].brier / len(tracker.scores)
        gap += tracker.scores[robot, STOCK].gap / len(tracker.scores)
    totals.steps += 1
    totals.brier += brier
    totals.gap += gap
    totals.posterior_brier += irreducible / scored
    totals.wrong_records += wrong / scored
    point = bin_of(world.clock.step / (site.rules.steps + 1), CURVE_POINTS)
    totals.curve_steps[point] += 1
    totals.curve_brier[point] += brier
    totals.curve_gap[point] += gap
