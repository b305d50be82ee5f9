"""A report's links to replays: a page for each cell's worst and most overconfident episodes."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

from epcaw_sim.core.events import PlanEnded
from epcaw_sim.errors import InputError
from epcaw_sim.experiments.notable import LOG_FOLDERS, OVERCONFIDENT, WORST, NotableEpisode
from epcaw_sim.experiments.report import Chapter, LinkTable, Report
from epcaw_sim.experiments.workers import Died, Workers
from epcaw_sim.files.formats import PAGE
from epcaw_sim.files.reading import is_file
from epcaw_sim.files.writing import writing
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.replay.reader import SUFFIX, read_log

FOLDER = "replays"
_TITLE = "Replays"
_TEXT = (
    "Each link opens an episode in the browser, at a failure. The worst episode has the lowest "
    "success. In the most overconfident, plans' stated chances most exceeded their success. A "
    "page needs no other file, so it can be sent on by itself."
)
_FIGURES = {WORST: "success {:.0%}", OVERCONFIDENT: "overconfidence {:+.2f}"}


def with_replays(
    report: Report, notable: Sequence[NotableEpisode], folder: Path, workers: Workers
) -> Report:
    """Writes the pages into the folder. With no log kept, the report stays as it is."""
    logs = list(dict.fromkeys(each.log for each in notable if each.log is not None))
    _remove_outdated_pages(folder, logs)
    if not logs:
        return report
    with writing(folder / FOLDER):
        (folder / FOLDER).mkdir(exist_ok=True)
    links = dict(workers.run(partial(_write_page, folder), logs))
    rows: dict[tuple[str, str], dict[str, tuple[str, str]]] = {}
    for cell, reason, seed, value, log in notable:
        found = {} if log is None else links[log]
        link = "" if isinstance(found, Died) else found.get(reason, "")
        words = f"seed {seed}, {_FIGURES[reason].format(value)}"
        missing = " (no log kept)" if log is None else "" if link else " (no page could be made)"
        rows.setdefault((cell.setting, cell.variant), {})[reason] = words + missing, link
    table = LinkTable(
        ("Scenario", "Team", "Worst episode", "Most overconfident"),
        [
            [(setting, ""), (team, ""), *(row.get(reason, ("none", "")) for reason in _FIGURES)]
            for (setting, team), row in rows.items()
        ],
    )
    return replace(report, chapters=[*report.chapters, Chapter(_TITLE, _TEXT, [table])])


def _remove_outdated_pages(folder: Path, logs: Sequence[Path]) -> None:
    """Those of episodes that are no longer notable, if their logs could make them again."""
    current = {log.name for log in logs}
    for page in (folder / FOLDER).glob("*.html"):
        name = page.stem + SUFFIX
        if name not in current and any(is_file(folder / place / name) for place in LOG_FOLDERS):
            with writing(page):
                if is_file(page) and PAGE.holds(page):
                    page.unlink()


def _write_page(folder: Path, log: Path) -> dict[str, str]:
    """Its link for each reason. A log that is damaged costs the report only its link."""
    from epcaw_sim.render.page.document import Framing, first_part

    name = f"{FOLDER}/{log.name.removesuffix(SUFFIX)}.html"
    with suppress(InputError):
        frame_store = read_log(log).frames
        command = f"epcaw replay {log.name} --from {{}} --to {{}}"
        page = first_part(frame_store, Framing(), 1.0, command)
        page.save(folder / name)
        failures = [e for e in EventIndex(frame_store).failures if e.step in page.steps]
        trust = [e.verdict.probability if isinstance(e, PlanEnded) else 0 for e in failures]
        if not failures:
            return dict.fromkeys(_FIGURES, quote(name))
        numbers = {WORST: 0, OVERCONFIDENT: trust.index(max(trust))}
        return {reason: f"{quote(name)}#failure={number}" for reason, number in numbers.items()}
    return {}
