"""The first thing that a newcomer sees: one wrong record, and two teams side by side."""

from dataclasses import replace

import numpy as np

from epcaw_sim.render.event_index import EventIndex
from epcaw_sim.render.scene import Layer, Look, Scene
from epcaw_sim.render.viewer import Viewer
from epcaw_sim.replay.frame_store import FrameStore
from epcaw_sim.replay.reader import read_log

_SAMPLES = {
    "red-item-solo": "Each robot trusts the ledger and its own eyes. Nobody asks.",
    "red-item-epcaw": "All score each plan. In a dispute, the freshest witness speaks.",
}
_READING, _MOMENT = 5.0, 3.0  # seconds


def opening() -> Viewer:
    samples = [read_log(name).frames for name in _SAMPLES]
    # Each stops as its order ends. Later the item is restocked, which would belie the headline.
    ends = [_last_closing(sample) for sample in samples]
    frame_stores = [_cut(*pair, max(ends)) for pair in zip(samples, ends, strict=True)]
    viewer = Viewer(frame_stores, list(_SAMPLES.values()))
    scene, places = viewer.scene, frame_stores[0].header.kinds[0].values
    name, fact = scene.header.items[scene.item], scene.frame.facts[scene.item]
    robots = (
        Scene(scene.event_index, Look(robot=robot), 0) for robot in range(scene.header.robots)
    )
    witness = np.argmax([own.chances(Layer.BELIEF, 0)[fact["truth"], scene.item] for own in robots])
    viewer.title = f"The ledger says that {name} is in {places[fact['record']]}. It is wrong."
    viewer.subtitle = f"Only robot {witness} has seen it, in {places[fact['truth']]}."
    stories = [pane.event_index for pane in viewer.panes]
    moments = [
        event.step
        for event_index in stories
        for event in event_index.votes + event_index.failures[:1]
    ]
    viewer.holds = {**dict.fromkeys(moments + ends, _MOMENT), 0: _READING, viewer.steps: _READING}
    return viewer


def _last_closing(sample: FrameStore) -> int:
    return max(event.step for ends in EventIndex(sample).closings.values() for event in ends)


def _cut(whole: FrameStore, end: int, steps: int) -> FrameStore:
    part = FrameStore(replace(whole.header, steps=steps), whole.source)
    for step in range(end + 1):
        part.add_frame(whole.frame(step))
    return part
