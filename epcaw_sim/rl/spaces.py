"""The spaces that every face shares, and the global state."""

import numpy as np
from gymnasium import spaces

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.facts import STOCK
from epcaw_sim.engine.batch import Batch
from epcaw_sim.engine.layout import Layout

_SCORES = ("brier", "log_loss", "confidence", "accuracy", "gap")  # of the robot's stock beliefs


def observation_space(layout: Layout, choices: int, leading: tuple[int, ...] = ()) -> spaces.Dict:
    parts: dict[str, spaces.Space] = {"action_mask": spaces.Box(0, 1, (*leading, choices), np.int8)}
    for name, (_, shape) in layout.entries.items():
        signed = name == "observation" or name in layout.columns
        parts[name] = spaces.Box(-1 if signed else 0, 1, (*leading, *shape), np.float32)
    return spaces.Dict(parts)


def state_space(batch: Batch, facts: int = 0) -> spaces.Box:
    return spaces.Box(-1, 1, global_state(batch, facts).shape[1:], np.float32)


def robot_infos(batch: Batch, with_bits: bool) -> dict[str, Array]:
    """Each is a view shaped (batch, robots)."""
    scores = batch.state.tracker.scores[:, STOCK]
    bits = {"bits": batch.state.air.transmitters["spent"]} if with_bits else {}
    return {name: scores[name] for name in _SCORES} | bits


def global_state(batch: Batch, facts: int = 0) -> Array:
    """(batch, size): the time, then nine numbers a robot, each fact's value, and each record.

    The last two have room for so many `facts`, if the scenario has fewer.
    """
    site, world, step = batch.site, batch.state.world, batch.step_count
    robots, rules, values = world.robots, site.rules, site.facts["values"]
    ordered = robots["order"] >= 0
    here, dock = site.cells[robots["cell"]], site.cells[robots["dock"]]
    each_robot = [
        here["x"] / rules.width,
        here["y"] / rules.height,
        robots["battery"] / rules.battery,
        robots["strong"],
        robots["load"] >= 0,
        ordered * (robots["product"] + 1) / rules.products,
        ordered * dock["x"] / rules.width,
        ordered * dock["y"] / rules.height,
        ordered * np.clip((robots["deadline"] - step) / rules.deadline, -1, 1),
    ]
    spare = np.zeros((batch.size, max(0, facts - len(values))))
    parts = [
        np.full((batch.size, 1), step / rules.steps),
        np.stack(each_robot, axis=-1).reshape(batch.size, -1),
        (world.truth + 1) / values,
        spare,
        (world.ledger["value"] + 1) / values,
        spare,
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)
