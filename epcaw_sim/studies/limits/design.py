"""What `epcaw study limits` plays."""

from epcaw_sim.experiments.design import Design
from epcaw_sim.experiments.recipes import Entrant
from epcaw_sim.teams.councils.wiring import SHAPES

TASK = "logistics"
BITS = (2, 10, 40)  # on this task, an opinion that can name any claim takes 10
ALONE = "chair alone"
REVIEWED = ("tree", 10)
REVIEWERS = {"the chair": [0], "the deepest seat": [7]}


def name_of(shape: str, bits: int) -> str:
    return f"{shape}, {bits} bits"


def designs(quick: bool) -> list[Design]:
    shapes = [_network(name_of(shape, bits), shape, bits) for shape in SHAPES for bits in BITS]
    reviews = [
        _network(f"{name_of(*REVIEWED)}, review at {who}", *REVIEWED, seats)
        for who, seats in REVIEWERS.items()
    ]
    teams = [_network(ALONE, "links", 1), *shapes, *reviews, "epcaw", "central"]
    episodes, steps = (4, 200) if quick else (100, 500)  # half the task's length, to save time
    return [Design([TASK], teams, episodes, overrides={"steps": steps})]


def _network(name: str, shape: str, bits: int, review: list[int] | None = None) -> Entrant:
    network = {"shape": shape, "bits": bits, "links": [], "review": review or []}
    return Entrant("network", name, {"council.network": network})
