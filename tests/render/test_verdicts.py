"""What the window and the page say of a failed plan, where a figure could mislead."""

import pytest

import epcaw_sim
from epcaw_sim.core.events import PlanEnded
from epcaw_sim.planning.topics import Topic
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.page.episode import EpisodeData
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.live import go_live
from tests.game.players import red_item
from tests.support import started

JUDGEMENTS = ("overconfidence", "missing information", "misjudgement", "miscalibrated")


class SaysAWord(epcaw_sim.Part):
    def observe(self, planner):
        if planner.views.step == 0:
            planner.views.radio.tell(0, Topic.WORDS, [[65]], [8])


def page_data(frame_store):
    data = EpisodeData(frame_store, range(len(frame_store)))
    for step in data.steps:
        data.add(step)
    return data.finish()


@pytest.mark.parametrize("talks", [False, True])
def test_a_plan_is_judged_on_the_screen_only_if_it_is_in_the_summary(screen, tmp_path, talks):
    game = red_item(log=tmp_path / "game.jsonl.gz")
    turn = next(game)
    if talks:
        turn.call("say", text="Where is red?")
    turn.call("fetch", item="red", zone="East", probability=1)
    assert (game.summary()["lost_to_luck"] is None) == talks
    shown = screen(tmp_path / "game.jsonl.gz").press("n")
    page = page_data(shown.viewer.panes[0].frame_store)
    on_page = str([page[part] for part in ("failures", "events", "moments", "eyes")])
    on_page = on_page.replace("'miscalibrated'", "")  # the name of a field
    for words in (shown.words, on_page):
        assert "it was in West" in words
        assert any(each in words.lower() for each in JUDGEMENTS) != talks
        assert ("is not judged" in words) == talks


def test_a_live_episode_with_words_is_not_explained_either(screen):
    team = epcaw_sim.make_team("solo", {"parts": SaysAWord})
    frame_store, frames = go_live(started("red-item"), team, log=None)
    env = epcaw_sim.parallel_env("red-item", render_mode="ansi")
    env.reset(seed=0)
    while not EventIndex(frame_store).failures:
        frame_store.add_frame(next(frames))
    words = screen(Viewer([frame_store])).press("n").words
    assert "is not judged" in words and "misjudgement" not in words
    while "went to" not in env.render():
        env.step(env.actions_from(team))
    assert "it was in West: epistemic" in env.render()


def test_a_loss_to_luck_below_zero_is_explained_beside_it(screen, logged):
    shown = screen(logged("logistics", "epcaw"))
    failed = [e for e in shown.viewer.panes[0].event_index.failures if isinstance(e, PlanEnded)]
    by_luck = sorted(failed, key=lambda event: event.verdict.lost_to_luck)
    for event, negative in ((by_luck[0], True), (by_luck[-1], False)):
        shown.at(event.step).viewer.look.failure = event
        assert f"luck {event.verdict.lost_to_luck:.2f}" in shown.draw().words
        assert ("Luck is below 0, as no plan was as good as it looked." in shown.words) == negative
