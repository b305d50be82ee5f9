"""A recurrent policy that keeps its own beliefs about the stock, and is scored on them.

python examples/recurrent_belief.py [ROUNDS]
epcaw eval tiny --teams epcaw,examples.recurrent_belief:Recurrent --episodes 100 --out results

A GRU reads the ledger and the robot's own evidence, and never the built-in belief. Its belief head
learns to match the exact posterior. Its actor learns by advantage actor-critic, from the GRU's
memory and the plans on offer.
"""

import sys

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import epcaw_sim

SCENARIO, SETTINGS = "tiny", {"control": "plans"}
SENSED = ("records", "record_ages", "evidence_readings", "evidence_values")
OFFERED = ("offers", "activity", "battery", "has_order", "time_left")
FILE = "recurrent.npz"
WORLDS, HIDDEN, WINDOW, GAMMA = 32, 64, 20, 0.95  # gradients reach back WINDOW steps


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        env = epcaw_sim.parallel_env(SCENARIO, overrides=SETTINGS)
        env.reset(seed=0)
        self.items, self.places = env.posterior("stock").shape
        slices = env.observation_slices
        # Each of these parts has a number for every fact, and the items' facts come first.
        self.sensed = np.stack([np.r_[slices[name]][: self.items] for name in SENSED], axis=-1)
        self.offered = np.r_[tuple(slices[name] for name in OFFERED)]
        # One GRU is shared by the items, as one filter is.
        self.encoder = nn.Sequential(nn.Linear(len(SENSED), HIDDEN), nn.ReLU())
        self.gru, self.belief = nn.GRUCell(HIDDEN, HIDDEN), nn.Linear(HIDDEN, self.places)
        self.trunk = nn.Sequential(nn.Linear(HIDDEN + len(self.offered), HIDDEN), nn.Tanh())
        self.actor = nn.Linear(HIDDEN, int(env.action_space("robot_0").n))
        self.critic = nn.Linear(HIDDEN, 1)

    def blank_memory(self, robots: int) -> Tensor:
        return torch.zeros(robots * self.items, HIDDEN)

    def forward(
        self, observation: dict[str, np.ndarray], memory: Tensor
    ) -> tuple[Categorical, Tensor, Tensor, Tensor]:
        """The action's distribution, the value, the log of the beliefs, and the new memory."""
        vector = torch.tensor(observation["observation"])
        encoded = self.encoder(8 * (vector[..., self.sensed] - 0.5))  # (..., items, HIDDEN)
        memory = self.gru(encoded.reshape(-1, HIDDEN), memory)
        each_item = memory.view_as(encoded)
        hidden = self.trunk(torch.cat([each_item.mean(-2), vector[..., self.offered]], -1))
        logits = self.actor(hidden).masked_fill(torch.tensor(observation["action_mask"] == 0), -1e9)
        choice = Categorical(logits=logits, validate_args=False)
        return choice, self.critic(hidden)[..., 0], self.belief(each_item).log_softmax(-1), memory


class Recurrent:
    """One robot's policy. Because it has `beliefs`, the tracker scores those."""

    name, control = "recurrent", "plans"

    def __init__(self, weights: str = FILE) -> None:
        self.network = Network()
        with np.load(weights) as saved:
            self.network.load_state_dict({name: torch.tensor(saved[name]) for name in saved})

    def reset(self, seed: int) -> None:
        self.memory, self.chance = self.network.blank_memory(1), torch.Generator().manual_seed(seed)

    @torch.no_grad()
    def act(self, observation: dict[str, np.ndarray]) -> int:
        choice, _, self.log_beliefs, self.memory = self.network(observation, self.memory)
        return int(torch.multinomial(choice.probs, 1, generator=self.chance))

    def beliefs(self) -> dict[str, np.ndarray]:
        return {"stock": self.log_beliefs.exp().numpy()}


def main(rounds: int = 30) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    env, network = epcaw_sim.vector_env(SCENARIO, WORLDS, SETTINGS, threads=1), Network()
    optimizer = torch.optim.Adam(network.parameters(), 5e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, rounds)
    for number in range(rounds):
        observation, _ = env.reset(seed=10**9 + number * WORLDS)  # far from `eval`'s seeds
        memory, ended, errors = network.blank_memory(WORLDS * env.num_robots), False, []
        while not ended:
            steps: list[tuple[Tensor, Tensor, Tensor]] = []
            belief_loss, acting_loss = torch.zeros(()), torch.zeros(())
            while len(steps) < WINDOW and not ended:
                choice, value, log_beliefs, memory = network(observation, memory)
                # The labels are of the observation's moment. A carried item isn't scored.
                labels = env.posterior("stock") * (env.truth("stock") >= 0)[..., None]
                belief_loss -= (torch.tensor(labels).float()[:, None] * log_beliefs).sum(-1).mean()
                action = choice.sample()
                observation, _, _, truncated, infos = env.step(action.numpy())
                steps.append((choice.log_prob(action), value, torch.tensor(infos["rewards"])))
                ended = truncated[0]
            with torch.no_grad():
                gain = network(observation, memory)[1]
            for log_chance, value, reward in reversed(steps):
                gain = reward.float() + GAMMA * gain
                advantage = gain - value
                acting_loss += (advantage**2 / 2 - log_chance * advantage.detach()).mean()
            optimizer.zero_grad()
            ((belief_loss + acting_loss) / len(steps)).backward()
            optimizer.step()
            memory = memory.detach()
            errors.append(belief_loss.item() / len(steps))
        schedule.step()
        success = np.mean([summary["success"] for summary in env.summaries()])
        print(f"Round {number + 1}: success {success:.2f}, belief loss {np.mean(errors):.3f}")
    np.savez(FILE, **{name: part.numpy() for name, part in network.state_dict().items()})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
