"""The source of findings/causes.md, and its picture."""

from pathlib import Path

from docs.figures.source import Rows
from docs.figures.studies import study
from docs.figures.views import labelled, view
from epcaw_sim.experiments.results import Results
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.causes.report import predicted_and_gained

_PICTURE = Path(__file__).parents[2] / "media" / "causes.svg"
_TABLES = {
    "removed": ("Predicted and gained", "Cause", "Task", "Team"),
    "agreeing": ("How often they agree", "Cause"),
    "orders": ("Of 100 orders", "Scenario", "Team"),
    "endless": ("With endless batteries", "Cause"),
    "endless_orders": ("Of 100 orders, with endless batteries", "Team"),
    "split": ("Success and the Brier split", "Scenario", "Team"),
    "plans": ("Misjudged plans", "Scenario", "Team"),
}


def _redraw(results: Results) -> None:
    from epcaw_sim.experiments.drawing import draw  # matplotlib takes half a second to import

    chart = predicted_and_gained(results.where(part="tasks"))
    svg, _ = draw(chart, chart.names)
    _PICTURE.write_bytes(svg)


def removals_table(causes: Rows) -> TextTable:
    rows = [teams["solo"] for tasks in causes.values() for teams in tasks.values()]
    columns = {
        "cause": "Cause removed",
        "task": "Task",
        "predicted": "Predicted gain in worth",
        "gain_in_worth": "Measured gain in worth",
        "minus_predicted": "Measured minus predicted",
        "gain_in_success": "Measured gain in success",
    }
    return view(rows, columns, text_columns=2)


def batteries_table(causes: Rows) -> TextTable:
    teams = {
        "solo_true_model": "`solo` with the true model",
        "central_reference": "`central`",
        "oracle_reference": "`oracle`",
    }
    orders = causes["orders"]["allocation"], causes["endless_orders"]
    rows = [
        [f"Worth on offer to {label}", *(each[team]["worth_on_offer"] for each in orders)]
        for team, label in teams.items()
    ]
    for cause, endless in causes["endless"].items():
        both = causes["removed"][cause]["allocation"]["solo_true_model"], endless
        label = f"Measured minus predicted gain, for {endless['cause'].lower()}"
        rows.append([label, *(each["minus_predicted"] for each in both)])
    return TextTable("", ["On `allocation`", "As shipped", "With endless batteries"], rows)


def masking_table(teams: Rows) -> TextTable:
    labels = {
        "solo": "`solo`",
        "solo_true_model": "`solo` with the true model",
        "gossip": "`gossip`",
        "epcaw_no_rules": "`epcaw` without rules",
        "central_reference": "`central`",
    }
    columns = {
        "label": "Team",
        "miscalibrated_plans": "Miscalibrated plans (%)",
        "masked": "Share of those that were masked (%)",
        "recurrent": "Recurrent plans (%)",
        "confident_failures": "Confident failures per order",
        "honest_searches": "Honest searches per order",
    }
    return view(labelled(teams, labels), columns)


SOURCES = [study("causes", _TABLES, replayed=3, draw=_redraw)]
FUNCTIONS = [removals_table, batteries_table, masking_table]
