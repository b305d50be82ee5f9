"""The named parts of an observation that a network reads."""

import math
from collections.abc import Iterable, Mapping

import numpy as np

from epcaw_sim.core.arrays import Array


def part_sizes(slices: Mapping[str, slice], image: tuple[int, ...] | None) -> dict[str, int]:
    """Every part that can be read. The window is one, whether it is flat or an image."""
    window = {"window": math.prod(image)} if image else {}
    return window | {name: part.stop - part.start for name, part in slices.items()}


def gather(
    observation: Mapping[str, Array], slices: Mapping[str, slice], names: Iterable[str]
) -> Array:
    """The named parts end to end. Leading axes, of worlds or robots, are kept."""
    vector = observation["observation"]
    parts = [
        vector[..., slices[name]]
        if name in slices
        else observation[name].reshape(*vector.shape[:-1], -1)
        for name in names
    ]
    return np.concatenate(parts, axis=-1)
