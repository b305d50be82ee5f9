"""How `epcaw eval` scales: one job against two, and peak memory at 100 episodes against 1,000.

It needs Linux or macOS, and two idle cores. Each figure is of the whole command, from its imports
to its report.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.rows import Tables, parser_for, report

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


def jobs(options: argparse.Namespace) -> Tables:
    task = ("--teams", "solo,epcaw", "--episodes", options.episodes)
    one, two = (run(*task, "--jobs", count) for count in (1, 2))
    if one.rows != two.rows:
        sys.exit("One job and two gave different rows.")
    row = {"episodes": 2 * options.episodes, "one_job": one.seconds, "two_jobs": two.seconds}
    yield "jobs", {"seconds": row}


def memory(options: argparse.Namespace) -> Tables:
    """With one job, so that one process plays, stores and reports."""
    task = ("--teams", "epcaw", "--set", f"steps={options.steps}", "--jobs", 1)
    peaks = {f"at_{count}": run(*task, "--episodes", count).megabytes for count in (100, 1000)}
    yield "memory", {"megabytes": peaks}


def main() -> None:
    parts = {part.__name__: part for part in (jobs, memory)}
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="just these tables")
    parser.add_argument("--episodes", type=int, default=30, help="for each team, when timing")
    parser.add_argument("--steps", type=int, default=8, help="in an episode, for memory")
    options = parser.parse_args()
    run("tiny", "--teams", "epcaw", "--episodes", 1, "--jobs", 2)  # so that no figure has a compile
    report(
        (table for name in options.only or parts for table in parts[name](options)), options.json
    )


if __name__ == "__main__":
    main()
