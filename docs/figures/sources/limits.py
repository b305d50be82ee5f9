"""The source of findings/networks.md."""

from docs.figures.source import Rows
from docs.figures.studies import study
from docs.figures.views import every_row, labelled, view
from epcaw_sim.experiments.tables import TextTable

_TABLES = {
    "shapes": ("Exact loss by shape and bits", "Shape", "Bits a link"),
    "depths": ("Exact loss by depth", "Depth"),
    "review": ("What review buys back, exactly", "Shape", "Review at"),
    "budget": ("The best use of a bit budget", "Bits in all"),
    "brier": ("The Brier identity in real episodes", "Network"),
    "log": ("The log-loss identity in real episodes (bits)", "Network"),
    "agreeing": ("Do the two sides agree?", "Score"),
    "success": ("Success by shape and bits", "Team"),
    "reviewed": ("What review buys back in real episodes", "Network"),
}
_WIDTHS = {"1": "1 bit", "2": "2 bits", "3": "3 bits"}


def exact_table(limits: Rows, score: str) -> TextTable:
    """`score` is `brier` or `log_loss`."""

    def shape(name: str) -> list[str]:
        rows = [limits["shapes"][name][bits] for bits in _WIDTHS]
        return [rows[0]["depth"], *(row[f"excess_{score}"] for row in rows)]

    def chains(depth: str) -> list[str]:
        row = limits["depths"][depth]
        return [depth, *(row[f"{score}_{w.replace(' ', '_')}_a_link"] for w in _WIDTHS.values())]

    rows = [
        ["Star", *shape("star")],
        ["Three chains", *chains("2")],
        ["Tree", *shape("tree")],
        ["Two chains", *chains("3")],
        ["One chain", *shape("chain")],
    ]
    return TextTable("", ["Shape", "Depth", *(f"Links of {w}" for w in _WIDTHS.values())], rows)


def review_table(shapes: Rows) -> TextTable:
    columns = {"shape": "Shape", "review_at": "Reviewer", "questions": "Questions in a sitting"}
    columns |= {"of_the_brier_bought_back": "Excess Brier score won back (%)"}
    return view((row for row in every_row(shapes) if row["review_at"] != "none"), columns, 2)


def budget_table(budgets: Rows) -> TextTable:
    columns = {"bits_in_all": "Bits in all", "best_for_brier": "Best links for the Brier score"}
    columns |= {"excess_brier": "Excess Brier score", "excess_log_loss": "Least excess log loss"}
    return view(every_row(budgets), columns, text_columns=2)


def identity_table(limits: Rows) -> TextTable:
    rows = [{**row, "log": limits["log"][name]["excess"]} for name, row in limits["brier"].items()]
    columns = {"network": "Network", "excess": "Excess Brier score"}
    columns |= {"squared_distance": "Squared distance", "difference": "Their difference"}
    return view(rows, columns | {"log": "Excess log loss (bits)"})


def network_success_table(teams: Rows) -> TextTable:
    labels = {name: row["team"] for name, row in teams.items()}
    labels |= {"epcaw": "`epcaw`", "central_reference": "`central` (a reference)"}
    columns = {
        "label": "Network or team",
        "success": "Success (%)",
        "gain_points": "Gain over the chair alone (points)",
        "bits_sent_kbit": "Bits sent (kbit)",
        "bits_received_kbit": "Bits received (kbit)",
    }
    return view(labelled(teams, labels), columns)


SOURCES = [study("limits", _TABLES, replayed=3)]
FUNCTIONS = [exact_table, review_table, budget_table, identity_table, network_success_table]
