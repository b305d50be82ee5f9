"""What a report says when episodes are missing, or lack some figures."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from epcaw_sim import __version__
from epcaw_sim.experiments.comparison import success_table
from epcaw_sim.experiments.manifest import Manifest
from epcaw_sim.experiments.report import Chapter, Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.tables import TextTable

_MOST_RUNS = 8  # of seeds, that a row lists


def plain_report(results: Results) -> Report:
    """Success part by part, for when an experiment's own report can't be made."""
    tables = [
        success_table(group, title=f"Success: {part}" if part else "Success")
        for part, group in results.by("part").items()
    ]
    chapters = [Chapter(table.title, "", [table]) for table in tables]
    text = "Too few episodes have finished for the full report."
    return Report("Results so far", text, chapters, tables)


def with_missing(report: Report, results: Results, manifest: Manifest) -> Report:
    """It begins with how much is missing, if anything is, and ends with a list."""
    firsts = {result.cell: set(result.sample.units.tolist()) for result in results}
    rows, lacking = [], 0
    for cell in manifest.cells:
        done = firsts.get(cell, set())
        missing = [s for at, s in enumerate(cell.seeds) if s - at % cell.sequence not in done]
        if missing:
            where = f"{cell.part}: {cell.setting}" if cell.part else cell.setting
            finished = f"{len(cell.seeds) - len(missing):,} of {len(cell.seeds):,}"
            rows.append([where, cell.variant, _runs(missing), finished])
            lacking += len(missing)
    if not rows:
        return report
    asked = sum(len(cell.seeds) for cell in manifest.cells)
    note = (
        f"{lacking:,} of {asked:,} episodes are missing. The command that made them plays the rest"
    )
    note += "." if manifest.version == __version__ else f", under epcaw-sim {manifest.version}."
    header = ["Scenario", "Team", "Missing seeds", "Finished"]
    table = TextTable("Missing episodes", header, rows, note, text_columns=3)
    text = "Every figure rests on the episodes that finished, and a gain on those of both teams."
    return replace(
        report,
        title=f"{report.title} (unfinished)",
        introduction=f"{note} {report.introduction}",
        chapters=[*report.chapters, Chapter(table.title, text, [table])],
        printed=[*report.printed, table],
    )


def with_unmeasured(report: Report, results: Results, manifest: Manifest) -> Report:
    """It says which sections are left out, if an earlier version played the episodes."""
    if results.current:
        return report
    line = (
        "The Brier split, the fixed questions, the losses, misjudged plans and the explanations "
        f"of failures are left out, and bits received are n/a, because epcaw-sim "
        f"{manifest.version} did not measure them as they are now defined. It also counted every "
        "slipped grip as a failure of execution. Play the episodes again to get them."
    )
    return replace(
        report, introduction=f"{report.introduction} {line}", printed=[*report.printed, line]
    )


def _runs(seeds: Iterable[int]) -> str:
    """Such as `3, 5 to 9`."""
    runs: Sequence[list[int]] = [
        [seed for _, seed in run] for _, run in groupby(enumerate(seeds), lambda at: at[1] - at[0])
    ]
    texts = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(texts[:_MOST_RUNS]) + ", …" * (len(texts) > _MOST_RUNS)
