"""Compiled code must read and write arrays, records and bundles just as numpy does."""

import copy
import pickle
from typing import Annotated

import numpy as np
import pytest

from epcaw_sim.core.arrays import Array, Record, fields
from epcaw_sim.jit.bundles import Bundle
from epcaw_sim.jit.decorators import inline, inner
from epcaw_sim.jit.scratch import LONGEST, scratch_like, scratch_row
from tests.jit.calling import annotation_of, call, compiled

MIXED = fields(flag="?", small="i1", wide="u2", grid=("i2", (2, 3)), share="f4", big="i8")


def mixed(count):
    records, chance = np.zeros(count, MIXED), np.random.default_rng(0)
    for name in MIXED.names:
        records[name] = chance.integers(-100, 100, records[name].shape)
    return records


def agrees(function, *arguments):
    """With plain Python, in its result and in all that it writes."""
    ours, theirs = copy.deepcopy(arguments), copy.deepcopy(arguments)
    assert call(function, *ours) == function(*theirs)
    np.testing.assert_equal(ours, theirs)
    return True


def test_indices_rows_and_shapes_are_numpys():
    def spread(cube, out):
        for i in range(len(cube)):
            for j in range(cube.shape[1]):
                row = cube[i, j]
                for k in range(len(row)):
                    out[k, j, i] = row[k] + 2 * cube[i][j, k] + 4 * cube[i, j, k]
        return cube.shape

    assert agrees(spread, np.arange(24, dtype="i4").reshape(2, 3, 4), np.zeros((4, 3, 2)))


@inline
def every_nth(row, start, stop, step):
    return row[start:stop:step]


def cut(grid, start, stop, step):
    rows, stepped = grid[start:stop], every_nth(grid[1], start, stop, step)
    for place in range(len(stepped)):
        stepped[place] = -place
    for place in range(len(rows)):
        rows[place, 0] += 100 * len(grid[0][start:]) + len(grid[0][:stop])
    return len(rows), len(stepped)


@pytest.mark.parametrize("bounds", [(0, 7, 1), (2, 5, 2), (1, 99, 3), (7, 7, 4), (3, 4, 9)])
def test_slices_are_views_as_numpys_are(bounds):
    assert agrees(cut, np.arange(49).reshape(7, 7), *bounds)


def test_fields_are_read_written_and_copied_as_numpys_are():
    def shuffle(records):
        one, other = records[0], records[1]
        one.flag, one.small, one.share = not other.flag, other.grid[1, 2], other.big / 3
        one.grid[1][0] = other.small
        records[2] = one
        one.big = 2**40
        return records[2].big, records[2].grid.shape

    assert agrees(shuffle, mixed(4))


def test_small_whole_numbers_are_widened_so_that_arithmetic_cannot_wrap():
    def gap(record, counts):
        return record.wide - counts[0], counts[1] * counts[1]

    record = mixed(1)[0]
    record.wide = 3
    assert call(gap, record, np.array([5, 200], np.uint8)) == (-2, 40_000)


def read(grid, row, column):
    return grid[row, column]


@pytest.mark.parametrize("index", [(2, 0), (0, 3), (-1, 0), (0, -1)])
def test_an_index_outside_an_axis_is_an_error_even_if_it_is_negative(index):
    with pytest.raises(IndexError):
        call(read, np.zeros((2, 3)), *index)


@pytest.mark.parametrize(
    "wrong", [np.zeros((2, 3), np.int64), np.zeros(6), np.zeros((3, 2)).T, [[0.0] * 3] * 2]
)
@pytest.mark.filterwarnings("ignore:.*reflect")
def test_a_kernel_refuses_an_array_that_is_not_as_it_declares(wrong):
    with pytest.raises(TypeError):
        compiled(read, annotation_of(np.zeros((2, 3))), int, int)(wrong, 0, 0)


@inner
def _sum_of_blank_rows(like, size):
    wide, narrow = scratch_row(size), scratch_like(like, size)
    found = wide[size - 1] + narrow[size - 1]
    wide[size - 1] = narrow[size - 1] = 0.1
    return found + (wide[size - 1] - narrow[size - 1])


def scratch_twice(like, size):
    return _sum_of_blank_rows(like, size), _sum_of_blank_rows(like, size)


def test_a_scratch_row_is_blank_on_every_call_and_has_its_precision():
    rounding = 0.1 - float(np.float32(0.1))
    assert call(scratch_twice, np.zeros(1, np.float32), LONGEST) == (rounding, rounding)
    with pytest.raises(IndexError):
        call(scratch_twice, np.zeros(1, np.float32), LONGEST + 1)


class Shelf(Bundle):
    counts: Annotated[Array, "i2", "rows, columns"]
    label: Annotated[Record, MIXED]


class Store(Bundle):
    prices: Annotated[Array, "f8", "columns"]
    shelf: Shelf
    takings: Annotated[Array, "f8", "rows"]


def sell(stores, world):
    store = stores[world]
    store.shelf.label.big += 1
    for row in range(len(store.takings)):
        for column in range(len(store.prices)):
            store.takings[row] += store.prices[column] * store.shelf.counts[row, column]


def stocked(worlds):
    stores, chance = Store.zeros(worlds, {"rows": 2, "columns": 3}), np.random.default_rng(0)
    for array in (stores.prices, stores.shelf.counts):
        array[:] = chance.integers(9, size=array.shape)
    return stores


def test_a_world_of_a_batch_is_its_row_of_every_array():
    stores = stocked(4)
    call(sell, stores, 2)
    expected = np.zeros((4, 2))
    expected[2] = stores.shelf.counts[2] @ stores.prices[2]
    assert expected.any() and (stores.takings == expected).all()
    assert stores.shelf.label["big"].tolist() == [0, 0, 1, 0]
    assert np.shares_memory(stores[2].shelf.counts, stores.shelf.counts[2])


@pytest.mark.parametrize("worlds", [None, 1])
@pytest.mark.parametrize("twin", [copy.deepcopy, lambda given: pickle.loads(pickle.dumps(given))])
def test_a_copy_of_a_bundle_that_has_been_used_works_on_its_own_arrays(worlds, twin):
    original = stocked(worlds)
    call(sell, original, 0)
    call(sell, copied := twin(original), 0)
    assert (original.shelf.label["big"], copied.shelf.label["big"]) == (1, 2)
    assert (copied.takings == 2 * original.takings).all()


@pytest.mark.parametrize("prices", [np.zeros(3, "f4"), np.zeros(6)[::2], np.zeros((1, 1, 3))])
def test_a_bundle_whose_array_is_not_as_declared_is_refused(prices):
    good = stocked(None)
    with pytest.raises(TypeError, match=r"Store\.prices"):
        call(sell, Store(prices, good.shelf, good.takings), 0)
