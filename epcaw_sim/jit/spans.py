"""Arrays and records, as compiled code holds them: a pointer, and for an array its shape.

Numba's own arrays carry seven values and allow any index, which makes their code slow both to
compile and to run. A span is contiguous. It takes whole numbers from 0 up, or one slice, and has
`len` and `shape`. Whole numbers are read as int64, so a function is compiled only once.
"""

import operator
import zlib
from typing import Annotated, Any, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typeconv import Conversion
from numba.core.typing import templates
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)
from numba.np.numpy_support import from_dtype

WORD, BYTES = ir.IntType(64), ir.IntType(8).as_pointer()
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


class RecordType(types.Type):
    def __init__(self, dtype: np.dtype[Any]) -> None:
        self.dtype = dtype
        super().__init__(f"record{zlib.crc32(repr(dtype.descr).encode())}")

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if other == from_dtype(self.dtype) else None


class SpanType(types.Type):
    """Only a span with one axis can be `strided`, by a slice with a step."""

    def __init__(self, dtype: np.dtype[Any], ndim: int, strided: bool = False) -> None:
        self.dtype, self.ndim, self.strided = dtype, ndim, strided
        element = RecordType(dtype) if dtype.names else dtype
        super().__init__(f"{'strided' if strided else 'span'}_{element}_{ndim}d")

    @property
    def as_array(self) -> Any:
        return types.Array(from_dtype(self.dtype), self.ndim, "C")

    def can_convert_from(self, _: Any, other: Any) -> Any:
        fits = other in (self.as_array, self.as_array.copy(readonly=True))
        return Conversion.safe if fits else None


def declared(annotation: Any) -> tuple[np.dtype[Any], list[str]]:
    """The dtype and axes of `Annotated[Array, dtype, "axis, axis"]`, or of a record with none."""
    _, dtype, *axes = get_args(annotation)
    return np.dtype(dtype), axes[0].split(", ") if axes else []


def type_of(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        dtype, axes = declared(annotation)
        return _type_at(dtype, len(axes))
    return _SCALARS.get(annotation) or annotation._numba_type_


def _type_at(dtype: np.dtype[Any], ndim: int) -> Any:
    """What is left when all but `ndim` axes have been indexed."""
    if ndim or dtype.shape:
        return SpanType(dtype.base, ndim + len(dtype.shape))
    if dtype.names:
        return RecordType(dtype)
    return types.int64 if dtype.kind in "iu" and dtype.itemsize < 8 else from_dtype(dtype)


@register_model(RecordType)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, record: RecordType) -> None:
        super().__init__(manager, record, BYTES)


@register_model(SpanType)
class _SpanModel(models.PrimitiveModel):
    """The pointer, each size, and the stride if there is one."""

    def __init__(self, manager: Any, span: SpanType) -> None:
        super().__init__(manager, span, _struct(span.ndim + span.strided))


def _struct(numbers: int) -> Any:
    return ir.LiteralStructType([BYTES, *[WORD] * numbers])


def value_at(builder: Any, pointer: Any, sizes: list[Any]) -> Any:
    """A span, or with no sizes a record."""
    if not sizes:
        return pointer
    span = ir.Constant(_struct(len(sizes)), ir.Undefined)
    for place, part in enumerate([pointer, *sizes]):
        span = builder.insert_value(span, part, place)
    return span


def parts_of(builder: Any, span: Any) -> list[Any]:
    return [builder.extract_value(span, place) for place in range(len(span.type))]


def check_below(context: Any, builder: Any, index: Any, limit: Any) -> None:
    """Compared without sign, so that a negative index fails too."""
    if context.enable_boundscheck:
        with builder.if_then(builder.icmp_unsigned(">=", index, limit), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))


def tagged(access: Any, dtype: np.dtype[Any]) -> Any:
    """Tells LLVM that numbers of two types never share memory, so it need not read them again."""
    module = access.module
    kind = module.add_metadata([dtype.name, module.add_metadata(["dtypes"]), WORD(0)])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, WORD(0)]))
    return access


def _read(context: Any, builder: Any, pointer: Any, dtype: np.dtype[Any]) -> Any:
    if dtype.names or dtype.shape:
        return value_at(builder, pointer, [WORD(size) for size in dtype.shape])
    stored = from_dtype(dtype)
    typed = builder.bitcast(pointer, context.get_data_type(stored).as_pointer())
    value = context.data_model_manager[stored].from_data(
        builder, tagged(builder.load(typed), dtype)
    )
    return context.cast(builder, value, stored, _type_at(dtype, 0))


def _write(context: Any, builder: Any, pointer: Any, dtype: np.dtype[Any], value: Any) -> None:
    if dtype.names:
        cgutils.raw_memmove(builder, pointer, value, WORD(1), dtype.itemsize)
        return
    stored = from_dtype(dtype)
    value = context.cast(builder, value, _type_at(dtype, 0), stored)
    data = context.data_model_manager[stored].as_data(builder, value)
    tagged(builder.store(data, builder.bitcast(pointer, data.type.as_pointer())), dtype)


def _depth(index: Any) -> int:
    """How many axes an index takes; 0 if it is not whole numbers."""
    each = index.types if isinstance(index, types.BaseTuple) else [index]
    return len(each) if all(isinstance(part, types.Integer) for part in each) else 0


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        span, index = arguments
        if isinstance(span, SpanType) and not span.strided and isinstance(index, types.SliceType):
            return SpanType(span.dtype, span.ndim, index.has_step)(span, index)
        if isinstance(span, SpanType) and 0 < _depth(index) <= span.ndim:
            return _type_at(span.dtype, span.ndim - _depth(index))(span, _whole(index))
        return None


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        span, index, _ = arguments
        if isinstance(span, SpanType) and _depth(index) == span.ndim:
            return types.none(span, _whole(index), _type_at(span.dtype, 0))
        return None


@templates.infer_global(len)
class _Length(templates.AbstractTemplate):
    def generic(self, arguments: Any, _: Any) -> Any:
        return types.int64(*arguments) if isinstance(arguments[0], SpanType) else None


def _whole(index: Any) -> Any:
    return types.UniTuple(types.int64, len(index)) if _depth(index) > 1 else types.int64


@templates.infer_getattr
class _Shape(templates.AttributeTemplate):
    key = SpanType

    def resolve_shape(self, span: SpanType) -> Any:
        return types.UniTuple(types.int64, span.ndim)


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return _type_at(record.dtype[name], 0) if name in (record.dtype.names or ()) else None


def _advance(builder: Any, pointer: Any, count: Any, sizes: list[Any], dtype: Any) -> Any:
    """The pointer, moved on by so many blocks of these sizes."""
    for size in sizes:
        count = builder.mul(count, size)
    return builder.gep(pointer, [builder.mul(count, WORD(dtype.itemsize))], inbounds=True)


def _locate(context: Any, builder: Any, kind: SpanType, span: Any, index: Any) -> Any:
    """The pointer to what an index names, and the sizes of the axes that are left."""
    pointer, *sizes = parts_of(builder, span)
    indices = [index] if index.type == WORD else cgutils.unpack_tuple(builder, index)
    for each in indices:
        check_below(context, builder, each, sizes.pop(0))
        pointer = _advance(builder, pointer, each, sizes, kind.dtype)
    return pointer, [] if kind.strided else sizes


@lower_builtin(operator.getitem, SpanType, types.Integer)
@lower_builtin(operator.getitem, SpanType, types.UniTuple)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, sizes = _locate(context, builder, signature.args[0], *arguments)
    if sizes:
        return value_at(builder, pointer, sizes)
    return _read(context, builder, pointer, signature.args[0].dtype)


@lower_builtin(operator.setitem, SpanType, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    pointer, _ = _locate(context, builder, signature.args[0], *arguments[:2])
    _write(context, builder, pointer, signature.args[0].dtype, arguments[2])


@lower_builtin(operator.getitem, SpanType, types.SliceType)
def _cut(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    pointer, size, *rest = parts_of(builder, arguments[0])
    start, stop, step = parts_of(builder, arguments[1])
    stop = builder.select(builder.icmp_signed("<", stop, size), stop, size)
    check_below(context, builder, start, builder.add(stop, WORD(1)))
    pointer = _advance(builder, pointer, start, rest, signature.args[0].dtype)
    size = builder.sub(stop, start)
    if signature.return_type.strided:
        size, rest = builder.udiv(builder.add(size, builder.sub(step, WORD(1))), step), [step]
    return value_at(builder, pointer, [size, *rest])


@lower_builtin(len, SpanType)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], 1)


@lower_getattr_generic(SpanType)
def _shape(context: Any, builder: Any, kind: SpanType, span: Any, _: str) -> Any:
    return cgutils.pack_array(builder, parts_of(builder, span)[1 : 1 + kind.ndim])


def _field(builder: Any, kind: Any, record: Any, name: str) -> tuple[Any, np.dtype[Any]]:
    dtype, offset = kind.dtype.fields[name]
    return builder.gep(record, [WORD(offset)], inbounds=True), dtype


@lower_getattr_generic(RecordType)
def _get_field(context: Any, builder: Any, kind: RecordType, record: Any, name: str) -> Any:
    return _read(context, builder, *_field(builder, kind, record, name))


@lower_setattr_generic(RecordType)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    _write(context, builder, *_field(builder, signature.args[0], arguments[0], name), arguments[1])


@unbox(SpanType)
def _unbox_span(kind: SpanType, given: Any, at: Any) -> Any:
    native = at.unbox(kind.as_array, given)
    array = at.context.make_array(kind.as_array)(at.context, at.builder, native.value)
    sizes = cgutils.unpack_tuple(at.builder, array.shape)
    span = value_at(at.builder, at.builder.bitcast(array.data, BYTES), sizes)
    return NativeValue(span, native.is_error)


@unbox(RecordType)
def _unbox_record(kind: RecordType, given: Any, at: Any) -> Any:
    native = at.unbox(from_dtype(kind.dtype), given)
    return NativeValue(at.builder.bitcast(native.value, BYTES), native.is_error, native.cleanup)
