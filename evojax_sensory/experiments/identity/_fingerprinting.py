"""Makes the fingerprints of cells. Those that differ only in floats and arrays are traced once for all."""

import warnings
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple

import jax
import jax.random as jr
from jaxtyping import PRNGKeyArray

from ...engine import STATIC_ARRAY_WARNING, Evolution, Group, RunState, program_key
from ...errors import InputError
from ...evolution import Anatomy
from ..store import Fingerprint
from ._own_code import describe_array
from ._parts import Parts, state_like
from ._program import Digest, Node, digest_of, digest_of_text, results_of

MakeParts = Callable[[Evolution, Mapping[str, Anatomy], RunState, PRNGKeyArray], Parts]


class _Traced(NamedTuple):
    group: Group
    digests: dict[str, Digest]


class Fingerprinter:
    def __init__(self, make_parts: MakeParts) -> None:
        self._make_parts = make_parts
        self._compiled_in: dict[Hashable, frozenset[int]] = {}
        self._traced: dict[Hashable, _Traced] = {}
        self._described: dict[int, tuple[Any, str]] = {}  # by id, since cells often share large inputs

    def fingerprint(self, cell: Evolution, only: Collection[str] | None = None) -> Fingerprint:
        """With `only`, of those parts alone, and in their order."""
        digests = self._trace(cell).digests
        if only is not None:
            digests = {name: digests[name] for name in only if name in digests}
        leaves = jax.tree.leaves(cell)
        places: list[Any] = [place for digest in digests.values() for place in digest.arguments]
        values = digest_of_text(" ".join(self._describe(leaves[place]) for place in places))
        return Fingerprint({name: digest.text for name, digest in digests.items()}, values)

    def _describe(self, leaf: Any) -> str:
        if isinstance(leaf, float):
            return repr(leaf)
        if id(leaf) not in self._described:
            self._described[id(leaf)] = leaf, describe_array(leaf)
        return self._described[id(leaf)][1]

    def _trace(self, cell: Evolution) -> _Traced:
        key = family = program_key(cell)
        if compiled_in := self._compiled_in.get(family, frozenset()):
            key = program_key(cell, compiled_in)
        if key not in self._traced:
            traced = self._settled(Group({0: cell}, compiled_in))
            self._compiled_in[family] = traced.group.compiled_in
            key = program_key(cell, traced.group.compiled_in)
            self._traced[key] = traced
        return self._traced[key]

    def _settled(self, group: Group) -> _Traced:
        state = state_like(group.first, group.anatomies)

        def with_blank_state(cell: Evolution) -> Parts:
            blank = jax.tree.map(lambda leaf: jax.lax.full(leaf.shape, 0, leaf.dtype), state)
            return self._make_parts(cell, group.anatomies, blank, jr.key(0))

        try:
            return _Traced(group, self._digests(group, state))
        except InputError:
            raise
        except Exception:
            (settled,) = group.settled(with_blank_state)
            return _Traced(settled, self._digests(settled, state))

    def _digests(self, group: Group, state: RunState) -> dict[str, Digest]:
        sizes: dict[str, int] = {}

        def results(arguments: list[Any], state: RunState, key: PRNGKeyArray) -> list[Any]:
            cell = group.with_arguments(dict(zip(group.arguments, arguments, strict=True)))
            parts = self._make_parts(cell, group.anatomies, state, key)
            sizes.update({name: len(part) for name, part in parts.items()})
            return [result for part in parts.values() for result in part]

        leaves = jax.tree.leaves(group.first)
        key = jax.eval_shape(lambda: jr.key(0, impl="threefry2x32"))
        with warnings.catch_warnings(), jax.default_matmul_precision("highest"):
            warnings.filterwarnings("error", message=STATIC_ARRAY_WARNING)
            jaxpr = jax.make_jaxpr(results)([leaves[place] for place in group.arguments], state, key)

        # A setting is known by where the program uses it, and not by its name or its place in the class.
        types = [aval.str_short() for aval in jaxpr.in_avals]
        inputs = [Node(f"setting {kind}", argument=place) for place, kind in zip(group.arguments, types, strict=False)]
        inputs += [Node(f"state {place} {kind}") for place, kind in enumerate(types[len(inputs) :])]
        nodes = iter(results_of(jaxpr, inputs))
        digests = {name: digest_of(next(nodes) for _ in range(size)) for name, size in sizes.items()}
        return {"the arrays of an individual": _digest_of_anatomies(group.anatomies)} | digests


def _digest_of_anatomies(anatomies: Mapping[str, Anatomy]) -> Digest:
    arrays = [
        f"{role} {name} {array.shape} {array.dtype}"
        for role, anatomy in anatomies.items()
        for name, array in anatomy.arrays.items()
    ]
    return Digest(digest_of_text("\n".join(arrays)), [])
