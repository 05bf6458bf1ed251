"""Vectors for kernels: a run of an array's cells, held in registers and worked on all at once.

numba vectorises only an innermost loop, whose running sums then go through memory. `Lanes` keep them in registers.
They are LLVM's own vectors, so they compile for any processor. They take + − * / & abs min == != and >, with lanes on
the left and lanes or a number on the right. No index is checked.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from llvmlite import ir
from llvmlite.ir import IRBuilder
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

LANE_BYTES = 128  # four AVX2 registers: enough independent sums to hide the latency of an addition
CACHE_LINE = 64
FAST_MATH = ("reassoc", "contract", "nsz")  # lets sums vectorise; full fastmath would make isnan always false

intrinsic: Callable[..., Any] = extending.intrinsic  # its own annotation expects the typing context from callers
_INT = ir.IntType(32)


def tiled(across: int, along: int, dtype: type) -> np.ndarray:
    """An empty array (tiles, along, lanes) whose tiles cover `across` cells.

    Arrow's allocator starts it on a cache line, and reuses the last search's pages where numpy's would fault them in.
    """
    lanes = LANE_BYTES // np.dtype(dtype).itemsize
    tiles = -(-across // lanes)
    return np.ndarray((tiles, along, lanes), dtype, pa.allocate_buffer(tiles * along * LANE_BYTES))


class Lanes(types.Type):
    def __init__(self, dtype: types.Type, count: int | None = None) -> None:
        self.dtype, self.count = dtype, count or LANE_BYTES * 8 // dtype.bitwidth  # type: ignore[attr-defined]
        super().__init__(f"lanes({self.count} x {dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def _as(context: Any, builder: IRBuilder, value: Any, given: types.Type, wanted: Any) -> Any:
    """A number, or lanes of another type, as the type `wanted`."""
    if given == wanted or not isinstance(wanted, Lanes):
        return context.cast(builder, value, given, wanted)
    vector = context.get_value_type(wanted)
    if not isinstance(given, Lanes):
        first = builder.insert_element(vector(None), _as(context, builder, value, given, wanted.dtype), _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, wanted.count)(None))
    if isinstance(given.dtype, types.Integer):
        return (builder.zext if isinstance(wanted.dtype, types.Integer) else builder.uitofp)(value, vector)
    if isinstance(wanted.dtype, types.Integer):  # rounds towards 0; lanes out of range get any value
        return builder.trunc(builder.fptosi(value, ir.VectorType(_INT, wanted.count)), vector)
    return (builder.fpext if wanted.dtype == types.float64 else builder.fptrunc)(value, vector)


def _address(context: Any, builder: IRBuilder, signature: Any, arguments: Any, lanes: Lanes) -> Any:
    array_type, index_types = signature.args[:2]
    array = context.make_array(array_type)(context, builder, arguments[0])
    index = zip(cgutils.unpack_tuple(builder, arguments[1]), index_types, strict=True)
    whole = [context.cast(builder, *each, types.intp) for each in index]
    first = cgutils.get_item_pointer(context, builder, array_type, array, whole)
    return builder.bitcast(first, context.get_value_type(lanes).as_pointer())


def _call(builder: IRBuilder, name: str, returns: ir.Type, *arguments: Any) -> Any:
    vector = arguments[-1].type
    signature = ir.FunctionType(returns, [each.type for each in arguments])
    name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, fastmath=FAST_MATH)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The cells of `array` from the tuple `index` on."""
    lanes = Lanes(array.dtype)

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, lanes), align=1)

    return lanes(array, index), build


@intrinsic
def load_as_many(_: Any, array: Any, index: Any, like: Any) -> Any:
    """The same, but one cell for each lane of `like`."""
    lanes = Lanes(array.dtype, like.count)

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments, lanes), align=1)

    return lanes(array, index, like), build


@intrinsic
def load_four_times(_: Any, array: Any, index: Any) -> Any:
    """The first quarter of what `load` gives, in every quarter of the lanes."""
    lanes = Lanes(array.dtype)
    quarter = Lanes(array.dtype, lanes.count // 4)

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        cells = builder.load(_address(context, builder, signature, arguments, quarter), align=1)
        return builder.shuffle_vector(cells, cells, ir.VectorType(_INT, lanes.count)(4 * [*range(quarter.count)]))

    return lanes(array, index), build


def _stored(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
    array, _, values = signature.args
    lanes = Lanes(array.dtype, values.count)
    address = _address(context, builder, signature, arguments, lanes)
    return builder.store(_as(context, builder, arguments[2], values, lanes), address, align=1)


@intrinsic
def store(_: Any, array: Any, index: Any, values: Any) -> Any:
    """Write `values` to `array` from the tuple `index` on."""

    def build(*given: Any) -> None:
        _stored(*given)

    return types.none(array, index, values), build


@intrinsic
def store_uncached(_: Any, array: Any, index: Any, values: Any) -> Any:
    """The same for whole lanes of a `tiled` array, straight to memory, so that the old cells are not fetched first."""

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> None:
        written = _stored(context, builder, signature, arguments)
        written.align = CACHE_LINE
        written.set_metadata("nontemporal", builder.module.add_metadata([_INT(1)]))

    return types.none(array, index, values), build


@intrinsic
def added(_: Any, array: Any, index: Any, values: Any) -> Any:
    """`values` plus as many cells of `array` from the tuple `index` on, in the array's type."""
    lanes = Lanes(array.dtype, values.count)

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        held = builder.load(_address(context, builder, signature, arguments, lanes), align=1)
        return context.get_function(operator.add, lanes(lanes, values))(builder, [held, arguments[2]])

    return lanes(array, index, values), build


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to fetch what `load` would read."""

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> None:
        first = _address(context, builder, signature, arguments, Lanes(types.uint8, CACHE_LINE))
        hints = [_INT(each) for each in (0, 2, 1)]  # for reading, into the second-level cache, as data
        for line in range(LANE_BYTES // CACHE_LINE):
            address = builder.bitcast(builder.gep(first, [_INT(line)]), cgutils.voidptr_t)
            takes = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *hints)])
            builder.call(cgutils.get_or_insert_function(builder.module, takes, "llvm.prefetch.p0"), [address, *hints])

    return types.none(array, index), build


@intrinsic
def zeros(_: Any, array: Any) -> Any:
    """Lanes like those that `array` loads."""
    return Lanes(array.dtype)(array), lambda context, *_: context.get_value_type(Lanes(array.dtype))(None)


@intrinsic
def cast(_: Any, values: Any, kind: Any) -> Any:
    """Lanes as another type of number, such as `np.float64`."""
    lanes = Lanes(kind.instance_type, values.count)
    return lanes(values, kind), lambda context, builder, _, given: _as(context, builder, given[0], values, lanes)


@intrinsic
def count_of(_: Any, condition: Any) -> Any:
    """In how many lanes a comparison holds."""

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], ir.IntType(condition.count))
        return builder.ctpop(builder.zext(bits, ir.IntType(64)))

    return types.int64(condition), build


@intrinsic
def greatest(_: Any, values: Any) -> Any:
    """The greatest of float32 lanes that are 0 or more, and the first lane that holds it."""
    result, mask = types.Tuple([values.dtype, types.intp]), ir.IntType(values.count)

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        bits = builder.bitcast(arguments[0], ir.VectorType(_INT, values.count))  # such floats are in their bits' order
        name, takes = f"llvm.vector.reduce.smax.v{values.count}i32", ir.FunctionType(_INT, [bits.type])
        most = builder.call(cgutils.get_or_insert_function(builder.module, takes, name), [bits])
        spread = _as(context, builder, most, types.int32, Lanes(types.int32, values.count))
        first = builder.cttz(builder.bitcast(builder.icmp_signed("==", bits, spread), mask), cgutils.true_bit)
        lane = builder.zext(first, context.get_value_type(types.intp))
        return context.make_tuple(builder, result, [builder.bitcast(most, ir.FloatType()), lane])

    return result(values), build


@intrinsic
def pair_sums(_: Any, values: Any) -> Any:
    """Each two neighbouring uint16 lanes added up, as int32."""
    lanes = Lanes(types.int32, values.count // 2)

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        both = builder.bitcast(arguments[0], context.get_value_type(lanes))
        return builder.add(builder.and_(both, both.type(0xFFFF)), builder.lshr(both, both.type(16)))

    return lanes(values), build


@intrinsic
def total(_: Any, values: Any) -> Any:
    """The sum of floating-point lanes."""

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        number = arguments[0].type.element
        return _call(builder, "vector.reduce.fadd", number, number(0), arguments[0])

    return values.dtype(values), build


@intrinsic
def where(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A choice without a branch, for lanes and numbers alike. The result has the type of `if_false`."""

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        return builder.select(arguments[0], _as(context, builder, arguments[1], if_true, if_false), arguments[2])

    return if_false(condition, if_true, if_false), build


def _define(function: Callable[..., Any], for_integers: Any, for_floats: Any, compares: bool = False) -> None:
    def result(left: Any, right: Any) -> Lanes | None:
        return None if not isinstance(left, Lanes) else Lanes(types.boolean, left.count) if compares else left

    def build(context: Any, builder: IRBuilder, signature: Any, arguments: Any) -> Any:
        lanes, right = signature.args
        emit = for_floats if isinstance(lanes.dtype, types.Float) else for_integers
        return emit(builder, arguments[0], _as(context, builder, arguments[1], right, lanes))

    type_callable(function)(lambda _: result)
    lower_builtin(function, Lanes, types.Any)(build)


def _compared(method: Any, sign: str) -> Any:
    return lambda builder, left, right: method(builder, sign, left, right)


def _least(method: Any) -> Any:
    return lambda builder, left, right: builder.select(method(builder, "<", left, right), left, right)


_define(operator.add, IRBuilder.add, partial(IRBuilder.fadd, flags=FAST_MATH))
_define(operator.iadd, IRBuilder.add, partial(IRBuilder.fadd, flags=FAST_MATH))
_define(operator.sub, IRBuilder.sub, partial(IRBuilder.fsub, flags=FAST_MATH))
_define(operator.mul, IRBuilder.mul, partial(IRBuilder.fmul, flags=FAST_MATH))
_define(operator.truediv, IRBuilder.udiv, IRBuilder.fdiv)
_define(operator.and_, IRBuilder.and_, None)
_define(min, _least(IRBuilder.icmp_unsigned), _least(IRBuilder.fcmp_ordered))
_define(operator.gt, _compared(IRBuilder.icmp_unsigned, ">"), _compared(IRBuilder.fcmp_ordered, ">"), compares=True)
_define(operator.eq, _compared(IRBuilder.icmp_unsigned, "=="), _compared(IRBuilder.fcmp_ordered, "=="), compares=True)
_define(operator.ne, _compared(IRBuilder.icmp_unsigned, "!="), _compared(IRBuilder.fcmp_unordered, "!="), compares=True)
type_callable(abs)(lambda _: lambda values: values if isinstance(values, Lanes) else None)
lower_builtin(abs, Lanes)(lambda _, builder, __, arguments: _call(builder, "fabs", arguments[0].type, *arguments))
