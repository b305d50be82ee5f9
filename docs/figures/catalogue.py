"""Finds the sources, and the functions that marks may call."""

from collections.abc import Callable, Iterable
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from docs.figures import formats, sources
from docs.figures.source import Source


def all_sources() -> dict[str, Source]:
    return _by_name((source.name, source) for source in _listed("SOURCES"))


def all_functions() -> dict[str, Callable[..., Any]]:
    return _by_name((each.__name__, each) for each in (*formats.FUNCTIONS, *_listed("FUNCTIONS")))


def _listed(attribute: str) -> list[Any]:
    names = (f"{sources.__name__}.{module.name}" for module in iter_modules(sources.__path__))
    return [each for name in names for each in getattr(import_module(name), attribute, ())]


def _by_name(named: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, each in named:
        if found.setdefault(name, each) is not each:
            raise ValueError(f"{name} is defined twice in {sources.__name__}.")
    return found
