"""A report's chapters on plans: how well they were judged, and why they failed."""

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.charts import Chart
from epcaw_sim.experiments.comparison import metric_table
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.tables import TextTable

_PER_ORDER = "Failed plans per order"


def plan_chapters(results: Results) -> list[Chapter]:
    """Empty unless a team declared plans."""
    if not _any_plans(results):
        return []
    return [_plans(results), _failures(results), *loss_chapters(results)]


def loss_chapters(results: Results) -> list[Chapter]:
    """Empty for episodes that were played before the losses were measured."""
    if not (results.current and _any_plans(results)):
        return []
    text = (
        "At each order's first plan, the planner is asked what it would have chosen from the "
        "robot's own evidence under the true model, from all the robots' evidence, and from the "
        "truth. Each step up gains some worth, which is a plan's chance of success discounted for "
        "the time that it takes. The three losses are those gains. They are not points of success."
    )
    reasons = (
        "Each is put down to the largest loss when its plan was chosen. It is bad luck unless "
        "another loss was above both luck and 0.05."
    )
    judged = Results(r for r in results if m.LOSSES[0].is_known(r.sample))
    lost = ("losses", "Worth lost, by cause", "A loss may be negative.", "Worth of a first plan")
    explained = ("explanations", "Epistemic failures explained", reasons, _PER_ORDER)
    note = "Each loss is a mean over all orders' first plans, whether they succeeded or not."
    items: list[TextTable | Chart] = [
        metric_table("Losses", results, (m.SUCCESS, *m.LOSSES), note, m.LOSSES),
        figures.stacked(judged, *lost, m.LOSSES),
        misjudged_table(results),
        figures.stacked(judged, *explained, m.EXPLANATIONS),
    ]
    return [Chapter("What would have saved a plan", text, items)]


def misjudged_table(results: Results) -> TextTable:
    note = (
        "A miscalibrated plan stated an assumption more than 0.2 above what its planner's evidence "
        "warranted. Masked is the share of those that taught nothing. A recurrent plan relied on a "
        "record that the team had refuted. The last two columns are failed plans per order: on a "
        "false assumption that was given over 0.5, and on a place that was tried as a long shot."
    )
    return metric_table("Misjudged plans", results, (*m.MISJUDGED, *m.SEARCHES), note)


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
        "Execution is a slipped grip, communication a lost message, and coordination traffic or "
        "a sound plan dropped. The others are epistemic: an assumption of the plan was false."
    )
    shown = (m.FAILURES, *m.EPISTEMIC, *([m.PEER] if results.current else []))
    kinds = [kind for kind in m.CAUSES if results.current or kind is not m.PEER]
    items: list[TextTable | Chart] = [
        metric_table("Failures", results, shown, "The later columns are some of the causes."),
        figures.stacked(results, "failures", "Failures by cause", causes, _PER_ORDER, kinds),
    ]
    return Chapter("Failures", text, items)


def _any_plans(results: Results) -> bool:
    return any(sample.count("plans") for sample in results.samples)
