"""Makes the environments known to `pettingzoo.make` and `gymnasium.make`."""

import gymnasium
import pettingzoo

from epcaw_sim.files.shipped import shipped


def register_environments() -> None:
    """Each shipped scenario is `epcaw/NAME-v0`."""
    for path in sorted(shipped("envs").glob("*.toml")):
        single = "epcaw_sim.rl.single:SingleRobotEnv"
        gymnasium.register(f"epcaw/{path.stem}-v0", single, kwargs={"scenario": path.stem})
        for form, factory in (("parallel", "parallel_env"), ("aec", "env")):
            name, entry_point = f"epcaw/{path.stem}-v0", f"epcaw_sim:{factory}"
            pettingzoo.register(form, name, entry_point, kwargs={"scenario": path.stem})
