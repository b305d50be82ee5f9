"""The plot of a learning curve."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from epcaw_sim.files.formats import PNG
from epcaw_sim.files.writing import replacing


def draw_curve(path: Path, title: str, successes: Sequence[float], round_size: int) -> None:
    figure = Figure(figsize=(6.5, 3.8), dpi=130, layout="constrained")
    axes = figure.subplots()
    timesteps = round_size * np.arange(1, len(successes) + 1)
    axes.plot(timesteps, successes, color="#0072B2", marker="o", markersize=3, linewidth=1.3)
    axes.set_title(title, parse_math=False)
    axes.set(xlabel="Robot-steps trained on", ylabel="Success in training episodes")
    axes.set(xlim=(0, 1.02 * timesteps[-1]), ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#E4E4E4")
    with replacing(path, PNG) as draft:
        figure.savefig(draft, format="png")
