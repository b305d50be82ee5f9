"""The sources of findings/training.md. Two of them train a policy, and need the extra `train`."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from docs.figures.benchmark import ROOT, run_python
from docs.figures.evaluations import evaluation
from docs.figures.formats import gain, num, pct
from docs.figures.source import Rows, Source
from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.tables import TextTable

_ASK_FIRST, _RECURRENT = "examples.ask_first:AskFirst", "examples.recurrent_belief:Recurrent"
_TRAIN_CELLS = "train tiny --set control=cells --out cells.npz"
_BELIEFS = {
    "brier": "Brier score",
    "posterior_brier": "The posterior's Brier score",
    "own_gap": "Own gap",
    "fixed_own_gap": "Own gap on the fixed questions",
    "pooled_ece": "Calibration error (pooled ECE)",
}


def _cells(folder: Path) -> Rows:
    with TemporaryDirectory(dir=folder.resolve()) as fresh:
        run_python("-m", "epcaw_sim", *_TRAIN_CELLS.split(), folder=Path(fresh))
        design = Design(["tiny"], [str(Path(fresh, "cells.npz"))], 100)
        return evaluation("", design, ["success"]).measure(Path(fresh, "results"))


def _recurrent(folder: Path) -> Rows:
    """Never resumed, since an evaluation wouldn't notice that these weights are new."""
    with TemporaryDirectory(dir=folder.resolve()) as fresh:
        run_python(ROOT / "examples" / "recurrent_belief.py", folder=Path(fresh))
        weights = {f"{_RECURRENT}:team.weights": str(Path(fresh, "recurrent.npz"))}
        design = Design(["tiny"], ["epcaw", _RECURRENT], 100, overrides=weights)
        return evaluation("", design, ["success", *_BELIEFS]).measure(Path(fresh, "results"))


def policies_table(teams: Rows, kinds: Mapping[str, str]) -> TextTable:
    """`kinds` says what each team that is shown is."""
    header = ["Team", "What it is", "Success (%)", "Gain over `solo` (points)", "Bits sent (kbit)"]
    rows = [
        [
            f"`{name}`",
            kind,
            pct(teams[name]["success"]),
            gain(teams[name]["success_gain"]),
            num(teams[name]["bits"].value, 1, 1e-3),
        ]
        for name, kind in kinds.items()
    ]
    return TextTable("", header, rows, text_columns=2)


def learned_beliefs_table(teams: Rows) -> TextTable:
    rows = [["Success (%)", *(pct(row["success"]) for row in teams.values())]]
    rows += [
        [label, *(num(row[key], 3) for row in teams.values())] for key, label in _BELIEFS.items()
    ]
    return TextTable("", ["Measure", *(f"`{name}`" for name in teams)], rows)


SOURCES = [
    evaluation(
        "policies",
        Design(
            ["logistics"], ["solo", "ppo", "mappo", _ASK_FIRST, "fair-plans", "fair-cells"], 100
        ),
        ["success", "bits", "refusals"],
    ),
    evaluation(
        "fair_tiny", Design(["tiny"], ["solo", "fair-plans", "fair-cells"], 100), ["success"]
    ),
    Source(
        "cells_policy",
        f"epcaw {_TRAIN_CELLS} && epcaw eval tiny --teams cells.npz --episodes 100 --out cells",
        _cells,
    ),
    Source(
        "recurrent_belief",
        "python examples/recurrent_belief.py && "
        f"epcaw eval tiny --teams epcaw,{_RECURRENT} --episodes 100 --out beliefs",
        _recurrent,
    ),
]
FUNCTIONS = [policies_table, learned_beliefs_table]
