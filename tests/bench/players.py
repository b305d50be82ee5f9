"""Teams and agents as strangers write them."""

import json
import re
from pathlib import Path

import numpy as np

import epcaw_sim


class Wrapped:
    """A shipped team's decisions, from code of which nothing is known."""

    control = "cells"

    def __init__(self, team="epcaw", name="mine"):
        self.inner, self.name = epcaw_sim.make_team(team), name

    def reset(self, briefing, seed):
        self.inner.reset(briefing, seed)

    def decide(self, views):
        return self.inner.decide(views)


class Peeks(Wrapped):
    access = "truth"


class Guesser:
    """Takes the first plan, and states chances drawn by lot, which no rounding would keep."""

    control = "plans"

    def __init__(self, sharpness=1.0):
        self.sharpness = sharpness

    def reset(self, seed):
        self.chance = np.random.default_rng(seed)

    def act(self, observation):
        return epcaw_sim.Choice.PLAN * observation["action_mask"][epcaw_sim.Choice.PLAN]

    def beliefs(self):
        items, places = _STOCK
        return {"stock": self.chance.dirichlet(np.full(places, 1 / self.sharpness), items)}


def _stock_shape():
    env = epcaw_sim.parallel_env("tiny")
    env.reset(seed=0)
    return env.posterior().shape


_STOCK = _stock_shape()


def asked():
    return json.loads(Path("asked").read_text()) if Path("asked").exists() else []


class Examinee:
    """Waits out the games. In the exam it gives every option the same chance.

    It keeps each question in the file `asked`, and fails at the eighth while there is a `trouble`.
    """

    def __init__(self, way="tool"):
        self.way = way

    def play(self, turn):
        if turn.kind != "exam":
            return
        if len(asked()) == 7 and Path("trouble").exists():
            raise RuntimeError("out of ideas")
        Path("asked").write_text(json.dumps([*asked(), turn.text]))
        (tool,) = turn.tools
        options = tool["function"]["parameters"]["properties"]["chances"]["properties"]
        assert all(json.dumps(option) in re.search(r"as \{.*", turn.text)[0] for option in options)
        chances = dict.fromkeys(options, 1 / len(options))
        if self.way == "tool":
            turn.call("answer", chances=chances)
        elif self.way == "json":
            assert turn.call("answer", '{"chances": {"nowhere": 1}}').startswith("Error:")
            turn.call("answer", json.dumps({"chances": chances}))
        elif self.way == "words":
            turn.note(f"I would say {json.dumps(chances)}", 100, 10)
        while self.way == "lost" and not turn.done:
            turn.call("check", zone="Amber")
