"""The speed of `torchrl_env` as a share of that of `vector_env`, with 256 worlds.

python benchmarks/torchrl_speed.py [ROUNDS] [THREADS]

Both take the same actions in the same worlds, by turns. TorchRL's steps are those of a collector,
`step_and_maybe_reset`, and include the global state. With one thread the clock is CPU time.
"""

import sys
import time
from collections.abc import Callable

import numpy as np
import torch
from rounds import Timing, figure

import epcaw_sim

WORLDS, STEPS = 256, 20  # steps in a round
CASES = {
    "tiny": ("tiny", {}),
    "logistics": ("logistics", {}),
    "logistics, plans": ("logistics", {"control": "plans"}),
    "logistics, entities": ("logistics", {"observation.layout": "entities"}),
}


def compare(scenario: str, keys: dict, rounds: int, threads: int) -> tuple[Timing, Timing]:
    """Of `vector_env` and of `torchrl_env`."""
    plain = epcaw_sim.vector_env(scenario, WORLDS, keys, threads)
    wrapped = epcaw_sim.torchrl_env(scenario, WORLDS, keys, threads)
    plain.reset(seed=0)
    plain.action_space.seed(0)
    wrapped.set_seed(0)
    now = wrapped.reset()

    def step_plain(actions: np.ndarray) -> None:
        if plain.step(actions)[3][0]:
            plain.reset()

    def step_wrapped(actions: np.ndarray) -> None:
        nonlocal now
        _, now = wrapped.step_and_maybe_reset(
            now.set(wrapped.action_key, torch.from_numpy(actions))
        )

    def timed(step: Callable[[np.ndarray], None], drawn: list[np.ndarray]) -> float:
        clock = time.process_time if threads == 1 else time.perf_counter
        start = clock()
        for actions in drawn:
            step(actions)
        return clock() - start

    seconds = []
    for _ in range(rounds + 1):  # the first warms up
        drawn = [plain.action_space.sample() for _ in range(STEPS)]
        seconds.append([timed(step_plain, drawn), timed(step_wrapped, drawn)])
    first, second = np.transpose(seconds[1:])
    steps = np.full(rounds, WORLDS * STEPS)
    return Timing(first, steps), Timing(second, steps)


def main(rounds: int = 20, threads: int = 1) -> None:
    torch.set_num_threads(1)
    print("| Case | `vector_env` (steps/s) | `torchrl_env` | Ratio |\n|---|---:|---:|---:|")
    for name, (scenario, keys) in CASES.items():
        plain, wrapped = compare(scenario, keys, rounds, threads)
        speeds = " | ".join(figure(1 / timing.mean) for timing in (plain, wrapped))
        print(f"| {name} | {speeds} | {plain.over(wrapped)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
