"""An environment's render modes."""

from dataclasses import replace
from typing import Any

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.render.controls import Controls
from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.export import picture
from epcaw_sim.render.text import as_text
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.render.window import Window, require_display
from epcaw_sim.replay.live import start_frames

_PAUSED_FPS = 30


class Renderer:
    """Keeps the episode's frames, since the panels show what has led up to the present one."""

    def __init__(self, mode: str) -> None:
        self._mode, self._dismissed = mode, False
        self._viewer: Viewer | None = None
        self._event_index: EventIndex | None = None
        self._window: Window | None = None
        self._controls: Controls | None = None

    def __getstate__(self) -> dict[str, Any]:
        """Surfaces can't be pickled, and are made again when needed."""
        return {**vars(self), "_viewer": None, "_window": None, "_controls": None}

    def start(self, simulation: Simulation) -> None:
        self._frame_store, self._camera = start_frames(simulation, "policy")
        self._viewer = self._event_index = self._controls = None
        if self._mode == "human":
            self.render()

    def note(self, decision: Decision, team: str) -> None:
        if team != self._frame_store.header.team:
            self._frame_store.header = replace(self._frame_store.header, team=team)
            self._viewer = self._controls = None
        self._frame_store.add_frame(self._camera.frame(decision))
        if self._mode == "human":
            self.render()

    def render(self) -> Array | str | None:
        step = len(self._frame_store) - 1
        if self._mode == "ansi":
            self._event_index = self._event_index or EventIndex(self._frame_store)
            self._event_index.catch_up()
            return as_text(self._event_index, step)
        self._viewer = self._viewer or Viewer([self._frame_store])
        if self._mode == "rgb_array":
            return np.array(picture(self._viewer, step))
        if not self._dismissed:
            self._show(self._viewer, step)
        return None

    def close(self) -> None:
        if self._window is not None:
            self._window.close()
        self._window = None

    def _show(self, viewer: Viewer, step: int) -> None:
        """Pausing holds up the caller. Closing the window lets it go on unseen."""
        if self._window is None or not self._window.is_open:
            require_display('Use render_mode="rgb_array" or "ansi".')
            self._window = Window()
        controls = self._controls = self._controls or Controls(viewer)
        viewer.position = float(step)
        self._window.refresh(controls, viewer.speed)
        while (viewer.paused or controls.helping) and not controls.quit:
            self._window.refresh(controls, _PAUSED_FPS)
        if controls.quit:
            self._dismissed = True
            self.close()
