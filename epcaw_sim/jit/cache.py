"""Keeps compiled code on disk, in a folder named for everything that it was compiled from.

Numba alone notices an edit only in a kernel's own file, ignores the bounds-check switch, and keeps
the code of two of its own versions under one name.
"""

import ast
import hashlib
import os
import pickle
import sys
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

import llvmlite.binding
import numba
from numba.core import caching, codegen
from numba.core.registry import cpu_target

from epcaw_sim.files.folders import cache_folder

UNUSED_DAYS = 30  # after which a folder of compiled code is removed
_PACKAGE = Path(__file__).resolve().parents[1]
_DIGITS = 16


def cache_of(function: Callable[..., Any]) -> "KeptCode | None":
    """None if it is not of this package, or it can have no folder."""
    if _file_of(function.__module__) is None or _folder_of(function.__module__) is None:
        return None
    usual = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.{_Locator.__name__}"
    try:
        return KeptCode(function)
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = usual


class KeptCode(caching.FunctionCache):
    """A run does not need its cache, so a damaged file or a full disk does not end it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self._cache_path, self._impl.filename_base, 0)

    @property
    def is_writable(self) -> bool:
        return os.access(self._cache_path, os.W_OK)

    def holds(self, signature: Any) -> bool:
        key = self._index_key(signature, cpu_target.target_context.codegen())
        return self._cache_file.load(key) is not None

    def save_overload(self, signature: Any, code: Any) -> None:
        try:
            Path(self._cache_path).mkdir(parents=True, exist_ok=True)  # it may have been deleted
            super().save_overload(signature, code)
        except OSError as error:
            _warn_once(error.strerror)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Numba would run damaged code, and after a failed write, another signature's."""

    def save(self, key: Any, data: Any) -> None:
        pickled = self._dump((key, data))
        super().save(key, (zlib.crc32(pickled), pickled))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            checksum, pickled = super().load(key)
            if checksum == zlib.crc32(pickled):
                saved_for, data = pickle.loads(pickled)
                return data if saved_for == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return super()._load_index()
        return {}


@cache
def _warn_once(reason: str) -> None:
    print(f"epcaw: {cache_folder()}: compiled code can't be kept ({reason}).", file=sys.stderr)


class _Locator(caching.InTreeCacheLocator):
    """Keeps a kernel by its source and not by its path, so that two installs compile once."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._folder = str(_folder_of(function.__module__))

    def get_cache_path(self) -> str:
        return self._folder

    def ensure_cache_path(self) -> None:
        """A folder that can only be read, as in a container, is of use too."""

    def get_source_stamp(self) -> int:
        return 0


@cache
def _folder_of(module: str) -> Path | None:
    digest = hashlib.sha256(repr(_toolchain()).encode())
    for name in sorted(_reached_from(module)):
        digest.update(hashlib.sha256(name.encode() + _source(name)[0]).digest())
    try:
        folder = cache_folder() / digest.hexdigest()[:_DIGITS]
        if not folder.is_dir():
            _prune(folder.parent)
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return None
    with suppress(OSError):
        os.utime(folder)
    return folder


def _toolchain() -> tuple[Any, ...]:
    config = numba.config
    versions = sys.version_info[:2], numba.__version__, llvmlite.__version__
    processor = config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    features = config.CPU_FEATURES or codegen.get_host_cpu_features()
    return *versions, llvmlite.binding.get_process_triple(), processor, features, config.BOUNDSCHECK


def _prune(root: Path) -> None:
    """Removes only numba's own files, since EPCAW_CACHE may name a folder that holds others."""
    for folder in root.glob("[0-9a-f]" * _DIGITS):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > UNUSED_DAYS * 24 * 3600:
                for file in [*folder.glob("*.nb[ic]"), *folder.glob("*.nb[ic].tmp.*")]:
                    file.unlink()
                folder.rmdir()


def _reached_from(module: str) -> set[str]:
    """The module, and all of this package's that it imports, however indirectly."""
    found, waiting = set(), [module]
    while waiting:
        if (name := waiting.pop()) not in found:
            found.add(name)
            waiting += _source(name)[1]
    return found


@cache
def _source(module: str) -> tuple[bytes, list[str]]:
    """Its text, and the modules of this package that it imports."""
    file = _file_of(module)
    assert file is not None
    text = file.read_bytes()
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    return text, [name for name in _imports(ast.parse(text).body, package) if _file_of(name)]


def _imports(statements: list[Any], package: str) -> Iterator[str]:
    for node in statements:
        if isinstance(node, ast.Import):
            for alias in node.names:  # `import a.b.c` gives the names in `a.b` too
                parts = alias.name.split(".")
                yield from (".".join(parts[: end + 1]) for end in range(len(parts)))
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for member in (f"{origin}.{alias.name}" for alias in node.names):
                yield member if _file_of(member) else origin
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            yield from _imports(getattr(node, block, []), package)


@cache
def _file_of(module: str) -> Path | None:
    top, *rest = module.split(".")
    if top != _PACKAGE.name:
        return None
    path = _PACKAGE.joinpath(*rest)
    return next(filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py"))), None)
