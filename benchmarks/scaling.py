"""How `epcaw eval` scales: one job against two, and peak memory at 100 episodes against 1,000.

    python benchmarks/scaling.py [--only speed|memory]

Run it from the top of a checkout, on a quiet Linux or macOS machine with two cores or more. Each
figure is of the whole command, from its imports to its report.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

_RSS_UNIT = 1 if sys.platform == "darwin" else 1024  # bytes


class Run(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process
    rows: bytes


def run(*arguments: object) -> Run:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "epcaw_sim", "eval", "--seed", 0, "--out", out, *arguments]
        started = time.perf_counter()
        with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            sys.exit("epcaw eval failed.")
        rows = Path(out, "episodes.csv").read_bytes()
    return Run(seconds, usage.ru_maxrss * _RSS_UNIT / 1e6, rows)


def speed(episodes: int) -> None:
    one, two = (run("--teams", "solo,epcaw", "--episodes", episodes, "--jobs", n) for n in (1, 2))
    print(f"solo and epcaw on logistics, {episodes} episodes each")
    print(f"  1 job   {one.seconds:7.1f} s")
    print(f"  2 jobs  {two.seconds:7.1f} s   {one.seconds / two.seconds:.2f} times as fast")
    print(f"  the rows are {'identical' if one.rows == two.rows else 'DIFFERENT'}")


def memory(steps: int) -> None:
    """With one job, so that one process plays, stores and reports."""
    task = ("--teams", "epcaw", "--set", f"steps={steps}", "--jobs", 1)
    few, many = (run(*task, "--episodes", count).megabytes for count in (100, 1000))
    print(f"epcaw on logistics, {steps} steps an episode, peak memory")
    print(f"    100 episodes  {few:6.1f} MB")
    print(f"  1,000 episodes  {many:6.1f} MB   {many / few - 1:+.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", choices=("speed", "memory"))
    parser.add_argument("--episodes", type=int, default=100, help="for each team, when timing")
    parser.add_argument("--steps", type=int, default=100, help="in an episode, for memory")
    given = parser.parse_args()
    run("tiny", "--teams", "epcaw", "--episodes", 1, "--jobs", 2)  # so that no figure has a compile
    if given.only != "memory":
        speed(given.episodes)
    if given.only != "speed":
        memory(given.steps)


if __name__ == "__main__":
    main()
