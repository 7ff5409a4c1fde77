"""A genome that mixes every kind of gene."""

import jax
import jax.numpy as jnp
import numpy as np

from evojax_sensory import Bits, Choice, Real, Score, Task
from evojax_sensory.evolution import Anatomy


class Mixed(Task):
    def individual(self, key):
        return {
            "a": jnp.zeros(3),
            "b": jnp.zeros(8, int),
            "c": jnp.zeros(2, int),
            "d": jnp.zeros(2),
            "e": jnp.zeros(33, bool),
        }

    def gene_kinds(self):
        return {"b": Bits(5, 0, 31), "c": Choice(4), "d": Real(0, 1)}

    def score(self, individual, stimuli, key):
        return Score(0.0)


GENOME = Anatomy.of(Mixed()).genome(Mixed())
LOCI = 3 + 40 + 2 + 2 + 33
MANY = 20_000


def clones(count, a=0.0, b=0, c=0, d=0.0, e=False):
    values = {"a": a, "b": b, "c": c, "d": d, "e": e}
    one = GENOME.pack({name: jnp.full_like(array, values[name]) for name, array in Mixed().individual(None).items()})
    return jax.tree.map(lambda array: jnp.tile(array, (count, 1)), one)


def changed_loci(genes):
    """Which loci are not zero, in their order along the chromosome."""
    arrays = {name: np.asarray(array) for name, array in GENOME.unpack(genes).items()}
    arrays["b"] = (arrays["b"][..., None] >> np.arange(5) & 1).reshape(-1, 40)
    return np.concatenate(list(arrays.values()), axis=1) != 0
