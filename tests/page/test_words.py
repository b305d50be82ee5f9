"""A model's transcript, and words that look like markup."""

import pytest

import epcaw_sim
from epcaw_sim.core.decision import Call, Decision, Vote
from epcaw_sim.core.plans import Assumption, Plan

MARKUP = "</script><img src=x onerror=alert(1)>"
SHORT = "<img src=x onerror=alert(2)>"
LONG = "\n".join(f"Line {number} of the prompt." for number in range(300))
SAID = (Assumption(0, 1, 0.83),)
CALLS = {
    2: [
        Call(0, MARKUP, MARKUP, MARKUP, f"<!-- {MARKUP}", statements=SAID, reasoning=f"so {MARKUP}")
    ],
    4: [
        Call(0, "critic", "judge", LONG, "倉庫 \ud800", 1200, 3),
        Call(1, "planner", "propose", "Well?", status="invalid", problem=MARKUP),
    ],
}
SCORES = ((1.0, 0.5),)
VOTE = Vote(0, (0, 0), (Plan(0, 0, 0, 1, 0.5),), SCORES, SCORES, (), 0, roles=(MARKUP, "critic"))


class Talker:
    control, name = "cells", f"</title>{MARKUP}"

    def reset(self, briefing, seed):
        pass

    def decide(self, views):
        first, calls = views.step == 1, CALLS.get(views.step + 1, ())
        return Decision([0, 0], votes=[VOTE] * first, calls=calls, rules={0: [MARKUP]})


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    keys = {"steps": 6, "stock.products": [SHORT, "</script>\"'&amp;"]}
    replay = epcaw_sim.run("tiny", Talker(), overrides=keys)
    path = tmp_path_factory.mktemp("talk") / "talk.html"
    replay.show().save(path)
    return replay, path


def check_that_markup_is_text(reader):
    reader.click("Step on", "Step on")
    assert Talker.name in reader.text("h1") and reader.frame.title().startswith(Talker.name)
    for part in (".mind", ".council", ".events", ".model"):
        assert MARKUP in reader.text(part)
    assert SHORT in reader.text(".atlas") and SHORT in reader.cards()["truth"][2]
    reader.click("Transcript")
    assert reader.text(".prompt pre") == MARKUP and f"<!-- {MARKUP}" in reader.text(".reply")
    assert reader.frame.locator("img:not([src^='data:image/png']), [onerror]").count() == 0
    assert reader.frame.locator("script").count() == 2


def test_names_and_a_models_words_stay_text(browse, talk):
    check_that_markup_is_text(browse(talk[1]))


def test_they_stay_text_in_a_notebook_too(browse, talk, tmp_path):
    (tmp_path / "a.html").write_text(talk[0]._repr_html_(), encoding="utf-8")
    notebook = browse(tmp_path / "a.html")
    assert notebook.frame.locator("body *").count() == 1
    check_that_markup_is_text(type(notebook)(notebook.tab, notebook.tab.frames[1]).ready())


def test_a_later_call_of_a_text_games_turn_is_shown_with_the_turns_prompt(browse, logged, tmp_path):
    replay = epcaw_sim.load_replay(logged("witness", "text-bayesian", "steps=45"))
    replay.show().save(tmp_path / "a.html")
    calls = replay.table("calls")
    later = calls["prompt"].index("")
    reader = browse(tmp_path / "a.html", f"#step={calls['step'][later]}&transcript=0&call={later}")
    assert reader.frame.locator(".prompt pre").text_content() == calls["prompt"][later - 1]
    assert reader.frame.locator(".reply pre").text_content() == calls["reply"][later]


def test_every_call_can_be_read_whole_with_its_reasoning(browse, talk):
    replay, path = talk
    reader = browse(path).press(".")
    assert reader.step == 2 and reader.text(".reply .reasoning") == f"so {MARKUP}"
    table = replay.table("statements")
    right = f"{table['posterior'][0]:.0%}" if table["posterior"][0] else "<5%"
    assert f"83% {right} {'yes' if table['correct'][0] else 'no'}" in reader.text(".reply table")
    reader.click("Next call")
    assert reader.frame.locator(".prompt pre").text_content() == LONG
    assert "1,200 tokens" in reader.text(".prompt") and "倉庫" in reader.text(".reply")
    assert reader.press("PageDown").frame.locator(".prompt .body").evaluate("e => e.scrollTop") > 0
    reader.frame.get_by_role("button", name="r1 planner: propose").click()
    assert f"Invalid: {MARKUP}" in reader.drawn().text(".reply")
    assert reader.press("m").frame.locator(".map").is_visible()
    assert "Line 299" in browse(path, "#step=4&transcript=0&call=1").text(".prompt")
