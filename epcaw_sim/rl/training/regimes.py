"""How a policy is trained under each control."""

from dataclasses import dataclass, replace

import numpy as np

from epcaw_sim.errors import InputError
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


@dataclass(frozen=True, kw_only=True)
class CentralRegime(Regime):
    """Here `gamma` and `gae_lambda` are for each step of a world's value."""

    order_lambda: float  # for each step of an order's value
    critic_rate: float  # at the start; it falls in a line to a tenth
    offer_entropy: float  # in place of `entropy`, where there is an offer
    # Taken off the advantage of standing still with no order. Scouting pays too little and too late
    # for the critic to see, and without this it is trained away.
    idle_cost: float
    layouts: int = 0  # generated afresh for each round, beside the scenario's own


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

CENTRAL = CentralRegime(
    inputs=REGIMES["plans"].inputs,
    rewards={},
    timesteps=20_000_000,
    slots=512,
    rollout=125,
    batch_size=1024,
    epochs=3,
    learning_rate=1.5e-3,
    critic_rate=2e-3,
    gamma=0.995,
    gae_lambda=0.9,
    order_lambda=0.7,
    idle_cost=0.02,
    entropy=0.01,
    offer_entropy=0.04,
)
MOST_LAYOUTS = 63
_SIDES = 12, 1000  # the shortest and the longest that a generated layout can have
_FIRST_LAYOUT, _LAST_LAYOUT = 2**30, 2**31 - 1  # far above any that someone would evaluate on


def for_central_training(scenario: Scenario, layouts: int) -> tuple[Scenario, CentralRegime]:
    trained_on = with_default_control(scenario, "plans")
    if trained_on.settings.control != "plans":
        raise InputError("mappo trains under plans control. For cells, use --algorithm ppo.")
    if trained_on.settings.reward.shared:
        raise InputError(
            "mappo credits each order with its own reward, so leave reward.shared off."
        )
    if trained_on.settings.radio.channel_actions:
        raise InputError(
            "mappo learns no messages. For radio.channel_actions, use --algorithm ppo."
        )
    return trained_on, replace(CENTRAL, layouts=layouts)


def dealt_layouts(scenario: Scenario, count: int, chance: np.random.Generator) -> list[dict]:
    """Overrides for the scenario's own layout, and for so many new ones of its size."""
    height, width = np.clip(scenario.floor.terrain.shape, *_SIDES).tolist()
    seeds = chance.integers(_FIRST_LAYOUT, _LAST_LAYOUT, count).tolist()
    return [{}, *({"map.width": width, "map.height": height, "map.seed": seed} for seed in seeds)]


def for_training(scenario: Scenario) -> Scenario:
    """Under plans control and with its regime's rewards, except where the user has set a key."""
    trained_on = with_default_control(scenario, "plans")
    rewards = REGIMES[trained_on.settings.control].rewards
    unset = rewards.keys() - scenario.settings.reward.model_fields_set
    return load_scenario(trained_on, {f"reward.{key}": rewards[key] for key in unset})
