"""Lanes as LLVM vectors, which it lowers to whatever vector instructions the machine has."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing import templates
from numba.extending import intrinsic, lower_builtin, models, register_model
from numba.np.numpy_support import from_dtype

from epcaw_sim.jit.plain_lanes import LANES
from epcaw_sim.jit.spans import BYTES, SpanType, check_below, parts_of, tagged

_INDEX = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, LANES))


def _splat(builder: Any, number: Any) -> Any:
    empty = ir.Constant(ir.VectorType(number.type, LANES), None)
    first = builder.insert_element(empty, number, _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, LANES), None))


def _access(context: Any, builder: Any, kind: Any, given: Any, start: Any, width: Any) -> Any:
    """A pointer to the lanes, the mask of those in use, and whether that is all of them."""
    data, size = parts_of(builder, given)
    width = builder.select(
        builder.icmp_signed("<", width, width.type(LANES)), width, width.type(LANES)
    )
    for index in (start, builder.add(start, width)):
        check_below(context, builder, index, builder.add(size, size.type(1)))
    vector = context.get_value_type(_lanes_of(kind))
    first = builder.gep(builder.bitcast(data, vector.element.as_pointer()), [start])
    pointer = builder.bitcast(first, vector.as_pointer())
    ramp = ir.Constant(ir.VectorType(width.type, LANES), list(range(LANES)))
    mask = builder.icmp_signed("<", ramp, _splat(builder, width))
    return pointer, mask, builder.icmp_signed("==", width, width.type(LANES))


def _masked(builder: Any, verb: str, kind: Any, returns: Any, arguments: list[Any]) -> Any:
    name = f"llvm.masked.{verb}.v{LANES}f{8 * kind.dtype.itemsize}.p0"
    return _call(builder, name, returns, arguments)


def _call(builder: Any, name: str, returns: Any, arguments: list[Any]) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _is_row(array: Any) -> bool:
    return isinstance(array, SpanType) and array.ndim == 1 and not array.strided


def _lanes_of(array: SpanType) -> _LanesType:
    return _LanesType(from_dtype(array.dtype))


@intrinsic
def load(_: Any, array: Any, start: Any, width: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer, mask, whole = _access(context, builder, array, *arguments)
        vector = context.get_value_type(signature.return_type)
        found = cgutils.alloca_once(builder, vector)
        with builder.if_else(whole, likely=True) as (plain, partial):
            with plain:
                plainly = builder.load(pointer, align=4, typ=vector)
                builder.store(tagged(plainly, array.dtype), found)
            with partial:
                given = [pointer, _INDEX(4), mask, ir.Constant(vector, None)]
                builder.store(_masked(builder, "load", array, vector, given), found)
        return builder.load(found)

    return (_lanes_of(array)(array, types.intp, types.intp), build) if _is_row(array) else None


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        number = context.get_value_type(from_dtype(array.dtype))
        data = builder.bitcast(parts_of(builder, arguments[0])[0], number.as_pointer())
        hint = map(_INDEX, (0, 2, 1))  # to be read; into the second level of the cache; data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), BYTES)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, *hint])

    return (types.void(array, types.intp), build) if _is_row(array) else None


@intrinsic
def store(_: Any, array: Any, start: Any, width: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, mask, whole = _access(context, builder, array, *arguments[:3])
        with builder.if_else(whole, likely=True) as (plain, partial):
            with plain:
                tagged(builder.store(arguments[3], pointer, align=4), array.dtype)
            with partial:
                given = [arguments[3], pointer, _INDEX(4), mask]
                _masked(builder, "store", array, ir.VoidType(), given)

    if not _is_row(array):
        return None
    return types.void(array, types.intp, types.intp, _lanes_of(array)), build


@intrinsic
def every(_: Any, like: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _splat(builder, context.cast(builder, arguments[1], number, from_dtype(like.dtype)))

    return _lanes_of(like)(like, number), build


def _chooser(comparison: str) -> Any:
    @intrinsic
    def choose(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *given[:2]), *given[2:])

        return left(left, left, left, left), build

    return choose


if_above, if_equal = _chooser(">"), _chooser("==")


@intrinsic
def differ(_: Any, left: Any, right: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_unordered("!=", *given), ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(left, left), build


def _folder(instruction: str) -> Any:
    @intrinsic
    def fold(_: Any, lanes: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            vector, width = arguments[0], LANES
            if lanes.dtype != types.float64:
                vector = builder.fpext(vector, ir.VectorType(ir.DoubleType(), LANES))
            while width := width // 2:
                order = [(lane + width) % LANES for lane in range(LANES)]
                turned = ir.Constant(ir.VectorType(_INDEX, LANES), order)
                other = builder.shuffle_vector(vector, vector, turned)
                vector = getattr(builder, instruction)(vector, other)
            return builder.extract_element(vector, _INDEX(0))

        return types.float64(lanes), build

    return fold


total, product = _folder("fadd"), _folder("fmul")


def _define(function: Callable[..., Any], instruction: str) -> None:
    @templates.infer_global(function)
    class Typing(templates.AbstractTemplate):
        def generic(self, arguments: Any, _: Any) -> Any:
            left, right = arguments
            return left(left, left) if isinstance(left, _LanesType) and left == right else None

    @lower_builtin(function, _LanesType, _LanesType)
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)


for _name, _instruction in (("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")):
    _define(getattr(operator, _name), _instruction)
    _define(getattr(operator, f"i{_name}"), _instruction)
