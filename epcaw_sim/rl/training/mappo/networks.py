"""The actor that each robot runs, and the critic that sees all the robots of a world."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.choices import Choice
from epcaw_sim.teams.weights import layer_names

_GAIN = 2.0  # on the inputs, most of which span only half of the range from -1 to 1


class Actor(nn.Module):
    """A network gives every logit, and a smaller one adds to each offer's what it makes of it.

    That one is the same for all offers, so what is learned of the first holds for the rest, which
    are seldom tried.
    """

    def __init__(self, inputs: Mapping[str, int], actions: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.width = sum(inputs.values())
        parts = dict(
            zip(inputs, torch.arange(self.width).split(list(inputs.values())), strict=True)
        )
        offers = parts.pop("offers").view(actions - Choice.PLAN, -1)
        # (offers, inputs read): the indices of each offer's own inputs, and of all but the offers
        self._read = torch.cat([offers, *(p.expand(len(offers), -1) for p in parts.values())], 1)
        self.whole = _layers(self.width, *hidden, actions)
        self.each = _layers(self._read.shape[1], *(size // 2 for size in hidden), 1)

    def forward(self, inputs: Tensor) -> Tensor:
        scores = _through(self.each, inputs[:, self._read])[..., 0]
        return _through(self.whole, inputs) + nn.functional.pad(scores, (Choice.PLAN, 0))

    @torch.no_grad()
    def plain_layers(self) -> dict[str, Array]:
        """The same function as one stack of dense layers, which is what a policy file holds."""
        arrays, offers = dict[str, Array](), len(self._read)
        layers = zip(_parameters(self.whole), _parameters(self.each), strict=True)
        for number, ((weight, bias), (shared, shared_bias)) in enumerate(layers):
            copies, biases = torch.block_diag(*[shared] * offers), shared_bias.repeat(offers)
            if number == 0:
                spread = copies @ torch.eye(self.width)[self._read.flatten()]
                weight, bias = _GAIN * torch.cat([weight, spread]), torch.cat([bias, biases])
            elif number < len(self.whole) - 1:
                weight, bias = torch.block_diag(weight, copies), torch.cat([bias, biases])
            else:
                weight = torch.cat([weight, nn.functional.pad(copies, (0, 0, Choice.PLAN, 0))], 1)
                bias = bias + nn.functional.pad(biases, (Choice.PLAN, 0))
            arrays |= dict(zip(layer_names(number), (weight.numpy(), bias.numpy()), strict=True))
        return arrays


class CentralCritic(nn.Module):
    """Each robot is read beside the mean of all, so their number and order don't matter."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.read, self.own, self.values = _layers(inputs, hidden, hidden, 2)
        self.others = nn.Linear(hidden, hidden, bias=False)

    def forward(self, inputs: Tensor, holding: Tensor) -> tuple[Tensor, Tensor]:
        """From (..., robots, inputs): the world's value, and that of each robot's order."""
        each = self.read(_GAIN * inputs).relu()
        mixed = (self.own(each) + self.others(each.mean(dim=-2, keepdim=True))).relu()
        orders, rest = self.values(mixed).unbind(dim=-1)
        orders = holding * (orders + 0.5)
        return (orders.detach() + rest).sum(dim=-1), orders


def _layers(*sizes: int) -> nn.ModuleList:
    layers = [nn.Linear(*pair) for pair in pairwise(sizes)]
    with torch.no_grad():  # so that at first every action is about as likely
        layers[-1].weight.mul_(0.05)
        layers[-1].bias.mul_(0)
    return nn.ModuleList(layers)


def _parameters(layers: nn.ModuleList) -> list[list[Tensor]]:
    return [list(layer.parameters()) for layer in layers]


def _through(layers: nn.ModuleList, inputs: Tensor) -> Tensor:
    for number, layer in enumerate(layers):
        inputs = layer(inputs.tanh() if number else _GAIN * inputs)
    return inputs
