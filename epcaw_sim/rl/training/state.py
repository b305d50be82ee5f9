"""A network's parameters, with what Adam keeps for each, as plain arrays."""

from collections.abc import Mapping

import torch

from epcaw_sim.core.arrays import Array

_ADAM = ("step", "exp_avg", "exp_avg_sq")


def state_of(network: torch.nn.Module, adam: torch.optim.Optimizer) -> dict[str, Array]:
    return {name: part.detach().numpy().copy() for name, part in _tensors(network, adam).items()}


def restore_state(
    network: torch.nn.Module, adam: torch.optim.Optimizer, state: Mapping[str, Array]
) -> bool:
    """False, with nothing learned taken over, if `state` is not of this network."""
    tensors = _tensors(network, adam)
    if any(name not in state or state[name].shape != t.shape for name, t in tensors.items()):
        return False
    with torch.no_grad():
        for name, tensor in tensors.items():
            tensor.copy_(torch.tensor(state[name]))
    return True


def _tensors(network: torch.nn.Module, adam: torch.optim.Optimizer) -> dict[str, torch.Tensor]:
    tensors: dict[str, torch.Tensor] = {}
    for name, parameter in network.named_parameters():
        kept = adam.state[parameter]
        for key in _ADAM:  # Adam itself makes them only at its first step
            kept.setdefault(key, torch.zeros(() if key == "step" else parameter.shape))
        tensors |= {name: parameter} | {f"{name}.{key}": kept[key] for key in _ADAM}
    return tensors
