"""What the shell offers at Tab. Where nothing here fits, it offers files."""

from collections.abc import Callable
from inspect import get_annotations
from pathlib import Path

import typer
from typer.models import ParameterInfo

from epcaw_sim.files.shipped import shipped


def _names_in(folder: Path) -> list[str]:
    files = [*folder.glob("*.toml"), *folder.glob("*.jsonl.gz")]
    return sorted(file.name.partition(".")[0] for file in files)


def _scenarios(incomplete: str) -> list[str]:
    return _names_in(shipped("envs"))


def _teams(incomplete: str) -> list[str]:
    """The last of a list such as `solo,ep`."""
    earlier = incomplete[: incomplete.rfind(",") + 1]
    return [earlier + name for name in _names_in(shipped("agents"))]


def _samples(incomplete: str) -> list[str]:
    return _names_in(shipped("replays"))


def _suites(incomplete: str) -> list[str]:
    from epcaw_sim.bench.suites import SUITES

    return list(SUITES)


def _keys(incomplete: str) -> list[str]:
    from epcaw_sim.files.problems import keys_of
    from epcaw_sim.scenario.schema import Settings

    return list(keys_of(Settings))


_BY_PARAMETER: dict[str, Callable[[str], list[str]]] = {
    "SCENARIO": _scenarios,
    "TEAM": _teams,
    "teams": _teams,
    "SUITE": _suites,
    "LOG": _samples,
    "KEY=VALUE": _keys,
    "KEY=V1,V2": _keys,
}


def complete_names(app: typer.Typer) -> None:
    """Give each command's parameters their completions, by placeholder or else by name."""
    for command in app.registered_commands:
        assert command.callback is not None
        for name, annotation in get_annotations(command.callback).items():
            for info in getattr(annotation, "__metadata__", ()):
                if isinstance(info, ParameterInfo):
                    offer = _BY_PARAMETER.get((info.metavar or "").strip("[]."))
                    info.autocompletion = offer or _BY_PARAMETER.get(name, info.autocompletion)
