"""One robot's belief in one item's place, against the truth, as a matplotlib figure."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.events import PlanDeclared
from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.render.fonts import spelled_for_plots
from epcaw_sim.replay.frame_store import FrameStore

_BELIEF, _OWN, _POSTERIOR, _TRUTH, _LEDGER = "#0072b2", "#555555", "#cc79a7", "#000000", "#e69f00"
_MOST_NAMES = 50  # of places, on the axis


def plot_belief(
    frame_store: FrameStore, item: int | str | None, robot: int | None
) -> tuple[Axes, Axes]:
    header = frame_store.header
    item, robot = _subject(frame_store, item, robot)
    truth, record, accounts = _history(frame_store, item, robot)
    places, steps, away = header.kinds[0].values, np.arange(len(truth)), truth == NONE
    height = min(9.0, max(1.6, 0.16 * len(places)))
    figure, (above, below) = plt.subplots(
        2, sharex=True, figsize=(9, height + 3), height_ratios=(height, 1.8), layout="constrained"
    )
    shades = np.where(away[:, None], np.nan, accounts["belief"]).T
    picture = above.imshow(shades, "Blues", vmin=0, vmax=1.25, aspect="auto", interpolation="none")
    figure.colorbar(picture, label="belief", boundaries=np.linspace(0, 1, 101), ticks=(0, 0.5, 1))
    for name, values, colour, width in (
        ("ledger", record, _LEDGER, 3),
        ("truth", truth, _TRUTH, 1.2),
    ):
        above.hlines(*_stays(values), colour, linewidth=width, label=name)
    named = range(0, len(places), -(-len(places) // _MOST_NAMES))
    above.set_yticks(named, **_labels([places[place] for place in named]), fontsize=8)
    words, families = spelled_for_plots([f"Where robot {robot} believes {header.items[item]} is"])
    above.set_title(words[0], family=families, parse_math=False)
    looks = {"posterior": (_POSTERIOR, "-", 3), "own posterior": (_OWN, ":", 1.5)}
    for name, chances in accounts.items():
        colour, style, width = looks.get(name, (_BELIEF, "-", 1.5))
        right = np.where(away, np.nan, chances[steps, truth])
        below.plot(steps, right, style, color=colour, lw=width, label=name, drawstyle="steps-mid")
    below.set(xlabel="step", ylabel="chance given to\nthe true place", ylim=(-0.04, 1.04))
    below.xaxis.set_major_locator(MaxNLocator(integer=True))
    for number, (_, start, end) in enumerate(zip(*_stays(np.where(away, 0, NONE)), strict=True)):
        above.axvspan(start, end, color="#e4e4e4", lw=0)
        below.axvspan(start, end, color="#e4e4e4", lw=0, label=None if number else "off the racks")
    figure.legend(loc="outside lower center", ncols=6, frameon=False)
    return above, below


def _labels(names: list[str]) -> dict[str, Any]:
    words, families = spelled_for_plots(names)
    return {"labels": words, "family": families, "parse_math": False}


def _subject(frame_store: FrameStore, item: int | str | None, robot: int | None) -> tuple[int, int]:
    header = frame_store.header
    if isinstance(item, str):
        if item not in header.items:
            raise InputError(f"There is no item {item!r}.{did_you_mean(item, header.items)}")
        item = header.items.index(item)
    for given, count, what in ((item, len(header.items), "item"), (robot, header.robots, "robot")):
        if given is not None:
            check_index(given, count, what)
    plans = (event.plan for event in frame_store.events if isinstance(event, PlanDeclared))
    fitting = (p for p in plans if item in (None, p.item) and robot in (None, p.planner))
    planned = next(((plan.item, plan.planner) for plan in fitting), (0, 0))
    return planned[0] if item is None else int(item), planned[1] if robot is None else int(robot)


def _history(
    frame_store: FrameStore, item: int, robot: int
) -> tuple[Array, Array, dict[str, Array]]:
    """The true and the recorded place at each step, and each account's (steps, places) chances."""
    entries = frame_store.header.facts[item].entries
    facts, posterior, own, belief = [], [], [], []
    for frame in map(frame_store.frame, range(len(frame_store))):
        facts.append(frame.facts[["truth", "record"]][item].tolist())
        posterior.append(frame.posterior[entries] / 100)
        belief.append(frame.beliefs[robot, entries] / 100)
        if frame.own_posterior is not None:
            own.append(frame.own_posterior[robot, entries] / 100)
    accounts = {"posterior": posterior, "own posterior": own, "belief": belief}
    truth, record = np.array(facts).T
    return truth, record, {name: np.array(rows) for name, rows in accounts.items() if rows}


def _stays(values: Array) -> tuple[Array, Array, Array]:
    """Each run of one value other than NONE: the value, and where the run starts and ends."""
    starts = np.flatnonzero(np.diff(values, prepend=values[0] - 1))
    ends, kept = np.append(starts[1:], len(values)), values[starts] != NONE
    return values[starts][kept], starts[kept] - 0.5, ends[kept] - 0.5
