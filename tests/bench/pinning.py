"""What is frozen of a suite. `python -m tests.bench.pinning` pins those that are not yet pinned."""

import hashlib
import json
from pathlib import Path

import numpy as np

import epcaw_sim
from epcaw_sim.bench.suites import DATA, SUITES
from epcaw_sim.bench.verifying import world_of
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.scenario.load import load_scenario

FILE = Path(__file__).with_name("frozen.json")


def digest(*parts):
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def flattened(table, prefix=""):
    flat = {}
    for key, value in table.items():
        flat |= (
            flattened(value, f"{prefix}{key}.")
            if isinstance(value, dict)
            else {prefix + key: value}
        )
    return flat


def behaviour(scenario):
    """The truth, the ledger, the orders and the robots, through an episode of random actions."""
    simulation, chance, seen = Simulation(scenario), np.random.RandomState(0), []
    simulation.reset(1000)
    while not simulation.done:
        simulation.step(Decision(chance.randint(7, size=scenario.robots)))
        if simulation.step_count % 10 == 0:
            world = simulation.state.world[0]
            robots = (world.robots[name] for name in ("cell", "product", "deadline", "load"))
            seen += [each.tolist() for each in (world.truth, world.ledger["value"], *robots)]
    return digest(seen)


def wording(task):
    game = epcaw_sim.text_game(task.file, seed=1000, overrides=dict(task.keys))
    return digest([(turn.text, turn.tools) for turn in game])


def pins_of_task(suite, task):
    scenario = load_scenario(task.file, task.keys)
    world = world_of(scenario)
    pins = {"map": digest(world["map"]), "behaviour": behaviour(scenario)}
    pins |= {"wording": wording(task)} if suite.has_exam else {}
    return pins | {"calibrated": task.calibrated} | flattened(world["settings"])


def pins_of_suite(suite):
    seeds, exam = suite.seeds(False), DATA / f"{suite.name}-exam.jsonl"
    pins = {"scored": suite.scored, "seeds": [seeds[0], seeds[-1]], "floor": suite.floor}
    floor = json.loads((DATA / f"{suite.name}.json").read_text())["teams"][suite.floor]["tasks"]
    pins["floor's success"] = digest([floor[task.name]["success"] for task in suite.tasks])
    return pins | ({"exam": digest(exam.read_text().splitlines())} if suite.has_exam else {})


if __name__ == "__main__":
    pinned = json.loads(FILE.read_text()) if FILE.exists() else {}
    for name, suite in SUITES.items():
        pinned.setdefault(name, pins_of_suite(suite))
        for task in suite.tasks:
            pinned.setdefault(f"{name} {task.name}", pins_of_task(suite, task))
    lines = (f"{json.dumps(name)}: {json.dumps(pins)}" for name, pins in pinned.items())
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
