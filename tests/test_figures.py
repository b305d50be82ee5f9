"""The manual's figures are those of the stored rows, and the rows are those of today's code."""

import math
import re
from dataclasses import replace

import pytest

from docs.figures import __main__ as figures
from docs.figures import storage
from docs.figures.catalogue import all_functions, all_sources
from docs.figures.episodes import changes
from docs.figures.evaluations import evaluation
from docs.figures.pages import ROOT, all_pages, names_for_marks, rewritten, typed_figures
from docs.figures.source import Source
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.statistics import Estimate
from epcaw_sim.experiments.tables import TextTable

SOURCES = all_sources()
PAGES = {page.relative_to(ROOT).as_posix(): page for page in all_pages()}
NAMES = all_functions() | {
    "lead": Estimate(-0.0123, -0.024, 0.0004),
    "grid": TextTable("", ["Team", "Success"], [["solo", "66.8"]]),
}
SMALL = Design(["tiny"], ["solo"], 5, overrides={"steps": 150})


@pytest.fixture(scope="module")
def names():
    return names_for_marks()


@pytest.mark.parametrize("page", PAGES)
def test_a_page_agrees_with_the_stored_rows(page, names):
    text = PAGES[page].read_text(encoding="utf-8")
    assert text == rewritten(text, names), "Run: python -m docs.figures --pages"


@pytest.mark.parametrize("page", PAGES)
def test_no_figure_with_an_interval_is_typed_into_a_page(page):
    assert not typed_figures(PAGES[page].read_text(encoding="utf-8"))


def test_every_source_has_rows_and_all_rows_have_a_source():
    commands = {name: stored["about"]["command"] for name, stored in storage.all_stored().items()}
    assert commands == {name: source.command for name, source in SOURCES.items()}


@pytest.mark.parametrize("name", [name for name, source in SOURCES.items() if source.designs])
def test_todays_code_plays_the_stored_episodes(name):
    found = list(changes(SOURCES[name], storage.all_stored()[name]["sample"]))
    assert not found, f"Run: python -m docs.figures {name}"


@pytest.mark.parametrize("opening", [r"<!--=[^\n]*?-->[^\n<\d]*", r"-->\n\n\|.*\n\|.*\n\|\D*"])
def test_editing_one_digit_of_a_sentence_or_a_table_is_caught(opening, names):
    text = PAGES["docs/findings/ladder.md"].read_text(encoding="utf-8")
    at = re.search(opening + r"\d", text).end() - 1
    edited = f"{text[:at]}{(int(text[at]) + 1) % 10}{text[at + 1 :]}"
    assert rewritten(edited, names) == text != edited


def test_marks_are_filled_in_sentences_and_as_blocks_but_not_in_code():
    page = "By <!--=gain(lead)-->9<!--/-->.\n\n<!--=grid-->\n<!--/-->\n\n`a <!--=b--><!--/-->`\n"
    assert rewritten(page, NAMES) == (
        "By <!--=gain(lead)-->−1.2 [−2.4, 0.0]<!--/-->.\n\n<!--=grid-->\n\n"
        "| Team | Success |\n|---|--:|\n| solo | 66.8 |\n\n<!--/-->\n\n`a <!--=b--><!--/-->`\n"
    )


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("<!--=pct(lead)--><!--/--> is the lead.", "begins with a mark"),
        ("  - <!--=pct(lead)--><!--/--> is the lead.", "begins with a mark"),
        ("It is <!--=pct(lead)-->1.2 and <!--=pct(lead)--><!--/-->.", "its other half"),
        ("It is 1.2<!--/-->.", "its other half"),
        ("It is <!--=laed--><!--/-->.", "'laed' is undefined"),
        ("It is <!--=lead--><!--/-->.", "not text"),
        ("It is <!--=grid--><!--/-->.", "a line to itself"),
        ("| solo | <!--=pct(lead)|trim--><!--/--> |", "end the table's cell"),
    ],
)
def test_a_faulty_mark_is_refused_with_its_line(line, complaint):
    with pytest.raises(InputError, match=f"line 3: .*{complaint}"):
        rewritten(f"# Title\n\n{line}\n", NAMES)


@pytest.mark.parametrize(
    "figure", ["+22.1 [20.7, 23.5]", "99% [95, 103]", "3.3 points\n[−2.0, 4.5]", "0.74 ± 0.02"]
)
def test_a_typed_figure_is_allowed_only_in_a_passage_recorded_by_hand(figure):
    passage = "<!--by-hand: it takes a day-->\n{}\n<!--/by-hand-->\n"
    assert not typed_figures(passage.format(figure))
    assert typed_figures(passage.format("") + figure + passage.format(""))


@pytest.fixture
def measure(monkeypatch, tmp_path):
    """`measure(source, page)` runs the command on them alone, and gives the page and the rows."""
    monkeypatch.setattr(storage, "FOLDER", tmp_path)

    def run(source, text="", *words):
        monkeypatch.setattr(figures, "all_sources", lambda: {source.name: source})
        (page := tmp_path / "page.md").write_text(text, encoding="utf-8")
        figures.main([source.name, "--work", str(tmp_path), "--pages", str(page), *words])
        return page.read_text(encoding="utf-8"), storage.all_stored()[source.name]

    return run


def test_the_command_stores_unrounded_rows_and_writes_them_into_a_page(measure):
    rows = {"items": Estimate(1 / 3, math.nan, math.nan)}
    page, stored = measure(Source("new", "", lambda _: rows), "A <!--=pct(new.items)--><!--/-->")
    assert page == "A <!--=pct(new.items)-->33.3<!--/-->"
    assert stored["rows"]["items"].value == 1 / 3


def test_a_source_gets_the_public_file_that_it_needs_from_the_data(measure, tmp_path):
    source = Source("new", "", lambda folder: {"map": (folder / "a.map").read_text()}, ["a.map"])
    with pytest.raises(InputError, match=r"needs a\.map"):
        measure(source)
    (maps := tmp_path / "data" / "maps").mkdir(parents=True)
    (maps / "a.map").write_text("floor")
    assert measure(source, "", "--data", str(maps.parent))[1]["rows"] == {"map": "floor"}


def test_rows_are_out_of_date_when_every_episode_differs_and_not_when_one_does(measure):
    source = evaluation("new", SMALL, ["success"])
    sample = measure(source)[1]["sample"]
    *others, last = sample["teams"][0]["episodes"].values()
    for episode in others:
        episode["on_time"] += 1  # as if another processor had tipped a choice
    last["brier"] += 1e-6  # as if it had summed in another order
    assert not list(changes(source, sample))
    last["brier"] += 1e-3
    assert "solo on tiny plays differently" in next(changes(source, sample))
    longer = replace(source, designs=[replace(SMALL, episodes=6)])
    assert "seeds have changed" in next(changes(longer, sample))
