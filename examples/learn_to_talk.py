"""Robots invent a six-bit code for where the stock is, and plan from what they then believe.

python examples/learn_to_talk.py [TRAINING_SEED]...

The robots take the items in turn, one a step. A speaker network turns what its robot remembers of
that item into six bits, or silence. A listener network turns its own memory, and what the others
last said, into a belief, which steers the offers. The first offer is always taken. Both networks
learn from the listener's distance to the exact posterior, whose gradient reaches the speaker
through a Gumbel-softmax. The same listener is also trained alone, and `gossip` gets the same bits.
"""

import sys
import time
from typing import Any

import numpy as np
import torch
from scipy import stats
from torch import Tensor, nn

import epcaw_sim
from epcaw_sim import Choice, Reading

SCENARIO, BITS = "logistics", 6
SETTINGS = {"control": "plans", "belief.planner": "stated", "radio.channel": BITS}
WORLDS, ROUNDS, UPDATES, BATCH, HIDDEN = 16, 3, 2000, 96, 96
PRICE = 0.01  # of a message, in nats of the listener's loss
FADING = 0.997  # of a memory, each step
TEST_SEEDS = range(1000, 1032)
WORDS, SILENCE = 2**BITS + 1, 2**BITS
PREFERRED = np.array([Choice.PLAN, Choice.CHARGE, Choice.CONTINUE])


class Memory:
    """What each robot keeps of its observations. The axes are worlds, robots and items."""

    def __init__(self, env: Any) -> None:
        self.at, (_, self.items, self.places) = env.observation_slices, env.posterior().shape
        shape = (env.num_envs, env.num_robots, self.items)
        self.facts = torch.zeros(*shape, 3 * self.places + 2)
        parts = self.facts.split([self.places, self.places, self.places, 1, 1], dim=-1)
        self.recorded, self.found, self.missed, self.record_age, self.word_age = parts
        self.heard = torch.zeros(*shape, WORDS)  # how many peers last said each word of the item

    def update(self, observation: np.ndarray, spoken_of: int) -> None:
        vector = torch.from_numpy(observation)
        record, age, reading, value = (
            vector[..., self.at[name]][..., : self.items]  # the items' facts come first
            for name in ("records", "record_ages", "evidence_readings", "evidence_values")
        )
        self.recorded.zero_().scatter_(-1, self._place(record)[..., None], 1.0)
        self.record_age[..., 0] = 2 * age
        self.found *= FADING
        self.missed *= FADING
        kind = (5 * reading).round() - 1
        forgotten = ((kind == Reading.IS) | (record == 0)).nonzero(as_tuple=True)
        self.found[forgotten] = self.missed[forgotten] = 0
        for each, memory, weight in (
            (Reading.IS, self.found, 1),
            (Reading.MISSED, self.missed, 1),
            (Reading.IS_NOT, self.missed, 3),
        ):
            where = (kind == each).nonzero(as_tuple=True)
            entries = *where, self._place(value[where])
            memory[entries] = (memory[entries] + weight).clamp(max=3)
        slots = vector[..., self.at["channel"]].unflatten(-1, (-1, 1 + BITS))  # one for each sender
        words = (slots[..., 1:] @ 2.0 ** torch.arange(BITS)).long()
        self.heard[:, :, spoken_of].zero_().scatter_add_(-1, words, slots[..., 0])
        self.heard[(record == 0).nonzero(as_tuple=True)] = 0  # it will be restocked anywhere
        self.word_age[..., 0] = (spoken_of - torch.arange(self.items)) % self.items / self.items

    def _place(self, share: Tensor) -> Tensor:
        return ((share * self.places).round().long() - 1).clamp(min=0)


class Robots(nn.Module):
    """One speaker and one listener, which all the robots share for all the items."""

    def __init__(self, places: int, talks: bool) -> None:
        super().__init__()
        facts, self.talks = 3 * places + 2, talks
        self.speaker = nn.Sequential(nn.Linear(facts, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, WORDS))
        self.own, self.told = nn.Linear(facts, HIDDEN), nn.Linear(SILENCE, HIDDEN, bias=False)
        self.belief = nn.Linear(HIDDEN, places)
        self.own_shortcut = nn.Linear(facts, places)
        self.told_shortcut = nn.Linear(SILENCE, places, bias=False)

    def listen(self, facts: Tensor, heard: Tensor) -> Tensor:
        """Logits of the places."""
        heard = heard[..., :SILENCE]
        hidden = (self.own(facts) + self.told(heard)).relu()
        return self.belief(hidden) + self.own_shortcut(facts) + self.told_shortcut(heard)

    def loss(self, then: Tensor, now: Tensor, posterior: Tensor) -> Tensor:
        """`then` is each robot's memory of an item when it was last spoken of."""
        said = torch.zeros(*then.shape[:-1], WORDS)
        if self.talks:
            said = nn.functional.gumbel_softmax(self.speaker(then), hard=True)
        beliefs = self.listen(now, said.sum(1, keepdim=True) - said).log_softmax(-1)
        return (
            -(posterior[:, None] * beliefs).sum(-1).mean()
            + PRICE * said[..., :SILENCE].sum(-1).mean()
        )


@torch.no_grad()
def play(env: Any, robots: Robots, seed: int) -> list[Tensor]:
    """One episode in each world. Returns the arguments of `loss` for a sample of its moments."""
    observation, step, ended, samples = env.reset(seed=seed)[0], 0, [False], []
    memory = Memory(env)
    then, intact = memory.facts.clone(), torch.zeros(env.num_envs, memory.items, dtype=torch.bool)
    while not ended[0]:
        item = step % memory.items
        memory.update(observation["observation"], (step - 1) % memory.items)
        # The truth and the posterior only label the samples. No robot reads them.
        intact &= torch.from_numpy(env.truth() >= 0)
        asked = int(torch.randint(memory.items, ()))
        posterior = torch.from_numpy(env.posterior()[:, asked]).float()
        sample = then[:, :, asked], memory.facts[:, :, asked], posterior
        samples.append([part[intact[:, asked]] for part in sample])
        then[:, :, item], intact[:, item] = memory.facts[:, :, item], True

        words = robots.speaker(memory.facts[:, :, item]).argmax(-1, keepdim=True).numpy()
        silent = (words == SILENCE) | (not robots.talks)
        env.declare(
            beliefs={"stock": robots.listen(memory.facts, memory.heard).softmax(-1).numpy()},
            messages=np.where(silent, -1, words >> np.arange(BITS) & 1),
        )
        actions = PREFERRED[observation["action_mask"][..., PREFERRED].argmax(-1)]
        observation, _, _, ended, _ = env.step(actions)
        step += 1
    return [torch.cat(column) for column in zip(*samples, strict=True)]


def train(seed: int, talks: bool) -> Robots:
    torch.manual_seed(seed)
    env = epcaw_sim.vector_env(SCENARIO, WORLDS, SETTINGS, threads=1)
    env.reset(seed=0)
    robots, rounds = Robots(env.posterior().shape[-1], talks), []
    optimizer = torch.optim.AdamW(robots.parameters(), 1e-2)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, ROUNDS * UPDATES)
    for number in range(ROUNDS):
        rounds.append(play(env, robots, 10**9 + (seed * ROUNDS + number) * WORLDS))
        samples = [torch.cat(column) for column in zip(*rounds, strict=True)]
        for _ in range(UPDATES):
            chosen = torch.randint(len(samples[0]), (BATCH,))
            optimizer.zero_grad()
            robots.loss(*(column[chosen] for column in samples)).backward()
            optimizer.step()
            schedule.step()
    return robots


def score(robots: Robots, overrides: dict[str, Any] | None = None) -> list[dict[str, Any]]:
    env = epcaw_sim.vector_env(SCENARIO, len(TEST_SEEDS), SETTINGS | (overrides or {}), threads=1)
    play(env, robots, TEST_SEEDS[0])
    return env.summaries()


def score_team(name: str, overrides: dict[str, Any]) -> list[dict[str, Any]]:
    env, team = epcaw_sim.parallel_env(SCENARIO, overrides=overrides), epcaw_sim.make_team(name)
    summaries = []
    for seed in TEST_SEEDS:
        env.reset(seed=seed)
        while env.agents:
            env.step(env.actions_from(team))
        summaries.append(env.summary())
    return summaries


def show(
    name: str, summaries: list[dict[str, Any]], less: list[dict[str, Any]] | None = None
) -> None:
    """Means with 95% intervals over the episodes; with `less`, of the paired differences."""
    figures = []
    for field, digits in (("success", 3), ("brier", 3), ("gap", 3), ("bits", 0)):
        values = np.array([each[field] for each in summaries], float)
        values -= [each[field] for each in less] if less else 0
        margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
        figures.append(f"{field} {values.mean():.{digits}f} ± {margin:.{digits}f}")
    print(f"{name:<24}", *figures, sep="  ", flush=True)


def main(*seeds: int) -> None:
    torch.set_num_threads(1)
    spent = []
    for seed in seeds or (0,):
        began = time.process_time()
        talkers = train(seed, talks=True)
        print(f"Seed {seed}: the talkers trained in {time.process_time() - began:.0f} s of CPU.")
        talking, silent = score(talkers), score(train(seed, talks=False))
        show("talking", talking)
        show("silent", silent)
        show("talking less silent", talking, silent)
        spent += [each["bits"] / each["steps"] for each in talking]
    show("talking, radio cut", score(talkers, {"radio.loss": 1}))
    robots = len(epcaw_sim.parallel_env(SCENARIO, overrides=SETTINGS).possible_agents)
    show("gossip", score_team("gossip", {"radio.budget": np.mean(spent).item() / robots}))
    show("solo", score_team("solo", {}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
