"""What stated beliefs are worth to robots that always take their first offer, on `logistics`.

Prints a Markdown table of success, and of the paired gain with its 95% interval.
"""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

import epcaw_sim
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
    return 100 * np.array([summary["success"] for summary in env.summaries()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100)
    episodes = parser.parse_args().episodes
    usual = successes("built-in", lambda env: None, episodes)
    print("| Stated | Success, % | Gain |\n|---|---|---|")
    print(f"| Nothing | {usual.mean():.1f} | |")
    for name, state in STATEMENTS.items():
        own = successes("stated", state, episodes)
        margin = stats.t.ppf(0.975, episodes - 1) * stats.sem(own - usual)
        print(f"| {name} | {own.mean():.1f} | {(own - usual).mean():+.1f} ± {margin:.1f} |")


if __name__ == "__main__":
    main()
