"""What a page costs to write and how smoothly Chromium plays it, and what a paused window uses.

python benchmarks/page.py [SCENARIO [ROBOTS]]

It plays 1,000 steps, and needs the extra `dev` and `chromium` on the PATH. Frames are timed by the
clock, so run it on an idle machine. The window is SDL's dummy, unless there is a display.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import epcaw_sim
from epcaw_sim.render.controls import Controls
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.render.window import Window, has_display
from epcaw_sim.replay.reader import read_log

FRAMES, SEEKS, PAUSE = 300, 50, 5.0  # the pause is in seconds
_FRAME_TIMES = """async frames => {
    const times = [];
    while (times.length <= frames) times.push(await new Promise(requestAnimationFrame));
    return times;
}"""
_SEEK_TIMES = """async steps => {
    const seek = document.querySelector('#seek'), times = [];
    for (const step of steps) {
        const start = performance.now();
        seek.value = step;
        seek.dispatchEvent(new Event('input', {bubbles: true}));
        await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
        times.push(performance.now() - start);
    }
    return times;
}"""


def cpu_seconds(tab: Page) -> float:
    """Of all the browser's processes."""
    processes = tab.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    return sum(process["cpuTime"] for process in processes["processInfo"])


def playing(tab: Page, name: str, speed: str, zooms: int) -> None:
    for key in ("Home", "0", *"+" * zooms):
        tab.keyboard.press(key)
    tab.locator("#speed").select_option(label=speed)
    tab.locator("#play").click()
    before = cpu_seconds(tab)
    gaps = np.diff(tab.evaluate(_FRAME_TIMES, FRAMES))
    rate, slow = 1000 / gaps.mean(), np.percentile(gaps, 99)
    cost = 1000 * (cpu_seconds(tab) - before) / FRAMES
    print(f"{name} at {speed}: {rate:.0f} frames a second, 99% within {slow:.0f} ms", end="; ")
    print(f"each takes {cost:.1f} ms of CPU time")


def browsing(page: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, start = browser.new_page(viewport={"width": 1366, "height": 768}), time.monotonic()
        tab.goto(page.as_uri())
        tab.wait_for_selector(".place")
        print(f"opens in {time.monotonic() - start:.1f} s")
        playing(tab, "whole map", "8/s", 0)
        playing(tab, "whole map", "60/s", 0)
        playing(tab, "zoomed in", "60/s", 6)
        times = tab.evaluate(
            _SEEK_TIMES, np.random.default_rng(0).integers(1000, size=SEEKS).tolist()
        )
        print(f"a seek takes {np.median(times):.0f} ms, and at most {max(times):.0f} ms")


def pausing(log: Path) -> None:
    if not has_display():
        os.environ["SDL_VIDEODRIVER"] = "dummy"
    viewer = Viewer([read_log(log).frames])
    viewer.seek(500)
    with closing(Window()) as window:
        window.refresh(controls := Controls(viewer), 60)
        start, end = time.process_time(), time.monotonic() + PAUSE
        window.run(controls, lambda: time.monotonic() > end)
    print(f"a paused window uses {(time.process_time() - start) / PAUSE:.1%} of a core")


def main(scenario: str = "logistics", robots: str = "") -> None:
    keys = {"steps": 1000} | ({"robots.count": int(robots)} if robots else {})
    with tempfile.TemporaryDirectory() as folder:
        log, page = Path(folder, "episode.jsonl.gz"), Path(folder, "episode.html")
        replay = epcaw_sim.run(scenario, overrides=keys, log=log)
        start = time.process_time()
        replay.show().save(page)
        seconds, size = time.process_time() - start, page.stat().st_size / 1e6
        print(f"the page is {size:.2f} MB, and is written in {seconds:.1f} s of CPU time")
        browsing(page)
        pausing(log)


if __name__ == "__main__":
    main(*sys.argv[1:])
