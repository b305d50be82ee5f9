"""One decision from two, when the game plays some robots and another team plays the rest."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.site import items_of
from epcaw_sim.core.views import Views, site_of
from epcaw_sim.engine.stating import ORDER


def merged(ours: Decision, theirs: Decision, played: Collection[int], views: Views) -> Decision:
    """Whatever the other team says for a robot that isn't its own is passed over."""
    mine = np.isin(np.arange(len(views.robots)), list(played))
    assert ours.beliefs is not None
    stated = {kind: np.array(rows, float) for kind, rows in (theirs.beliefs or {}).items()}
    for rows in stated.values():
        rows[mine] = np.nan
    answers = np.array(ours.beliefs[ORDER])
    answers[~mine] = stated[ORDER][~mine] if ORDER in stated else np.nan
    if ORDER not in stated and "stock" not in stated:
        _answer_as_built_in(answers, ~mine, views)
    confidence = None if theirs.confidence is None else np.where(mine, np.nan, theirs.confidence)
    return replace(
        theirs,
        actions=np.where(mine, ours.actions, theirs.actions),
        plans=[*(p for p in theirs.plans if not (mine[p.planner] or mine[p.robot])), *ours.plans],
        dropped=[*(robot for robot in theirs.dropped if not mine[robot]), *ours.dropped],
        refused=[*(robot for robot in theirs.refused if not mine[robot]), *ours.refused],
        models={robot: model for robot, model in theirs.models.items() if not mine[robot]},
        beliefs=stated | {ORDER: answers},
        confidence=confidence,
        calls=[*theirs.calls, *ours.calls],
    )


def _answer_as_built_in(answers: Array, robots: Array, views: Views) -> None:
    """Once any robot answers for itself, silence is the worst answer, for the others too."""
    site, beliefs = site_of(views), views.beliefs()
    for robot in np.flatnonzero(robots & (views.robots["order"] != NONE)):
        rows = beliefs[robot, items_of(site, views.robots["product"][robot])]
        answers[robot, : len(rows)] = rows
