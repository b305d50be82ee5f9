"""All that the installed version offers, as flat facts. A later one may only add to them."""

import inspect
from dataclasses import fields, is_dataclass
from enum import Enum

import gymnasium
import typer

import epcaw_sim
from epcaw_sim.cli.main import app
from epcaw_sim.scenario.schema import Settings
from epcaw_sim.teams.llm.settings import LanguageSettings
from epcaw_sim.teams.settings import TeamSettings

_LAYOUTS = {
    "logistics": {},
    "hard": {"control": "plans"},
    "tiny": {"radio.actions": True, "observation.image": True},
}


def surface():
    found = {}
    for name in epcaw_sim.__all__:
        found |= _offered(name, getattr(epcaw_sim, name))
    for name in epcaw_sim.calibration.__all__:
        found |= _offered(f"calibration.{name}", getattr(epcaw_sim.calibration, name))
    for name, made in _made().items():
        found |= _members(name, made)
    for name, command in typer.main.get_command(app).commands.items():
        found[f"epcaw {name}"] = "command"
        for option in command.params:
            given = "required" if option.required else str(option.default)
            found |= {f"epcaw {name} {flag}": given for flag in option.opts if flag[0] == "-"}
    for name, model in (("scenario", Settings), ("team", TeamSettings), ("llm", LanguageSettings)):
        found |= _flat(f"{name} key ", model().model_dump(mode="json"))
    for scenario, keys in _LAYOUTS.items():
        env = epcaw_sim.parallel_env(scenario, overrides=keys)
        found |= {f"{scenario} slice {k}": str(part) for k, part in env.observation_slices.items()}
        spaces = {**env.observation_space("robot_0"), "state": env.state_space}
        found |= {f"{scenario} shape {k}": str(space.shape) for k, space in spaces.items()}
        found[f"{scenario} actions"] = int(env.action_space("robot_0").n)
    infos = env.reset(seed=0)[1]
    found |= {f"info {name}": "field" for name in infos["robot_0"]}
    found |= {f"summary {name}": "field" for name in env.summary()}
    return found | {name: "id" for name in gymnasium.registry if name.startswith("epcaw/")}


def _made():
    return {
        "parallel_env()": epcaw_sim.parallel_env("tiny"),
        "vector_env()": epcaw_sim.vector_env("tiny", 1),
        "single_env()": gymnasium.make("epcaw/tiny-v0").unwrapped,
        "load_replay()": epcaw_sim.load_replay("red-item-solo"),
    }


def _offered(name, thing):
    if inspect.ismodule(thing):
        return {name: "module"}
    if not inspect.isclass(thing):
        return {name: "function", **_parameters(name, thing)}
    if issubclass(thing, Enum):
        return {name: "class"} | {f"{name}.{member.name}": member.value for member in thing}
    found = {name: "class", **_methods(name, thing)}
    if is_dataclass(thing):
        named = [each.name for each in fields(thing) if not each.name.startswith("_")]
        found |= {f"{name}.{field}": "field" for field in named}
        if len(named) == len(fields(thing)):  # or else users never make one
            found |= _parameters(name, thing)
    return found


def _members(name, made):
    public = {f"{name}.{field}": "field" for field in vars(made) if not field.startswith("_")}
    return public | _methods(name, type(made))


def _methods(name, kind):
    found = {}
    for base in kind.__mro__:
        for method, code in vars(base).items() if base.__module__.startswith("epcaw_sim") else ():
            if not method.startswith("_") and inspect.isfunction(code):
                found |= {f"{name}.{method}": "method", **_parameters(f"{name}.{method}", code)}
            elif not method.startswith("_") and isinstance(code, property):
                found[f"{name}.{method}"] = "field"
    return found


def _parameters(name, code):
    """The place of each, unless it is given only by name; and its default, if it has one."""
    found = {}
    for place, (key, each) in enumerate(inspect.signature(code).parameters.items()):
        if key != "self" and each.kind != each.VAR_KEYWORD:
            found[f"{name}({key})"] = "named" if each.kind == each.KEYWORD_ONLY else place
            if each.default is not each.empty:
                found[f"{name}({key}=)"] = repr(each.default)
    return found


def _flat(prefix, table):
    found = {}
    for key, value in table.items():
        inner = isinstance(value, dict) and value
        found |= _flat(f"{prefix}{key}.", value) if inner else {prefix + key: value}
    return found
