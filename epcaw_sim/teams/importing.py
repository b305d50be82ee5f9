"""Finds a user's code by `module:attribute`. A command or a call may name code; a file may not."""

import importlib
import re
import sys
from pathlib import Path
from typing import Any

from epcaw_sim.errors import InputError, did_you_mean

_REFERENCE = re.compile(r"[^\W\d][\w.]*:[^\W\d]\w*")


def is_reference(text: str) -> bool:
    return _REFERENCE.fullmatch(text) is not None


def resolve(reference: str) -> Any:
    """The module is looked for on the path, and then in the working directory."""
    module_name, attribute = reference.split(":")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError(f"{reference}: {error}.") from None
    if not hasattr(module, attribute):
        hint = did_you_mean(attribute, dir(module))
        raise InputError(f"{reference}: {module_name} has no {attribute!r}.{hint}")
    return getattr(module, attribute)
