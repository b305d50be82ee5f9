"""The spaces that every face shares, and the global state."""

import numpy as np
from gymnasium import spaces

from epcaw_sim.core.arrays import Array
from epcaw_sim.engine.batch import Batch

INFO_KEYS = ("brier", "log_loss", "confidence", "accuracy", "gap")  # of the robot's stock beliefs


def observation_space(batch: Batch, leading: tuple[int, ...] = ()) -> spaces.Dict:
    layout = batch.layout
    parts: dict[str, spaces.Space] = {
        "observation": spaces.Box(-1, 1, (*leading, layout.size - layout.skipped), np.float32),
        "action_mask": spaces.Box(0, 1, (*leading, batch.choices), np.int8),
    }
    if layout.image:
        parts["window"] = spaces.Box(0, 1, (*leading, *layout.image), np.float32)
    return spaces.Dict(parts)


def state_space(batch: Batch) -> spaces.Box:
    return spaces.Box(-1, 1, global_state(batch).shape[1:], np.float32)


def global_state(batch: Batch) -> Array:
    """(batch, size): the time, then nine numbers a robot, each fact's value, and each record."""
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
    parts = [
        np.full((batch.size, 1), step / rules.steps),
        np.stack(each_robot, axis=-1).reshape(batch.size, -1),
        (world.truth + 1) / values,
        (world.ledger["value"] + 1) / values,
    ]
    return np.concatenate(parts, axis=1, dtype=np.float32)
