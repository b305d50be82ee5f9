"""The speed of `torchrl_env` as a share of that of `vector_env`, with 256 worlds.

Both take the same actions in the same worlds, by turns. TorchRL's steps are those of a collector,
`step_and_maybe_reset`, and include the global state. Both have one thread, and the clock is CPU
time. In brackets is the range of the middle 80% of the rounds' own ratios.
"""

import time
from collections.abc import Callable

import numpy as np
import torch

import epcaw_sim
from benchmarks.rounds import Timing
from benchmarks.rows import Tables, parser_for, report

WORLDS, STEPS = 256, 20  # steps in a round
CASES = {
    "`logistics`": ("logistics", {}),
    "`logistics`, under `plans` control": ("logistics", {"control": "plans"}),
    "`logistics`, with the `entities` layout": ("logistics", {"observation.layout": "entities"}),
    "`tiny`": ("tiny", {}),
}


def compare(scenario: str, keys: dict, rounds: int) -> tuple[Timing, Timing]:
    """Of `vector_env` and of `torchrl_env`."""
    plain = epcaw_sim.vector_env(scenario, WORLDS, keys, threads=1)
    wrapped = epcaw_sim.torchrl_env(scenario, WORLDS, keys, threads=1)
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
        start = time.process_time()
        for actions in drawn:
            step(actions)
        return time.process_time() - start

    seconds = []
    for _ in range(rounds + 1):  # the first warms up
        drawn = [plain.action_space.sample() for _ in range(STEPS)]
        seconds.append([timed(step_plain, drawn), timed(step_wrapped, drawn)])
    first, second = np.transpose(seconds[1:])
    steps = np.full(rounds, WORLDS * STEPS)
    return Timing(first, steps), Timing(second, steps)


def tables(rounds: int) -> Tables:
    rows = {}
    for name, (scenario, keys) in CASES.items():
        plain, wrapped = compare(scenario, keys, rounds)
        rows[name] = {"steps_a_second": 1 / wrapped.mean, "share": plain.over(wrapped)}
    yield "worlds", rows


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    options = parser.parse_args()
    torch.set_num_threads(1)
    report(tables(options.rounds), options.json)


if __name__ == "__main__":
    main()
