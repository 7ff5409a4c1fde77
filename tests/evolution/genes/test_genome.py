import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from evojax_sensory import Bits
from evojax_sensory.evolution import Genome, Segment
from tests.evolution.mixed_genome import GENOME, LOCI, clones


@settings(max_examples=15)
@given(bits=st.integers(1, 20), size=st.integers(1, 40), seed=st.integers(0, 99))
def test_bit_strings_keep_every_value_on_their_grid(bits, size, seed):
    genome = Genome((Segment("w", (size,), "float32", Bits(bits, -4.0, 4.0)),))
    values = np.random.default_rng(seed).choice(np.linspace(-4, 4, 2**bits), size)
    packed = genome.pack({"w": jnp.array(values)})
    assert packed.words.size == math.ceil(size / (32 // bits))
    np.testing.assert_allclose(genome.unpack(packed)["w"], values, atol=2e-6)


def test_diversity_is_the_mean_difference_at_a_locus():
    assert GENOME.diversity(clones(5)) == 0
    pair = jax.tree.map(lambda *rows: jnp.concatenate(rows), clones(1), clones(1, a=2.0, b=3, c=1, d=0.5))
    assert GENOME.diversity(pair) == pytest.approx((3 * 2 + 8 * 2 + 2 + 2 * 1) / LOCI)
