"""Remakes the sample logs and the pictures in the docs, with the command itself: `make samples`."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import epcaw_sim
from epcaw_sim.core.events import CouncilVoted
from epcaw_sim.render.content.accounts import Mark, card
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.scene import Layer, Look, Scene
from epcaw_sim.replay.reader import read_log

ROOT = Path(__file__).resolve().parent.parent
MOST_GIF_BYTES = 2_000_000
COMMANDS = (
    "run red-item --team solo --log replays/red-item-solo.jsonl.gz",
    "run red-item --team epcaw --log replays/red-item-epcaw.jsonl.gz",
    "run logistics --team solo --set steps=300 --log replays/logistics-solo.jsonl.gz",
    "run logistics --team epcaw --set steps=300 --log replays/logistics-epcaw.jsonl.gz",
    "tour --save docs/media/red-item.gif",
    "replay logistics-epcaw --step {vote} --save docs/media/viewer.png",
)


def telling_step() -> int:
    """One at which a witness has just put the robot in view right, where the ledger is wrong."""
    event_index = EventIndex(read_log("logistics-epcaw").frames)

    def merit(event: CouncilVoted) -> tuple[bool, bool, int, int]:
        scene = Scene(event_index, Look(), event.step)
        marks = card(scene, Layer.LEDGER).mark, card(scene, Layer.BELIEF).mark
        heard = event.vote.order == scene.row["order"] and bool(event.vote.witnesses)
        return marks == (Mark.WRONG, Mark.RIGHT), heard, len(event.vote.plans), event.step

    return max(event_index.votes, key=merit).step


def photograph_page() -> None:
    """At the cause of its first failure. It needs `chromium` on the PATH."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        epcaw_sim.load_replay("logistics-epcaw").show().save(page := Path(folder, "page.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1366, "height": 768})
        tab.goto(f"{page.as_uri()}#failure=0")
        tab.get_by_role("button", name="Go to its cause").click()
        tab.get_by_role("button", name="Back to the failure").wait_for()
        tab.screenshot(path=ROOT / "docs/media/page.png")


def main() -> None:
    for command in COMMANDS:
        words = command.format(vote=telling_step() if "{vote}" in command else None).split()
        print("epcaw", *words, flush=True)
        subprocess.run([sys.executable, "-m", "epcaw_sim", *words], cwd=ROOT, check=True)
    photograph_page()
    size = (ROOT / "docs/media/red-item.gif").stat().st_size
    if size >= MOST_GIF_BYTES:
        sys.exit(f"The README's GIF has grown to {size:,} bytes.")


if __name__ == "__main__":
    main()
