"""Teaches Numba a vector type and its operators. Kernels use it through `seqmine.compute.lanes`."""

import inspect
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.datamodel import default_manager, models
from numba.extending import intrinsic, lower_builtin, type_callable

INT32 = ir.IntType(32)


class Lanes(types.Type):  # type: ignore[misc]
    """The type of `count` values of `dtype` side by side. A mask has booleans."""

    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = types.unliteral(dtype), count
        super().__init__(f"Lanes({self.dtype}, {count})")

    def pick(self, floating: Any, signed: Any, unsigned: Any) -> Any:
        """The one of three alternatives that suits the element type."""
        if isinstance(self.dtype, types.Float):
            return floating
        return signed if getattr(self.dtype, "signed", False) else unsigned


default_manager.register(
    Lanes,
    lambda manager, lanes: models.PrimitiveModel(
        manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count)
    ),
)


class Code:
    """Writes LLVM instructions at one place in a kernel."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def type(self, of: Any) -> Any:
        return self.context.get_value_type(of)

    def spread(self, value: Any, given: Any, lanes: Lanes) -> Any:
        """`value` as a vector: itself, or a scalar in every lane."""
        if isinstance(given, Lanes):
            return value
        scalar = self.context.cast(self.builder, value, given, lanes.dtype)
        first = self.builder.insert_element(self.type(lanes)(ir.Undefined), scalar, INT32(0))
        return self.shuffle(first, first, [0] * lanes.count)

    def shuffle(self, a: Any, b: Any, order: Any) -> Any:
        return self.builder.shuffle_vector(a, b, ir.VectorType(INT32, len(order))(list(order)))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        """Call one of LLVM's intrinsic functions. A name is completed by the type of its vector."""
        vector = result if isinstance(result, ir.VectorType) else arguments[0].type
        suffix = f"v{vector.count}{vector.element.intrinsic_name}" if isinstance(vector, ir.VectorType) else ""
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"llvm.{name.format(suffix)}")
        return self.builder.call(function, arguments)

    def address(self, array_type: Any, array: Any, at: Any, lanes: Lanes, used: Any = None) -> Any:
        """A pointer to the vector at a flat position, of which `used` lanes (by default all) will be touched."""
        assert array_type.layout == "C", "vectors need a contiguous array"
        builder, fields = self.builder, self.context.make_array(array_type)(self.context, self.builder, array)
        if config.BOUNDSCHECK:
            count = at.type(lanes.count)
            if used is not None:
                count = builder.select(builder.icmp_signed("<", used, count), used, count)
            for edge in (at, builder.add(at, count)):
                cgutils.do_boundscheck(self.context, builder, edge, builder.add(fields.nitems, at.type(1)))
        return builder.bitcast(builder.gep(fields.data, [at]), self.type(lanes).as_pointer())


def operation(declare: Callable[..., Any]) -> Callable[..., Any]:
    """Make a function for kernels. `declare` maps the argument types to the result type and `emit(code, *values)`."""

    def define(_: Any, *given: Any) -> Any:
        result, emit = declare(*given)
        return result(*given), lambda context, builder, _, values: emit(Code(context, builder), *values)

    context = inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)
    define.__signature__ = inspect.Signature([context, *inspect.signature(declare).parameters.values()])  # type: ignore[attr-defined]
    define.__name__, define.__doc__ = declare.__name__, declare.__doc__
    made: Callable[..., Any] = intrinsic(prefer_literal=True)(define)
    return made


def shared_type(*given: Any) -> Lanes:
    """The type of the vectors among some operands, which must agree."""
    (lanes,) = {one for one in given if isinstance(one, Lanes)}
    return lanes


def _define(operators: tuple[Any, ...], instructions: tuple[Any, Any, Any], *extra: str) -> None:
    """Give Python's `operators` their LLVM instructions for floats, signed and unsigned integers."""

    def result(a: Any, b: Any) -> Any:
        if not (isinstance(a, Lanes) or isinstance(b, Lanes)):
            return None
        return Lanes(types.boolean, shared_type(a, b).count) if extra else shared_type(a, b)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, code = shared_type(*signature.args), Code(context, builder)
        operands = (code.spread(value, given, lanes) for value, given in zip(values, signature.args, strict=True))
        return getattr(builder, lanes.pick(*instructions))(*extra, *operands)

    for function in operators:
        type_callable(function)(lambda _: result)
        for operands in ((Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes)):
            lower_builtin(function, *operands)(emit)


_define((operator.add, operator.iadd), ("fadd", "add", "add"))
_define((operator.sub, operator.isub), ("fsub", "sub", "sub"))
_define((operator.mul, operator.imul), ("fmul", "mul", "mul"))
_define((operator.truediv, operator.itruediv), ("fdiv", None, None))
_define((operator.and_, operator.iand), (None, "and_", "and_"))
_define((operator.or_, operator.ior), (None, "or_", "or_"))
_define((operator.xor, operator.ixor), (None, "xor", "xor"))
_define((operator.lshift,), (None, "shl", "shl"))
_define((operator.rshift,), (None, "ashr", "lshr"))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _define((getattr(operator, _name),), ("fcmp_ordered", "icmp_signed", "icmp_unsigned"), _symbol)

type_callable(operator.invert)(lambda _: lambda a: a if isinstance(a, Lanes) else None)
lower_builtin(operator.invert, Lanes)(lambda _context, builder, _signature, values: builder.not_(values[0]))
