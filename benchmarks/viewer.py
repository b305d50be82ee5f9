"""What a log costs, and how quickly the viewer draws and seeks. Times are process CPU time.

python benchmarks/viewer.py [SCENARIO]
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean, median

import pygame

from epcaw_sim.cli.options import start_episode
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.reader import read_log
from epcaw_sim.replay.writer import run_logged

PAIRS, PICTURES, SEEKS, LONG = 7, 600, 200, 10_000


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def episode(scenario: str, team: str, seed: int, log: Path | None, *keys: str) -> float:
    return seconds(partial(run_logged, *start_episode(scenario, team, seed, list(keys)), log))


def logging_cost(scenario: str, team: str, log: Path) -> None:
    episode(scenario, team, 0, log)  # loads the compiled code
    added, sizes = [], []
    for seed in range(PAIRS):
        added.append(episode(scenario, team, seed, log) / episode(scenario, team, seed, None) - 1)
        sizes.append(log.stat().st_size / 1000)
    print(f"log of {team}: at most {max(sizes):.0f} kB, adds {median(added):.0%} to the time")


def drawing(log: Path) -> None:
    viewer, surface = Viewer([read_log(log).frames]), pygame.Surface(SIZE)
    viewer.speed = 60  # a new step in every picture, so that little is cached
    times = []
    for _ in range(PICTURES):
        viewer.tick(1 / 60)
        times.append(seconds(partial(viewer.draw, surface)))
    slow = 1000 * sorted(times)[PICTURES * 99 // 100]
    print(f"drawing: {1 / mean(times):.0f} frames a second; 99% of frames within {slow:.1f} ms")


def seeking(log: Path) -> None:
    opening = seconds(partial(read_log, log))
    viewer, surface = Viewer([read_log(log).frames]), pygame.Surface(SIZE)
    times = []
    for step in random.Random(0).choices(range(viewer.last), k=SEEKS):
        times.append(seconds(partial(viewer.seek, step)) + seconds(partial(viewer.draw, surface)))
    typical, worst = 1000 * median(times), 1000 * max(times)
    print(f"{viewer.last:,} steps: opens in {opening:.2f} s", end="; ")
    print(f"a seek and its picture take {typical:.0f} ms, and at most {worst:.0f} ms")


def main(scenario: str = "logistics") -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "episode.jsonl.gz")
        for team in ("solo", "epcaw"):
            logging_cost(scenario, team, log)
        drawing(log)
        episode(scenario, "epcaw", 0, log, f"steps={LONG}")
        seeking(log)


if __name__ == "__main__":
    main(*sys.argv[1:])
