import pickle
import tracemalloc
import weakref
from pathlib import Path

import numpy as np
import pygame
import pytest
from PIL import Image

import epcaw_sim
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.render import export
from epcaw_sim.render.screen import SIZE
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.reader import read_log

ROOT = Path(__file__).resolve().parents[2]
pytestmark = pytest.mark.usefixtures("no_display")


def expected(log, step):
    return np.asarray(export.picture(Viewer([read_log(log).frames]), step), int)


def test_watch_and_replay_save_the_same_png(command, tmp_path):
    log, live, replayed = (tmp_path / name for name in ("a.gz", "live.png", "replayed.PNG"))
    assert "1 of 1" in command("watch", "red-item", "--log", log, "--step", 9, "--save", live).out
    assert command("replay", log, "--step", 9, "--save", replayed).code == 0
    assert np.array_equal(Image.open(live), expected(log, 9))
    assert np.array_equal(Image.open(replayed), expected(log, 9))


def test_a_gif_has_a_picture_of_each_step(command, logged, tmp_path):
    log = logged("red-item", "epcaw")
    assert command("replay", log, "--step", 6, "--save", tmp_path / "a.gif").code == 0
    gif = Image.open(tmp_path / "a.gif")
    assert (gif.n_frames, gif.size, gif.info["loop"], gif.info["duration"]) == (7, SIZE, 0, 250)
    for step in (0, 3, 4, 6):
        gif.seek(step)
        assert (abs(np.asarray(gif.convert("RGB")) - expected(log, step)) > 40).mean() < 1e-3


def test_a_gif_can_begin_at_a_later_step(command, logged, tmp_path):
    log = logged("red-item", "epcaw")
    assert command("replay", log, "--from", 4, "--to", 5, "--save", tmp_path / "a.gif").code == 0
    gif = Image.open(tmp_path / "a.gif")
    assert gif.n_frames == 2
    assert (abs(np.asarray(gif.convert("RGB")) - expected(log, 4)) > 40).mean() < 1e-3


def test_an_mp4_plays_the_episode(command, logged, tmp_path, optional_module):
    ffmpeg, log = optional_module("imageio_ffmpeg"), logged("red-item", "epcaw")
    assert command("replay", log, "--step", 6, "--save", tmp_path / "a.mp4").code == 0
    about, *pictures = ffmpeg.read_frames(str(tmp_path / "a.mp4"))
    assert about["size"] == SIZE and len(pictures) >= 7
    shot = np.frombuffer(pictures[4], np.uint8).reshape(*SIZE[::-1], 3)
    assert abs(shot - expected(log, 4)).mean() < min(4, abs(shot - expected(log, 3)).mean())


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_a_long_video_does_not_hold_its_pictures(
    logged, tmp_path, monkeypatch, optional_module, name
):
    optional_module("imageio_ffmpeg" if name.endswith("mp4") else "PIL")
    viewer, alive, most = Viewer([read_log(logged("tiny", "solo")).frames]), [], []

    def picture(viewer, step):
        image = draw(viewer, step)
        alive.append(weakref.ref(image))
        most.append(sum(held() is not None for held in alive))
        return image

    draw = export.picture
    monkeypatch.setattr(export, "picture", picture)
    tracemalloc.start()
    export.save(viewer, tmp_path / name, range(26))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(most) == 26 and max(most) <= 3
    assert peak < 5 * 3 * SIZE[0] * SIZE[1]


@pytest.mark.parametrize(
    "words",
    [
        ("run", "--log", "none/a.gz"),
        ("run", "--log", "."),
        ("watch", "--save", "none/a.gif"),
        ("watch", "--save", "a.gif", "--log", "none/a.gz"),
        ("watch", "--save", "a.gif", "--log", "a.gif"),
        ("watch", "--save", "a.avi", "--log", "a.gz"),
        ("watch", "--save", "a.png", "--step", 9999),
        ("watch", "--save", "a.gif", "--play"),
        ("watch", "--log", "a.gz"),
        ("replay", "red-item-solo"),
        ("replay", "red-item-solo", "--save", "none/a.gif"),
    ],
)
def test_what_cannot_be_written_or_shown_is_refused_before_a_step(
    command, tmp_path, monkeypatch, words
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(Simulation, "step")
    refused = command(*words)
    assert (refused.code, refused.out, refused.err.count("\n")) == (2, "", 1)
    assert list(tmp_path.iterdir()) == []


def test_with_no_display_the_tour_says_so_and_saves_a_page_and_a_small_gif(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(Simulation, "reset")
    toured = command("tour")
    assert toured.code == 0 and "no display" in toured.err and "episode.gif" in toured.err
    assert f"Open {(tmp_path / 'episode.html').as_uri()} in a browser" in toured.err
    assert "<title>The ledger says that red" in (tmp_path / "episode.html").read_text("utf-8")
    for gif in (tmp_path / "episode.gif", ROOT / "docs/media/red-item.gif"):
        assert gif.stat().st_size < 2_000_000 and Image.open(gif).n_frames > 20


def played(mode, steps):
    env, team = epcaw_sim.parallel_env("red-item", mode), epcaw_sim.make_team("epcaw")
    env.reset(seed=0)
    for _ in range(steps):
        env.step(env.actions_from(team))
    return env


def test_rgb_array_is_the_viewers_picture(logged):
    shot = played("rgb_array", 40).render()
    assert shot.dtype == np.uint8
    assert np.array_equal(shot, expected(logged("red-item", "epcaw"), 40))


def test_ansi_puts_robots_on_the_map_and_beliefs_beside_the_truth():
    env = played("ansi", 3)
    lines, width = env.render().splitlines(), env._simulation.scenario.floor.width
    for robot, cell in enumerate(env._simulation.state.world.robots[0]["cell"]):
        assert lines[1 + cell // width][cell % width] == str(robot)
    assert any("ledger East; belief East" in line and "truth West" in line for line in lines)


@pytest.mark.parametrize("make", [epcaw_sim.parallel_env, epcaw_sim.env])
@pytest.mark.parametrize("mode", ["rgb_array", "ansi"])
def test_an_environment_can_render_be_pickled_and_go_on(make, mode):
    env = make("tiny", mode)
    env.reset(seed=0)
    before, copy = env.render(), pickle.loads(pickle.dumps(env))
    pygame.quit()  # as another library might
    for each in (env, copy):
        each.unwrapped.step({"robot_0": 5, "robot_1": 2})
    assert np.array_equal(env.render(), copy.render())
    assert not np.array_equal(env.render(), before)


def test_human_mode_needs_a_display():
    with pytest.raises(epcaw_sim.InputError, match="no display"):
        played("human", 0)


def test_render_with_no_mode_warns():
    with pytest.warns(UserWarning, match="no render_mode"):
        assert played(None, 0).render() is None
