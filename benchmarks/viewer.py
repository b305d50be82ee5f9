"""What a log costs, and how quickly the window draws and seeks, on `logistics`.

Times are the process's CPU time. The window is SDL's dummy, unless there is a display.
"""

import os
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import mean, median

import pygame

from benchmarks.rows import Tables, parser_for, report
from epcaw_sim.cli.options import start_episode
from epcaw_sim.render.controls import Controls
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.render.window import Window, has_display
from epcaw_sim.replay.reader import read_log
from epcaw_sim.replay.writer import run_logged

PICTURES, SEEKS, PAUSE = 600, 200, 2.0  # the pause is in seconds


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def episode(team: str, seed: int, log: Path | None, *keys: str) -> float:
    return seconds(partial(run_logged, *start_episode("logistics", team, seed, list(keys)), log))


def logging_cost(team: str, seeds: int, log: Path) -> dict[str, float]:
    episode(team, 0, log)  # loads the compiled code
    pairs, sizes = [], []
    for seed in range(seeds):
        pairs.append((episode(team, seed, log), episode(team, seed, None)))
        sizes.append(log.stat().st_size / 1000)
    return {
        "largest_kb": max(sizes),
        "added_seconds": median(logged - plain for logged, plain in pairs),
        "added_percent": median(100 * (logged / plain - 1) for logged, plain in pairs),
    }


def drawing(log: Path) -> dict[str, float]:
    viewer, surface = Viewer([read_log(log).frames]), pygame.Surface(SIZE)
    viewer.speed = 60  # a new step in every picture, so that little is cached
    times = []
    for _ in range(PICTURES):
        viewer.tick(1 / 60)
        times.append(seconds(partial(viewer.draw, surface)))
    return {"frames_a_second": 1 / mean(times)}


def pausing(log: Path) -> dict[str, float]:
    if not has_display():
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    viewer = Viewer([read_log(log).frames])
    viewer.seek(500)
    with closing(Window()) as window:
        window.refresh(controls := Controls(viewer), 60)
        end = time.monotonic() + PAUSE
        used = seconds(partial(window.run, controls, lambda: time.monotonic() > end))
    return {"paused_share": used / PAUSE}


def seeking(log: Path) -> dict[str, float]:
    opening = seconds(partial(read_log, log))
    viewer, surface = Viewer([read_log(log).frames]), pygame.Surface(SIZE)
    times = []
    for step in random.Random(0).choices(range(viewer.last), k=SEEKS):
        times.append(seconds(partial(viewer.seek, step)) + seconds(partial(viewer.draw, surface)))
    return {
        "steps": viewer.last,
        "opening_seconds": opening,
        "median_seek_ms": 1000 * median(times),
        "longest_seek_ms": 1000 * max(times),
    }


def tables(seeds: int, steps: int) -> Tables:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "episode.jsonl.gz")
        yield "logs", {f"`{team}`": logging_cost(team, seeds, log) for team in ("solo", "epcaw")}
        yield "window", {"epcaw": drawing(log) | pausing(log)}
        episode("epcaw", 0, log, f"steps={steps}")
        yield "seeking", {"epcaw": seeking(log)}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--seeds", type=int, default=7, help="each played with a log and without")
    parser.add_argument("--steps", type=int, default=10_000, help="of the log in which it seeks")
    options = parser.parse_args()
    report(tables(options.seeds, options.steps), options.json)


if __name__ == "__main__":
    main()
