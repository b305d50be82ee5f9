"""An episode's frames so far, kept packed. A log is read into one, and a live episode fills one."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.events import CouncilVoted, Event
from epcaw_sim.core.facts import STOCK
from epcaw_sim.core.frame import Frame, Header, Reel
from epcaw_sim.errors import InputError
from epcaw_sim.replay.checks import check_arrays, check_vote
from epcaw_sim.replay.packing import unpack
from epcaw_sim.replay.records import block_steps, packed

_KEPT_OPEN = 2  # blocks, so that drawing between two steps never unpacks anything twice


class _Block(NamedTuple):
    first: int
    steps: int
    arrays: Mapping[str, str]


class FrameStore:
    def __init__(self, header: Header, source: str = "the episode") -> None:
        self.header, self.source = header, source
        self.events: list[Event] = []  # in order of step
        self.errors: list[tuple[float, float]] = []  # each step's mean Brier and gap, for stock
        self._blocks: list[_Block] = []
        self._loose: list[Frame] = []  # after the last block
        self._open: dict[int, Reel] = {}

    def __len__(self) -> int:
        return len(self.errors)

    def add_frame(self, frame: Frame) -> None:
        for event in frame.events:
            if isinstance(event, CouncilVoted):
                check_vote(self.header, event.vote)
        self._loose.append(frame)
        self.events += frame.events
        self._note_errors(frame.scores[None])
        if len(self._loose) == block_steps(self.header):
            loose, self._loose = self._loose, []
            arrays = {
                name: np.array([getattr(frame, name) for frame in loose], dtype)
                for name, (dtype, _) in self.header.arrays.items()
            }
            self._blocks.append(_Block(loose[0].step, len(loose), packed(arrays)))

    def add_block(self, steps: int, arrays: Mapping[str, str], events: list[Event]) -> None:
        block = _Block(len(self), steps, arrays)
        scores = self._unpack(block, "scores")
        if not np.isfinite(scores.view("<f4")).all():
            raise self._damaged(block, "a score is not a number")
        self._blocks.append(block)
        self.events += events
        self._note_errors(scores)

    def frame(self, step: int) -> Frame:
        if self._loose and step >= self._loose[0].step:
            return self._loose[step - self._loose[0].step]
        index = bisect_right(self._blocks, step, key=lambda block: block.first) - 1
        reel = self._open.pop(index, None) or self._reel(self._blocks[index])
        self._open = {**dict(list(self._open.items())[1 - _KEPT_OPEN :]), index: reel}
        return reel.frame(step)

    def runs_of(self, name: str) -> Iterator[Array]:
        """One array of a log's frames, a block at a time."""
        return (self._unpack(block, name) for block in self._blocks)

    def _note_errors(self, scores: Array) -> None:
        brier, gap = (scores[name][:, :, STOCK].mean(axis=1).tolist() for name in ("brier", "gap"))
        self.errors += zip(brier, gap, strict=True)

    def _reel(self, block: _Block) -> Reel:
        arrays = {name: self._unpack(block, name) for name in self.header.arrays}
        try:
            check_arrays(self.header, arrays)
        except InputError as error:
            raise self._damaged(block, str(error)) from None
        start, stop = (
            bisect_left(self.events, step, key=lambda event: event.step)
            for step in (block.first, block.first + block.steps)
        )
        return Reel(block.first, arrays, self.events[start:stop])

    def _unpack(self, block: _Block, name: str) -> Array:
        dtype, shape = self.header.arrays[name]
        try:
            array = unpack(block.arrays.get(name, ""), dtype, (block.steps, *shape))
        except ValueError as error:
            raise self._damaged(block, str(error)) from None
        array.flags.writeable = False
        return array

    def _damaged(self, block: _Block, why: str) -> InputError:
        return InputError(f"{self.source}: the frames from step {block.first} are damaged: {why}.")
