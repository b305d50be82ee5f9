"""The sources of findings/own-posterior.md and findings/talk.md."""

from docs.figures.benchmark import benchmark
from docs.figures.formats import gain, num, pct
from docs.figures.source import Rows
from epcaw_sim.experiments.tables import TextTable

_PARTS = {
    "brier": "Brier score",
    "posterior_brier": "The posterior's Brier score",
    "missing_information": "Missing information",
    "own_gap": "Own gap",
    "brier_remainder": "Remainder",
}


def brier_parts_table(teams: Rows) -> TextTable:
    rows = [[label, *(num(row[key], 3) for row in teams.values())] for key, label in _PARTS.items()]
    shares = (pct(row["brier_remainder"].value / row["brier"].value) for row in teams.values())
    rows.append(["Remainder, as a share of the Brier score (%)", *shares])
    return TextTable("", ["Measure", *(f"`{name}`" for name in teams)], rows)


def steering_table(statements: Rows) -> TextTable:
    rows = [
        [label, pct(row["success"]), gain(row["success_gain"]) if "success_gain" in row else ""]
        for label, row in statements.items()
    ]
    return TextTable("", ["What the robots state", "Success (%)", "Gain (points)"], rows)


SOURCES = [benchmark("own_posterior", "own_posterior"), benchmark("steering", "steering")]
FUNCTIONS = [brier_parts_table, steering_table]
