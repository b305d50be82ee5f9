"""Stage 5, over time: each robot learns drift and record error from records that it has tested.

A robot keeps the log-likelihood of its own tests on a grid of drift rates and record errors, for
each kind of fact and each recorded value. The values of a kind (the zones, for stock) borrow
strength from one another: their rates are taken to scatter round one that they share.
"""

import math
from typing import Annotated

import numpy as np

from epcaw_sim.core.arrays import NONE, Array, Record, fields
from epcaw_sim.core.facts import CHARGER, EVIDENCE, RECORD, WEIGHT, Reading
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.site import Site
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.scoring import PLANNER, record_holds

_STAYS = np.geomspace(400, 0.4, 19)  # trips
ERRORS = np.array([0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8])
_SHARED_SPREAD = 3.0  # of the log of the shared rate, round the one that the robot first assumed
_SCATTER = 0.8  # of the log of each value's rate, round the shared one
_ERROR_SPREAD = 1.5
_TOO_SOON = 5  # steps: a record that was just confirmed is not worth testing again

# Where a robot's testing of one record stands.
TEST = fields(counted="i4", confirmed="i4", closed="?")


class RecordTests(Bundle):
    """It has a row for each value of each kind of fact."""

    log_likelihood: Annotated[Array, "f8", "robots, rows, rates, errors"]
    discrepancies: Annotated[Array, "i8", "robots, rows"]  # tests that the record failed
    firsts: Annotated[Array, "i8", "kinds + 1"]  # each kind's first row, then the number of rows

    def rows(self, kind: int) -> slice:
        return slice(self.firsts[kind], self.firsts[kind + 1])


def new_history(site: Site, robots: int) -> RecordTests:
    firsts = np.cumsum([0, *site.kinds["values"]])
    sizes = {"robots": robots, "rows": firsts[-1], "rates": len(_STAYS), "errors": len(ERRORS)}
    return RecordTests.zeros(None, sizes, firsts=firsts)


def new_tests(site: Site, robots: int) -> Array:
    tests = np.zeros((robots, len(site.facts)), TEST)
    tests["counted"] = np.iinfo(np.int32).min
    return tests


def rate_grid(site: Site) -> Array:
    return np.minimum(1.0, 1 / (_STAYS * site.rules.trip))


@kernel(PLANNER)
def test_records(
    site: Site,
    known: Knowledge,
    evidence: Annotated[Array, EVIDENCE, "pieces"],
    rates: Annotated[Array, "f8", "rates"],
    records: Annotated[Array, RECORD, "facts"],
    tests: Annotated[Array, TEST, "robots, facts"],
    history: RecordTests,
) -> None:
    """Add the tests in this step's evidence to the history of the robots that saw them.

    `records` is the ledger as it was a step ago, before any item was picked.
    """
    for index in range(len(evidence)):
        piece = evidence[index]
        record, which = records[piece.fact], site.facts[piece.fact].kind
        if piece.robot == NONE or piece.reading > Reading.MISSED or record.value == NONE:
            continue
        # A scan that finds an item elsewhere is no fair test, for one that didn't wouldn't count.
        asked = known.robots[piece.robot].answered == piece.fact
        if piece.value != record.value and site.kinds[which].values > 2 and not asked:
            continue
        # What comes of a pick, or of a charge, is there for every robot to see.
        public = which in (WEIGHT, CHARGER) and not asked
        for robot in range(len(tests)) if public else range(piece.robot, piece.robot + 1):
            _test(site, known, rates, history, robot, tests[robot, piece.fact], record, piece)
    for fact in range(len(records)):
        records[fact] = known.ledger[fact]


@inner
def _test(
    site: Site,
    known: Knowledge,
    rates: Array,
    history: RecordTests,
    robot: int,
    test: Record,
    record: Record,
    piece: Record,
) -> None:
    if test.counted != record.step:
        test.counted, test.confirmed, test.closed = record.step, NONE, False
    which, again = site.facts[piece.fact].kind, test.confirmed != NONE
    kind, elapsed = site.kinds[which], piece.step - (test.confirmed if again else record.step)
    if test.closed or elapsed < (_TOO_SOON if again else 1):
        return
    agrees = (piece.reading == Reading.IS) == (piece.value == record.value)
    recall = known.models[robot].recall[piece.value] if piece.reading == Reading.MISSED else 1.0
    row = history.firsts[which] + record.value
    grid = history.log_likelihood[robot, row]
    for rate in range(len(rates)):
        stays = (1 - rates[rate]) ** (1.0 * elapsed) if kind.drifts else 1.0
        for column in range(len(ERRORS)):
            error = 0.0 if again else ERRORS[column]
            holds = record_holds(kind, record.value, record.value, error, stays)
            grid[rate, column] += math.log(max(1e-6, holds if agrees else 1 - recall * holds))
    test.confirmed, test.closed = piece.step, not agrees
    history.discrepancies[robot, row] += not agrees


class Estimator:
    """Of one kind of fact. It works afresh only on the values that have been tested since."""

    def __init__(self, site: Site, history: RecordTests, first: Record, kind: int) -> None:
        """`first` is the model that robots start with, which centres the prior."""
        rates = rate_grid(site)
        self._history, self._kind, self._drifts = history, kind, site.kinds[kind]["drifts"]
        self._scatter = _log_normal(rates, rates[:, None], _SCATTER)  # (shared, own)
        self._log_rates = self._scatter * np.log(rates)
        shared = _log_normal(rates, max(first.hazard[kind, 0], rates[0]), _SHARED_SPREAD)
        errors = _log_normal(ERRORS, max(first.record_error[kind], ERRORS[0]), _ERROR_SPREAD)
        self._log_prior = np.log(np.outer(shared, errors))
        # Each is (robots, values, rates, errors), and the last two are by the shared rate.
        shape = len(history.discrepancies), site.kinds[kind]["values"], len(rates), len(ERRORS)
        self._seen, self._log_marginal, self._own = np.zeros((3, *shape))
        self._found: tuple[Array, Array] | None = None

    def __call__(self) -> tuple[Array, Array]:
        """Each robot's drift by value, (robots, values), and its mean record error, (robots,).

        Drift is a geometric mean: so skewed a posterior's plain mean would age records too fast.
        """
        logs = self._history.log_likelihood[:, self._history.rows(self._kind)]
        tested = (logs != self._seen).any(axis=(2, 3)) | (self._found is None)
        if self._found is None or tested.any():
            fresh = self._seen[tested] = logs[tested]
            likelihood = np.exp(fresh - fresh.max(axis=(1, 2), keepdims=True)) + 1e-200
            marginal = self._scatter @ likelihood
            self._log_marginal[tested] = np.log(marginal)
            self._own[tested] = self._log_rates @ likelihood / marginal
            self._found = self._pooled()
        return self._found

    def _pooled(self) -> tuple[Array, Array]:
        log_weights = self._log_marginal.sum(axis=1) + self._log_prior
        weights = np.exp(log_weights - log_weights.max(axis=(1, 2), keepdims=True))
        weights /= weights.sum(axis=(1, 2), keepdims=True)
        drift = np.exp(np.einsum("rvse,rse->rv", self._own, weights)) * self._drifts
        return np.minimum(drift, 1.0), weights.sum(axis=1) @ ERRORS


def _log_normal(grid: Array, centre: Array | float, spread: float) -> Array:
    density = np.exp(-0.5 * (np.log(grid / centre) / spread) ** 2)
    return density / density.sum(axis=-1, keepdims=True)
