from dataclasses import replace

import pytest

from epcaw_sim.core.decision import Call, Decision, Vote
from epcaw_sim.core.plans import Assumption, Plan
from epcaw_sim.render.screen import SIZE, SMALLEST
from epcaw_sim.replay.writer import run_logged
from tests.support import started

LONG = "\n".join(f"Line {number} of the prompt." for number in range(100))
ASKED = Call(0, "planner", "propose", "Where is red?", '{"zone":"East"}', 12, 3)
CALLS = {
    2: [replace(ASKED, statements=(Assumption(0, 1, 0.83),), reasoning="Hmm.")],
    4: [
        replace(ASKED, role="critic", prompt=LONG, reply="x\0" * 3000 + " The end."),
        replace(ASKED, robot=1, prompt="Private.", status="invalid", problem="it was empty"),
    ],
}
SCORES = ((1.0, 0.5, 0.0),)
ROLES = ("planner", "executor", "diagnoser")
VOTE = Vote(0, (0, 0, 0), (Plan(0, 0, 0, 1, 0.5),), SCORES, SCORES, (), 0, roles=ROLES)


class Talker:
    control = "cells"

    def reset(self, briefing, seed):
        pass

    def decide(self, views):
        votes = [VOTE] * (views.step == 1)
        return Decision([0, 0], votes=votes, calls=CALLS.get(views.step + 1, ()))


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("calls") / "log.gz"
    run_logged(started("tiny", steps=6), Talker(), path)
    return path


@pytest.mark.parametrize("size", [SIZE, SMALLEST])
def test_the_last_call_and_the_roles_scores_are_beside_the_map(screen, log, size):
    shown = screen(log, size=size)
    assert "No call yet." in shown.words
    for words in ("Where is red?", '{"zone":"East"}', "diagnoser", "5 3 1"):
        assert words in shown.at(2).words
    assert not shown.faults()
    assert "robot 1 got no answer from its planner: it was empty" in shown.at(4).words


@pytest.mark.parametrize("size", [SIZE, SMALLEST])
def test_every_prompt_and_reply_can_be_read_to_its_end(screen, log, size):
    shown = screen(log, size=size).press(".")
    posterior = (
        shown.viewer.panes[0]
        .frame_store.frame(1)
        .posterior[shown.viewer.scene.header.facts[0].entries]
    )
    assert shown.viewer.step == 2 and "Reasoning: Hmm." in shown.words
    assert all(w in shown.words for w in ("83%", f"{posterior[1]}%" if posterior[1] else "<5%"))
    assert not shown.faults()
    assert "Line 0 of" in shown.press(".").words
    assert "Line 99 of" not in shown.words
    assert not shown.faults()
    shown.press(*["page down"] * 12)
    assert "Line 99 of" in shown.words
    assert "end." in shown.words
    shown.click(shown.place_of("r1 planner: propose").center)
    assert "Invalid: it was empty" in shown.words
    assert "CALLS" not in shown.press("m").words


def test_a_driver_sees_only_its_own_robots_calls_and_no_posterior(screen, log):
    shown = screen(log)
    shown.viewer.look.robot, shown.viewer.look.blind = 0, True
    assert "83%" in shown.press(".").words
    assert "posterior" not in shown.words
    assert "Private." not in shown.press(".", ".").words


def test_an_episode_with_no_calls_has_no_panel_for_them(screen):
    words = screen("red-item-solo").at(5).press("m", ".").words
    assert "MODEL" not in words
    assert "CALLS" not in words
