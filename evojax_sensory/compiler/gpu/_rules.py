"""For each of JAX's primitives, the rule that gives one element of its result.

A rule is called as `rule(operation, index, *operands)`. It reads elements of its operands, which are `LazyArray`s, and
returns the formula for the result at `index`. A loop that uses a primitive without a rule is left to XLA.
"""

from collections.abc import Callable, Sequence

from . import _lookups, _moves, _random, _reductions
from ._arrays import LazyArray
from ._errors import NotFusable
from ._formulas import ELEMENTWISE, converted, elementwise
from ._indices import Index, as_scalar
from ._program import Operation
from ._scalars import Scalar, literal


def element_of(operation: Operation, operands: Sequence[LazyArray], index: Index) -> Scalar:
    """The formula for one element of an operation's result."""
    rule = _RULES.get(operation.name)
    if rule is None:
        raise NotFusable(f"it uses {operation.name}")
    return rule(operation, index, *operands)


def _elementwise(operation: Operation, index: Index, *arrays: LazyArray) -> Scalar:
    if any(len(array.shape) not in (0, len(index)) for array in arrays):
        raise NotFusable(f"it uses {operation.name} on arrays of different ranks")
    # An operand without axes gives its one element at every index.
    operands = [array[index if array.shape else ()] for array in arrays]
    return elementwise(operation.name, operation.params, operation.result.ctype, operands)


def _iota(operation: Operation, index: Index) -> Scalar:
    position = index[operation.params["dimension"]]
    return converted(as_scalar(position), operation.result.ctype)


def _unread(operation: Operation, index: Index) -> Scalar:
    return literal(0, operation.result.ctype)


_RULES: dict[str, Callable[..., Scalar]] = {
    **dict.fromkeys(ELEMENTWISE, _elementwise),
    "iota": _iota,
    "empty": _unread,
    "platform_index": _unread,  # the branch is chosen when the loop is read
    "broadcast_in_dim": _moves.broadcast_in_dim,
    "concatenate": _moves.concatenate,
    "pad": _moves.pad,
    "reshape": _moves.reshape,
    "rev": _moves.rev,
    "slice": _moves.slice_,
    "split": _moves.split,
    "squeeze": _moves.squeeze,
    "stack": _moves.stack,
    "tile": _moves.tile,
    "transpose": _moves.transpose,
    "unstack": _moves.unstack,
    "dynamic_slice": _lookups.dynamic_slice,
    "dynamic_update_slice": _lookups.dynamic_update_slice,
    "gather": _lookups.gather,
    **dict.fromkeys(["scatter", *_lookups.COMBINED_BY], _lookups.scatter),
    **dict.fromkeys(_reductions.REDUCED_BY, _reductions.reduce),
    **dict.fromkeys(_reductions.ACCUMULATED_BY, _reductions.accumulate),
    **dict.fromkeys(_reductions.EXTREMES, _reductions.arg_extreme),
    "dot_general": _reductions.dot_general,
    "sort": _reductions.sort,
    "top_k": _reductions.top_k,
    "random_bits": _random.random_bits,
    "random_fold_in": _random.random_fold_in,
    "random_seed": _random.random_seed,
    "random_split": _random.random_split,
    "random_unwrap": _random.random_unwrap,
    "random_wrap": _random.random_wrap,
}
