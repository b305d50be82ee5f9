"""Teams and policies as users write them, and some that go wrong on purpose."""

import errno
import os
import re
import time
from pathlib import Path
from typing import ClassVar

import numpy as np

import epcaw_sim


def team_seed(seed):
    """A team is not told the world's seed, but one that follows from it."""
    return int(np.random.SeedSequence(seed).generate_state(1)[0])


class Wanderer:
    """A policy that takes any allowed action."""

    def reset(self, seed):
        self.chance = np.random.default_rng(seed)

    def act(self, observation):
        return self.chance.choice(np.flatnonzero(observation["action_mask"]))


class Doubter(Wanderer):
    """Has no idea where anything is."""

    def __init__(self, items=4, places=3):
        self.shape = (items, places)

    def beliefs(self):
        return {"stock": np.full(self.shape, 1 / self.shape[1])}


class Solo:
    """The shipped `solo`, except for what `trouble` does at the start of the episode `on`."""

    control = "cells"
    name = "troubled"

    def __init__(self, on=None, marker=None):
        self.on, self.marker, self.inner = on, marker, epcaw_sim.make_team("solo")

    def reset(self, briefing, seed):
        if self.on is not None and seed == team_seed(self.on):
            self.trouble()
        self.inner.reset(briefing, seed)

    def decide(self, views):
        return self.inner.decide(views)

    def trouble(self):
        """Without a marker, always. With one, only while that file exists, which is once."""
        if self.marker is None or Path(self.marker).exists():
            if self.marker is not None:
                Path(self.marker).unlink()
            self.fail()


class Raises(Solo):
    def fail(self):
        raise RuntimeError("<b>out of ideas</b>")


class Exits(Solo):
    def fail(self):
        raise SystemExit(3)


class Interrupts(Solo):
    def fail(self):
        raise KeyboardInterrupt


class Dies(Solo):
    """Ends its own process with no cleaning up, as a kill would."""

    def fail(self):
        os._exit(9)


class Hangs(Solo):
    """In C code that holds Python's lock, so that no other thread can run."""

    def fail(self):
        print("thinking")
        re.match("(a+)+$", "a" * 99 + "b")


class Sleeps(Solo):
    def fail(self):
        Path(f"hung-{os.getpid()}").touch()
        time.sleep(600)


class LosesItsServer(Solo):
    def fail(self):
        raise ConnectionResetError("The server is overloaded.")


class FillsTheDisk(Solo):
    def fail(self):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "notes.txt")


class Counts(Solo):
    """Notes how many episodes each of its objects has played."""

    name = "counts"
    seen: ClassVar[list] = []

    def reset(self, briefing, seed):
        self.played = getattr(self, "played", 0) + 1
        Counts.seen.append(self.played)
        super().reset(briefing, seed)


class Steers(Solo):
    control = "plans"


already_made = Counts()
