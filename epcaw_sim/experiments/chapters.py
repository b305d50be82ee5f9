"""The chapters of an evaluation's report. Studies reuse them."""

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.charts import Chart
from epcaw_sim.experiments.comparison import (
    learning_table,
    means_table,
    metric_table,
    success_table,
    users_metrics,
    users_table,
)
from epcaw_sim.experiments.report import Chapter, Report
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statements import model_chapters, model_tables
from epcaw_sim.experiments.tables import TextTable


def evaluation_report(results: Results) -> Report:
    teams, scenarios, seeds = results.by("team"), results.by("scenario"), results[0].cell.seeds
    chapters = [success_chapter(results)]
    own = users_metrics(results)
    printed = [success_table(results, (m.FAILURES, m.OVERCONFIDENCE, m.BRIER, m.BITS, *own))]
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
    radio = "Every bit sent counts, votes and lost messages included. A broadcast counts once."
    return [
        _beliefs(results),
        *([_plans(results), _failures(results)] if _any(results, "plans") else []),
        Chapter("Radio", radio, [figures.success_against_bits(results)]),
    ]


def _beliefs(results: Results) -> Chapter:
    text = (
        "The Brier score is the squared distance from a robot's belief about an item's place to "
        "the truth. The gap is its distance to the exact posterior, which is the best belief that "
        "all the robots' evidence allows. ECE compares the top guess's confidence with how often "
        "it is right. Lower is better for all three."
    )
    caption = (
        "No belief can avoid the irreducible part. Information is lost when evidence stays with "
        "one robot or is misread; miscalibration is what restating the same beliefs would save. "
        "The parts add up to the Brier score in expectation. That fails for a team that sees the "
        "truth, so such a team is left out."
    )
    split = Results(result for result in results if result.cell.means.access != "truth")
    items: list[TextTable | Chart] = [
        metric_table("Beliefs", results, (m.BRIER, m.GAP, m.ECE)),
        figures.reliability(results, "belief"),
        figures.stacked(
            split, "brier-split", "The Brier split", caption, "Brier score", m.BRIER_SPLIT
        ),
        figures.over_time(results, m.BRIER),
        figures.over_time(results, m.GAP),
    ]
    return Chapter("Beliefs", text, items)


def _plans(results: Results) -> Chapter:
    text = (
        "A team states each plan's probability of success when it commits to it. Overconfidence "
        "is the mean stated probability minus the share of plans that succeeded."
    )
    shown = (m.OVERCONFIDENCE, m.PLAN_BRIER, m.BASE_RATE_BRIER, m.PLAN_SKILL)
    table = metric_table("Plans", results, shown, m.SKILL_NOTE)
    return Chapter("Plans", text, [table, figures.reliability(results, "plan")])


def _failures(results: Results) -> Chapter:
    text = (
        "A plan fails if it ends in anything but a delivery on time. An order can have several "
        "failed plans and still succeed. A team that declares no plans has no failures to count."
    )
    causes = (
        "The first three causes are epistemic: an assumption of the plan was false. "
        "Execution is a slipped grip, and communication a lost message."
    )
    reasons = (
        "Bad luck: the posterior gave the false assumption about as much. Overconfidence: the "
        "planner's own evidence warranted less. Missing information: other robots knew better."
    )
    unit = "Failed plans per order"
    items: list[TextTable | Chart] = [
        metric_table("Failures", results, (m.FAILURES, *m.EPISTEMIC)),
        figures.stacked(results, "failures", "Failures by cause", causes, unit, m.CAUSES),
        figures.stacked(
            results, "explanations", "Epistemic failures explained", reasons, unit, m.EXPLANATIONS
        ),
    ]
    return Chapter("Failures", text, items)


def _any(results: Results, column: str) -> bool:
    return any(sample.count(column) for sample in results.samples)
