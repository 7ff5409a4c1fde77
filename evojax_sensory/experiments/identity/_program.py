"""A digest of what a traced program computes.

It follows each result back to its operands, so names, comments, the order of independent lines, the division into
functions and code whose result is never used all leave it as it is. Every constant counts, by its value.
"""

import dataclasses
import hashlib
import re
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend import core

from ...compiler import called, interpret
from ._own_code import describe_array, digest_of_code

_DIGITS = 24


@dataclasses.dataclass(eq=False)
class Node:
    """One value of a program, and how it is made."""

    label: str
    operands: tuple["Node", ...] = ()
    argument: Hashable = None  # for an input whose value the caller digests


class Digest(NamedTuple):
    text: str
    arguments: list[Hashable]  # those that the results depend on, in the order in which the program meets them


def results_of(jaxpr: Any, inputs: Sequence[Node]) -> list[Node]:
    return _Graph().evaluate(jaxpr, inputs)


def digest_of(results: Iterable[Node]) -> Digest:
    numbers: dict[Node, int] = {}
    lines = []
    results = list(results)
    waiting = results[::-1]  # a stack, since a long program would exhaust Python's own
    while waiting:
        node = waiting[-1]
        if unnumbered := [operand for operand in node.operands if operand not in numbers]:
            waiting += unnumbered[::-1]
            continue
        waiting.pop()
        if node not in numbers:
            numbers[node] = len(numbers)
            lines.append(f"{node.label} {[numbers[operand] for operand in node.operands]}")
    lines.append(str([numbers[result] for result in results]))
    return Digest(digest_of_text("\n".join(lines)), [node.argument for node in numbers if node.argument is not None])


def digest_of_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:_DIGITS]


class _Graph:
    def __init__(self) -> None:
        self._nodes: dict[tuple[str, tuple[Node, ...]], Node] = {}

    def evaluate(self, jaxpr: Any, inputs: Sequence[Node]) -> list[Node]:
        return interpret(jaxpr, inputs, self._apply, self._constant)

    def _apply(self, equation: Any, operands: list[Node]) -> list[Node]:
        if (body := called(equation)) is not None:
            return self.evaluate(body, operands)
        parameters = [f"{name}={_described(value)}" for name, value in sorted(equation.params.items())]
        operation = self._node(f"{equation.primitive.name}{parameters}", *operands)
        return [self._node(f"result {place}", operation) for place in range(len(equation.outvars))]

    def _constant(self, value: Any, aval: Any) -> Node:
        is_key = jnp.issubdtype(aval.dtype, jax.dtypes.prng_key)
        return self._node(describe_array(value if is_key else np.asarray(value, aval.dtype)))

    def _node(self, label: str, *operands: Node) -> Node:
        """The same value is one node, however often it is computed."""
        return self._nodes.setdefault((label, operands), Node(label, operands))


def _described(parameter: Any) -> str:
    if isinstance(parameter, core.Jaxpr | core.ClosedJaxpr):
        variables = getattr(parameter, "jaxpr", parameter).invars
        inputs = [Node(f"input {place} {variable.aval.str_short()}") for place, variable in enumerate(variables)]
        return digest_of(results_of(parameter, inputs)).text
    if isinstance(parameter, tuple | list):
        return str([_described(each) for each in parameter])
    if isinstance(parameter, set | frozenset):
        return str(sorted(_described(each) for each in parameter))
    if isinstance(parameter, np.ndarray | jax.Array):
        return describe_array(parameter)
    if hasattr(parameter, "callback_func"):  # Python that runs on the host, of which JAX sees nothing
        return digest_of_code([parameter.callback_func])
    return re.sub(r" at 0x[0-9a-f]+", "", repr(parameter))
