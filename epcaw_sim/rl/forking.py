"""A live environment at some step of a log, made by enacting the log's decisions again."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.replay.logged_team import LoggedTeam, simulation_of
from epcaw_sim.replay.reader import Log
from epcaw_sim.replay.verify import corrections_since
from epcaw_sim.rl.parallel import WarehouseEnv
from epcaw_sim.teams.episode import play


def fork(log: Log, step: int, render_mode: str | None) -> WarehouseEnv:
    env = WarehouseEnv(simulation_of(log).scenario, render_mode)
    catch_up(env, log, step)
    return env


def catch_up(env: WarehouseEnv, log: Log, step: int) -> None:
    """Whatever watches the environment sees the episode from its start."""
    env.reset(seed=log.frames.header.seed)
    for decision in _past(env._simulation, log, step):
        env._watchers.note(decision)
    env._take_stock()
    env._origin = log, step


def rewound(env: WarehouseEnv, control: str) -> tuple[Simulation, Iterator[Decision]]:
    """A simulation of a fork's episode at its reset, and the steps that lead to the fork."""
    if env._origin is None:
        raise InputError("Only a fork from replay.env_at that has not been stepped can be run.")
    log, step = env._origin
    simulation = simulation_of(log)
    if step == 0 and not simulation.unpiloted:  # later, the team changes it as it takes over
        simulation.switch_control(control)
    return simulation, _past(simulation, log, step)


def _past(simulation: Simulation, log: Log, step: int) -> Iterator[Decision]:
    changed = corrections_since(log, simulation)
    since = f"epcaw-sim {log.made_by} wrote it, and since then {'; '.join(changed)}"
    problem = f"{log.frames.source} can't be forked at step {step}: "
    problem += f"{since}." if changed else "it doesn't verify. See `epcaw replay --verify`."
    try:
        yield from islice(play(simulation, LoggedTeam(log)), step)
    except InputError as error:
        raise InputError(problem) from error
    world, logged = simulation.state.world, log.frames.frame(step)
    pairs = (
        (logged.robots["cell"], world.robots["cell"][0]),
        (logged.facts["truth"], world.truth[0]),
        (logged.facts["counted"], world.ledger["step"][0]),
    )
    if not all(np.array_equal(*pair) for pair in pairs):
        raise InputError(problem)
