"""A report's chapters on beliefs: what their error is made of, and how well they are calibrated."""

from dataclasses import replace

from epcaw_sim.experiments import figures
from epcaw_sim.experiments import metrics as m
from epcaw_sim.experiments.charts import Chart
from epcaw_sim.experiments.comparison import difference_table, metric_table
from epcaw_sim.experiments.report import Chapter
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.tables import TextTable

_SPLIT = (
    "The Brier score is the squared distance from a robot's belief about an item's place to the "
    "truth. The irreducible part is the score of the exact posterior, on all the robots' evidence. "
    "Missing information is what others knew and the robot did not. The own gap is the distance "
    "from its belief to the best that its own evidence allows, and only this part is "
    "miscalibration. A team that gathers no evidence can have a small own gap, so read it beside "
    "success."
)


def split_chapters(results: Results) -> list[Chapter]:
    """Empty for episodes that were played before the split was measured."""
    if not results.current:
        return []
    items: list[TextTable | Chart] = [split_table(results), _split_chart(results)]
    return [Chapter("The Brier split", _SPLIT, items)]


def split_table(results: Results) -> TextTable:
    note = (
        "The Brier score is the sum of the next four columns, of which only the own gap is "
        "miscalibration. It is n/a for a team that sees the truth, or that states beliefs after "
        "messages of its own or a liar's. Stated is the share of scored beliefs that it stated."
    )
    shown = (m.SUCCESS, m.BRIER, *m.BRIER_SPLIT, m.STATED_SHARE)
    return metric_table("Success and the Brier split", results, shown, note, [m.OWN_GAP])


def calibration_chapter(results: Results) -> Chapter:
    text = (
        "ECE compares the top guess's confidence with how often it is right, pooled over all "
        "episodes. The gap is the distance from a belief to the exact posterior. It also charges "
        "a robot for what others knew, so a lower gap does not mean better calibration."
    )
    gap = figures.over_time(results, m.GAP)
    mixed = "The gap mixes miscalibration with missing information, and is no ranking of teams."
    items: list[TextTable | Chart] = [
        metric_table("Beliefs", results, (m.SUCCESS, m.BRIER, m.ECE, m.GAP)),
        *fixed_tables(results),
        figures.reliability(results, "belief"),
        figures.over_time(results, m.BRIER),
        replace(gap, caption=f"{mixed} {gap.caption}"),
    ]
    return Chapter("Beliefs", text, items)


def fixed_tables(results: Results) -> list[TextTable]:
    if not results.current:
        return []
    note = (
        "For every order, the probabilities of its items' places are scored once, whatever the "
        "team proposes. A team that states beliefs gets the worst score where it gives no answer. "
        "A scripted team answers none, and is scored on the built-in beliefs that it acts on."
    )
    answered, brier, own_gap, _ = m.FIXED
    return [difference_table("Fixed questions", results, [answered], [brier, own_gap], note)]


def _split_chart(results: Results) -> Chart:
    whole = Results(r for r in results if all(k.is_known(r.sample) for k in m.BRIER_SPLIT))
    caption = "The team's success follows each bar. A negative remainder lies to the left of zero."
    if lacking := dict.fromkeys(r.name for r in results if r not in whole):
        caption += f" The split is not known for {', '.join(lacking)}."
    named = ("brier-split", "What each Brier score is made of", caption, "Brier score")
    chart = figures.stacked(whole, *named, m.BRIER_SPLIT)
    successes = (
        {
            r.name: f"success {m.SUCCESS.value_text(r.sample)}%"
            for r in group
            if r.sample.count("orders")
        }
        for group in whole.by("setting").values()
    )
    panels = [replace(p, ends=ends) for p, ends in zip(chart.panels, successes, strict=True)]
    return replace(chart, panels=panels)
