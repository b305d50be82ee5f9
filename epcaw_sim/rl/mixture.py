"""The worlds of a vector environment: a batch for each scenario, read and written as one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import as_numbers, check_mapping
from epcaw_sim.core.arrays import Array
from epcaw_sim.engine.batch import Batch
from epcaw_sim.engine.layout import Layout, widest
from epcaw_sim.engine.observing import Buffers
from epcaw_sim.engine.stating import stated_shape
from epcaw_sim.errors import InputError
from epcaw_sim.rl.declaration import Declaration
from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario

DealtOverrides: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any] | None] | None
Share: TypeAlias = list[tuple[int, int, int]]  # one thread's: a batch, and a range of its worlds
Spread: TypeAlias = Callable[[list[Callable[[], None]]], None]  # runs each job on a thread


def load_worlds(source: str | Path | Scenario, overrides: DealtOverrides) -> list[Scenario]:
    """One scenario for each entry of a list of overrides."""
    if overrides is None or isinstance(overrides, Mapping):
        return [load_scenario(source, overrides)]
    if not isinstance(overrides, list | tuple) or not overrides:
        raise InputError(f"The overrides must be a dict, or a list of dicts, not {overrides!r}.")
    scenarios = []
    for index, own in enumerate(overrides):
        check_mapping({} if own is None else own, f"overrides[{index}]", "dotted key")
        scenarios.append(load_scenario(source, own))
        require_alike(scenarios[0], scenarios[-1], f"overrides[{index}]")
    return scenarios


def require_alike(first: Scenario, other: Scenario, where: str) -> None:
    for (key, usual), own in zip(_shared(first).items(), _shared(other).values(), strict=True):
        if own != usual:
            raise InputError(
                f"{where}: the worlds of a batch must agree on {key!r}, and it is {own!r} here "
                f"and {usual!r} in the first."
            )


def _shared(scenario: Scenario) -> dict[str, Any]:
    """What fixes the actions, the meaning of an observation, and when the episodes end."""
    settings = scenario.settings
    radio = {key: getattr(settings.radio, key) for key in ("actions", "channel", "channel_actions")}
    return {
        "robots.count": scenario.robots,
        "steps": scenario.steps,
        "control": settings.control,
        **{f"radio.{key}": value for key, value in radio.items()},
        **{f"observation.{key}": value for key, value in settings.observation},
    }


class Mixture:
    """World i has scenario i modulo their number. What is smaller in one world is padded."""

    def __init__(
        self, scenarios: Sequence[Scenario], size: int, threads: int, least: Sequence[Layout] = ()
    ) -> None:
        """Observations have room for the layouts in `least` too."""
        if len(scenarios) > size:
            raise InputError(f"{size} worlds are too few for {len(scenarios)} sets of overrides.")
        self.size, self._dealt = (
            size,
            [slice(n, None, len(scenarios)) for n in range(len(scenarios))],
        )
        self.batches = [
            Batch(scenario, len(range(size)[dealt]), among=size)
            for scenario, dealt in zip(scenarios, self._dealt, strict=True)
        ]
        self.layout = widest([*least, *(batch.layout for batch in self.batches)])
        self.facts = max(len(batch.site.facts) for batch in self.batches)
        self._shares = list(_shared_out([batch.size for batch in self.batches], threads))
        self._is_plain = len(scenarios) == 1 and self.layout.shapes == self.batches[0].layout.shapes
        self._buffers = Buffers(size, scenarios[0].robots, self.layout.size)
        self.declared = [Declaration()] * len(scenarios)

    def place_of(self, world: int) -> tuple[int, int]:
        """Its batch's index, and its own in that batch."""
        index, batch = divmod(world, len(self.batches))
        return batch, index

    def scenario_of(self, world: int) -> Scenario:
        return self.batches[self.place_of(world)[0]].scenario

    def gather(self, read: Callable[[Batch], Array], padding: int = 0) -> Array:
        """An array of each batch's, as one of all the worlds."""
        return self.join([read(batch) for batch in self.batches], padding)

    def join(self, parts: Sequence[Array], padding: int = 0) -> Array:
        if len(parts) == 1:
            return parts[0]
        shape = map(max, zip(*(part.shape[1:] for part in parts), strict=True))
        whole = np.full((self.size, *shape), padding, parts[0].dtype)
        for dealt, part in zip(self._dealt, parts, strict=True):
            whole[(dealt, *map(slice, part.shape[1:]))] = part
        return whole

    def restart(self, seeds: Array, spread: Spread) -> Array:
        """Returns the observations' vectors."""
        self.declared = [Declaration()] * len(self.batches)
        own_seeds = [seeds[dealt].copy() for dealt in self._dealt]
        for batch in self.batches:
            batch.begin()

        def work(index: int, vectors: Array, first: int, last: int) -> None:
            self.batches[index].start(own_seeds[index], first, last)
            self.batches[index].observe(vectors, first, last)

        vectors = self._observed(work, spread)
        for batch in self.batches:
            batch.expect_no_plans()
        return vectors

    def step(self, actions: Array, spread: Spread) -> Array:
        stated = []
        for batch, dealt, declared in zip(self.batches, self._dealt, self.declared, strict=True):
            batch.state.actions[:] = actions[dealt]
            stated.append(declared.enter(batch))
            batch.step_count += 1
        self.declared = [Declaration()] * len(self.batches)
        return self._observed(
            lambda index, *where: self.batches[index].advance(stated[index], *where), spread
        )

    def declare(
        self,
        beliefs: Mapping[str, ArrayLike] | None,
        confidence: ArrayLike | None,
        messages: ArrayLike | None,
    ) -> None:
        """If any part is not valid, none is kept."""
        if beliefs is not None:
            check_mapping(beliefs, "Stated beliefs", "kind of fact")
        tables = {kind: self._deal_beliefs(kind, each) for kind, each in (beliefs or {}).items()}
        confidences, words = self._deal(confidence, "Confidence"), self._deal(messages, "Messages")
        self.declared = [
            self.declared[index].adding(
                batch,
                (batch.size,),
                None if beliefs is None else {kind: each[index] for kind, each in tables.items()},
                confidences[index],
                words[index],
            )
            for index, batch in enumerate(self.batches)
        ]

    def _deal(self, given: Any, what: str) -> list[Any]:
        if given is None or len(self.batches) == 1:
            return [given] * len(self.batches)
        numbers = as_numbers(given, what)
        if numbers.shape[:1] != (self.size,):
            raise InputError(f"{what} must have a row for each of the {self.size} worlds.")
        return [numbers[dealt] for dealt in self._dealt]

    def _deal_beliefs(self, kind: str, given: Any) -> list[Any]:
        """Each batch's, without the padding."""
        if len(self.batches) == 1:
            return [given]
        sizes = [stated_shape(batch.site, kind) for batch in self.batches]
        shape = (self.size, self.batches[0].robots, *map(max, zip(*sizes, strict=True)))
        chances = as_numbers(given, f"Stated {kind} beliefs", np.float32)
        if chances.shape != shape:
            raise InputError(f"Stated {kind} beliefs must be shaped {shape}, not {chances.shape}.")
        pairs = zip(self._dealt, sizes, strict=True)
        return [chances[dealt, :, :facts, :values] for dealt, (facts, values) in pairs]

    def _observed(
        self,
        work: Callable[[int, Array, int, int], None],
        spread: Spread,
    ) -> Array:
        """`work` fills in a range of one batch's vectors."""
        own = [batch.buffers.take() for batch in self.batches]
        whole = own[0] if self._is_plain else self._buffers.take()

        def do(share: Share) -> None:
            for index, first, last in share:
                work(index, own[index], first, last)
                if not self._is_plain:
                    into = whole[self._dealt[index]][first:last]
                    self.layout.take_in(self.batches[index].layout, own[index][first:last], into)

        spread([partial(do, share) for share in self._shares])
        return whole


def _shared_out(sizes: list[int], threads: int) -> Iterator[Share]:
    """Equal shares of the batches' worlds, taken end to end."""
    spans = list(pairwise([0, *accumulate(sizes)]))
    cuts = np.linspace(0, sum(sizes), min(threads, sum(sizes)) + 1, dtype=int).tolist()
    for low, high in pairwise(cuts):
        yield [
            (index, max(low, start) - start, min(high, end) - start)
            for index, (start, end) in enumerate(spans)
            if start < high and low < end
        ]
