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
from ..task import Task
from ._genes import Bits, Choice, Fixed, Gene, Real
from ._genome import Genome, Segment


@dataclasses.dataclass(frozen=True)
class Anatomy:
    """The arrays of a task's individuals, by dotted path.

    It is taken from the task as the user made it. In the compiled loop the task's floats are traced, and
    one that an individual merely carries along, such as a time step, would pass for a gene.
    """

    arrays: Mapping[str, jax.ShapeDtypeStruct]

    @classmethod
    def of(cls, task: Task) -> Self:
        founder = _named(eqx.filter_eval_shape(lambda: task.individual(jr.key(0))))
        return cls({name: leaf for name, leaf in founder.items() if isinstance(leaf, jax.ShapeDtypeStruct)})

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
        return {name: jnp.asarray(leaf) for name, leaf in _named(individual).items() if name in self.arrays}

    @staticmethod
    def assemble(founder: PyTree, arrays: Mapping[str, Any]) -> PyTree:
        """An individual like `founder`, but with these arrays."""
        return jax.tree.map_with_path(lambda path, leaf: arrays.get(_name(path), leaf), founder)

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
            if isinstance(kind, Real) and not is_float:
                raise InputError(
                    f"The individual's array {name!r} holds {array.dtype}, so it cannot be real genes. In "
                    f"gene_kinds, declare it as {Choice.__name__}(options), Bits(…) or Fixed()."
                )
            kinds[name] = kind
        return kinds


def _name(path: Any) -> str:
    return jax.tree_util.keystr(path, simple=True, separator=".") or "genes"


def _named(tree: PyTree) -> dict[str, Any]:
    return {_name(path): leaf for path, leaf in jax.tree.leaves_with_path(tree)}


def _covers(path: str, name: str) -> bool:
    return path in ("", name) or name.startswith(f"{path}.")
