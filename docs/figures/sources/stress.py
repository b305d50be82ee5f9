"""The source of findings/stress.md."""

from docs.figures.source import Rows
from docs.figures.studies import study
from docs.figures.views import every_row, labelled, view
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.paper.design import TASKS
from epcaw_sim.studies.stress.design import AXES

_TABLES = {
    "targets": ("Targets", "Where", "Of epcaw-plus"),
    "tasks": ("The three tasks", "Scenario", "Team"),
    "split": ("Success and the Brier split", "Scenario", "Team"),
    "biased": ("What shared bias does to epcaw", "Of epcaw"),
    "errors": ("Under total bias", "Team"),
    "ablation": ("Ablation", "Team"),
    "parts": ("Each part in its own setting", "Team", "Scenario"),
} | {axis.name: (f"{axis.title}: gain over solo (points)", axis.key) for axis in AXES}
_POINTS = {  # by its words: an axis, and the name of a value on it
    "No stress, 1,000 steps": ("liars", "0"),
    "Total bias": ("bias", "1"),
    "A quarter of the robots lie": ("liars", "0_25"),
    "Half of the robots lie": ("liars", "0_5"),
    "All robots lie": ("liars", "1"),
    "All lie in a quarter of their messages": ("lying", "0_25"),
    "All lie in half of their messages": ("lying", "0_5"),
    "No stress, 500 steps": ("loss", "0"),
    "Drift shifts 16-fold": ("shift", "16"),
    "Two forged counts a trip": ("tampering", "2"),
    "Half of the messages are lost": ("loss", "0_5"),
    "All messages are lost": ("loss", "1"),
    "A delay of 3 steps": ("delay", "3"),
    "A delay of 10 steps": ("delay", "10"),
    "A poor radio, with free handovers": ("handovers", "false"),
    "A poor radio, which carries the handovers": ("handovers", "true"),
    "A deadline of 0.9 trips": ("deadline", "0_9"),
    "A deadline of 2 trips": ("deadline", "2"),
    "16 times the drift": ("drift", "16"),
    "128 robots": ("robots", "128"),
}
_TEAMS = ("consistency", "epcaw", "gossip", "epcaw-plus")


def breaking_table(stress: Rows) -> TextTable:
    rows = []
    for words, (axis, value) in _POINTS.items():
        solo, *others = (row[value] for row in stress[axis].values())
        gains, seeds = zip(*(cell.removesuffix(")").split(" (") for cell in others), strict=True)
        rows.append([words, " or ".join(sorted(set(seeds), key=int)), solo, *gains])
    header = ["Setting", "Seeds", "Success of `solo` (%)", *(f"Gain of `{t}`" for t in _TEAMS)]
    return TextTable("", header, rows)


def bias_table(figures: Rows) -> TextTable:
    labels = {
        "success": "Success (%)",
        "gain_over_solo_points": "Gain over `solo` (points)",
        "collective_errors": "Confident collective errors in an episode",
    }
    columns = {"label": "Figure of `epcaw`", "no_bias": "No bias", "total_bias": "Total bias"}
    return view(labelled(figures, labels), columns | {"change": "Change"})


def plus_targets_table(targets: Rows) -> TextTable:
    labels = {
        "distance_closed_from_solo_to_central": "Share of `central`'s gain over `solo` (%)",
        "lead_over_epcaw_points": "Lead over `epcaw` (points)",
        "lead_over_gossip_points": "Lead over `gossip` (points)",
        "lead_over_gossip_at_its_best_budget_points": "Lead over `gossip` at its best budget",
        "share_of_gossips_bits": "Bits sent, as a share of `gossip`'s (%)",
        "share_of_epcaws_bits": "Bits sent, as a share of `epcaw`'s (%)",
        "share_of_epcaws_bits_received": "Bits received, as a share of `epcaw`'s (%)",
        "share_of_epcaws_handovers": "Handovers, as a share of `epcaw`'s (%)",
        "belief_ece_pooled": "Expected calibration error of its beliefs",
        "belief_brier_minus_solos": "Brier score of its beliefs, minus `solo`'s",
    }
    rows = []
    for name, label in labels.items():
        found = [targets[task][name] for task in TASKS]
        cells = (", ".join(filter(None, (row["measured"], row["verdict"]))) for row in found)
        rows.append([label, found[0]["target"], *cells])
    header = ["Figure of `epcaw-plus`", "Target", *(f"`{task}`" for task in TASKS)]
    return TextTable("", header, rows, text_columns=2)


def plus_ablation_table(teams: Rows) -> TextTable:
    _, *changed = every_row(teams)
    rows = [{**row, "team": _change(row["team"])} for row in changed]
    columns = {"team": "Change", "change_points": "Change in success (points)"}
    return view(rows, columns | {"change_in_belief_brier": "Change in the beliefs' Brier score"})


def plus_parts_table(parts: Rows) -> TextTable:
    settings = {
        "logistics": "No stress",
        "logistics (bias.strength=1)": "Total bias",
        "logistics (shift.at=0.5, shift.factor=16)": "Drift shifts 16-fold",
        "logistics (radio.liars=1, radio.lying=0.25)": "All lie in a quarter of their messages",
        "logistics (radio.liars=0.25)": "A quarter of the robots lie",
        "logistics (radio.liars=0.5)": "Half of the robots lie",
        "logistics (radio.loss=0.5)": "Half of the messages are lost",
    }
    rows = [
        {**row, "team": _change(row["team"]), "scenario": settings[row["scenario"]]}
        for row in every_row(parts)
    ]
    columns = {"team": "Change", "scenario": "Setting", "seeds": "Seeds"}
    columns |= {"success": "Change in success (points)"}
    return view(rows, columns | {"belief_brier": "Change in the beliefs' Brier score"}, 2)


def _change(team: str) -> str:
    how, part = team.split()
    return f"{how.capitalize()} `{part}`"


SOURCES = [study("stress", _TABLES, replayed=5)]
FUNCTIONS = [breaking_table, bias_table, plus_targets_table, plus_ablation_table, plus_parts_table]
