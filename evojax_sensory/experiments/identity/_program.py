"""A digest of what a traced program computes.

It follows each result back to its operands, so names, comments, the order of independent lines, the division into
functions and code whose result is never used all leave it as it is. Every constant counts, by its value.
"""

import dataclasses
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend import core

from ...compiler import called, interpret
from ._digests import describe_array, digest_of_text
from ._own_code import digest_of_code

_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


@dataclasses.dataclass(eq=False)
class Node:
    """One value of a program, and how it is made."""

    label: str
    operands: tuple["Node", ...] = ()
    argument: int | None = None  # by which the caller knows an input whose value it digests itself


class Digest(NamedTuple):
    text: str
    arguments: list[int]  # those that the results depend on, in the order in which the program meets them


def results_of(jaxpr: core.Jaxpr | core.ClosedJaxpr, inputs: Sequence[Node]) -> list[Node]:
    """Turn a jaxpr into a graph, and give the nodes of its outputs."""
    return _Graph().evaluate(jaxpr, inputs)


def digest_of(results: Sequence[Node]) -> Digest:
    """A digest of a listing with a line for each node that the results depend on."""
    numbers = _numbered(results)
    lines = []
    for node in numbers:
        operands = [numbers[operand] for operand in node.operands]
        lines.append(f"{node.label} {operands}")
    lines.append(str([numbers[result] for result in results]))
    arguments = [node.argument for node in numbers if node.argument is not None]
    return Digest(digest_of_text("\n".join(lines)), arguments)


def _numbered(results: Sequence[Node]) -> dict[Node, int]:
    """Number the nodes depth first, each after its operands. A long program would be too deep for recursion."""
    numbers: dict[Node, int] = {}
    stack = list(reversed(results))
    while stack:
        node = stack[-1]
        unnumbered = [operand for operand in node.operands if operand not in numbers]
        if unnumbered:
            stack.extend(reversed(unnumbered))
            continue
        stack.pop()
        if node not in numbers:
            numbers[node] = len(numbers)
    return numbers


class _Graph:
    def __init__(self) -> None:
        self._nodes: dict[tuple[str, tuple[Node, ...]], Node] = {}

    def evaluate(self, jaxpr: core.Jaxpr | core.ClosedJaxpr, inputs: Sequence[Node]) -> list[Node]:
        return interpret(jaxpr, inputs, self._apply, self._constant)

    def _apply(self, equation: core.JaxprEqn, operands: list[Node]) -> list[Node]:
        if (body := called(equation)) is not None:
            return self.evaluate(body, operands)
        parameters = [f"{name}={_describe_parameter(value)}" for name, value in sorted(equation.params.items())]
        operation = self._node(f"{equation.primitive.name}{parameters}", *operands)
        return [self._node(f"result {place}", operation) for place in range(len(equation.outvars))]

    def _constant(self, value: object, aval: Any) -> Node:
        is_key = jnp.issubdtype(aval.dtype, jax.dtypes.prng_key)
        array = value if is_key else np.asarray(value, aval.dtype)
        return self._node(describe_array(array))

    def _node(self, label: str, *operands: Node) -> Node:
        """The same value is one node, however often it is computed."""
        return self._nodes.setdefault((label, operands), Node(label, operands))


def _describe_parameter(parameter: object) -> str:
    if isinstance(parameter, core.Jaxpr | core.ClosedJaxpr):
        return _digest_of_body(parameter)
    if isinstance(parameter, tuple | list):
        return str([_describe_parameter(item) for item in parameter])
    if isinstance(parameter, set | frozenset):
        return str(sorted(_describe_parameter(item) for item in parameter))
    if isinstance(parameter, np.ndarray | jax.Array):
        return describe_array(parameter)
    if hasattr(parameter, "callback_func"):  # Python that runs on the host, of which JAX sees nothing
        return digest_of_code([parameter.callback_func])
    return _MEMORY_ADDRESS.sub("", repr(parameter))


def _digest_of_body(body: core.Jaxpr | core.ClosedJaxpr) -> str:
    """For the body of a loop, or a branch of a condition."""
    variables = getattr(body, "jaxpr", body).invars
    inputs = [Node(f"input {place} {variable.aval.str_short()}") for place, variable in enumerate(variables)]
    return digest_of(results_of(body, inputs)).text
