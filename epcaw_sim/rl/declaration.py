"""What a policy has stated for the next step, over any number of calls to `declare`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from numpy.typing import ArrayLike

from epcaw_sim.core.arguments import as_numbers
from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.batch import Batch
from epcaw_sim.engine.checks import checked_confidence
from epcaw_sim.engine.stating import ORDER, checked_beliefs


@dataclass(frozen=True)
class Declaration:
    beliefs: dict[str, Array] = field(default_factory=dict)
    confidence: Array | None = None

    def __bool__(self) -> bool:
        return bool(self.beliefs) or self.confidence is not None

    def adding(
        self,
        batch: Batch,
        worlds: tuple[int, ...],
        beliefs: Mapping[str, ArrayLike] | None,
        confidence: ArrayLike | None,
    ) -> "Declaration":
        """Checked and copied now. A later call replaces just what it names; one of nothing, all."""
        batch.require_started()
        if beliefs is None and confidence is None:
            return Declaration()
        shape, stated = (*worlds, batch.scenario.robots), self.confidence
        if confidence is not None:
            stated = as_numbers(confidence, "Stated confidence").copy()
            checked_confidence(stated, shape)
        given = {} if beliefs is None else checked_beliefs(batch.site, shape, beliefs)
        if ORDER in given:
            batch.require_own()
        return Declaration(self.beliefs | {kind: given[kind].copy() for kind in given}, stated)

    def amend(self, decision: Decision) -> Decision:
        """These statements outrank a team's own."""
        if self.beliefs:
            decision = replace(decision, beliefs={**(decision.beliefs or {}), **self.beliefs})
        return (
            decision if self.confidence is None else replace(decision, confidence=self.confidence)
        )
