"""Speed beside rware, pogema and Jumanji, and how our cost grows. Prints Markdown tables.

The subjects of a table take turns, round after round, so that whatever else the machine does falls
on all alike. A time is the median over rounds, and a ratio the median of each round's ratio.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import venv
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent

# pogema pins old releases of numpy and gymnasium, so each peer gets an environment of its own.
PEERS = {
    "rware": ["rware==2.0.0"],
    "pogema": ["pogema==1.4.0", "pettingzoo"],
    "jumanji": ["jumanji==1.1.2", "dm-tree"],
}

Subject = tuple[str, dict[str, Any]]  # a function of subjects.py, and its arguments


def python_for(name: str, folder: Path) -> str:
    if name not in PEERS:
        return sys.executable
    home = folder / name
    python, done = (
        home / ("Scripts" if sys.platform == "win32" else "bin") / "python",
        home / "done",
    )
    if not done.exists():
        print(f"Installing {name} in {home}...", file=sys.stderr)
        venv.create(home, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS[name]], check=True)
        done.touch()
    return str(python)


def measure(subjects: dict[str, Subject], options: argparse.Namespace) -> dict[str, np.ndarray]:
    """Each subject's microseconds a step, in each round."""
    with ExitStack() as stack:
        running = {}
        for label, (name, arguments) in subjects.items():
            command = [python_for(name, options.peers), HERE / "subjects.py", name]
            process = subprocess.Popen(
                [*command, json.dumps(arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                bufsize=1,
            )
            running[label] = stack.enter_context(process)
            if not any(line == "ready\n" for line in process.stdout):
                sys.exit(f"{label} did not start.")
        times: dict[str, list[float]] = {label: [] for label in subjects}
        for _ in range(options.rounds):
            for label, process in running.items():
                print(options.seconds, file=process.stdin)
                times[label].append(float(process.stdout.readline()))
    return {label: np.array(each) for label, each in times.items()}


def table(*rows: list[Any]) -> None:
    head, *body = rows
    for row in (head, ["---"] * len(head), *body):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def micros(times: np.ndarray) -> str:
    return f"{np.median(times):,.1f}" if np.median(times) < 100 else f"{np.median(times):,.0f}"


def ratio(slower: np.ndarray, faster: np.ndarray) -> str:
    return f"{np.median(slower / faster):.1f}×"


def peers(options: argparse.Namespace) -> None:
    for robots in options.robots:
        given = {"robots": robots}
        ours = {
            "PettingZoo": ("epcaw_parallel", given),
            "vector, all cores": ("epcaw_vector", given),
            "vector, one thread": ("epcaw_vector", {**given, "threads": 1}),
        }
        times = measure({name: (name, given) for name in PEERS} | ours, options)
        table(
            [f"{robots} robots", "µs a step", *(f"against {name}" for name in PEERS)],
            *([name, micros(times[name]), *[""] * len(PEERS)] for name in PEERS),
            *(
                [
                    f"epcaw-sim, {label}",
                    micros(times[label]),
                    *(ratio(times[name], times[label]) for name in PEERS),
                ]
                for label in ours
            ),
        )


def episode(options: argparse.Namespace) -> None:
    times = measure({"rware": ("rware", {"robots": 8}), "epcaw": ("epcaw_episode", {})}, options)
    table(
        ["8 robots, 1,000 steps", "ms", "against rware"],
        ["rware, at random", micros(times["rware"]), ""],
        ["`epcaw` on `logistics`", micros(times["epcaw"]), ratio(times["rware"], times["epcaw"])],
    )


def growth(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def case(robots: int, items: int, blocks: int) -> Subject:
            """A square floor of so many blocks of racks a side, in 24 or 25 zones."""
            path = Path(folder, f"{blocks}.map")
            aisle, racks = "." * (3 * blocks + 1), ".xx" * blocks + "."
            path.write_text(
                "\n".join([aisle, racks, racks] * blocks + [aisle, "g" + aisle[2:] + "g"])
            )
            keys = {"stock.products": items // 2, "map.zones": 24, "map.trip": 54, "steps": 1000}
            return "epcaw_parallel", {"robots": robots, "scenario": str(path), **keys}

        sizes = [(25, 200, 20), (250, 200, 20), (25, 2000, 20), (250, 2000, 20), (25, 200, 64)]
        times = measure({str(size): case(*size) for size in sizes}, options)
    table(
        ["Robots", "Items", "Cells", "µs a step", "against the first"],
        *(
            [
                robots,
                items,
                f"{(3 * blocks + 1) * (3 * blocks + 2):,}",
                micros(each),
                ratio(each, times[str(sizes[0])]),
            ]
            for (robots, items, blocks), each in zip(sizes, times.values(), strict=True)
        ),
    )


def main() -> None:
    parts = {part.__name__: part for part in (peers, episode, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="just these tables")
    parser.add_argument("--robots", type=int, nargs="+", default=[4, 16, 64])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1.5, help="for each subject in a round")
    parser.add_argument(
        "--peers", type=Path, default=HERE / ".peers", help="where they are installed"
    )
    options = parser.parse_args()
    for name in options.only or parts:
        parts[name](options)


if __name__ == "__main__":
    main()
