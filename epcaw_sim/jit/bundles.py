"""Named arrays that compiled code takes as one reference, however many there are."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import getitem
from typing import Any, ClassVar, Self, dataclass_transform

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing import templates
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

from epcaw_sim.jit.spans import BYTES, WORD, declared, parts_of, type_of, value_at

_LINE = 64  # bytes
_REFERENCE = ir.LiteralStructType([WORD.as_pointer(), WORD])  # a bundle's table, and a world


@dataclass_transform(frozen_default=True)
class Bundle:
    """A field is another bundle, `Annotated[Array, dtype, "axis, axis"]`, or a record with no axes.

    The axes are those of one world. In a batch every array has one more in front, and
    `batch[index]` is that world's bundle, in compiled code as in Python.
    """

    _numba_type_: ClassVar["_BundleType"]
    # Of each array: its dtype and axes. A bundle within has None.
    _parts: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)
        named = cls.__annotations__.items()
        cls._parts = {
            name: None if isinstance(each, type) else declared(each) for name, each in named
        }
        cls._numba_type_ = _BundleType(cls)

    @classmethod
    def zeros(cls, worlds: int | None, sizes: Mapping[str, int], **given: Any) -> Self:
        """A batch, or with None one world. `sizes` names the axes of the fields not `given`."""
        front = () if worlds is None else (worlds,)
        for name in cls._parts.keys() - given.keys():
            if cls._parts[name] is None:
                given[name] = cls.__annotations__[name].zeros(worlds, sizes)
            else:
                dtype, axes = cls._parts[name]
                shape = (*front, *(sizes[axis] for axis in axes))
                given[name] = _aligned_zeros(shape, dtype)[()]
        return cls(**given)

    def map(self, change: Callable[[Any], Any]) -> Self:
        """With each array or record changed."""
        parts = ((getattr(self, name), part) for name, part in self._parts.items())
        return type(self)(*(change(each) if part else each.map(change) for each, part in parts))

    def __getitem__(self, world: int) -> Self:
        return self.map(lambda array: array[world])

    __iter__ = None  # or Python would take the indices of its worlds for those of its fields

    def __getstate__(self) -> dict[str, Any]:
        """A copy's arrays are elsewhere."""
        return {name: getattr(self, name) for name in self._parts}

    @cached_property
    def _table(self) -> Any:
        return np.array(list(self._words()), np.int64)

    @cached_property
    def _address(self) -> int:
        return self._table.ctypes.data

    def _words(self) -> Iterator[int]:
        """For each array: its address, the bytes from one world to the next, and its sizes."""
        for name, part in self._parts.items():
            array = getattr(self, name)
            if part is None:
                yield from array._words()
                continue
            if isinstance(array, np.void):
                array = np.frombuffer(array, array.dtype).reshape(())
            batched = array.ndim - len(part[1])
            if array.dtype != part[0] or batched not in (0, 1) or not array.flags.c_contiguous:
                raise TypeError(f"{type(self).__name__}.{name} is not as it is declared.")
            yield array.ctypes.data
            yield array.strides[0] if batched else 0
            yield from array.shape[batched:]


def _aligned_zeros(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    """At the start of a cache line, so that lanes straddle as few as can be."""
    size = math.prod(shape) * dtype.itemsize
    room = np.zeros(size + _LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % _LINE)


class _BundleType(types.Type):
    def __init__(self, bundle: type[Bundle]) -> None:
        self.bundle, self.places, self.words = bundle, {}, 0  # places are in its table
        for name, part in bundle._parts.items():
            self.places[name] = self.words
            self.words += 2 + len(part[1]) if part else self.type_of(name).words
        super().__init__(f"{bundle.__module__}.{bundle.__name__}")

    def type_of(self, name: str) -> Any:
        return type_of(self.bundle.__annotations__[name])


@register_model(_BundleType)
class _BundleModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _BundleType) -> None:
        super().__init__(manager, kind, _REFERENCE)


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = _BundleType

    def generic_resolve(self, kind: _BundleType, name: str) -> Any:
        return kind.type_of(name) if name in kind.places else None


@lower_getattr_generic(_BundleType)
def _get_field(context: Any, builder: Any, kind: _BundleType, bundle: Any, name: str) -> Any:
    (table, world), place, part = (
        parts_of(builder, bundle),
        kind.places[name],
        kind.bundle._parts[name],
    )
    if part is None:
        return builder.insert_value(bundle, builder.gep(table, [WORD(place)]), 0)
    words = [builder.load(builder.gep(table, [WORD(place + n)])) for n in range(2 + len(part[1]))]
    for word in words:
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
    address, stride, *sizes = words
    pointer = builder.gep(builder.inttoptr(address, BYTES), [builder.mul(world, stride)])
    return value_at(builder, pointer, sizes)


@templates.infer_global(getitem)
class _World(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        batch = arguments[0]
        return batch(batch, types.int64) if isinstance(batch, _BundleType) else None


@lower_builtin(getitem, _BundleType, types.Integer)
def _get_world(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.insert_value(*arguments, 1)


@unbox(_BundleType)
def _unbox(kind: _BundleType, given: Any, at: Any) -> Any:
    bundle = cgutils.alloca_once_value(at.builder, ir.Constant(_REFERENCE, None))
    address = at.pyapi.object_getattr_string(given, "_address")
    failed = cgutils.is_null(at.builder, address)
    with at.builder.if_then(at.builder.not_(failed), likely=True):
        table = at.builder.inttoptr(at.pyapi.long_as_longlong(address), WORD.as_pointer())
        at.builder.store(at.builder.insert_value(at.builder.load(bundle), table, 0), bundle)
        at.pyapi.decref(address)
    return NativeValue(at.builder.load(bundle), failed)
