"""What a page of 1,000 steps under `epcaw` costs to write, and how smoothly Chromium plays it.

It needs the extra `dev`, and `chromium` on the PATH. Frames are timed by the clock, so run it on an
idle machine.
"""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import epcaw_sim
from benchmarks.rows import Tables, parser_for, report

STEPS, FRAMES = 1000, 300
_FRAME_TIMES = """async frames => {
    const times = [];
    while (times.length <= frames) times.push(await new Promise(requestAnimationFrame));
    return times;
}"""


def cpu_seconds(tab: Page) -> float:
    """Of all the browser's processes."""
    processes = tab.context.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    return sum(process["cpuTime"] for process in processes["processInfo"])


def playing(tab: Page) -> dict[str, float]:
    """The whole map, with a new step in every frame."""
    tab.locator("#speed").select_option(label="60/s")
    for key in ("Home", "0"):
        tab.keyboard.press(key)
    tab.locator("#play").click()
    before = cpu_seconds(tab)
    gaps = np.diff(tab.evaluate(_FRAME_TIMES, FRAMES))
    return {
        "frames_a_second": 1000 / gaps.mean(),
        "slow_frame_ms": np.percentile(gaps, 99),
        "frame_cpu_ms": 1000 * (cpu_seconds(tab) - before) / FRAMES,
    }


def browsing(page: Path) -> dict[str, float]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab, start = browser.new_page(viewport={"width": 1366, "height": 768}), time.monotonic()
        tab.goto(page.as_uri())
        tab.wait_for_selector(".place")
        return {"opening_seconds": time.monotonic() - start} | playing(tab)


def tables(scenario: str, robots: int | None) -> Tables:
    keys = {"steps": STEPS} | ({"robots.count": robots} if robots else {})
    with tempfile.TemporaryDirectory() as folder:
        log, page = Path(folder, "episode.jsonl.gz"), Path(folder, "episode.html")
        replay = epcaw_sim.run(scenario, overrides=keys, log=log)
        start = time.process_time()
        replay.show().save(page)
        row = {
            "writing_seconds": time.process_time() - start,
            "megabytes": page.stat().st_size / 1e6,
        }
        yield "page", {"epcaw": row | browsing(page)}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("scenario", nargs="?", default="logistics")
    parser.add_argument("--robots", type=int)
    options = parser.parse_args()
    report(tables(options.scenario, options.robots), options.json)


if __name__ == "__main__":
    main()
