"""What keys and the mouse do, with no window."""

import threading
from contextlib import closing

import numpy as np
import pygame
import pytest

from epcaw_sim.cli.options import start_episode
from epcaw_sim.core.events import PlanEnded
from epcaw_sim.render.driving import DrivenTeam, take_the_wheel
from epcaw_sim.render.feed import Feed
from epcaw_sim.render.scene import Layer
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.live import go_live
from epcaw_sim.replay.reader import read_log


@pytest.fixture
def shown(screen, logged):
    return screen(logged("logistics", "epcaw"))


def test_time_can_be_paused_stepped_and_sped_up(shown):
    viewer = shown.viewer
    viewer.tick(1)
    assert shown.press("right", "right", "right", "left").viewer.step == 2
    shown.press("space").viewer.tick(1)
    assert viewer.step == 2 + 8
    shown.press("up").viewer.tick(1)
    assert viewer.step == 2 + 8 + 15
    assert "step 1000 of 1000" in shown.press("end", "right").words
    assert (shown.press("space").viewer.step, viewer.paused) == (0, False)
    assert shown.press("home", "left").viewer.step == 0


def test_the_timeline_can_be_dragged_and_past_its_ends(shown):
    line = shown.viewer.timeline
    assert shown.drag(line.midleft, (line.centerx, 5)).viewer.step == pytest.approx(500, abs=1)
    assert shown.drag(line.center, (9000, 0)).viewer.step == 1000
    assert shown.send(pygame.MOUSEMOTION, pos=line.midleft).viewer.step == 1000


def test_n_visits_every_failed_plan_and_p_goes_back(shown):
    viewer, visited = shown.viewer, []
    for _ in viewer.panes[0].event_index.failures:
        viewer.next_failure(1)
        visited.append(viewer.look.failure)
    events = viewer.panes[0].frame_store.events
    failed = [e for e in events if isinstance(e, PlanEnded) and not e.verdict.success]
    assert [event for event in visited if isinstance(event, PlanEnded)] == failed != []
    assert shown.press("n", "p").viewer.look.failure is visited[-2]


def test_two_keys_lead_from_a_failure_to_the_belief_that_caused_it(screen, logged):
    shown = screen(logged("red-item", "solo")).press("n")
    verdict = shown.viewer.look.failure.verdict
    assert "it was in West" in shown.words
    assert f"Chance that red is in East: as stated {verdict.stated:.0%}" in shown.words
    assert shown.press("c").viewer.step == verdict.committed + 1
    assert f"Robot {verdict.robot} believes East" in shown.words


def test_a_click_or_tab_sees_through_a_robots_eyes(screen, logged):
    shown = screen(logged("red-item", "solo"))
    assert "Robot 2 believes West" in shown.click(shown.place_of("2").center).words
    assert "Robot 0 believes East" in shown.press("tab").words
    assert "Robot 2 believes" in shown.press("shift tab").words
    assert "Where is green?" in shown.press("]").words
    assert "Robot 0 believes East" in shown.press("f").words
    assert shown.click(shown.place_of("The ledger says").center).viewer.look.layer is Layer.LEDGER


def test_zoom_keeps_the_cell_under_the_pointer_and_a_drag_pans(screen, large_log):
    shown = screen(large_log)
    pane, viewport = shown.viewer.panes[0], shown.viewer.viewport
    point = (pane.map_room.centerx + 150, pane.map_room.centery)

    def under():
        view = viewport.project(pane.frame_store.header, pane.map_room)
        return (np.array(point) - (view.left, view.top)) / view.cell, view.cell

    whole, (before, small) = shown.pixels, under()
    shown.send(pygame.MOUSEMOTION, pos=point).send(pygame.MOUSEWHEEL, y=7)
    after, large = under()
    assert large > 8 * small and after == pytest.approx(before, abs=1)
    shown.drag(point, (point[0] - 10 * large, point[1]))
    assert under()[0] - after == pytest.approx((10, 0), abs=0.1)
    assert shown.press("l").viewer.look.robot is None and under()[0][0] > after[0] + 11
    assert shown.press("0").pixels == whole


def test_a_zoomed_view_keeps_up_with_its_robot(screen, large_log):
    shown = screen(large_log).at(120)
    viewer, pane = shown.viewer, shown.viewer.panes[0]
    robot = int(np.argmax(pane.frame_store.frame(120).robots["item"]))
    viewer.choose(robot)
    shown.at(0).press(*"+" * 12).viewer.centre()
    start = (viewer.viewport.x, viewer.viewport.y)
    shown.press("space")
    while viewer.step < 120:
        viewer.tick(0.5)
        assert pane.map_room.colliderect(shown.draw().viewer.panes[0].warehouse.robots[robot])
    assert (viewer.viewport.x, viewer.viewport.y) != start


def test_the_keys_are_listed_on_a_question_mark_and_escape_closes_that_first(shown):
    assert "next or previous failure" in shown.press("?").words
    assert not shown.press("escape").controls.quit and "Where is" in shown.words
    assert shown.press("escape").controls.quit


def test_only_logs_of_one_seed_play_side_by_side(command, logged, tmp_path):
    logs = [logged("tiny", "solo", seed=seed) for seed in (0, 1)]
    refused = command("replay", *logs, "--save", tmp_path / "a.png")
    assert refused.code == 2 and "share a map and a seed" in refused.err


def test_the_shorter_of_two_logs_stays_on_its_last_step(screen, logged):
    shown = screen(logged("tiny", "solo", "steps=20"), logged("tiny", "epcaw")).press("end", "tab")
    assert shown.viewer.step == 200 and shown.viewer.scene.step == 20


def driving(screen, team):
    simulation, players = start_episode("red-item", team, 0, None)
    driven = DrivenTeam(players)
    frame_store, frames = go_live(simulation, driven, log=None)
    shown = screen(Viewer([frame_store]))
    take_the_wheel(shown.controls, driven, frames)
    return simulation, shown.draw()


def test_an_order_is_delivered_by_the_players_keys_and_not_without_them(screen, next_key):
    for choose, delivered in ((next_key, 1), (lambda viewer: "space", 0)):
        simulation, shown = driving(screen, "epcaw")
        while not simulation.done:
            assert "The truth" not in shown.words
            shown.press(choose(shown.viewer))
        assert simulation.summary("")["on_time"] == delivered
        assert "The truth" in shown.words


def test_a_players_screen_does_not_depend_on_what_the_robot_cannot_know(screen, next_key):
    simulation, shown = driving(screen, "solo")
    event_index, robot = shown.viewer.panes[0].event_index, shown.viewer.look.robot
    while not event_index.failures:
        shown.press(next_key(shown.viewer))
    assert "the plan failed" in shown.words and "it was in" not in shown.words
    honest, frame = shown.pixels, shown.viewer.scene.frame
    frame.facts["truth"] = (frame.facts["truth"] + 1) % 2
    frame.posterior[:] = 50
    frame.bins["correct"] = 0
    event_index.frame_store.errors[-1] = (2.0, 2.0)
    others = np.arange(len(frame.beliefs)) != robot
    vars(frame)["beliefs"] = np.where(others[:, None], 7, frame.beliefs).astype(np.uint8)
    assert shown.press("1", "4", "tab", "p", "c").pixels == honest
    assert not simulation.done


def test_a_slow_team_never_holds_up_the_window_and_its_error_is_raised_there():
    simulation, team = start_episode("tiny", "solo", 0, None)
    decide, thought = team.decide, threading.Event()

    def slowly(views):
        thought.wait()
        return decide(views) if views.step < 5 else 1 / 0

    team.decide = slowly
    frame_store, frames = go_live(simulation, team, log=None)
    with closing(Feed(frame_store, frames)) as feed:
        feed.supply(0)
        assert len(frame_store) == 1
        thought.set()
        with pytest.raises(ZeroDivisionError):
            while True:
                feed.supply(0)
    assert len(frame_store) == 6


def test_leaving_a_live_episode_stops_it_and_finishes_its_log(tmp_path):
    simulation, team = start_episode("tiny", "solo", 0, ["steps=5000"])
    frame_store, frames = go_live(simulation, team, tmp_path / "a.gz")
    with closing(Feed(frame_store, frames)) as feed:
        while len(frame_store) < 20:
            feed.supply(0)
    assert 20 <= len(read_log(tmp_path / "a.gz").frames) == simulation.step_count + 1 < 300
