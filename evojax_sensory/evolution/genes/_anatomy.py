"""Between a task's individuals, which are any pytree, and their named arrays."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, PyTree

from ...errors import InputError, unknown_name
from ...genes import Bits, Fixed, Gene, Real, check_bounds
from ...task import Task
from ._genome import Genome
from ._segment import NumPyOrJAX, Segment

_WHOLE_INDIVIDUAL = ""  # the path that covers every array
_LONE_ARRAY = "genes"  # the name of an individual that is itself one array


@dataclasses.dataclass(frozen=True)
class Anatomy:
    """The arrays of a task's individuals, by dotted path.

    It is taken from the task as the user made it. In the compiled loop the task's floats are traced, and
    one that an individual merely carries along, such as a time step, would pass for a gene.

    A random key counts as its raw words, so that only plain arrays are ever stored.
    """

    arrays: Mapping[str, jax.ShapeDtypeStruct]
    random_keys: frozenset[str] = frozenset()

    @classmethod
    def of(cls, task: Task) -> Self:
        founder = eqx.filter_eval_shape(lambda: task.individual(jr.key(0)))
        leaves = _leaves_by_name(founder)
        arrays = {name: leaf for name, leaf in leaves.items() if isinstance(leaf, jax.ShapeDtypeStruct)}
        raw_keys = {name: jax.eval_shape(jr.key_data, array) for name, array in arrays.items() if _is_key(array)}
        return cls(arrays | raw_keys, frozenset(raw_keys))

    def genome(self, task: Task) -> Genome:
        """The arrays that evolve, each of the kind that the task declares for it."""
        declared = self._declared_kinds(task)
        segments = []
        for name, array in self.arrays.items():
            kind = self._kind_of(name, declared)
            self._check_kind(name, kind)
            if not isinstance(kind, Fixed) and array.size > 0:
                segments.append(Segment(name, array.shape, array.dtype.name, kind))
        if not segments:
            raise InputError(
                f"{type(task).__name__}.individual gives nothing that can evolve. Genes are JAX arrays; "
                "plain Python numbers are not."
            )
        return Genome(tuple(segments))

    def dissect(self, individual: PyTree) -> dict[str, Array]:
        """An individual's arrays by name."""
        arrays = {}
        for name, leaf in _leaves_by_name(individual).items():
            if name in self.arrays:
                arrays[name] = jr.key_data(leaf) if _is_key(leaf) else jnp.asarray(leaf)
        return arrays

    @staticmethod
    def assemble(founder: PyTree, arrays: Mapping[str, NumPyOrJAX]) -> PyTree:
        """An individual like `founder`, but with these arrays."""

        def replaced(path: tuple[object, ...], leaf: Any) -> Any:
            name = _dotted_name(path)
            if name not in arrays:
                return leaf
            if _is_key(leaf):
                return jr.wrap_key_data(arrays[name], dtype=leaf.dtype)
            return arrays[name]

        return jax.tree.map_with_path(replaced, founder)

    def _declared_kinds(self, task: Task) -> dict[str, Gene]:
        """What `gene_kinds` gives, by the path that each kind covers."""
        given = task.gene_kinds()
        declared = dict(given) if isinstance(given, Mapping) else {_WHOLE_INDIVIDUAL: given}
        for path, kind in declared.items():
            if not any(_covers(path, name) for name in self.arrays):
                raise unknown_name(f"array in {type(task).__name__}'s individuals called", path, self.arrays)
            if not isinstance(kind, Gene):
                raise InputError(f"gene_kinds gives {kind!r} for {path!r}. Use Real(), Bits(), Choice() or Fixed().")
        return declared

    def _kind_of(self, name: str, declared: Mapping[str, Gene]) -> Gene:
        """The kind of the longest path that covers an array, or else the default for its type."""
        is_boolean = self.arrays[name].dtype == bool
        covering = [path for path in declared if _covers(path, name)]
        if not covering:
            return Bits() if is_boolean else Real()
        nearest = max(covering, key=len)
        kind = declared[nearest]
        if is_boolean and nearest != name and not isinstance(kind, Fixed):
            return Bits()  # a kind for a whole network is meant for its weights, not its masks
        return kind

    def _check_kind(self, name: str, kind: Gene) -> None:
        dtype = self.arrays[name].dtype
        if name in self.random_keys and not isinstance(kind, Fixed):
            raise InputError(
                f"The individual's array {name!r} is a random key, which cannot evolve. In gene_kinds, declare it "
                "as Fixed(), and a whole run shares it. For noise that differs between lives, use the key of score."
            )
        if isinstance(kind, Real) and not jnp.issubdtype(dtype, jnp.floating):
            raise InputError(
                f"The individual's array {name!r} holds {dtype}, so it cannot be real genes. In "
                "gene_kinds, declare it as Choice(options), Bits(…) or Fixed()."
            )
        if isinstance(kind, Real | Bits):
            check_bounds(kind, name)


def _dotted_name(path: tuple[object, ...]) -> str:
    name = jax.tree_util.keystr(path, simple=True, separator=".")
    return name or _LONE_ARRAY


def _leaves_by_name(individual: PyTree) -> dict[str, Any]:
    leaves = {}
    for path, leaf in jax.tree.leaves_with_path(individual):
        name = _dotted_name(path)
        if name in leaves:
            raise InputError(f"Two parts of the individual have the dotted path {name!r}. Rename one of them.")
        leaves[name] = leaf
    return leaves


def _is_key(leaf: object) -> bool:
    return isinstance(leaf, jax.Array | jax.ShapeDtypeStruct) and jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def _covers(path: str, name: str) -> bool:
    return path in (_WHOLE_INDIVIDUAL, name) or name.startswith(f"{path}.")
