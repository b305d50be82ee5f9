"""A team's episode, as frames that are made when they are asked for."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from epcaw_sim.core.frame import Frame
from epcaw_sim.engine.frames import Camera, header_of
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.replay.frame_store import FrameStore
from epcaw_sim.replay.writer import play_logged
from epcaw_sim.teams.description import name_of
from epcaw_sim.teams.protocol import Team


def start_frames(simulation: Simulation, team: str) -> tuple[FrameStore, Camera]:
    """Of a simulation that has just been reset, with the first frame in it."""
    frame_store = FrameStore(header_of(simulation, team))
    camera = Camera(simulation, frame_store.header)
    frame_store.add_frame(camera.frame(None))
    return frame_store, camera


def go_live(
    simulation: Simulation, team: Team, log: Path | None
) -> tuple[FrameStore, Generator[Frame, None, None]]:
    """The store, and the frames that are still to be added to it. Close those to finish the log."""
    frame_store, camera = start_frames(simulation, name_of(team))

    def frames() -> Generator[Frame, None, None]:
        with closing(play_logged(simulation, team, log)) as decisions:
            yield from map(camera.frame, decisions)

    return frame_store, frames()
