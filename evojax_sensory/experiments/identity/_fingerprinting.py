"""Makes the fingerprints of cells. Those that differ only in floats and arrays are traced once for all."""

import warnings
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import Any, NamedTuple

import jax
import jax.random as jr
from jaxtyping import PRNGKeyArray

from ...compiler import calls_python
from ...engine import STATIC_ARRAY_WARNING, Evolution, Group, RunState, program_key
from ...errors import InputError
from ...evolution import Anatomy
from ..store import Fingerprint
from ._own_code import describe_array
from ._parts import Parts, state_like
from ._program import Digest, Node, digest_of, digest_of_text, results_of

MakeParts = Callable[[Evolution, Mapping[str, Anatomy], RunState, PRNGKeyArray], Parts]
Places = frozenset[int]  # of leaves in a flattened cell

CALLBACK = "a callback"
"""The part that a program has if it calls back to Python, where no trace can follow."""


class _Traced(NamedTuple):
    compiled_in: Places
    digests: dict[str, Digest]


class Fingerprinter:
    def __init__(self, make_parts: MakeParts) -> None:
        self._make_parts = make_parts
        self._traced: dict[Hashable, dict[Places, dict[Hashable, _Traced]]] = {}  # by shapes, and then by values
        self._described: dict[int, tuple[Any, str]] = {}  # by id, since cells often share large inputs

    def fingerprint(
        self, cell: Evolution, order: Collection[str] = (), only: bool = False, constants: Places = frozenset()
    ) -> Fingerprint:
        """The digests of a cell's parts, and of the values that they read.

        Args:
            order: the names of parts that come first.
            only: leave the other parts out.
            constants: settings that count as if their values were written into the code.
        """
        digests = self._digests(cell, constants)
        names = [name for name in order if name in digests]
        if not only:
            names += [name for name in digests if name not in order]
        leaves = jax.tree.leaves(cell)
        places: list[Any] = [place for name in names for place in digests[name].arguments]
        values = digest_of_text(" ".join(self._describe(leaves[place]) for place in places))
        return Fingerprint({name: digests[name].text for name in names}, values)

    def _describe(self, leaf: Any) -> str:
        if isinstance(leaf, float):
            return repr(leaf)
        if id(leaf) not in self._described:
            self._described[id(leaf)] = leaf, describe_array(leaf)
        return self._described[id(leaf)][1]

    def _digests(self, cell: Evolution, constants: Places) -> dict[str, Digest]:
        """An earlier cell's, if this one has the same shapes, and the same values wherever that one needed them."""
        shapes = program_key(cell)
        alike = self._traced.setdefault((shapes, constants), {})
        for compiled_in, by_values in alike.items():
            values = program_key(cell, compiled_in) if compiled_in else shapes
            if values in by_values:
                return by_values[values].digests
        traced = self._trace(Group({0: cell}, constants), likely=frozenset[int]().union(*alike))
        alike.setdefault(traced.compiled_in, {})[program_key(cell, traced.compiled_in)] = traced
        return traced.digests

    def _trace(self, group: Group, likely: Places) -> _Traced:
        state = state_like(group.first, group.anatomies)

        def with_blank_state(cell: Evolution) -> Parts:
            blank = jax.tree.map(lambda leaf: jax.lax.full(leaf.shape, 0, leaf.dtype), state)
            return self._make_parts(cell, group.anatomies, blank, jr.key(0))

        try:
            return _Traced(group.compiled_in, self._digests_of_group(group, state))
        except InputError:
            raise
        except Exception:  # the task needs the value of a float, as in `int(duration / step)`
            (settled,) = group.settled(with_blank_state, likely)
            return _Traced(settled.compiled_in, self._digests_of_group(settled, state))

    def _digests_of_group(self, group: Group, state: RunState) -> dict[str, Digest]:
        def parts(arguments: dict[int, Any], state: RunState, key: PRNGKeyArray) -> Parts:
            return self._make_parts(group.with_arguments(arguments), group.anatomies, state, key)

        leaves = jax.tree.leaves(group.first)
        arguments = {place: leaves[place] for place in group.arguments}
        key = jax.eval_shape(lambda: jr.key(0, impl="threefry2x32"))
        with warnings.catch_warnings(), jax.default_matmul_precision("highest"):
            warnings.filterwarnings("error", message=STATIC_ARRAY_WARNING)
            jaxpr, shapes = jax.make_jaxpr(parts, return_shape=True)(arguments, state, key)

        nodes = jax.tree.unflatten(jax.tree.structure(shapes), results_of(jaxpr, _inputs(jaxpr, group.arguments)))
        digests = {"the arrays of an individual": _digest_of_anatomies(group.anatomies)}
        digests |= {name: digest_of(results) for name, results in nodes.items()}
        if calls_python(jaxpr):
            digests[CALLBACK] = Digest("", [])
        return digests


def _inputs(jaxpr: Any, settings: list[int]) -> list[Node]:
    """A setting is known by where the program uses it, and not by its name or its place in the class."""
    types = [aval.str_short() for aval in jaxpr.in_avals]
    of_settings = types[: len(settings)]
    of_state = types[len(settings) :]
    return [
        *(Node(f"setting {kind}", argument=place) for place, kind in zip(settings, of_settings, strict=True)),
        *(Node(f"state {place} {kind}") for place, kind in enumerate(of_state)),
    ]


def _digest_of_anatomies(anatomies: Mapping[str, Anatomy]) -> Digest:
    arrays = [
        f"{role} {name} {array.shape} {array.dtype}"
        for role, anatomy in anatomies.items()
        for name, array in anatomy.arrays.items()
    ]
    return Digest(digest_of_text("\n".join(arrays)), [])
