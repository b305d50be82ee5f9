"""A team's episode, as frames that are made when they are asked for."""

from collections.abc import Generator
from contextlib import closing
from pathlib import Path

from epcaw_sim.core.frame import Frame
from epcaw_sim.engine.frames import Camera, header_of
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.replay.film import Film
from epcaw_sim.replay.writer import play_logged
from epcaw_sim.teams.protocol import Team, name_of


def start_film(simulation: Simulation, team: str) -> tuple[Film, Camera]:
    """Of a simulation that has just been reset, with the first frame in it."""
    film = Film(header_of(simulation, team))
    camera = Camera(simulation, film.header)
    film.add_frame(camera.frame(None))
    return film, camera


def go_live(
    simulation: Simulation, team: Team, log: Path | None
) -> tuple[Film, Generator[Frame, None, None]]:
    """The film, and the frames that are still to be added to it. Close those to finish the log."""
    film, camera = start_film(simulation, name_of(team))

    def frames() -> Generator[Frame, None, None]:
        with closing(play_logged(simulation, team, log)) as decisions:
            yield from map(camera.frame, decisions)

    return film, frames()
