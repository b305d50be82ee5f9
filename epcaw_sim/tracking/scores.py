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
    product,
    store,
    total,
)
from epcaw_sim.tracking.state import (
    BINS,
    CONFIDENT,
    CURVE_POINTS,
    SPLIT_BINS,
    Tracker,
    bin_of,
    own_posterior,
    own_rows,
)
from epcaw_sim.world.state import World

LOG_LOSS_FLOOR = 1e-15
GIVEN_UP = 0.5
_SPLIT_EVERY = 20  # steps between two samples for the Brier split, which reads every statement
_TRUTH, _TOP, _GUESS = range(3)  # rows of the scratch array


@inner
def score(site: Site, world: World, tracker: Tracker, beliefs: Array, counted: bool) -> None:
    """Fill in tracker.scores, and add to the episode's totals if this step is `counted`."""
    step, totals, scratch, stock = (
        world.clock.step,
        tracker.totals,
        tracker.scratch,
        site.kinds[STOCK],
    )
    rounded = tracker.rounded
    round_posterior(tracker)
    for fact in range(len(world.truth)):
        scratch[_TRUTH, fact] = world.truth[fact] + 1  # 0, as in an unused lane, is unscored
    for robot in range(len(beliefs)):
        belief = beliefs[robot]
        for index in range(len(site.kinds)):
            if site.kinds[index].drifts or not totals.settled:
                _measure(site.kinds[index], belief, rounded, scratch, tracker.scores[robot, index])
        if counted:
            _bin_guesses(stock, scratch, totals)
            _follow_spells(stock, belief, world.truth, scratch, tracker.spells[robot], totals, step)
            if (step + robot) % _SPLIT_EVERY == 0:
                _bin_statements(stock, belief, rounded, world.truth, totals)
    totals.settled = True
    if counted:
        _add_step(site, world, tracker)
        for robot in range(own_rows(tracker)):
            _split(stock, beliefs[robot], own_posterior(tracker, robot), tracker)


@inline
def round_posterior(tracker: Tracker) -> None:
    posterior, rounded = tracker.posterior, tracker.rounded
    for entry in range(len(posterior)):
        rounded[entry] = posterior[entry]


@inner
def _split(stock: Record, belief: Array, own: Array, tracker: Tracker) -> None:
    """Add one robot's share of the step's own gap and missing information."""
    zero, one = every(belief, 0), every(belief, 1)
    own_gap = missing = zero
    for first in range(0, stock.count, LANES):
        width = stock.count - first
        counts = if_above(load(tracker.scratch[_TRUTH], first, width), zero, one, zero)
        for value in range(stock.values):
            start = value * stock.count + first
            held = load(own, start, width)
            above, beside = (
                load(belief, start, width) - held,
                held - load(tracker.rounded, start, width),
            )
            own_gap, missing = own_gap + above * above * counts, missing + beside * beside * counts
    beliefs = len(tracker.scores) * max(1, tracker.scores[0, STOCK].facts)
    tracker.totals.own_gap += total(own_gap) / beliefs
    tracker.totals.missing_information += total(missing) / beliefs


@inner
def _measure(kind: Record, belief: Array, posterior: Array, scratch: Array, into: Record) -> None:
    """One robot's SCORE for one kind. Leaves each top guess, plus 1, in the scratch array."""
    count, zero, one = kind.count, every(belief, 0), every(belief, 1)
    floor = every(belief, LOG_LOSS_FLOOR)
    scored = brier = gap = confidence = correct = zero
    log_loss, likelihood = 0.0, 1.0  # a running product, so that few logarithms are needed
    for first in range(0, count, LANES):
        width = count - first
        truth = load(scratch[_TRUTH], kind.first + first, width)
        start = kind.offset + first
        if width >= LANES:  # with the width a constant, the loop has no branches
            squares, gaps, chance, top, guess = _sweep(kind, belief, posterior, truth, start, LANES)
        else:
            squares, gaps, chance, top, guess = _sweep(kind, belief, posterior, truth, start, width)
        errors = (one - chance) * (one - chance) + squares
        counts, top = if_above(truth, zero, one, zero), if_above(top, one, one, top)
        store(scratch[_TOP], kind.first + first, width, top)
        store(scratch[_GUESS], kind.first + first, width, guess)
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
    kind: Record, belief: Array, posterior: Array, truth: Lanes, start: int, width: int
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """For eight facts: squares of the false values, gap, chance of the truth, top chance, guess."""
    zero, one, count = every(belief, 0), every(belief, 1), kind.count
    squares = gaps = chance = top = guess = number = zero
    for value in range(kind.values):
        row, number = load(belief, start + value * count, width), number + one
        apart = row - load(posterior, start + value * count, width)
        squares, gaps = squares + if_equal(truth, number, zero, row * row), gaps + apart * apart
        chance = if_equal(truth, number, row, chance)
        guess, top = if_above(row, top, number, guess), if_above(row, top, row, top)
    return squares, gaps, chance, top, guess


@inner
def _bin_guesses(stock: Record, scratch: Array, totals: Record) -> None:
    """Most guesses are in the top bin, whose sums are therefore kept out of memory."""
    sure = sure_and_right = 0
    sure_confidence = 0.0
    for item in range(stock.count):
        if scratch[_TRUTH, item] > 0:
            confidence, right = scratch[_TOP, item], scratch[_GUESS, item] == scratch[_TRUTH, item]
            place = bin_of(confidence, BINS)
            if place == BINS - 1:
                sure, sure_and_right = sure + 1, sure_and_right + right
                sure_confidence += confidence
            else:
                totals.guesses[place] += 1
                totals.confidence[place] += confidence
                totals.correct[place] += right
    totals.guesses[BINS - 1] += sure
    totals.confidence[BINS - 1] += sure_confidence
    totals.correct[BINS - 1] += sure_and_right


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
        spell, guess, place = spells[item], int(scratch[_GUESS, item]) - 1, truth[item]
        misled = (scratch[_TOP, item] >= CONFIDENT) & (guess != place) & (place != NONE)
        if (spell.place == (guess if misled else NONE)) & (place != NONE):
            continue  # nothing has changed, as is nearly always so
        if place == NONE:
            spell.place = spell.last = NONE
        elif spell.place == place:
            spell.place = NONE
        elif spell.place != NONE and belief[spell.place * stock.count + item] < GIVEN_UP:
            totals.found_out += 1
            totals.found_out_steps += step - spell.since
            spell.last, spell.place = spell.place, NONE
        if spell.place == NONE and misled:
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
    wrong, brier, gap = 0, 0.0, 0.0
    _measure(stock, tracker.rounded, tracker.rounded, tracker.scratch, tracker.best)
    for item in range(stock.count):
        place = world.truth[item]
        if place != NONE:
            wrong += world.ledger[item].value != place
    for robot in range(len(tracker.scores)):
        brier += tracker.scores[robot, STOCK].brier / len(tracker.scores)
        gap += tracker.scores[robot, STOCK].gap / len(tracker.scores)
    totals.steps += 1
    totals.scored_beliefs += scored * len(tracker.scores)
    totals.brier += brier
    totals.gap += gap
    totals.posterior_brier += tracker.best.brier
    totals.wrong_records += wrong / scored
    point = bin_of(world.clock.step / (site.rules.steps + 1), CURVE_POINTS)
    totals.curve_steps[point] += 1
    totals.curve_brier[point] += brier
    totals.curve_gap[point] += gap
