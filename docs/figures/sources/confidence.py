"""The source of findings/self-knowledge.md."""

from docs.figures.source import Rows
from docs.figures.studies import study
from docs.figures.views import every_row, labelled, view
from epcaw_sim.experiments.tables import TextTable

_TABLES = {
    "faults": ("The unaided team", "Scenario"),
    "plans": ("Plans", "Who states"),
    "orders": ("Orders", "Who states", "When"),
    "ranks": ("AUROC", "Who states"),
    "refusal": ("Refusal", "Scenario", "Team"),
    "critic": ("The critic", "Team"),
    "asking": ("Asking", "Who asks"),
}
_JUDGES = {"critics_word": "The critic", "calibrator": "The calibrator"}
_GAIN = "Gain in success (points)"


def faults_table(scenarios: Rows) -> TextTable:
    columns = {
        "scenario": "Scenario",
        "seeds": "Seeds",
        "predicted": "Success first predicted (%)",
        "reached": "Success on those orders (%)",
        "false_completions": "Rejected loads in an episode",
        "change_in_success_points": "Success against `logistics` (points)",
    }
    return view(every_row(scenarios), columns)


def judges_table(judges: Rows) -> TextTable:
    columns = {"label": "Judge", "overconfidence": "Overconfidence"}
    columns |= {"plan_ece": "Expected calibration error", "skill": "Brier skill"}
    return view(labelled(judges, {"unaided": "The robot"} | _JUDGES), columns)


def ranking_table(judges: Rows) -> TextTable:
    columns = {
        "label": "Judge",
        "before": "All orders, at the start",
        "during": "All orders, after a third of the time",
        "before_if_handed_in": "Orders handed in, at the start",
        "after": "Orders handed in, at the dock",
    }
    return view(labelled(judges, {"self_review": "The robot"} | _JUDGES), columns)


def refusal_table(scenarios: Rows) -> TextTable:
    columns = {"scenario": "Scenario", "fewer": "Reduction in wasted steps (%)"}
    columns |= {"right_refusals": "Refusals that were right (%)", "gain": _GAIN}
    return view((teams["refusal"] for teams in scenarios.values()), columns)


def critic_table(teams: Rows) -> TextTable:
    labels = {
        "critic": "The critic",
        "critic_no_supervisor": "The critic, where there is no supervisor",
        "all_remedies": "All the remedies (`careful`)",
    }
    columns = {"label": "Remedy", "seeds": "Seeds", "fewer": "Reduction in rejected loads (%)"}
    columns |= {"questions": "Questions in an episode", "gain": _GAIN}
    return view(labelled(teams, labels), columns)


def gate_table(askers: Rows) -> TextTable:
    labels = {
        "ask_gate": "The gate",
        "random_plans_weakest_assumption": "The weakest assumption of a random plan",
        "random_plans_random_assumption": "A random assumption of a random plan",
    }
    columns = {
        "label": "How questions are chosen",
        "answers_that_were_news": "Answers that were news (%)",
        "over_unaided": _GAIN,
        "the_gates_lead": "Lead of the gate (points)",
    }
    return view(labelled(askers, labels), columns)


SOURCES = [study("confidence", _TABLES, replayed=2)]
FUNCTIONS = [faults_table, judges_table, ranking_table, refusal_table, critic_table, gate_table]
