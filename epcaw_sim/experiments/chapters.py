"""The chapters of an evaluation's report. Studies reuse them."""

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.beliefs import calibration_chapter, fixed_tables, split_chapters
from epcaw_sim.experiments.comparison import (
    learning_table,
    means_table,
    radio_table,
    success_table,
    users_metrics,
    users_table,
)
from epcaw_sim.experiments.plans import loss_chapters, plan_chapters
from epcaw_sim.experiments.report import Chapter, Report, tables_of
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.runs import runs_chapters
from epcaw_sim.experiments.statements import model_chapters, model_tables


def evaluation_report(results: Results) -> Report:
    teams = dict.fromkeys(result.cell.method or result.cell.team for result in results)
    scenarios, seeds = results.by("scenario"), results[0].cell.seeds
    runs, split, own = runs_chapters(results), split_chapters(results), users_metrics(results)
    chapters = [success_chapter(results), *runs, *split]
    printed = [success_table(results, (m.FAILURES, m.OVERCONFIDENCE, m.BRIER, *own))]
    printed += tables_of(runs)
    printed += [*tables_of(split), *fixed_tables(results), *tables_of(loss_chapters(results))]
    if any(metric.of(sample).value > 0 for sample in results.samples for metric in m.RADIO):
        printed.append(radio_table(results))
    if own:
        text = "Each is the mean over the episodes for which its function gave a number."
        chapters.append(Chapter("Your metrics", text, [users_table(results)]))
    if keys := list(dict.fromkeys(key for result in results for key in result.cell.varied)):
        sweeps = [figures.sweep(results, key, f"sweep-{n}") for n, key in enumerate(keys, 1)]
        chapters.append(Chapter("Varied keys", "Every value is played on the same seeds.", sweeps))
    if results[0].cell.sequence > 1:
        chapters.append(learning_chapter(results))
        printed.append(learning_table(results))
    return Report(
        f"{', '.join(teams)} on {', '.join(scenarios)}",
        f"The seeds run from {seeds[0]} to {seeds[-1]}. On one seed, all teams meet the same "
        "orders and the same draws of chance, so their differences are paired.",
        [*chapters, *model_chapters(results), *diagnostic_chapters(results)],
        [*printed, *model_tables(results), means_table(results)],
    )


def success_chapter(results: Results) -> Chapter:
    text = "Success is the share of an episode's orders that were delivered on time."
    shown = [m.WRONG_RECORDS, *users_metrics(results)]
    tables = [success_table(results, shown), means_table(results)]
    return Chapter("Success", text, [*tables, figures.success(results), figures.gains(results)])


def learning_chapter(results: Results) -> Chapter:
    text = (
        f"A team plays {results[0].cell.sequence} episodes in a row in one warehouse, "
        "and keeps from each whatever it is built to keep."
    )
    return Chapter(
        "Learning", text, [learning_table(results), *figures.learning(results, m.LEARNED)]
    )


def diagnostic_chapters(results: Results) -> list[Chapter]:
    """Why the teams did as they did."""
    text = "Every bit sent counts, votes and lost messages included."
    radio = Chapter("Radio", text, [radio_table(results), figures.success_against_bits(results)])
    return [calibration_chapter(results), *plan_chapters(results), radio]
