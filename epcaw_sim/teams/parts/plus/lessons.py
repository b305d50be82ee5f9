"""Each robot learns drift and record error from sightings, its own and its peers'.

A sighting tests the sighting before it, and the record if that is untested. A miss alone tests
nothing, so a blind scanner does not pass for drift. A running test notices when drift has changed.
"""

import math
from typing import Annotated, Any

import numpy as np

from epcaw_sim.core.arrays import Array, Record
from epcaw_sim.core.facts import CHARGER, GATE, MODEL, STOCK, WEIGHT
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.planning.scoring import record_holds
from epcaw_sim.teams.parts.discrepancies import ERRORS, Estimator, RecordTests, rate_grid

# The centre of a robot's wide prior. The model that it was issued with may be far out.
_STAY, _ERROR = 12.0, 0.1  # trips; share of fresh records that are wrong
_CHANGES = (3.0, 1 / 3)  # the factors in drift that a robot watches for
_ALARM = 4.5  # log-likelihood ratio for such a change
_KEPT = 0.15  # the weight left to all that was learned before a change
_LEAST = 1e-6


class Lessons(Bundle):
    history: RecordTests
    rates: Annotated[Array, "f8", "rates"]  # of drift, on that grid
    tested: Annotated[Array, "i8", "robots, facts"]  # the step of the count that each last tested
    suspicion: Annotated[Array, "f8", "robots, changes"]  # Page's cumulative sum


def new_lessons(site: Site, history: RecordTests) -> Lessons:
    robots = len(history.log_likelihood)
    tested = np.full((robots, len(site.facts)), np.iinfo(np.int32).min)
    suspicion = np.zeros((robots, len(_CHANGES)))
    return Lessons(history, rate_grid(site), tested, suspicion)


@inline
def _grid(lessons: Lessons, robot: Any, kind: Any, value: Any) -> Array:
    return lessons.history.log_likelihood[robot, lessons.history.firsts[kind] + value]


@inner
def check_record(site: Site, lessons: Lessons, robot: Any, record: Record, piece: Record) -> None:
    if lessons.tested[robot, piece.fact] == record.step or piece.step < record.step:
        return
    lessons.tested[robot, piece.fact] = record.step
    which = site.facts[piece.fact].kind
    kind, grid = site.kinds[which], _grid(lessons, robot, which, record.value)
    for rate in range(len(lessons.rates)):
        stays = (1 - lessons.rates[rate]) ** (1.0 * kind.drifts * (piece.step - record.step))
        for column in range(len(ERRORS)):
            chance = record_holds(kind, record.value, piece.value, ERRORS[column], stays)
            grid[rate, column] += math.log(max(_LEAST, chance))


@inner
def check_sighting(
    site: Site, known: Knowledge, lessons: Lessons, robot: Any, last: Record, piece: Record
) -> None:
    """Did the last sighting still hold when it was next tested?

    An item that turned up elsewhere first is left out: a robot hears of most such moves at once,
    so the drift that it must allow for is that which goes unnoticed.
    """
    fact, was, now = site.facts[piece.fact], last.value, piece.value
    kind, grid = site.kinds[fact.kind], _grid(lessons, robot, fact.kind, was)
    steps = piece.step - last.step
    if fact.kind == STOCK and now != was:
        steps = min(steps, known.absences[robot, slot(fact, was)].step - last.step)
    if not kind.drifts or steps <= 0:
        return
    for rate in range(len(lessons.rates)):
        log_chance = _log_chance(kind, lessons.rates[rate], was, now, steps)
        for column in range(len(ERRORS)):
            grid[rate, column] += log_chance
    if fact.kind == STOCK:
        hazard, suspicion = known.models[robot].hazard[STOCK, was], lessons.suspicion[robot]
        unchanged = _log_chance(kind, hazard, was, now, steps)
        for index in range(len(_CHANGES)):
            changed = _log_chance(kind, min(1.0, _CHANGES[index] * hazard), was, now, steps)
            suspicion[index] = max(0.0, suspicion[index] + changed - unchanged)


@inner
def _log_chance(kind: Record, hazard: float, was: Any, now: Any, steps: Any) -> float:
    stays = (1 - hazard) ** (1.0 * steps)
    return math.log(max(_LEAST, record_holds(kind, was, now, 0.0, stays)))


def notice_changes(lessons: Lessons) -> bool:
    """Each robot that is sure enough of a change discounts what it knew. Returns whether any is."""
    if lessons.suspicion.max() < _ALARM:
        return False
    alarmed = lessons.suspicion.max(axis=1) >= _ALARM
    lessons.history.log_likelihood[alarmed, lessons.history.rows(STOCK)] *= _KEPT
    lessons.suspicion[alarmed] = 0
    return True


def new_estimators(site: Site, history: RecordTests) -> dict[int, Estimator]:
    """By kind."""
    centre = np.zeros(1, MODEL)[0]
    centre.hazard[:], centre.record_error[:] = 1 / (_STAY * site.rules.trip), _ERROR
    return {kind: Estimator(site, history, centre, kind) for kind in (STOCK, GATE, CHARGER, WEIGHT)}
