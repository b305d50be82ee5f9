"""A user's policy, one instance for each robot, as a team."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.errors import InputError
from epcaw_sim.teams.description import Description, ShippedTeam, fingerprint_of


class Policy(Protocol):
    """Drives one robot.

    It may also have `beliefs() -> {kind: (facts, values)}`, `confidence() -> float`,
    `message() -> (radio.channel,)` and `control`.
    """

    def reset(self, seed: int) -> None:
        """An episode is about to start. Each robot gets another seed."""

    def act(self, observation: dict[str, Array]) -> int:
        """The action for what the PettingZoo environment would give this robot."""


class PolicyTeam(ShippedTeam):
    """The instances last as long as the team, so they can learn over a sequence of episodes."""

    def __init__(self, name: str, first: Policy, another: Callable[[], Policy]) -> None:
        self.name, self.control = name, getattr(first, "control", "cells")
        self._policies, self._another = [first], another

    def _describe(self) -> Description:
        offered = fingerprint_of(self._policies[0])
        return Description("none", "each robot's observation", fingerprint=offered)

    def reset(self, briefing: Briefing, seed: int) -> None:
        policies = self._policies[: briefing.robots]
        policies += [self._another() for _ in range(briefing.robots - len(policies))]
        if len(set(map(id, policies))) < len(policies):
            raise InputError(f"{self.name} must make a new policy each time, one for each robot.")
        seeds = np.random.SeedSequence(seed).generate_state(len(policies)).tolist()
        for policy, own_seed in zip(policies, seeds, strict=True):
            policy.reset(own_seed)
        self._policies = policies

    def decide(self, views: Views) -> Decision:
        pairs = zip(self._policies, views.observations(), strict=True)
        actions = [policy.act(observation) for policy, observation in pairs]
        beliefs, confidence = self._stated(), self._said("confidence")
        return Decision(
            actions, beliefs=beliefs, confidence=confidence, messages=self._said("message")
        )

    def _said(self, method: str) -> list[Any] | None:
        if not hasattr(self._policies[0], method):
            return None
        return [getattr(policy, method)() for policy in self._policies]

    def _stated(self) -> dict[str, Array] | None:
        policies: list[Any] = self._policies
        if not hasattr(policies[0], "beliefs"):
            return None
        stated = [policy.beliefs() for policy in policies]
        if not all(isinstance(each, Mapping) for each in stated):
            raise InputError(f"{self.name}: beliefs() must return a dict of arrays, by kind.")
        shapes = [{kind: np.shape(table) for kind, table in each.items()} for each in stated]
        for robot, own in enumerate(shapes):
            if own != shapes[0]:
                raise InputError(
                    f"{self.name}: every robot must state the same kinds and shapes of belief, "
                    f"but robot 0 stated {shapes[0]} and robot {robot} stated {own}."
                )
        return {kind: np.stack([each[kind] for each in stated]) for kind in stated[0]}
