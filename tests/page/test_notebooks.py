import re
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest

import epcaw_sim
from epcaw_sim.render.page import limits

TUTORIAL = Path(__file__).parents[2] / "examples/tutorial.ipynb"


def test_the_tutorial_runs_and_its_two_replays_do_not_disturb_each_other(
    browse, optional_module, tmp_path, monkeypatch
):
    optional_module("ipykernel")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = optional_module("nbformat").read(TUTORIAL, as_version=4)
    optional_module("nbclient").execute(notebook, cwd=tmp_path)
    shown = [
        out.data for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out
    ]
    assert sum("image/png" in data for data in shown) == 1
    body = "".join(data.get("text/html", "") for data in shown)
    (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{body}", encoding="utf-8")
    outer = browse(tmp_path / "notebook.html", size=(1100, 1700))
    assert re.search(r"solo .*\d.*epcaw .*\d", outer.text("table"))
    one, other = (type(outer)(outer.tab, frame).ready() for frame in outer.tab.frames[1:])
    before = other.text("body")
    assert (one.click("Next failure").press("ArrowRight", "1").step, other.drawn().step) == (15, 4)
    assert other.text("body") == before
    before = one.text("body")
    other.click("Play").reaches(6)
    assert one.drawn().text("body") == before and "#" not in outer.tab.url
    assert browse(tmp_path / "red-item.html").step == 4


def test_a_long_replay_shows_its_beginning_and_says_how_to_see_the_rest(monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROBOT_STEPS", 300)
    replay = epcaw_sim.load_replay("red-item-solo")
    assert "steps 0 to 9; for the next, use replay.show(first=10, last=19)" in replay._repr_html_()
    assert replay.show(first=10, last=19).steps == range(10, 20)


def test_an_evaluation_shows_its_printed_figures_and_keeps_names_as_text():
    result = epcaw_sim.evaluate("tiny", teams={"<b>a</b>": "solo"}, episodes=2, progress=False)
    cells = re.findall(r"<td[^>]*>(.*?)</td>", result._repr_html_())
    assert "&lt;b&gt;a&lt;/b&gt;" in cells and len(cells) > 3
    assert all(cell in str(result) for cell in cells if "&" not in cell)


@pytest.fixture
def figures():
    yield
    plt.close("all")


def test_the_manuals_example_runs(figures, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manual = (TUTORIAL.parents[1] / "docs/viewer.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["belief.pdf", "both.html"]


def test_belief_is_plotted_against_the_truth(figures):
    replay = epcaw_sim.load_replay("red-item-epcaw")
    above, below = replay.plot_belief()
    assert above.get_title() == "Where robot 0 believes red is"
    items = {name: np.array(column) for name, column in replay.table("items").items()}
    rows = (items["robot"] == 0) & (items["item"] == 0)
    steps, lines = items["step"][rows], {line.get_label(): line for line in below.lines}
    for name in ("belief", "posterior", "own_posterior"):
        plotted = lines[name.replace("_", " ")].get_ydata()
        assert plotted[steps] == pytest.approx(items[name][rows])
        assert np.isnan(np.delete(plotted, steps)).all()
    shades = above.images[0].get_array()
    assert shades[items["guess"][rows], steps].tolist() == items["confidence"][rows].tolist()
    for drawn, name in zip(above.collections, ("record", "truth"), strict=True):
        stays = [(left, right, place) for (left, place), (right, _) in drawn.get_segments()]
        at = [[place for left, right, place in stays if left < step < right] for step in steps]
        assert at == [[place] for place in items[name][rows]]


@pytest.mark.filterwarnings("error")
def test_a_plot_has_a_glyph_for_any_name_and_takes_none_for_a_formula(figures):
    keys = {"steps": 3, "stock.products": ["赤い箱", "$\\a$"]}
    replay = epcaw_sim.run("tiny", "solo", overrides=keys)
    for item in (0, replay.header.items[-1]):
        replay.plot_belief(item, robot=1)[0].figure.canvas.draw()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda replay: replay.plot_belief("rad"), "no item 'rad'.*red"),
        (lambda replay: replay.plot_belief(robot=3), "robot"),
        (lambda replay: replay.show(step=41), "no step 41"),
        (lambda replay: replay.show(first=1.5), "no step 1.5"),
        (lambda replay: replay.show(first=9, last=3), "before it begins"),
        (lambda replay: replay.show("red-item-epcaw"), "another Replay"),
        (lambda replay: replay.show(epcaw_sim.load_replay("logistics-solo")), "share a map"),
    ],
)
def test_what_a_replay_cannot_show_gets_a_message(call, message):
    with pytest.raises(epcaw_sim.InputError, match=message):
        call(epcaw_sim.load_replay("red-item-solo"))
