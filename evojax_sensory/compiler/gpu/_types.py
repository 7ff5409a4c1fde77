"""The types that a kernel computes with."""

import enum
import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from ._errors import NotFusable

Number = bool | int | float
DType = Any  # NumPy's, or that of a random key, for which JAX has no public class

QUAD_SIZE = 4


class Limits(NamedTuple):
    """The range of a type."""

    lowest: Number
    highest: Number


class CType(enum.StrEnum):
    """A type, by its name in a kernel's text."""

    BOOL = "bool"
    F32 = "f32"
    F64 = "f64"
    I8 = "i8"
    I16 = "i16"
    I32 = "i32"
    I64 = "i64"
    U8 = "u8"
    U16 = "u16"
    U32 = "u32"
    U64 = "u64"
    QUAD = "Quad"  # `QUAD_SIZE` float32 values, which a card reads at once

    @property
    def is_float(self) -> bool:
        return self.startswith("f")

    @property
    def is_unsigned(self) -> bool:
        return self.startswith("u")

    @property
    def bits(self) -> int:
        """The width of a float or an integer."""
        return int(self[1:])

    @property
    def limits(self) -> Limits:
        if self is CType.BOOL:
            return Limits(False, True)
        if self.is_float:
            return Limits(-math.inf, math.inf)
        count = 2**self.bits
        if self.is_unsigned:
            return Limits(0, count - 1)
        return Limits(-count // 2, count // 2 - 1)


_CTYPE_OF_DTYPE = {
    "bool": CType.BOOL,
    "float32": CType.F32,
    "float64": CType.F64,
    "int8": CType.I8,
    "int16": CType.I16,
    "int32": CType.I32,
    "int64": CType.I64,
    "uint8": CType.U8,
    "uint16": CType.U16,
    "uint32": CType.U32,
    "uint64": CType.U64,
    "key<fry>": CType.U64,  # both words of a random key, the first in the low half
}


def ctype_of(dtype: DType) -> CType:
    name = str(dtype)
    if name in _CTYPE_OF_DTYPE:
        return _CTYPE_OF_DTYPE[name]
    if is_key(dtype):
        raise NotFusable(f"it has random keys of the kind {name}")
    raise NotFusable(f"it has numbers of the type {name}")


def is_key(dtype: DType) -> bool:
    return bool(jnp.issubdtype(dtype, jax.dtypes.prng_key))
