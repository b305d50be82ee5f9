"""A trained policy's file: a NumPy archive of a JSON header and arrays of numbers. No pickle."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from epcaw_sim.core.arrays import Array
from epcaw_sim.errors import InputError, reason_of
from epcaw_sim.files.formats import POLICY, check_version
from epcaw_sim.files.reading import MEGABYTE
from epcaw_sim.files.section import Section
from epcaw_sim.files.settings import validate
from epcaw_sim.files.writing import replacing

FORMAT, VERSION = "epcaw-policy", 1
_MAX_BYTES = 256 * MEGABYTE  # unpacked
_ZIP_MARK = b"PK\3\4"
# What zipfile and NumPy raise on an archive with bytes changed or missing.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    MemoryError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    ValueError,
)


class PolicyHeader(Section):
    control: Literal["cells", "plans"]
    inputs: dict[str, PositiveInt] = Field(min_length=1)  # each part's size, in the order read
    actions: PositiveInt
    layers: int = Field(ge=1, le=100)
    timesteps: int = Field(ge=0)  # robot-steps trained on
    command: str  # that trains it again
    run: str  # a digest of what must stay the same for training to resume


@dataclass(frozen=True, eq=False)
class Weights:
    """Layer i is `weight_i` (outputs, inputs) and `bias_i`. A checkpoint has more arrays."""

    header: PolicyHeader
    arrays: Mapping[str, Array]

    def logits(self, inputs: Array) -> Array:
        return logits_of(self.arrays, self.header.layers, inputs)

    def stripped(self) -> "Weights":
        """With only the arrays that it takes to act."""
        names = [name for layer in range(self.header.layers) for name in layer_names(layer)]
        return Weights(self.header, {name: self.arrays[name] for name in names})


def layer_names(layer: int) -> tuple[str, str]:
    return f"weight_{layer}", f"bias_{layer}"


def logits_of(arrays: Mapping[str, Array], layers: int, inputs: Array) -> Array:
    """(..., actions). Every layer but the last ends in tanh."""
    for layer in range(layers):
        weight, bias = (arrays[name] for name in layer_names(layer))
        inputs = (np.tanh(inputs) if layer else inputs) @ weight.T + bias
    return inputs


def best_allowed(logits: Array, masks: Array, chance: np.random.Generator | None) -> Array:
    """A draw among the allowed actions or, with no `chance`, the likeliest of them."""
    if chance is not None:  # the largest logit plus Gumbel noise is a draw from the softmax
        logits = logits + chance.gumbel(size=logits.shape)
    return np.where(masks, logits, -np.inf).argmax(axis=-1)


def write_weights(path: Path, weights: Weights) -> None:
    header = {"format": FORMAT, "version": VERSION, **weights.header.model_dump()}
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    arrays: dict[str, Any] = {"header": text, **weights.arrays}
    with replacing(path, POLICY) as draft, draft.open("wb") as file:
        np.savez(file, **arrays)


def read_weights(path: Path) -> Weights:
    table, arrays = _unpack(path)
    version = table.pop("version", None)
    check_version(path, "policy", version, VERSION)
    try:
        header = validate(PolicyHeader, table, "header")
    except InputError as error:
        raise damaged(path, str(error).splitlines()[0].rstrip(".")) from None
    if version != VERSION:
        raise damaged(path, "it has no valid version")
    for name, array in arrays.items():
        if not (array.dtype.kind == "f" and np.isfinite(array).all()):
            raise damaged(path, f"{name} is not all finite numbers")
    if not _layers_connect(header, arrays):
        raise damaged(path, "its layers don't lead from its inputs to its actions")
    return Weights(header, arrays)


def damaged(path: Path, reason: str) -> InputError:
    return InputError(f"{path}: this policy file is damaged ({reason}).")


def _unpack(path: Path) -> tuple[dict[str, Any], dict[str, Array]]:
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: can't be read ({reason_of(error)}).") from None
    with file:
        try:
            found = _contents(zipfile.ZipFile(file)) if file.read(4) == _ZIP_MARK else None
        except _DAMAGE as error:
            raise damaged(path, str(error).splitlines()[0] if str(error) else "cut short") from None
    if found is None:
        raise InputError(
            f"{path}: this is not a policy file that `epcaw train` wrote. Give your own model as "
            "module:attribute, and end a team file's name in .toml."
        )
    return found


def _contents(archive: zipfile.ZipFile) -> tuple[dict[str, Any], dict[str, Array]] | None:
    """None if the archive is some other program's."""

    def read(name: str) -> Array:
        with archive.open(name) as member:
            return np.lib.format.read_array(member, allow_pickle=False)

    if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
        raise InputError(f"it unpacks past the limit of {_MAX_BYTES // MEGABYTE} MB")
    if archive.testzip() is not None:
        raise zipfile.BadZipFile("a checksum is wrong")
    if "header.npy" not in archive.namelist():
        return None
    table = json.loads(read("header.npy").tobytes())
    if not isinstance(table, dict) or table.pop("format", None) != FORMAT:
        return None
    names = [name for name in archive.namelist() if name != "header.npy"]
    return table, {name.removesuffix(".npy"): read(name) for name in names}


def _layers_connect(header: PolicyHeader, arrays: Mapping[str, Array]) -> bool:
    width = sum(header.inputs.values())
    for layer in range(header.layers):
        weight, bias = map(arrays.get, layer_names(layer))
        if weight is None or bias is None or bias.ndim != 1 or weight.shape != (len(bias), width):
            return False
        width = len(bias)
    return width == header.actions
