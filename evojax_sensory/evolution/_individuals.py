"""Between a task's individuals, which are any pytree, and their named arrays."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, PyTree

from ..errors import InputError, unknown_name
from ..genes import Bits, Choice, Fixed, Gene, Real, check_bounds
from ..task import Task
from ._genome import Genome, Segment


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
        founder = _named(eqx.filter_eval_shape(lambda: task.individual(jr.key(0))))
        arrays = {name: leaf for name, leaf in founder.items() if isinstance(leaf, jax.ShapeDtypeStruct)}
        words = {name: jax.eval_shape(jr.key_data, array) for name, array in arrays.items() if _is_key(array)}
        return cls(arrays | words, frozenset(words))

    def genome(self, task: Task) -> Genome:
        kinds = self._kinds(task)
        segments = [
            Segment(name, array.shape, array.dtype.name, kinds[name])
            for name, array in self.arrays.items()
            if not isinstance(kinds[name], Fixed) and array.size
        ]
        if not segments:
            raise InputError(
                f"{type(task).__name__}.individual gives nothing that can evolve. Genes are JAX arrays; "
                "plain Python numbers are not."
            )
        return Genome(tuple(segments))

    def dissect(self, individual: PyTree) -> dict[str, Array]:
        return {
            name: jr.key_data(leaf) if _is_key(leaf) else jnp.asarray(leaf)
            for name, leaf in _named(individual).items()
            if name in self.arrays
        }

    @staticmethod
    def assemble(founder: PyTree, arrays: Mapping[str, Any]) -> PyTree:
        """An individual like `founder`, but with these arrays."""

        def replaced(path: Any, leaf: Any) -> Any:
            if (name := _name(path)) not in arrays:
                return leaf
            return jr.wrap_key_data(arrays[name], dtype=leaf.dtype) if _is_key(leaf) else arrays[name]

        return jax.tree.map_with_path(replaced, founder)

    def _kinds(self, task: Task) -> dict[str, Gene]:
        declared = task.gene_kinds()
        declared = dict(declared) if isinstance(declared, Mapping) else {"": declared}
        for path, kind in declared.items():
            if not any(_covers(path, name) for name in self.arrays):
                raise unknown_name(f"array in {type(task).__name__}'s individuals called", path, self.arrays)
            if not isinstance(kind, Gene):
                raise InputError(f"gene_kinds gives {kind!r} for {path!r}. Use Real(), Bits(), Choice() or Fixed().")
        kinds = {}
        for name, array in self.arrays.items():
            nearest = max((path for path in declared if _covers(path, name)), key=len, default=None)
            is_float = jnp.issubdtype(array.dtype, jnp.floating)
            kind = declared[nearest] if nearest is not None else Bits() if array.dtype == bool else Real()
            if array.dtype == bool and nearest != name and not isinstance(kind, Fixed):
                kind = Bits()  # a kind for a whole network is meant for its weights, not its masks
            if name in self.random_keys and not isinstance(kind, Fixed):
                raise InputError(
                    f"The individual's array {name!r} is a random key, which cannot evolve. In gene_kinds, declare it "
                    "as Fixed(), and a whole run shares it. For noise that differs between lives, use the key of score."
                )
            if isinstance(kind, Real) and not is_float:
                raise InputError(
                    f"The individual's array {name!r} holds {array.dtype}, so it cannot be real genes. In "
                    f"gene_kinds, declare it as {Choice.__name__}(options), Bits(…) or Fixed()."
                )
            if isinstance(kind, Real | Bits):
                check_bounds(kind, name)
            kinds[name] = kind
        return kinds


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".") or "genes"


def _named(tree: PyTree) -> dict[str, Any]:
    leaves = {}
    for path, leaf in jax.tree.leaves_with_path(tree):
        if (name := _name(path)) in leaves:
            raise InputError(f"Two parts of the individual have the dotted path {name!r}. Rename one of them.")
        leaves[name] = leaf
    return leaves


def _is_key(leaf: Any) -> bool:
    is_array = isinstance(leaf, jax.Array | jax.ShapeDtypeStruct)
    return is_array and jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key)


def _covers(path: str, name: str) -> bool:
    return path in ("", name) or name.startswith(f"{path}.")
