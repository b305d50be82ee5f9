"""The source of findings/partners.md."""

from docs.figures.source import Rows
from docs.figures.studies import study
from docs.figures.views import every_row, labelled, view
from epcaw_sim.experiments.tables import TextTable

_TABLES = {
    "regret": ("Regret in an episode", "Choice"),
    "habits": ("Habits", "Choice"),
    "spread": ("By the spread of skills", "Spread"),
    "slips": ("Misjudged peers", "Team"),
}


def partners_table(peers: Rows) -> TextTable:
    labels = {
        "fixed": "`fixed`",
        "random": "`random`",
        "greedy": "`greedy`",
        "bandit": "`bandit`",
        "bandit_no_bonus": "`bandit` without its bonus",
        "bandit_no_answers": "`bandit` without the peers' answers",
    }
    both = {name: peers["regret"][name] | peers["habits"][name] for name in labels}
    columns = {
        "label": "Choice of partner",
        "seeds": "Seeds",
        "regret": "Regret",
        "less": "Reduction from `greedy`'s regret (%)",
        "runs_with_a_lock": "Episodes with a locked habit (%)",
        "success": "Success (%)",
    }
    return view(labelled(both, labels), columns)


def spread_table(spreads: Rows) -> TextTable:
    columns = {"spread": "Spread of skills", "greedys_regret": "Regret of `greedy`"}
    columns |= {"saved": "Regret that `bandit` saves", "less": "Share saved (%)"}
    return view(every_row(spreads), columns)


SOURCES = [study("peers", _TABLES, replayed=1)]
FUNCTIONS = [partners_table, spread_table]
