"""A script in `benchmarks/` as a source."""

import json
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from docs.figures.source import Rows, Source

ROOT = Path(__file__).resolve().parents[2]


def benchmark(name: str, words: str, needs: Sequence[str] = ()) -> Source:
    """`words` is the script's name and its arguments. Its rows are `[table][row][column]`."""
    command = f"-m benchmarks.{words}"
    return Source(name, f"python {command}", partial(_measure, command.split(), needs), needs)


def run_python(*words: str | Path, folder: Path = ROOT) -> None:
    """In a process of its own, so that one measurement leaves nothing behind for the next."""
    subprocess.run([sys.executable, *words], cwd=folder, check=True)


def _measure(words: Sequence[str], needs: Sequence[str], folder: Path) -> Rows:
    folder = folder.resolve()
    saved = folder / "tables.json"
    run_python(*(folder / each if each in needs else each for each in words), "--json", saved)
    return json.loads(saved.read_text(encoding="utf-8"))
