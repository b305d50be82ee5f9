"""What a newcomer must not be led to misread."""

import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace

import pygame
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

import epcaw_sim
from epcaw_sim.cli import warm_up
from epcaw_sim.cli.options import start_episode
from epcaw_sim.cli.watch import TOUR_SEED
from epcaw_sim.core import events
from epcaw_sim.core.decision import Vote
from epcaw_sim.core.plans import Plan
from epcaw_sim.jit.progress import CompileProgress
from epcaw_sim.render import canvas, fonts, theme
from epcaw_sim.render.content.cause import failure_to_explain, robot_of
from epcaw_sim.render.content.council import vote_table
from epcaw_sim.render.content.headings import score
from epcaw_sim.render.controls import Controls
from epcaw_sim.render.driving import DrivenTeam, take_the_wheel
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.opening import opening
from epcaw_sim.render.scene import Look, Scene
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.render.window import Window
from epcaw_sim.replay.live import go_live
from epcaw_sim.replay.reader import read_log

LAPTOP = (1280, 729)  # the window on a screen of 1366 × 768


@pytest.fixture(scope="module")
def index(logged):
    return EventIndex(read_log(logged("logistics", "epcaw")).frames)


def test_no_step_of_the_opening_has_the_red_item_in_east(screen):
    shown = screen(opening())
    said = [shown.at(step).words for step in range(shown.viewer.steps + 1)]
    assert not [words for words in said if "The truth East" in words]
    assert "The truth West" in said[-1] and "The truth shipped" in said[-1]
    assert "0 of 1" not in said[20] and "1 of 1" in said[-1]


def test_an_item_that_is_back_on_a_rack_is_said_to_be_restocked(screen):
    assert "red has been restocked" in screen("red-item-epcaw").press("end").words


def test_the_tours_live_episode_opens_on_deliveries_and_is_no_better_than_usual(logged, index):
    log = read_log(logged("logistics", "epcaw", seed=TOUR_SEED))
    toured = EventIndex(log.frames)
    assert not [
        e for e in toured.failures if e.step < 200 and robot_of(e) == toured.spotlight(e.step - 1)
    ]
    assert log.summary["success"] < 0.9


def test_the_view_leaves_an_order_whose_plans_keep_failing(index):
    first, second, *later = (e for e in index.failures if robot_of(e) == 4 and e.step < 75)
    assert index.spotlight(first.step) == index.spotlight(second.step) == 4
    assert index.spotlight(later[-1].step - 1) != 4


@pytest.mark.parametrize("episode", [("logistics", "epcaw"), ("hard", "careful", "steps=200")])
def test_the_score_counts_only_orders_that_have_ended(logged, episode):
    replay, on_time, ended = epcaw_sim.load_replay(logged(*episode)), 0, 0
    for before, frame in zip(replay, list(replay)[1:], strict=False):
        for event in frame.events:
            if isinstance(event, events.ItemHandled | events.DeadlineMissed):
                due = before.robots["deadline"][event.robot]
                outcome = getattr(event, "outcome", "missed")
                counts = frame.step <= due <= replay.header.steps
                on_time += counts and outcome == "delivered"
                ended += counts and outcome in ("delivered", "missed", "rejected")
        said = score(replay.header, frame)[0]
        assert f"{on_time} of {ended} " in said if ended else said == "no order has ended"
    assert (on_time, ended) == (replay.summary["on_time"], replay.summary["orders"])


def test_the_failure_explained_is_recent_and_among_the_events_beside_it(screen, index):
    for robot in (None, 0, 4):
        scenes = [Scene(index, Look(robot=robot), step) for step in range(0, 1000, 9)]
        explained = [(scene.step, e) for scene in scenes if (e := failure_to_explain(scene))]
        assert explained and all(0 <= step - event.step < 50 for step, event in explained)
        assert all(robot in (None, robot_of(event)) for _, event in explained)
    shown = screen(Viewer([index.frame_store])).press("n")
    assert "at step 38" in shown.words and "at step 38" not in shown.at(398).words


def test_a_failure_says_if_its_plan_was_miscalibrated_and_what_would_have_saved_it(screen):
    shown = screen("red-item-solo").press("n")
    verdict = shown.viewer.look.failure.verdict
    assert verdict.miscalibrated and "Overconfidence miscalibrated" in shown.words
    assert "What would have saved it: judging its own evidence rightly." in shown.words
    assert f"misjudgement {verdict.lost_to_misjudgement:.2f}" in shown.words
    assert shown.at(verdict.step + 9).press("f", "c").viewer.step == verdict.committed + 1


def test_a_plan_that_succeeds_is_still_told_of_if_it_was_miscalibrated(screen, logged):
    index = EventIndex(read_log(logged("logistics", "solo")).frames)
    endings = (event for ends in index.endings.values() for event in ends)
    event = next(e for e in endings if e.verdict.success and e.verdict.miscalibrated)
    shown = screen(Viewer([index.frame_store]))
    shown.viewer.choose(event.verdict.robot)
    assert "succeeded, though it was miscalibrated" in shown.at(event.step).words


def test_no_two_plans_of_a_vote_share_a_label_at_any_length(index):
    twins = (Plan(0, 0, 0, 1, 0.5), Plan(0, 0, 0, 1, 0.5), Plan(0, 2, 0, 1, 0.5))
    vote = Vote(0, (0,), twins, ((0.5,),) * 3, (), (), 0)
    for event in (*index.votes, events.CouncilVoted(1, vote)):
        rows = vote_table(index, event).rows
        assert all(
            len(set(each)) == len(rows) for each in zip(*(row.labels for row in rows), strict=True)
        )


def test_the_council_says_when_the_team_states_other_than_it_scored(screen, index):
    event, declared = index.votes[0], index.plans[4][0].plan
    scores = event.vote.scores[event.vote.winner]
    words = screen(Viewer([index.frame_store])).at(event.step).words
    both = f"Scored {sum(scores) / len(scores):.0%}, but stated as {declared.probability:.0%}"
    assert f"{both}: the team corrects for overconfidence." in words
    won = replace(event.vote.plans[event.vote.winner], probability=declared.probability)
    agreed = replace(event.vote, plans=(won,) * len(event.vote.plans))
    assert not vote_table(index, replace(event, vote=agreed)).correction


def test_zooming_and_seeking_keep_each_sides_robot_in_sight_until_the_user_pans(screen, logged):
    shown = screen(*(logged("logistics", team, "steps=170") for team in ("solo", "epcaw")))
    for step in range(0, 170, 13):
        for pane in shown.at(step).press("+").viewer.panes:
            robot = pane.warehouse.robots[pane.event_index.spotlight(step)]
            assert pane.map_room.collidepoint(robot.center)
    shown.viewer.choose(4)
    assert any(f"robot 4 {arrow}" in shown.at(11).press(*"h" * 12).words for arrow in "→↘↗")


def test_side_by_side_on_a_laptop_robots_have_numbers_and_the_timeline_has_names(screen):
    shown = screen("logistics-solo", "logistics-epcaw", size=LAPTOP)
    for pane in shown.viewer.panes:
        on_map = {text.words for text in shown.texts if pane.map_room.contains(text.ink)}
        assert on_map >= set("01234567")
    line = shown.viewer.timeline
    beside = {t.words: t.ink.centery for t in shown.texts if line.top <= t.ink.top <= line.bottom}
    assert beside["solo"] < line.centery < beside["epcaw"]


def driving(screen, scenario, team):
    simulation, players = start_episode(scenario, team, 0, ["steps=100"])
    frame_store, frames = go_live(simulation, driven := DrivenTeam(players), log=None)
    shown = screen(Viewer([frame_store]))
    take_the_wheel(shown.controls, driven, frames)
    return shown.draw()


@pytest.mark.parametrize("scenario", ["red-item", "logistics"])
def test_no_label_hides_the_end_of_a_drivers_route(screen, next_key, scenario):
    shown, seen = driving(screen, scenario, "solo"), 0
    pane = shown.viewer.panes[0]
    while len(leg := pane.warehouse._routes.legs(shown.viewer.scene)[0]) > 2:
        view = pane.viewport.project(pane.frame_store.header, pane.map_room)
        end = view.square(leg[-1], 1)
        if end.collidelist(pane.warehouse.robots) < 0:
            assert shown.surface.get_at(end.topleft)[:3] == pytest.approx(theme.TEXT, abs=8)
            seen += 1
        shown.press(next_key(shown.viewer))
    assert seen > 3


def test_each_of_a_drivers_failed_picks_leaves_an_event(screen, next_key):
    shown = driving(screen, "red-item", "epcaw")
    assert "it is not beside its item's rack" in shown.press("return").words
    while "picked up red" not in shown.words:
        shown.press(next_key(shown.viewer))
    assert "tried to hand in red, but this is not its dock" in shown.press("return").words
    shown = driving(screen, "red-item", "solo")
    while (key := next_key(shown.viewer)) != "return":
        shown.press(key)
    assert "reached for red, and the rack was empty" in shown.press(key).words


def font_with_a_solid(character, path):
    pen, builder = TTGlyphPen(None), FontBuilder(1000)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (1000, 800), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder.setupGlyphOrder([".notdef", "solid"])
    builder.setupCharacterMap({ord(character): "solid"})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "solid": pen.glyph()})
    builder.setupHorizontalMetrics(dict.fromkeys([".notdef", "solid"], (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Solid", "styleName": "Regular"})
    builder.save(path)
    return str(path)


def test_japanese_and_chinese_take_a_systems_font_or_else_are_spelled_out(monkeypatch, tmp_path):
    (tmp_path / "broken.ttf").write_text("not a font")
    found = [str(tmp_path / "broken.ttf"), font_with_a_solid("箱", tmp_path / "solid.ttf")]
    monkeypatch.setattr(fonts, "system_fonts", lambda: found)
    monkeypatch.setattr(fonts, "_font_for", fonts._font_for.__wrapped__)

    def ink(text):
        picture = canvas._rendered.__wrapped__(text, canvas.Font(40), theme.TEXT)
        return pygame.mask.from_surface(picture).count()

    assert ink("a箱") - ink("a") == pytest.approx(40 * 32, rel=0.1)
    assert ink("ねじ") == ink("neji") > 0


def test_a_paused_window_draws_only_when_something_happens(screen, monkeypatch):
    controls, drawn = Controls(screen("red-item-solo").viewer), []
    monkeypatch.setattr(controls, "draw", drawn.append)

    def pictures(window, frames):
        turns, before = iter(range(frames, -1, -1)), len(drawn)
        window.run(controls, lambda: not next(turns))
        return len(drawn) - before

    with closing(Window()) as window:
        pictures(window, 3)
        assert pictures(window, 5) == 0
        key = {"key": pygame.K_SPACE, "mod": 0, "window": window._window}
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key))
        assert pictures(window, 6) == 5


@pytest.mark.parametrize("compiles", [False, True])
def test_the_tour_says_that_it_compiles_only_if_it_does(monkeypatch, capsys, compiles):
    with CompileProgress(["the world"], 1, 1):
        said = capsys.readouterr().err if compiles else ""
    child, start = (
        [sys.executable, "-c", f"import sys; sys.stderr.write({said!r})"],
        subprocess.Popen,
    )
    monkeypatch.setattr(subprocess, "Popen", lambda _, **options: start(child, **options))
    with closing(warm_up.WarmUp()) as warming:
        while not warming.done:
            time.sleep(0.01)
    assert ("compiling" in warming.status) == compiles
