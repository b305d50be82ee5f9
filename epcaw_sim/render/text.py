"""A frame as plain text, for the render mode "ansi"."""

from epcaw_sim.core.arrays import NONE
from epcaw_sim.core.floor import Terrain
from epcaw_sim.render.content.accounts import card
from epcaw_sim.render.content.headings import score
from epcaw_sim.render.content.mind import task
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.scene import Layer, Look, Scene
from epcaw_sim.render.sentences import printable, sentence

_TERRAIN = {
    Terrain.FLOOR: ".",
    Terrain.WALL: "#",
    Terrain.RACK: "R",
    Terrain.DOCK: "D",
    Terrain.CHARGER: "C",
    Terrain.GATE: "G",
}
_FAULTS = {"shut": "X", "broken": "!"}
_ROBOTS = "0123456789abcdefghijklmnopqrstuvwxyz"  # and @ for any more


def as_text(event_index: EventIndex, step: int) -> str:
    scenes = [
        Scene(event_index, Look(robot=robot), step)
        for robot in range(event_index.frame_store.header.robots)
    ]
    header, frame = scenes[0].header, scenes[0].frame
    cells = [_TERRAIN[Terrain(terrain)] for terrain in header.terrain]
    for index, kind in enumerate(header.kinds):
        for cell, value in zip(kind.cells, scenes[0].facts_of(index)["truth"], strict=False):
            cells[cell] = _FAULTS.get(kind.values[value], cells[cell])
    for robot, cell in enumerate(frame.robots["cell"]):
        cells[cell] = _ROBOTS[robot] if robot < len(_ROBOTS) else "@"
    told = (sentence(header, event) for event in frame.events)
    lines = [
        f"step {step} of {header.steps}; {', '.join(score(header, frame)[:2])}",
        *("".join(cells[at : at + header.width]) for at in range(0, len(cells), header.width)),
        *map(_robot_line, scenes),
        *(f"> {said.text}" for said in told if said),
    ]
    return "\n".join(map(printable, lines))


def _robot_line(scene: Scene) -> str:
    parts = [f"robot {scene.robot}: {task(scene)}"]
    if scene.row["order"] != NONE and scene.shelved:
        for layer in (Layer.LEDGER, Layer.BELIEF, Layer.TRUTH):
            if (said := card(scene, layer)).pin:
                parts.append(said.pin.replace(layer.value, f"{layer.value} {said.place}"))
    return "; ".join(parts)
