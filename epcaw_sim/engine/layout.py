"""The named parts of an observation, and where each lies in the vector that compiled code fills."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from epcaw_sim.core.arrays import Array

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Layout:
    """The parts lie end to end. Those that are given `apart` come first; the rest are slices.

    A table has `columns`, and a mask. It is given with all its other axes as one axis of rows.
    """

    shapes: dict[str, Shape]  # of every part, even one that has no numbers in this scenario
    apart: tuple[str, ...] = ()
    columns: dict[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def spans(self) -> dict[str, slice]:
        sizes = [math.prod(shape) for shape in self.shapes.values()]
        parts = zip(self.shapes, sizes, accumulate(sizes), strict=True)
        return {name: slice(end - size, end) for name, size, end in parts}

    @cached_property
    def sizes(self) -> dict[str, int]:
        """Of the parts that have any numbers."""
        return {name: size for name, shape in self.shapes.items() if (size := math.prod(shape))}

    @cached_property
    def size(self) -> int:
        return sum(self.sizes.values())

    @cached_property
    def slices(self) -> dict[str, slice]:
        """Of the entry "observation"."""
        skipped = sum(self.sizes.get(name, 0) for name in self.apart)
        return {
            name: slice(span.start - skipped, span.stop - skipped)
            for name, span in self.spans.items()
            if name in self.sizes and name not in self.apart
        }

    @cached_property
    def entries(self) -> dict[str, tuple[slice, Shape]]:
        """Of an observation's dict, but for the action mask: where each lies, and its shape."""
        rest = sum(self.sizes[name] for name in self.slices)
        found: dict[str, tuple[slice, Shape]] = {}
        if rest:
            found["observation"] = slice(self.size - rest, self.size), (rest,)
        for name in (name for name in self.apart if name in self.sizes):
            shape = self.shapes[name]
            if name in self.columns:
                shape = (math.prod(shape[:-1]), shape[-1])
            elif self.columns:
                shape = (self.sizes[name],)
            found[name] = self.spans[name], shape
        return found

    def parts(self, vectors: Array, masks: Array) -> dict[str, Array]:
        """Views, with the same leading axes."""
        leading = vectors.shape[:-1]
        parts = {
            name: vectors[..., span].reshape(*leading, *shape)
            for name, (span, shape) in self.entries.items()
        }
        return parts | {"action_mask": masks}

    def by_robot(self, vectors: Array, masks: Array) -> list[dict[str, Array]]:
        if self.apart:
            parts = self.parts(vectors, masks)
            return [dict(zip(parts, row, strict=True)) for row in zip(*parts.values(), strict=True)]
        return [
            {"observation": vector, "action_mask": mask}
            for vector, mask in zip(vectors, masks, strict=False)
        ]

    def take_in(self, other: "Layout", vectors: Array, into: Array) -> None:
        """Copy vectors of a layout whose parts are no larger. The room left over gets zeros."""
        if other.shapes == self.shapes:
            into[:] = vectors
            return
        into[:], leading = 0, vectors.shape[:-1]
        for name in other.sizes:
            room = into[..., self.spans[name]].reshape(*leading, *self.shapes[name])
            part = vectors[..., other.spans[name]].reshape(*leading, *other.shapes[name])
            room[tuple(map(slice, part.shape))] = part


def widest(layouts: Sequence[Layout]) -> Layout:
    """Of layouts that have the same parts: the smallest that takes in any of them."""
    shapes = {
        name: tuple(map(max, zip(*(each.shapes[name] for each in layouts), strict=True)))
        for name in layouts[0].shapes
    }
    return replace(layouts[0], shapes=shapes)
