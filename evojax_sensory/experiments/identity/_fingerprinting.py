"""Makes the fingerprints of cells. Those that differ only in floats and arrays are traced once for all."""

import warnings
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import NamedTuple

import jax
import jax.random as jr
from jax.extend import core
from jaxtyping import PRNGKeyArray

from ...compiler import calls_python
from ...engine import FULL_PRECISION, STATIC_ARRAY_WARNING, Evolution, Group, RunState, program_key
from ...evolution import Anatomy
from ..store import Fingerprint
from ._digests import describe_array, digest_of_text
from ._parts import Parts, state_like
from ._program import Digest, Node, digest_of, results_of
from ._tracing import Arguments, Places, arguments_of, trace_or_settle

MakeParts = Callable[[Evolution, Mapping[str, Anatomy], RunState, PRNGKeyArray], Parts]
_Digests = dict[str, Digest]  # by the name of the part

_CALLBACK = "a callback"
"""The part that a program has if it calls back to Python."""


def is_opaque(fingerprint: Fingerprint) -> bool:
    """Whether the program calls back to Python, where no trace can follow."""
    return _CALLBACK in fingerprint.programs


class _Traces:
    """The digests of cells with the same shapes. They differ only by the values that had to be compiled in."""

    def __init__(self) -> None:
        self._digests: dict[Places, dict[Hashable, _Digests]] = {}  # by the places of those values, then by them

    def find(self, evolution: Evolution) -> _Digests | None:
        for compiled_in, by_values in self._digests.items():
            digests = by_values.get(_values_key(evolution, compiled_in))
            if digests is not None:
                return digests
        return None

    def add(self, evolution: Evolution, compiled_in: Places, digests: _Digests) -> None:
        by_values = self._digests.setdefault(compiled_in, {})
        by_values[_values_key(evolution, compiled_in)] = digests

    def ever_compiled_in(self) -> Places:
        return frozenset[int]().union(*self._digests)


def _values_key(evolution: Evolution, compiled_in: Places) -> Hashable:
    """Usually nothing is compiled in. Then no key is worked out, which would be slow for a large sweep."""
    return program_key(evolution, compiled_in) if compiled_in else None


class _Described(NamedTuple):
    array: object  # kept alive, so that its id is not used again
    text: str


class Fingerprinter:
    """Fingerprints the parts that `make_parts` gives."""

    def __init__(self, make_parts: MakeParts) -> None:
        self._make_parts = make_parts
        self._traces: dict[Hashable, _Traces] = {}
        self._described: dict[int, _Described] = {}  # by id, since cells often share large inputs

    def fingerprint(
        self,
        evolution: Evolution,
        first_parts: Collection[str] = (),
        *,
        with_other_parts: bool = True,
        constants: Places = frozenset(),
    ) -> Fingerprint:
        """The digests of a cell's parts, and of the values that they read.

        Args:
            first_parts: the names of parts that come first, in this order.
            with_other_parts: whether the rest follow, or are left out.
            constants: settings that count as if their values were written into the code.
        """
        digests = self._digests(evolution, constants)
        names = [name for name in first_parts if name in digests]
        if with_other_parts:
            names += [name for name in digests if name not in first_parts]

        leaves = jax.tree.leaves(evolution)
        values = []
        for name in names:
            values += [self._describe(leaves[place]) for place in digests[name].arguments]
        programs = {name: digests[name].text for name in names}
        return Fingerprint(programs, digest_of_text(" ".join(values)))

    def _describe(self, leaf: object) -> str:
        if isinstance(leaf, float):
            return repr(leaf)
        if id(leaf) not in self._described:
            self._described[id(leaf)] = _Described(leaf, describe_array(leaf))
        return self._described[id(leaf)].text

    def _digests(self, evolution: Evolution, constants: Places) -> _Digests:
        traces = self._traces.setdefault((program_key(evolution), constants), _Traces())
        if (digests := traces.find(evolution)) is not None:
            return digests

        group = Group({0: evolution}, constants)
        anatomies = group.anatomies
        state = state_like(evolution, anatomies)

        def trace(settled: Group) -> _Digests:
            return self._trace(settled, state)

        def from_a_blank_state(traced: Evolution) -> Parts:
            blank = jax.tree.map(lambda leaf: jax.lax.full(leaf.shape, 0, leaf.dtype), state)
            return self._make_parts(traced, anatomies, blank, jr.key(0))

        group, digests = trace_or_settle(trace, group, from_a_blank_state, likely=traces.ever_compiled_in())
        traces.add(evolution, group.compiled_in, digests)
        return digests

    def _trace(self, group: Group, state: RunState) -> _Digests:
        def parts(arguments: Arguments, state: RunState, key: PRNGKeyArray) -> Parts:
            return self._make_parts(group.with_arguments(arguments), group.anatomies, state, key)

        key = jax.eval_shape(lambda: jr.key(0, impl="threefry2x32"))
        with warnings.catch_warnings(), jax.default_matmul_precision(FULL_PRECISION):
            warnings.filterwarnings("error", message=STATIC_ARRAY_WARNING)
            jaxpr, shapes = jax.make_jaxpr(parts, return_shape=True)(arguments_of(group.first, group), state, key)

        results = results_of(jaxpr, _input_nodes(jaxpr, group.arguments))
        results_by_part = jax.tree.unflatten(jax.tree.structure(shapes), results)
        digests = {"the arrays of an individual": _digest_of_anatomies(group.anatomies)}
        digests |= {name: digest_of(nodes) for name, nodes in results_by_part.items()}
        if calls_python(jaxpr):
            digests[_CALLBACK] = Digest("", [])
        return digests


def _input_nodes(jaxpr: core.ClosedJaxpr, settings: list[int]) -> list[Node]:
    """A setting is known by where the program uses it, and not by its name or its place in the class."""
    types = [aval.str_short() for aval in jaxpr.in_avals]
    setting_types = types[: len(settings)]
    state_types = types[len(settings) :]
    nodes = [Node(f"setting {kind}", argument=place) for place, kind in zip(settings, setting_types, strict=True)]
    nodes += [Node(f"state {place} {kind}") for place, kind in enumerate(state_types)]
    return nodes


def _digest_of_anatomies(anatomies: Mapping[str, Anatomy]) -> Digest:
    lines = []
    for role, anatomy in anatomies.items():
        lines += [f"{role} {name} {array.shape} {array.dtype}" for name, array in anatomy.arrays.items()]
    return Digest(digest_of_text("\n".join(lines)), [])
