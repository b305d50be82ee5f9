"""The functions that make environments."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from epcaw_sim.rl.aec import WarehouseAECEnv
from epcaw_sim.rl.mixture import DealtOverrides
from epcaw_sim.rl.parallel import WarehouseEnv
from epcaw_sim.rl.vector import WarehouseVectorEnv


def parallel_env(
    scenario: str | Path = "logistics",
    render_mode: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    max_cycles: int | None = None,
) -> WarehouseEnv:
    """A PettingZoo parallel environment for a shipped scenario, a TOML file or a bare map.

    `overrides` maps dotted keys to values, such as `{"robots.count": 16}`. `max_cycles` is
    PettingZoo's name for the key `steps`.
    """
    return WarehouseEnv(scenario, render_mode, overrides, max_cycles)


def env(
    scenario: str | Path = "logistics",
    render_mode: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    max_cycles: int | None = None,
) -> WarehouseAECEnv:
    """The same as `parallel_env`, in PettingZoo's agent-environment-cycle form."""
    return WarehouseAECEnv(parallel_env(scenario, render_mode, overrides, max_cycles))


def vector_env(
    scenario: str | Path = "logistics",
    num_envs: int = 256,
    overrides: DealtOverrides = None,
    threads: int | None = None,
    render_mode: str | None = None,
    render_world: int = 0,
) -> WarehouseVectorEnv:
    """A Gymnasium VectorEnv of many worlds, whose actions are shaped (num_envs, robots).

    A list of `overrides` is dealt to the worlds in turn. They are shared among `threads`, by
    default one for each core. With a `render_mode`, one of them is drawn.
    """
    return WarehouseVectorEnv(scenario, num_envs, overrides, threads, render_mode, render_world)
