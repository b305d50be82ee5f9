"""Times subjects in many short rounds, by turns, so that a busy moment falls on all alike."""

import io
import json
import os
import subprocess
import sys
import tarfile
import venv
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from epcaw_sim.experiments.statistics import Estimate

HERE = Path(__file__).resolve().parent
RELEASE = "f735b3a"  # version 0.1.0

# pogema pins old releases of numpy and gymnasium, so each peer gets an environment of its own.
PEERS = {
    "rware": ["rware==2.0.0"],
    "pogema": ["pogema==1.4.0", "pettingzoo"],
    "jumanji": ["jumanji==1.1.2", "dm-tree"],
}


class Subject(NamedTuple):
    name: str  # of a function in subjects.py
    arguments: dict[str, Any]
    released: bool = False  # it runs the release's code, and not the checkout's


class Timing(NamedTuple):
    """Of each round."""

    seconds: np.ndarray
    steps: np.ndarray

    @property
    def mean(self) -> float:
        """Seconds a step, over all the rounds."""
        return float(self.seconds.sum() / self.steps.sum())

    def over(self, other: "Timing") -> Estimate:
        """The ratio of the two means, and the range of the middle 80% of the rounds' ratios."""
        ratios = (self.seconds / self.steps) / (other.seconds / other.steps)
        return Estimate(self.mean / other.mean, *np.quantile(ratios, [0.1, 0.9]))


def python_for(name: str, folder: Path) -> str:
    if name not in PEERS:
        return sys.executable
    home = folder / name
    python = home / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (home / "done").exists():
        print(f"Installing {name} in {home}...", file=sys.stderr)
        venv.create(home, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PEERS[name]], check=True)
        (home / "done").touch()
    return str(python)


def variables(released: bool, folder: Path) -> dict[str, str]:
    """The environment in which `import epcaw_sim` finds the checkout, or the release."""
    if not released:
        return os.environ | {"PYTHONPATH": str(HERE.parent)}
    home = folder.resolve() / RELEASE
    if not (home / "done").exists():
        packed = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parent, capture_output=True)
        if packed.returncode:
            sys.exit(f"The release is commit {RELEASE}, so this needs a clone with its history.")
        with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
            archive.extractall(home, filter="data")
        (home / "done").touch()
    return os.environ | {"PYTHONPATH": str(home)}


def measure(
    subjects: dict[str, Subject], rounds: int, seconds: float, folder: Path
) -> dict[str, Timing]:
    """With 0 seconds, a round is one call of each subject."""
    with ExitStack() as stack:
        running = {}
        for label, (name, arguments, released) in subjects.items():
            command = [python_for(name, folder), HERE / "subjects.py", name, json.dumps(arguments)]
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
                bufsize=1,
                env=variables(released, folder),
            )
            running[label] = stack.enter_context(process)
            if not any(line == "ready\n" for line in process.stdout):
                sys.exit(f"{label} did not start.")
        found: dict[str, list[list[str]]] = {label: [] for label in subjects}
        chance = np.random.default_rng(0)
        for _ in range(rounds):
            for label in chance.permutation(list(running)):
                print(seconds, file=running[label].stdin)
                found[label].append(running[label].stdout.readline().split())
    return {label: Timing(*np.array(each, float).T) for label, each in found.items()}
