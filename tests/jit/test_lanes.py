"""These tests also hold with NUMBA_DISABLE_JIT=1."""

import math

import numpy as np
import pytest

from epcaw_sim.jit.lanes import (
    LANES,
    differ,
    every,
    if_above,
    if_equal,
    load,
    prefetch,
    product,
    store,
    total,
)
from tests.jit.calling import call

ODD = [0.0, -0.0, math.inf, -math.inf, math.nan, 1e-40, 3e38, 1 / 3]


@pytest.fixture(params=[np.float32, np.float64])
def precision(request):
    return request.param


def copy(source, start, width, target, at, room):
    store(target, at, room, load(source, start, width))


def arithmetic(left, right, out):
    a, b = load(left, 0, LANES), load(right, 0, LANES)
    store(out, 0, LANES, a + b)
    store(out, LANES, LANES, a - b)
    store(out, 2 * LANES, LANES, a * b)
    store(out, 3 * LANES, LANES, a / b)
    c = a
    c *= b
    c += a
    c /= b
    c -= a
    store(out, 4 * LANES, LANES, c)
    store(out, 5 * LANES, LANES, a)


def scale(row, number, out):
    store(out, 0, LANES, every(row, number))
    store(out, LANES, LANES, load(row, 0, LANES) * every(row, number))


def choose(left, right, then, otherwise, out):
    a, b = load(left, 0, LANES), load(right, 0, LANES)
    yes, no = load(then, 0, LANES), load(otherwise, 0, LANES)
    store(out, 0, LANES, if_above(a, b, yes, no))
    store(out, LANES, LANES, if_equal(a, b, yes, no))


def fold(row):
    lanes = load(row, 0, LANES)
    return total(lanes), product(lanes)


def pairs(precision):
    """Rows of ordinary numbers, and then every odd number against every other."""
    rng, odd = np.random.default_rng(0), np.array(ODD, precision)
    yield from rng.normal(size=(20, 2, LANES)).astype(precision)
    for turn in range(LANES):
        yield odd, np.roll(odd, turn)


def assert_same(found, expected):
    np.testing.assert_array_equal(found, expected, strict=True)
    assert np.array_equal(np.signbit(found[found == 0]), np.signbit(expected[expected == 0]))


def test_a_load_reads_its_width_and_gives_0_in_the_other_lanes(precision):
    source = np.arange(1, 21, dtype=precision)
    for start in (1, 3, 8):
        for width in range(LANES + 4):
            found, used = np.full(LANES, -1, precision), min(width, LANES)
            call(copy, source, start, width, found, 0, LANES)
            assert found.tolist() == [*source[start : start + used], *[0] * (LANES - used)]


def test_a_store_writes_its_width_and_nothing_else(precision):
    source = np.arange(1, LANES + 1, dtype=precision)
    for start in (1, 3, 8):
        for width in range(LANES + 4):
            found, expected = np.full((2, 20), -1, precision)
            expected[start : start + min(width, LANES)] = source[:width]
            call(copy, source, 0, LANES, found, start, width)
            assert_same(found, expected)


def test_a_row_may_end_where_its_width_does(precision):
    for width in range(1, LANES + 1):
        source, found = np.arange(1, width + 1, dtype=precision), np.zeros(width, precision)
        call(copy, source, 0, width, found, 0, width)
        assert_same(found, source)


@pytest.mark.parametrize(("start", "width"), [(10, 1), (9, 2), (3, 8), (3, 20), (-1, 2), (-8, 8)])
def test_lanes_outside_the_row_are_an_error_and_nothing_is_written(precision, start, width):
    around, whole = np.zeros(30, precision), np.ones(LANES, precision)
    with pytest.raises(IndexError):
        call(copy, around[10:20], start, width, whole, 0, LANES)
    with pytest.raises(IndexError):
        call(copy, whole, 0, LANES, around[10:20], start, width)
    assert whole.all() and not around.any()


def test_arithmetic_is_numpys_to_the_last_bit(precision):
    for a, b in pairs(precision):
        found = np.zeros(6 * LANES, precision)
        with np.errstate(all="ignore"):
            expected = np.concatenate([a + b, a - b, a * b, a / b, (a * b + a) / b - a, a])
            call(arithmetic, a, b, found)
        assert_same(found, expected)


@pytest.mark.parametrize("number", [0.1, -3])
def test_every_lane_gets_the_number_in_the_precision_of_the_row(precision, number):
    row, found = np.linspace(1, 9.7, LANES, dtype=precision), np.zeros(2 * LANES, precision)
    call(scale, row, number, found)
    assert_same(found, np.concatenate([np.full(LANES, number, precision), row * precision(number)]))


def test_each_lane_is_chosen_by_its_own_comparison_which_nan_fails(precision):
    then = np.arange(1, LANES + 1, dtype=precision)
    for a, b in pairs(precision):
        found = np.zeros(2 * LANES, precision)
        call(choose, a, b, then, -then, found)
        assert_same(found, np.where([a > b, a == b], then, -then).ravel())


def test_totals_and_products_are_in_double_precision_and_in_one_order(precision):
    """The order is part of the result: each half is folded onto the other, three times."""
    for row, _ in list(pairs(precision))[:20]:
        sums = products = row.astype(np.float64)
        for half in (4, 2, 1):
            sums, products = sums[:half] + sums[half:], products[:half] * products[half:]
        assert call(fold, row) == (sums[0], products[0])
    row = np.array([2.0**100, *[2.0**70] * 7], precision)  # neither result fits a float32
    assert call(fold, row) == (2**100 + 7 * 2**70, 2**590)


def test_a_prefetch_changes_nothing_and_may_reach_past_the_end(precision):
    def copy_ahead(source, target):
        for first in range(0, len(source), LANES):
            prefetch(source, first + 10**9)
            store(target, first, len(source) - first, load(source, first, len(source) - first))

    source, found = np.arange(21, dtype=precision), np.zeros(21, precision)
    call(copy_ahead, source, found)
    assert_same(found, source)


def test_lanes_differ_if_any_one_does(precision):
    def any_differ(left, right):
        return differ(load(left, 0, LANES), load(right, 0, LANES))

    rows = np.eye(LANES, dtype=precision)
    assert all(call(any_differ, row, 0 * row) and not call(any_differ, row, row) for row in rows)
