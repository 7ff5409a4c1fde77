"""JAX's default random numbers, bit for bit. In a kernel a key is one 64-bit integer."""

import functools
from typing import Any, NamedTuple

import jax
import numpy as np

from .. import _jaxprs, _threefry
from .._jaxprs import Aval, Equation, Jaxpr
from ._arrays import LazyArray
from ._errors import NotFusable
from ._formulas import apply, converted
from ._indices import Index, as_scalar, one_of, raveled
from ._program import Operation
from ._scalars import Scalar, formula, literal
from ._types import CType, ctype_of


class _Words(NamedTuple):
    """Two 32-bit words, such as those of a key. In a 64-bit integer, the first is the low half."""

    first: Scalar
    second: Scalar

    def packed(self) -> Scalar:
        return formula("(u64){1} << 32 | {0}", CType.U64, self.first, self.second)


def _unpacked(integer: Scalar) -> _Words:
    return _Words(first=converted(integer, CType.U32), second=formula("{0} >> 32", CType.U32, integer))


def random_seed(operation: Operation, index: Index, seeds: LazyArray) -> Scalar:
    """The first word of the key is the high half of the seed."""
    seed = seeds[index]
    low, high = _unpacked(converted(seed, CType.U64))
    if seed.ctype.bits < CType.U64.bits:
        high = literal(0, CType.U32)
    return _Words(first=high, second=low).packed()


def random_wrap(operation: Operation, index: Index, words: LazyArray) -> Scalar:
    return _Words(first=words[(*index, 0)], second=words[(*index, 1)]).packed()


def random_unwrap(operation: Operation, index: Index, keys: LazyArray) -> Scalar:
    key = keys[index[:-1]]
    return one_of(index[-1], _unpacked(key))


def random_fold_in(operation: Operation, index: Index, keys: LazyArray, messages: LazyArray) -> Scalar:
    key = keys[index if keys.shape else ()]
    message = messages[index if messages.shape else ()]
    return _hashed(key, message).packed()


def random_split(operation: Operation, index: Index, keys: LazyArray) -> Scalar:
    return _draw(operation, index, keys).packed()


def random_bits(operation: Operation, index: Index, keys: LazyArray) -> Scalar:
    first, second = _draw(operation, index, keys)
    if operation.params["bit_width"] == CType.U64.bits:  # the first word is the high half
        return _Words(second, first).packed()
    return converted(apply("xor", first, second), operation.result.ctype)


def _draw(operation: Operation, index: Index, keys: LazyArray) -> _Words:
    """Each element of a draw is the hash of its place in that draw, so a thread can make just the ones it needs."""
    if not jax.config.jax_threefry_partitionable:  # type: ignore[attr-defined]
        raise NotFusable("it draws random numbers with jax_threefry_partitionable turned off")
    key_axes = len(keys.shape)
    key = keys[index[:key_axes]]
    place_in_draw = raveled(index[key_axes:], operation.result.shape[key_axes:])
    return _hashed(key, as_scalar(place_in_draw))


def _hashed(key: Scalar, counter: Scalar) -> _Words:
    """The hash is written once, in JAX, and its jaxpr is turned into formulas here."""

    def apply_equation(equation: Equation, operands: list[Scalar]) -> list[Scalar]:
        return [apply(equation.primitive.name, *operands)]

    def of_constant(value: Any, aval: Aval) -> Scalar:
        return literal(value, ctype_of(aval.dtype))

    inputs = [*_unpacked(key), converted(counter, CType.U32)]
    first, second = _jaxprs.interpret(_jaxpr_of_hash(), inputs, apply_equation, of_constant)
    return _Words(first, second)


@functools.cache
def _jaxpr_of_hash() -> Jaxpr:
    word = jax.ShapeDtypeStruct((), np.uint32)
    return jax.make_jaxpr(_threefry.hashed_words)(word, word, word)
