"""JAX's default random numbers, bit for bit. In a kernel a key is one 64-bit integer."""

import functools

import jax
import numpy as np

from .. import _jaxprs, _threefry
from .._jaxprs import Equation, Jaxpr
from ._arrays import LazyArray
from ._formulas import apply, converted
from ._indices import Index, as_scalar, one_of, raveled
from ._kernel import NotFusable
from ._program import Operation
from ._scalars import Scalar, ctype_of, formula, literal, width


def random_seed(operation: Operation, index: Index, seeds: LazyArray) -> Scalar:
    seed = seeds[index]
    low, high = _words(converted(seed, "u64"))
    return _key(high if width(seed.ctype) == 64 else literal(0, "u32"), low)


def random_wrap(operation: Operation, index: Index, words: LazyArray) -> Scalar:
    return _key(words[(*index, 0)], words[(*index, 1)])


def random_unwrap(operation: Operation, index: Index, keys: LazyArray) -> Scalar:
    return one_of(index[-1], _words(keys[index[:-1]]))


def random_fold_in(operation: Operation, index: Index, keys: LazyArray, messages: LazyArray) -> Scalar:
    key = keys[index if keys.shape else ()]
    message = messages[index if messages.shape else ()]
    return _key(*_hashed(key, message))


def random_split(operation: Operation, index: Index, keys: LazyArray) -> Scalar:
    return _key(*_draw(operation, index, keys))


def random_bits(operation: Operation, index: Index, keys: LazyArray) -> Scalar:
    first, second = _draw(operation, index, keys)
    if operation.params["bit_width"] == 64:
        return _key(second, first)
    return converted(apply("xor", first, second), operation.result.ctype)


def _draw(operation: Operation, index: Index, keys: LazyArray) -> list[Scalar]:
    """Each element of a draw is the hash of its place in that draw, so a thread can make just the ones it needs."""
    if not jax.config.jax_threefry_partitionable:  # type: ignore[attr-defined]
        raise NotFusable("it draws random numbers with jax_threefry_partitionable turned off")
    key_axes = len(keys.shape)
    place = raveled(index[key_axes:], operation.result.shape[key_axes:])
    return _hashed(keys[index[:key_axes]], as_scalar(place))


def _hashed(key: Scalar, counter: Scalar) -> list[Scalar]:
    def apply_equation(equation: Equation, operands: list[Scalar]) -> list[Scalar]:
        return [apply(equation.primitive.name, *operands)]

    inputs = [*_words(key), converted(counter, "u32")]
    return _jaxprs.interpret(_hash(), inputs, apply_equation, lambda value, aval: literal(value, ctype_of(aval.dtype)))


@functools.cache
def _hash() -> Jaxpr:
    word = jax.ShapeDtypeStruct((), np.uint32)
    return jax.make_jaxpr(_threefry.hashed_words)(word, word, word)


def _key(first: Scalar, second: Scalar) -> Scalar:
    return formula("(u64){1} << 32 | {0}", "u64", first, second)


def _words(key: Scalar) -> list[Scalar]:
    return [converted(key, "u32"), formula("{0} >> 32", "u32", key)]
