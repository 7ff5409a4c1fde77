"""JAX's elementwise operations in C++, with JAX's answers where C's differ or are undefined.

In the formulas, T is the type of the operands, U an unsigned type in which they wrap around, and BITS their width.
"""

from collections.abc import Mapping
from typing import Any

from ._indices import as_position, clamped, one_of, where
from ._kernel import NotFusable
from ._scalars import Scalar, formula, is_float, limits, literal, width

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
_BY_INITIAL = {"f": _ON_FLOATS, "u": _ON_UNSIGNED, "i": _ON_SIGNED, "b": _ON_BOOLEANS}
_WITH_RULES = ["add_any", "bitcast_convert_type", "clamp", "convert_element_type", "integer_pow", "round", "select_n"]

ELEMENTWISE = frozenset([*_COMPARISONS, *_TOTAL_COMPARISONS, *_IDENTITIES, *_ON_FLOATS, *_ON_UNSIGNED, *_WITH_RULES])


def elementwise(name: str, params: Mapping[str, Any], ctype: str, operands: list[Scalar]) -> Scalar:
    """One of the primitives in `ELEMENTWISE`, whose result has the type `ctype`."""
    first = operands[0]
    match name:
        case _ if name in _IDENTITIES:
            return first
        case _ if name in _TOTAL_COMPARISONS:
            return apply(_TOTAL_COMPARISONS[name], *map(in_total_order, operands))
        case "add_any":
            return apply("add", *operands)
        case "bitcast_convert_type":
            return bitcast(first, ctype)
        case "clamp":
            lowest, value, highest = operands
            return apply("min", apply("max", value, lowest), highest)
        case "convert_element_type":
            return converted(first, ctype)
        case "integer_pow":
            return _power(first, params["y"])
        case "mul":
            return apply("mul", *(converted(operand, ctype) for operand in operands))
        case "round":
            is_to_even = params["rounding_method"].name == "TO_NEAREST_EVEN"
            return formula("rint({0})" if is_to_even else "round({0})", ctype, first)
        case "select_n":
            return _selected(first, operands[1:])
        case _:
            return apply(name, *operands)


def apply(name: str, *operands: Scalar) -> Scalar:
    """A primitive that has no parameters."""
    ctype = operands[0].ctype
    if name in _COMPARISONS:
        return formula(f"{{0}} {_COMPARISONS[name]} {{1}}", "bool", *operands)
    text = _BY_INITIAL[ctype[0]].get(name)
    if text is None:
        raise NotFusable(f"it uses {name} on numbers of the type {ctype}")
    if ctype != "bool":
        bits = width(ctype)
        text = text.replace("BITS", str(bits)).replace("(T)", f"({ctype})").replace("(U)", f"(u{max(bits, 32)})")
    return formula(text, "bool" if name == "is_finite" else ctype, *operands)


def converted(number: Scalar, ctype: str) -> Scalar:
    if number.ctype == ctype:
        return number
    if not is_float(number.ctype) or is_float(ctype) or ctype == "bool":
        return formula(f"({ctype}){{0}}", ctype, number)
    # NaN becomes zero, and a float that is out of range the nearest integer that is not.
    lowest, highest = (literal(limit, ctype) for limit in limits(ctype))
    text = f"{{0}} != {{0}} ? 0 : {{0}} <= {{1}} ? {{1}} : {{0}} >= {{2}} ? {{2}} : ({ctype}){{0}}"
    return formula(text, ctype, number, lowest, highest)


def bitcast(number: Scalar, ctype: str) -> Scalar:
    if "bool" in (ctype, number.ctype) or width(ctype) != width(number.ctype):
        raise NotFusable("it reads the bits of a number as a type of another width")
    return formula(f"bitcast<{ctype}>({{0}})", ctype, number)


def in_total_order(number: Scalar) -> Scalar:
    """An integer that ranks as the number does, with −0 below 0 and NaN beyond the infinity of its sign."""
    if not is_float(number.ctype):
        return number
    integer = f"i{width(number.ctype)}"
    _, highest = limits(integer)
    return formula("{0} < 0 ? {0} ^ {1} : {0}", integer, bitcast(number, integer), literal(highest, integer))


def _selected(which: Scalar, cases: list[Scalar]) -> Scalar:
    if which.ctype == "bool" and which.value is None:
        return where(which, cases[-1], cases[0])
    return one_of(clamped(as_position(which), len(cases) - 1), cases)


def _power(base: Scalar, exponent: int) -> Scalar:
    one = literal(1, base.ctype)
    if exponent < 0:
        return apply("div", one, _power(base, -exponent))
    if exponent <= 1:
        return base if exponent else one
    even_power = apply("square", _power(base, exponent // 2))
    return apply("mul", even_power, base) if exponent % 2 else even_power
