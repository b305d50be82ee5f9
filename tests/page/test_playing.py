"""The page in a browser, against what the log itself says."""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import epcaw_sim
from epcaw_sim.core.events import PlanEnded
from epcaw_sim.render import theme
from epcaw_sim.render.content.accounts import card
from epcaw_sim.render.content.cause import diagnosis
from epcaw_sim.render.content.mind import robot_state
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.page import storage
from epcaw_sim.render.routes import DrawnRoutes
from epcaw_sim.render.scene import Layer, Look, Scene
from epcaw_sim.replay.reader import read_log

OLDER_LOG = Path(__file__).parents[1] / "release/0.1.0/files/logs/red-item-solo.jsonl.gz"


def failed_plans(replay):
    ended = (event for frame in replay for event in frame.events if isinstance(event, PlanEnded))
    return [event for event in ended if not event.verdict.success]


def check_cards(cards, replay, step, robot, item):
    """From the frame's own arrays."""
    frame, (name, places, entries) = replay[step], replay.header.facts[item]
    truth, record, counted = frame.facts[item].tolist()
    assert cards["belief"][0] == f"Robot {robot} believes"
    if truth == -1:
        carriers = np.flatnonzero(frame.robots["load"] == item)
        where = f"on robot {carriers[0]}" if len(carriers) else "shipped"
        assert all(shown[1:] == [where, name, ""] for shown in cards.values())
        return
    marks = {True: "right", False: "wrong"}
    assert cards["truth"][1:] == [places[truth], f"where {name} is", ""]
    age = f"record {step - counted} steps old"
    assert cards["ledger"][1:] == [places[record], age, marks[record == truth]]
    for layer, vector in (("belief", frame.beliefs[robot]), ("posterior", frame.posterior)):
        chances, (_, place, detail, mark) = vector[entries], cards[layer]
        if chances.max() < 15:
            assert (place, mark) == ("no idea", "")
        else:
            assert (place, mark) == (places[chances.argmax()], marks[chances.argmax() == truth])
            assert detail.startswith(f"{chances.max()}% ")


def test_a_thousand_steps_of_logistics_are_under_three_megabytes(logistics):
    replay, path = logistics
    assert len(replay) == 1001 and path.stat().st_size < 3_000_000


def test_the_cards_agree_with_the_log_at_sampled_steps_in_any_order(browse, logistics):
    replay, path = logistics
    reader, dice = browse(path), np.random.default_rng(0)
    for step in (0, 1000, *dice.integers(1000, size=30).tolist()):
        robot, robots = int(dice.integers(replay.header.robots)), replay[step].robots
        item = int(dice.choice([dice.integers(len(replay.header.items)), robots["load"].max()]))
        reader.follow(f"step={step}&robot={robot}&item={max(0, item)}")
        assert reader.step == step
        check_cards(reader.cards(), replay, step, robot, max(0, item))


def test_the_page_says_what_the_window_says(browse, logistics, logged):
    reader, index = browse(logistics[1]), EventIndex(read_log(logged("logistics", "epcaw")).frames)
    for step, robot in ((12, None), (60, None), (60, 4), (130, 5), (777, None), (777, 2)):
        scene = Scene(index, Look(robot=robot), step)
        reader.follow(f"step={step}&robot={robot}")
        shown, mind, found = reader.cards(), robot_state(scene), diagnosis(scene)
        assert all(shown[layer.value][:3] == list(card(scene, layer)[:3]) for layer in Layer)
        assert all(words in reader.text(".mind") for words in (mind.task, mind.plan, *mind.rules))
        assert all(words in reader.text(".why") for words in (found.note, found.meaning))


def test_it_plays_pauses_and_seeks_by_buttons_keys_and_the_timeline(browse, logistics):
    reader = browse(logistics[1]).click("Play")
    paused = reader.reaches(3).click("Pause").step
    assert reader.click("Step on", "Step on", "Step back").step == paused + 1
    assert reader.press("ArrowLeft", "ArrowLeft").step == paused - 1
    assert [reader.click(name).step for name in ("Last step", "First step")] == [1000, 0]
    reader.frame.locator("#seek").click()
    assert reader.drawn().step == pytest.approx(500, abs=2)
    reader.press("End", *["ArrowLeft"] * 9, *["ArrowUp"] * 9, "Space")
    assert reader.reaches(1000).text("#play") == "Play"


def test_a_paused_page_asks_for_no_frames(browse, logistics):
    reader = browse(logistics[1]).click("Play", "Pause")
    count = """async () => {
        const ask = requestAnimationFrame;
        let asked = 0;
        window.requestAnimationFrame = (draw) => (asked++, ask(draw));
        for (let frame = 0; frame < 10; frame++) await new Promise(ask);
        return asked;
    }"""
    assert reader.frame.evaluate(count) == 0
    assert reader.click("Play").frame.evaluate(count) > 0


def test_a_robot_is_chosen_on_the_map_from_the_menu_or_by_tab(browse, logistics):
    replay, path = logistics
    reader = browse(path, "#step=300")
    cells, on_map = replay[300].robots["cell"], reader.on_map
    places = np.array([on_map[str(robot)] for robot in range(len(cells))])
    for axis, along in enumerate(divmod(cells, replay.header.width)[::-1]):
        assert np.corrcoef(places[:, axis], along)[0, 1] == pytest.approx(1)
    reader.tab.mouse.click(*on_map["6"])
    assert reader.drawn().cards()["belief"][0] == "Robot 6 believes"
    assert "of robot 6" in reader.text(".events")
    assert reader.press("Tab", "Tab", "Shift+Tab").cards()["belief"][0] == "Robot 7 believes"
    reader.frame.get_by_label("Robot", exact=True).select_option(label="Robot 3")
    reader.frame.get_by_label("Item", exact=True).select_option(label=replay.header.items[9])
    check_cards(reader.drawn().cards(), replay, 300, 3, 9)


def test_a_failure_leads_to_its_cause_and_back(browse, logistics):
    replay, path = logistics
    reader, (event, second, *_) = browse(path).click("Next failure"), failed_plans(replay)
    verdict, why = event.verdict, reader.text(".why")
    assert reader.step == event.step and verdict.explanation.replace("_", " ") in why.lower()
    assert f"as stated {verdict.stated:.0%} on its evidence {verdict.warranted:.0%}" in why
    assert f"misjudgement {verdict.lost_to_misjudgement:.2f}" in why
    assert f"luck {verdict.lost_to_luck:.2f}" in why and "What would have saved it" in why
    assert reader.text(".tag") == "miscalibrated" and verdict.miscalibrated
    assert reader.click("Go to its cause").step == verdict.committed + 1
    check_cards(reader.cards(), replay, reader.step, verdict.robot, verdict.item)
    assert f"order {verdict.order}, step {reader.step}" in reader.text(".council")
    assert reader.click("Back to the failure").step == event.step
    assert reader.press("n").step == second.step
    assert reader.text(".tag") == "not miscalibrated" and not second.verdict.miscalibrated
    assert reader.press("p", "c").step == verdict.committed + 1
    reader.follow(f"step={event.step + 2}")  # a failure that is merely on show leads there too
    assert reader.click("Go to its cause").step == verdict.committed + 1


def test_the_council_has_the_logs_scores(browse, logistics):
    replay, path = logistics
    votes = {name: np.array(column) for name, column in replay.table("votes").items()}
    won = (votes["vote"] == 5) & votes["winner"]
    reader = browse(path, f"#step={votes['step'][won][0]}&robot={votes['robot'][won][0]}")
    *scores, spread = reader.frame.locator(".won td").all_inner_texts()
    assert scores == [f"{score:.0%}" for score in votes["score"][won]]
    assert spread == f"±{100 * votes['score'][won].std():.1f}"


def test_a_link_opens_the_page_as_it_was_left(browse, logistics):
    reader = browse(logistics[1]).press("n", "n", "n", "c", "]", "4").click("Link")
    link = reader.frame.get_by_label("Link", exact=True).input_value()
    reader.click("Close").tab.wait_for_url(link)
    other = browse(logistics[1], f"#{link.partition('#')[2]}")
    assert other.step > 0 and other.text("body") == reader.text("body")
    assert "The posterior" in other.text(".card[aria-pressed=true]")


@pytest.mark.parametrize(
    ("link", "step"), [("step=99999", 1000), ("step=-3&robot=8&item=x&layer=%&failure=999", 0)]
)
def test_a_link_to_what_is_not_there_still_opens(browse, logistics, link, step):
    assert browse(logistics[1], f"#{link}").step == step


def test_zoom_stays_on_the_robot_and_a_drag_pans_away_from_it(browse, logistics):
    reader = browse(logistics[1], "#step=11&robot=4")
    whole = reader.on_map
    assert "4" in reader.click(*["Zoom in"] * 4).on_map and "A4" not in reader.on_map
    assert "4" in reader.follow("step=70&robot=4").on_map
    x, y = reader.follow("step=11&robot=4").on_map["4"]
    reader.tab.mouse.move(x - 400, y)
    reader.tab.mouse.down()
    reader.tab.mouse.move(x, y, steps=4)
    reader.tab.mouse.up()
    assert "4" not in reader.drawn().on_map and "robot 4 →" in reader.on_map
    assert reader.click("Whole map").on_map == whole
    reader.tab.mouse.move(*whole["7"])
    reader.tab.mouse.wheel(0, -100)
    reader.frame.wait_for_selector(".zoomed")
    across = {robot: reader.drawn().on_map[robot][0] - whole["7"][0] for robot in "76"}
    assert across == pytest.approx({"7": 0, "6": 1.4 * (whole["6"][0] - whole["7"][0])}, abs=2)


def test_each_card_puts_its_account_on_the_map(browse, tmp_path):
    epcaw_sim.load_replay("red-item-solo").show().save(tmp_path / "a.html")
    reader = browse(tmp_path / "a.html")
    for layer, zone in (("truth", 0), ("ledger", 1), ("belief", 1), ("posterior", 0)):
        reader.frame.locator(f"[data-layer={layer}]").click()
        names = {words.split()[0]: at for words, at in reader.drawn().on_map.items()}
        shot = Image.open(io.BytesIO(reader.tab.screenshot())).convert("RGB")
        patches = [shot.crop((x, y, x + 40, y + 90)) for x, y in (names["West"], names["East"])]
        commonest = [max(patch.getcolors(10**4))[1] for patch in patches]
        assert commonest[zone] != theme.FLOOR == commonest[1 - zone]


def test_two_logs_play_side_by_side_and_the_shorter_waits(browse, command, logged, tmp_path):
    logs = [logged("tiny", "solo", "steps=20"), logged("tiny", "epcaw")]
    assert command("replay", *logs, "--save", tmp_path / "a.html").code == 0
    reader = browse(tmp_path / "a.html", "#step=90&robot=1&item=0")
    for side, (log, step) in enumerate(zip(logs, (20, 90), strict=True)):
        check_cards(reader.cards(side), epcaw_sim.load_replay(log), step, 1, 0)
    assert reader.text("#teams") == "solo epcaw"


def test_a_range_of_steps_in_many_blocks_is_the_same_episode(
    browse, command, logged, tmp_path, monkeypatch
):
    monkeypatch.setattr(storage, "_BLOCK_BYTES", 40_000)
    log, path = logged("logistics", "epcaw"), tmp_path / "a.html"
    assert command("replay", log, "--from", 30, "--to", 70, "--step", 45, "--save", path).code == 0
    reader, replay = browse(path), epcaw_sim.load_replay(log)
    assert reader.step == 45 and "only steps 30 to 70" in reader.text("h1")
    for asked, step in ((70, 70), (0, 30), (53, 53), (99, 70), (31, 31)):
        check_cards(reader.follow(f"step={asked}&robot=4&item=3").cards(), replay, step, 4, 3)
    reader.click("Next failure")  # of a plan that was made at step 11
    assert reader.frame.get_by_role("button", name="Go to its cause").is_disabled()


def test_a_log_of_the_first_release_plays(browse, tmp_path):
    replay = epcaw_sim.load_replay(OLDER_LOG)
    replay.show().save(tmp_path / "a.html")
    reader = browse(tmp_path / "a.html", "#step=9&robot=1&item=0")
    check_cards(reader.cards(), replay, 9, 1, 0)
    assert "as stated" in reader.click("Next failure").text(".why")
    assert "miscalibrated" not in reader.text(".why") and not replay.header.own_posteriors


def test_a_pages_routes_are_the_windows(logged):
    frames = read_log(logged("logistics", "epcaw")).frames
    header, index, expected = frames.header, EventIndex(frames), []
    routes = DrawnRoutes(np.reshape(header.terrain, (-1, header.width)))
    nodes = storage.RouteNodes(routes)
    for step in range(200):
        scene = Scene(index, Look(), step)
        expected += zip(map(nodes.first_of, routes.stages(scene)), routes.legs(scene), strict=True)
    cells, onward = (np.cumsum(column) for column in nodes.finish().values())
    assert 200 < len(cells) < sum(len(leg) for _, leg in expected) / 3
    for node, leg in expected:
        for cell in leg:
            assert cells[node] == cell
            node = onward[node]
        assert node == -1


@pytest.mark.parametrize("size", [(390, 844), (960, 780), (1366, 768), (1920, 1080)])
@pytest.mark.parametrize("beside", [None, "red-item-epcaw"])
def test_it_fits_a_phone_and_a_laptop(browse, logistics, tmp_path, size, beside):
    path = logistics[1]
    if beside:
        path, other = tmp_path / "a.html", epcaw_sim.load_replay(beside)
        epcaw_sim.load_replay("red-item-solo").show(other).save(path)
    reader = browse(path, size=size).press("n", "c")
    wide, high = reader.frame.evaluate("[document.body.scrollWidth, document.body.scrollHeight]")
    assert wide <= size[0] and (high <= size[1] or beside or size[0] < 1366)
    for part in reader.frame.locator("nav > :visible, footer button, #seek").all():
        box = part.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= size[0] and box["height"] >= 30
        assert box["y"] + box["height"] <= size[1]
    spills = "panels => panels.filter(p => p.scrollWidth > p.clientWidth).map(p => p.textContent)"
    assert reader.frame.locator(".body").evaluate_all(spills) == []


def test_every_account_is_named_on_a_phones_crowded_map(browse, logistics):
    on_map = browse(logistics[1], "#step=143", (390, 844)).on_map
    assert {"truth", "ledger", "belief"} <= {words.split()[0] for words in on_map}


def test_a_finger_chooses_a_robot_and_two_fingers_zoom(browse, logistics):
    reader = browse(logistics[1], "#step=300", (390, 844), has_touch=True, is_mobile=True)
    x, y = reader.on_map["6"]
    reader.tab.touchscreen.tap(x, y)
    assert reader.drawn().cards()["belief"][0] == "Robot 6 believes"
    touches = reader.tab.context.new_cdp_session(reader.tab)
    for kind, apart in (("touchStart", 20), ("touchMove", 40), ("touchMove", 70)):
        fingers = [{"x": 195 + side * apart, "y": y} for side in (-1, 1)]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    reader.frame.wait_for_selector(".zoomed")
