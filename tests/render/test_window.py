"""The real window, on a virtual screen, driven by real keys and a real pointer.

Each check waits until the window shows, pixel for pixel, what a viewer with no window shows after
the same input. With EPCAW_SHOTS set to a folder, the screenshots are kept there.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

import pygame
import pytest
from PIL import Image, ImageGrab

import epcaw_sim
from epcaw_sim.cli.options import start_episode
from epcaw_sim.cli.watch import TOUR_SEED
from epcaw_sim.render.driving import DrivenTeam, take_the_wheel
from epcaw_sim.render.opening import opening
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.live import go_live

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 180  # seconds, which is enough to compile on a slow machine
X_NAMES = {"+": "plus", "?": "question", "space": "space"}


@pytest.fixture(scope="module")
def display(optional_program):
    optional_program("xdotool")
    words = ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen([optional_program("Xvfb"), *words], stdout=subprocess.PIPE) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


class RealWindow:
    def __init__(self, display, words):
        self._display, self.size = display, SIZE
        self._env = {**os.environ, "DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
        command = [sys.executable, "-m", "epcaw_sim", *map(str, words)]
        self.process = subprocess.Popen(command, cwd=ROOT, env=self._env)

    def open(self):
        search = ("search", "--onlyvisible", "--pid", self.process.pid)
        self.until(lambda: self.x(*search))
        self._id = self.x(*search)
        self.x("windowmove", self._id, 0, 0, "windowfocus", "--sync", self._id)

    def x(self, *words):
        done = subprocess.run(["xdotool", *map(str, words)], env=self._env, capture_output=True)
        return done.stdout.decode().strip()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert self.process.poll() is None and time.monotonic() < deadline
            time.sleep(0.03)

    def press(self, *names):
        self.x("key", *(X_NAMES.get(n, n if len(n) == 1 else n.title()) for n in names))

    def drag(self, start, end):
        self.x("mousemove", *start, "mousedown", 1, "mousemove", *end, "mouseup", 1)

    def resize(self, size):
        self.size = size
        self.x("windowsize", self._id, *size)

    def shows(self, model, name=None, box=None):
        wanted = Image.frombytes("RGB", model.surface.get_size(), model.pixels)
        wanted = wanted.crop(box or (0, 0, *self.size)).tobytes()
        self.until(lambda: self._grab(box).tobytes() == wanted)
        assert model.faults() == []
        if name and "EPCAW_SHOTS" in os.environ:
            self._grab().save(Path(os.environ["EPCAW_SHOTS"], f"{name}.png"))

    def _grab(self, box=None):
        return ImageGrab.grab(box or (0, 0, *self.size), xdisplay=self._display)

    def quits(self):
        self.press("q")
        return self.process.wait(PATIENCE) == 0


@pytest.fixture
def window(display):
    opened = []

    def start(*words):
        opened.append(RealWindow(display, words))
        opened[-1].open()
        return opened[-1]

    yield start
    for each in opened:
        each.process.kill()
        each.process.wait()


def both(real, model, *keys, name=None):
    real.press(*keys)
    real.shows(model.press(*keys), name)


def test_a_live_episode_is_stepped_through_the_vote(window, screen, logged):
    model = screen(logged("red-item", "epcaw"))
    vote = model.viewer.panes[0].event_index.votes[0].step
    real = window("watch", "red-item", "--step", vote - 1)
    real.shows(model.at(vote - 1), "red-item-before-the-vote")
    both(real, model, "right", name="red-item-after-the-vote")
    both(real, model, "?", name="keys")
    real.press("escape", "up", "up", "up", "space")
    model.press("escape", "up", "up", "up")
    real.shows(model.at(model.viewer.last))
    assert real.quits()


def test_a_log_is_explored_by_keys_and_mouse_and_resized(window, screen, logged):
    log = logged("logistics", "epcaw")
    real, model = window("replay", log, "--step", 0), screen(log)
    real.shows(model)
    line = model.viewer.timeline
    for each in (real, model):
        each.drag(line.midleft, line.center)
    real.shows(model)
    robot = model.viewer.panes[0].warehouse.robots[5].center
    for each in (real, model):
        each.drag(robot, robot)
    real.shows(model)
    assert "Robot 5 believes" in model.words
    both(real, model, "n", "c", "4", name="logistics")
    real.resize((1100, 700))
    smaller = screen(model.viewer, size=(1100, 700))
    real.shows(smaller.at(model.viewer.look.failure.verdict.committed + 1), "logistics-resized")
    assert real.quits()


def test_a_large_map_is_zoomed_and_panned(window, screen, large_log):
    real, model = window("replay", large_log, "--step", 100), screen(large_log).at(100)
    real.shows(model, "large")
    point = model.viewer.panes[0].warehouse.robots[model.viewer.scene.robot].center
    real.x("mousemove", *point, "click", "--repeat", 6, "--delay", 20, 4)
    model.send(pygame.MOUSEMOTION, pos=point)
    for _ in range(6):
        model.send(pygame.MOUSEWHEEL, y=1)
    real.shows(model)
    for each in (real, model):
        each.drag((500, 300), (440, 340))
    real.shows(model, "large-zoomed")
    assert real.quits()


def test_an_order_is_played_through(window, screen, next_key, tmp_path):
    real = window("watch", "red-item", "--play", "--log", tmp_path / "played.gz")
    simulation, team = start_episode("red-item", "epcaw", 0, None)
    frame_store, frames = go_live(simulation, driven := DrivenTeam(team), log=None)
    model, keys = screen(Viewer([frame_store])), []
    take_the_wheel(model.controls, driven, frames)
    real.shows(model.draw(), "play")
    while not simulation.done:
        keys.append(next_key(model.viewer))
        model.press(keys[-1])
    real.press(*keys)
    real.shows(model)
    assert real.quits()
    summary = epcaw_sim.load_replay(tmp_path / "played.gz").summary
    assert (summary["team"], summary["on_time"]) == ("epcaw+human", 1)


def test_the_tour_opens_on_the_samples_and_goes_on_to_a_live_episode(window, screen, logged):
    real, title = window("tour"), (0, 0, 900, 36)
    real.shows(screen(opening()), "tour", title)
    real.press("return")
    real.shows(screen(logged("logistics", "epcaw", seed=TOUR_SEED)), "tour-live", title)
    assert real.quits()
