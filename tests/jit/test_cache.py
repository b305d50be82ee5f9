"""The cache of compiled code, on toy kernels in a copy of the package."""

import os
import time

import pytest

from tests.jit.toys import FULL_DISK, TOYS, Toys

DAY = 24 * 3600


@pytest.fixture
def toys(tmp_path):
    return Toys(tmp_path)


def test_code_is_reused_until_a_file_that_it_imports_in_any_way_is_edited(toys):
    assert toys.run(TOYS) == ([1] * len(TOYS), list(TOYS), [])
    toys.write("unrelated.py", "x = 1\n")
    assert toys.run(TOYS) == ([1] * len(TOYS), [], [])
    toys.set_values(2)
    assert toys.run(TOYS) == ([2] * len(TOYS), list(TOYS), [])


def test_each_numba_and_processor_has_its_own_code_and_switching_back_compiles_nothing(toys):
    others = [
        {"first": "import numba; numba.__version__ += '.1'"},
        {"NUMBA_CPU_NAME": "generic"},
        {"NUMBA_BOUNDSCHECK": "0"},
    ]
    for setting in ({}, *others):
        assert toys.run(**setting) == ([1], ["plain"], [])
    assert len(list(toys.cache.glob("*/"))) == 4
    for setting in ({}, others[0]):
        assert toys.run(**setting) == ([1], [], [])


def test_code_unused_for_a_month_is_removed_and_nothing_else_is(toys):
    def age(folder, days):
        os.utime(folder, (time.time() - days * DAY,) * 2)

    toys.run()
    (used,) = toys.cache.glob("*/")
    age(used, 31)
    toys.run()
    old = ["0123456789abcdef/a.nbi", "0123456789abcdef/a.1.nbc", "aaaaaaaaaaaaaaaa/a.nbi"]
    old += ["0123456789abcdef/a.2.nbc.tmp.0123456789abcdef"]  # as a killed compile leaves
    kept = ["aaaaaaaaaaaaaaaa/notes.txt", "replies/a.json", "mine/a.nbi", "bbbbbbbbbbbbbbbb"]
    kept += [recent := "cccccccccccccccc/a.nbi"]
    for name in old + kept:
        (toys.cache / name).parent.mkdir(exist_ok=True)
        (toys.cache / name).write_text("x")
    for path in set(toys.cache.iterdir()) - {used}:
        age(path, 29 if recent.startswith(path.name) else 31)
    assert toys.run(["relative", "plain"]) == ([1, 1], ["relative"], [])
    assert [name for name in old + kept if (toys.cache / name).exists()] == kept
    assert not (toys.cache / "0123456789abcdef").exists()


def test_a_full_disk_gives_one_line_and_the_run_goes_on(toys):
    names = ["plain", "relative"]
    results, _, lines = toys.run(names, FULL_DISK.format(100))
    assert results == [1, 1] and len(lines) == 1 and str(toys.cache) in lines[0]
    assert toys.run(names) == ([1, 1], names, [])


def test_damaged_code_is_compiled_again_and_then_kept(toys):
    def middle(data):
        at = data.index(b"\x7fELF") if b"\x7fELF" in data else len(data) // 4
        return data[: at + 64] + bytes(256) + data[at + 320 :]

    damages = {
        "plain": ("nbi", lambda data: b""),
        "relative": ("nbi", lambda data: data[: len(data) // 2]),
        "upward": ("nbi", lambda data: data.replace(b"numba", b"n\xffmba")),
        "member": ("nbc", lambda data: data[: len(data) // 2]),
        "dotted": ("nbc", lambda data: bytes(len(data))),
        "late": ("nbc", lambda data: data.replace(b"numba.core", b"numba.gone")),
        "indirect": ("nbc", middle),
    }
    toys.run(damages)
    for name, (ending, damage) in damages.items():
        (file,) = toys.cache.glob(f"*/{name}.*.{ending}")
        file.write_bytes(damage(file.read_bytes()))
    assert toys.run(damages) == ([1] * len(damages), list(damages), [])
    assert toys.run(damages) == ([1] * len(damages), [], [])


def test_damage_and_a_full_disk_together_neither_end_a_run_nor_mislead_the_next(toys):
    toys.run()
    (index,) = toys.cache.glob("*/*.nbi")
    index.write_bytes(b"")
    for room in (0, 3000):  # for nothing, and then for an index but not for the code that it names
        results, _, lines = toys.run(first=FULL_DISK.format(room))
        assert results == [1] and len(lines) <= 1
    results, _, lines = toys.run()
    assert (results, lines) == ([1], [])
    assert toys.run() == ([1], [], [])


# Root ignores permissions, so this refuses in their place.
READ_ONLY = """
import os, sys
def refuse(event, given):
    writes = event == "os.utime" or (event == "open" and given[2] & (os.O_WRONLY | os.O_RDWR))
    if writes and str(given[0]).startswith(os.environ["EPCAW_CACHE"]):
        raise OSError(30, "Read-only file system")
sys.addaudithook(refuse)
"""


def test_a_cache_that_can_only_be_read_is_used(toys):
    toys.run()
    assert toys.run(first=READ_ONLY) == ([1], [], [])
    results, compiled, lines = toys.run(["plain", "relative"], READ_ONLY)
    assert (results, compiled, len(lines)) == ([1, 1], ["relative"], 1)
