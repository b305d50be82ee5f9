"""The trajectory calibrator: logistic models of success on a review's features, and its file."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, get_args

import numpy as np
from pydantic import Field
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from epcaw_sim.core.arrays import Array
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.files.formats import CALIBRATOR, check_version
from epcaw_sim.files.reading import MEGABYTE, is_file, read_text
from epcaw_sim.files.section import Section
from epcaw_sim.files.settings import validate
from epcaw_sim.files.shipped import shipped
from epcaw_sim.files.writing import replacing
from epcaw_sim.teams.parts.remedies.review import FEATURES, Head

CURVE_BINS = 20
_FORMAT = "epcaw-calibrator"
_RIDGE = 1.0

_Weight = Annotated[float, Field(ge=-1e6, le=1e6)]
_Curve = Annotated[
    list[Annotated[float, Field(ge=0, le=1e9)]], Field(min_length=CURVE_BINS, max_length=CURVE_BINS)
]


class Example(NamedTuple):
    head: Head
    features: Array
    success: bool
    askable: bool  # a plan on which an answer could come in time to be of use


class Calibrator(Section):
    format: Literal["epcaw-calibrator"] = "epcaw-calibrator"
    version: Literal[1] = 1
    fitted_on: str = ""
    weights: dict[Head, dict[str, _Weight]]  # by feature; one that is left out weighs nothing
    # The calibration curve of askable plans, by calibrated probability: how many a robot declares
    # in a trip, and how many of those succeed.
    plans: _Curve
    successes: _Curve

    def predict(self, head: Head, features: Array) -> float:
        weights = self.weights.get(head, {})
        return float(expit(features @ [weights.get(name, 0.0) for name in FEATURES]))

    def save(self, path: Path) -> None:
        with replacing(path, CALIBRATOR) as draft:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")


def fit(examples: Sequence[Example], robot_trips: float, fitted_on: str) -> Calibrator:
    weights: dict[Head, dict[str, float]] = {}
    for head in get_args(Head):
        rows = [example for example in examples if example.head == head]
        features = np.array([row.features for row in rows]).reshape(len(rows), len(FEATURES))
        found = _logistic(features, np.array([row.success for row in rows]))
        weights[head] = dict(zip(FEATURES, found.round(4).tolist(), strict=True))
    curve, plan_weights = np.zeros((2, CURVE_BINS)), list(weights["plan"].values())
    for example in examples:
        if example.askable:
            place = min(CURVE_BINS - 1, int(expit(example.features @ plan_weights) * CURVE_BINS))
            curve[:, place] += 1, example.success
    plans, successes = (curve / robot_trips).round(6).tolist()
    return Calibrator(fitted_on=fitted_on, weights=weights, plans=plans, successes=successes)


def _logistic(features: Array, outcomes: Array) -> Array:
    signs = 2.0 * outcomes - 1

    def loss(weights: Array) -> tuple[float, Array]:
        margins = signs * (features @ weights)
        value = -log_expit(margins).sum() + 0.5 * _RIDGE * weights @ weights
        return value, _RIDGE * weights - features.T @ (signs * expit(-margins))

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="BFGS").x


def shipped_calibrators() -> Mapping[str, Path]:
    return {path.stem: path for path in sorted(shipped("agents").glob("calibrators/*.json"))}


def load_calibrator(name: str) -> Calibrator:
    known = shipped_calibrators()
    path = known.get(name.lower(), Path(name))
    if not is_file(path):
        hint = did_you_mean(name, known) or f" The shipped ones are: {', '.join(known)}."
        raise InputError(f"There is no calibrator {name!r}.{hint}")
    try:
        content = json.loads(read_text(path, MEGABYTE))
    except (json.JSONDecodeError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise InputError(f"{path}: this is not a calibrator, or it is damaged.")
    check_version(path, "calibrator", content.get("version"), 1)
    calibrator = validate(Calibrator, content, str(path))
    for weights in calibrator.weights.values():
        for feature in weights.keys() - set(FEATURES):
            raise InputError(f"{path}: there is no feature {feature!r}.")
    return calibrator
