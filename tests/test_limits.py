import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It caps and reads memory.")

ROOT = Path(__file__).parents[1]
HALL = "\n".join(["x" * 1000, "g" + "." * 999, "." * 1000, "." * 1000])
ZONES = "".join(f"zone Z{x}: x {x}, y 0-1\n" for x in range(101))
STOCK = "--set inventory.file=big"

# What to write to the file `big` (a number is that many bytes of nothing), a command, and the
# words that name the limit.
CASES = {
    "steps": ("", "run --set steps=1000001", "equal to 1000000"),
    "robots": ("", "run --set robots.count=1025", "equal to 1024"),
    "robots on the floor": ("", "run tiny --set robots.count=100", "have room for"),
    "items": ("", "run --set stock.products=10000 --set stock.items=3", "limit is 20,000"),
    "beliefs": (
        HALL,
        "run big --set robots.count=1000 --set stock.products=10000",
        "limit of 100,000,000 probabilities",
    ),
    "radio": (
        HALL,
        "run big --set robots.count=1024 --set radio.delay=100",
        "'radio.delay' of 100",
    ),
    "generated side": ("", "run --set map.width=100000", "equal to 1000"),
    "map file": (10**10, "run big", "limit of 8 MB"),
    "map lines": ("x\n" * 4_000_000, "run big", "at most 100,000 lines"),
    "map side": ("x" * 7_000_000, "run big", "2,000 a side"),
    "map cells": (("." * 2000 + "\n") * 2000, "run big", "1,000,000 in all"),
    "gates": ("epcaw-map 1\ngrid\nRD" + "G" * 61, "run big", "at most 60 gates"),
    "zones": (f"epcaw-map 1\n{ZONES}grid\n{'R' * 101}\nD{'.' * 100}", "run big", "at most 100"),
    "scenario file": (10**10, "run big.toml", "limit of 1 MB"),
    "team file": (10**10, "run --team big.toml", "limit of 1 MB"),
    "parts of a key": ("a." * 400_000 + "a = 1", "run big.toml", "limit of 32 parts"),
    "inventory file": (10**10, f"run {STOCK}", "limit of 16 MB"),
    "inventory lines": ("x,A\n" * 4_000_000, f"run {STOCK}", "limit of 100,000 lines"),
    "inventory columns": ("x," * 7_000_000, f"run {STOCK}", "limit of 1,000 columns"),
    "inventory cell": ("sku,bin\nA," + "x" * 15_000_000, f"run {STOCK}", "limit of 131,072"),
    "inventory items": (
        "sku,bin\n" + "".join(f"{n},A\n" for n in range(99_999)),
        f"run {STOCK}",
        "limit of 20,000 items",
    ),
    "ages": (
        "sku,bin,counted\nx,A,2020-01-01\ny,A,2025-01-01",
        f"run {STOCK} --set inventory.day=1000",
        "limits are 1,000,000 and 2,000,000,000",
    ),
    "log": (10**10, "replay big --json", "500 MB"),
    "memory": (10**10, "run tiny --set team.memory=big", "limit of 256 MB"),
}

CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
from epcaw_sim.cli.main import main
ends = []
for folder, words in json.load(sys.stdin):
    sys.argv = ["epcaw", *words.split()]
    with contextlib.chdir(folder), contextlib.redirect_stderr(io.StringIO()) as said:
        try:
            main()
        except SystemExit as end:
            ends.append([end.code, said.getvalue()])
print(json.dumps(ends))
"""

LONG = """
import re, sys
from pathlib import Path
from epcaw_sim.cli.options import start_episode
from epcaw_sim.replay.writer import run_logged
for steps in (500, 500, 5000):
    run_logged(*start_episode("tiny", "epcaw", 0, [f"steps={steps}"]), Path(sys.argv[1]))
    status = Path("/proc/self/status").read_text()
    print(re.search("VmHWM:(.*)kB", status)[1])
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak, such as the compiler's
"""


def lay_out(folder, content):
    folder.mkdir()
    with (folder / "big").open("w") as file:
        file.truncate(content) if isinstance(content, int) else file.write(content)
    (folder / "big.toml").symlink_to("big")
    return str(folder)


def python(*words, given=None):
    # A thread for each core would take address space, which the cap counts.
    variables = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", *map(str, words)]
    done = subprocess.run(
        command, input=given, env=variables, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_limit_is_refused_by_name_within_two_gigabytes(tmp_path):
    runs = [(lay_out(tmp_path / name, case[0]), case[1]) for name, case in CASES.items()]
    ends = json.loads(python(CAPPED, given=json.dumps(runs)))
    for (name, (*_, limit)), (code, said) in zip(CASES.items(), ends, strict=True):
        assert (code, limit in said) == (2, True), f"{name}: {said}"


def test_a_logged_episode_ten_times_as_long_takes_no_more_memory(tmp_path):
    _, short, long = map(int, re.findall(r"\d+", python(LONG, tmp_path / "long.jsonl.gz")))
    assert long - short < 2500  # kB; keeping each decision would take nearly three times that
