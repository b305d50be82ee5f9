"""Makes the environments known to `pettingzoo.make`."""

import pettingzoo

from epcaw_sim.core.shipped import shipped


def register_with_pettingzoo() -> None:
    """Each shipped scenario is `epcaw/NAME-v0`."""
    for path in sorted(shipped("envs").glob("*.toml")):
        for form, factory in (("parallel", "parallel_env"), ("aec", "env")):
            name, entry_point = f"epcaw/{path.stem}-v0", f"epcaw_sim:{factory}"
            pettingzoo.register(form, name, entry_point, kwargs={"scenario": path.stem})
