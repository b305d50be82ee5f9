"""Ways to play a game in a test."""

import epcaw_sim
from epcaw_sim.teams.game.readers.bayesian import BayesianReader


def red_item(seed=0, rates="stated", log=None, options=None, **keys):
    """Robot 0 gets the order at step 3. The ledger says East, and robot 2 has seen it in West."""
    order = {"step": 3, "product": "red", "deadline": 70, "robot": 0}
    keys = {"steps": 80, "script.orders": [order], "skill.slip": [0, 0], "stock.drift": 0} | keys
    return epcaw_sim.text_game("red-item", seed, rates, keys, log, **(options or {}))


def by_reader(game, reader=BayesianReader):
    """Plays it out, and returns every turn."""
    agents, turns = {}, []
    for turn in game:
        if turn.robot not in agents:
            agents[turn.robot] = reader()
            agents[turn.robot].reset(turn.robot)
        agents[turn.robot].play(turn)
        turns.append(turn)
    return turns


def choices(turn, tool, argument):
    (schema,) = (each["function"] for each in turn.tools if each["function"]["name"] == tool)
    return schema["parameters"]["properties"][argument].get("enum", [])
