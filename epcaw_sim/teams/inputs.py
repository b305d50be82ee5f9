"""The named parts of an observation that a network reads."""

from collections.abc import Iterable, Mapping

import numpy as np

from epcaw_sim.core.arrays import Array


def gather(
    observation: Mapping[str, Array], slices: Mapping[str, slice], names: Iterable[str]
) -> Array:
    """The named slices, tables or image, end to end. Leading axes, of worlds or robots, stay."""
    leading = observation["action_mask"].shape[:-1]
    parts = [
        observation["observation"][..., slices[name]]
        if name in slices
        else observation[name].reshape(*leading, -1)
        for name in names
    ]
    return np.concatenate(parts, axis=-1)
