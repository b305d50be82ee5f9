"""The sources of ladder.md, consistency.md, refinement.md and paper.md in findings/."""

from docs.figures.evaluations import evaluation
from docs.figures.source import Rows
from docs.figures.studies import study
from docs.figures.views import every_row, labelled, view
from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.tables import TextTable
from epcaw_sim.studies.paper.design import TASKS

_TABLES = {
    "logistics": ("The ladder on logistics", "Team"),
    "audit": ("The ladder on audit", "Team"),
    "ablations": ("Ablations", "Team"),
    "radio": ("A slow and lossy radio", "Radio", "Team"),
    "drift": ("Drift", "stock.drift"),
    "map": ("The map", "Regime", "Evidence"),
    "foreseen": ("Claims made from the tuning seeds", "Claim", "Regime", "Evidence"),
    "checks": ("Checks on audit", "Team"),
    "memory": ("Memory on audit", "Success (%) with memory kept"),
    "learning": ("Over a sequence", "Episodes", "Team"),
    "claims": ("The claims", "Figure"),
    "success": ("Success (%)", "Team"),
    "failures": ("Failed plans per order", "Failed on", "Task"),
    "calibration": ("Calibration", "Task", "Team"),
    "split": ("Success and the Brier split", "Scenario", "Team"),
}
_NOTHING_HIDDEN = (
    *("stock.drift", "stock.missing", "stock.record_error", "weight.record_error"),
    *("gates.shut", "gates.record_error", "chargers.broken", "chargers.record_error"),
)
_PUBLIC_MAP = "warehouse_small.map"
_SUCCESS, _GAIN, _BITS = "Success (%)", "Gain over `solo` (points)", "Bits sent (kbit)"


def ladder_table(teams: Rows) -> TextTable:
    labels = {
        "no_repair": "`no-repair`",
        "solo": "`solo`, which plans again (stage 4)",
        "stages_1_and_2_a_council": "Add a council (stages 1 and 2)",
        "stage_3_consistency": "Add selection by consistency (stage 3)",
        "stage_5_the_witness": "Add the witness (stage 5)",
        "stage_5_drift_and_confidence": "Add learned drift and corrected confidence (stage 5)",
        "stage_5_rules_epcaw": "Add learned rules (stage 5), which makes `epcaw`",
        "solo_with_the_true_model": "`solo` with the true model",
        "asking_alone": "`solo` that asks its peers",
        "scouts_with_no_radio": "`solo` that scouts, with no radio",
        "gossip": "`gossip`",
        "epcaw_plus": "`epcaw-plus`",
        "central_plus_reference": "`central-plus` (a reference)",
    }
    columns = {"label": "Team", "success": _SUCCESS, "over_solo": _GAIN}
    columns |= {"the_stage_adds": "Gain over the row above (points)", "bits_sent_kbit": _BITS}
    return view(labelled(teams, labels), columns)


def ablations_table(teams: Rows) -> TextTable:
    labels = {
        "epcaw": "None",
        "epcaw_without_the_witness": "No witness",
        "without_learned_rules": "No learned rules",
        "with_a_council_of_3": "A council of three",
        "without_the_plausibility_floor": "No plausibility floor",
        "without_learned_drift": "No learned drift",
        "selecting_by_mean": "Selection by the mean score",
        "without_corrected_confidence": "No corrected confidence",
    }
    columns = {
        "label": "Change to `epcaw`",
        "against_epcaw": "Change in success (points)",
        "change_in_plan_brier": "Change in the plans' Brier score",
        "failures_per_order": "Failed plans per order",
        "overconfidence": "Overconfidence",
        "bits_sent_kbit": _BITS,
    }
    return view(labelled(teams, labels), columns)


def radio_table(radios: Rows) -> TextTable:
    settings = {
        "logistics_radio_delay_1": "A delay of 1 step",
        "logistics_radio_delay_3_radio_loss_0_3": "A delay of 3 steps, and 30% of messages lost",
    }
    teams = {
        "epcaw": "`epcaw`",
        "without_learned_rules": "`epcaw` without rules",
        "gossip": "`gossip`",
    }
    rows = [
        {**row, "radio": words}
        for setting, words in settings.items()
        for row in labelled(radios[setting], teams)
    ]
    columns = {"radio": "Radio", "label": "Team", "over_solo_points": _GAIN}
    columns |= {"gain_kept": "Share of its usual gain (%)", "bits_sent_kbit": _BITS}
    return view(rows, columns, text_columns=2)


def drift_table(drifts: Rows) -> TextTable:
    columns = {
        "stock_drift": "`stock.drift`",
        "wrong_records": "Wrong records that `solo` met (%)",
        "solos_success": "Success of `solo` (%)",
        "epcaw_solo": "`epcaw` over `solo` (points)",
        "gossip_solo": "`gossip` over `solo` (points)",
        "epcaw_gossip": "`epcaw` over `gossip` (points)",
    }
    return view(every_row(drifts), columns)


def selection_table(regimes: Rows) -> TextTable:
    columns = {"regime": "Setting", "evidence": "Evidence"}
    columns |= {"success_by_mean": "Success under `mean` (%)"}
    columns |= {f"{rule}_mean": f"Gain of `{rule}`" for rule in ("variance", "ips", "pooling")}
    return view(every_row(regimes), columns, text_columns=2)


def foreseen_table(claims: Rows) -> TextTable:
    columns = {"claim": "Claim", "regime": "Setting", "evidence": "Evidence"}
    columns |= {"lead": "Lead (points)", "confirmed": "Confirmed"}
    return view(every_row(claims), columns, text_columns=3)


def checks_table(teams: Rows) -> TextTable:
    labels = {
        "refinement_with_no_radio": "No radio, with rules",
        "no_radio_checks_at_random": "No radio, with random checks",
        "no_radio_no_rules": "No radio, without rules",
        "epcaw": "`epcaw`, with rules",
        "epcaw_checks_at_random": "`epcaw`, with random checks",
        "epcaw_no_rules": "`epcaw`, without rules",
    }
    columns = {
        "label": "Team",
        "over_solo": _GAIN,
        "of_the_true_models_gain": "Share of the true model's gain (%)",
        "the_rules_lead": "Lead of the same team with rules (points)",
        "questions_per_100_plans": "Questions per 100 plans",
        "scans_by_idle_robots": "Scans by idle robots in an episode",
    }
    return view(labelled(teams, labels), columns)


def memory_table(teams: Rows) -> TextTable:
    labels = {"refinement_with_no_radio": "No radio, with rules", "epcaw": "`epcaw`"}
    columns = {"label": "Team", "episode_1": "Success in episode 1 (%)"}
    columns |= {"episode_10": "Success in episode 10 (%)", "change": "Change (points)"}
    return view(labelled(teams, labels), columns)


def reported_table(claims: Rows) -> TextTable:
    labels = {
        "success_of_solo": "Success of the baseline, `solo` (%)",
        "success_of_consistency": "Success with a consistency check, `consistency` (%)",
        "success_of_epcaw": "Success of EPC-AW, `epcaw` (%)",
        "gain_of_consistency_points": "Gain of `consistency` (points)",
        "gain_of_epcaw_points": "Gain of `epcaw` (points)",
        "fewer_failures_on_outdated_information": "Fewer failures on outdated information (%)",
        "fewer_failures_on_resources": "Fewer failures on resources (%)",
        "fewer_failures_on_time": "Fewer failures on time (%)",
    }
    columns = {"label": "Figure", "reported": "Reported", "here": "Our mean over three tasks"}
    return view(labelled(claims, labels), columns)


def tasks_table(teams: Rows) -> TextTable:
    labels = {
        "solo": "`solo`",
        "consistency": "`consistency`",
        "epcaw_ips": "`epcaw-ips`",
        "epcaw_without_the_witness": "`epcaw` without the witness",
        "epcaw": "`epcaw`",
        "gossip": "`gossip`",
        "central_reference": "`central` (a reference)",
        "oracle_reference": "`oracle` (a reference)",
    }
    columns = {"label": "Team", "seeds": "Seeds"}
    columns |= {task: f"Success on `{task}` (%)" for task in TASKS}
    return view(labelled(teams, labels), columns)


def failures_table(causes: Rows) -> TextTable:
    columns = {"failed_on": "The false assumption was about", "task": "Task"}
    columns |= {team: f"Failed plans per order, `{team}`" for team in ("solo", "epcaw")}
    rows = [row for row in every_row(causes) if row["task"] in TASKS]
    return view(rows, columns | {"fewer": "Reduction (%)"}, text_columns=2)


def plan_calibration_table(tasks: Rows) -> TextTable:
    columns = {"task": "Task", "team": "Team", "overconfidence": "Overconfidence"}
    columns |= {"plan_brier": "Brier score", "base_rate_brier": "Brier score of the base rate"}
    rows = [tasks[task][team] for task in TASKS for team in ("solo", "epcaw")]
    return view(rows, columns, text_columns=2)


def belief_split_table(tasks: Rows) -> TextTable:
    columns = {"scenario": "Task", "team": "Team", "belief_brier": "Brier score"}
    columns |= {"irreducible": "Irreducible", "missing_information": "Missing information"}
    columns |= {"own_gap": "Own gap", "remainder": "Remainder"}
    rows = [tasks[task][team] for task in TASKS for team in ("solo", "epcaw", "gossip")]
    return view(rows, columns, text_columns=2)


SOURCES = [
    study("paper", _TABLES, replayed=8),
    evaluation(
        "ask_first",
        Design(["logistics"], ["examples.ask_first:AskFirst", "epcaw"], 100),
        ["success", "bits"],
    ),
    evaluation(
        "nothing_hidden",
        Design(["logistics"], ["solo"], 100, overrides=dict.fromkeys(_NOTHING_HIDDEN, 0)),
        ["success"],
    ),
    evaluation(
        "public_map", Design([_PUBLIC_MAP], ["solo", "epcaw"], 40), ["success"], [_PUBLIC_MAP]
    ),
]
FUNCTIONS = [
    *(ladder_table, ablations_table, radio_table, drift_table, selection_table, foreseen_table),
    *(checks_table, memory_table, reported_table, tasks_table, failures_table),
    *(plan_calibration_table, belief_split_table),
]
