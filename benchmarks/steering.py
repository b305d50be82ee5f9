"""What stated beliefs are worth to robots that always take their first offer, on `logistics`.

In brackets is the 95% interval of the mean over episodes. Gains are paired by seed.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

import epcaw_sim
from benchmarks.rows import Tables, mean_of, parser_for, report
from epcaw_sim import Choice

KINDS = ("stock", "gate", "charger", "weight", "skill")
STATEMENTS: dict[str, Callable[[Any], Any]] = {
    "The built-in belief": lambda env: {kind: env.beliefs(kind) for kind in KINDS},
    "The own posterior": lambda env: {kind: env.own_posterior(kind) for kind in KINDS},
    "The posterior, of stock alone": lambda env: posteriors(env, ("stock",)),
    "The posterior": lambda env: posteriors(env, KINDS),
}


def posteriors(env: Any, kinds: tuple[str, ...]) -> dict[str, np.ndarray]:
    return {kind: env.posterior(kind)[:, None].repeat(env.num_robots, axis=1) for kind in kinds}


def successes(planner: str, state: Callable[[Any], Any], episodes: int) -> np.ndarray:
    keys = {"control": "plans", "belief.planner": planner}
    env = epcaw_sim.vector_env("logistics", episodes, keys, threads=1)
    observations, ended = env.reset(seed=1000)[0], [False]
    while not ended[0]:
        env.declare(beliefs=state(env))
        offered = observations["action_mask"][..., Choice.PLAN]
        observations, _, _, ended, _ = env.step(offered * Choice.PLAN)
    return np.array([summary["success"] for summary in env.summaries()])


def tables(episodes: int) -> Tables:
    usual = successes("built-in", lambda env: None, episodes)
    rows = {"Nothing": {"success": mean_of(usual)}}
    for name, state in STATEMENTS.items():
        own = successes("stated", state, episodes)
        rows[name] = {"success": mean_of(own), "success_gain": mean_of(own - usual)}
    yield "stated", rows


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--episodes", type=int, default=100)
    options = parser.parse_args()
    report(tables(options.episodes), options.json)


if __name__ == "__main__":
    main()
