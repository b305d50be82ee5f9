"""The words around the map: the title, the question, the score and the legend."""

from collections.abc import Sequence
from typing import NamedTuple

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.events import ItemHandled
from epcaw_sim.core.frame import Frame, Header
from epcaw_sim.errors import InputError
from epcaw_sim.render import theme
from epcaw_sim.render.event_index import latest
from epcaw_sim.render.scene import Scene
from epcaw_sim.render.sentences import percent, sentence


class Marked(NamedTuple):
    words: str
    icon: str = ""
    colour: theme.Colour = theme.TEXT


class LegendEntry(NamedTuple):
    words: str
    icon: str
    colour: theme.Colour
    size: int = 12  # pixels


def titles(headers: Sequence[Header]) -> tuple[str, str]:
    """Of one episode, or of two that can play side by side."""
    first = headers[0]
    for other in headers[1:]:
        if (other.seed, other.terrain) != (first.seed, first.terrain):
            raise InputError(
                "Logs play side by side only if they share a map and a seed. These are of "
                f"{first.scenario}, seed {first.seed}, and {other.scenario}, seed {other.seed}."
            )
    teams = " and ".join(header.team for header in headers)
    return f"{teams} on {first.scenario}", f"seed {first.seed}"


def question(header: Header, item: int) -> Marked:
    return Marked(f"Where is {header.items[item]}?")


def headline(scene: Scene) -> Marked:
    """The question, or how the robot's last order ended."""
    closed = latest(scene.event_index.closings[scene.robot], scene.step)
    said = closed and sentence(scene.header, closed)
    if not said or scene.row["order"] != NONE or scene.look.item is not None:
        return question(scene.header, scene.item)
    if isinstance(closed, ItemHandled) and closed.item == scene.item and scene.shelved:
        return Marked(f"{scene.header.items[scene.item]} has been restocked")
    return Marked(said.text, said.icon, said.colour)


def score(header: Header, frame: Frame) -> tuple[str, ...]:
    """The parts of a line, the most telling first. An order that is still open is not a miss."""
    tally, due = frame.tally, frame.robots["deadline"]
    waiting = int(((frame.step < due) & (due <= header.steps)).sum())
    ended, on_time = int(tally["orders"]) - waiting, int(tally["on_time"])
    share = f" ({percent(on_time / ended)})" if ended > 0 else ""
    result = f"on time: {on_time} of {ended}{share}" if ended > 0 else "no order has ended"
    return result, f"{waiting} open", f"{tally['bits']:,} bits sent"


def legend(scene: Scene) -> list[LegendEntry]:
    layer, kinds = scene.look.layer, {kind.name for kind in scene.header.kinds if kind.cells}
    entries = {
        LegendEntry("robot", "disc", theme.DIM): True,
        LegendEntry("strong robot", "square", theme.DIM): True,
        LegendEntry("load", "square", theme.TRUTH, 8): True,
        LegendEntry("route", "route", theme.TEXT): True,
        LegendEntry("dock", "dock", theme.GOOD): True,
        LegendEntry("charger", "working", theme.DIM): "charger" in kinds,
        LegendEntry("broken", "broken", theme.DIM): "charger" in kinds,
        LegendEntry("gate", "open", theme.DIM): "gate" in kinds,
        LegendEntry("shut", "shut", theme.BAD): "gate" in kinds,
        LegendEntry("scan", "ring", theme.BELIEF): True,
        LegendEntry(f"item, by {layer.value}", "square", layer.colour, 8): True,
        LegendEntry("not really there", "hollow", layer.colour, 8): not scene.look.blind,
        LegendEntry("failure", "cross", theme.BAD): True,
        LegendEntry("vote", "vote", theme.BELIEF): True,
        LegendEntry("handover", "handover", theme.LEDGER): True,
        LegendEntry("refusal", "refusal", theme.BAD): bool(scene.event_index.refusals),
        LegendEntry("question", "question", theme.POSTERIOR): bool(scene.event_index.questions),
    }
    return [entry for entry, needed in entries.items() if needed]
