"""Explicit SIMD for kernels: vectors of any number of lanes, with Python's operators.

LLVM splits a vector into the registers that the processor has, so one source serves AVX-512, AVX2 and NEON. A
vector several registers wide also hides the latency of each step. Operators and the functions here take vectors of
one type, and a scalar stands for that value in every lane. Comparisons give a mask, and are false for NaN.

Arrays must be contiguous, and are addressed by flat position. A count of lanes must be a constant.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import codegen, config, types

from seqmine.compute.vector_type import INT32, Code, Lanes, operation, shared_type

Vector: TypeAlias = Any

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
REGISTER_BYTES = 64 if "+avx512bw" in _FEATURES else 32 if "+avx2" in _FEATURES else 16
TABLE_BYTES = 64


@operation
def load(array: Any, at: Any, count: Any) -> Any:
    """`count` values from flat position `at`."""
    lanes = Lanes(array.dtype, count.literal_value)
    return lanes, lambda code, values, at, _: code.builder.load(code.address(array, values, at, lanes), align=1)


@operation
def load_first(array: Any, at: Any, count: Any, used: Any) -> Any:
    """As `load`, but only the first `used` lanes are read. The others are zero."""
    lanes = Lanes(array.dtype, count.literal_value)

    def emit(code: Code, values: Any, at: Any, _: Any, used: Any) -> Any:
        address, result = code.address(array, values, at, lanes, used), code.type(lanes)
        return code.call("masked.load.{}.p0", result, address, INT32(1), _first(code, lanes.count, used), result(None))

    return lanes, emit


@operation
def store(array: Any, at: Any, vector: Any) -> Any:
    assert array.mutable
    assert array.dtype == vector.dtype

    def emit(code: Code, values: Any, at: Any, value: Any) -> None:
        code.builder.store(value, code.address(array, values, at, vector), align=1)

    return types.void, emit


@operation
def prefetch(array: Any, at: Any) -> Any:
    """Start fetching the cache line at a flat position, which may lie outside the array."""

    def emit(code: Code, values: Any, at: Any) -> None:
        data = code.context.make_array(array)(code.context, code.builder, values).data
        address = code.builder.bitcast(code.builder.gep(data, [at]), ir.IntType(8).as_pointer())
        code.call("prefetch.p0", ir.VoidType(), address, INT32(0), INT32(3), INT32(1))

    return types.void, emit


@operation
def splat(value: Any, count: Any) -> Any:
    """`value` in each of `count` lanes."""
    lanes = Lanes(value, count.literal_value)
    return lanes, lambda code, scalar, _: code.spread(scalar, value, lanes)


@operation
def first(count: Any, used: Any) -> Any:
    """A mask of `count` lanes that is true in the first `used`."""
    return Lanes(types.boolean, count.literal_value), lambda code, _, used: _first(code, count.literal_value, used)


def _first(code: Code, count: int, used: Any) -> Any:
    for comparison, edge in ((">", used.type(count)), ("<", used.type(0))):
        used = code.builder.select(code.builder.icmp_signed(comparison, used, edge), edge, used)
    limit = code.spread(used, types.int64, Lanes(types.int8, count))
    return code.builder.icmp_signed("<", limit.type(list(range(count))), limit)


@operation
def convert(vector: Any, dtype: Any) -> Any:
    """Each lane as another type, such as `np.float64`. Floats are cut toward zero, and must be in range."""
    result = Lanes(dtype.instance_type, vector.count)
    if result == vector:
        return result, lambda code, value, _: value
    wider = result.dtype.bitwidth > getattr(vector.dtype, "bitwidth", 1)
    instruction = vector.pick(
        result.pick("fpext" if wider else "fptrunc", "fptosi", "fptoui"),
        result.pick("sitofp", *["sext" if wider else "trunc"] * 2),
        result.pick("uitofp", *["zext" if wider else "trunc"] * 2),
    )
    return result, lambda code, value, _: getattr(code.builder, instruction)(value, code.type(result))


def _lanewise(emit: Callable[..., Any], *given: Any) -> Any:
    lanes = shared_type(*given)

    def spread(code: Code, *values: Any) -> Any:
        return emit(code, lanes, *(code.spread(v, g, lanes) for v, g in zip(values, given, strict=True)))

    return lanes, spread


def _builtin(names: tuple[Any, Any, Any], *given: Any) -> Any:
    return _lanewise(lambda code, lanes, *v: code.call(lanes.pick(*names) + ".{}", v[0].type, *v), *given)


def _keep(comparison: str) -> Callable[..., Any]:
    # A compare and a select is what x86 does in one instruction; LLVM's own minnum takes three to treat NaN.
    def emit(code: Code, lanes: Lanes, a: Any, b: Any) -> Any:
        compare = getattr(code.builder, lanes.pick("fcmp_ordered", "icmp_signed", "icmp_unsigned"))
        return code.builder.select(compare(comparison, a, b), a, b)

    return emit


@operation
def minimum(a: Any, b: Any) -> Any:
    """The lesser in each lane, or `b` where either is NaN."""
    return _lanewise(_keep("<"), a, b)


@operation
def maximum(a: Any, b: Any) -> Any:
    """The greater in each lane, or `b` where either is NaN."""
    return _lanewise(_keep(">"), a, b)


@operation
def fma(a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, in one step where the processor has one."""
    return _builtin(("fmuladd", None, None), a, b, c)


@operation
def sqrt(a: Any) -> Any:
    return _builtin(("sqrt", None, None), a)


@operation
def magnitude(a: Any) -> Any:
    return _builtin(("fabs", None, None), a)


@operation
def nearest_whole(a: Any) -> Any:
    return _builtin(("rint", None, None), a)


@operation
def select(mask: Any, a: Any, b: Any) -> Any:
    """`a` in the lanes where `mask` is true, and `b` in the others."""
    lanes = shared_type(a, b)
    return lanes, lambda code, m, x, y: code.builder.select(m, code.spread(x, a, lanes), code.spread(y, b, lanes))


def _fold(vector: Lanes, combine: Callable[..., Any]) -> Any:
    def emit(code: Code, value: Any) -> Any:
        while (half := value.type.count // 2) > 0:
            low, high = (code.shuffle(value, value, range(start, start + half)) for start in (0, half))
            value = combine(code, vector, low, high)
        return code.builder.extract_element(value, INT32(0))

    return vector.dtype, emit


@operation
def total(vector: Any) -> Any:
    """The sum of the lanes, added by halves in the same order on every processor."""
    return _fold(vector, lambda code, lanes, a, b: getattr(code.builder, lanes.pick("fadd", "add", "add"))(a, b))


@operation
def lowest(vector: Any) -> Any:
    return _fold(vector, _keep("<"))


@operation
def highest(vector: Any) -> Any:
    return _fold(vector, _keep(">"))


@operation
def bits(mask: Any) -> Any:
    """A mask of up to 64 lanes as an integer, with lane 0 in the lowest bit."""

    def emit(code: Code, value: Any) -> Any:
        return code.builder.zext(code.builder.bitcast(value, ir.IntType(mask.count)), ir.IntType(64))

    return types.int64, emit


@operation
def lowest_bit(word: Any) -> Any:
    """The position of the lowest set bit. `word &= word - 1` then clears it."""
    return types.int64, lambda code, value: code.builder.cttz(value, ir.IntType(1)(1))


@operation
def highest_bit(word: Any) -> Any:
    return types.int64, lambda code, value: code.builder.sub(value.type(63), code.builder.ctlz(value, ir.IntType(1)(1)))


@operation
def dot_halves(a: Any, b: Any) -> Any:
    """Read each int32 as two int16, and give the dot product of those pairs: twice the work of a float32 multiply."""

    def emit(code: Code, lanes: Lanes, x: Any, y: Any) -> Any:
        halves, whole = (ir.VectorType(ir.IntType(width), 2 * lanes.count) for width in (16, 32))
        products = code.builder.mul(*(code.builder.sext(code.builder.bitcast(v, halves), whole) for v in (x, y)))
        return code.builder.add(*(code.shuffle(products, products, range(s, whole.count, 2)) for s in (0, 1)))

    return _lanewise(emit, a, b)


@operation
def mask_of(word: Any, count: Any) -> Any:
    """The mask whose lanes are the lowest `count` bits of an integer: the inverse of `bits`."""
    lanes = Lanes(types.boolean, count.literal_value)

    def emit(code: Code, value: Any, _: Any) -> Any:
        return code.builder.bitcast(code.builder.trunc(value, ir.IntType(lanes.count)), code.type(lanes))

    return lanes, emit


@operation
def bit_count(a: Any) -> Any:
    """How many bits are set, in an integer or in each lane."""
    return (
        types.unliteral(a),
        lambda code, value: (
            code.builder.ctpop(value) if not isinstance(a, Lanes) else code.call("ctpop.{}", value.type, value)
        ),
    )


@operation
def lane(vector: Any, number: Any) -> Any:
    return vector.dtype, lambda code, value, at: code.builder.extract_element(value, at)


@operation
def shift_in(vector: Any, value: Any) -> Any:
    """Move every lane up by one, with `value` entering lane 0."""

    def emit(code: Code, old: Any, new: Any) -> Any:
        return code.shuffle(code.spread(new, value, vector), old, range(vector.count - 1, 2 * vector.count - 1))

    return vector, emit


@operation
def resized(vector: Any, count: Any, filler: Any) -> Any:
    """The first `count` lanes, with `filler` in any that the vector lacks."""
    lanes = Lanes(vector.dtype, count.literal_value)

    def emit(code: Code, value: Any, _: Any, scalar: Any) -> Any:
        order = [min(at, vector.count) for at in range(lanes.count)]
        return code.shuffle(value, code.spread(scalar, filler, vector), order)

    return lanes, emit


@operation
def gather(array: Any, places: Any) -> Any:
    """For each lane, the value at its flat position."""
    return Lanes(array.dtype, places.count), lambda code, values, at: _gather(code, array, values, at)


def _gather(code: Code, array: Any, values: Any, places: Any) -> Any:
    result = code.type(Lanes(array.dtype, places.type.count))(ir.Undefined)
    for number in map(INT32, range(places.type.count)):
        place = code.builder.zext(code.builder.extract_element(places, number), ir.IntType(64))
        value = code.builder.load(code.address(array, values, place, Lanes(array.dtype, 1)), align=1)
        result = code.builder.insert_element(result, code.builder.extract_element(value, INT32(0)), number)
    return result


@operation
def look_up(table: Any, places: Any) -> Any:
    """As `gather`, for int32 places in the first `TABLE_BYTES` of a table. AVX-512 does that within a register."""
    held = Lanes(table.dtype, TABLE_BYTES * 8 // table.dtype.bitwidth)
    permute = {types.int16: "hi", types.int32: "si", types.float64: "df"}[table.dtype]

    def emit(code: Code, values: Any, at: Any) -> Any:
        if REGISTER_BYTES < TABLE_BYTES:
            return _gather(code, table, values, at)
        register = code.builder.load(code.address(table, values, ir.IntType(64)(0), held), align=1)
        resize = code.builder.trunc if table.dtype.bitwidth < 32 else code.builder.zext
        at = resize(at, ir.VectorType(ir.IntType(table.dtype.bitwidth), places.count))
        parts = [code.shuffle(at, at, range(start, start + held.count)) for start in range(0, places.count, held.count)]
        parts = [code.call(f"x86.avx512.permvar.{permute}.512", register.type, register, part) for part in parts]
        while len(parts) > 1:
            parts = [code.shuffle(a, b, range(2 * a.type.count)) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return Lanes(table.dtype, places.count), emit


@operation
def look_up_row(table: Any, at: Any, places: Any) -> Any:
    """As `gather`, for 16 int32 places below 32, counted from `at`. AVX-512 does that in one step for float32."""

    def emit(code: Code, values: Any, at: Any, offsets: Any) -> Any:
        if REGISTER_BYTES < TABLE_BYTES or table.dtype != types.float32:
            return _gather(code, table, values, code.builder.add(offsets, code.spread(at, types.int64, places)))
        low, high = (
            code.builder.load(code.address(table, values, code.builder.add(at, at.type(half)), result), align=1)
            for half in (0, 16)
        )
        return code.call("x86.avx512.vpermi2var.ps.512", low.type, low, offsets, high)

    result = Lanes(table.dtype, places.count)
    return result, emit
