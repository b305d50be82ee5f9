"""Speed beside rware, pogema, Jumanji and our first release, and how our cost grows.

A time is the mean over all rounds, and a ratio is that of two such times.
In brackets is the range of the middle 80% of the rounds' own ratios.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.rounds import HERE, PEERS, Subject, Timing, measure, variables
from benchmarks.rows import Table, Tables, parser_for, report

_EPISODE = 1000  # steps


def _timed(subjects: dict[str, Subject], options: argparse.Namespace) -> dict[str, Timing]:
    return measure(subjects, options.rounds, options.seconds, options.peers)


def _against_the_first(times: dict[str, Timing]) -> Table:
    first = next(iter(times.values()))
    return {
        label: {"microseconds": each.mean * 1e6}
        | ({} if each is first else {"over_first": each.over(first)})
        for label, each in times.items()
    }


def _against_the_release(now: Timing, then: Timing, unit: str, scale: float) -> dict[str, Any]:
    return {unit: now.mean * scale, "released": then.mean * scale, "over_released": now.over(then)}


def peers(options: argparse.Namespace) -> Tables:
    for robots in options.robots:
        given = {"robots": robots, "items": 56}
        ours = {
            "PettingZoo": Subject("epcaw_parallel", given),
            "`vector_env`": Subject("epcaw_vector", given),
            "`vector_env`, one thread": Subject("epcaw_vector", {**given, "threads": 1}),
            "0.1.0, PettingZoo": Subject("epcaw_parallel", given, released=True),
            "0.1.0, `vector_env`": Subject("epcaw_vector", given, released=True),
        }
        times = _timed({name: Subject(name, {"robots": robots}) for name in PEERS} | ours, options)
        rows: dict[str, Any] = {name: {"microseconds": times[name].mean * 1e6} for name in times}
        for label in ours:
            rows[label] |= {name: times[name].over(times[label]) for name in PEERS}
        yield f"robots_{robots}", rows


def teams(options: argparse.Namespace) -> Tables:
    """Both versions take the same steps of the same episodes in each round."""
    cases = {  # each with its steps in a round, and its episodes
        "`epcaw`, 16 robots": ("epcaw_episodes", 16, 100, 5),
        "`epcaw`, 80 robots": ("epcaw_episodes", 80, 25, 1),
        "`plans` control in `vector_env`, 16 robots": ("epcaw_plans", 16, 10, 1),
    }
    rows = {}
    for label, (name, robots, steps, episodes) in cases.items():
        given = {"robots": robots, "steps": steps}
        pair = {"now": Subject(name, given), "then": Subject(name, given, released=True)}
        now, then = measure(pair, episodes * _EPISODE // steps, 0, options.peers).values()
        rows[label] = _against_the_release(now, then, "microseconds", 1e6)
    yield "teams", rows


def growth(options: argparse.Namespace) -> Tables:
    sizes = [(16, 56), (160, 56), (16, 560), (160, 560)]
    subjects = {
        f"A step with {robots} robots and {items} items": Subject(
            "epcaw_parallel", {"robots": robots, "items": items}
        )
        for robots, items in sizes
    }
    subjects["A reset with 16 robots and 56 items"] = Subject("epcaw_reset", {"robots": 16})
    yield "sizes", _against_the_first(_timed(subjects, options))
    subject = Subject("epcaw_episodes", {"robots": 16, "items": 8000, "steps": 1})
    seconds = measure({"": subject}, _EPISODE - 1, 0, options.peers)[""].seconds
    median, longest = np.median(seconds), seconds.max()
    row = {"median_ms": median * 1e3, "longest_ms": longest * 1e3, "over_median": longest / median}
    yield "steps", {"8,000 items": row}


def batches(options: argparse.Namespace) -> Tables:
    """Against a batch of one scenario with the flat observation, on one thread."""
    cases: dict[str, list[dict[str, Any]]] = {
        "The flat observation": [{}],
        "`entities`": [{"observation.layout": "entities"}],
        "16 rates of drift": [{"stock.drift": 1 + n / 100} for n in range(16)],
    }
    for robots in options.robots:
        given = {"robots": robots, "threads": 1}
        subjects = {name: Subject("epcaw_vector", given | {"dealt": cases[name]}) for name in cases}
        yield f"batch_of_{robots}_robots", _against_the_first(_timed(subjects, options))


def compiling(options: argparse.Namespace) -> Tables:
    def cold(words: list[str], released: bool) -> float:
        with tempfile.TemporaryDirectory() as empty:
            given = variables(released, options.peers) | {"EPCAW_CACHE": empty}
            command, began = [sys.executable, "-m", "epcaw_sim", *words], time.perf_counter()
            subprocess.run(command, cwd=empty, env=given, check=True, capture_output=True)
            return time.perf_counter() - began

    rows = {}
    for words in (["run"], ["run", "--team", "ppo"]):
        rounds = [
            [cold(words, released) for released in (False, True)] for _ in range(options.compiles)
        ]
        now, then = (Timing(each, np.ones(len(each))) for each in np.transpose(rounds))
        rows[f"`epcaw {' '.join(words)}`"] = _against_the_release(now, then, "seconds", 1)
    yield "cold", rows


def main() -> None:
    parts = {part.__name__: part for part in (peers, teams, growth, batches, compiling)}
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="just these tables")
    parser.add_argument("--robots", type=int, nargs="+", default=[16, 64], help="beside the peers")
    parser.add_argument("--rounds", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=0.15, help="for each subject in a round")
    parser.add_argument("--compiles", type=int, default=2, help="rounds of the cold compile")
    parser.add_argument(
        "--peers", type=Path, default=HERE / ".peers", help="where they and the release are kept"
    )
    options = parser.parse_args()
    report(
        (table for name in options.only or parts for table in parts[name](options)), options.json
    )


if __name__ == "__main__":
    main()
