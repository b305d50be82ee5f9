import re
from pathlib import Path

import pytest

from docs.update_reference import UPDATES, missing_names, with_current_signatures
from epcaw_sim.teams.settings import TeamSettings
from tests.support import started

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "docs/environment.md", "docs/messages.md", "docs/metrics.md", "docs/teams.md"]
LINKING = [
    "README.md",
    "CONTRIBUTING.md",
    *sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").rglob("*.md")),
]
MOST_WORDS = 26_394  # the length of version 0.1.0's docs/*.md, by `wc -w`


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def manual():
    return "\n".join(map(text_of, sorted((ROOT / "docs").glob("*.md"))))


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"^```python\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)
    assert examples
    for example in examples:
        exec(example, {})


def test_every_field_of_the_summary_is_defined():
    missing = [name for name in started("tiny").summary("") if f"`{name}`" not in manual()]
    assert not missing


@pytest.mark.parametrize("name", UPDATES)
def test_what_is_taken_from_the_code_is_current(name):
    page = text_of(f"docs/{name}")
    assert UPDATES[name](page) == page, "Run: python -m docs.update_reference"


def test_every_public_name_is_listed():
    assert not missing_names(text_of("docs/api.md"))


@pytest.mark.parametrize(
    ("cut", "missing"),
    [("`make_team(", "make_team"), ("`env_at(", "Replay.env_at"), ("`TIPPED`", "TIPPED")],
)
def test_a_name_that_is_left_out_is_noticed(cut, missing):
    assert missing_names(text_of("docs/api.md").replace(cut, "")) == [missing]


def test_a_stale_signature_is_rewritten():
    page = "## Functions\n`load_replay(file)`\n### Replay\n`table()`\n"
    assert re.findall("`(.*)`", with_current_signatures(page)) == [
        "load_replay(path)",
        "table(name)",
    ]


def test_every_slice_of_an_observation_is_described():
    slices = started("tiny", control="plans").layout.slices
    assert not [name for name in slices if f"`{name}`" not in text_of(PAGES[1])]


def test_every_key_of_a_team_file_is_described():
    settings = TeamSettings().model_dump()
    tables = [settings.pop(name) for name in list(settings) if isinstance(settings[name], dict)]
    keys = [key for table in (*tables, settings) for key in table]
    assert not [key for key in keys if not re.search(rf"[`.]{key}`", manual())]


def prose_of(path):
    """Without its blocks of code, where a `#` starts a comment and brackets are no link."""
    return re.sub(r"^ *```.*?^ *```", "", text_of(path), flags=re.DOTALL | re.MULTILINE)


def anchors_of(path):
    """As GitHub makes them from headings. A repeated one is numbered."""
    anchors = []
    for heading in re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        anchors.append(re.sub(r"[^\w -]", "", words).replace(" ", "-"))
    return {
        f"{anchor}-{repeats}" if (repeats := anchors[:index].count(anchor)) else anchor
        for index, anchor in enumerate(anchors)
    }


def broken_links(page):
    broken = []
    for link in re.findall(r"\]\(([^):]+)\)", prose_of(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        has_headings = target.suffix == ".md"
        if not target.exists() or (anchor and has_headings and anchor not in anchors_of(target)):
            broken.append(link)
    return broken


@pytest.mark.parametrize("page", LINKING)
def test_links_lead_to_files_and_headings(page):
    assert not broken_links(ROOT / page)


def test_a_link_to_no_file_or_no_heading_is_noticed(tmp_path):
    good, bad = ["#a-robots-view", "page.md#a-robots-view-1"], ["#comment", "page.md#b", "no.md"]
    links = " ".join(f"[link]({link})" for link in (*good, *bad, "https://example.org/#a"))
    page = tmp_path / "page.md"
    page.write_text(f"# A robot's `view`\n```sh\n# comment\n```\n## A robot's view\n{links}\n")
    assert broken_links(page) == bad


def test_the_look_up_pages_are_shorter_than_the_first_releases():
    assert len(manual().split()) < MOST_WORDS
