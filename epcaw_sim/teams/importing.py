"""Finds a user's code by `module:attribute`. A command or a call may name code; a file may not."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from epcaw_sim.errors import InputError, did_you_mean
from epcaw_sim.files.writing import note_input

_REFERENCE = re.compile(r"[^\W\d][\w.]*:[^\W\d]\w*")


def is_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def resolve(reference: str) -> Any:
    """The module is looked for on the path, and then in the working directory."""
    module_name, attribute = reference.split(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        with refusing_exit(module_name):
            module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(f"{reference}: {error}.") from None
    if module_file := getattr(module, "__file__", None):
        note_input(module_file)
    if not hasattr(module, attribute):
        hint = did_you_mean(attribute, dir(module))
        raise InputError(f"{reference}: {module_name} has no {attribute!r}.{hint}")
    return getattr(module, attribute)


def maker(code: Any, reference: str, arguments: dict[str, Any]) -> Callable[[], Any]:
    """Each call gives a new team or policy. One that is already made is copied."""
    if isinstance(code, type) or (callable(code) and not {"decide", "act"} & set(dir(code))):
        try:
            inspect.signature(code).bind(**arguments)
        except TypeError as error:
            raise InputError(f"{reference} doesn't suit the team.* keys given: {error}.") from None
        except ValueError:
            pass  # A compiled callable may have no signature to check.
        return partial(code, **arguments)
    if arguments:
        raise InputError(f"{reference} is already made, so it takes no team.* keys.")
    return partial(copy_of, code, reference)


def copy_of(made: Any, reference: str) -> Any:
    try:
        return deepcopy(made)
    except TypeError as error:
        raise InputError(f"{reference} can't be copied ({error}). Name its class.") from None


@contextmanager
def refusing_exit(culprit: str) -> Iterator[None]:
    """Or a user's sys.exit() would end the command as if it had finished."""
    try:
        yield
    except SystemExit as error:
        raise InputError(f"{culprit} called sys.exit({error.code!r}).") from None
