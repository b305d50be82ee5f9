"""How a policy is trained under each control."""

from dataclasses import dataclass

from epcaw_sim.scenario.load import load_scenario
from epcaw_sim.scenario.scenario import Scenario
from epcaw_sim.teams.protocol import with_default_control


@dataclass(frozen=True)
class Regime:
    inputs: tuple[str, ...]  # none grows with the map, so a policy can play on other maps
    rewards: dict[str, bool | float]  # for the keys under `reward` that the user leaves unset
    timesteps: int  # robot-steps
    slots: int  # about how many robots act at once, over all worlds
    rollout: int  # most steps between two updates
    batch_size: int
    epochs: int
    learning_rate: float  # at the start; it falls in a line to zero
    gamma: float  # for each step
    gae_lambda: float  # for each decision
    entropy: float
    hidden: tuple[int, ...] = (64, 64)


_OWN = ("battery", "strong", "loaded", "has_order", "time_left")

REGIMES = {
    "plans": Regime(
        inputs=(*_OWN, "offers", "activity"),
        # Scouting and handing an order over pay a peer, so own rewards train them away.
        rewards={"shared": True},
        timesteps=6_000_000,
        slots=256,
        rollout=250,
        batch_size=512,
        epochs=4,
        learning_rate=2e-3,
        gamma=0.99,
        gae_lambda=0.9,
        entropy=0.01,
    ),
    "cells": Regime(
        inputs=(*_OWN, "window", "position", "outcome", "to_dock", "belief_leads", "belief_heavy"),
        # Random moves almost never deliver, so without this some seeds long learn nothing.
        rewards={"pick": 0.3},
        timesteps=3_000_000,
        slots=256,
        rollout=50,
        batch_size=1024,
        epochs=3,
        learning_rate=2e-3,
        gamma=0.95,
        gae_lambda=0.9,
        entropy=0.01,
    ),
}


def for_training(scenario: Scenario) -> Scenario:
    """Under plans control and with its regime's rewards, except where the user has set a key."""
    trained_on = with_default_control(scenario, "plans")
    rewards = REGIMES[trained_on.settings.control].rewards
    unset = rewards.keys() - scenario.settings.reward.model_fields_set
    return load_scenario(trained_on, {f"reward.{key}": rewards[key] for key in unset})
