"""What the screen shows."""

import re
from dataclasses import replace
from itertools import combinations, pairwise
from statistics import pstdev

import numpy as np
import pygame
import pytest

from epcaw_sim.cli.options import start_episode
from epcaw_sim.core.events import PlanEnded, RulesLearned
from epcaw_sim.core.floor import Terrain
from epcaw_sim.core.verdicts import Verdict
from epcaw_sim.render import theme
from epcaw_sim.render.icons import icon
from epcaw_sim.render.opening import opening
from epcaw_sim.render.scene import Layer
from epcaw_sim.render.screen import SIZE, SMALLEST
from epcaw_sim.render.sentences import sentence
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.live import go_live

LOGISTICS = ("logistics", "epcaw")


def shade(shown, zone):
    """The commonest colour in a zone."""
    pane, header = shown.viewer.panes[0], shown.viewer.scene.header
    view = shown.viewer.viewport.project(header, pane.map_room)
    cells = np.flatnonzero(np.array(header.cell_zones) == header.zones.index(zone))
    colours = [tuple(shown.surface.get_at(view.square(cell, 1).topleft))[:3] for cell in cells]
    return max(set(colours), key=colours.count)


def test_the_ledger_says_east_the_truth_is_west_and_the_vote_moves_the_belief(screen, logged):
    shown = screen(logged("red-item", "epcaw"))
    vote = shown.viewer.panes[0].event_index.votes[0].step
    for step, believed, other in ((vote - 1, "East", "West"), (vote, "West", "East")):
        shown.at(step)
        assert "The ledger says East" in shown.words and "The truth West" in shown.words
        assert f"believes {believed}" in shown.words
        assert shade(shown, believed)[2] > shade(shown, other)[2] + 50
        assert shown.place_of("truth").centerx < shown.place_of("ledger").centerx
    assert "Heard robot 2 on red." in shown.words


def test_each_layer_shades_the_zone_that_it_names(screen, logged):
    shown = screen(logged("red-item", "solo"))
    for key, zone, other in zip(
        "1234", ("West", "East", "East", "West"), ("East", "West", "West", "East"), strict=True
    ):
        shown.press(key)
        assert shade(shown, zone) != theme.FLOOR == shade(shown, other)


@pytest.mark.parametrize("size", [SIZE, SMALLEST, (1900, 1050)])
@pytest.mark.parametrize("name", ["red-item", "logistics", "large", "pair", "opening"])
def test_no_text_overlaps_or_is_cut_off(screen, logged, request, name, size):
    sources = {
        "red-item": lambda: [logged("red-item", "solo")],
        "logistics": lambda: [logged(*LOGISTICS)],
        "large": lambda: [request.getfixturevalue("large_log")],
        "pair": lambda: [logged("logistics", team, "steps=170") for team in ("solo", "epcaw")],
        "opening": lambda: [opening()],
    }
    shown = screen(*sources[name](), size=size)
    for turn, step in enumerate(np.linspace(0, shown.viewer.last, 12).astype(int)):
        assert shown.at(step).faults() == [], step
        assert shown.press("3+4nc1-2"[turn % 8]).faults() == [], step
    assert shown.press("?").faults() == []


def test_names_of_any_length_or_script_are_shortened_and_never_overlap(screen, logged):
    name = "{красный} [b] " + "x" * 25
    shown = screen(logged("tiny", "epcaw", f'stock.products=["{name}", "{name}y"]')).at(60)
    assert name in shown.words
    assert shown.faults() and all(isinstance(fault, str) for fault in shown.faults())


def test_a_live_picture_equals_the_replayed_one(screen, logged):
    frame_store, frames = go_live(*start_episode("logistics", "epcaw", 0, ["steps=170"]), log=None)
    live, replayed = screen(Viewer([frame_store])), screen(logged(*LOGISTICS, "steps=170"))
    for frame in frames:
        frame_store.add_frame(frame)
        live.viewer.panes[0].event_index.catch_up()
    for step in (170, 60, 1):
        assert live.at(step).pixels == replayed.at(step).pixels


def test_no_curve_is_given_to_pygame_with_too_few_points_to_draw_safely(
    screen, logged, monkeypatch
):
    shown, counts = screen(logged(*LOGISTICS)), set()
    monkeypatch.setattr(pygame.draw, "aalines", lambda *given: counts.add(len(given[-1])))
    for step in range(3):
        shown.at(step)
    assert counts == {3}


def test_the_council_panel_has_the_winners_scores_and_their_spread(screen, logged):
    shown = screen(logged(*LOGISTICS))
    event = shown.viewer.panes[0].event_index.votes[5]
    vote = event.vote
    shown.viewer.choose(vote.plans[vote.winner].robot)
    scores = vote.scores[vote.winner]
    row = " ".join(rf"(\d+→)?{round(100 * score)}%?" for score in scores)
    assert re.search(f"±{100 * pstdev(scores):.1f} {row}", shown.at(event.step).words)
    assert "Chance of success, in %" in shown.words
    assert all(re.search(rf"\br(obot )?{member}\b", shown.words) for member in vote.members)


def test_a_robots_rules_show_from_when_it_learns_them(screen, logged):
    shown = screen(logged(*LOGISTICS))
    event = next(e for e in shown.viewer.panes[0].frame_store.events if isinstance(e, RulesLearned))
    shown.viewer.choose(event.robot)
    assert "Learned rules none" in shown.at(event.step - 1).words
    assert event.rules[0] in [text.words for text in shown.at(event.step).texts]


def test_the_charts_give_the_steps_figures_and_whose_beliefs_they_score(screen, logged):
    shown = screen(logged(*LOGISTICS)).at(333)
    stock = shown.viewer.scene.frame.scores[:, 0]
    assert f"Brier {stock['brier'].mean():.2f} gap {stock['gap'].mean():.2f}" in shown.words
    assert "built-in beliefs" in shown.words
    assert "stated beliefs" in screen(logged("red-item", "central")).at(5).words


def test_the_reliability_diagram_has_a_point_for_each_bin_that_is_not_empty(
    screen, logged, monkeypatch
):
    shown, drawn = screen(logged(*LOGISTICS)).at(500), []
    monkeypatch.setattr("epcaw_sim.render.canvas.Canvas.icon", lambda _, *what: drawn.append(what))
    left, keys = shown.draw().place_of("stock"), shown.place_of("accuracy by confidence")
    plot = pygame.Rect(left.left, left.bottom + 4, keys.right - left.left, keys.top - left.bottom)
    points = [centre for name, centre, *_ in drawn if name == "disc" and plot.collidepoint(centre)]
    bins = shown.viewer.scene.frame.bins[0]
    bins = bins[bins["count"] > 0]
    assert len(points) == len(bins) > 3
    for axis, name, sign in ((0, "stated", 1), (1, "correct", -1)):
        along = [point[axis] for point in points]
        assert np.corrcoef(along, bins[name] / bins["count"])[0, 1] == pytest.approx(sign)


def test_a_failure_is_told_in_a_plain_sentence(screen, logged):
    header = screen(logged("red-item", "solo")).viewer.scene.header
    east, west = header.zones.index("East"), header.zones.index("West")
    plan = {"order": 0, "planner": 2, "robot": 2, "item": 0, "zone": east, "probability": 0.9}
    blame = {"cause": "epistemic", "failed_on": "outdated", "explanation": "overconfidence"}
    fact = {"fact": 0, "assumed": east, "actual": west, "record_age": 410}
    odds = {"stated": 0.94, "posterior": 0.1, "warranted": 0.2}
    verdict = Verdict(9, 1, success=False, despite=False, **plan, **blame, **fact, **odds)
    assert sentence(header, PlanEnded(9, verdict)).text == (
        "robot 2 went to East for red: 94% sure, record 410 steps old; it was in West: "
        "overconfidence"
    )
    heavy = replace(verdict, fact=len(header.items), assumed=0, actual=1, explanation="bad_luck")
    told = sentence(header, PlanEnded(9, heavy)).text
    assert "94% sure weight of red is light" in told and told.endswith("it was heavy: bad luck")


def test_a_route_is_walkable_passes_the_rack_and_keeps_from_gates_believed_shut(screen, logged):
    viewer, detours = screen(logged(*LOGISTICS)).viewer, 0
    for step in range(0, viewer.last, 7):
        viewer.seek(step)
        scene, header = viewer.scene, viewer.scene.header
        legs = viewer.panes[0].warehouse._routes.legs(scene)
        if scene.row["item"] >= 0 and scene.row["load"] < 0:
            assert legs[-1][0] == header.stands[scene.row["item"]][scene.row["zone"]]
            assert (legs[0][0], legs[-1][-1]) == (scene.row["cell"], scene.row["dock"])
        shut = np.array(header.kinds[1].cells)[scene.chances(Layer.BELIEF, 1)[1] > 50]
        detours += bool(len(shut) and legs)
        for cell, following in (pair for leg in legs for pair in pairwise(leg)):
            assert abs(following - cell) in (1, header.width)
            assert header.terrain[following] not in (Terrain.WALL, Terrain.RACK)
            assert following not in shut or cell in shut
    assert detours


# How colours look with protanopia and deuteranopia, in linear RGB.
COLOUR_BLIND = (
    ((0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)),
    ((0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)),
)


@pytest.mark.parametrize("matrix", COLOUR_BLIND)
def test_the_accounts_differ_in_colour_to_colour_blind_eyes_and_in_shape(matrix):
    def seen(colour):
        return 255 * (np.dot(matrix, (np.array(colour) / 255) ** 2.2).clip(0, 1)) ** (1 / 2.2)

    marks = [(layer.value, layer.colour) for layer in Layer]
    for one, other in [*combinations(marks, 2), (("tick", theme.GOOD), ("cross", theme.BAD))]:
        assert np.linalg.norm(seen(one[1]) - seen(other[1])) > 40
        shapes = [
            pygame.surfarray.array_alpha(icon(name, 24, theme.TEXT)) for name, _ in (one, other)
        ]
        assert ((shapes[0] > 127) != (shapes[1] > 127)).mean() > 0.15


def test_the_opening_names_the_mistake_and_ends_with_one_failure_and_one_delivery(screen):
    shown = screen(opening())
    assert "red is in East. It is wrong. Only robot 2 has seen it, in West." in shown.words
    shown.viewer.paused, seconds = False, 0
    while not shown.viewer.finished:
        shown.viewer.tick(0.05)
        seconds += 0.05
    assert 20 < seconds < 60
    middle, said = SIZE[0] / 2, shown.draw().texts
    assert any("missed its deadline" in t.words and t.ink.right < middle for t in said)
    assert any("delivered red on time" in t.words and t.ink.left > middle for t in said)
