"""Vectors of 32 pixels for numba kernels, with the arithmetic of numpy arrays.

numba widens every small integer to 64 bits, and LLVM vectorises only the loops it can prove safe.
These types are LLVM's own vectors, so a kernel written with them is NEON, SSE or AVX code by
construction, and can ask `any_of` a block of pixels whether there is work to do.

A plain number beside a vector stands for itself in every lane. Nothing checks bounds or overflow.
NEON has no register for flags: one that is used beyond a branch is kept a lane at a time, so carry
numbers across branches and compare them again.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

LANES = 32
Lanes = Any
"""What annotations call a vector; it exists only inside kernels."""
intrinsic: Any = extending.intrinsic
"""Untyped, since callers do not pass the context that its signatures begin with."""


class Vector(types.Type):
    def __init__(self, element: ir.Type) -> None:
        super().__init__(f"Vector({element})")
        self.llvm = ir.VectorType(element, LANES)


@register_model(Vector)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


FLAGS, BYTES, SHORTS, LONGS = (Vector(ir.IntType(bits)) for bits in (1, 8, 16, 32))
FLOATS = Vector(ir.FloatType())


def padded(width: int) -> int:
    return -(-width // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(LONGS.llvm, list(lanes)))


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    number = context.cast(builder, value, given, types.float32 if wanted == FLOATS else types.int16)
    first = builder.insert_element(wanted.llvm(ir.Undefined), number, ir.IntType(32)(0))
    return _pick(builder, first, [0] * LANES)


def _call(builder: Any, name: str, *vectors: Any) -> Any:
    kind = vectors[0].type
    signature = ir.FunctionType(kind, [kind] * len(vectors))
    name = f"llvm.{name}.v{LANES}{kind.element.intrinsic_name}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), vectors)


def _define(operation: Any, emitters: dict[Vector, Callable], result: Vector | None = None) -> None:
    """Teach numba an operation on vectors of one type, any but one of which may be a number."""

    def vector_among(arguments: Any) -> Any:
        vectors = {given for given in arguments if not isinstance(given, types.Number)}
        return vectors.pop() if len(vectors) == 1 else None

    @infer_global(operation)
    class Typing(AbstractTemplate):
        def generic(self, arguments: Any, _keywords: Any) -> Any:
            vector = vector_among(arguments)
            return (result or vector)(*arguments) if vector in emitters else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = vector_among(signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emitters[vector](builder, *(_as_vector(context, builder, *p, vector) for p in pairs))

    for form in ([Vector], [Vector, Vector], [Vector, types.Number], [types.Number, Vector]):
        lower_builtin(operation, *form)(lower)


def _exact(operation: Callable) -> Callable:
    """numba's fastmath, whose results vary by processor, spares an instruction that has a flag."""
    return lambda builder, a, b: operation(builder, a, b, flags=("nsz",))


_B = ir.IRBuilder
for _name, _emitters in {
    "add": {SHORTS: _B.add, FLOATS: _exact(_B.fadd)},
    "sub": {SHORTS: _B.sub, FLOATS: _exact(_B.fsub)},
    "mul": {SHORTS: _B.mul, FLOATS: _exact(_B.fmul)},
    "truediv": {FLOATS: _exact(_B.fdiv)},
    "lshift": {SHORTS: _B.shl},
    "rshift": {SHORTS: _B.ashr},
    "and": {SHORTS: _B.and_, FLAGS: _B.and_},
    "or": {SHORTS: _B.or_, FLAGS: _B.or_},
}.items():
    _define(getattr(operator, f"__{_name}__"), _emitters)
    _define(getattr(operator, f"__i{_name}__"), _emitters)
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    _comparisons = {
        SHORTS: lambda builder, a, b, sign=_sign: builder.icmp_signed(sign, a, b),
        FLOATS: lambda builder, a, b, sign=_sign: builder.fcmp_ordered(sign, a, b),
    }
    _define(getattr(operator, _name), _comparisons, FLAGS)
_define(operator.invert, {FLAGS: _B.not_})
_define(abs, {SHORTS: lambda builder, a: _call(builder, "smax", a, builder.neg(a))})


def _function(*kinds: Vector, gives: Any) -> Callable[[Callable], Any]:
    """Make a kernel function of an emitter, whose arguments after the builder are these vectors."""

    def decorate(emit: Callable) -> Any:
        def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            values = zip(
                cgutils.unpack_tuple(builder, packed[0]), *signature.args, kinds, strict=True
            )
            return emit(builder, *(_as_vector(context, builder, *value) for value in values))

        def typing(_context: Any, *arguments: Any) -> Any:
            return gives(types.StarArgTuple.from_types(arguments)), lower

        typing.__name__ = emit.__name__
        return intrinsic(typing)

    return decorate


@_function(SHORTS, gives=SHORTS)
def every(builder: Any, number: Any) -> Any:
    return number


@_function(SHORTS, SHORTS, gives=SHORTS)
def least(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "smin", a, b)


@_function(SHORTS, SHORTS, gives=SHORTS)
def most(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "smax", a, b)


@_function(SHORTS, SHORTS, gives=SHORTS)
def saturating_sum(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, "sadd.sat", a, b)


@_function(SHORTS, SHORTS, gives=SHORTS)
def high_product(builder: Any, a: Any, b: Any) -> Any:
    """a * b >> 16."""
    product = builder.mul(builder.sext(a, LONGS.llvm), builder.sext(b, LONGS.llvm))
    return builder.trunc(builder.ashr(product, LONGS.llvm([16] * LANES)), SHORTS.llvm)


@_function(FLAGS, SHORTS, SHORTS, gives=SHORTS)
def where(builder: Any, flags: Any, yes: Any, no: Any) -> Any:
    return builder.select(flags, yes, no)


@_function(SHORTS, gives=FLOATS)
def to_floats(builder: Any, shorts: Any) -> Any:
    return builder.sitofp(shorts, FLOATS.llvm)


@_function(FLOATS, gives=SHORTS)
def to_shorts(builder: Any, floats: Any) -> Any:
    """Rounded toward zero."""
    return builder.trunc(builder.fptosi(floats, LONGS.llvm), SHORTS.llvm)


@_function(FLOATS, gives=FLOATS)
def root(builder: Any, floats: Any) -> Any:
    return _call(builder, "sqrt", floats)


@_function(FLAGS, gives=types.uint32)
def to_bits(builder: Any, flags: Any) -> Any:
    """The first lane is the lowest bit."""
    return builder.bitcast(flags, ir.IntType(LANES))


@_function(FLAGS, gives=types.boolean)
def any_of(builder: Any, flags: Any) -> Any:
    bits = builder.bitcast(flags, ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, bits.type(0))


@intrinsic
def ones(_context: Any, word: Any) -> Any:
    """How many bits of a number are set."""
    return word(word), lambda _context, builder, _signature, values: builder.ctpop(values[0])


@intrinsic
def to_flags(_context: Any, bits: Any) -> Any:
    """The inverse of `to_bits`. NEON would do a plain cast one lane at a time."""

    def lower(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        word = context.cast(builder, values[0], bits, types.uint32)
        halves = builder.bitcast(word, ir.VectorType(ir.IntType(16), 2))
        spread = _pick(builder, halves, [lane // 16 for lane in range(LANES)])
        own = builder.and_(spread, SHORTS.llvm([1 << lane % 16 for lane in range(LANES)]))
        return builder.icmp_unsigned("!=", own, SHORTS.llvm(None))

    return FLAGS(bits), lower


def _address(context: Any, builder: Any, signature: Any, values: Any, count: int) -> Any:
    """A pointer to `count` items, from a call that begins with an array and an index tuple."""
    kind, index_kinds = signature.args[:2]
    pairs = zip(cgutils.unpack_tuple(builder, values[1]), index_kinds, strict=True)
    index = [context.cast(builder, *pair, types.intp) for pair in pairs]
    array = context.make_array(kind)(context, builder, values[0])
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    items = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.bitcast(pointer, items.as_pointer()), items


def _loader(count: int, lanes: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, items = _address(context, builder, signature, values, count)
        vector = _pick(builder, builder.load(pointer, align=1, typ=items), lanes)
        return builder.zext(vector, SHORTS.llvm)

    return lower


@intrinsic
def load(_context: Any, array: Any, index: Any) -> Any:
    """The 32 items of a uint8 or int16 array that start at an index."""
    return SHORTS(array, index), _loader(LANES, range(LANES))


@intrinsic
def load_doubled(_context: Any, array: Any, index: Any) -> Any:
    """16 items, each twice."""
    return SHORTS(array, index), _loader(LANES // 2, [lane // 2 for lane in range(LANES)])


@intrinsic(prefer_literal=True)
def load_channel(_context: Any, array: Any, index: Any, channel: Any) -> Any:
    """Every third item of 96, from a constant `channel` on."""
    lanes = range(channel.literal_value, 3 * LANES, 3)
    return SHORTS(array, index, channel), _loader(3 * LANES, lanes)


@intrinsic(prefer_literal=True)
def slide(_context: Any, first: Any, second: Any, start: Any) -> Any:
    """32 lanes of two vectors end to end, from a constant `start` on."""
    lanes = list(range(start.literal_value, start.literal_value + LANES))

    def lower(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.shuffle_vector(*values[:2], LONGS.llvm(lanes))

    return SHORTS(first, second, start), lower


@intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Ask for an item's cache line ahead of time. The index may be out of bounds."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, _ = _address(context, builder, signature, values, 1)
        pointer = builder.bitcast(pointer, cgutils.voidptr_t)
        to_read, to_keep, as_data = (cgutils.int32_t(hint) for hint in (0, 3, 1))
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, to_read, to_keep, as_data])

    return types.none(array, index), lower


@intrinsic
def fetch_and_add(_context: Any, array: Any, index: Any, amount: Any) -> Any:
    """Add to an item that threads share, and give what it was."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pointer, items = _address(context, builder, signature, values, 1)
        pointer = builder.bitcast(pointer, items.element.as_pointer())
        return builder.atomic_rmw("add", pointer, values[2], "acq_rel")

    return array.dtype(array, index, array.dtype), lower


@intrinsic
def store(_context: Any, array: Any, index: Any, shorts: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, items = _address(context, builder, signature, values, LANES)
        vector = _as_vector(context, builder, values[2], shorts, SHORTS)
        builder.store(builder.trunc(vector, items), pointer, align=1)

    return types.none(array, index, shorts), lower
