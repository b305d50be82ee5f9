import base64
import math
from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd
import pytest

import epcaw_sim
from epcaw_sim.experiments.charts import Chart, Panel, Point, Series
from epcaw_sim.experiments.drawing import draw
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.tables import TextTable

HOSTILE = "_<img src=x>$\\bad{$ & é\x01"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.tags if attribute in attributes]


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """One evaluation with every kind of figure."""
    return epcaw_sim.evaluate(
        "tiny",
        teams={"solo": "solo", HOSTILE: "epcaw", "oracle": "oracle"},
        episodes=6,
        sequence=2,
        seed=0,
        vary={"stock.drift": [4]},
        out=tmp_path_factory.mktemp("drawn"),
        progress=False,
    )


def figure(evaluation, name):
    return pd.read_csv(evaluation.folder / "figures" / f"{name}.csv")


def rows_of(evaluation, team):
    return pd.DataFrame(evaluation.episodes()).query("team == @team")


def test_the_report_needs_no_other_file_and_its_links_lead_somewhere(drawn):
    page = Page(drawn.report)
    assert not {"script", "iframe"} & {tag for tag, _ in page.tags}
    assert all(source.startswith("data:image/svg+xml") for source in page.values("src"))
    for link in page.values("href"):
        inside = link.startswith("data:") or link[1:] in page.values("id")
        assert inside or (drawn.folder / link).is_file()


def test_every_figure_is_in_the_page_and_is_a_pdf_beside_its_data(drawn):
    pdfs = sorted((drawn.folder / "figures").glob("*.pdf"))
    assert {pdf.stem for pdf in pdfs} == {
        *("success", "gain", "sweep-1", "learning", "learning-gain", "bits", "brier-split"),
        *("belief-reliability", "plan-reliability", "brier-over-time", "gap-over-time"),
        *("failures", "explanations", "losses"),
    }
    assert len(Page(drawn.report).values("src")) == len(pdfs)
    for pdf in pdfs:
        assert pdf.read_bytes().startswith(b"%PDF") and b"/Type3" not in pdf.read_bytes()
        assert figure(drawn, pdf.stem).value.notna().any()


def test_users_text_stays_text_and_every_figure_says_whose_beliefs_it_scored(drawn):
    page = Page(drawn.report)
    assert HOSTILE in page.text
    for source in page.values("src"):
        picture = ElementTree.fromstring(base64.b64decode(source.partition(",")[2]))
        words = " ".join(picture.itertext())
        assert HOSTILE[:-1] in words
        assert "Beliefs scored: built-in" in words


def test_the_figures_hold_the_numbers_of_the_rows(drawn):
    solo = rows_of(drawn, "solo")
    bits = figure(drawn, "bits").query("series == @HOSTILE")
    used = rows_of(drawn, HOSTILE)[["bits", "bits_received"]].mean()
    assert bits.x.tolist() == pytest.approx(list(used / 1000))
    success = figure(drawn, "success").set_index("series").value
    assert success["solo"] == pytest.approx(100 * solo.success.mean())
    gain = figure(drawn, "gain").set_index("series").value
    assert gain.to_dict() == pytest.approx((success - success["solo"]).drop("solo").to_dict())
    causes = figure(drawn, "failures").query("x == 'solo'").value.sum()
    assert causes == pytest.approx(solo.filter(regex="^failed_").sum().sum() / solo.orders.sum())
    curve = figure(drawn, "brier-over-time").query("series == 'solo'")
    assert curve.value.mean() == pytest.approx(solo.brier.mean(), rel=0.02)
    assert 0 < curve.x.min() < 5 and 195 < curve.x.max() <= 200
    learning = figure(drawn, "learning").query("series == 'solo' and y_label == 'Overconfidence'")
    expected = solo.groupby("position").overconfidence.mean()
    assert learning.value.tolist() == pytest.approx(expected.tolist())


def test_a_team_has_one_colour_in_every_figure_that_shows_teams_by_colour(drawn):
    page, marks = Page(drawn.report), {}
    for title, source in zip(page.values("alt"), page.values("src"), strict=True):
        marks[title] = base64.b64decode(source.partition(",")[2]).decode()
    solos, seconds = "#0072b2", "#d55e00"
    assert solos in marks["Success"] and seconds in marks["Success"]
    for without_solo in ("Gain over solo", "Difference from solo"):
        assert seconds in marks[without_solo] and solos not in marks[without_solo]


def test_the_brier_split_adds_up_and_leaves_out_a_team_that_sees_the_truth(drawn):
    solo, split = rows_of(drawn, "solo"), figure(drawn, "brier-split").groupby("x").value.sum()
    assert split["solo"] == pytest.approx(solo.brier.mean())
    assert set(split.index) == {"solo", HOSTILE}


def test_a_reliability_diagram_counts_every_plan_and_draws_no_sparse_bin(drawn):
    bins = figure(drawn, "plan-reliability").query("series == 'solo'")
    assert (len(bins), bins.statements.sum()) == (10, rows_of(drawn, "solo").plans.sum())
    assert (bins.value.notna() == (bins.statements >= 10)).all()


def test_a_sweep_shows_each_teams_gain_at_each_value_in_order(evaluate, undrawn):
    rows = pd.DataFrame(evaluate(["solo", "random"], vary={"stock.drift": [8, 0]}).episodes())
    means = 100 * rows.groupby(["team", "stock.drift"]).success.mean()
    (gains,) = undrawn["sweep-1"].panels[1].series
    assert [point.x for point in gains.points] == [0, 8]
    assert [p.y.value for p in gains.points] == pytest.approx(list(means["random"] - means["solo"]))


def test_a_team_without_the_varied_key_is_a_level_line_in_its_sweep(evaluate, undrawn):
    evaluate(["solo", "epcaw"], vary={"epcaw:team.council.size": [1, 2]})
    solo, epcaw = undrawn["sweep-1"].panels[0].series
    assert [point.x for point in solo.points] == [point.x for point in epcaw.points] == [1, 2]
    assert solo.points[0].y == solo.points[1].y


def test_one_episode_of_one_policy_still_makes_a_report(tmp_path):
    evaluation = epcaw_sim.evaluate(
        "tiny",
        teams=["contestants:Wanderer"],
        episodes=1,
        seed=0,
        overrides={"steps": 5},
        vary={"stock.products": [["red"]]},
        out=tmp_path,
        progress=False,
    )
    assert math.isnan(evaluation.summary[0]["low"])
    assert "nan" not in Page(evaluation.report).text.split()
    assert not (tmp_path / "figures" / "gain.pdf").exists()


def test_a_name_that_the_font_lacks_is_drawn_without_a_warning(recwarn):
    panel = Panel("倉庫", [Series("solo", [Point("solo", Estimate(1, 0, 2))])])
    svg, _ = draw(Chart("name", "Title", "", "intervals", "x", "y", [panel]), ["solo"])
    assert "倉庫" in svg.decode()
    assert not [warning for warning in recwarn if "Glyph" in str(warning.message)]


def test_a_printed_table_is_markdown_and_passes_no_control_character_on():
    table = TextTable("Title", ["Team", "N"], [["a|b\x1b[2J", "1"], ["倉庫", "1000"]])
    assert str(table).splitlines()[2:] == [
        "| Team     |    N |",
        "| -------- | ---: |",
        "| a\\|b [2J |    1 |",
        "| 倉庫     | 1000 |",
    ]
