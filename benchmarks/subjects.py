"""What the speed benchmark times. Each subject runs in a process of its own, in its own Python.

`python subjects.py NAME ARGUMENTS_AS_JSON` sets one up. Then, for each number of seconds that it
reads, it works for at least that long, and prints the seconds that passed and the steps taken.
Actions are drawn beforehand, and a reset that falls due is timed with the steps. Our subjects use
only names that the first release has too.
"""

import itertools
import json
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Stepper = Callable[[], int]  # takes some steps, and returns how many steps of one world that was
BATCH = 256
_FIRST_OFFER = 5


def _actions(choices: int, *shape: int) -> np.ndarray:
    return np.random.default_rng(0).integers(choices, size=(200, *shape))


def _pettingzoo(env: Any, choices: int) -> Stepper:
    env.reset(seed=0)
    agents = list(env.possible_agents)
    rows = _actions(choices, len(agents)).tolist()
    actions = itertools.cycle([dict(zip(agents, row, strict=True)) for row in rows])

    def step() -> int:
        if env.step(next(actions))[3][agents[0]]:
            env.reset()
        return 1

    return step


def _keys(robots: int, items: int | None) -> dict[str, int]:
    return {"robots.count": robots} | ({"stock.products": items // 2} if items else {})


def epcaw_parallel(robots: int, items: int | None = None) -> Stepper:
    import epcaw_sim

    return _pettingzoo(epcaw_sim.parallel_env(overrides=_keys(robots, items)), 7)


def epcaw_reset(robots: int) -> Stepper:
    import epcaw_sim

    env, seeds = epcaw_sim.parallel_env(overrides=_keys(robots, None)), itertools.count(1000)

    def reset() -> int:
        env.reset(seed=next(seeds))
        return 1

    return reset


def epcaw_vector(
    robots: int,
    threads: int | None = None,
    worlds: int = BATCH,
    items: int | None = None,
    dealt: list[dict[str, Any]] | None = None,
) -> Stepper:
    """`dealt` is more overrides, for the worlds in turn, which the first release can't take."""
    import epcaw_sim

    keys = _keys(robots, items)
    overrides = [keys | own for own in dealt] if dealt else keys
    env = epcaw_sim.vector_env("logistics", worlds, overrides, threads)
    env.reset(seed=0)
    actions, kept = itertools.cycle(_actions(7, worlds, robots)), [None]

    def step() -> int:
        kept[0] = env.step(next(actions))  # as a trainer would, it holds one while it gets the next
        return worlds

    return step


def epcaw_plans(robots: int, steps: int) -> Stepper:
    """Each robot takes its first offer whenever it has one."""
    import epcaw_sim

    keys = _keys(robots, None) | {"control": "plans"}
    env = epcaw_sim.vector_env("logistics", BATCH, keys)
    kept = [env.reset(seed=0)[0]]

    def step() -> int:
        for _ in range(steps):
            kept[0] = env.step(kept[0]["action_mask"][..., _FIRST_OFFER] * _FIRST_OFFER)[0]
        return steps * BATCH

    return step


def epcaw_episodes(robots: int, steps: int, items: int | None = None) -> Stepper:
    """One episode after another, as an evaluation plays them, so many steps at a time."""
    from epcaw_sim import make_team
    from epcaw_sim.engine.simulation import Simulation
    from epcaw_sim.scenario.load import load_scenario
    from epcaw_sim.teams.episode import play

    simulation = Simulation(load_scenario("logistics", _keys(robots, items)))
    team = make_team("epcaw")

    def episodes() -> Iterator[Any]:
        for seed in itertools.count(1000):
            simulation.reset(seed)
            yield from play(simulation, team)

    warm_up = Simulation(load_scenario("logistics", {"steps": 200}))
    warm_up.reset(0)
    list(play(warm_up, team))
    decisions = episodes()
    return lambda: sum(1 for _ in itertools.islice(decisions, steps))


def rware(robots: int) -> Stepper:
    import gymnasium
    import rware  # noqa: F401

    changed = {"n_agents": robots, "request_queue_size": robots}
    env = gymnasium.make("rware-large-16ag-v2", disable_env_checker=True, **changed).unwrapped
    env.reset(seed=0)
    actions = itertools.cycle(_actions(5, robots).tolist())

    def step() -> int:
        if any(env.step(next(actions))[2:4]):
            env.reset()
        return 1

    return step


def pogema(robots: int) -> Stepper:
    from pogema import GridConfig, pogema_v0

    config = GridConfig(
        size=32,
        obs_radius=5,
        num_agents=robots,
        on_target="restart",
        max_episode_steps=1000,
        integration="PettingZoo",
        seed=0,
    )
    return _pettingzoo(pogema_v0(config), 5)


def jumanji(robots: int) -> Stepper:
    """Without resets, which favours it: a collision ends its episodes within a few steps."""
    import jax
    from jumanji.environments.routing.robot_warehouse import RobotWarehouse
    from jumanji.environments.routing.robot_warehouse.generator import RandomGenerator

    floor = {"shelf_rows": 3, "shelf_columns": 5, "column_height": 8}  # rware's "large"
    generator = RandomGenerator(
        **floor, num_agents=robots, sensor_range=1, request_queue_size=robots
    )
    env = RobotWarehouse(generator)
    states = [jax.vmap(env.reset)(jax.random.split(jax.random.PRNGKey(0), BATCH))[0]]
    advance = jax.jit(jax.vmap(env.step))
    actions = itertools.cycle(list(jax.numpy.asarray(_actions(5, BATCH, robots))))

    def step() -> int:
        states[0], _ = jax.block_until_ready(advance(states[0], next(actions)))
        return BATCH

    return step


def serve(step: Stepper) -> None:
    step()  # whatever compiles, compiles here
    print("ready", flush=True)
    for line in sys.stdin:
        began, steps = time.perf_counter(), step()
        while time.perf_counter() - began < float(line):
            steps += step()
        print(time.perf_counter() - began, steps, flush=True)


if __name__ == "__main__":
    serve(globals()[sys.argv[1]](**json.loads(sys.argv[2])))
