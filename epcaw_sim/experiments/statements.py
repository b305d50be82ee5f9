"""A report's chapter on language models: their statements against the posterior, and their cost."""

from epcaw_sim.experiments.charts import Chart
from epcaw_sim.experiments.comparison import metric_table
from epcaw_sim.experiments.figures import binned_points, by_setting
from epcaw_sim.experiments.metrics import STATEMENTS, mean
from epcaw_sim.experiments.report import Chapter, tables_of
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.statistics import Sample
from epcaw_sim.experiments.tables import TextTable

COSTS = (
    mean("model_calls", digits=1),
    mean("prompt_tokens", digits=0),
    mean("reply_tokens", digits=0),
    mean("invalid_replies", digits=1),
    mean("capped_calls", digits=1),
)


def model_chapters(results: Results) -> list[Chapter]:
    """Empty unless a team put questions to a model."""
    callers = Results(result for result in results if _asked(result.sample))
    if not callers:
        return []
    text = (
        "A statement is a probability given to a fact, such as that an item is in a zone. Every "
        "one that a model makes is scored, whether or not its plan is chosen. A scripted team's "
        "are the assumptions of the plans that it declares, so teams are scored on different facts."
    )
    note = (
        "A model chooses its statements, and can lower their mean by adding easy ones, so compare "
        "teams on the fixed questions. The own gap is the mean squared distance to what the "
        "robot's own evidence warrants. The gap is that to the exact posterior, so it also "
        "charges for what others knew. Excess is the mean stated probability minus the "
        "posterior's. The base-rate forecast gives every statement the share that were true."
    )
    items: list[TextTable | Chart] = [
        metric_table("Statements", results, STATEMENTS, note),
        _against_posterior(results),
        metric_table("Calls in an episode", callers, COSTS),
    ]
    return [Chapter("Language models", text, items)]


def model_tables(results: Results) -> list[TextTable]:
    """What the command prints."""
    return tables_of(model_chapters(results))


def _asked(sample: Sample) -> bool:
    return bool(sample.count("model_calls") or sample.count("capped_calls"))


def _against_posterior(results: Results) -> Chart:
    panels = by_setting(results, lambda r: binned_points(r, "statement_bins", "posterior"))
    caption = (
        "Points below the diagonal state more than the posterior. There are ten equal bins, with "
        "95% intervals. A larger marker holds more of the team's statements."
    )
    title, labels = "Statements against the posterior", ("Stated probability", "Mean posterior")
    return Chart("statement-reliability", title, caption, "reliability", *labels, panels)
