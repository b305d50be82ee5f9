"""What a policy has stated for the next step, over any number of calls to `declare`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import as_numbers
from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.batch import Batch
from epcaw_sim.engine.channel import checked_messages
from epcaw_sim.engine.checks import checked_confidence
from epcaw_sim.engine.stating import ORDER, checked_beliefs


@dataclass(frozen=True)
class Declaration:
    beliefs: dict[str, Array] = field(default_factory=dict)
    confidence: Array | None = None
    messages: Array | None = None

    def __bool__(self) -> bool:
        return bool(self.beliefs) or self.confidence is not None or self.messages is not None

    def adding(
        self,
        batch: Batch,
        worlds: tuple[int, ...],
        beliefs: Mapping[str, ArrayLike] | None,
        confidence: ArrayLike | None,
        messages: ArrayLike | None,
    ) -> "Declaration":
        """Checked and copied now. A later call replaces just what it names; one of nothing, all."""
        batch.require_started()
        if beliefs is None and confidence is None and messages is None:
            return Declaration()
        shape, stated = (*worlds, batch.scenario.robots), self.confidence
        if confidence is not None:
            stated = as_numbers(confidence, "Stated confidence").copy()
            checked_confidence(stated, shape)
        given = {} if beliefs is None else checked_beliefs(batch.site, shape, beliefs)
        if ORDER in given:
            batch.require_own()
        words = self.messages if messages is None else checked_messages(batch.site, shape, messages)
        return Declaration(
            self.beliefs | {kind: given[kind].copy() for kind in given}, stated, words
        )

    def of_world(self, index: int) -> "Declaration":
        """Of a declaration with an axis of worlds."""
        beliefs = {kind: chances[index] for kind, chances in self.beliefs.items()}
        rest = (None if each is None else each[index] for each in (self.confidence, self.messages))
        return Declaration(beliefs, *rest)

    def enter(self, batch: Batch) -> Array:
        """For a batch that takes no decisions. Returns what `advance` takes as `stated`."""
        if self.confidence is not None:
            batch.state.confidence[:] = checked_confidence(self.confidence, batch.starts.shape)
        if self.messages is not None:
            batch.outbox.words[:] = self.messages
        return batch.enter(self.beliefs) if self.beliefs or batch.steered else batch.unstated

    def amend(self, decision: Decision) -> Decision:
        """These statements outrank a team's own."""
        if self.beliefs:
            decision = replace(decision, beliefs={**(decision.beliefs or {}), **self.beliefs})
        if self.messages is not None:
            decision = replace(decision, messages=self.messages)
        return (
            decision if self.confidence is None else replace(decision, confidence=self.confidence)
        )
