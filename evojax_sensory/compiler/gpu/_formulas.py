"""JAX's elementwise operations in C++, with JAX's answers where C's differ or are undefined.

In the formulas, T is the type of the operands, U an unsigned type in which they wrap around, and BITS their width.
"""

import functools
from collections.abc import Mapping
from typing import Any

from ._errors import NotFusable
from ._indices import as_position, clamped, one_of, where
from ._scalars import Scalar, formula, literal
from ._types import CType

_NARROWEST_ARITHMETIC = 32  # bits. C++ would turn anything narrower into a signed int, which may not overflow

_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_TOTAL_COMPARISONS = {"eq_to": "eq", "lt_to": "lt", "le_to": "le"}
_IDENTITIES = {"copy", "device_put", "name", "reshard", "sharding_constraint", "stop_gradient"}
_C_FUNCTIONS = """
    acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 floor lgamma log log1p log2
    sin sinh sqrt tan tanh
"""
_ON_FLOATS = {
    **{name: name + "({0})" for name in _C_FUNCTIONS.split()},
    "abs": "fabs({0})",
    "add": "{0} + {1}",
    "atan2": "atan2({0}, {1})",
    "div": "{0} / {1}",
    "erf_inv": "erfinv({0})",
    "is_finite": "isfinite({0})",
    "logistic": "1 / (1 + exp(-{0}))",
    "max": "{0} > {1} || {0} != {0} ? {0} : {1}",  # fmax would drop a NaN
    "min": "{0} < {1} || {0} != {0} ? {0} : {1}",
    "mul": "{0} * {1}",
    "neg": "-{0}",
    "nextafter": "nextafter({0}, {1})",
    "one_minus_square": "(1 + {0}) * (1 - {0})",
    "pow": "pow({0}, (T){1})",
    "rem": "fmod({0}, {1})",
    "rsqrt": "1 / sqrt({0})",
    "sign": "{0} > 0 ? 1 : {0} < 0 ? -1 : {0}",
    "square": "{0} * {0}",
    "sub": "{0} - {1}",
}
_ON_UNSIGNED = {
    "abs": "{0}",
    "add": "(U){0} + (U){1}",
    "and": "{0} & {1}",
    "clz": "leading_zeros((uBITS){0}) - (64 - BITS)",
    "div": "{1} == 0 ? (T)-1 : {0} / {1}",
    "max": "{0} > {1} ? {0} : {1}",
    "min": "{0} < {1} ? {0} : {1}",
    "mul": "(U){0} * (U){1}",
    "neg": "0 - (U){0}",
    "not": "~{0}",
    "or": "{0} | {1}",
    "population_count": "ones((uBITS){0})",
    "rem": "{1} == 0 ? {0} : {0} % {1}",
    "shift_left": "(uBITS){1} < BITS ? (U){0} << {1} : 0",
    "shift_right_arithmetic": "(iBITS){0} >> ((uBITS){1} < BITS ? {1} : BITS - 1)",
    "shift_right_logical": "(uBITS){1} < BITS ? (uBITS){0} >> {1} : 0",
    "sign": "({0} > 0) - ({0} < 0)",
    "square": "(U){0} * (U){0}",
    "sub": "(U){0} - (U){1}",
    "xor": "{0} ^ {1}",
}
_ON_SIGNED = _ON_UNSIGNED | {  # the lowest integer has no negative
    "abs": "{0} < 0 ? 0 - (U){0} : (U){0}",
    "div": "{1} == 0 ? -1 : {1} == -1 ? (T)(0 - (U){0}) : {0} / {1}",
    "rem": "{1} == 0 ? {0} : {1} == -1 ? 0 : {0} % {1}",
}
_ON_BOOLEANS = {
    **dict.fromkeys(["add", "max", "or"], "{0} || {1}"),
    **dict.fromkeys(["and", "min", "mul"], "{0} && {1}"),
    "not": "!{0}",
    "xor": "{0} != {1}",
}
_SPECIAL_CASES = [
    "add_any",
    "bitcast_convert_type",
    "clamp",
    "convert_element_type",
    "integer_pow",
    "round",
    "select_n",
]

ELEMENTWISE = frozenset([*_COMPARISONS, *_TOTAL_COMPARISONS, *_IDENTITIES, *_ON_FLOATS, *_ON_UNSIGNED, *_SPECIAL_CASES])


def elementwise(primitive: str, params: Mapping[str, Any], ctype: CType, operands: list[Scalar]) -> Scalar:
    """Apply one of the primitives in `ELEMENTWISE`, whose result has the type `ctype`."""
    first, *others = operands
    if primitive in _IDENTITIES:
        return first
    if primitive in _TOTAL_COMPARISONS:
        ranks = [in_total_order(operand) for operand in operands]
        return apply(_TOTAL_COMPARISONS[primitive], *ranks)

    match primitive:
        case "add_any":
            return apply("add", *operands)
        case "bitcast_convert_type":
            return _bitcast(first, ctype)
        case "clamp":
            lowest, value, highest = operands
            not_below = apply("max", value, lowest)
            return apply("min", not_below, highest)
        case "convert_element_type":
            return converted(first, ctype)
        case "integer_pow":
            return _power(first, params["y"])
        case "mul":  # its result may be wider than its operands
            factors = [converted(operand, ctype) for operand in operands]
            return apply("mul", *factors)
        case "round":
            is_to_even = params["rounding_method"].name == "TO_NEAREST_EVEN"
            return formula("rint({0})" if is_to_even else "round({0})", ctype, first)
        case "select_n":
            return _selected(first, cases=others)
        case _:
            return apply(primitive, *operands)


def apply(primitive: str, *operands: Scalar) -> Scalar:
    """Apply a primitive that has no parameters."""
    if primitive in _COMPARISONS:
        return formula(f"{{0}} {_COMPARISONS[primitive]} {{1}}", CType.BOOL, *operands)
    operand_type = operands[0].ctype
    result_type = CType.BOOL if primitive == "is_finite" else operand_type
    return formula(_text_for(primitive, operand_type), result_type, *operands)


@functools.cache
def _text_for(primitive: str, ctype: CType) -> str:
    """The formula for operands of this type, with T, U and BITS filled in."""
    text = _formulas_on(ctype).get(primitive)
    if text is None:
        raise NotFusable(f"it uses {primitive} on numbers of the type {ctype}")
    if ctype is CType.BOOL:
        return text
    wrapping_bits = max(ctype.bits, _NARROWEST_ARITHMETIC)
    text = text.replace("BITS", str(ctype.bits))
    text = text.replace("(T)", f"({ctype})")
    return text.replace("(U)", f"(u{wrapping_bits})")


def _formulas_on(ctype: CType) -> dict[str, str]:
    if ctype is CType.BOOL:
        return _ON_BOOLEANS
    if ctype.is_float:
        return _ON_FLOATS
    return _ON_UNSIGNED if ctype.is_unsigned else _ON_SIGNED


def converted(number: Scalar, ctype: CType) -> Scalar:
    """The number in another type, as `lax.convert_element_type` gives it."""
    if number.ctype is ctype:
        return number
    is_to_integer = not ctype.is_float and ctype is not CType.BOOL
    if number.ctype.is_float and is_to_integer:
        return _float_as_integer(number, ctype)
    return formula(f"({ctype}){{0}}", ctype, number)


def _float_as_integer(number: Scalar, ctype: CType) -> Scalar:
    """NaN becomes zero, and a float that is out of range becomes the nearest integer that is not."""
    lowest = literal(ctype.limits.lowest, ctype)
    highest = literal(ctype.limits.highest, ctype)
    text = f"{{0}} != {{0}} ? 0 : {{0}} <= {{1}} ? {{1}} : {{0}} >= {{2}} ? {{2}} : ({ctype}){{0}}"
    return formula(text, ctype, number, lowest, highest)


def _bitcast(number: Scalar, ctype: CType) -> Scalar:
    if CType.BOOL in (ctype, number.ctype) or ctype.bits != number.ctype.bits:
        raise NotFusable("it reads the bits of a number as a type of another width")
    return formula(f"bitcast<{ctype}>({{0}})", ctype, number)


def in_total_order(number: Scalar) -> Scalar:
    """An integer that ranks as the number does, with −0 below 0 and NaN beyond the infinity of its sign."""
    if not number.ctype.is_float:
        return number
    integer = CType.I32 if number.ctype is CType.F32 else CType.I64
    bits = _bitcast(number, integer)
    all_but_sign = literal(integer.limits.highest, integer)
    return formula("{0} < 0 ? {0} ^ {1} : {0}", integer, bits, all_but_sign)


def _selected(which: Scalar, cases: list[Scalar]) -> Scalar:
    if which.ctype is CType.BOOL and which.value is None:
        return where(which, cases[-1], cases[0])
    position = clamped(as_position(which), len(cases) - 1)
    return one_of(position, cases)


def _power(base: Scalar, exponent: int) -> Scalar:
    """A whole power, by repeated squaring."""
    one = literal(1, base.ctype)
    if exponent < 0:
        return apply("div", one, _power(base, -exponent))
    if exponent == 0:
        return one
    if exponent == 1:
        return base
    even_power = apply("square", _power(base, exponent // 2))
    if exponent % 2 == 0:
        return even_power
    return apply("mul", even_power, base)
