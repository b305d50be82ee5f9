import re
from pathlib import Path

import pytest

from docs.update_keys import with_current_fields
from epcaw_sim.teams.settings import TeamSettings
from tests.support import started

ROOT = Path(__file__).parents[1]
PAGES = ["README.md", "docs/environment.md", "docs/messages.md", "docs/metrics.md", "docs/teams.md"]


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


def test_the_tables_of_fields_are_current():
    page = text_of("docs/metrics.md")
    assert with_current_fields(page) == page, "Run: python -m docs.update_keys"


def test_every_slice_of_an_observation_is_described():
    slices = started("tiny", control="plans").layout.slices
    assert not [name for name in slices if f"`{name}`" not in text_of(PAGES[1])]


def test_every_key_of_a_team_file_is_described():
    settings = TeamSettings().model_dump()
    tables = [settings.pop(name) for name in list(settings) if isinstance(settings[name], dict)]
    keys = [key for table in (*tables, settings) for key in table]
    assert not [key for key in keys if not re.search(rf"[`.]{key}`", manual())]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))])
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text(encoding="utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]
